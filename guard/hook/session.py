"""One event's surroundings: the project that its conversation belongs to, and the boundary in force."""

from __future__ import annotations

import os
from functools import cached_property

from guard.agents.event import Event
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, find_root, load_policy
from guard.scopes.pins import pinned_scopes
from guard.state import store
from guard.state.places import conversation_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.adapters import Adapter


def remembered_root(session: str) -> str | None:
    root: str | None = store.read_or_forget(conversation_file(session, "root")).get("root") if session else None
    return root


class Session:
    def __init__(self, adapter: Adapter, event: Event) -> None:
        self.adapter = adapter
        self.event = event

    def file(self, name: str) -> str:
        return conversation_file(self.event.session, name)

    @cached_property
    def root(self) -> str:
        """Remembered from the first event, so that neither a `cd` nor a deleted policy changes which one rules."""
        event = self.event
        known = store.read_or_forget(self.file("root")) if event.session else {}
        if known.get("launch") == event.launch_folder and os.path.isdir(known.get("root", "")):
            return str(known["root"])
        root = find_root(event.launch_folder or event.cwd)
        try:
            if event.session:
                store.write(self.file("root"), {"root": root, "launch": event.launch_folder})
        except OSError:
            pass  # it is found again next time
        return root

    @cached_property
    def policy(self) -> Policy:
        return load_policy(self.root)

    @cached_property
    def boundary(self) -> Boundary:
        return Boundary(self.policy, self.event.cwd, pinned_scopes(self.policy, self.event.session))
