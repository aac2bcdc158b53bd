"""The scopes that the user has pinned: for the project, for one launch, and for one conversation."""

from __future__ import annotations

import os

from guard.errors import GuardError
from guard.policy.model import Policy
from guard.state import store
from guard.state.places import conversation_file, project_file


def _stored(path: str, remedy: str) -> list[str] | None:
    """Damage is an error, since losing a pin would widen the scope."""
    try:
        document = store.read(path)
        names = document.get("scopes")
        if os.path.exists(path) and not ("scopes" in document and (names is None or isinstance(names, list))):
            raise store.DamagedState(f"{path} is damaged")
    except store.DamagedState as error:
        raise GuardError(f"the pinned scope is unknown, because {error}; {remedy}") from error
    return names


def narrowed(policy: Policy, outer: list[str] | None, names: list[str] | None, source: str) -> list[str] | None:
    for name in names or ():
        if name not in policy.scopes:
            raise GuardError(
                f"{source} names the scope {name!r}, and the policy has {', '.join(policy.scopes) or 'no scopes'}"
            )
    return outer if names is None else [name for name in names if outer is None or name in outer]


def outer_scopes(policy: Policy) -> list[str] | None:
    """What the project's pin and WRITEGUARD_SCOPE leave, or None if neither is set."""
    remedy = "the user can run `writeguard scope use` or `writeguard scope clear`"
    project = narrowed(policy, None, _stored(project_file(policy.root, "pin"), remedy), f"the project's pin ({remedy})")
    return narrowed(
        policy, project, os.environ.get("WRITEGUARD_SCOPE", "").replace(",", " ").split() or None, "WRITEGUARD_SCOPE"
    )


def pinned_scopes(policy: Policy, session: str = "") -> list[str] | None:
    remedy = "the user can write @scope:NAME or @scope:all in a prompt"
    chosen = _stored(conversation_file(session, "pin"), remedy) if session else None
    return narrowed(policy, outer_scopes(policy), chosen, f"this conversation's pin ({remedy})")


def pin_project(root: str, names: list[str] | None) -> None:
    store.write(project_file(root, "pin"), {"scopes": names})


def pin_conversation(session: str, names: list[str] | None) -> None:
    store.write(conversation_file(session, "pin"), {"scopes": names})
