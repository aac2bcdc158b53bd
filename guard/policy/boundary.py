"""The ruling on a path, which every layer asks for: this project's own, and that of any other that it lies in."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property

from guard.common.checkouts import Checkouts
from guard.policy import scratch
from guard.policy.model import Policy, policy_at
from guard.policy.patterns import ANY_NAME, FORMATTED, MODES, SCRATCH, Ruling, known_folder
from guard.policy.pin import Pins
from guard.policy.project_rules import ProjectRules
from parsers.machine import is_within
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.policy.repositories import Repositories


class Boundary(ProjectRules):
    def __init__(self, policy: Policy, cwd: str, pins: Pins | None = None, granted_since: float | None = None) -> None:
        super().__init__(policy, cwd, pins, granted_since)
        self._governors: dict[str, Boundary | None] = {"": None}

    @cached_property
    def _repositories(self) -> Repositories:
        from guard.policy.repositories import Repositories  # which a write inside the project does not need

        return Repositories(has_baseline=bool(self.policy.baselines))

    def rule(self, path: str, is_folder: bool = False, is_new: bool = False, programs: Collection[str] = ()) -> Ruling:
        """A partly known path is allowed only if all that it can stand for is. `programs` name what writes it."""
        if scratch.is_device(path):
            return Ruling(True, SCRATCH)
        whole = path if is_folder else path.removesuffix(f"/{holes.DEEP}")
        if "rm" in programs and (removal := self.rule_for_own_clone(whole)):
            return removal
        ruling = self._own_ruling(path, is_folder, is_new, programs)
        if ruling.is_protected or ruling.rule == SCRATCH:
            return ruling
        for other, place in self._governors_of(path, is_folder):
            if not ("git" in programs and other._is_bookkeeping(place)):
                theirs = other._like(self)._own_ruling(place, is_folder, is_new, programs)
                ruling = self._combined(ruling, other, theirs, path, is_folder)
        return ruling

    def rule_for_formatter(self, path: str) -> Ruling:
        """For a file that a formatter meets in a folder, and will most likely leave as it is."""
        ruling = self.rule(path)
        if ruling.root and (other := self.governor(path)):
            ours = self._own_ruling(path)
            if not ours.is_allowed or not other.rule_for_formatter(path).is_allowed:
                return ruling
            return Ruling(True, FORMATTED)
        return self._own_ruling_for_formatter(path, ruling)

    def rule_for_checkout(self, folder: str) -> Ruling:
        """For a whole clone or worktree, as if it were not yet, or no longer, one of the project's own."""
        others = [root for root in self.roots if root == self.policy.root or not is_within(root, folder)]
        without = self.with_roots(others).trusting_unknown_names()
        without._existed = lambda path: False
        if protection := without._protection(folder, without.relative(folder), is_folder=True):
            return protection
        whole = f"{folder}/{holes.DEEP}"
        ruling = without._permission(whole, without.relative(whole), is_folder=False, is_new=True)
        if ruling.rule != SCRATCH and (other := self.governor(os.path.dirname(folder), is_folder=True)):
            return self._combined(ruling, other, other.rule_for_checkout(folder), whole, is_folder=False)
        return ruling

    def rule_for_own_clone(self, folder: str) -> Ruling | None:
        """For removing a guarded repository as a whole. None unless it was cloned during this conversation."""
        if not (self.pins.conversation and os.path.isdir(f"{folder}/.git")) or os.path.islink(folder):
            return None
        if any(is_within(root, folder) for root in self._own_roots):
            is_held = self.pins.by_place or self.governor(os.path.dirname(folder), is_folder=True)
            is_open = self.policy.is_visited and not is_held
        else:
            is_open = bool(self.governor(folder, is_folder=True)) and self.rule_for_checkout(folder).is_allowed
        from guard.policy.clones import ruling_on_removal

        return ruling_on_removal(folder, self.pins.conversation, self.machine) if is_open else None

    def rule_for_repository(self, folder: str) -> Ruling:
        """For git's writes to the index, refs and remotes of the repository around a folder."""
        top = self.foreign_repository(folder)
        if not top:
            return Ruling(True, "the project's repository")
        entry = f"{top}/{ANY_NAME}"
        ruling = self._permission(entry, self.relative(entry), False, False)
        if not ruling.is_allowed:
            ruling.reason = f"it is another repository, and {ruling.reason}"
        return ruling

    def foreign_repository(self, folder: str) -> str:
        """Return the top of the repository around a folder, or "" if it is the project's, in scratch space, or none."""
        while folder and not holes.is_known(folder):
            folder = folder.rpartition("/")[0]
        top = self._top_around(folder.rstrip("/"))
        if not top or Checkouts(top).common_folder == self.checkouts.common_folder:
            return ""
        return "" if self.relative(top) is None and self._is_scratch(f"{top}/{ANY_NAME}") else top

    def governor(self, path: str, is_folder: bool = False) -> Boundary | None:
        """Return the boundary of another project whose own policy governs the path, if there is one."""
        folder = path if is_folder and holes.is_known(path) else known_folder(path)
        inside = self.relative(path)
        if inside is not None:
            top = self._top_around(folder)
            if len(top) <= len(path) - len(inside) or not self.relative(top) or self.is_tool_output(top, True):
                return None  # no repository lies between the root and the path
            folder = top
        elif self._is_scratch(path):
            return None  # a throw-away clone
        return self._boundary_at(self._repositories.root_around(folder))

    def _boundary_at(self, root: str) -> Boundary | None:
        if root not in self._governors:
            is_own = not self.policy.is_open and Checkouts(root).main == self.checkouts.main
            pins = Pins((), self.pins.conversation)
            pins.is_paused = self._is_paused
            other = None if is_own else Boundary(policy_at(root), root, pins, self._granted_since)
            if other and self.pins.layers:
                other._requires_scope = False
            self._governors[root] = other
        return self._governors[root]

    def _governors_of(self, path: str, is_folder: bool) -> list[tuple[Boundary, str]]:
        """Each other project that the path may lie in, with the part of the path that lies there."""
        if other := self.governor(path, is_folder):
            return [] if is_folder and path == other.home and not os.path.isdir(path) else [(other, path)]
        if not path.endswith(f"/{holes.DEEP}") or self.relative(path) is not None or self._is_scratch(path):
            return []
        below = map(self._boundary_at, self._repositories.roots_below(known_folder(path)))
        return [(other, f"{other.home}/{holes.DEEP}") for other in below if other]

    def _like(self, model: Boundary) -> Boundary:
        if not model._trusts_unknown_names and model._existed is None:
            return self
        other = self._copy()
        other._trusts_unknown_names, other._existed = model._trusts_unknown_names, model._existed
        return other

    def _is_bookkeeping(self, path: str) -> bool:
        """Whether it is one of git's own files, other than a hook."""
        folder = self.checkouts.common_folder
        return bool(folder) and is_within(path, folder) and not self.is_among_hooks(path)

    def _combined(self, ours: Ruling, other: Boundary, theirs: Ruling, path: str, is_folder: bool) -> Ruling:
        """The other project's refusal stands, unless the user has granted the path or ours is as harsh."""
        if theirs.is_allowed or ours.is_protected:
            return ours
        theirs.mode = theirs.mode or other.policy.mode
        if not theirs.is_protected:
            if self.is_granted(path, is_folder):
                return ours
            if not ours.is_allowed and MODES.index(ours.mode or self.policy.mode) >= MODES.index(theirs.mode):
                return ours
        theirs.root = other.policy.root
        theirs.reason = f"{theirs.reason}, under the policy of {theirs.root}"
        return theirs
