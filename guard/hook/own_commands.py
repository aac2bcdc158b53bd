"""`writeguard scope claim` and `writeguard request`, which the hook carries out when an agent runs them."""

from __future__ import annotations

from collections.abc import Callable

from guard.audit.records import record_change
from guard.common import GuardError
from guard.common.program import own_command
from guard.common.text import printable
from guard.conversation.claims import claim
from guard.conversation.scope_names import split_names
from guard.conversation.session import Session
from guard.hook.briefing import granted
from guard.judging import DENY, Verdict
from guard.policy.pin import listed
from guard.state import receipts
from parsers.text import holes


def take_own_commands(session: Session, verdict: Verdict, judge_again: Callable[[], Verdict]) -> Verdict:
    """The verdict on a shell call that runs `writeguard`. The rest of the call is held to a claim that it makes."""
    calls = [(arguments, cwd) for arguments, cwd in verdict.guard_calls if not {"-h", "--help"} & set(arguments)]
    claims = [(arguments[2:], cwd) for arguments, cwd in calls if arguments[:2] == ["scope", "claim"]]
    requests = [(arguments[1:], cwd) for arguments, cwd in calls if arguments[:1] == ["request"]]
    try:
        if (claims or requests) and not session.event.session:
            raise GuardError("the client names no conversation, so nothing can be claimed or requested")
        for arguments, cwd in claims:
            _claim(session, [word for word in arguments if word != "--"], cwd)
        if claims:
            session.forget_boundary()
            verdict = judge_again()
        if requests:
            from guard.hook.requests import put_request

            put_request(session, verdict, requests)
    except GuardError as error:
        verdict.add_objection(str(error), DENY)
    return verdict


def _claim(session: Session, words: list[str], cwd: str) -> None:
    event = session.event
    if not words:
        raise GuardError(f"name what to claim: {own_command()} scope claim PATTERN...")
    if not holes.is_known("".join([cwd, *words])):
        raise GuardError("a claim must spell its paths out: list them in one call, and claim them in the next")
    session.visit(words[0], cwd)
    if session.policy.is_open:
        raise GuardError(f"{words[0]} lies in no guarded project, so it cannot be claimed")
    pin = claim(session.policy, cwd, split_names(words), event.session, event.subagent)
    session.stay(session.root)
    session.forget_boundary()
    labels = ", ".join(pin.labels)
    change = f"{'a subagent' if event.subagent else 'the agent'} claimed {listed(pin.labels)}"
    log_problem = record_change(
        session.policy, "scope", change, session=event.session, subagent=event.subagent or None, scope=pin.labels
    )
    session.notices.append(printable(f"writeguard: {change}, and is held to that.", 400) + log_problem)
    lines = [f"Claimed {labels}. Writable: {session.boundary.writable(is_brief=True)}", *granted(session.boundary)]
    answer = "\n".join(map(printable, lines))
    receipts.leave_receipt(event.session, receipts.CLAIM, words, answer)
