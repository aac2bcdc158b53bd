"""A plan: what `undo` or `restore` will do with each file and ref, or why it will leave it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from guard.changes import states
from guard.changes.journal import Change, Entry
from guard.changes.refs import RefChange
from guard.changes.reports import is_damage_staged
from guard.changes.selection import Selection
from guard.changes.states import ABSENT, FOLDER, GIT_FOLDER, REPOSITORY, FileState, Signature

Agreed = dict[str, Signature]  # the places that the user has said yes to, as they stood then


@dataclass(eq=False)
class Step:
    """Takes one file or folder back to how it was before a run of changes. `obstacle` says why it is left."""

    run: list[Change]
    current: FileState
    obstacle: str = ""
    is_users_own: bool = False  # no call changed it, and the user has not named it
    unstages_commits: bool = True  # `restore` stages its reversal of a committed change, and `undo` does not
    source: str = ""  # the path of a sound copy of the original, unless git has that
    is_in_git: bool = False
    origin: Step | None = None  # the step of the path from which this file was moved
    renamed_from: Step | None = None  # the original is the file that is now at that step's place

    @property
    def place(self) -> str:
        return self.run[0].place

    @property
    def top(self) -> str:
        return self.run[-1].top

    @property
    def original(self) -> FileState:
        return self.run[0].before

    @property
    def is_of_folder(self) -> bool:
        """Whether it only makes a folder, or removes an empty one."""
        is_plain = self.original.is_folder or self.current.version in (FOLDER, ABSENT)
        return is_plain and not (
            self.original.is_file or self.current.is_file or self.original.kept_at or self.renamed_from
        )

    @property
    def takes_repository(self) -> bool:
        """Whether it removes or renames a whole nested checkout."""
        return self.current.version == REPOSITORY and not self.is_of_folder

    @property
    def is_back(self) -> bool:
        """Whether the work tree already has the original."""
        return self.original.version != GIT_FOLDER and self.current.looks_like(self.original)

    @property
    def is_of_permissions(self) -> bool:
        """Whether the file still has the original's contents, so that it needs no copy, whatever its size."""
        original, current = self.original, self.current
        if not (original.is_file and current.is_file) or None in (original.permissions, current.permissions):
            return False
        if all(names := {states.name_in(original.version), states.name_in(current.version)}):
            return len(names) == 1
        return states.is_same_file(original.signature, current.signature)

    @property
    def has_original_contents(self) -> bool:
        return self.is_back or self.is_of_permissions

    @property
    def is_staged(self) -> bool:
        """Whether the index must go back too. A reversal of commits, if staged, would slip into the next commit."""
        original, current = self.original, self.current
        is_committed = current.staged == current.head != original.head and original.staged == original.head
        if not self.top or original.is_folder or (is_committed and not self.unstages_commits):
            return False
        return is_damage_staged(self.run, current)

    @property
    def is_idle(self) -> bool:
        return self.is_back and not self.is_staged

    @property
    def is_renamed_back(self) -> bool:
        return self.origin is not None and self.origin.renamed_from is self

    @property
    def needs_copy(self) -> bool:
        has_contents = self.original.is_file or bool(self.original.kept_at)
        return has_contents and not (self.renamed_from or self.has_original_contents)


@dataclass(eq=False)
class RefStep:
    change: RefChange
    obstacle: str = ""


@dataclass
class Plan:
    """`moved` are the refs that stay where they are, since an undo never rewrites history."""

    selection: Selection
    steps: dict[str, Step]
    refs: list[RefStep] = field(default_factory=list)
    moved: list[RefChange] = field(default_factory=list)
    passed: list[Entry] = field(default_factory=list)  # of later turns that only moved refs

    @property
    def listed(self) -> list[Step]:
        """The steps that are worth a line. A folder is not, beside what is in it."""
        steps = [step for _, step in sorted(self.steps.items()) if not step.is_idle]
        above = {folder for step in steps for folder in states.folders_above(step.place)}
        return [step for step in steps if not (step.is_of_folder and (step.place in above or _stays_filled(step)))]

    @property
    def going(self) -> list[Step]:
        return [step for step in self.steps.values() if not step.obstacle]

    @property
    def has_news(self) -> bool:
        """Whether there is anything to do, or to leave that no earlier undo has left."""
        is_news = (not (step.obstacle and step.run[-1].is_passed_over) for step in self.listed)
        return any(is_news) or any(not ref.obstacle for ref in self.refs)


def _stays_filled(step: Step) -> bool:
    return (
        step.original.version == ABSENT
        and not step.origin
        and os.path.isdir(step.place)
        and bool(os.listdir(step.place))
    )
