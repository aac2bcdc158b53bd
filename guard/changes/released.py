"""Take over the open reports of releases 0.1 and 0.2, and a turn that began under 0.1."""

from __future__ import annotations

import os
from collections.abc import Iterator

from guard.changes import states
from guard.changes.calls import SECOND, CallInfo, Updating
from guard.changes.copies import Copies
from guard.changes.journal import ELSEWHERE, Change, Journal
from guard.changes.snapshot import Snapshot, read_snapshot, snapshot_file
from guard.changes.states import ABSENT, FOLDER, UNKNOWN, FileState
from guard.changes.worktree import Worktree
from guard.policy.model import ignores_case
from guard.policy.pin import Pins
from guard.state import JOURNAL, project_file, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

_LABEL = "(before the upgrade)"


def take_over_reports(root: str, journal: Journal, copies: Copies) -> None:
    """Each conversation's reports become one entry. The old files are set aside once the journal is saved."""
    first, second = project_file(root, "restorable"), project_file(root, "changes")
    changes = [
        *_changes_of_first(first, copies),
        *_changes_of_second(store.read_or_forget(second)),
    ]
    started = min((change.earliest for change in changes), default=0)
    for change in changes:
        copies.keep_for_journal(change.before.version)
        journal.entry_for(CallInfo("", change.sessions[0], started, started, _LABEL)).add(change)
    journal.save()
    for file in filter(os.path.exists, (first, second)):
        os.replace(file, f"{file}.taken-over")


def _changes_of_first(file: str, copies: Copies) -> Iterator[Change]:
    """Release 0.1 named neither the conversation nor the commit, so a file that is committed by now is dropped."""
    trees: dict[str, dict[str, str]] = {}
    for entry in store.read_or_forget(file).get("files", {}).values():
        top, path = entry["top"], entry["path"]
        if not os.path.lexists(f"{top}/.git"):
            continue
        if top not in trees:
            worktree = Worktree(top)
            trees[top] = worktree.tree(worktree.commit_of("HEAD"))
        head = trees[top].get(path, ABSENT)
        if entry["reported"] != head or copies.path_of(entry["original"]):
            before = FileState(
                _version(entry["original"]), [entry["mode"], 0, 0, 0, 0] if entry["mode"] else [], head, head
            )
            moment = os.stat(file).st_mtime_ns
            change = Change(f"{top}/{path}", before, FileState(entry["reported"], [], head, head), moment, moment)
            change.top, change.sessions, change.is_stray = top, [_LABEL], True
            yield change


def _changes_of_second(document: Document) -> Iterator[Change]:
    for top, files in document.get("checkouts", {}).items():
        for path, steps in files.items():
            for step in steps:
                if step["by"] != "rightful":
                    yield from _changes_in_step(top, path, step)


def _changes_in_step(top: str, path: str, step: Document) -> Iterator[Change]:
    """Release 0.2 kept only what was out of scope. The other end of a rename, and lost folders, hung on that."""
    after, origin = FileState(*step["after"]), step["origin"]

    def change_of(path: str, before: FileState, after: FileState) -> Change:
        change = Change(f"{top}/{path}", before, after, step["earliest"], step["latest"])
        change.top, change.since, change.seen = top, step["since"], step["seen"]
        change.author, change.sessions = step["by"], step["sessions"]
        return change

    change = change_of(path, FileState(*step["before"]), after)
    change.is_stray, change.untold = True, step["untold"]
    if origin and origin["is_rename"]:
        change.moved_from = f"{top}/{origin['path']}"
        if not os.path.lexists(change.moved_from) and not origin["is_committed"]:
            yield change_of(origin["path"], FileState(after.version, after.signature), FileState(ABSENT, []))
    elif origin and not origin["is_committed"]:
        change.moved_from = ELSEWHERE
    yield change
    if step["went_to"]:
        target, signature = step["went_to"]
        arrival = change_of(target, FileState(ABSENT, []), FileState(change.before.version, signature))
        arrival.moved_from = change.place
        yield arrival
    for folder, permissions in step["lost_folders"].items():
        yield change_of(folder, FileState(FOLDER, [permissions, 0, 0, 0, 0]), FileState(ABSENT, []))


def _version(released: str) -> str:
    return released if released in (ABSENT, states.REPOSITORY) or states.name_in(released) else UNKNOWN


def take_over_baseline(root: str, session: str, file: str) -> None:
    baseline = store.read_or_forget(file)
    checkouts = {top: entry for top, entry in baseline.get("checkouts", {}).items() if os.path.lexists(f"{top}/.git")}
    with store.Lock(project_file(root, JOURNAL)):
        for top, entry in checkouts.items():
            if not read_snapshot(root, top):
                store.write(snapshot_file(root, top), _snapshot(top, entry).stored())
    os.replace(file, f"{file}.taken-over")
    if not checkouts:
        return
    started = int(min(entry["time"] for entry in checkouts.values()) * SECOND)
    with Updating(root, session, moment=started) as conversation:
        conversation.is_watched = conversation.is_in_turn = True
        conversation.turn_started = started
        terms = {"policy": baseline["policy"], "ignores_case": ignores_case(root), "pins": Pins().as_document()}
        conversation.adopt(terms)
        conversation.checkouts = {top: entry["home"] for top, entry in checkouts.items()}
        conversation.worktrees = baseline["worktrees"]


def _snapshot(top: str, baseline: Document) -> Snapshot:
    """A baseline lacks the files that were in scope. Those that have not changed since are taken as they are."""
    worktree = Worktree(top)
    snapshot = Snapshot(top, baseline["commit"], int(baseline["time"] * SECOND))
    snapshot.locate_git()
    tree, files = worktree.tree(baseline["commit"]), snapshot.files
    for path, state in worktree.status().files.items():
        state.signature = worktree.signature(path)
        if state.signature and state.signature[states.CHANGED] < snapshot.time:
            state.version = states.unread_version(state.signature)
            files[path] = state
    for path, entry in baseline["files"].items():
        signature = [*entry["signature"], 0] if entry["signature"] else []
        if signature[:-1] == worktree.signature(path)[:-1]:
            signature = worktree.signature(path)
        files[path] = FileState(_version(entry["version"]), signature, tree.get(path, ABSENT), tree.get(path, ABSENT))
    for path, version in baseline["reported"].items():
        files[path] = FileState(version, [], tree.get(path, ABSENT), tree.get(path, ABSENT))
    snapshot.files = {path: state for path, state in files.items() if not path.endswith(".sample")}
    snapshot.output = [".git", *(path.rstrip("/") for path in baseline["ignored"])]
    snapshot.reflog_size, snapshot.stashes = baseline["moves_seen"], baseline["stashes"]
    return snapshot
