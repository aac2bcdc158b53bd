"""The events around tool calls. None of them can stop the user."""

from __future__ import annotations

from collections.abc import Callable

from guard.agents import event as kinds
from guard.agents.claude import notice
from guard.agents.event import Reply
from guard.diff import watching
from guard.hook.before_tool import LAUNCHING_TOOLS, judge_call
from guard.judging.conduct import is_fence_on
from guard.scopes import subagents
from guard.session import Session
from guard.text import printable

_FENCE_ERRORS = ("Read-only file system", "Permission denied", "Device or resource busy", "EROFS", "EACCES")


def _start(session: Session) -> Reply:
    from guard.state.cleanup import forget_old_conversations

    writable = printable(session.boundary.writable())
    forget_old_conversations()
    if session.event.payload.get("source") != "compact":
        subagents.free_all(session)
    layers = "hook" + ", fence" * is_fence_on() + ", diff check" * watching.is_on(session)
    for_user = f"writeguard is on ({session.policy.mode} mode; {layers}). Writable: {writable}"
    return notice(session.event, for_user, f"writeguard limits where you may write. Writable: {writable}.")


def _prompt(session: Session) -> Reply:
    from guard.scopes.prompts import take_prompt

    prompt = str(session.event.payload.get("prompt", ""))
    if prompt.lstrip().startswith("<task-notification>"):
        return Reply()
    try:
        for_user, for_model = take_prompt(session, prompt)
        watching.take_baseline(session)
    except BaseException:
        watching.forget_baseline(session)  # or the user's edits since the last one would be blamed on the agent
        raise
    return notice(session.event, for_user, for_model)


def _after_tool(session: Session) -> Reply:
    event = session.event
    if event.tool in LAUNCHING_TOOLS:
        subagents.note_launch_result(session)
        return Reply()
    report = watching.after_call(session, lambda: judge_call(session))
    result = str(event.payload.get("error") or "") + str(event.payload.get("tool_response") or "")
    has_failed = event.payload.get("hook_event_name") == "PostToolUseFailure"
    advice = ""
    if (
        event.command is not None
        and is_fence_on()
        and any(error in result for error in _FENCE_ERRORS[: None if has_failed else 1])
    ):
        advice = (
            "writeguard: this command ran inside a fence that makes all outside your scope read-only. "
            "If it failed on a write, that is the scope and not a broken disk. "
            f"Writable: {printable(session.boundary.writable())}. "
            "Do not work around it; if the task needs the file, ask the user to run `writeguard grant` for it."
        )
    return notice(event, report, "\n".join(filter(None, (report, advice))))


def _stop(session: Session) -> Reply:
    payload = session.event.payload
    if payload.get("background_tasks") == []:
        subagents.free_all(session)
    report = watching.check(session)
    return notice(session.event, report, "" if payload.get("stop_hook_active") else report)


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
    kinds.END: _quietly(subagents.free_all),
    kinds.SUBAGENT_START: _quietly(subagents.note_start),
    kinds.SUBAGENT_STOP: _quietly(subagents.note_stop),
}
