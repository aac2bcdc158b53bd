"""What each conversation in a project has been running, and when. Times are in nanoseconds."""

from __future__ import annotations

import os
import time

from guard.state import cleanup, store
from guard.state.places import CONVERSATIONS, file_name_for, project_file
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from guard.state.store import Document

# A call that was denied or interrupted gets no after event, and is abandoned when its turn ends.
RUNNING, FINISHED, ABANDONED, IN_BACKGROUND = "running", "finished", "abandoned", "in background"
SECOND = 10**9
LONGEST_CALL = 1800 * SECOND  # after which one with no after event is probably over
MOST_CALLS = 30
_IDLE_DAYS = 1


class Call:
    """`terms` names the policy and pins that it was judged by. `paths` are those that the hook saw it write."""

    def __init__(self, key: str, started: int) -> None:
        self.key = key
        self.terms = ""
        self.started = started
        self.ended: int | None = None
        self.status = RUNNING
        self.ran_from = started  # later, if it had to wait for the user's permission
        self.paths: list[str] = []
        self.has_more_paths = False
        self.is_opaque = False  # it may write anywhere
        self.is_stray = False  # it was let write outside the scope, with a warning or a question
        self.is_asked = False
        self.is_fenced = False
        self.moves_branches = False
        self.may_outlive_turn = False  # it left a process running, of whose end the client says nothing
        self.is_announced = True  # by a before event
        self.was_looked_before = False
        self.looked_after: int | None = None  # when the look that followed it began
        self.left: dict[str, list[Any]] = {}  # the version and signature of each of its files as it ended

    @property
    def needs_looks(self) -> bool:
        return self.is_opaque or self.is_stray

    def end(self, status: str, moment: int) -> None:
        self.status, self.ended = status, moment

    def overlaps(self, earliest: int, latest: int) -> bool:
        return self.ran_from <= latest and (self.ended is None or earliest <= self.ended)

    def is_overdue(self, moment: int) -> bool:
        return self.status == RUNNING and moment > self.started + LONGEST_CALL

    def spans(self, earliest: int, latest: int) -> bool:
        """Whether a change in that time was surely made while it ran."""
        if self.status != FINISHED or self.ended is None or latest > self.ended:
            return False
        if self.is_announced:
            return self.was_looked_before and earliest >= self.started
        return True

    def names(self, place: str) -> bool:
        """Whether one of its paths is the place, or a folder above it."""
        return any(_leads_to(path, place) for path in self.paths)


def _leads_to(path: str, place: str) -> bool:
    if holes.is_known(path):
        return f"{place}/".startswith(f"{path}/")
    match = holes.to_pattern(path).match(place)
    return match is not None and f"{place}/"[match.end()] == "/"


class Conversation:
    """`checkouts` has each one that it has worked in during this turn, with the project's root as seen from there."""

    def __init__(self, session: str, root: str) -> None:
        self.session = session
        self.root = root
        self.is_watched = False  # its client sends prompts, so its changes can be reported
        self.is_in_turn = False
        self.announces_calls = False
        self.turn_started = self.last_event = time.time_ns()
        self.all_terms: dict[str, Document] = {}
        self.terms = ""
        self.checkouts: dict[str, str] = {}
        self.worktrees: list[str] = []  # those that there were at the prompt
        self.name_length = 40
        self.room = 0  # for copies, in bytes
        self.look_duration = 0  # that git took for the last look
        self.calls: list[Call] = []

    def adopt(self, terms: Document) -> None:
        self.terms = next((key for key, known in self.all_terms.items() if known == terms), os.urandom(4).hex())
        self.all_terms[self.terms] = terms

    def begin(self, call: Call) -> None:
        """An earlier call with the same key that never ended was denied, or interrupted."""
        earlier = self.unfinished(call.key)
        if earlier and earlier.ended is None:
            earlier.end(ABANDONED, call.started)
        call.terms = self.terms
        self.calls.append(call)

    def unfinished(self, key: str) -> Call | None:
        """One that was given up at the end of a turn may still end."""
        call = next((call for call in reversed(self.calls) if call.key == key), None)
        return call if call and call.status in (RUNNING, ABANDONED) else None

    def end_calls(self, statuses: tuple[str, ...], moment: int) -> None:
        for call in self.calls:
            if call.ended is None and call.status in statuses:
                call.end(ABANDONED, moment)

    def forget_calls_before(self, moment: int) -> None:
        """Once a look has settled all that they did. One that was given up may still end."""
        given_up = [call for call in self.calls if call.status == ABANDONED][-MOST_CALLS:]
        self.calls = [call for call in self.calls if call.ended is None or call.ended >= moment or call in given_up]

    def _sum_up_old_calls(self) -> None:
        """In a long run of edits, the early ones become one call that may have written anything in scope."""
        sums: dict[str, Call] = {}
        kept = []
        for call in self.calls[:-MOST_CALLS]:
            if call.needs_looks or call.status == IN_BACKGROUND:
                kept.append(call)
                continue
            total = sums.setdefault(call.terms, Call("", call.started))
            total.terms, total.has_more_paths = call.terms, True
            total.end(FINISHED, max(total.ended or 0, call.ended or call.started))
        self.calls = [*sums.values(), *kept[-MOST_CALLS:], *self.calls[-MOST_CALLS:]]

    def stored(self) -> Document:
        self._sum_up_old_calls()
        used = {self.terms, *(call.terms for call in self.calls)}
        all_terms = {key: terms for key, terms in self.all_terms.items() if key in used}
        return vars(self) | {"calls": list(map(vars, self.calls)), "all_terms": all_terms}


def _loaded(document: Document, session: str, root: str) -> Conversation:
    conversation = Conversation(session, root)
    vars(conversation).update(document, calls=[])
    for fields in document.get("calls", []):
        conversation.calls.append(Call("", 0))
        vars(conversation.calls[-1]).update(fields)
    return conversation


def _file(root: str, session: str) -> str:
    return project_file(root, f"{CONVERSATIONS}/{file_name_for(session)}")


def has_record(root: str, session: str) -> bool:
    return os.path.exists(_file(root, session))


def read_conversation(root: str, session: str) -> Conversation:
    return _loaded(store.read_or_forget(_file(root, session)), session, root)


def recent_conversations(root: str) -> list[Conversation]:
    files = cleanup.entries(project_file(root, CONVERSATIONS))
    paths = [file.path for file in files if "." not in file.name and not cleanup.is_older(file.path, _IDLE_DAYS)]
    documents = filter(None, map(store.read_or_forget, paths))
    return [_loaded(document, "", root) for document in documents]


class Recording:
    """`with Recording(root, session) as conversation:` changes its record under a lock."""

    def __init__(self, root: str, session: str, moment: int | None = None) -> None:
        self._moment = moment
        self._root = root
        self._session = session
        self._changing = store.Changing(_file(root, session))

    def __enter__(self) -> Conversation:
        self._document = self._changing.__enter__()
        self._conversation = _loaded(self._document, self._session, self._root)
        return self._conversation

    def __exit__(self, kind: object, *details: object) -> None:
        self._conversation.last_event = self._moment or time.time_ns()
        self._document.update(self._conversation.stored())
        self._changing.__exit__(kind, *details)
