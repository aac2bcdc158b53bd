"""Tell of what a call has discarded that git cannot give back."""

from __future__ import annotations

from guard.changes import states
from guard.changes.authorship import Histories, changes_in
from guard.changes.calls import Conversation, ToolCall
from guard.changes.checkout_diff import CheckoutDiff
from guard.changes.journal import Change, Entry
from guard.changes.notices import named
from guard.changes.refs import RefChange
from guard.changes.renames import birth_of
from guard.changes.scan import Scan
from guard.changes.states import ABSENT, GIT_FOLDER
from guard.policy.boundary import Boundary


def discard_notice(conversation: Conversation, call: ToolCall, scan: Scan, boundary: Boundary) -> tuple[str, str]:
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
    histories = Histories(earlier)
    changes = [change for change in changes if not _was_own(change, histories)]
    made = {ref.name for other in earlier for ref in other.refs if ref.before is None and not ref.is_stash}
    changes.sort(key=lambda change: (change.after.is_file, change.place))
    names = ["the unsaved contents of " * change.after.is_file + boundary.shown(change.place) for change in changes]
    names += [ref.title for ref in refs if ref.name not in made]
    if not names:
        return "", ""
    gone = [change for change in changes if not (change.before.kept_at or scan.copies.path_of(change.before.version))]
    line = f"writeguard: this call removed {named(names)}, which git cannot give back. `writeguard undo` does."
    if gone:
        lost = named(sorted(boundary.shown(change.place) for change in gone))
        line = f"writeguard: this call removed {named(names)}. No copy of {lost} could be made for `writeguard undo`."
    is_hidden = call.is_opaque and (bool(refs) or not all(call.names(change.place) for change in changes))
    return line, f"{line} Tell the user, who can run that; do not make these up anew." if is_hidden else ""


def _discards(entry: Entry, scan: Scan) -> list[Change]:
    """The changes that did away with uncommitted contents, and kept them nowhere."""
    moved = {change.moved_from for change in entry.changes}
    copied = {change.after.version for change in entry.changes if change.after.is_file}
    return [
        change
        for change in filter(_does_away, changes_in([entry]))
        if change.before.version not in copied
        and moved.isdisjoint([change.place, *states.folders_above(change.place)])
        and not _is_stashed(change, scan.diffs.get(change.top))
    ]


def _does_away(change: Change) -> bool:
    """Whether an uncommitted file was removed, emptied or reverted, a database made anew, or a repository removed."""
    before, after, place = change.before, change.after, change.place
    if before.version == GIT_FOLDER:
        return "/worktrees/" not in place
    is_incidental = states.database_of(place) != place or place.endswith("/.git")
    if is_incidental or not before.is_file or before.size == 0 or before.is_committed:
        return False
    if not after.is_file or after.size == 0 or (after.is_committed and before.head == after.head):
        return True
    return before.is_ignored and states.is_database(place) and (birth_of(place) or 0) > change.since


def _is_stashed(change: Change, diff: CheckoutDiff | None) -> bool:
    return diff is not None and change.place[len(diff.top) + 1 :] in diff.new.stashed


def _was_own(change: Change, histories: Histories) -> bool:
    history = histories.of(change.place)
    return histories.is_own(history[: history.index(change) + 1])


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
