"""One run of a client under `writeguard launch`. Its hooks find it by a variable that the client passes on."""

from __future__ import annotations

import os

from guard.common import GuardError, environment
from guard.state import LAUNCH_VARIABLE, file_name_for, state_folder, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document


class Launch:
    """`policy` stands in for the policy file of a project that has none. `pins` are stored as a conversation's are."""

    def __init__(self, identity: str, root: str, policy: str | None, pins: list[Document]) -> None:
        self.identity = identity
        self.root = root
        self.policy = policy
        self.pins = pins


def launch_folder(identity: str) -> str:
    return f"{state_folder()}/launches/{file_name_for(identity)}"


def save(launch: Launch) -> None:
    document = {"root": launch.root, "policy": launch.policy, "pins": launch.pins}
    store.write(f"{launch_folder(launch.identity)}/launch", document, durable=True)


def note_event() -> None:
    """Record that the hook ran, so that the user can be told of a client that never called it."""
    identity = environment.variable(LAUNCH_VARIABLE)
    if identity and not has_heard(identity) and os.path.isdir(launch_folder(identity)):
        store.write(f"{launch_folder(identity)}/heard", {})


def has_heard(identity: str) -> bool:
    return os.path.exists(f"{launch_folder(identity)}/heard")


def current() -> Launch | None:
    """The launch that this process runs under. Damage is an error, since losing a launch would widen the scope."""
    identity = environment.variable(LAUNCH_VARIABLE)
    if not identity:
        return None
    document = store.read(f"{launch_folder(identity)}/launch")
    if not {"root", "policy", "pins"} <= document.keys():
        raise GuardError(f"the run of `writeguard launch` that {LAUNCH_VARIABLE} names is over, or its state is gone")
    return Launch(identity, document["root"], document["policy"], document["pins"])
