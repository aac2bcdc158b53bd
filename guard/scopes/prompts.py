"""What a prompt does to the conversation's scope, and what the model is told each turn."""

from __future__ import annotations

import re

from guard.audit.recording import record_change
from guard.scopes import router
from guard.scopes.guess import current_guess, update_guess
from guard.scopes.pins import outer_scopes, pin_conversation
from guard.session import Session
from guard.text import printable

# What is quoted is mentioned, and not asked for.
_PIN = r"""(?i)(?<![\w@"'])@scope:(\w(?:[\w.,-]*\w)?)"""
_CODE = r"(?s)```.*?```|`[^`\n]*`"


def take_prompt(session: Session, prompt: str) -> tuple[str, str]:
    """What to tell the user, and what to tell the model."""
    asked = [name for names in re.findall(_PIN, re.sub(_CODE, " ", prompt)) for name in names.split(",")]
    for_user = _pin(session, asked) if asked else ""
    if not session.policy.scopes:
        return for_user, ""
    boundary = session.boundary
    if boundary.pinned is not None:
        active, status = (
            boundary.pinned,
            f"Pinned scope: {', '.join(boundary.pinned) or 'none, since the pins share no scope'}.",
        )
    else:
        update_guess(session, router.leaders(router.score(boundary.scopes, prompt)))
        active = list(filter(None, [current_guess(session)]))
        status = f"Likely scope: {active[0]} (a guess from the prompt)." if active else "No scope is pinned or guessed."
    lines = [f"writeguard: {status} Writable: {boundary.writable()}."]
    for scope in (session.policy.scopes[name] for name in active):
        lines += [f"{scope.name} covers {' '.join(rule.text for rule in scope.allow.rules)}."] * (
            boundary.pinned is None
        )
        lines += [f"Read first, for {scope.name}: {', '.join(scope.context)}."] * bool(scope.context)
        lines += [f"Subagents for {scope.name}: {', '.join(scope.agents)}."] * bool(scope.agents)
    return for_user, "\n".join(map(printable, lines))


def _pin(session: Session, asked: list[str]) -> str:
    policy = session.policy
    outer = outer_scopes(policy)
    choices = list(policy.scopes) if outer is None else outer
    by_words = {router.words(name): name for name in choices}
    names = [name if name in choices else by_words.get(router.words(name), name) for name in asked]
    clears = names == ["all"] and "all" not in choices
    if not clears and (refused := [name for name in names if name not in choices]):
        return printable(
            f"writeguard: the scope is unchanged, because {refused[0]} is not among "
            f"{', '.join(choices) or 'any scopes'}."
        )
    pin_conversation(session.event.session, None if clears else names)
    change = "the conversation's pin is cleared" if clears else f"this conversation is pinned to {', '.join(names)}"
    return f"writeguard: {change}." + record_change(
        policy, "scope", change, session=session.event.session, scope=names * (not clears)
    )
