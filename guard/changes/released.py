"""Take over what the first release stored: a project's `restorable` entries, and a conversation's `baseline`."""

from __future__ import annotations

import os
import time

from guard.changes import states
from guard.changes.calls import SECOND, Recording
from guard.changes.history import AGENT, History, Step
from guard.changes.states import ABSENT, UNKNOWN, FileState
from guard.changes.survey import clean_snapshot, read_snapshot, snapshot_file
from guard.changes.vault import Vault
from guard.changes.worktree import Worktree
from guard.policy.model import ignores_case
from guard.state import store
from guard.state.places import CHANGES, project_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

_SOME_CONVERSATION = "(before the upgrade)"


def take_over_entries(file: str, history: History, vault: Vault) -> None:
    """They name neither the conversation nor the commit, so one whose file has been committed since is dropped."""
    trees: dict[str, dict[str, str]] = {}
    for entry in store.read(file).get("files", {}).values():
        top, path = entry["top"], entry["path"]
        if not os.path.lexists(f"{top}/.git") or history.of(top).get(path):
            continue
        if top not in trees:
            worktree = Worktree(top)
            trees[top] = worktree.tree(worktree.commit_of("HEAD"))
        head = trees[top].get(path, ABSENT)
        if entry["reported"] != head or vault.has(entry["original"]):
            history.add(top, path, _step(entry, head))
    history.save()
    os.replace(file, f"{file}.taken-over")


def _step(entry: Document, head: str) -> Step:
    signature = [entry["mode"], 0, 0, 0, 0] if entry["mode"] else []
    before = FileState(_version(entry["original"]), signature, head, head)
    now = time.time_ns()
    step = Step(before, FileState(entry["reported"], [], head, head), now, now, now)
    step.by, step.sessions = AGENT, [_SOME_CONVERSATION]
    return step


def _version(released: str) -> str:
    return released if released in (ABSENT, states.REPOSITORY) or states.name_in(released) else UNKNOWN


def take_over_baseline(root: str, session: str, file: str) -> bool:
    """Returns whether there was a turn to go on with."""
    baseline = store.read_or_forget(file)
    checkouts = {top: entry for top, entry in baseline.get("checkouts", {}).items() if os.path.lexists(f"{top}/.git")}
    with store.Lock(project_file(root, CHANGES)):
        for top, entry in checkouts.items():
            if not read_snapshot(root, top):
                store.write(snapshot_file(root, top), _snapshot(top, entry))
    os.replace(file, f"{file}.taken-over")
    if not checkouts:
        return False
    started = int(min(entry["time"] for entry in checkouts.values()) * SECOND)
    with Recording(root, session, moment=started) as conversation:
        conversation.is_watched = conversation.is_in_turn = True
        conversation.turn_started = started
        conversation.adopt({"policy": baseline["policy"], "ignores_case": ignores_case(root), "pins": []})
        conversation.checkouts = {top: entry["home"] for top, entry in checkouts.items()}
        conversation.worktrees = baseline["worktrees"]
    return True


def _snapshot(top: str, baseline: Document) -> Document:
    """A baseline lacks the files that were in scope. Those that have not changed since it are taken as they are."""
    worktree, moment = Worktree(top), int(baseline["time"] * SECOND)
    tree, files = worktree.tree(baseline["commit"]), {}
    for path, state in worktree.status().files.items():
        state.signature = worktree.signature(path)
        if state.signature and state.signature[states.CHANGED] < moment:
            state.version = states.unread_version(state.signature)
            files[path] = state.stored()
    for path, entry in baseline["files"].items():
        signature = [*entry["signature"], 0] if entry["signature"] else []
        if signature[:-1] == worktree.signature(path)[:-1]:
            signature = worktree.signature(path)
        head = tree.get(path, ABSENT)
        files[path] = FileState(_version(entry["version"]), signature, head, head).stored()
    for path, version in baseline["reported"].items():
        files[path] = FileState(version, [], tree.get(path, ABSENT), tree.get(path, ABSENT)).stored()
    return clean_snapshot(worktree, baseline["commit"], moment) | {
        "files": files,
        "ignored": {path: [] for path in baseline["ignored"]},
        "reflog_size": baseline["moves_seen"],
        "stashes": baseline["stashes"],
    }
