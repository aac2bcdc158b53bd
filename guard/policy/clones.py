"""Tell a clone that an agent made and may remove again. No undo brings a repository back, so it must be a mere copy."""

from __future__ import annotations

import os
import re

from guard.common.checkouts import text_of
from guard.policy.patterns import OWN_CLONE, Ruling
from guard.policy.tool_output import is_tool_output
from guard.state.beginnings import began_at
from parsers.machine import Machine


def ruling_on_removal(top: str, conversation: str, machine: Machine) -> Ruling | None:
    """None for a repository that was there before the conversation."""
    began = began_at(conversation)
    if not (began and _was_cloned_since(top, began)):
        return None
    if _holds_nothing_new(top, machine):
        return Ruling(True, OWN_CLONE)
    reason = f"the clone {top} holds changes, commits or ignored files that exist nowhere else; those must go first"
    return Ruling(False, OWN_CLONE, reason, is_protected=True)


def _was_cloned_since(top: str, moment: float) -> bool:
    """The reflog has only whole seconds, and the files' times alone would take a new copy of an old clone for new."""
    cloning = re.match(r"0+ [^\t\n]* (\d+) [+-]\d+\tclone: ", text_of(f"{top}/.git/logs/HEAD"))
    if not cloning or int(cloning[1]) < int(moment):
        return False
    return all(os.lstat(f"{top}/.git/{name}").st_ctime >= moment for name in ("objects", "refs", "logs"))


def _holds_nothing_new(top: str, machine: Machine) -> bool:
    """Whether it has no worktree, no commit or stash that its remotes lack, and no change but tool output."""
    if os.path.isdir(f"{top}/.git/worktrees") or os.path.isdir(f"{top}/.git/modules"):
        return False
    commits = machine.git(top, "rev-list", "-1", "--exclude=refs/tags/*", "--all", "--not", "--remotes")
    status = machine.git(top, "status", "--porcelain", "-z", "--ignored=matching", "--untracked-files=normal")
    return commits == "" and status is not None and all(_is_output(top, line) for line in status.split("\0")[:-1])


def _is_output(top: str, line: str) -> bool:
    """`line` is an entry of `git status --porcelain`."""
    state, path = line[:2], f"{top}/{line[3:]}"
    return state in ("!!", "??") and is_tool_output(path.rstrip("/"), path.endswith("/"), lambda: state == "!!")
