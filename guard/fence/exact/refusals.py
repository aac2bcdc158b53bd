"""The writes that were refused, each path once, until they are logged and reported."""

from __future__ import annotations

import os

from guard.common.environment import expand_home
from guard.fence.exact.caller import Caller
from guard.fence.exact.live import LiveBoundary
from guard.judging import Finding
from guard.policy.patterns import Ruling
from guard.state import cache_folder
from parsers.effects import CREATE, METADATA, MODIFY, Write
from parsers.machine import is_within

MOST_PER_PROGRAM = 500
MOST_PROBLEMS = 20
_GIT_QUERIES = frozenset({"status", "diff", "describe"})
_TRIED_IN_PASSING = ("/__pycache__", "/.uuid", "/lib/chromium/extensions")  # by Python, fontconfig and Chromium
_IN_PLACE_EDITORS = ("sed", "perl", "ruby", "awk", "gawk", "sd", "dos2unix", "unix2dos")


class Refusals:
    def __init__(self, live: LiveBoundary) -> None:
        self._live = live
        self._seen: dict[str, set[str]] = {}
        self.fresh: list[Finding] = []
        self.fresh_problems: list[str] = []  # refusals that are about no path
        self._problems: set[str] = set()
        self._held_back: list[Finding] = []
        self.left_out = 0

    def stops(self, ruling: Ruling) -> bool:
        return ruling.is_protected or (ruling.mode or self._live.boundary.policy.mode) != "warn"

    def are_unlogged(self) -> bool:
        return bool(self.fresh or self.fresh_problems)

    def note_problem(self, problem: str) -> None:
        if problem not in self._problems and len(self._problems) < MOST_PROBLEMS:
            self._problems.add(problem)
            self.fresh_problems.append(problem)

    def note_attempt(self, caller: Caller, write: Write, ruling: Ruling) -> None:
        if _is_mere_caching(caller, write.path) or self._fails_without_fence(write):
            return
        write.via = caller.program()
        if write.action == CREATE and write.via in _IN_PLACE_EDITORS and (edited := _edited_file(caller, write.path)):
            write = Write(edited, MODIFY, write.via)
        self.note(write, ruling)

    def _fails_without_fence(self, write: Write) -> bool:
        """Programs try the system's folders before the user's, and expect to be refused there."""
        is_users = is_within(write.path, expand_home("~")) or self._live.boundary.relative(write.path) is not None
        if is_users or write.action == METADATA:
            return False
        return not os.access(write.path if write.action == MODIFY else os.path.dirname(write.path), os.W_OK)

    def note_if_command_fails(self, write: Write, ruling: Ruling) -> None:
        if len(self._held_back) < MOST_PROBLEMS:
            self._held_back.append(Finding(write, ruling))

    def note_failure_of_command(self) -> None:
        for finding in self._held_back:
            self.note(finding.write, finding.ruling)

    def note(self, write: Write, ruling: Ruling) -> None:
        paths = self._seen.setdefault(write.via, set())
        if write.path in paths:
            return
        if len(paths) >= MOST_PER_PROGRAM:
            self.left_out += 1
            return
        paths.add(write.path)
        self.fresh.append(Finding(write, ruling))


def _is_mere_caching(caller: Caller, path: str) -> bool:
    """True for what programs try in passing, and do without: bytecode beside a library, or a refreshed index."""
    if path.endswith("/index.lock") and caller.executable() == "git":
        return not _GIT_QUERIES.isdisjoint(caller.arguments())
    return any(part in path for part in _TRIED_IN_PASSING) or path.startswith(cache_folder())


def _edited_file(caller: Caller, draft: str) -> str:
    """The file that an editor meant to replace, since nobody could grant its draft's random name."""
    arguments, cwd = caller.arguments()[1:], caller.link("cwd")
    if not any(word.startswith("-") and "i" in word for word in arguments) and caller.executable() in ("perl", "ruby"):
        return ""
    named = [os.path.realpath(os.path.join(cwd, word)) for word in arguments]
    beside = [path for path in named if os.path.dirname(path) == os.path.dirname(draft) and os.path.isfile(path)]
    return beside[-1] if beside and draft not in named else ""
