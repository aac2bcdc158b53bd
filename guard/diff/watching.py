"""The diff check within a conversation: a baseline at each prompt, and a look after opaque commands and at a stop.

A conversation's document holds the policy and the worktrees as they were at the prompt, and under `checkouts` one
baseline for each checkout that the agent has worked in since, and for each repository nested in those.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from guard.diff.approvals import take_approved
from guard.judging.verdict import Verdict
from guard.policy.boundary import Boundary
from guard.policy.model import POLICY_FILE, Policy
from guard.scopes.pins import pinned_scopes
from guard.session import Session
from guard.state import store
from guard.text import counted, printable
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.diff.baseline import Baseline
    from guard.state.store import Document

MOST_LISTED = 8
_MOVES = {"checkout", "switch", "pull", "merge", "rebase", "stash", "submodule"}


def is_on(session: Session) -> bool:
    return bool(session.policy.checks_diff and session.boundary.checkouts.top and session.event.session)


def forget_baseline(session: Session) -> None:
    if os.path.exists(session.file("baseline")):
        os.unlink(session.file("baseline"))


def take_baseline(session: Session) -> None:
    from guard.diff import vault
    from guard.diff.baseline import take_baselines

    if not is_on(session):
        forget_baseline(session)
        return
    with store.Changing(session.file("baseline")) as document:
        checkouts = take_baselines(session.boundary, document.get("checkouts", {}))
        document.clear()
        document |= {
            "policy": os.fsdecode(session.policy.source),
            "worktrees": [session.root, *session.boundary.checkouts.linked_roots()],
            "checkouts": checkouts,
        }
    vault.forget_unused(session.root)


def after_call(session: Session, judge: Callable[[], Verdict | None]) -> str:
    """Returns the report, or "" if there is nothing new."""
    if not os.path.exists(session.file("baseline")):
        return ""
    document = store.read_or_forget(session.file("baseline"))
    if not _is_policy_unchanged(session, document):
        return check(session) if session.event.command is not None else ""
    verdict = judge() or Verdict()
    moves = {word for argv in verdict.commands if argv[0] in ("git", "gh") for word in argv[1:]} & _MOVES
    approved = take_approved(session)
    is_elsewhere = all(entry["home"] != session.boundary.home for entry in document["checkouts"].values())
    # Another conversation may be pinned to another scope, and must learn that these changes are ours.
    may_use_scopes = bool(session.policy.scopes) and _may_have_written(verdict)
    if not (verdict.opaque or verdict.unresolved or moves or approved or is_elsewhere or may_use_scopes):
        return ""

    def accept(baseline: Baseline) -> None:
        from guard.diff.accounted import account_for
        from guard.diff.branch_moves import accept_branch_moves

        if moves:
            accept_branch_moves(baseline, has_stashed="stash" in moves)
        if approved or may_use_scopes:
            account_for(session.root, baseline.worktree, _entitled(baseline, approved))

    return check(session, accept)


def _may_have_written(verdict: Verdict) -> bool:
    """Judged after the call, `rm` finds nothing to remove."""
    from parsers.dispatch.running import only_reads

    return bool(verdict.findings) or not all(only_reads(argv[0]) for argv in verdict.commands)


def _entitled(baseline: Baseline, approved: list[str]) -> Iterator[str]:
    patterns = list(map(holes.to_pattern, approved))
    for path in baseline.candidates(baseline.worktree.status()):
        place = f"{baseline.worktree.top}/{path}"
        is_approved = any((match := p.match(place)) and place[match.end() :][:1] in "/" for p in patterns)
        if is_approved or baseline.boundary.rule(place).scope:
            yield path


def _is_policy_unchanged(session: Session, document: Document) -> bool:
    try:
        with open(f"{session.root}/{POLICY_FILE}", "rb") as file:
            return os.fsdecode(file.read()) == document.get("policy")
    except OSError:
        return False


def check(session: Session, accept: Callable[[Baseline], None] | None = None) -> str:
    from guard.diff.accounted import accept_accounted
    from guard.diff.branch_moves import accept_branch_moves
    from guard.diff.restoring import note_restorable

    if not os.path.exists(session.file("baseline")):
        return ""
    with store.Changing(session.file("baseline")) as document:
        if not document:
            document["checkouts"] = {}  # so that this is said once
            return "writeguard: the diff check has lost its baseline, and starts again at the next prompt."
        found: list[tuple[Baseline, str]] = []
        for baseline in _baselines(session, document) if document["checkouts"] else ():
            if accept:
                accept(baseline)
            elif baseline.boundary.policy.allows_branch_moves:
                accept_branch_moves(baseline, has_stashed=False)
            accept_accounted(baseline)
            changes, reported = baseline.changes(), baseline.document["reported"]
            new = {path: version for path, version in changes.items() if reported.get(path) != version}
            baseline.document["reported"] = changes
            if new:
                note_restorable(baseline, new)
            found += [(baseline, path) for path in new]
        return _report(session, found) if found else ""


def _baselines(session: Session, document: Document) -> Iterator[Baseline]:
    """By the policy as it was at the prompt, since the command under suspicion may have rewritten it."""
    from guard.diff.baseline import Baseline, take_baselines

    policy, checkouts = Policy(session.root, os.fsencode(document["policy"])), document["checkouts"]
    pinned = pinned_scopes(policy, session.event.session)
    current = Boundary(policy, session.event.cwd, pinned)
    if all(entry["home"] != current.home for entry in checkouts.values()):
        checkouts |= take_baselines(current, {}, is_new=current.home not in document["worktrees"])
    for top, entry in checkouts.items():
        if os.path.isdir(entry["home"]) and os.path.lexists(f"{top}/.git"):
            yield Baseline(entry, Boundary(policy, entry["home"], pinned, granted_since=entry["time"]), top)


def _report(session: Session, found: list[tuple[Baseline, str]]) -> str:
    from guard.audit.masking import loggable
    from guard.audit.recording import MOST_TARGETS, record_change

    event = session.event
    places = [f"{baseline.worktree.top}/{path}" for baseline, path in found]
    summary = f"{counted(len(found), 'file')} outside the scope changed"
    lines = [f"writeguard: {summary} since the user's last prompt:"]
    for (baseline, path), place in zip(found[:MOST_LISTED], places, strict=False):
        action = "deleted" if not os.path.lexists(place) else "modified" if baseline.original(path) else "created"
        lines.append(f"  {printable(baseline.boundary.shown(place), 200)}  {action}")
    lines += [f"  and {len(found) - MOST_LISTED:,} more"] * (len(found) > MOST_LISTED)
    lines.append(
        "Nothing was reverted. Do not change these files again; tell the user, who can undo it with: writeguard restore"
    )
    about = {
        "session": event.session,
        "tool": event.tool or None,
        "command": event.command and loggable(event.command)[0],
    }
    policy = found[0][0].boundary.policy
    return "\n".join(lines) + record_change(policy, "changed", summary, targets=places[:MOST_TARGETS], **about)
