"""What the directives in a prompt do to its conversation."""

from __future__ import annotations

import time

from guard.audit.records import record_change
from guard.common import GuardError
from guard.common.text import printable
from guard.conversation import pins
from guard.conversation.directives import GRANT, PAUSE, SCOPE, Directive, directives_in, has_quoted_directive
from guard.conversation.lineage import note_served
from guard.conversation.session import Session
from guard.conversation.void_pins import voided
from guard.policy import NoPolicy
from guard.policy.pin import CLAIMED, Pin, Pins


class PromptRefused(GuardError):
    """The task must not start, since it would run with a wider scope than the user asked for."""


def take_directives(session: Session, prompt: str) -> tuple[list[str], list[str]]:
    """Returns lines for the user, and lines for the model. The prompt must be the user's own words."""
    directives = directives_in(prompt)
    pinning = _pin_or_refuse(session, [directive for directive in directives if directive.kind == SCOPE])
    grants = [word for directive in directives if directive.kind == GRANT for word in directive.words]
    granting = [line for word in grants for line in _grant(session, word)]
    pausing = [_pause(session, directive.words[0]) for directive in directives if directive.kind == PAUSE]
    session.forget_boundary()
    for_user = pinning + granting + pausing
    if has_quoted_directive(prompt) and not session.policy.is_open:
        for_user.append(
            "writeguard: an @scope:, @grant: or @pause in quoted text changes nothing; a paste only narrows."
        )
    return for_user, granting + pausing


def _pin_or_refuse(session: Session, directives: list[Directive]) -> list[str]:
    typed = [word for directive in directives if not directive.is_pasted for word in directive.words]
    try:
        if directives and not session.event.session:
            raise GuardError("the client names no conversation to pin")
        if not directives:
            return []
        session.visit((typed or directives[0].words)[0], session.event.cwd)
        if session.policy.is_open:
            return []
        return _pin(session, typed) if typed else _narrow_by_paste(session, directives)
    except NoPolicy:
        raise
    except (GuardError, OSError) as error:
        raise PromptRefused(printable(f"writeguard refused this prompt, and nothing ran: {error}")) from error


def _pin_for(session: Session, words: list[str]) -> Pin:
    from guard.conversation.scope_names import pin_named

    if not all(words):
        raise GuardError("write @scope:NAME, with the name right after the colon. To only mention it, use backticks.")
    return pin_named(session.policy, session.event.cwd, words, "@scope:")


def _pin(session: Session, words: list[str]) -> list[str]:
    policy, conversation = session.policy, session.event.session
    pin = None if words == ["all"] and "all" not in policy.scopes else _pin_for(session, words)
    outer = Pins(pins.outer_pins(policy, conversation))
    if closed := [name for name in (pin.scopes if pin else []) if not outer.leaves_open(name)]:
        return [
            f"writeguard: the scope is unchanged, because {closed[0]} is not among {', '.join(outer.labels or [])}."
        ]
    pins.pin_conversation(conversation, pin)
    if pin is None:
        lines = _announce(session, None, "the conversation's pin is cleared")
        session.leave()
        return lines
    return _announce(session, pin, f"this conversation is pinned to {', '.join(pin.labels)}")


def _narrow_by_paste(session: Session, directives: list[Directive]) -> list[str]:
    """A pasted pin is added to the pins that hold, and replaces none."""
    from guard.conversation.claims import leaves_nothing

    words = [word for directive in directives if _is_meant(session, directive) for word in directive.words]
    if not words:
        return ["writeguard: an @scope: in the pasted text names nothing here, and changes nothing."]
    pin = _pin_for(session, words)
    labels = ", ".join(pin.labels)
    held = [layer for layer in session.boundary.pins.layers if layer.kind != CLAIMED]
    if held and leaves_nothing(session.policy, session.event.cwd, held, pin):
        raise GuardError(
            f"the pasted @scope: names {labels}, which is outside the pinned scope, {', '.join(held[-1].labels)}. "
            f"A paste can only narrow; to move the pin, type @scope:{','.join(pin.labels)} yourself."
        )
    pins.add_pasted_pin(session.event.session, pin)
    return _announce(session, pin, f"the pasted text pins this conversation to {labels}")


def _is_meant(session: Session, directive: Directive) -> bool:
    """In the middle of a pasted line, as in a log, a name that fits nothing is no reason to refuse the prompt."""
    if directive.opens_line:
        return True
    try:
        _pin_for(session, directive.words)
    except GuardError:
        return False
    return True


def _announce(session: Session, pin: Pin | None, change: str) -> list[str]:
    policy = session.policy
    if pin and session.is_visiting:
        session.stay(session.root)
        note_served(session)
    session.forget_boundary()
    lines = [f"writeguard: {change}. Writable: {session.boundary.writable(is_brief=True)}"]
    for name in pin.scopes if pin else []:
        if problem := voided(policy, policy.scopes[name]):
            lines.append(f"writeguard: {problem}.")
    labels = pin.labels if pin else []
    return [*lines, record_change(policy, "scope", change, session=session.event.session, scope=labels)]


def _grant(session: Session, word: str) -> list[str]:
    """A grant that cannot be given widens nothing, so the prompt goes on."""
    from guard.hook.grants import CONVERSATION_SECONDS, caveat, give, grants_named

    event = session.event
    try:
        if not event.session:
            raise GuardError("the client names no conversation")
        session.visit(word, event.cwd)
        if session.policy.is_open:
            return []
        grants = grants_named(session.boundary, event.cwd, word, time.time() + CONVERSATION_SECONDS, event.session)
    except NoPolicy:
        raise
    except GuardError as error:
        return [f"writeguard: @grant:{word} granted nothing: {error}."]
    problem = give(session.boundary, grants, "granted for one conversation")
    names = ", ".join(grant.pattern for grant in grants)
    return [
        f"writeguard: the user granted {names} for this conversation only.{caveat(session.boundary, grants)}",
        problem,
    ]


def _pause(session: Session, word: str) -> str:
    from guard.hook.pauses import DEFAULT_DURATION, end_pause, pause_for

    conversation = session.event.session
    try:
        if not conversation:
            raise GuardError("the client names no conversation")
        if session.policy.is_open:
            raise GuardError("this client was started outside the project; run `writeguard pause` inside it")
        if word == "end":
            return end_pause(session.policy, conversation)
        return f"{pause_for(session.policy, word or DEFAULT_DURATION, conversation)} @pause:end ends it."
    except NoPolicy:
        raise
    except GuardError as error:
        return f"writeguard is not paused: {error}."
