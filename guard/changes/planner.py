"""Make the plan for a selection of changes, from how the files stand now."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator

from guard.changes import plumbing, states
from guard.changes.git_mirror import kept_object_folders
from guard.changes.journal import AGENT, ELSEWHERE, NO_CALL, UNDO, Change, action_of
from guard.changes.plan import Agreed, Plan, RefStep, Step
from guard.changes.refs import HEAD, read_refs
from guard.changes.scan import Scan
from guard.changes.selection import Request, Selection, for_restore, for_undo
from guard.changes.states import ABSENT, CHANGED, FOLDER, GIT_FOLDER, MODE, REPOSITORY, FileState

_NAME_IT = "name it to take it back anyway"
_BY_HAND = "move or remove it yourself"


def plan_restore(scan: Scan, request: Request, agreed: Agreed | None = None) -> Plan:
    return _Planner(scan, for_restore(scan.journal, request), agreed).plan()


def plan_undo(scan: Scan, request: Request, agreed: Agreed | None = None) -> Plan | None:
    """For the latest turn that has anything left to take back.

    A turn that only moved branches is passed over, and their old tips are shown with the turn before it.
    """
    passed: list[Plan] = []
    for selection in for_undo(scan.journal, request):
        plan = _Planner(scan, selection, agreed).plan()
        if plan.has_news or (request.call and plan.listed):
            break
        passed += [Plan(selection, {}, moved=plan.moved)] if plan.moved else []
    else:
        if not passed:
            return None
        plan = passed.pop()
    for later in reversed(passed):
        plan.moved += [ref for ref in later.moved if all(ref.name != other.name for other in plan.moved)]
        plan.passed += later.selection.entries
    return plan


class _Planner:
    """With `agreed`, a file that has changed since the user saw it listed is left."""

    def __init__(self, scan: Scan, selection: Selection, agreed: Agreed | None = None) -> None:
        self._scan = scan
        self._selection = selection
        self._runs = selection.runs
        self._named = {file for place in selection.request.places for file in states.database_files(place)}
        self._agreed = agreed
        self._signatures = states.Signatures()
        self._steps: dict[str, Step] = {}
        self._arrivals: dict[str, list[str]] = {}  # where each file was moved to
        self._folders_below: dict[str, list[str]] = {}
        for place, run in self._runs.items():
            for change in run:
                self._arrivals.setdefault(change.moved_from, []).append(place)
            if run[0].is_of_folder and selection.request.includes(place):
                self._folders_below.setdefault(os.path.dirname(place), []).append(place)
        self._lost_git_folders = [place for place, run in self._runs.items() if run[0].before.version == GIT_FOLDER]

    def plan(self) -> Plan:
        self._choose()
        self._join_databases()
        self._drop_within_removed_repositories()
        self._find_copies()
        self._clear_ways()
        for step in self._going():
            self._follow_origin(step)
        for step in self._going():
            if step.needs_copy and not (step.source or step.is_in_git):
                step.obstacle = "no sound copy of it was kept"
        self._spare_only_copies()
        self._join_databases()
        plan = Plan(self._selection, self._steps)
        self._plan_refs(plan)
        return plan

    def _going(self) -> list[Step]:
        return [step for step in self._steps.values() if not step.obstacle]

    def _choose(self) -> None:
        """The chosen files, and with each that can go back, those that must go with it."""
        pending, seen = list(self._selection.chosen), set(self._selection.chosen)
        for place in pending:
            if self._is_stashed(place):
                continue
            self._steps[place] = step = self._step(self._runs[place])
            if not step.obstacle:
                partners = [other for other in self._partners(step) if other in self._runs and other not in seen]
                seen.update(partners)
                pending += dict.fromkeys(partners)

    def _is_stashed(self, place: str) -> bool:
        """A report waits while its file is in a stash."""
        last = self._runs[place][-1]
        diff = self._scan.diffs.get(last.top)
        stashed = diff.new.stashed.get(place[len(last.top) + 1 :]) if diff else None
        return last.is_stray and stashed is not None and stashed[1].version == last.after.version

    def _partners(self, step: Step) -> Iterator[str]:
        yield from (change.moved_from for change in step.run)
        is_spared = self._selection.spares_scope and states.name_in(step.original.version)
        yield from (
            place for place in self._arrivals.get(step.place, []) if not is_spared or self._runs[place][-1].is_stray
        )
        yield from states.folders_above(step.place)
        yield from self._folders_below.get(step.place, [])
        yield from states.database_files(step.place)
        if step.top and not os.path.lexists(f"{step.top}/.git"):
            yield from [f"{step.top}/.git", *self._lost_git_folders]

    def _step(self, run: list[Change]) -> Step:
        step = Step(run, self._current_state(run), unstages_commits=self._selection.spares_scope)
        if step.place not in self._named and not (step.is_idle or step.is_of_folder):
            step.obstacle = self._reason_to_leave(step)
            step.is_users_own = run[-1].author == NO_CALL
        is_unagreed = self._agreed is not None and self._agreed.get(step.place) != step.current.signature
        if is_unagreed and not (step.is_idle or step.is_of_folder or step.current.version == GIT_FOLDER):
            step.obstacle = step.obstacle or "it has changed since it was listed"
        return step

    def _current_state(self, run: list[Change]) -> FileState:
        place, left = run[-1].place, run[-1].after
        signature = self._signatures.of(place)
        if signature and GIT_FOLDER in (left.version, run[0].before.version):
            return FileState(GIT_FOLDER, signature)
        diff = self._scan.diffs.get(run[-1].top)
        is_settled = bool(signature) and signature == left.signature and signature[CHANGED] + states.TICK < run[-1].seen
        copies = diff.copies if diff else self._scan.copies
        current = FileState(left.version if is_settled else copies.version_at(place, signature), signature)
        if diff and diff.is_in_git:
            known = diff.state(place[len(diff.top) + 1 :])
            current.staged, current.head, current.is_staged = known.staged, known.head, known.is_staged
            current.is_clean = current.is_file and known.is_file and known.is_committed
        else:
            current.staged = run[0].before.staged
        return current

    def _reason_to_leave(self, step: Step) -> str:
        last, current = step.run[-1], step.current
        action = action_of(step.original, last.after)
        if last.author == NO_CALL:
            return f"{action} between calls, and not attributed to an agent; {_NAME_IT}"
        if last.author not in (AGENT, UNDO) and not self._selection.request.call:
            return f"{action}, and cannot be attributed to one call; {_NAME_IT}"
        is_spent_side_file = states.database_of(step.place) != step.place and (
            step.place.endswith("-shm") or not (current.size or last.after.size)
        )
        is_as_left = current.looks_like(last.after) and not self._selection.is_overtaken(last)
        if not (is_as_left or step.is_back or is_spent_side_file):
            return f"it has changed again since; {_NAME_IT}"
        is_whole = current.version == GIT_FOLDER or (current.version == REPOSITORY and not last.moved_from)
        if is_whole and _has_changed_within(step.place, self._last_change_within(step)):
            return f"something in it has changed since; {_NAME_IT}"
        return ""

    def _last_change_within(self, step: Step) -> int:
        inner = [run[-1].seen for place, run in self._runs.items() if place.startswith(f"{step.place}/")]
        refs = [ref.moment for entry in self._selection.entries for ref in entry.refs if step.place.startswith(ref.top)]
        return max([step.run[-1].seen, *inner, *refs])

    def _join_databases(self) -> None:
        """A database and its side files go back together or not at all, or a newer log would be replayed onto it."""
        for step in [step for step in self._steps.values() if not step.is_idle]:
            database, *side_files = files = states.database_files(step.place)
            present = [file for file in side_files if file in self._steps or os.path.lexists(file)]
            if not present or not (database in self._steps or states.is_database(database)):
                continue
            for file in present:
                if file not in self._steps:
                    self._steps[file] = self._step([_unrecorded(file, FileState(ABSENT, []), step)])
            members = [self._steps[file] for file in files if file in self._steps]
            if cause := next((member for member in members if member.obstacle), None):
                name = os.path.basename(cause.place)
                for member in members:
                    member.obstacle = member.obstacle or f"it goes only together with {name}"

    def _drop_within_removed_repositories(self) -> None:
        whole = {step.place for step in self._going() if step.takes_repository and not _moved_from(step.run)}
        for step in list(self._steps.values()) if whole else []:
            if not whole.isdisjoint(states.folders_above(step.place)):
                step.current, step.obstacle = step.original, ""

    def _find_copies(self) -> None:
        by_top: dict[str, list[Step]] = {}
        for step in self._steps.values():
            original = step.original
            if original.kept_at and os.path.lexists(original.kept_at):
                step.source = original.kept_at
            elif step.needs_copy and self._scan.copies.is_sound(original.version):
                step.source = self._scan.copies.path_of(original.version)
            elif step.needs_copy and step.top and states.name_in(original.version):
                by_top.setdefault(step.top, []).append(step)
        is_git_coming_back = any(place in self._steps for place in self._lost_git_folders)
        for top, steps in by_top.items():
            versions = {step.original.version for step in steps}
            if not (is_git_coming_back or f"{top}/.git" in self._steps):
                versions = plumbing.versions_in_git(top, versions, kept_object_folders(self._scan.root))
            for step in steps:
                step.is_in_git = step.original.version in versions

    def _clear_ways(self) -> None:
        """A link or file may stand where a folder was. It goes if it is taken back, or a file below it is named."""
        blockers: dict[str, str] = {}
        for step in self._going():
            folder = os.path.dirname(step.place)
            if folder not in blockers:
                blockers[folder] = _blocker_above(step.place)
            blocker = blockers[folder]
            if not blocker or step.original.version == ABSENT:
                continue
            other = self._steps.get(blocker)
            if other and not other.obstacle and not other.original.is_file:
                continue
            if self._named.isdisjoint((blocker, step.place)):
                name = os.path.basename(blocker)
                step.obstacle = f"its folder {name} has been replaced; {_NAME_IT}"
            else:
                run = [_unrecorded(blocker, FileState(FOLDER, []), step)]
                self._steps[blocker] = Step(run, self._current_state(run))

    def _follow_origin(self, step: Step) -> None:
        """Undo a rename as a rename, where the file is unchanged or there is no other copy."""
        path, seen = _moved_from(step.run), {step.place}
        while path in self._runs and path not in seen and self._runs[path][0].before.version == ABSENT:
            seen.add(path)
            path = _moved_from(self._runs[path])  # the calls had made that file, or moved it there
        if not path or path in seen or step.current.version == ABSENT or step.has_original_contents:
            return
        if path == ELSEWHERE:
            step.obstacle = f"it was moved here from somewhere unknown, and may be the only copy; {_BY_HAND}"
            return
        origin = self._steps.get(path)
        if origin is None or origin.obstacle:
            # A source with no run has been taken back already, if it is there.
            is_safe = self._runs[path][0].before.is_committed if path in self._runs else os.path.lexists(path)
            if not (step.is_of_folder or is_safe):
                step.obstacle = f"it may be the only copy of {os.path.basename(path)}, which stays as it is; {_BY_HAND}"
            return
        step.origin = origin
        if step.is_of_folder or origin.renamed_from or origin.has_original_contents or origin.current.is_folder:
            return
        is_plain = step.original.version == ABSENT and step.current.version == origin.original.version
        if (is_plain or not (origin.source or origin.is_in_git)) and not step.original.is_folder:
            origin.renamed_from = step

    def _spare_only_copies(self) -> None:
        """If a call removed a file for good, what the same call made may hold all that is left of it."""
        for entry in self._selection.entries:
            lost = next(filter(self._is_lost_for_good, entry.changes), None)
            for change in entry.changes if lost else []:
                step = self._steps.get(change.place)
                is_new = step and step.original.version == ABSENT and step.current.size and not step.is_of_folder
                if lost and step and is_new and not (step.obstacle or step.is_renamed_back):
                    name = os.path.basename(lost.place)
                    step.obstacle = f"it may be the only copy of {name}, which is lost; {_BY_HAND}"

    def _is_lost_for_good(self, change: Change) -> bool:
        step, before = self._steps.get(change.place), change.before
        if not before.is_file or before.is_committed or before.kept_at or (step and step.renamed_from):
            return False
        is_gone = not change.after.is_file or (change.after.size or 0) < (before.size or 0)
        return is_gone and change.place not in self._arrivals and not self._scan.copies.path_of(before.version)

    def _plan_refs(self, plan: Plan) -> None:
        replaced = {os.path.dirname(step.place) for step in self._going() if step.original.version == GIT_FOLDER}
        present = {top: {} if top in replaced else read_refs(top) for top in {ref.top for ref in self._selection.refs}}
        for ref in self._selection.refs:
            now = present[ref.top].get(ref.name)
            if now == ref.before or not present[ref.top]:
                continue
            if ref.is_deletion and now is None and ref.name != HEAD:
                if not any(step.change.name == ref.name for step in plan.refs):  # worktrees share their refs
                    plan.refs.append(RefStep(ref))
            elif not ref.is_stash and not any(
                (other.name, other.before) == (ref.name, ref.before) for other in plan.moved
            ):
                plan.moved.append(ref)


def _moved_from(run: list[Change]) -> str:
    return next((change.moved_from for change in reversed(run) if change.moved_from), "")


def _unrecorded(place: str, state: FileState, beside: Step) -> Change:
    """For a file that no call has changed, but that is in the way of a step."""
    change = Change(place, state, state, beside.run[-1].earliest, beside.run[-1].latest)
    change.top = beside.top
    return change


def _blocker_above(place: str) -> str:
    """The outermost link or file that stands where a folder above the place should be."""
    for folder in reversed(list(states.folders_above(place))):
        signature = states.signature_of(folder)
        if signature and not stat.S_ISDIR(signature[MODE]):
            return folder
    return ""


def _has_changed_within(repository: str, moment: int) -> bool:
    """Of git's own files only the refs count, since merely asking git rewrites some others."""
    for folder, folders, names in os.walk(repository):
        if "HEAD" in names and ("objects" in folders or "commondir" in names):
            folders[:], names = [name for name in folders if name == "refs"], []
        signatures = (states.signature_of(f"{folder}/{name}") for name in names)
        if any(signature and signature[states.MODIFIED] > moment for signature in signatures):
            return True
    return False
