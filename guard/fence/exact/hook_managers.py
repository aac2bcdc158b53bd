"""Which hook manager, such as husky or lefthook, a process acts for. The policy says what that manager may write."""

from __future__ import annotations

import errno
import os
import re
from itertools import islice

from guard.fence.exact.caller import Caller
from guard.fence.exact.paths import failure
from guard.fence.exact.refusals import Refusals
from guard.policy.boundary import Boundary
from guard.policy.git_hooks import MANAGERS, GitHooks
from guard.policy.patterns import Ruling
from parsers.effects import MODIFY, Write
from parsers.machine import is_within

# Husky's manual has people call it as a library, from `.husky/install.mjs` or from inline code.
_HUSKY_AS_LIBRARY = r"""\.husky/install\.[cm]?js\0|(?:require|import)\(['"]husky['"]\)"""
# With these arguments a manager takes the project's hooks away, or points them at other commands.
_NO_REFRESH = frozenset({"uninstall", "-c", "--config"})
_PACKAGED_AS = {"pre_commit": "pre-commit"}


def admits(boundary: Boundary, refusals: Refusals, caller: Caller, path: str, is_folder: bool) -> bool:
    """Whether the caller may write this shim. A manager's first installation is refused here, with its remedy."""
    folders = boundary.protected.hook_folders
    managers = sorted(GitHooks(boundary.checkouts, folders).managers_of(path, _managers_of(caller)))
    if not managers:
        return False
    if boundary.may_point_hooks_at(path, managers):
        return True
    if managers == ["husky"]:
        folder = f"{path.partition('/.husky')[0]}/.husky/_"
    else:
        folder = next(real for real in map(os.path.realpath, folders) if is_within(path, real))
    if boundary.may_point_hooks_at(folder, managers):
        return False  # the manager is set up, and the policy closes this very file
    ruling = Ruling(False, None, f"{managers[0]} is not set up here yet, and git's hooks run programs")
    ruling.mode = "deny"
    refusals.note(Write(folder, MODIFY, managers[0], is_folder=True), ruling)
    raise failure(errno.EACCES)


def _managers_of(caller: Caller) -> list[str]:
    """The manager that the caller is, or that started it as git or as a line of its shell script.

    Its other descendants do not count, since a manager also runs the project's own hooks.
    """
    process, *parents = islice(caller.lineage(), 2)
    if names := _names_of(process):
        return names
    return next((_names_of(parent) for parent in parents if parent.shell_script() or process.executable() == "git"), [])


def _names_of(process: Caller) -> list[str]:
    names = [_PACKAGED_AS.get(name, name) for name in (*process.tool_names(), process.shell_script())]
    if process.executable().startswith(("node", "bun")):
        scripts = map(os.path.normpath, process.arguments())  # pnpm's shims spell them through `.bin/..`
        names += [found[1] for script in scripts if (found := re.search(r"node_modules/([\w-]+)/[^/]*$", script))]
        names += ["husky"] if re.search(_HUSKY_AS_LIBRARY, process.command_line()) else []
    return sorted(MANAGERS.intersection(names)) if _NO_REFRESH.isdisjoint(process.arguments()[1:]) else []
