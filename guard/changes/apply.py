"""Carry out a plan, and enter that in the journal. Whatever is replaced is kept."""

from __future__ import annotations

import contextlib
import os
import stat
import tempfile
import time
from collections.abc import Callable, Iterable

from guard.changes import drafts, plumbing, states
from guard.changes.calls import CallInfo
from guard.changes.git_mirror import kept_object_folders
from guard.changes.journal import UNDO, Change, Entry
from guard.changes.plan import Plan, Step
from guard.changes.refs import HEAD, RefChange
from guard.changes.replaced import Replaced, move
from guard.changes.scan import Scan
from guard.changes.states import ABSENT, FOLDER, GIT_FOLDER, FileState
from guard.common import GuardError
from guard.common.checkouts import Checkouts
from guard.policy.tool_output import is_tool_output
from guard.state import entries_in, store

_DRAFTS = ".writeguard-restoring-"


def carry_out(scan: Scan, plan: Plan, replaced: Replaced, label: str) -> Entry:
    """Returns the undo's own entry. A step that fails gets an obstacle."""
    now = time.time_ns()
    entry = scan.journal.entry_for(CallInfo(os.urandom(4).hex(), "", now, now, label))
    entry.is_undo = True
    reversal = _Reversal(scan, plan, replaced)
    try:
        reversal.run()
    finally:
        # Even after an interruption, so that what was replaced can be found again.
        for change in reversal.changes():
            entry.add(change)
        _mark_undone(scan, plan, entry, reversal)
        scan.journal.save()
    tops = list(scan.diffs)
    scan.again()
    for top in tops:
        scan.compare(top)
    scan.settle(own_work={step.place for step in plan.going})
    return entry


def _mark_undone(scan: Scan, plan: Plan, undo: Entry, reversal: _Reversal) -> None:
    done = {place for place, step in plan.steps.items() if reversal.is_done(step)}
    for place, step in plan.steps.items():
        for change in step.run:
            if place in done:
                change.undone_by = undo.call.key
                change.close_report()
            change.is_passed_over = place not in done
    for _, change in scan.journal.open_changes():
        if change.place in done and change.latest > plan.steps[change.place].run[0].latest:
            change.close_report()  # what came later has been replaced too
    failed = {step.change.name for step in plan.refs if step.obstacle}
    entries = [*plan.passed, *(plan.selection.entries if plan.selection.refs else [])]
    for ref in (ref for entry in entries for ref in entry.refs if reversal.is_complete):
        ref.undone_by = ref.undone_by or ("" if ref.name in failed else undo.call.key)
    if undone_undos := {entry.call.key for entry in plan.selection.entries if entry.is_undo}:
        for change in (change for entry in scan.journal.entries() for change in entry.changes):
            if change.undone_by in undone_undos and change.place in done:
                change.undone_by = ""


class _Reversal:
    def __init__(self, scan: Scan, plan: Plan, replaced: Replaced) -> None:
        self._scan = scan
        self._plan = plan
        self._replaced = replaced
        self._alternates = kept_object_folders(scan.root)
        self._began = time.time_ns()
        self._drafts: dict[Step, str] = {}
        self._kept: dict[str, str] = {}  # where each replaced file is now
        self._written: set[str] = set()
        self.is_complete = False  # the index and the refs come last, so an interruption leaves them for the next undo

    def run(self) -> None:
        """The files of a renamed repository go back while their paths still hold."""
        going = self._plan.going
        tops = {step.place for step in going if step.takes_repository}
        inner = {step for step in going if tops and not tops.isdisjoint(states.folders_above(step.place))}
        self._reverse([step for step in going if step in inner])
        self._reverse([step for step in going if step not in inner])
        self._put_back_refs()
        self.is_complete = True

    def _reverse(self, going: list[Step]) -> None:
        steps = [step for step in going if not step.is_back]
        files = [step for step in steps if not step.is_of_folder]
        folders = [step for step in steps if step.is_of_folder or step.original.is_folder]
        folders.sort(key=lambda step: step.place)
        self._each([step for step in folders if step.current.version == FOLDER], _open_folder)
        # Git must be back before it can be asked for the other files.
        for_git = [step for step in files if step.original.version == GIT_FOLDER or step.place.endswith("/.git")]
        for phase in (for_git, [step for step in files if step not in for_git]):
            self._take_back(sorted(phase, key=lambda step: step.place))
        self._each(reversed(folders), self._finish_folder)
        staged = [step for step in going if step.is_staged and not step.obstacle]
        for top in {step.top for step in staged}:
            self._unstage(top, [step for step in staged if step.top == top])

    def is_done(self, step: Step) -> bool:
        if step.obstacle or (not self.is_complete and step.is_staged):
            return False
        return step.is_back or step.place in self._written

    def changes(self) -> Iterable[Change]:
        """What was written, as changes that can be taken back in their turn."""
        for step in self._plan.steps.values():
            if step.place not in self._written and step.place not in self._kept:
                continue
            before, original, signature = step.current, step.original, states.signature_of(step.place)
            before.kept_at = self._kept.get(step.place, "") if before.version != FOLDER else ""
            version = (
                self._scan.copies.version_at(step.place, signature) if original.version != GIT_FOLDER else GIT_FOLDER
            )
            after = FileState(version if signature else ABSENT, signature, original.staged, before.head)
            change = Change(step.place, before, after, self._began, time.time_ns())
            change.top, change.author = step.top, UNDO
            change.moved_from = step.renamed_from.place if step.renamed_from else ""
            self._scan.copies.keep_for_journal(before.version)
            yield change

    def _each(self, steps: Iterable[Step], action: Callable[[Step], None]) -> None:
        for step in steps:
            if not step.obstacle and step.origin and step.origin.obstacle and not step.is_of_folder:
                step.obstacle = (
                    f"it may be the only copy of {os.path.basename(step.origin.place)}, which was not put back"
                )
            if step.obstacle:
                continue
            try:
                action(step)
            except (GuardError, OSError) as error:
                step.obstacle = _cause(error)

    def _take_back(self, steps: list[Step]) -> None:
        with contextlib.ExitStack() as stack:
            by_top: dict[str, list[Step]] = {}
            for step in steps:
                if step.needs_copy:
                    by_top.setdefault(step.top, []).append(step)
            for top, wanting in by_top.items():
                folder = tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=_drafting_place(wanting))
                self._write_drafts(top, wanting, stack.enter_context(folder))
            self._each(
                [step for step in steps if not step.original.is_file and not step.original.kept_at], self._remove
            )
            self._each([step for step in steps if step.renamed_from], self._rename_back)
            self._each([step for step in steps if step.needs_copy], self._put_back)
        self._each([step for step in steps if step.is_of_permissions], self._set_permissions)

    def _write_drafts(self, top: str, steps: list[Step], folder: str) -> None:
        if from_git := [step for step in steps if not step.source]:
            try:
                self._make_folders(top)
                self._drafts |= drafts.draft_from_git(top, from_git, f"{folder}/git", self._alternates)
            except (GuardError, OSError) as error:
                for step in from_git:
                    step.obstacle = _cause(error)
        from_copies = [step for step in steps if step.source]
        self._drafts |= {step: f"{folder}/{number}" for number, step in enumerate(from_copies)}
        self._each(from_copies, lambda step: drafts.draft_from_copy(step, self._drafts[step]))
        self._each(steps, lambda step: drafts.finish_draft(step, self._drafts[step]))

    def _check_unchanged(self, step: Step) -> None:
        if step.place in self._written or step.place in self._kept or not step.current.is_file:
            return
        if not states.is_same_file(step.current.signature, states.signature_of(step.place)):
            raise GuardError("it changed while it was being taken back")

    def _remove(self, step: Step) -> None:
        if not step.is_renamed_back and step.current.version != ABSENT:
            self._check_unchanged(step)
            self._kept[step.place] = self._replaced.take(step.place)
            self._written.add(step.place)

    def _rename_back(self, step: Step) -> None:
        other = step.renamed_from or step
        try:
            if other.obstacle:
                raise GuardError(f"{os.path.basename(other.place)} could not be renamed back")
            self._check_unchanged(other)
            source = self._kept.pop(other.place, other.place)  # two files may have swapped names
            if states.Signatures().spelling_of(step.place) == source:
                os.rename(source, step.place)  # only the case differs, on a disk that ignores it
                self._written.add(step.place)
            else:
                self._place(source, step.place)
        except (GuardError, OSError) as error:
            other.obstacle = other.obstacle or _cause(error)
            raise
        if other.original.version == ABSENT:
            self._written.add(other.place)
        else:
            other.current = FileState(ABSENT, [], other.current.staged, other.current.head)
        if step.original.permissions is not None and not os.path.islink(step.place):
            os.chmod(step.place, step.original.permissions)

    def _put_back(self, step: Step) -> None:
        self._check_unchanged(step)
        self._place(self._drafts[step], step.place, takes_folder=step.current.version == GIT_FOLDER)

    def _set_permissions(self, step: Step) -> None:
        self._check_unchanged(step)
        os.chmod(step.place, step.original.permissions or 0)
        self._written.add(step.place)

    def _place(self, source: str, place: str, takes_folder: bool = False) -> None:
        """What is there is kept, and comes back if the move fails."""
        folder = os.path.dirname(place)
        self._make_folders(folder)
        if not takes_folder and _holds_files(place):
            raise GuardError("a folder with other files in it stands in its place")
        kept = self._replaced.take(place) if os.path.lexists(place) else ""
        try:
            move(source, place)
        except BaseException:
            if kept and not os.path.lexists(place):
                move(kept, place)
            raise
        self._kept |= {place: kept} if kept else {}
        self._written.add(place)

    def _make_folders(self, folder: str) -> None:
        if os.path.realpath(folder) != folder:
            raise GuardError("a link stands where its folder was")
        if not os.path.isdir(folder):
            self._make_folders(os.path.dirname(folder))
            os.mkdir(folder)
            drafts.keep_owner(folder, os.path.dirname(folder))

    def _finish_folder(self, step: Step) -> None:
        """A private folder must not come back open to all. A folder that was made goes only if it is empty."""
        if step.original.is_folder:
            self._make_folders(step.place)
            if step.original.permissions is not None:
                os.chmod(step.place, step.original.permissions)
            self._written.add(step.place)
            return
        with contextlib.suppress(OSError):  # what cannot go stays whole where it is
            if step.origin:
                _move_unrecorded(step.place, step.origin.place)
            os.rmdir(step.place)
            self._written.add(step.place)

    def _unstage(self, top: str, steps: list[Step]) -> None:
        wanted = {step.place[len(top) + 1 :]: step.original.staged for step in steps}
        try:
            present = plumbing.recover_versions(top, set(wanted.values()), self._alternates)
            present |= {ABSENT, states.REPOSITORY}
            if versions := {path: version for path, version in wanted.items() if version in present}:
                plumbing.set_staged(top, versions, self._scan.diffs[top].new.name_length)
        except GuardError as error:
            for step in steps:
                step.obstacle = f"the file is back, but the change is still staged; {error}"

    def _put_back_refs(self) -> None:
        """Stashes are listed with the newest first, and stored with the oldest."""
        for step in reversed(self._plan.refs):
            try:
                self._put_back_ref(step.change)
            except GuardError as error:
                step.obstacle = str(error)
        for ref in self._plan.moved:
            if ref.name != HEAD:
                with contextlib.suppress(GuardError):  # then the old tip is only a name
                    plumbing.recover_commit(ref.top, ref.commit, self._alternates)

    def _put_back_ref(self, ref: RefChange) -> None:
        plumbing.recover_commit(ref.top, ref.commit, self._alternates)
        if ref.is_stash:
            plumbing.store_stash(ref.top, ref.commit, ref.before or "")
        else:
            plumbing.create_ref(ref.top, ref.name, ref.commit)


def _open_folder(step: Step) -> None:
    """A folder that was made read-only would hold up the files in it."""
    if (
        step.original.is_folder
        and step.original.permissions is not None
        and not os.access(step.place, os.W_OK | os.X_OK)
    ):
        os.chmod(step.place, stat.S_IRWXU)


def _drafting_place(steps: list[Step]) -> str:
    """On the files' own file system, so that a draft is moved into place in one step, and out of sight if possible."""
    top = steps[0].top or os.path.dirname(steps[0].place)
    near = next(folder for folder in (top, *states.folders_above(top), "/") if os.path.isdir(folder))
    git_folder = Checkouts(near).git_folder
    is_replaced = any(step.place == git_folder for step in steps)
    is_usable = os.path.isdir(git_folder) and not is_replaced and os.stat(git_folder).st_dev == os.stat(near).st_dev
    return git_folder if is_usable else near


def _move_unrecorded(source: str, target: str) -> None:
    """After the files of a renamed folder have gone back, what the journal does not cover follows them."""
    for entry in entries_in(source):
        is_folder, destination = entry.is_dir(follow_symlinks=False), f"{target}/{entry.name}"
        is_unrecorded = entry.name == ".git" or is_tool_output(entry.path, is_folder, lambda: True)
        if is_unrecorded and not os.path.lexists(destination):
            os.makedirs(target, exist_ok=True)
            move(entry.path, destination)
        elif is_folder:
            _move_unrecorded(entry.path, destination)
            with contextlib.suppress(OSError):
                os.rmdir(entry.path)


def _holds_files(place: str) -> bool:
    if os.path.islink(place) or not os.path.isdir(place):
        return False
    for at, folders, names in os.walk(place):
        if names or any(os.path.islink(f"{at}/{name}") for name in folders):
            return True
    return False


def _cause(error: GuardError | OSError) -> str:
    if isinstance(error, GuardError):
        return str(error)
    if store.is_disk_full(error):
        return "the disk is full; free some space, and try again"
    return error.strerror or str(error)
