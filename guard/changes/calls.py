"""What each conversation in a project has been running, when, and under which terms. Times are in nanoseconds."""

from __future__ import annotations

import os
import time

from guard.policy.boundary import Boundary
from guard.policy.model import Policy
from guard.policy.pin import Pins
from guard.state import CONVERSATIONS, entries_in, file_name_for, project_file, store
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

# A call that was denied or interrupted gets no after event, and is abandoned when its turn ends.
RUNNING, FINISHED, ABANDONED, IN_BACKGROUND = "running", "finished", "abandoned", "in background"
SECOND = 10**9
LONGEST_CALL = 1800 * SECOND  # after which a call with no after event is probably over
MOST_CALLS = 30
LONGEST_LABEL = 500
_IDLE_DAYS = 1


class CallInfo:
    """Names a call in the journal. `turn` and `started` are the times at which its turn and the call began."""

    def __init__(self, key: str, session: str, turn: int, started: int, label: str) -> None:
        self.key = key
        self.session = session
        self.turn = turn
        self.started = started
        self.label = label

    @property
    def file_name(self) -> str:
        """Sorts by time, and tells the conversation without being opened."""
        return f"{self.started}-{file_name_for(self.session)}"


class ToolCall:
    """`terms` is the key of the policy and pins that judged the call. `paths` are those that the hook saw it write.

    The defaults stand in the class, so that a stored call holds only what was set. Each event reads all stored calls.
    """

    label = ""  # the command, or the tool's name
    terms = ""
    ended: int | None = None
    status = RUNNING
    has_more_paths = False
    is_opaque = False  # it may write anywhere
    is_stray = False  # it was let write outside the scope, with a warning or a question
    is_asked = False
    is_fenced = False  # by any fence
    is_supervised = False  # by the exact fence, which records its changes
    moves_branches = False
    detaches = False  # it may leave a process running
    may_outlive_turn = False  # it left a process running, of whose end the client says nothing
    is_announced = True  # by a before event
    was_scanned_before = False
    lacks_copies = False  # that scan had no time to copy all that the call names
    scanned_after: int | None = None  # when the scan that followed it began

    def __init__(self, key: str, started: int) -> None:
        self.key = key
        self.turn = started  # when its turn began
        self.started = started
        self.ran_from = started  # later, if the call had to wait for the user's permission
        self.paths: list[str] = []

    @property
    def may_write(self) -> bool:
        return bool(self.paths or self.is_opaque or self.has_more_paths)

    @property
    def needs_scans(self) -> bool:
        """Whether its changes can only be found by comparing the checkout before and after."""
        if self.is_supervised:
            return False
        is_wide = self.is_announced and (self.has_more_paths or not all(map(holes.is_known, self.paths)))
        return self.is_opaque or self.is_stray or is_wide

    def end(self, status: str, moment: int) -> None:
        self.status, self.ended = status, moment

    def overlaps(self, earliest: int, latest: int) -> bool:
        return self.ran_from <= latest and (self.ended is None or earliest <= self.ended)

    def is_overdue(self, moment: int) -> bool:
        return self.status == RUNNING and moment > self.started + LONGEST_CALL

    def spans(self, earliest: int, latest: int) -> bool:
        """Whether a change in that time was surely made while the call ran."""
        if self.status != FINISHED or self.ended is None or latest > self.ended:
            return False
        if self.is_announced:
            return self.was_scanned_before and earliest >= self.started
        return True

    def names(self, place: str) -> bool:
        """Whether one of the call's paths is the place, or a folder above it."""
        return any(_leads_to(path, place) for path in self.paths)


def _leads_to(path: str, place: str) -> bool:
    if holes.is_known(path):
        return f"{place}/".startswith(f"{path}/")
    match = holes.to_pattern(path).match(place)
    return path == f"{place}/{holes.DEEP}" or (match is not None and f"{place}/"[match.end()] == "/")


def terms_of(policy: Policy, pins: Pins) -> Document:
    """What a call is judged by, stored so that any conversation's hook can apply it later."""
    about = {"policy": os.fsdecode(policy.source), "ignores_case": policy.ignores_case, "is_visited": policy.is_visited}
    return about | {"pins": pins.as_document()}


def policy_in(root: str, terms: Document) -> Policy:
    policy = Policy(root, os.fsencode(terms["policy"]), terms["ignores_case"])
    policy.is_visited = terms.get("is_visited", False)
    return policy


class Conversation:
    """`checkouts` has the top of each that it watches in this turn, with the project's root as seen from there."""

    def __init__(self, session: str, root: str) -> None:
        self.session = session
        self.root = root
        self.is_watched = False  # a prompt began this turn with a scan, so changes between calls can be reported
        self.is_in_turn = False
        self.has_ended = False
        self.announces_calls = False
        self.turn_started = self.last_event = time.time_ns()
        self.all_terms: dict[str, Document] = {}
        self.terms = ""
        self.checkouts: dict[str, str] = {}
        self.worktrees: list[str] = []  # those that there were at the prompt
        self.name_length = 40
        self.scan_duration = 0  # that git took for the last scan, or that scan itself if it was cut off
        self.calls: list[ToolCall] = []

    def adopt(self, terms: Document) -> None:
        self.terms = next((key for key, known in self.all_terms.items() if known == terms), os.urandom(4).hex())
        self.all_terms[self.terms] = terms

    def boundary(self, key: str, home: str, since: int) -> Boundary:
        """Under the terms of that key, with the grants that have been alive since that moment."""
        terms = self.all_terms[key]
        pins = Pins.from_document(terms["pins"], self.session, terms["ignores_case"])
        return Boundary(policy_in(self.root, terms), home, pins, granted_since=since / SECOND)

    def begin(self, call: ToolCall) -> None:
        """An earlier call with the same key that never ended was denied, or interrupted."""
        earlier = self.unfinished(call.key)
        if earlier and earlier.ended is None:
            earlier.end(ABANDONED, call.started)
        call.terms, call.turn = self.terms, self.turn_started
        self.calls.append(call)

    def info_of(self, call: ToolCall) -> CallInfo:
        return CallInfo(call.key, self.session, call.turn, call.started, call.label or "a call")

    def unfinished(self, key: str) -> ToolCall | None:
        """A call that was abandoned at the end of a turn may still end."""
        call = next((call for call in reversed(self.calls) if call.key == key), None)
        return call if call and call.status in (RUNNING, ABANDONED) else None

    def end_calls(self, statuses: tuple[str, ...], moment: int) -> None:
        for call in self.calls:
            if call.ended is None and call.status in statuses:
                call.end(ABANDONED, moment)

    def forget_calls_before(self, moment: int) -> None:
        """Forget the calls whose changes a scan has settled, but for the abandoned ones."""
        abandoned = [call for call in self.calls if call.status == ABANDONED][-MOST_CALLS:]
        self.calls = [call for call in self.calls if call.ended is None or call.ended >= moment or call in abandoned]

    def _sum_up_old_calls(self) -> None:
        """In a long run of unannounced edits, the early ones become one call that may have written all in scope."""
        sums: dict[str, ToolCall] = {}
        kept = []
        for call in self.calls[:-MOST_CALLS]:
            if call.is_announced or call.needs_scans or call.status == IN_BACKGROUND:
                kept.append(call)
                continue
            total = sums.setdefault(call.terms, ToolCall("", call.started))
            total.terms, total.turn, total.label = call.terms, call.turn, "several edits"
            total.has_more_paths, total.is_announced = True, False
            total.end(FINISHED, max(total.ended or 0, call.ended or call.started))
        self.calls = [*sums.values(), *kept[-MOST_CALLS:], *self.calls[-MOST_CALLS:]]

    def stored(self) -> Document:
        self._sum_up_old_calls()
        used = {self.terms, *(call.terms for call in self.calls)}
        all_terms = {key: terms for key, terms in self.all_terms.items() if key in used}
        return vars(self) | {"calls": list(map(vars, self.calls)), "all_terms": all_terms}


def _loaded(document: Document, session: str, root: str) -> Conversation:
    if "look_duration" in document:
        from guard.changes.released_formats import upgrade_conversation

        upgrade_conversation(document)
    conversation = Conversation(session, root)
    vars(conversation).update(document, calls=[])
    for fields in document.get("calls", []):
        conversation.calls.append(ToolCall("", 0))
        vars(conversation.calls[-1]).update(fields)
    return conversation


def _file(root: str, session: str) -> str:
    return project_file(root, f"{CONVERSATIONS}/{file_name_for(session)}")


def has_record(root: str, session: str) -> bool:
    return os.path.exists(_file(root, session))


def read_conversation(root: str, session: str) -> Conversation:
    return _loaded(store.read_or_forget(_file(root, session)), session, root)


def recent_conversations(root: str) -> list[Conversation]:
    from guard.state.cleanup import is_older

    files = entries_in(project_file(root, CONVERSATIONS))
    paths = [file.path for file in files if "." not in file.name and not is_older(file.path, _IDLE_DAYS)]
    documents = filter(None, map(store.read_or_forget, paths))
    return [_loaded(document, "", root) for document in documents]


class Updating:
    """`with Updating(root, session) as conversation:` changes the conversation's record under a lock."""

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
