"""What `restore` will do with each entry, or why it will leave it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass

from guard.changes import plumbing, states
from guard.changes.calls import recent_conversations
from guard.changes.history import AGENT, NO_CALL, Entry, Origin, action_of
from guard.changes.looking import Look
from guard.changes.origins import holds_the_same
from guard.changes.states import ABSENT, CHANGED, REPOSITORY, FileState, Signature
from guard.changes.survey import Survey
from guard.common.errors import GuardError

Agreed = dict[str, Signature]  # the places that the user has said yes to, as they stood then
_NAME_IT = "name it to restore it anyway"
_BY_HAND = "move or remove it yourself, or --dismiss it"


@dataclass(frozen=True)
class Choice:
    """A folder among `places` chooses what is below it. Only a file's own name overrides a reason to leave it."""

    places: frozenset[str] = frozenset()
    session: str = ""

    def includes(self, place: str) -> bool:
        return not self.places or not self.places.isdisjoint(place_and_folders(place))


def place_and_folders(place: str) -> Iterator[str]:
    yield place
    while place != "/":
        place = os.path.dirname(place)
        yield place


@dataclass(eq=False)
class Undo:
    """`obstacle` says why it is left. Paths are from the checkout's top."""

    entry: Entry
    current: FileState
    obstacle: str = ""
    is_chosen: bool = False
    is_users_own: bool = False  # no call changed it, and the user has not named it
    goes_back_to: str = ""  # the file that is here is renamed to this
    comes_back_from: str = ""  # the original is the file that is now there
    waits_for: Undo | None = None  # the file that is here may go only once that one is back
    has_copy: bool = False
    is_in_vault: bool = False

    @property
    def needs_copy(self) -> bool:
        original = self.entry.original
        return original.version != ABSENT and not self.comes_back_from and not self.is_only_staged

    @property
    def is_only_staged(self) -> bool:
        return self.current.looks_like(self.entry.original)

    def outcome(self) -> str:
        if self.obstacle:
            return f"left alone: {self.obstacle}"
        if self.goes_back_to:
            return f"will be renamed back to {self.goes_back_to}"
        if self.comes_back_from:
            return f"will come back from {self.comes_back_from}"
        if self.is_only_staged:
            return "will be unstaged"
        return "will be removed" if self.entry.original.version == ABSENT else "will be put back"


@dataclass
class Plan:
    """For one checkout. `undos` has all its entries, since a rename ties two together."""

    survey: Survey
    undos: dict[str, Undo]

    @property
    def chosen(self) -> list[Undo]:
        return [undo for undo in self.undos.values() if undo.is_chosen]


def make_plans(look: Look, choice: Choice, agreed: Agreed | None = None) -> list[Plan]:
    """The history first catches up with what has happened since the last hook."""
    tops = {top for top, files in look.history.files.items() if files}
    tops.update(top for conversation in recent_conversations(look.root) for top in conversation.checkouts)
    for top in sorted(tops):
        try:
            if os.path.lexists(f"{top}/.git"):
                look.survey(top, None)
        except GuardError:
            if look.history.of(top):  # one with nothing to restore need not hold up the others
                raise
    look.settle()
    return [_Planner(look, survey).plan(choice, agreed) for survey in look.surveys.values()]


class _Planner:
    def __init__(self, look: Look, survey: Survey) -> None:
        self._look = look
        self._survey = survey
        self._undos: dict[str, Undo] = {}

    def plan(self, choice: Choice, agreed: Agreed | None) -> Plan:
        for entry in self._look.history.entries(self._survey.top, choice.session):
            if entry.path not in self._survey.new["put_away"]:
                self._undos[entry.path] = self._undo(entry, choice, agreed)
        plan = Plan(self._survey, self._undos)
        self._find_copies()
        self._choose_partners(plan.chosen)
        for undo in plan.chosen:
            if not undo.obstacle and undo.entry.origin and undo.current.version != ABSENT:
                self._follow_origin(undo, undo.entry.origin)
        for undo in plan.chosen:
            if not undo.obstacle and undo.needs_copy and not undo.has_copy:
                self._do_without_copy(undo)
        return plan

    def _undo(self, entry: Entry, choice: Choice, agreed: Agreed | None) -> Undo:
        undo = Undo(entry, self._survey.state(entry.path, entry.head), is_chosen=choice.includes(entry.place))
        if entry.place not in choice.places:
            undo.obstacle = _reason_to_leave(undo)
            undo.is_users_own = entry.by == NO_CALL
        if agreed is not None and not undo.obstacle and agreed.get(entry.place) != undo.current.signature:
            undo.obstacle = "it has changed since it was listed"
        return undo

    def _find_copies(self) -> None:
        versions = {undo.entry.original.version for undo in self._undos.values()}
        in_vault = {version for version in versions if self._look.vault.read(version) is not None}
        in_git = plumbing.versions_in_git(self._survey.top, versions - in_vault)
        for undo in self._undos.values():
            undo.is_in_vault = undo.entry.original.version in in_vault
            undo.has_copy = undo.is_in_vault or undo.entry.original.version in in_git

    def _choose_partners(self, chosen: list[Undo]) -> None:
        """Both ends of a rename go together, and so does a link or file that stands where a folder was."""
        for undo in chosen:
            for partner in filter(None, map(self._undos.get, _partners(undo.entry))):
                if not (undo.obstacle or partner.obstacle):
                    partner.is_chosen = True

    def _going(self, path: str) -> Undo | None:
        undo = self._undos.get(path)
        return undo if undo and undo.is_chosen and not undo.obstacle else None

    def _follow_origin(self, undo: Undo, origin: Origin) -> None:
        if origin.path is None:
            undo.obstacle = f"it was moved here from somewhere unknown, and may be the only copy; {_BY_HAND}"
            return
        source = self._going(origin.path)
        if origin.path == undo.entry.path or (source and source.entry.original.version == ABSENT):
            source = None
        is_free = not self._survey.worktree.signature(origin.path) or self._going(origin.path) is not None
        is_plain = undo.entry.original.version == ABSENT and origin.is_rename
        if source and source.has_copy and not (is_plain and undo.current.looks_like(source.entry.original)):
            undo.waits_for = source
        elif origin.is_rename and is_free and not (source and source.comes_back_from):
            undo.goes_back_to = origin.path
            if source:
                source.comes_back_from = undo.entry.path
        elif not (origin.is_committed or self._is_spare_copy(undo, origin.path)):
            undo.obstacle = f"it may be the only copy of {origin.path}, which cannot be put back; {_BY_HAND}"

    def _is_spare_copy(self, undo: Undo, source: str) -> bool:
        """Whether the source is staying, and still holds the same."""
        place = f"{self._survey.top}/{source}"
        if source in self._undos or os.path.islink(place):
            return False
        return holds_the_same(undo.entry.place, place)

    def _do_without_copy(self, undo: Undo) -> None:
        path, signature = undo.entry.went_to or ("", [])
        if path and path not in self._undos and states.is_same_file(signature, self._survey.worktree.signature(path)):
            undo.comes_back_from = path
        elif not undo.goes_back_to:
            undo.obstacle = "no sound copy of it was kept; --dismiss it to hear no more of it"


def _partners(entry: Entry) -> Iterator[str]:
    if entry.origin and entry.origin.path:
        yield entry.origin.path
    if entry.went_to:
        yield entry.went_to[0]
    folder = entry.path
    while folder := os.path.dirname(folder):
        yield folder


def _reason_to_leave(undo: Undo) -> str:
    entry, last = undo.entry, undo.entry.steps[-1]
    action = action_of(entry.original, last.after)
    if entry.by == NO_CALL:
        return f"{action} between calls, and not attributed to an agent; {_NAME_IT}"
    if entry.by != AGENT:
        return f"{action}, and cannot be attributed to one call; {_NAME_IT}"
    is_untouched = bool(last.after.signature) and undo.current.signature == last.after.signature
    is_as_reported = is_untouched or undo.current.looks_like(last.after)
    if entry.is_edited_since or not (is_as_reported or undo.is_only_staged):
        return f"it has changed again since the report; {_NAME_IT}"
    if undo.current.version == REPOSITORY and not entry.origin and _has_changed_within(entry.place, last.latest):
        return f"something in it has changed since the report; {_NAME_IT}"
    return ""


def _has_changed_within(repository: str, moment: int) -> bool:
    """Of git's own files only the refs count, since merely asking git rewrites some others."""
    for folder, folders, names in os.walk(repository):
        if folder.endswith("/.git"):
            folders[:], names = [name for name in folders if name == "refs"], []
        signatures = (states.signature_of(f"{folder}/{name}") for name in names)
        if any(signature and signature[CHANGED] > moment for signature in signatures):
            return True
    return False
