"""A project's checkouts as an agent in one of them sees them, and what kind of place a path is."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property

from guard.common import environment
from guard.common.checkouts import Checkouts
from guard.policy.model import Policy
from guard.policy.patterns import normalised
from guard.policy.protected import Protected
from guard.policy.scratch import Scratch
from guard.state import cache_folder
from parsers.machine import Machine, is_within
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.policy.git_hooks import GitHooks
    from guard.policy.tool_output import OutputFinder


class Project:
    """`home` is the project's root in the agent's checkout, and `roots` are those in all that it may write.

    A subagent that is bound to a `worktree` has only that one.
    """

    def __init__(self, policy: Policy, cwd: str, worktree: str) -> None:
        self.policy = policy
        self.machine = Machine(environment.variables(), cache_folder())
        self.checkouts = checkouts = Checkouts(policy.root)
        linked = [] if policy.is_open else checkouts.linked_roots()
        cwd = os.path.realpath(cwd)
        around = [root for root in linked if is_within(cwd, root)]
        self.home = worktree or max(around, key=len, default=policy.root)
        roots = {self.home} if worktree else {self.home, *linked}
        if self.home == checkouts.main:
            roots.add(policy.root)
        self._set_roots(roots)
        self._own_roots = list({*roots, *linked, policy.root, checkouts.main})  # the closed checkouts too
        self.protected = Protected(checkouts, self._own_roots)
        self._scratch = Scratch([policy.root, checkouts.main])
        self._tops = {"": ""}  # by folder, since a command may write thousands of files

    # Most calls need neither of these, and each module that is loaded slows the hook.

    @cached_property
    def _output(self) -> OutputFinder:
        from guard.policy.tool_output import OutputFinder

        return OutputFinder(self.machine, self.policy.ignores_case, self._own_roots)

    @cached_property
    def _hooks(self) -> GitHooks:
        from guard.policy.git_hooks import GitHooks

        return GitHooks(self.checkouts, self.protected.hook_folders)

    def _set_roots(self, roots: Collection[str]) -> None:
        self.roots = sorted(roots, key=len, reverse=True)
        self._prefixes = [f"{normalised(holes.literal(root)).rstrip('/')}/" for root in self.roots]
        if self.policy.is_open:
            self._prefixes = []  # there is no project for a path to be inside

    def relative(self, path: str) -> str | None:
        """From the root of the checkout that holds it, or None if none does."""
        path = normalised(path)
        for prefix in self._prefixes:
            head = f"{path}/"[: len(prefix)]
            if head == prefix or (self.policy.ignores_case and head.lower() == prefix.lower()):
                return path[len(prefix) :]
        return None

    def _root_of(self, path: str) -> str:
        """Return the root that `relative` counts the path from."""
        folded = f"{normalised(path).lower()}/"
        pairs = zip(self.roots, self._prefixes, strict=True)
        return next(root for root, prefix in pairs if folded.startswith(prefix.lower()))

    def _top_around(self, folder: str) -> str:
        """Return the top of the innermost checkout that holds the folder, or "" if none does."""
        missing = []
        while folder not in self._tops:
            missing.append(folder)
            folder = folder.rpartition("/")[0]
        top = self._tops[folder]
        for step in reversed(missing):
            top = self._tops[step] = step if os.path.lexists(f"{step}/.git") else top
        return top

    def shown(self, path: str) -> str:
        if is_within(path, self.home):
            path = path[len(self.home) + 1 :] or "."
        return holes.display(path)

    def is_tool_output(self, path: str, is_folder: bool = False) -> bool:
        """Whether a tool makes it again: it is, or lies in, installed packages, a cache or build output."""
        return bool(self._output.around(path, is_folder))

    def _linked_output(self, path: str) -> str:
        """Return the agent's own spelling of tool output that its worktree shares with the main checkout by a link."""
        main = self.checkouts.main
        if self.home == main or not is_within(path, main) or self.relative(path) is not None:
            return ""
        around = self._output.around(path, is_folder=False)
        if around and os.path.realpath(self.home + around[len(main) :]) == around:
            return self.home + path[len(main) :]
        return ""

    def _is_scratch(self, path: str) -> bool:
        return self.policy.has_scratch and self._scratch.holds(path)

    def is_among_hooks(self, path: str) -> bool:
        """Whether a grant of this protected path means something: it lets a hook manager install its shims."""
        return self._hooks.holds(path)
