"""Read one event, answer it, and turn whatever goes wrong into a deliberate answer."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` spends a millisecond on its enums
import json
import os
import sys

from guard.clients.adapter import BLOCK, DEADLINE, Adapter
from guard.clients.event import AFTER_TOOL, BEFORE_TOOL, END, OTHER, PROMPT, START, Event, Reply
from guard.clients.registry import adapter_for
from guard.common import GuardError, environment
from guard.conversation.session import Session
from guard.policy import NoPolicy, PolicyError
from guard.state import BEGAN
from parsers.limits import Limit, LimitExceeded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from guard.clients.event import Payload

PAYLOAD = Limit("payload size", 64_000_000, "bytes")


class Overdue(BaseException):
    """The deadline has passed. A BaseException, so that nothing on the way up can swallow it."""


def _interrupt(number: int, frame: object) -> None:
    signal.alarm(2)  # for the log
    raise Overdue(f"it missed its deadline of {DEADLINE} seconds")


def _option(arguments: list[str], name: str) -> str:
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if argument == name:
            return following
        if argument.startswith(f"{name}="):
            return argument.partition("=")[2]
    return ""


def run_hook(arguments: list[str]) -> int:
    signal.signal(signal.SIGALRM, _interrupt)
    signal.alarm(DEADLINE)
    # A call looks up some hundred variables, most of them unset, which `os.environ` is slow to say.
    reply = environment.within(dict(os.environ), lambda: reply_to(_read_payload, arguments))
    signal.alarm(0)
    for descriptor, text in ((1, reply.output), (2, reply.error)):
        if text:
            with open(descriptor, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as stream:
                stream.write(text + "\n")
    return reply.status


def reply_to(read_payload: Callable[[], Payload], arguments: list[str]) -> Reply:
    """`arguments` are the entry's own. No error escapes, not even one in reading the payload."""
    payload: Payload = {}
    adapter, session = None, None
    try:
        payload = read_payload()
        adapter = adapter_for(payload, _option(arguments, "--agent"))
        may_visit = "--user" in arguments and "--if-installed" not in arguments
        session = Session(adapter, adapter.read(payload), may_visit)
        return _answer(session, arguments)
    except (Exception, Overdue) as error:
        return _failure(error, payload, adapter, session)


def _read_payload() -> Payload:
    data = sys.stdin.buffer.read(PAYLOAD.most + 1)
    PAYLOAD.check(len(data))
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise GuardError(f"the payload on standard input is not JSON: {error}") from error
    if not isinstance(payload, dict):
        raise GuardError("the payload on standard input is not a JSON object")
    return payload


def _is_answered_by_another(session: Session, arguments: list[str]) -> bool:
    event = session.event
    is_standby = "--standby" in arguments or session.adapter.is_borrowing(event.payload, _option(arguments, "--agent"))
    if not (is_standby or "--user" in arguments or "--shared" in arguments or event.kind in (START, PROMPT)):
        return False  # the project's own entry always answers, and so need not load the rest
    from guard.hook import standby

    if is_standby:
        return standby.is_answered_by_another(session, standby.STANDBY)
    return standby.is_answered_by_another(session, standby.rank_of(arguments))


def _answer(session: Session, arguments: list[str]) -> Reply:
    event = session.event
    try:
        if event.kind != OTHER and not _is_answered_by_another(session, arguments):
            return _handle(session)
    except NoPolicy:
        if "--user" not in arguments:
            raise
    return session.adapter.let_pass(event) if event.kind == BEFORE_TOOL else Reply()


def _handle(session: Session) -> Reply:
    event = session.event
    if event.session:
        _follow_conversation(session)
    if event.kind == BEFORE_TOOL:
        from guard.hook.before_tool import before_tool

        return before_tool(session)
    if event.kind == AFTER_TOOL:
        from guard.hook.after_tool import after_tool

        return after_tool(session)
    if session.is_visiting and event.kind == START:
        return Reply()
    from guard.hook.lifecycle import HANDLERS

    if event.kind == START:
        session.adapter.mark_commands(event)
    if event.scheduled_prompts:
        from guard.hook.provenance import note_scheduled_prompts

        note_scheduled_prompts(session)
    if event.kind == PROMPT and "@" in event.prompt:
        from guard.hook.provenance import objection_to_prompt

        if objection := objection_to_prompt(session):
            return session.adapter.refuse_prompt(event, objection)
    return HANDLERS[event.kind](session)


def _follow_conversation(session: Session) -> None:
    """Before the policy is loaded, so that a pin is carried over even while that is broken."""
    event = session.event
    if not os.path.exists(session.file(BEGAN)):
        from guard.conversation.lineage import begin

        begin(session)
    if event.kind in (START, PROMPT, END):
        from guard.conversation.lineage import note_served

        note_served(session)
    if event.subagent and not session.is_visiting:
        from guard.hook.subagents import bind_subagent

        bind_subagent(session)


def _cause_of(error: BaseException) -> str:
    if isinstance(error, LimitExceeded):
        return f"the input is {error}"
    if isinstance(error, GuardError | Overdue):
        return str(error)
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"internal error in {os.path.basename(frame.filename)}, line {frame.lineno}: {error!r}"


def _failure(error: BaseException, payload: Payload, adapter: Adapter | None, session: Session | None) -> Reply:
    from guard.common.text import printable

    cause = "\n  ".join(printable(line, 500) for line in _cause_of(error).split("\n")[:10])
    if session and not isinstance(error, PolicyError) and _is_far_from_any_policy(session):
        return session.adapter.notice(session.event, f"writeguard failed, but guards nothing here: {cause}", "")
    try:
        from guard.audit.records import record_error

        cause += record_error(cause, payload, session)
    except (Exception, Overdue):
        cause += "\nThe log could not be written."
    first, _, rest = cause.partition("\n")
    headline = f"writeguard blocked this call, because it could not check it: {first.removesuffix('.')}; nothing ran."
    message = "\n".join(filter(None, [headline, rest, "Tell the user. Do not work around it."]))
    if adapter is None:
        return Reply(BLOCK, error=message)
    event = session.event if session else _unread_event(adapter, payload)
    if event.kind == BEFORE_TOOL:
        return adapter.block(event, message)
    if event.kind == PROMPT and "@scope:" in str(payload.get("prompt")).lower():
        return adapter.refuse_prompt(event, f"writeguard held this prompt back, since it would run unpinned: {cause}")
    return adapter.notice(event, f"writeguard: {cause}", "")


def _is_far_from_any_policy(session: Session) -> bool:
    """Under the user's entry, the guard's own fault must not stop work in a folder that it does not guard."""
    try:
        policy = session.policy
        if not policy.is_open or policy.baselines:
            return False
        from guard.policy.repositories import Repositories

        return not Repositories(has_baseline=False).roots_below(policy.root)
    except (Exception, Overdue):
        return False


def _unread_event(adapter: Adapter, payload: Payload) -> Event:
    """A payload that does not even name its event may be a tool call."""
    try:
        kind = adapter.kind_of(payload)
    except GuardError:
        kind = BEFORE_TOOL
    return Event(kind, payload, "", "/")
