"""The scope that an agent claims for itself. A claim is one more layer of pins, so it can never widen the others."""

from __future__ import annotations

import re
from collections.abc import Sequence

from guard.common import GuardError
from guard.common.program import own_command
from guard.conversation.pins import claim_file, claimed_by, pinned_scopes
from guard.conversation.scope_names import pin_named
from guard.policy.boundary import Boundary
from guard.policy.model import Policy
from guard.policy.patterns import ANY_NAME, Patterns, Rule
from guard.policy.pin import CLAIMED, Pin, Pins
from guard.state import store


def claim(policy: Policy, cwd: str, words: Sequence[str], session: str, subagent: str = "") -> Pin:
    """Narrow the agent's claim, or replace it if the user has spoken since it was made."""
    pin = pin_named(policy, cwd, words, "the claim")
    pin.kind = CLAIMED
    path = claim_file(session, subagent)
    with store.Lock(path):
        own = claimed_by(policy, session, subagent)
        layers = pinned_scopes(policy, session, subagent).layers
        outer = layers[: len(layers) - len(own)]
        kept = [] if store.read(path).get("replaceable") else own
        if kept and (beyond := _first_beyond(policy, pin, kept[-1])):
            raise GuardError(
                f"{beyond} is outside this turn's claim, which is {', '.join(kept[-1].labels)}. "
                "Until the user's next prompt a claim can only narrow\n"
                f"If the task needs more, ask with: {own_command()} request PATTERN... --why 'REASON'"
            )
        boundary = Boundary(policy, cwd, Pins(outer, session))
        is_granted = any(boundary.is_granted(f"{boundary.home}/{_example_of(rule)}") for rule in pin.places.rules)
        if not is_granted and leaves_nothing(policy, cwd, outer, pin):
            writable = boundary.writable(is_brief=True)
            raise GuardError(f"nothing in {', '.join(pin.labels)} may be written. Writable: {writable}")
        documents = [layer.as_document() for layer in kept if layer.as_document() != pin.as_document()]
        store.write(path, {"pins": [*documents, pin.as_document()]}, durable=True)
    return pin


def leaves_nothing(policy: Policy, cwd: str, outer: list[Pin], pin: Pin) -> bool:
    """Whether all that the pin names is closed by the policy or the outer pins."""
    if pin.is_read_only:
        return False
    pins = Pins([*outer, pin])
    if not pins.labels:
        return True  # its named scopes are all closed
    return Boundary(policy, cwd, pins).writable(is_brief=True) == "nothing"


def _first_beyond(policy: Policy, new: Pin, held: Pin) -> str:
    """A pattern of the new claim that reaches outside the one that is held, or ""."""
    open_lists = _lists_of(policy, held)
    for patterns in _lists_of(policy, new):
        for rule in patterns.rules:
            if rule.includes and not any(other.includes(_example_of(rule)) for other in open_lists):
                return rule.text.removeprefix("/")
    return ""


def _lists_of(policy: Policy, pin: Pin) -> list[Patterns]:
    named = [policy.scopes[name].allow for name in pin.scopes]
    return [pin.places, *named, policy.allow] if named else [pin.places]


def _example_of(rule: Rule) -> str:
    """A path that the rule matches, and that another rule matches only by being as wide."""
    text = rule.text.lstrip("/") if rule.is_anchored else f"{ANY_NAME}/{rule.text.lstrip('/')}"
    text = re.sub(r"\\(.)|\*+|\?|\[[^\]]+\]", lambda match: match[1] or ANY_NAME, text)
    return text + ANY_NAME if text.endswith("/") else text
