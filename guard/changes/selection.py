"""Which of the journal's changes `undo` or `restore` is to take back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from guard.changes import reports, states
from guard.changes.journal import NO_CALL, Change, Entry, Journal, by_place
from guard.changes.refs import RefChange
from guard.common import GuardError


@dataclass(frozen=True)
class Request:
    """What the user asked for. A folder among `places` chooses what is below it.

    Only a file's own name overrides a reason to leave it. Naming a call settles that its changes are the agent's.
    """

    places: frozenset[str] = frozenset()
    session: str = ""
    call: str = ""
    until: float = float("inf")  # calls that began later do not count

    def includes(self, place: str) -> bool:
        return not self.places or place in self.places or not self.places.isdisjoint(states.folders_above(place))


@dataclass
class Selection:
    """`runs` has, for each file, the changes in a row that go back together. `chosen` are those that were asked for.

    The other runs are at hand for a chosen file that cannot go back alone, such as one end of a rename.
    """

    request: Request
    entries: list[Entry]
    runs: dict[str, list[Change]]
    chosen: list[str]
    refs: list[RefChange] = field(default_factory=list)
    histories: dict[str, list[Change]] = field(default_factory=dict)  # of all turns, with no undone change
    spares_scope: bool = False  # a file that was moved into the scope stays there, unless it is the only copy

    def is_overtaken(self, last: Change) -> bool:
        """Whether another turn has since changed what someone else put there, so that it must be undone first."""
        history = self.histories.get(last.place, [last])
        following = history[history.index(last) + 1 :]
        return bool(following) and not following[0].before.looks_like(last.after)


def for_restore(journal: Journal, request: Request) -> Selection:
    """The open reports."""
    histories = reports.open_reports(journal, request.session)
    runs = {place: reports.run_to_restore(history) for place, history in histories.items()}
    reported = {change for run in runs.values() for change in run}
    entries = list(dict.fromkeys(entry for entry, change in journal.open_changes() if change in reported))
    return Selection(
        request, entries, _runs_in(entries) | runs, sorted(filter(request.includes, runs)), spares_scope=True
    )


def for_undo(journal: Journal, request: Request) -> Iterator[Selection]:
    """The candidates, with the latest first: one call, or each named file's last change, or else each turn."""
    entries = [
        entry for entry in journal.entries() if entry.call.label and entry.call.session.startswith(request.session)
    ]
    entries = [entry for entry in entries if entry.call.started < request.until]
    if request.call:
        yield _of_entries([call_named(entries, request.call)], request)
        return
    entries = [entry for entry in entries if not entry.is_undo]
    named = _last_changes(entries, request)
    if named.keys() >= request.places > set():
        chosen = list(dict.fromkeys(named.values()))
        own = {place: _runs_in([entry])[place] for place, entry in named.items()}
        yield Selection(request, chosen, _runs_in(chosen) | own, sorted(named))
        return
    turns = turns_in(entries)
    histories = by_place(_standing(entry for entry in journal.entries() if not entry.is_undo))
    for turn in sorted(turns, key=_last_moment, reverse=True):
        yield replace(_of_entries(turn, request), histories=histories)


def call_named(entries: list[Entry], name: str) -> Entry:
    """By the id that `undo --list` shows or its start, or by the client's own id."""
    found = [entry for entry in entries if name in (entry.id, entry.call.key)]
    found = found or [entry for entry in entries if entry.id.startswith(name)]
    if not found:
        raise GuardError(f"the journal has no call {name}; `writeguard undo --list` shows the recent ones")
    if len({entry.id for entry in found}) > 1:
        raise GuardError(f"several calls have an id that starts with {name}; give more of it")
    return found[-1]


def turns_in(entries: Iterable[Entry]) -> list[list[Entry]]:
    turns: dict[tuple[str, int], list[Entry]] = {}
    for entry in entries:
        turns.setdefault((entry.call.session, entry.call.turn), []).append(entry)
    return list(turns.values())


def _last_moment(turn: list[Entry]) -> int:
    """When the turn's last call with anything to undo began. A server that it left running does not make it newer."""
    has_changes = [entry for entry in turn if any(change.author != NO_CALL for change in _standing([entry]))]
    has_refs = [entry for entry in turn if any(not ref.undone_by for ref in entry.refs)]
    return max((entry.call.started for entry in (*has_changes, *has_refs)), default=0)


def _standing(entries: Iterable[Entry]) -> Iterator[Change]:
    for entry in entries:
        yield from (change for change in entry.changes if not (change.undone_by or change.is_in_stash))


def _runs_in(entries: Iterable[Entry]) -> dict[str, list[Change]]:
    return {place: reports.run_to_restore(history) for place, history in by_place(_standing(entries)).items()}


def _last_changes(entries: list[Entry], request: Request) -> dict[str, Entry]:
    """For each named file, the entry with its last change. An agent's change comes before one by no call."""
    found = [
        (change.author != NO_CALL, change.latest, change.place, entry)
        for entry in entries
        for change in _standing([entry])
        if change.place in request.places and not change.is_of_folder
    ]
    return {place: entry for *_, place, entry in sorted(found, key=lambda item: item[:2])}


def _of_entries(entries: list[Entry], request: Request) -> Selection:
    runs = _runs_in(entries)
    is_wanted = (place for place, run in runs.items() if run[-1].author != NO_CALL or place in request.places)
    chosen = sorted(filter(request.includes, is_wanted))
    return Selection(request, entries, runs, chosen, [] if request.places else _net_ref_changes(entries))


def _net_ref_changes(entries: list[Entry]) -> list[RefChange]:
    """A stash that was made and dropped again needs nothing: its files go back by themselves."""
    net: dict[tuple[str, str], RefChange] = {}
    for ref in (ref for entry in entries for ref in entry.refs if not ref.undone_by):
        net.setdefault((ref.top, ref.name), RefChange(ref.top, ref.name, ref.before, None)).after = ref.after
    return [ref for ref in net.values() if ref.before not in (None, ref.after)]
