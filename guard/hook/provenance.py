"""A prompt that an agent may have written can narrow a new conversation's scope, and nothing more."""

from __future__ import annotations

import os

from guard.clients import CONVERSATION_VARIABLE, registry
from guard.common.environment import variable
from guard.conversation.directives import SCOPE, directives_in
from guard.conversation.pins import is_narrowed
from guard.conversation.session import Session
from guard.state import conversation_file, file_name_for, store
from guard.state.dialogs import note_dialog

_STARTED_BY_AN_AGENT = "this client was started by an agent's command"
_COMPARED = 200  # characters of a scheduled prompt; a client may list a long one cut short


def _mark(prompt: str) -> str:
    return file_name_for(prompt.strip()[:_COMPARED]).rpartition("-")[2]  # a checksum, without the readable part


def note_scheduled_prompts(session: Session) -> None:
    """At a stop. Such prompts can only come after one, and the call that scheduled them may have met no hook."""
    with store.Changing(session.file("scheduled")) as document:
        document["marks"] = sorted({*document.get("marks", []), *map(_mark, session.event.scheduled_prompts)})


def objection_to_prompt(session: Session) -> str:
    event = session.event
    directives = directives_in(event.prompt) if event.is_from_user else []
    moves_pin = any(directive.kind == SCOPE and not directive.is_pasted for directive in directives)
    if not (any(directive.widens for directive in directives) or (moves_pin and is_narrowed(event.session))):
        return ""
    cause = sign_of_an_agent(session)
    if event.is_of_doubtful_origin:
        cause = f"{session.adapter.client.title} does not say that the user typed it"
    if not cause:
        return ""
    return (
        f"writeguard held this prompt back, because only the user can widen the scope, and {cause}. "
        "The user can run `writeguard grant` or `writeguard scope` in a terminal."
    )


def sign_of_an_agent(session: Session) -> str:
    """What shows that an agent wrote the prompt, or ""."""
    if _mark(session.event.prompt) in store.read_or_forget(session.file("scheduled")).get("marks", []):
        return "this prompt was scheduled by the agent"
    return _STARTED_BY_AN_AGENT if _runs_beneath_an_agent(session.event.session) else ""


def obstacle_to_asking(session: Session) -> str:
    """Why a dialog might be answered by something other than the user, or ""."""
    obstacle = session.adapter.obstacle_to_asking(session.event)
    if not obstacle and _runs_beneath_an_agent(session.event.session):
        obstacle = _STARTED_BY_AN_AGENT
    note_dialog(session.event.session, is_available=not obstacle)
    return obstacle


def _runs_beneath_an_agent(session: str) -> bool:
    """The agent may be this very conversation's, which has resumed itself: only its commands have the variable."""
    outer = registry.outer_conversation(session) or variable(CONVERSATION_VARIABLE)
    if outer and os.path.exists(conversation_file(outer, "root")):
        return True
    return any(variable(client.shell_mark) for client in registry.CLIENTS)
