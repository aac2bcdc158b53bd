"""What the user, the model and the log are told of what a scan has found, and of what the user has undone."""

from __future__ import annotations

from guard.changes import states
from guard.changes.authorship import changes_in, is_own
from guard.changes.calls import Conversation, ToolCall
from guard.changes.checkout_diff import CheckoutDiff
from guard.changes.journal import AGENT, IN_DOUBT, NO_CALL, Change, Entry, action_of, by_place
from guard.changes.refs import RefChange
from guard.changes.scan import Scan
from guard.changes.states import ABSENT, GIT_FOLDER
from guard.clients import registry
from guard.common.text import counted, printable
from guard.conversation.session import Session
from guard.policy.boundary import Boundary
from guard.state import cleanup, store
from guard.state.places import conversation_file, project_file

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
    for author in _WORDS:
        if changes := {change.place: change for change in news if change.author == author}:
            for_user.append(_section(session, boundary, author, changes))
            # Where no call is announced, one may have run unseen.
            if (author != NO_CALL or not conversation.announces_calls) and not boundary.pins.is_paused:
                for_model.append(for_user[-1])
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
    if boundary.pins.is_paused:
        return f"writeguard is paused, and {summary}: {_named(list(map(boundary.shown, places)))}.{problem}"
    return "\n".join([*lines, advice]) + problem


def _cut_short(root: str) -> list[str]:
    file = project_file(root, cleanup.CUT_SHORT)
    note = store.read_or_forget(file)
    if not note or note["is_told"]:
        return []
    store.write(file, note | {"is_told": True})
    return [f"writeguard: {cut_short_text(root)}"]


def cut_short_text(root: str) -> str:
    """Empty unless the cap has dropped entries of the last week."""
    import time

    until = store.read_or_forget(project_file(root, cleanup.CUT_SHORT)).get("until", 0)
    if until < time.time() - cleanup.SAFE_DAYS * cleanup.DAY:
        return ""
    moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(until))
    cap = cleanup.MOST_BYTES // 10**6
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
    shown = _named([boundary.shown(place) for place in news])
    problem = problem or "there are too many files"
    return f"writeguard has no copy of all of {shown} ({problem}), so `undo` cannot mend what a program does there."


def _named(names: list[str]) -> str:
    shown = [printable(name, 100) for name in names[:MOST_NAMED]]
    shown += [f"{len(names) - MOST_NAMED:,} more"] if len(names) > MOST_NAMED else []
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def losses(conversation: Conversation, call: ToolCall, scan: Scan, boundary: Boundary) -> tuple[str, str]:
    """One line on what a call has removed that git cannot give back, and that was not the conversation's own.

    The model hears it too if it cannot know: when an opaque program did it.
    """
    entry = scan.journal.get(conversation.info_of(call).file_name)
    if entry is None:
        return "", ""
    changes, refs = _discards(entry, scan), [ref for ref in entry.refs if _is_dropped(ref, entry, scan)]
    if not (changes or refs):
        return "", ""
    earlier = scan.journal.entries(conversation.session)
    histories = by_place(changes_in(earlier))
    changes = [change for change in changes if not _was_own(change, histories)]
    made = {ref.name for other in earlier for ref in other.refs if ref.before is None and not ref.is_stash}
    changes.sort(key=lambda change: (change.after.is_file, change.place))
    names = ["the unsaved contents of " * change.after.is_file + boundary.shown(change.place) for change in changes]
    names += [ref.title for ref in refs if ref.name not in made]
    if not names:
        return "", ""
    gone = [change for change in changes if not (change.before.kept_at or scan.copies.path_of(change.before.version))]
    line = f"writeguard: this call removed {_named(names)}, which git cannot give back. `writeguard undo` does."
    if gone:
        lost = _named(sorted(boundary.shown(change.place) for change in gone))
        line = f"writeguard: this call removed {_named(names)}. No copy of {lost} could be made for `writeguard undo`."
    is_hidden = call.is_opaque and (bool(refs) or not all(call.names(change.place) for change in changes))
    return line, f"{line} Tell the user, who can run that; do not make these up anew." if is_hidden else ""


def _discards(entry: Entry, scan: Scan) -> list[Change]:
    """The changes that removed, emptied or reverted an uncommitted file, and kept its contents nowhere."""
    moved = {change.moved_from for change in entry.changes}
    copied = {change.after.version for change in entry.changes}
    moved_checkouts = {change.moved_from for change in entry.changes if change.after.is_folder}
    found = []
    for change in changes_in([entry]):
        before, after, diff = change.before, change.after, scan.diffs.get(change.top)
        is_lost = before.is_file and before.size != 0 and not before.is_committed and before.version != after.head
        is_lost = is_lost and (
            not after.is_file or after.size == 0 or (after.is_committed and before.head == after.head)
        )
        is_lost = is_lost or (before.version == GIT_FOLDER and "/worktrees/" not in change.place)
        is_kept = change.place in moved or (before.is_file and before.version in copied) or _is_stashed(change, diff)
        is_side_file = states.database_files(change.place)[0] != change.place or (
            before.is_file and change.place.endswith("/.git")
        )
        if is_lost and not (is_kept or is_side_file) and moved_checkouts.isdisjoint(states.folders_above(change.place)):
            found.append(change)
    return found


def _is_stashed(change: Change, diff: CheckoutDiff | None) -> bool:
    return diff is not None and change.place[len(diff.top) + 1 :] in diff.new.stashed


def _was_own(change: Change, histories: dict[str, list[Change]]) -> bool:
    history = histories[change.place]
    return is_own(history[: history.index(change) + 1], histories)


def _is_dropped(ref: RefChange, entry: Entry, scan: Scan) -> bool:
    """A branch that was renamed is not, nor is a stash whose files came back."""
    if not ref.is_deletion or any(other.before is None and other.after == ref.before for other in entry.refs):
        return False
    diff = scan.diffs.get(ref.top)
    if not (ref.is_stash and diff and diff.is_in_git and diff.worktree.commit_of(ref.commit)):
        return True
    changed = {change.place for change in entry.changes if change.after.version != ABSENT}
    files = diff.worktree.stashed_files(ref.commit)
    is_popped = any(f"{diff.top}/{path}" in changed for path in files)
    return not is_popped and any(diff.state(path).version != version for path, version in files.items())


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
