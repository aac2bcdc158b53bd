"""Carry out a plan. Each new file is whole before the old one moves, and what moves is kept."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Callable

from guard.changes import plumbing, states
from guard.changes.looking import Look
from guard.changes.origins import birth_of
from guard.changes.planning import Plan, Undo, place_and_folders
from guard.changes.replaced import Replaced, move
from guard.changes.states import ABSENT, LINK_MODE, PROGRAM_MODE, TICK
from guard.common.checkouts import Checkouts
from guard.common.errors import GuardError
from guard.state import store


def carry_out(look: Look, plans: list[Plan], replaced: Replaced) -> None:
    """An undo that fails gets an obstacle. The others leave the history."""
    written: set[str] = set()
    for plan in plans:
        restoration = _Restoration(look, plan, replaced)
        restoration.run()
        written |= restoration.written
        for undo in plan.chosen:
            if not undo.obstacle:
                look.history.cut(undo.entry)
    look.again()
    for plan in plans:
        if os.path.lexists(f"{plan.survey.top}/.git"):  # a nested one may just have been renamed or removed
            look.survey(plan.survey.top, None)
    look.settle(own_work=written)


class _Restoration:
    def __init__(self, look: Look, plan: Plan, replaced: Replaced) -> None:
        self._vault = look.vault
        self._plan = plan
        self._top = plan.survey.top
        self._replaced = replaced
        self._drafts: dict[Undo, str] = {}
        self._emptied: dict[str, int] = {}  # each folder that lost a file, with a time before the agent wrote in it
        self._made_folders: set[str] = set()
        self.written: set[str] = set()

    def run(self) -> None:
        undos = [undo for undo in self._plan.chosen if not undo.obstacle]
        if not undos:
            return
        with tempfile.TemporaryDirectory(prefix=".writeguard-restoring-", dir=self._drafting_place()) as folder:
            self._write_drafts([undo for undo in undos if undo.needs_copy and undo.has_copy], folder)
            removals = [undo for undo in undos if undo.entry.original.version == ABSENT and not undo.goes_back_to]
            self._each([undo for undo in removals if not undo.waits_for], self._remove)
            self._rename_all(undos)
            self._each([undo for undo in self._drafts if not undo.waits_for], self._put_back)
            self._each([undo for undo in self._drafts if undo.waits_for], self._put_back)
            self._each([undo for undo in removals if undo.waits_for], self._remove)
        self._finish_folder_renames(undos)
        self._set_folder_permissions(undos)
        self._remove_emptied_folders()
        self._unstage([undo for undo in undos if not undo.obstacle])
        for undo in undos:
            if undo.needs_copy and not undo.has_copy and not undo.obstacle:
                undo.obstacle = "it was renamed back, but no sound copy was kept of the file that it had replaced"

    def _drafting_place(self) -> str:
        """On the checkout's own file system, so that a draft is moved into place in one step."""
        git_folder = Checkouts(self._top).git_folder
        return git_folder if os.stat(git_folder).st_dev == os.stat(self._top).st_dev else self._top

    def _each(self, undos: list[Undo], action: Callable[[Undo], None]) -> None:
        for undo in undos:
            if not undo.obstacle and undo.waits_for and undo.waits_for.obstacle:
                undo.obstacle = f"it may be the only copy of {undo.waits_for.entry.path}, which was not put back"
            if undo.obstacle:
                continue
            try:
                action(undo)
            except (GuardError, OSError) as error:
                undo.obstacle = _cause(error)

    def _write_drafts(self, undos: list[Undo], folder: str) -> None:
        from_git = {undo.entry.path: undo.entry.original.version for undo in undos if not undo.is_in_vault}
        try:
            if from_git:
                plumbing.write_out(self._top, from_git, f"{folder}/git")
        except GuardError as error:
            for path in from_git:
                self._plan.undos[path].obstacle = str(error)
        for number, undo in enumerate(undos):
            self._drafts[undo] = f"{folder}/{number}" if undo.is_in_vault else f"{folder}/git/{undo.entry.path}"
        self._each(undos, self._finish_draft)

    def _finish_draft(self, undo: Undo) -> None:
        draft, original = self._drafts[undo], undo.entry.original
        contents = self._vault.read(original.version) if undo.is_in_vault else None
        if contents is not None and original.version.startswith(LINK_MODE):
            os.symlink(contents, draft)
        elif contents is not None:
            permissions = 0o777 if original.version.startswith(PROGRAM_MODE) else 0o666
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, permissions), "wb") as file:
                file.write(contents)
        if not os.path.lexists(draft):
            raise GuardError("its copy is damaged")
        _keep_owner(draft, undo.entry.place)
        if original.permissions is not None and not os.path.islink(draft):
            os.chmod(draft, original.permissions)

    def _check_unchanged(self, undo: Undo) -> None:
        place, expected = undo.entry.place, undo.current.signature
        if place in self.written or not expected or stat.S_ISDIR(expected[states.MODE]):
            return
        if not states.is_same_file(expected, states.signature_of(place)):
            raise GuardError("it changed while restore was running")

    def _remove(self, undo: Undo) -> None:
        if undo.current.version != ABSENT and undo.entry.place not in self.written:
            self._check_unchanged(undo)
            self._replaced.take(undo.entry.place)
            self._note_gone(undo.entry.place, undo)

    def _note_gone(self, place: str, undo: Undo) -> None:
        self.written.add(place)
        self._emptied[os.path.dirname(place)] = undo.entry.steps[0].since

    def _rename_all(self, undos: list[Undo]) -> None:
        """A file leaves its place before another comes to it."""
        renames = {undo.entry.path: undo for undo in undos if undo.goes_back_to}
        targets = {path: undo.goes_back_to for path, undo in renames.items()}
        for undo in undos:
            if undo.comes_back_from and undo.comes_back_from not in renames:
                renames[undo.comes_back_from], targets[undo.comes_back_from] = undo, undo.entry.path
        while ready := [path for path, target in targets.items() if target not in targets]:
            for path in ready:
                self._rename(path, targets.pop(path), renames[path])
        for path in targets:
            renames[path].obstacle = "it has swapped names with another file; swap them back yourself"

    def _rename(self, path: str, target: str, undo: Undo) -> None:
        source, place, other = f"{self._top}/{path}", f"{self._top}/{target}", self._plan.undos.get(target)
        try:
            if undo.obstacle or (other and other.obstacle and os.path.lexists(place)):
                raise GuardError(undo.obstacle or f"{target} is in its way")
            if other is None and os.path.lexists(place):
                raise GuardError(f"{target} is in its way")
            self._place(source, place)
            self._note_gone(source, undo)
            if other and other.entry.original.permissions is not None and not os.path.islink(place):
                os.chmod(place, other.entry.original.permissions)
        except (GuardError, OSError) as error:
            undo.obstacle = _cause(error)
            if other and other.comes_back_from == path:
                other.obstacle = other.obstacle or f"{path} could not be renamed back"

    def _put_back(self, undo: Undo) -> None:
        self._check_unchanged(undo)
        self._place(self._drafts[undo], undo.entry.place)

    def _place(self, source: str, place: str) -> None:
        """What is there is kept, and comes back if the move fails."""
        folder = os.path.dirname(place)
        if os.path.realpath(folder) != folder:
            raise GuardError("a link stands where its folder was; restore that link too")
        self._make_folders(folder)
        if _holds_files(place):
            raise GuardError("a folder with other files in it stands in its place")
        kept = self._replaced.take(place) if os.path.lexists(place) else ""
        try:
            move(source, place)
        except BaseException:
            if kept and not os.path.lexists(place):
                move(kept, place)
            raise
        self.written.add(place)

    def _make_folders(self, folder: str) -> None:
        if not os.path.isdir(folder):
            self._make_folders(os.path.dirname(folder))
            os.mkdir(folder)
            _keep_owner(folder, os.path.dirname(folder))
            self._made_folders.add(folder)

    def _set_folder_permissions(self, undos: list[Undo]) -> None:
        """A private folder that was removed must not come back open to all."""
        steps = (step for undo in undos for step in undo.entry.steps)
        lost = {f"{self._top}/{path}": mode for step in steps for path, mode in step.lost_folders.items()}
        for folder in sorted(self._made_folders & lost.keys(), reverse=True):
            os.chmod(folder, lost[folder])

    def _finish_folder_renames(self, undos: list[Undo]) -> None:
        """Once all that git sees in a renamed folder is back, what it ignores there follows."""
        origins = [undo.entry.origin for undo in undos if not undo.obstacle]
        renames = dict(origin.folders for origin in origins if origin and origin.folders)
        if not renames:
            return
        survey = self._plan.survey
        staying = [path for path in (*survey.files, *survey.tree) if f"{self._top}/{path}" not in self.written]
        occupied = {folder for path in staying for folder in place_and_folders(f"{self._top}/{path}")}
        for new, old in renames.items():
            if f"{self._top}/{new}" not in occupied:
                with contextlib.suppress(OSError):  # what cannot follow stays whole where it is
                    _merge_into(f"{self._top}/{new}", f"{self._top}/{old}")

    def _remove_emptied_folders(self) -> None:
        """Only those that the agent made, as far as the system tells."""
        for folder, since in sorted(self._emptied.items(), reverse=True):
            while folder != self._top and (birth_of(folder) or since) + TICK >= since:
                try:
                    os.rmdir(folder)
                except OSError:
                    break
                folder = os.path.dirname(folder)

    def _unstage(self, undos: list[Undo]) -> None:
        damaged = [undo for undo in undos if undo.entry.is_damage_staged(undo.current)]
        try:
            unstaged = self._set_staged(self._staged_before(damaged))
            cause = "git no longer has what was staged before"
        except GuardError as error:
            unstaged, cause = set(), str(error)
        self.written.update(f"{self._top}/{path}" for path in unstaged)
        for undo in damaged:
            if undo.entry.path not in unstaged:
                undo.obstacle = f"the file is restored, but the change is still staged; {cause}"

    def _staged_before(self, undos: list[Undo]) -> dict[str, str]:
        """The version that the index had of each file, and of the file that it was renamed from."""
        versions = {undo.entry.path: undo.entry.original.staged for undo in undos}
        for undo in undos:
            origin = undo.entry.origin
            if undo.goes_back_to and origin and origin.staged and undo.goes_back_to not in self._plan.undos:
                versions[undo.goes_back_to] = origin.staged
        return versions

    def _set_staged(self, wanted: dict[str, str]) -> set[str]:
        """Returns the paths whose version git still had."""
        present = {ABSENT, *plumbing.versions_in_git(self._top, set(wanted.values()))}
        versions = {path: version for path, version in wanted.items() if version in present}
        if versions:
            plumbing.set_staged(self._top, versions, self._plan.survey.new["name_length"])
        return set(versions)


def _keep_owner(made: str, place: str) -> None:
    """Root, as in a container, gives what it makes to the owner of the place, or of the nearest folder above it."""
    if os.geteuid() == 0:
        status = os.lstat(next(filter(os.path.lexists, place_and_folders(place))))
        with contextlib.suppress(OSError):  # some mounts have no owners to set
            os.lchown(made, status.st_uid, status.st_gid)


def _merge_into(source: str, target: str) -> None:
    if os.path.realpath(source) != source or os.path.realpath(target) != target or not os.path.isdir(target):
        return
    for entry in list(os.scandir(source)):
        if not os.path.lexists(f"{target}/{entry.name}"):
            move(entry.path, f"{target}/{entry.name}")
        elif entry.is_dir(follow_symlinks=False):
            _merge_into(entry.path, f"{target}/{entry.name}")
    shutil.copymode(source, target)
    os.rmdir(source)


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
        return "the disk is full; free some space, and restore it again"
    return error.strerror or str(error)
