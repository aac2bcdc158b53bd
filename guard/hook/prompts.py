"""What a prompt does to the conversation's scope, and what the model is told each turn."""

from __future__ import annotations

import time

from guard.audit.records import record_change
from guard.common.errors import GuardError
from guard.common.text import printable
from guard.conversation import router
from guard.conversation.directives import GRANT, SCOPE, directives_in, has_quoted_directive
from guard.conversation.pins import outer_pins, pin_conversation, pinned_scopes
from guard.conversation.scope_names import pin_named
from guard.conversation.session import Session
from guard.conversation.void_pins import voided
from guard.conversation.workspaces import Package, packages_in
from guard.hook.guess import current_guess, update_guess
from guard.policy.boundary import Boundary
from guard.policy.model import Scope
from guard.policy.pin import Pins
from guard.policy.problems import NoPolicy

CONVERSATION_SECONDS = 30 * 86400  # how long a grant lasts in a conversation that is resumed again and again


class PromptRefused(GuardError):
    """The task must not start, since it would run with a wider scope than the user asked for."""


def take_prompt(session: Session, prompt: str) -> tuple[str, str]:
    """What to tell the user, and what to tell the model. The prompt must be the user's own words."""
    directives = directives_in(prompt)
    scopes = [word for directive in directives if directive.kind == SCOPE for word in directive.words]
    grants = [word for directive in directives if directive.kind == GRANT for word in directive.words]
    pinning = _pin_or_refuse(session, scopes) if scopes else []
    granting = [line for word in grants for line in _grant(session, word)]
    for_user = pinning + granting
    if has_quoted_directive(prompt):
        for_user.append("writeguard: an @scope: or @grant: in quoted text changes nothing.")
    return _text(for_user), _text(_briefing(session, prompt) + granting)


def _text(lines: list[str]) -> str:
    return "\n".join(printable(line.strip()) for line in lines if line)


def _pin_or_refuse(session: Session, words: list[str]) -> list[str]:
    try:
        return _pin(session, words)
    except NoPolicy:
        raise
    except (GuardError, OSError) as error:
        raise PromptRefused(printable(f"writeguard refused this prompt, and nothing ran: {error}")) from error


def _pin(session: Session, words: list[str]) -> list[str]:
    policy, event = session.policy, session.event
    if not event.session:
        raise GuardError("the client names no conversation to pin")
    if not all(words):
        raise GuardError("write @scope:NAME, with the name right after the colon. To only mention it, use backticks.")
    if words == ["all"] and "all" not in policy.scopes:
        pin, change = None, "the conversation's pin is cleared"
    else:
        pin = pin_named(policy, event.cwd, words, "@scope:")
        change = f"this conversation is pinned to {', '.join(pin.labels)}"
    named = pin.scopes if pin else []
    outer = Pins(outer_pins(policy, event.session))
    if closed := [name for name in named if not outer.leaves_open(name)]:
        return [
            f"writeguard: the scope is unchanged, because {closed[0]} is not among {', '.join(outer.labels or [])}."
        ]
    pin_conversation(event.session, pin)
    boundary = Boundary(policy, event.cwd, pinned_scopes(policy, event.session))
    lines = [f"writeguard: {change}. Writable: {boundary.writable()}"]
    lines += [f"writeguard: {problem}." for name in named if (problem := voided(policy, policy.scopes[name]))]
    return [*lines, record_change(policy, "scope", change, session=event.session, scope=pin.labels if pin else [])]


def _grant(session: Session, word: str) -> list[str]:
    """One that cannot be given widens nothing, so the prompt goes on."""
    from guard.hook.grants import give, grants_named

    event = session.event
    try:
        if not event.session:
            raise GuardError("the client names no conversation")
        grants = grants_named(session.boundary, event.cwd, word, time.time() + CONVERSATION_SECONDS, event.session)
    except NoPolicy:
        raise
    except GuardError as error:
        return [f"writeguard: @grant:{word} granted nothing: {error}."]
    problem = give(session.boundary, grants, "granted for one conversation")
    names = ", ".join(grant.pattern for grant in grants)
    return [f"writeguard: the user granted {names} for this conversation only.", problem]


def _briefing(session: Session, prompt: str) -> list[str]:
    boundary, scopes = session.boundary, session.policy.scopes
    writable = f"Writable: {boundary.writable()}."
    if boundary.pinned is not None:
        pinned = ", ".join(boundary.pinned) or "none, since the pins share no scope"
        notes = [line for name in boundary.pinned if name in scopes for line in _notes(scopes[name])]
        return [f"writeguard: Pinned scope: {pinned}. {writable}", *notes]
    packages = _packages(boundary)
    if not (scopes or packages):
        return []
    update_guess(session, router.leaders(router.score(boundary, packages, prompt)))
    guess = current_guess(session)
    likely = f"writeguard: Likely scope: {guess} (a guess from the prompt). {writable}"
    if guess in scopes:
        covers = " ".join(rule.text for rule in scopes[guess].allow.rules)
        return [likely, f"{guess} covers {covers}.", *_notes(scopes[guess])]
    if folders := [package.folder for package in packages if package.name == guess]:
        return [likely, f"{guess} is the package in {folders[0]}."]
    return [f"writeguard: No scope is pinned or guessed. {writable}"] if scopes else []


def _packages(boundary: Boundary) -> list[Package]:
    try:
        return packages_in(boundary.home)
    except (GuardError, OSError):
        return []  # a guess can do without them, and mending the manifest may be the very task


def _notes(scope: Scope) -> list[str]:
    lines = []
    if scope.context:
        lines.append(f"Read first, for {scope.name}: {', '.join(scope.context)}.")
    if scope.agents:
        lines.append(f"Subagents for {scope.name}: {', '.join(scope.agents)}.")
    return lines
