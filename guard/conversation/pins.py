"""What the user has pinned: for the project, for one launch, and for one conversation.

A pin is stored with the places that its words named when it was made. So a call need not look for packages, and
renaming one changes no pin.
"""

from __future__ import annotations

import os

from guard.clients.registry import outer_conversation
from guard.common import environment
from guard.common.checkouts import is_there
from guard.common.errors import GuardError
from guard.policy.model import Policy
from guard.policy.pin import Pin, Pins
from guard.state import launches, store
from guard.state.places import conversation_file, project_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

VARIABLE = "WRITEGUARD_SCOPE"
_PROJECT_REMEDY = "the user can run `writeguard scope use` or `writeguard scope clear`"
_CONVERSATION_REMEDY = "the user can write @scope:NAME or @scope:all in a prompt"


def pinned_scopes(policy: Policy, session: str = "", subagent: str = "") -> Pins:
    layers = outer_pins(policy, session)
    if session:
        own = _stored(policy, conversation_file(session, "pin"), "this conversation's pin", _CONVERSATION_REMEDY)
        layers += own
    return Pins(layers, session)


def outer_pins(policy: Policy, session: str = "") -> list[Pin]:
    """Those that no prompt can lift."""
    layers = project_pins(policy) + _from_variable(policy, session)
    if session and (parent := outer_conversation(session)):  # an agent that starts a client gains nothing by it
        layers += _stored(
            policy, conversation_file(parent, "pin"), "the outer conversation's pin", _CONVERSATION_REMEDY
        )
    if launch := launches.current():
        layers += [_from_document(policy, document, "this launch") for document in launch.pins]
    return layers


def project_pins(policy: Policy) -> list[Pin]:
    """The one that `writeguard scope use` has set, if any."""
    return _stored(policy, project_file(policy.root, "pin"), "the project's pin", _PROJECT_REMEDY)


def pin_project(root: str, pin: Pin | None) -> None:
    store.write(project_file(root, "pin"), as_document(pin))


def pin_conversation(session: str, pin: Pin | None) -> None:
    store.write(conversation_file(session, "pin"), as_document(pin))


def as_document(pin: Pin | None) -> Document:
    return pin.as_document() if pin else {"scopes": None}


def _from_document(policy: Policy, document: Document, source: str) -> Pin:
    pin = Pin.from_document(document, policy.ignores_case)
    for name in pin.scopes:
        if name not in policy.scopes:
            known = ", ".join(policy.scopes) or "no scopes"
            raise GuardError(f"{source} names the scope {name!r}, and the policy has {known}")
    return pin


def _stored(policy: Policy, path: str, source: str, remedy: str) -> list[Pin]:
    """Damage is an error, since losing a pin would widen the scope."""
    if not is_there(path):
        return []
    try:
        document = store.read(path)
        if document["scopes"] is None:
            return []
        return [_from_document(policy, document, f"{source} ({remedy})")]
    except store.DamagedState as error:
        raise GuardError(f"the pinned scope is unknown, because {error}; {remedy}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise GuardError(f"the pinned scope is unknown, because {path} is damaged; {remedy}") from error


def _words_of_variable(root: str) -> list[str]:
    """Commas separate them, and so do spaces that are no part of a path."""
    words = []
    for part in map(str.strip, environment.variable(VARIABLE).split(",")):
        is_path = " " in part and os.path.exists(f"{root}/{part}")
        words += [part] if is_path else part.split()
    return words


def _from_variable(policy: Policy, session: str) -> list[Pin]:
    words = _words_of_variable(policy.root)
    if not words:
        return []
    if all(word in policy.scopes for word in words):
        return [Pin(words, words, [], policy.ignores_case)]
    path = conversation_file(session, "launch-pin")
    known = store.read_or_forget(path) if session else {}
    if known.get("words") == words and known.get("root") == policy.root:
        return [_from_document(policy, known, VARIABLE)]
    from guard.conversation.scope_names import pin_named

    pin = pin_named(policy, policy.root, words, VARIABLE)
    if session:
        try:
            store.write(path, {"words": words, "root": policy.root, **as_document(pin)})
        except OSError:
            pass  # it is worked out again at the next call
    return [pin]
