"""What the user, the model and the log are told of what a scan has found, and of what the user has undone."""

from __future__ import annotations

import time

from guard.changes.calls import Conversation
from guard.changes.journal import AGENT, IN_DOUBT, NO_CALL, Change, action_of
from guard.changes.scan import Scan
from guard.clients import registry
from guard.common.text import counted, printable
from guard.conversation.session import Session
from guard.policy.boundary import Boundary
from guard.state import CUT_SHORT, cleanup, conversation_file, project_file, store

MOST_LISTED = 8
MOST_NAMED = 3  # in a notice of one line
_UNDONE = "undone"  # a conversation's document
_LEFT_ALONE = "`writeguard restore --yes` leaves these alone; the user can undo one with `writeguard restore PATH`."
# For each kind of author: how the summary ends, and the advice.
_WORDS = {
    AGENT: (
        " during the agent's call",
        "Nothing was reverted. Do not change these files again; tell the user, who can undo it with: "
        "writeguard restore",
    ),
    IN_DOUBT: (
        ", and cannot be attributed to one call",
        f"Nothing was reverted. Do not change these files. {_LEFT_ALONE}",
    ),
    NO_CALL: (
        " between the agent's calls, and cannot be attributed to it",
        f"If those are the user's own edits, all is well. {_LEFT_ALONE}",
    ),
}


def report(session: Session, conversation: Conversation, scan: Scan, boundary: Boundary) -> tuple[str, str]:
    """The changes out of scope that the conversation has not heard of, for the user and for the model."""
    news = [change for _, change in scan.journal.open_changes() if conversation.session in change.untold]
    for change in news:
        change.untold = [name for name in change.untold if name != conversation.session]
    for_user, for_model = [], []
    if boundary.pins.is_paused:  # which opens all but what is protected
        tolerated = {change.place: change for change in news if not boundary.is_protected(change.place)}
        news = [change for change in news if change.place not in tolerated]
    for author in _WORDS:
        if changes := {change.place: change for change in news if change.author == author}:
            for_user.append(_section(session, boundary, author, changes))
            # Where no call is announced, one may have run unseen.
            if author != NO_CALL or not conversation.announces_calls:
                for_model.append(for_user[-1])
    if boundary.pins.is_paused and tolerated:
        for_user.append(_line_in_pause(session, boundary, tolerated))
    if scan.has_lost_track:
        for_user.append("writeguard: the journal had lost its snapshot, and has started again from here.")
    for_user += [printable(problem) for problem in scan.blind_spots.values() if problem]
    for_user += _cut_short(scan.root)
    return "\n".join(for_user), "\n".join(for_model)


def _section(session: Session, boundary: Boundary, author: str, changes: dict[str, Change]) -> str:
    from guard.audit.records import record_found

    ending, advice = _WORDS[author]
    summary = f"{counted(len(changes), 'file')} outside the scope changed{ending}"
    lines = [f"writeguard: {summary}:"]
    places = sorted(changes)
    for place in places[:MOST_LISTED]:
        action = action_of(changes[place].before, changes[place].after)
        lines.append(f"  {printable(boundary.shown(place), 200)}  {action}")
    if len(places) > MOST_LISTED:
        lines.append(f"  and {len(places) - MOST_LISTED:,} more")
    problem = record_found(session, boundary, summary, places, is_attributed=author == AGENT)
    return "\n".join([*lines, advice]) + problem


def _line_in_pause(session: Session, boundary: Boundary, changes: dict[str, Change]) -> str:
    from guard.audit.records import record_found

    summary, places = f"{counted(len(changes), 'file')} outside the scope changed", sorted(changes)
    is_attributed = all(change.author == AGENT for change in changes.values())
    problem = record_found(session, boundary, summary, places, is_attributed)
    return f"writeguard is paused, and {summary}: {named(list(map(boundary.shown, places)))}.{problem}"


def _cut_short(root: str) -> list[str]:
    file = project_file(root, CUT_SHORT)
    note = store.read_or_forget(file)
    if not note or note["is_told"]:
        return []
    store.write(file, note | {"is_told": True})
    return [f"writeguard: {cut_short_text(root)}"]


def cut_short_text(root: str) -> str:
    """Empty unless the cap has dropped entries of the last week."""
    until = store.read_or_forget(project_file(root, CUT_SHORT)).get("until", 0)
    if until < time.time() - cleanup.SAFE_DAYS * cleanup.DAY:
        return ""
    moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(until))
    cap = store.MOST_BYTES // 10**6
    return f"the journal has reached its cap of {cap} MB, so changes up to {moment} can no longer be undone."


def limits(scan: Scan, boundary: Boundary) -> str:
    """Tell the user once of files that have no copy. In the fence, a file is copied as it is about to change."""
    news, problem = [], ""
    for diff in scan.diffs.values():
        lacking = [*diff.new.unlisted, *(path for path, state in diff.files.items() if diff.lacks_copy(state))]
        names = sorted({path.partition("/")[0] for path in lacking})
        news += [f"{diff.top}/{name}" for name in names if name not in diff.new.told_uncopied]
        diff.new.told_uncopied, problem = names, problem or diff.copies.problem
    if not news or registry.has_fence_prefix():
        return ""
    shown = named([boundary.shown(place) for place in news])
    problem = problem or "there are too many files"
    return f"writeguard has no copy of all of {shown} ({problem}), so `undo` cannot mend what a program does there."


def named(names: list[str]) -> str:
    shown = [printable(name, 100) for name in names[:MOST_NAMED]]
    shown += [f"{len(names) - MOST_NAMED:,} more"] if len(names) > MOST_NAMED else []
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def note_undone(session: str, names: list[str]) -> None:
    """Keep what the user has undone of a conversation's work, for its next prompt."""
    with store.Changing(conversation_file(session, _UNDONE)) as document:
        document["names"] = list(dict.fromkeys([*document.get("names", []), *names]))


def take_undone(session: Session) -> str:
    names = store.read_or_forget(session.file(_UNDONE)).get("names")
    if not names:
        return ""
    cleanup.discard(session.file(_UNDONE))
    shown = ", ".join(printable(name, 200) for name in names[: 3 * MOST_LISTED])
    more = f", and {len(names) - 3 * MOST_LISTED:,} more" if len(names) > 3 * MOST_LISTED else ""
    return (
        f"writeguard: the user has undone changes of yours, so these are not as you left them: {shown}{more}. "
        "Read them again before you edit them, and do not redo the changes unless you are asked to."
    )
