"""One look at a project: survey its checkouts, say whose each change is, and bring the history up to date."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection

from guard.changes import lapsing, states
from guard.changes.attribution import Attribution
from guard.changes.branch_moves import Moves
from guard.changes.calls import SECOND, Conversation, recent_conversations
from guard.changes.history import AGENT, NO_CALL, PENDING, RIGHTFUL, History, Origin, Step
from guard.changes.states import ABSENT, FileState
from guard.changes.survey import Difference, Survey, read_snapshot, snapshot_file
from guard.changes.vault import READING_SECONDS, Vault
from guard.clients import registry
from guard.common.errors import GuardError
from guard.policy.boundary import Boundary
from guard.state import cleanup, store
from guard.state.places import CHANGES, SNAPSHOTS, project_file
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

MOST_CHECKOUTS = 20
RELEASED_ENTRIES = "restorable"


class Look:
    """`with Look(root) as look:` holds the project's lock, and stores all that was learned unless an error is raised.

    `patience` is how many seconds to wait for another look to end, and to spend on reading files.
    """

    def __init__(self, root: str, patience: float | None = None) -> None:
        self.root = root
        self.vault = Vault(root, seconds=patience or READING_SECONDS)
        self.surveys: dict[str, Survey] = {}
        self._lock = store.Lock(project_file(root, CHANGES), patience)
        self._is_thorough = False
        self.has_lost_track = False
        self.blind_spots: dict[str, str] = {}  # the nested repositories that git refused, each with what to tell

    def __enter__(self) -> Look:
        self._lock.__enter__()
        try:
            self.began = time.time_ns()
            self.history = History(self.root)
            if os.path.exists(project_file(self.root, RELEASED_ENTRIES)):
                from guard.changes.released import take_over_entries

                take_over_entries(project_file(self.root, RELEASED_ENTRIES), self.history, self.vault)
        except BaseException:
            self._lock.__exit__()
            raise
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        try:
            if kind is None:
                self.save()
        finally:
            self._lock.__exit__()

    def survey(
        self, top: str, boundary: Boundary | None, start: Document | None = None, is_thorough: bool = False
    ) -> Survey:
        """`start` stands in if there is no snapshot. A thorough one also tries again for the copies that it lacks."""
        survey = Survey(top, read_snapshot(self.root, top) or start or {}, self.vault, boundary, self.began)
        survey.run(set(self.history.of(top)), is_thorough)
        if is_thorough or survey.is_first:
            survey.new["stashes"] = survey.worktree.stashes()
        self.surveys[top] = survey
        self._is_thorough = self._is_thorough or is_thorough
        return survey

    def survey_with_nested(
        self, top: str, boundary: Boundary, start: Document | None = None, is_thorough: bool = False
    ) -> list[str]:
        """Returns the tops of all that it has looked into."""
        tops = [top]
        for current in tops:
            if current in self.surveys or len(self.surveys) >= MOST_CHECKOUTS:
                continue
            if current == top:
                survey = self.survey(current, boundary, start, is_thorough)
            elif nested := self._survey_if_possible(current, boundary, is_thorough):
                survey = nested
            else:
                continue
            places = (f"{current}/{path}" for path in survey.nested())
            tops += [place for place in places if not boundary.rule(f"{place}/{holes.DEEP}").is_allowed]
        return [current for current in tops if current not in self.blind_spots]

    def _survey_if_possible(self, top: str, boundary: Boundary, is_thorough: bool) -> Survey | None:
        """A nested repository that is broken, or another user's, must not hide the changes around it."""
        try:
            return self.survey(top, boundary, None, is_thorough)
        except GuardError as error:
            is_news = is_thorough or os.path.exists(snapshot_file(self.root, top))
            self.blind_spots[top] = f"writeguard: {error}" if is_news else ""
            return None

    def settle(self, own_work: Collection[str] = ()) -> None:
        """Call it once the conversation's record is up to date. `own_work` are the places that `restore` wrote."""
        has_news = any(survey.differences or survey.old["put_away"] for survey in self.surveys.values())
        if not (has_news or any(self.history.files.values())):
            return
        attribution = Attribution(recent_conversations(self.root))
        for top, path, step in self.history.all_steps():
            if step.by == PENDING:
                attribution.settle(top, f"{top}/{path}", step)
        for survey in self.surveys.values():
            self._take_in(survey, attribution, own_work)
        lapsing.forget_stale(self.history, time.time_ns() - cleanup.KEPT_DAYS * cleanup.DAY * SECOND)

    def _take_in(self, survey: Survey, attribution: Attribution, own_work: Collection[str]) -> None:
        moves = Moves(survey)
        differences = {difference.path: difference for difference in survey.differences}
        differences |= {difference.path: difference for difference in moves.dropped_with_stashes()}
        steps = {}
        for path, difference in differences.items():
            if f"{survey.top}/{path}" not in own_work:
                steps[path] = self._step(survey, difference, moves, attribution)
        if survey.old["stashes"] and differences and survey.new["stashes"] is survey.old["stashes"]:
            moves.forget_gone_stashes()
        if any(step.by != RIGHTFUL for step in steps.values()):
            self._trace_origins(survey, steps)
        lapsing.follow_git(self.root, self.history, self.vault, survey, moves)
        for path, step in steps.items():
            if not _is_stash_traffic(survey, path, step):
                self.history.add(survey.top, path, step)
        lapsing.forget_undone(self.history, survey)

    def _step(self, survey: Survey, difference: Difference, moves: Moves, attribution: Attribution) -> Step:
        place = f"{survey.top}/{difference.path}"
        step = Step(difference.before, difference.after, difference.earliest, difference.latest, self.began)
        step.since = survey.old["time"]
        if attribution.lets_branches_move(survey.top, step) and moves.explain(difference):
            step.assign(RIGHTFUL, [])
            return step
        step.before = difference.before
        if left := attribution.left_by_earlier_call(place, step.since, step):
            step.before = left
        attribution.settle(survey.top, place, step)
        is_users_move = step.by == NO_CALL and moves.has_moved and difference.path not in survey.files
        if is_users_move or (step.by != RIGHTFUL and self._is_clients_own(survey, place, step)):
            step.assign(RIGHTFUL, [])
        return step

    def _is_clients_own(self, survey: Survey, place: str, step: Step) -> bool:
        """A client notes in its settings each permission that the user gives."""
        keys = registry.guarding_keys(place)
        if keys is None or not states.name_in(step.after.version):
            return False
        old = b"{}" if step.before.version == ABSENT else survey.contents(step.before.version)
        try:
            before, after = json.loads(old or b""), json.loads(states.contents_of(place))
            return all(before.get(key) == after.get(key) for key in keys)
        except (OSError, ValueError, AttributeError):
            return False

    def _trace_origins(self, survey: Survey, steps: dict[str, Step]) -> None:
        from guard.changes.origins import Origins

        origins = Origins(self.root, survey)
        for path, step in steps.items():
            origin = origins.of(path)
            if origin and origin.path in steps and origin.is_rename:
                steps[origin.path].went_to = path, step.after.signature
            step.origin = self._first_origin(survey.top, origin)
            if step.after.version == ABSENT:
                step.lost_folders = origins.lost_folders(path)

    def _first_origin(self, top: str, origin: Origin | None) -> Origin | None:
        """A file that the agent had itself made, or moved there, came from wherever that one did."""
        entry = self.history.entry(top, origin.path) if origin and origin.path else None
        if entry and entry.by == AGENT and entry.original.version == ABSENT and not entry.is_edited_since:
            return entry.origin
        return origin

    def tell(self, session: str) -> list[tuple[str, Step]]:
        """The steps that the conversation has not heard of yet, by place."""
        news = []
        for top, path, step in self.history.all_steps():
            if session in step.untold:
                step.untold = [name for name in step.untold if name != session]
                news.append((f"{top}/{path}", step))
        return news

    def accept_approved(self, conversation: Conversation) -> None:
        """The user has just let a call write these files, so what they did to them beforehand needs no word."""
        approved = [call for call in conversation.calls if call.is_asked and (call.ended or 0) >= self.began]
        for top, files in self.history.files.items():
            for path, steps in files.items():
                if any(call.names(f"{top}/{path}") for call in approved):
                    files[path] = [step for step in steps if step.by != NO_CALL]

    @property
    def duration(self) -> int:
        return sum(survey.duration for survey in self.surveys.values())

    def again(self) -> None:
        """Store this look, and begin another under the same lock."""
        self.save()
        self.began, self.surveys = time.time_ns(), {}

    def save(self) -> None:
        """The history goes first: if the rest fails, a change is found twice, and none is missed."""
        has_changed = self.history.save()
        for top, survey in self.surveys.items():
            store.write(snapshot_file(self.root, top), survey.new)
        has_other_files = any(survey.new["files"] != survey.old["files"] for survey in self.surveys.values())
        if has_changed or has_other_files or self._is_thorough:
            self.vault.keep_only(self._wanted_versions())

    def _wanted_versions(self) -> set[str]:
        versions, looked_at = self.history.versions(), self.began
        for file in cleanup.entries(project_file(self.root, SNAPSHOTS)):
            if "." in file.name:
                continue  # an inventory, or a draft
            snapshot = store.read_or_forget(file.path)
            if not snapshot:
                continue
            if not os.path.isdir(snapshot["top"]) or cleanup.is_older(file.path, cleanup.KEPT_DAYS):
                lapsing.forget_snapshot(file.path)
                continue
            stored = [*snapshot["files"].values(), *(state for _, state in snapshot["put_away"].values())]
            versions.update(FileState(*state).version for state in stored)
            looked_at = min(looked_at, snapshot["time"])
        for conversation in recent_conversations(self.root):
            later = [call for call in conversation.calls if call.ended and call.ended > looked_at]
            versions.update(version for call in later for version, _ in call.left.values())
        return versions


def _is_stash_traffic(survey: Survey, path: str, step: Step) -> bool:
    """A file that goes into a stash, or comes back the same, has not been edited."""
    if step.by != RIGHTFUL:
        return False
    if path in survey.new["put_away"]:
        return True
    if path not in survey.old["put_away"]:
        return False
    _, state = survey.old["put_away"][path]
    return FileState(*state).version == step.after.version
