"""Decide whether an attempt goes ahead, and note it if it does not."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator

from guard.fence.exact.allowances import SYSTEM_PREFIXES, Allowances, rule_for_system_file
from guard.fence.exact.attempts import EXCHANGE, UNNAMED_FILE, Attempt
from guard.fence.exact.caller import Caller
from guard.fence.exact.git import BRANCH_MOVE, GitRules
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.own_clones import OwnClones
from guard.fence.exact.paths import failure
from guard.fence.exact.private_copies import PrivateCopies
from guard.fence.exact.recording import Recording
from guard.fence.exact.refusals import Refusals
from guard.fence.exact.syscalls import Kind
from guard.fence.exact.temporaries import Maker, Temporaries
from guard.fence.job import Job
from guard.policy.patterns import SCRATCH, UNGUARDED, Ruling
from guard.state import state_folder
from parsers.effects import CREATE, DELETE, METADATA, MODIFY, Write
from parsers.machine import is_within

_NEEDED = Ruling(True, "needed by programs")
_TEMPORARY = Ruling(True, "temporary")


class Enforcer:
    def __init__(self, job: Job, live: LiveBoundary, outputs: list[str]) -> None:
        self.refusals = Refusals(live)
        self.temporaries = Temporaries(live)
        self.copies = PrivateCopies(self.refusals)
        self._live = live
        self._origin = job.origin
        self.own_clones = OwnClones(live)
        self.recording = Recording(job, live)
        self.git = GitRules(live, self.refusals, self.recording, job.origin.client)
        self._allowances = Allowances(live, job.origin, outputs)
        self._git_folder = live.boundary.checkouts.common_folder or f"{live.boundary.home}/.git"
        self._git_prefix = f"{self._git_folder}/"
        self._state = os.path.realpath(state_folder())
        self._folders_on_the_way: set[str] = set()

    def check(self, caller: Caller, attempt: Attempt) -> None:
        """Raises the error that the caller is to get."""
        path = attempt.path
        if attempt.action == DELETE and self.own_clones.may_remove(caller, path):
            return
        if path.startswith(self._git_prefix):
            self.git.check_command(caller)
        elif attempt.action == DELETE and len(self._live.boundary.roots) > 1:
            self.git.check_removal(caller, path)
        if attempt.kind is Kind.RENAME:
            rulings = self._check_rename(caller, attempt)
        elif attempt.kind is Kind.LINK:
            rulings = [self._check_link(caller, attempt)]
        elif attempt.flags & UNNAMED_FILE:
            self._check_unnamed_file(caller, path)
            return
        else:
            rulings = [self._check_write(caller, path, attempt.action, attempt.is_folder)]
        self._record(caller, attempt, rulings)

    def _record(self, caller: Caller, attempt: Attempt, rulings: list[Ruling]) -> None:
        """`rulings` are those that let the attempt go ahead. One that is a refusal shows that the policy only warns."""
        is_stray, is_of_no_worth = False, True
        for ruling in rulings:
            is_stray = is_stray or not ruling.is_allowed
            is_of_no_worth = is_of_no_worth and (ruling is _NEEDED or ruling.rule in (SCRATCH, UNGUARDED))
        boundary = self._live.boundary
        if is_of_no_worth and boundary.relative(attempt.path) is None and not self._is_governed(attempt):
            return
        if loss := self.recording.before(attempt, is_stray):
            path, ruling = loss
            self._refuse(caller, Write(path, attempt.action, "", attempt.is_folder), ruling)

    def _is_governed(self, attempt: Attempt) -> bool:
        """Whether an end of the attempt lies in a project, for a client that was started outside any."""
        boundary = self._live.boundary
        is_above_projects = boundary.policy.is_open or boundary.policy.is_visited
        return is_above_projects and any(boundary.governor(path) for path in (attempt.path, attempt.source) if path)

    def copy_for(self, caller: Caller, attempt: Attempt) -> int | None:
        """For an open that keeps the file's contents: a private copy, if it is refused and its program gets one."""
        ruling = self._rule(caller, attempt.path, MODIFY, False)
        if ruling.is_allowed or not self.refusals.stops(ruling):
            return None
        return self.copies.lend(attempt.path, caller.program(), ruling)

    def follow_conversation(self, caller: Caller, session: str) -> bool:
        """Around a whole client, its hook says whose pin and grants count from now on. Returns whether it was heard."""
        if not self._allowances.is_hook(caller):
            return False
        self._origin.session = session
        self._live.refresh()
        return True

    def _rule(self, caller: Caller, path: str, action: str, is_folder: bool, source: str = "") -> Ruling:
        if path.startswith(SYSTEM_PREFIXES) and (special := rule_for_system_file(path, action)):
            return special
        is_in_git_folder = path.startswith(self._git_prefix) or (path == self._git_folder and action == CREATE)
        if is_in_git_folder and (special := self.git.rule_in_own_folder(caller, path, action, source)):
            return special
        if "/.git/" in path and (special := self.git.rule_in_other_folder(caller, path, action, source)):
            return special
        ruling = self._live.rule(path, is_folder, action == CREATE)
        if not ruling.is_allowed:
            return self._reconsider(caller, path, action, is_folder, ruling)
        if is_folder and action == CREATE and not self._live.rule(path, is_folder, is_new=False).is_allowed:
            self._folders_on_the_way.add(path)  # whoever made it can set its times, and remove it again
        return ruling

    def _reconsider(self, caller: Caller, path: str, action: str, is_folder: bool, ruling: Ruling) -> Ruling:
        if self._allowances.admits(caller, path, action, is_folder, ruling):
            return _NEEDED
        if is_folder and path in self._folders_on_the_way and action in (DELETE, METADATA):
            return _NEEDED
        if self.git.admits(caller, path, action, is_folder, ruling):
            return BRANCH_MOVE
        if self._live.catch_up():
            return self._rule(caller, path, action, is_folder)
        return _TEMPORARY if self.temporaries.holds(path, is_folder, ruling) else ruling

    def _check_write(self, caller: Caller, path: str, action: str, is_folder: bool) -> Ruling:
        ruling = self._rule(caller, path, action, is_folder)
        if ruling is _TEMPORARY:
            self._follow_temporary(path, action)
        if path.endswith("/.git"):
            self._live.expire()  # a worktree counts as one only once this file is there
        if ruling.is_allowed:
            return ruling
        if action == DELETE and is_folder and os.listdir(path):
            raise failure(errno.ENOTEMPTY)  # git tries to remove the folders above each file that it removes
        if action == CREATE and self._tolerates(caller, path, is_folder, ruling):
            return _TEMPORARY
        self._refuse(caller, Write(path, action, "", is_folder), ruling)
        return ruling

    def _follow_temporary(self, path: str, action: str) -> None:
        if action == DELETE:
            self.temporaries.note_leaving(path)
        else:
            self.temporaries.note_making(path)

    def _tolerates(self, caller: Caller, path: str, is_folder: bool, ruling: Ruling) -> bool:
        _check_folder_exists(path)
        if path.startswith(self._git_prefix):
            return False
        if not (self.temporaries.may_be_made(path, is_folder, ruling) or self._is_tools_draft(path, is_folder, ruling)):
            return False
        self.temporaries.add(path, Maker(int(caller.statuses("Tgid")[0]), caller.program()))
        return True

    def _is_tools_draft(self, path: str, is_folder: bool, ruling: Ruling) -> bool:
        return not (is_folder or ruling.is_protected) and self._allowances.is_tools_draft(path)

    def _refuse(self, caller: Caller, write: Write, ruling: Ruling) -> None:
        """Returns if the policy only warns."""
        self.refusals.note_attempt(caller, write, ruling)
        if self.refusals.stops(ruling):
            raise failure(errno.EACCES)

    def _check_unnamed_file(self, caller: Caller, folder: str) -> None:
        """An O_TMPFILE file is judged when it gets a name. Where none could pass, programs make a named file."""
        if not self._rule(caller, f"{folder}/tmp", CREATE, False).is_allowed:
            raise failure(errno.EOPNOTSUPP)

    def _check_link(self, caller: Caller, attempt: Attempt) -> Ruling:
        """The file could be changed through its new name, so it must be writable under its old one.

        Most programs link only to save space, and copy the file when they are told that it is on another device.
        """
        is_copy_for_journal = is_within(attempt.path, self._state) and self._allowances.is_hook(caller)
        source = "" if is_copy_for_journal else attempt.source
        if source and not (ruling := self._rule(caller, source, MODIFY, False)).is_allowed:
            write = Write(source, METADATA, caller.program())
            if write.via == "ln" or not self.refusals.stops(ruling):
                self._refuse(caller, write, ruling)
            else:
                self.refusals.note_if_command_fails(write, ruling)
                raise failure(errno.EXDEV)
        return self._check_write(caller, attempt.path, CREATE, False)

    def _check_rename(self, caller: Caller, attempt: Attempt) -> list[Ruling]:
        _check_folder_exists(attempt.path)
        moves = [(attempt.source, attempt.path, attempt.is_folder)]
        if attempt.flags & EXCHANGE:
            moves.append((attempt.path, attempt.source, _is_real_folder(attempt.path)))
        rulings = []
        for source, target, is_folder in moves:
            rulings += self._check_move(caller, source, target, is_folder, attempt.action)
            if is_folder:
                for member, is_inner_folder in _members(source):
                    rulings += self._check_move(caller, source + member, target + member, is_inner_folder, CREATE)
        return rulings

    def _check_move(self, caller: Caller, source: str, target: str, is_folder: bool, action: str) -> list[Ruling]:
        """Only a temporary file may take a temporary name. An older one would be swept away with it."""
        leaving = self._rule(caller, source, DELETE, is_folder)
        if not leaving.is_allowed:
            self._refuse(caller, Write(source, DELETE, "", is_folder), leaving)
        arriving = self._rule(caller, target, action, is_folder, source)
        if leaving is _TEMPORARY:
            self.temporaries.note_leaving(source)
            self.temporaries.note_making(target)
            is_refused_name = not arriving.is_allowed and action == CREATE
            if is_refused_name and self._tolerates_move(caller, target, is_folder, arriving):
                return [_TEMPORARY]
        elif arriving is _TEMPORARY:
            arriving = self._live.rule(target, is_folder, is_new=False)
        if not arriving.is_allowed:
            self._refuse(caller, Write(target, action, "", is_folder), arriving)
        return [leaving, arriving]

    def _tolerates_move(self, caller: Caller, target: str, is_folder: bool, ruling: Ruling) -> bool:
        is_member_of_folder = not os.path.isdir(os.path.dirname(target))
        return not is_member_of_folder and self._tolerates(caller, target, is_folder, ruling)


def _check_folder_exists(path: str) -> None:
    if not os.path.isdir(os.path.dirname(path)):
        raise failure(errno.ENOENT)


def _is_real_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _members(folder: str) -> Iterator[tuple[str, bool]]:
    """Yield (rest of the path, is a folder) for all below the folder. What cannot be listed is an error."""
    pending = [""]
    while pending:
        above = pending.pop()
        with os.scandir(folder + above) as entries:
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                yield f"{above}/{entry.name}", is_folder
                if is_folder:
                    pending.append(f"{above}/{entry.name}")
