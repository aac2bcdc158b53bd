"""The diff check within a conversation: a baseline at each prompt, and a look after opaque commands and at a stop."""

from __future__ import annotations

import os
from collections.abc import Callable

from guard.hook.session import Session
from guard.judging.verdict import Verdict
from guard.policy.boundary import Boundary
from guard.policy.model import POLICY_FILE, Policy
from guard.scopes.pins import pinned_scopes
from guard.state import store
from guard.text import counted, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.diff.baseline import Baseline
    from guard.state.store import Document

MOST_LISTED = 8
_MOVES = {"checkout", "switch", "pull", "merge", "rebase", "stash"}


def is_on(session: Session) -> bool:
    return bool(session.policy.checks_diff and session.boundary.checkouts.top and session.event.session)


def take_baseline(session: Session) -> None:
    from guard.diff import vault
    from guard.diff.baseline import Baseline

    if is_on(session):
        with store.Changing(session.file("baseline")) as document:
            Baseline(document, session.boundary).take()
        vault.forget_unused(session.root)
    elif os.path.exists(session.file("baseline")):
        os.unlink(session.file("baseline"))


def after_call(session: Session, judge: Callable[[], Verdict | None]) -> str:
    """Returns the report, or "" if there is nothing new."""
    if not os.path.exists(session.file("baseline")):
        return ""
    verdict = judge() if _is_policy_unchanged(session) else None
    if verdict is None:
        return check(session) if session.event.command is not None else ""
    moves = {word for argv in verdict.commands if argv[0] in ("git", "gh") for word in argv[1:]} & _MOVES
    # In ask mode, a call that has run was approved by the user.
    approved = [finding.write.path for finding in verdict.refused] if session.policy.mode == "ask" else []
    if not (verdict.opaque or verdict.unresolved or moves or approved):
        return ""

    def accept(baseline: Baseline) -> None:
        if moves:
            baseline.accept_branch_moves(has_stashed="stash" in moves)
        for path in approved:
            if path.startswith(f"{baseline.worktree.top}/") and not os.path.isdir(path):
                baseline.note_as_is(path[len(baseline.worktree.top) + 1 :])

    return check(session, accept)


def _is_policy_unchanged(session: Session) -> bool:
    try:
        with open(f"{session.root}/{POLICY_FILE}", "rb") as file:
            return os.fsdecode(file.read()) == store.read_or_forget(session.file("baseline")).get("policy")
    except OSError:
        return False


def check(session: Session, accept: Callable[[Baseline], None] | None = None) -> str:
    from guard.diff.baseline import Baseline
    from guard.diff.restoring import accept_restored, note_restorable

    if not os.path.exists(session.file("baseline")):
        return ""
    with store.Changing(session.file("baseline")) as document:
        if not document:
            document["lost"] = True  # so that this is said once
            return "writeguard: the diff check has lost its baseline, and starts again at the next prompt."
        if "home" not in document or not os.path.isdir(document["home"]):
            return ""
        baseline = Baseline(document, _boundary_at_baseline(session, document))
        if accept:
            accept(baseline)
        elif baseline.boundary.policy.allows_branch_moves:
            baseline.accept_branch_moves(has_stashed=False)
        accept_restored(baseline)
        changes = baseline.changes()
        new = [path for path, version in changes.items() if document["reported"].get(path) != version]
        document["reported"] = changes
        if not new:
            return ""
        note_restorable(baseline, {path: changes[path] for path in new})
        return _report(session, baseline, new)


def _boundary_at_baseline(session: Session, document: Document) -> Boundary:
    """By the policy as it was then, since the command under suspicion may have rewritten it."""
    policy = Policy(session.root, os.fsencode(document["policy"]))
    return Boundary(
        policy, document["home"], pinned_scopes(policy, session.event.session), granted_since=document["time"]
    )


def _report(session: Session, baseline: Baseline, paths: list[str]) -> str:
    from guard.audit.masking import loggable
    from guard.audit.recording import MOST_TARGETS, record_change

    event, boundary = session.event, baseline.boundary
    places = [f"{baseline.worktree.top}/{path}" for path in paths]
    summary = f"{counted(len(paths), 'file')} outside the scope changed"
    lines = [f"writeguard: {summary} since the user's last prompt:"]
    for path, place in list(zip(paths, places, strict=True))[:MOST_LISTED]:
        action = "deleted" if not os.path.lexists(place) else "modified" if baseline.original(path) else "created"
        lines.append(f"  {printable(boundary.shown(place), 200)}  {action}")
    lines += [f"  and {len(paths) - MOST_LISTED:,} more"] * (len(paths) > MOST_LISTED)
    lines.append(
        "Nothing was reverted. Do not change these files again; tell the user, who can undo it with: writeguard restore"
    )
    about = {
        "session": event.session,
        "tool": event.tool or None,
        "command": event.command and loggable(event.command)[0],
    }
    return "\n".join(lines) + record_change(boundary.policy, "changed", summary, targets=places[:MOST_TARGETS], **about)
