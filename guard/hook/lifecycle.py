"""The events around tool calls. Only a prompt whose `@scope:` cannot be honoured is ever refused."""

from __future__ import annotations

from collections.abc import Callable

from guard.changes import tracker
from guard.clients import event as kinds
from guard.clients.event import Reply
from guard.common.checkouts import Checkouts
from guard.common.text import printable
from guard.conversation.session import Session
from guard.hook import subagents
from guard.hook.before_tool import judge_call, kept_policy_notice
from guard.judging.conduct import is_fence_on
from guard.policy.kept_policy import Keeper

_SURE_SIGN = "Read-only file system"  # the others count only where the command has failed
_FENCE_ERRORS = (_SURE_SIGN, "Permission denied", "Device or resource busy", "EROFS", "EACCES")


def _start(session: Session) -> Reply:
    from guard.state.cleanup import forget_old_conversations

    writable = printable(session.boundary.writable())
    forget_old_conversations()
    if not session.event.is_continuation:
        subagents.free_all(session)
    states = {"hook": True, "fence": is_fence_on(), "diff check": tracker.is_on(session)}
    layers = ", ".join(name for name, is_on in states.items() if is_on)
    for_user = f"writeguard is on ({session.policy.mode} mode; {layers}). Writable: {writable}"
    if session.policy.is_kept:
        for_user += "\nThis is the policy from before a branch move; `writeguard adopt` takes this branch's."
    return session.adapter.notice(
        session.event, for_user, f"writeguard limits where you may write. Writable: {writable}."
    )


def _prompt(session: Session) -> Reply:
    from guard.hook.prompts import PromptRefused, take_prompt

    if not session.event.is_from_user:
        return Reply()
    if is_fence_on():
        from guard.fence.presence import note_conversation

        note_conversation(session.event.session)
    try:
        for_user, for_model = take_prompt(session, session.event.prompt)
        report = tracker.at_prompt(session)
    except PromptRefused as refusal:
        return session.adapter.refuse_prompt(session.event, str(refusal))
    except BaseException:
        tracker.stop_watching(session)  # or this turn would be judged by the last one's scope
        raise
    return session.adapter.notice(session.event, _joined(for_user, report), for_model)


def _after_tool(session: Session) -> Reply:
    event = session.event
    if event.launch:
        subagents.note_launch_result(session, event.launch)
        return Reply()
    report, for_model = tracker.after_call(session, lambda: judge_call(session))
    if not report and event.command is not None:
        report = for_model = kept_policy_notice(session)
    return session.adapter.notice(event, report, _joined(for_model, _word_from_fence(session)))


def _word_from_fence(session: Session) -> str:
    """What it could not say on a command's standard error, or else the cause of an error that it may have given."""
    if not is_fence_on():
        return ""
    from guard.fence import notes

    event = session.event
    if waiting := notes.take(session.root, event.session):
        return waiting
    signs = _FENCE_ERRORS if event.has_failed else (_SURE_SIGN,)
    if event.command is None or "writeguard" in event.result or not any(sign in event.result for sign in signs):
        return ""
    return (
        "writeguard: this command ran inside a fence that makes all outside your scope read-only. "
        "If it failed on a write, that is the scope and not a broken disk. "
        f"Writable: {printable(session.boundary.writable())}. "
        "Do not work around it; if the task needs the file, ask the user to run `writeguard grant` for it."
    )


def _stop(session: Session) -> Reply:
    if session.event.has_background_tasks is False:
        _go_idle(session)
    report, for_model = tracker.at_stop(session)
    return session.adapter.notice(session.event, report, "" if session.event.is_repeated_stop else for_model)


def _end(session: Session) -> None:
    _go_idle(session)
    tracker.at_end(session)


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _go_idle(session: Session) -> None:
    subagents.free_all(session)
    Keeper(Checkouts(session.root)).stop_watching(session.root, session.event.session)


def _quietly(action: Callable[[Session], None]) -> Callable[[Session], Reply]:
    def handle(session: Session) -> Reply:
        action(session)
        return Reply()

    return handle


HANDLERS: dict[str, Callable[[Session], Reply]] = {
    kinds.START: _start,
    kinds.PROMPT: _prompt,
    kinds.AFTER_TOOL: _after_tool,
    kinds.STOP: _stop,
    kinds.END: _quietly(_end),
    kinds.SUBAGENT_START: _quietly(subagents.note_start),
    kinds.SUBAGENT_STOP: _quietly(subagents.note_stop),
}
