"""A prompt that an agent may have written can narrow a new conversation's scope, and nothing more."""

from __future__ import annotations

import os

from guard.clients import registry
from guard.common.environment import variable
from guard.conversation.directives import GRANT, directives_in
from guard.conversation.session import Session
from guard.state import store
from guard.state.places import conversation_file, file_name_for

_COMPARED = 200  # characters of a scheduled prompt; a client may list a long one cut short


def _mark(prompt: str) -> str:
    return file_name_for(prompt.strip()[:_COMPARED]).rpartition("-")[2]  # a checksum, without the readable part


def note_scheduled_prompts(session: Session) -> None:
    """At a stop. They can only come after one, and the call that scheduled them may have met no hook."""
    with store.Changing(session.file("scheduled")) as document:
        document["marks"] = sorted({*document.get("marks", []), *map(_mark, session.event.scheduled_prompts)})


def objection_to_prompt(session: Session) -> str:
    event = session.event
    directives = directives_in(event.prompt) if event.is_from_user else []
    widens = any(directive.kind == GRANT or "all" in directive.words for directive in directives)
    moves_pin = bool(directives) and os.path.exists(session.file("pin"))
    if not (widens or moves_pin):
        return ""
    if event.is_of_doubtful_origin:
        cause = f"{session.adapter.client.title} does not say that the user typed it"
    elif _mark(event.prompt) in store.read_or_forget(session.file("scheduled")).get("marks", []):
        cause = "this prompt was scheduled by the agent"
    elif _runs_beneath_an_agent(event.session):
        cause = "this client was started by an agent's command"
    else:
        return ""
    return (
        f"writeguard held this prompt back, because only the user can widen the scope, and {cause}. "
        "The user can run `writeguard grant` or `writeguard scope` in a terminal."
    )


def _runs_beneath_an_agent(session: str) -> bool:
    outer = registry.outer_conversation(session)
    if outer and os.path.exists(conversation_file(outer, "root")):
        return True
    return any(variable(client.shell_mark) for client in registry.CLIENTS)
