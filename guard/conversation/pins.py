"""The pins and claims in force: the project's, a launch's, a conversation's and a subagent's.

A pin is stored with the places that its words named when it was made. So a call need not look for packages, and
renaming one changes no pin.
"""

from __future__ import annotations

import os
from collections.abc import Callable

from guard.clients.registry import outer_conversation
from guard.common import GuardError, environment
from guard.common.checkouts import is_there, project_of
from guard.policy.model import Policy, current_launch
from guard.policy.pin import Pin, Pins
from guard.state import (
    PAUSES,
    PIN,
    conversation_file,
    conversation_folders,
    file_name_for,
    project_file,
    project_folder,
    store,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

VARIABLE = "WRITEGUARD_SCOPE"
# A conversation's files. The typed pin's holds that one pin, and the others hold lists.
TYPED, PASTED, CLAIM = "pin", "pasted-pins", "claim"
_PROJECT_REMEDY = "the user can run `writeguard scope use` or `writeguard scope clear`"
_CONVERSATION_REMEDY = "the user can write @scope:NAME or @scope:all in a prompt"


def pinned_scopes(policy: Policy, session: str = "", subagent: str = "") -> Pins:
    """All that is particular to one conversation's boundary, or to that of one of its subagents."""
    folder = project_folder(project_of(policy.root))
    layers = _project_pins(policy, f"{folder}/{PIN}") + _run_pins(policy, session)
    if session:
        layers += _conversation_pins(policy, session)
    worktree = ""
    for agent, binding in _bindings(session, subagent):
        layers += claimed_by(policy, session, agent)
        worktree = binding.get("root") or worktree
    pins = Pins(layers, session)
    pins.worktree = worktree
    if policy.allows_pause and os.path.exists(f"{folder}/{PAUSES}"):
        from guard.state.pauses import paused_until

        pins.is_paused = paused_until(policy.root, session) > 0
    return pins


def _bindings(session: str, subagent: str) -> list[tuple[str, Document]]:
    """The subagent and those that launched it, from the outermost, each with what its binding file holds."""
    bindings: dict[str, Document] = {}
    while session and subagent and subagent not in bindings:
        bindings[subagent] = store.read_or_forget(binding_file(session, subagent))
        subagent = bindings[subagent].get("parent", "")
    return list(reversed(bindings.items()))


def outer_pins(policy: Policy, session: str = "") -> list[Pin]:
    """The pins that no prompt can lift."""
    return project_pins(policy) + _run_pins(policy, session)


def _run_pins(policy: Policy, session: str) -> list[Pin]:
    """The pins that the client was started with."""
    layers = _from_variable(policy, session)
    if session and (parent := outer_conversation(session)):  # an agent that starts a client gains nothing by it
        layers += _conversation_pins(policy, parent)
    if launch := current_launch():
        layers += [_from_document(policy, document, "this launch") for document in launch.pins]
    return layers


def project_pins(policy: Policy) -> list[Pin]:
    """The pin that `writeguard scope use` has set, if any."""
    return _project_pins(policy, project_file(policy.root, PIN))


def _project_pins(policy: Policy, path: str) -> list[Pin]:
    return _stored(policy, path, _single, "the project's pin", _PROJECT_REMEDY)


def _conversation_pins(policy: Policy, session: str) -> list[Pin]:
    source = "the conversation's pin"
    typed = _stored(policy, conversation_file(session, TYPED), _single, source, _CONVERSATION_REMEDY)
    pasted = _stored(policy, conversation_file(session, PASTED), _listed, source, _CONVERSATION_REMEDY)
    return [*typed, *pasted, *claimed_by(policy, session)]


def claimed_by(policy: Policy, session: str, subagent: str = "") -> list[Pin]:
    """One agent's own claim, and each narrowing of it."""
    return _stored(policy, claim_file(session, subagent), _listed, "the claim", _CONVERSATION_REMEDY)


def claim_file(session: str, subagent: str = "") -> str:
    return conversation_file(session, f"{CLAIM}-{file_name_for(subagent)}" if subagent else CLAIM)


def claim_files(session: str) -> list[str]:
    """The files of the conversation's claim and of its subagents' claims."""
    folder = os.path.dirname(claim_file(session))
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [f"{folder}/{name}" for name in names if name.startswith(CLAIM) and "." not in name]


def binding_file(session: str, subagent: str) -> str:
    """Holds the `root` of the worktree that a subagent is bound to, and the `parent` subagent that launched it."""
    return conversation_file(session, f"subagent-{file_name_for(subagent)}")


def is_narrowed(session: str) -> bool:
    """Whether the conversation has a pin or a claim of its own, which a new pin would replace."""
    return any(is_there(conversation_file(session, name)) for name in (TYPED, PASTED)) or bool(claim_files(session))


def is_any_narrowed(root: str) -> bool:
    """Whether any conversation in the project has a pin or a claim."""
    for folder in conversation_folders():
        if store.read_or_forget(f"{folder}/root").get("root") == root:
            is_typed = store.read_or_forget(f"{folder}/{TYPED}").get("scopes") is not None
            if is_typed or is_there(f"{folder}/{PASTED}") or is_there(f"{folder}/{CLAIM}"):
                return True
    return False


def pin_project(root: str, pin: Pin | None) -> None:
    store.write(project_file(root, PIN), as_document(pin), durable=True)


def pin_conversation(session: str, pin: Pin | None) -> None:
    """The user's own word replaces all that a paste or the agent has narrowed."""
    store.write(conversation_file(session, TYPED), as_document(pin), durable=True)
    for path in filter(is_there, [conversation_file(session, PASTED), *claim_files(session)]):
        os.unlink(path)


def add_pasted_pin(session: str, pin: Pin) -> None:
    with store.Changing(conversation_file(session, PASTED), durable=True) as document:
        if pin.as_document() not in document.setdefault("pins", []):
            document["pins"].append(pin.as_document())


def allow_replacing_claims(session: str) -> None:
    """At the user's prompt: the next claim of each agent replaces the one that it holds."""
    for path in claim_files(session):
        with store.Lock(path):
            if document := store.read_or_forget(path):
                store.write(path, document | {"replaceable": True}, durable=True)


def as_document(pin: Pin | None) -> Document:
    return pin.as_document() if pin else {"scopes": None}


def _single(document: Document) -> list[Document]:
    return [] if document["scopes"] is None else [document]


def _listed(document: Document) -> list[Document]:
    return list(document["pins"])


def _from_document(policy: Policy, document: Document, source: str) -> Pin:
    pin = Pin.from_document(document, policy.ignores_case)
    for name in pin.scopes:
        if name not in policy.scopes:
            known = ", ".join(policy.scopes) or "no scopes"
            raise GuardError(f"{source} names the scope {name!r}, and the policy has {known}")
    return pin


def _stored(
    policy: Policy, path: str, pins_in: Callable[[Document], list[Document]], source: str, remedy: str
) -> list[Pin]:
    """Damage is an error, since losing a pin would widen the scope."""
    if not is_there(path):
        return []
    try:
        return [_from_document(policy, document, f"{source} ({remedy})") for document in pins_in(store.read(path))]
    except store.DamagedState as error:
        raise GuardError(f"the pinned scope is unknown, because {error}; {remedy}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise GuardError(f"the pinned scope is unknown, because {path} is damaged; {remedy}") from error


def _words_of_variable(root: str) -> list[str]:
    """Commas separate the names, and so do spaces that are no part of a path."""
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
