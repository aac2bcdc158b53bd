"""One event's surroundings: the project that its conversation belongs to, and the boundary in force."""

from __future__ import annotations

from functools import cached_property

from guard.clients.event import Event
from guard.conversation.pins import pinned_scopes
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, load_policy
from guard.policy.roots import root_of_conversation
from guard.state import launches
from guard.state.places import conversation_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.adapter import Adapter


class Session:
    def __init__(self, adapter: Adapter, event: Event) -> None:
        self.adapter = adapter
        self.event = event

    def file(self, name: str) -> str:
        return conversation_file(self.event.session, name)

    @cached_property
    def root(self) -> str:
        launches.note_event()
        return root_of_conversation(self.event.session, self.event.launch_folder, self.event.cwd)

    @cached_property
    def policy(self) -> Policy:
        return load_policy(self.root)

    @cached_property
    def boundary(self) -> Boundary:
        event = self.event
        return Boundary(self.policy, event.cwd, pinned_scopes(self.policy, event.session, event.subagent))
