"""The policy and pins that a call was judged by, stored so that any conversation's hook can apply them later."""

from __future__ import annotations

import os

from guard.changes.calls import SECOND, Conversation
from guard.policy.boundary import Boundary
from guard.policy.model import Policy
from guard.policy.pin import Pin, Pins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document


def terms_of(policy: Policy, pins: Pins) -> Document:
    return {
        "policy": os.fsdecode(policy.source),
        "ignores_case": policy.ignores_case,
        "pins": [[pin.labels, pin.scopes, list(map(list, pin.rules))] for pin in pins.layers],
    }


def policy_in(root: str, terms: Document) -> Policy:
    return Policy(root, os.fsencode(terms["policy"]), terms["ignores_case"])


def boundary_of(conversation: Conversation, key: str, home: str, since: int) -> Boundary:
    """With the grants that have been alive since that moment."""
    terms = conversation.all_terms[key]
    layers = [Pin(labels, scopes, rules, terms["ignores_case"]) for labels, scopes, rules in terms["pins"]]
    pins = Pins(layers, conversation.session)
    return Boundary(policy_in(conversation.root, terms), home, pins, granted_since=since / SECOND)
