"""Record the changes of a call whose files are known: named by the call, or seen by the fence's supervisor.

Each file is copied just before it changes, and git is not asked, so the cost does not grow with the project.
"""

from __future__ import annotations

import os
import stat
import time
from itertools import islice

from guard.changes import recordings, states
from guard.changes.calls import LONGEST_LABEL, SECOND, CallInfo, read_conversation
from guard.changes.copies import Copies
from guard.changes.recordings import AFTER, BEFORE, END, NOTABLE, REFS_BEFORE, Opening
from guard.changes.states import ABSENT, INODE, MODE, FileState, Signature, Signatures
from guard.policy.boundary import Boundary
from guard.policy.patterns import SCRATCH
from guard.policy.tool_output import is_tool_output
from guard.state import entries_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard.changes.git_recorder import GitRecorder
    from guard.changes.replaced import Replaced

_QUIET = SECOND // 4  # for which a file must have been left alone before its change may be over
_MANY_COPIES = 100  # after which git is asked which contents it has
_MOST_MEMBERS = 2000


class Recorder:
    """A failure to record stops nothing, unless contents would be lost by it."""

    def __init__(self, boundary: Boundary, call: CallInfo, name_length: int, is_supervised: bool = False) -> None:
        self._boundary = boundary
        self._root = boundary.policy.root
        self._call = call
        self._recording = recordings.recording_for(self._root, call, is_supervised)
        self._has_begun = False
        self._copies = Copies(self._root, name_length, call.turn)
        self._output: dict[str, bool] = {}
        self._open: dict[str, Opening] = {}
        self._touched: dict[str, int] = {}  # when each open place was last about to change
        self._closed: dict[str, FileState] = {}  # how this call left each place
        self._held: set[str] = set()  # closed places that a process still had open for writing
        self._uncopied: dict[int, str] = {}  # the inodes of files that have no copy, each with the reason
        self._committed: set[str] | None = None
        self._git_recorder: GitRecorder | None = None
        self._replaced: Replaced | None = None
        self._has_replaced_file = self.is_notable = False

    @classmethod
    def for_command(cls, boundary: Boundary, session: str, call_id: str, command: str) -> Recorder:
        """For the fence's supervisor. A command outside any conversation is a turn of its own."""
        conversation, label = read_conversation(boundary.policy.root, session), command[:LONGEST_LABEL]
        with_id = [call for call in conversation.calls if call_id and call.key == call_id]
        with_text = [call for call in conversation.calls if call.label == label and call.ended is None]
        if known := with_id or with_text:
            call = known[-1]
            info = conversation.info_of(call)
        else:
            now = time.time_ns()
            turn = conversation.turn_started if conversation.is_in_turn else now
            info = CallInfo(call_id or os.urandom(4).hex(), session, turn, now, label)
        return cls(boundary, info, conversation.name_length, is_supervised=True)

    def resume(self) -> bool:
        """Take up the recording that the hook began before the call. Returns whether there is one."""
        call, lines = self._recording.read()
        self._has_begun = call is not None
        self._open = recordings.still_open(lines)
        if refs := {line[2]: line[3] for line in lines if line[0] == REFS_BEFORE}:
            self._git().refs = refs
        return self._has_begun

    def is_output(self, folder: str) -> bool:
        if folder not in self._output:
            is_within_output = self._output.get(folder.rpartition("/")[0], False)
            self._output[folder] = is_within_output or self._boundary.is_tool_output(folder, is_folder=True)
        return self._output[folder]

    def before_change(self, place: str, is_lost: bool = False, is_stray: bool = False) -> str:
        """With `is_lost`, the contents will be gone. Returns why that cannot be undone, or ""."""
        if not self._boundary.policy.checks_diff or self.is_output(place.rpartition("/")[0]):
            return ""
        try:
            if "/.git" in place and self._is_gits_own(place, is_lost):
                return ""
            self._note_before(place, is_stray)
        except OSError as error:
            is_bookkeeping = "/.git/" in place and "/objects/" not in place  # which each git command rewrites
            if is_lost and not is_bookkeeping and os.path.isfile(place) and os.path.getsize(place):
                return self._loss_of(place, f"the journal cannot be written: {error.strerror}")
        if is_lost and self._uncopied and (signature := states.signature_of(place)):
            return self._loss_of(place, self._uncopied.get(signature[INODE], ""))
        return ""

    def before_rename(self, source: str, target: str, is_stray: bool = False) -> str:
        """Returns why the rename cannot be undone, or ""."""
        if self.is_output(source.rpartition("/")[0]) and self.is_output(target.rpartition("/")[0]):
            return ""
        is_leaving = not self._covers(target) or self.is_output(target.rpartition("/")[0])
        is_respelled = source != target and Signatures().spelling_of(target) == source
        for member in ["", *self._members(source, target, with_git=is_leaving)]:
            reason = self.before_change(source + member, is_leaving, is_stray)
            if reason := reason or self.before_change(target + member, not is_respelled, is_stray):
                return reason
        return ""

    def before_changes_below(self, folder: str) -> None:
        """For a folder that no scan covers, such as one that the policy opens outside the project."""
        for member in islice(self._members(folder, folder), _MOST_MEMBERS):
            self.before_change(folder + member)

    def _members(self, source: str, target: str, with_git: bool = False) -> Iterator[str]:
        """The rest of the path of all that a rename takes along, but for tool output."""
        is_folder = os.path.isdir(source) and not os.path.islink(source)
        pending = [""] if is_folder and not self.is_output(source if self._covers(source) else target) else []
        for above in pending:
            for entry in entries_in(source + above):
                if not entry.is_dir(follow_symlinks=False):
                    yield f"{above}/{entry.name}"
                elif (with_git or entry.name != ".git") and not self.is_output(entry.path):
                    pending.append(f"{above}/{entry.name}")
                    yield pending[-1]

    def before_git(self, top: str) -> None:
        """A repository's refs or index are about to change."""
        self._git().before_refs_change(top)

    def sweep(self, place: str) -> str:
        """Take a leftover file or folder out of the project. Returns the folder that keeps it."""
        from guard.changes.replaced import Replaced

        self._close(list(self._open))
        self._replaced = self._replaced or Replaced(self._root)
        members = [place + member for member in ["", *self._members(place, place)]]
        found = {member: self._state_of(member, states.signature_of(member)) for member in members}
        kept = self._replaced.take(place)
        for member, state in found.items():
            # What the call did not write itself is someone else's, and must come back with an undo.
            is_own = member in self._closed and self._closed[member].looks_like(state)
            state = self._closed[member] if is_own else state
            state.kept_at = kept + member[len(place) :] if state.is_file else ""
            self._add(BEFORE, member, state.stored(), False)
            self._add(AFTER, member, FileState(ABSENT, []).stored())
            self._closed[member] = FileState(ABSENT, [])
            self._mark_notable(not is_own)
        return self._replaced.folder

    def tick(self) -> None:
        """End the change of each file that is no longer being written, so that a later edit is not the call's."""
        quiet = [place for place, moment in self._touched.items() if moment + _QUIET < time.time_ns()]
        try:
            self._close([place for place in quiet if not _is_open_for_writing(place)])
        except OSError:
            pass  # the next scan closes what is left open

    def finish(self, is_last: bool = False) -> None:
        """Note how the call has left its files. Unless `is_last`, a supervisor may go on recording afterwards."""
        try:
            for place in self._held - self._open.keys():
                self._begin_change(place, self._closed[place], is_stray=False)
            places = list(self._open)
            self._close(places)
            if self._recording.is_supervised and not is_last:
                self._held = set(filter(_is_open_for_writing, places))
            if self._git_recorder:  # git may have put a file back as it was committed
                self._mark_notable(self._git_recorder.finish() or self._has_replaced_file)
        except OSError:
            pass  # the next scan closes what is left open

    def end(self) -> None:
        """For the hook, which records nothing more of the call."""
        if self._has_begun:
            self._recording.add(END)
        self.close()

    def close(self) -> None:
        self._recording.close()

    def _add(self, kind: str, *fields: object) -> None:
        if not self._has_begun:
            self._recording.begin(self._call)
            self._has_begun = True
        self._recording.add(kind, *fields)

    def _mark_notable(self, is_notable: bool) -> None:
        if is_notable and not self.is_notable:
            self.is_notable = True
            self._add(NOTABLE)

    def _covers(self, place: str) -> bool:
        return self._boundary.relative(place) is not None or self._boundary.rule(place).rule != SCRATCH

    def _note_before(self, place: str, is_stray: bool) -> None:
        if place in self._open:
            self._touched[place] = time.time_ns()
            return
        signature = states.signature_of(place)
        is_folder = bool(signature) and stat.S_ISDIR(signature[MODE])
        # The last name is tested first, since asking the boundary costs a look at each folder above it.
        may_be_output = is_tool_output(place, is_folder, lambda: True)
        if not self._covers(place) or (may_be_output and self._boundary.is_tool_output(place, is_folder)):
            return
        if signature and (spelled := Signatures().spelling_of(place)) != place:
            self._note_before(spelled, is_stray)
            signature = []
        folder = place.rpartition("/")[0] or "/"
        if not (signature or folder in self._open or os.path.lexists(folder)):
            self._note_before(folder, is_stray=False)  # an edit tool makes the folders that it needs
        self._begin_change(place, self._saved_state(place, signature), is_stray)
        database = states.database_of(place)
        if (signature or database != place) and states.is_database(database):
            for other in states.database_files(database):
                self._note_before(other, is_stray=False)

    def _begin_change(self, place: str, state: FileState, is_stray: bool) -> None:
        self._add(BEFORE, place, state.stored(), is_stray)
        self._touched[place] = time.time_ns()
        self._open[place] = Opening(self._touched[place], state, is_stray)

    def _saved_state(self, place: str, signature: Signature) -> FileState:
        """A file that the call itself has left so needs no copy, nor does one that is committed."""
        if place in self._closed and self._closed[place].signature == signature:
            return self._closed[place]
        if signature and len(self._open) + len(self._closed) > _MANY_COPIES:
            state = self._state_of(place, signature)
            if state.version in self._committed_versions():
                return state
        if not self._recording.is_supervised and (unnamed := self._copies.save_unnamed(place, signature)):
            return unnamed
        state = FileState(self._copies.save(place, signature), signature)
        if state.is_file and not self._copies.path_of(state.version):
            self._uncopied[signature[INODE]] = self._copies.problem
        return state

    def _state_of(self, place: str, signature: Signature) -> FileState:
        return FileState(self._copies.version_at(place, signature), signature)

    def _committed_versions(self) -> set[str]:
        if self._committed is None:
            from guard.changes.worktree import committed_versions

            self._committed = committed_versions(self._boundary.home)
        return self._committed

    def _loss_of(self, place: str, reason: str) -> str:
        """The reason, unless git has the file or the conversation alone produced it."""
        if not reason:
            return ""
        from guard.changes.authorship import is_dispensable

        return "" if is_dispensable(self._boundary, self._call.session, place) else reason

    def _close(self, places: list[str]) -> None:
        signatures = Signatures()
        for spelled in {signatures.spelling_of(place) for place in places if self._open[place].state.is_file}:
            if spelled not in self._open:  # a rename has changed only the case, on a disk that ignores it
                self._begin_change(spelled, FileState(ABSENT, []), is_stray=False)
                places = [*places, spelled]
        for place in places:
            opening, signature = self._open.pop(place), signatures.of(place)
            self._touched.pop(place, None)
            before = opening.state
            if signature == before.signature and signature and signature[states.CHANGED] + states.TICK < opening.moment:
                after = before
            elif self._recording.is_supervised:
                after = self._state_of(place, signature)
            else:  # another conversation's opaque call may be running, and overwrite it before any scan
                # If `before` was hashed, so must `after` be, or a write of the same contents would count as a change.
                unnamed = None if states.name_in(before.version) else self._copies.save_unnamed(place, signature)
                after = unnamed or FileState(self._copies.save(place, signature), signature)
            self._add(AFTER, place, after.stored())
            if not after.looks_like(before):
                was_there = before.is_file and place not in self._closed
                self._has_replaced_file |= was_there
                self._mark_notable(opening.is_stray or (was_there and not (after.is_file and after.size)))
            if after is not before or place in self._closed:
                self._closed[place] = after

    def _is_gits_own(self, place: str, is_lost: bool) -> bool:
        """Whether the place is a git folder or lies in one. Of such files, only hooks are recorded one by one."""
        top, marker, inside = f"{place}/".partition("/.git/")
        if not marker or (not inside and os.path.isfile(place)):
            return False  # a worktree's `.git` file is a file like any other
        if self._covers(place):
            self._git().before_change(top, inside.removesuffix("/"), is_lost)
        return not inside.startswith("hooks/")

    def _git(self) -> GitRecorder:
        if self._git_recorder is None:
            from guard.changes.git_recorder import GitRecorder

            self._git_recorder = GitRecorder(self._root, self._add)
        return self._git_recorder


def _is_open_for_writing(place: str) -> bool:
    """Linux refuses a read lease on a file that any process has open for writing. In doubt, the answer is yes."""
    import fcntl
    import signal

    if not os.path.isfile(place) or os.path.islink(place):
        return False
    try:
        with open(os.open(place, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb", buffering=0) as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease would otherwise kill this process
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError:
        return True
    return False
