"""An agent's request for a grant.

The hook answers the shell call that makes it with `ask`, and the client shows its own dialog. The call runs only
after a yes, so the grant is given when the client reports that this very call has run.
"""

from __future__ import annotations

import time

from guard.common import GuardError
from guard.common.program import own_command
from guard.common.text import printable
from guard.conversation.session import Session
from guard.hook.grants import CONVERSATION_SECONDS, caveat, give, grants_named
from guard.hook.provenance import obstacle_to_asking
from guard.judging import ALLOW, ASK, Verdict
from guard.judging.suggestions import closed_files_in, prompt_words
from guard.policy.scratch import is_device
from guard.state import PENDING_REQUESTS, receipts, store
from guard.state.grants import Grant
from parsers.text import holes

MOST_PATTERNS = 20  # the user must be able to read them all
LONGEST_REASON = 300


def put_request(session: Session, verdict: Verdict, requests: list[tuple[list[str], str]]) -> None:
    """Turn the verdict into the question for the user. `requests` holds each one's arguments and folder."""
    event, (arguments, cwd) = session.event, requests[0]
    if len(requests) > 1 or _does_more(verdict):
        raise GuardError("a request must be a call of its own, with all its paths, since a yes approves the whole call")
    words, reason = _parsed(arguments, cwd)
    session.visit(words[0], cwd)
    if session.policy.is_open:
        raise GuardError(f"{words[0]} lies in no guarded project, so it needs no grant")
    expires = time.time() + CONVERSATION_SECONDS
    grants = [grant for word in words for grant in grants_named(session.boundary, cwd, word, expires, event.session)]
    if len(grants) > MOST_PATTERNS:
        raise GuardError(f"a request may name {MOST_PATTERNS} paths at most; name their folder, or a pattern")
    if obstacle := obstacle_to_asking(session):
        spelled = words if session.is_visiting else list(map(_shown, grants))
        raise GuardError(
            f"no person is sure to see this request, because {obstacle}\n"
            f"Stop, and ask the user. The user can instead reply with: {prompt_words(spelled)}"
        )
    with store.Changing(session.file(PENDING_REQUESTS)) as document:
        asked = {"command": event.command, "reason": reason, "root": session.root, "grants": list(map(vars, grants))}
        document[f"call {event.call_id}"] = asked
    answer = printable(f"The user granted {', '.join(map(_shown, grants))} for this conversation.")
    receipts.leave_receipt(event.session, receipts.REQUEST, words, answer)
    verdict.add_objection(f"a request for {', '.join(map(_shown, grants))}: {reason}", ASK)
    session.question = _question(session, grants, reason)


def _does_more(verdict: Verdict) -> bool:
    writes = [finding for finding in verdict.findings if not is_device(finding.write.path)]
    return bool(verdict.decision != ALLOW or writes or verdict.opaque or verdict.unresolved or verdict.effects.git)


def _parsed(arguments: list[str], cwd: str) -> tuple[list[str], str]:
    """The patterns and the reason."""
    words: list[str] = []
    reason = ""
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            words += remaining
        elif argument == "--why":
            reason = next(remaining, "")
        elif argument.startswith("--why="):
            reason = argument.partition("=")[2]
        else:
            words.append(argument)
    has_unknown_option = "--" not in arguments and any(word.startswith("-") for word in words)
    if has_unknown_option or not (words and reason.strip()):
        raise GuardError(f"a request needs paths and a reason: {own_command()} request PATTERN... --why TEXT")
    if not holes.is_known("".join([cwd, reason, *words])):
        raise GuardError("a request must spell out its paths and its reason")
    return words, printable(" ".join(reason.split()), LONGEST_REASON)


def _shown(grant: Grant) -> str:
    if grant.pattern == "/**":
        return "."
    return grant.pattern if grant.is_outside else grant.pattern.removeprefix("/")


def _question(session: Session, grants: list[Grant], reason: str) -> str:
    first, *others = (_described(session, grant) for grant in grants)
    lines = [f"writeguard: the agent asks to write {first}", *(f"  and {other}" for other in others)]
    meaning = f"Yes grants this for the rest of this conversation, and no other.{caveat(session.boundary, grants)}"
    lines += [f'Its reason: "{reason}"', meaning]
    return "\n".join(map(printable, lines))


def _described(session: Session, grant: Grant) -> str:
    if grant.is_outside:
        return f"{grant.pattern} (outside the project)"
    text = "the whole project" if grant.pattern == "/**" else _shown(grant)
    if closed := closed_files_in(session.boundary, grant.pattern):
        names = ", ".join(map(session.boundary.shown, closed[:3])) + (" and more" if len(closed) > 3 else "")
        return f"{text} (this opens {names}, which the policy closes)"
    return text


def grant_approved_request(session: Session) -> None:
    """After a shell call. A client may report a declined call as one that failed, so a failure grants nothing."""
    event = session.event
    with store.Changing(session.file(PENDING_REQUESTS)) as document:
        asked = document.pop(f"call {event.call_id}", None)
    if not asked or asked["command"] != event.command:
        return
    if event.has_failed:
        session.notices.append("writeguard: the request's command failed, so nothing is granted.")
        return
    session.visit(asked["root"], event.cwd)
    grants = [Grant(**fields) for fields in asked["grants"]]
    log_problem = give(session.boundary, grants, f"granted for one conversation, on request: {asked['reason']}")
    session.forget_boundary()
    names = ", ".join(map(_shown, grants))
    session.notices.append(printable(f"writeguard: {names} is granted for this conversation.") + log_problem)
