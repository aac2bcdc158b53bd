"""One command to be fenced, and whose it is."""

from __future__ import annotations

import os
from collections.abc import Sequence

from guard.conversation.pins import pinned_scopes
from guard.fence.tickets import Ticket
from guard.policy.boundary import Boundary
from guard.policy.model import Policy


class Origin:
    """Where a command comes from.

    `places` are the files and folders that its client must write. `text` is the command as the agent gave it.
    With `is_whole_client`, the command is the client itself, and so the hook runs inside the fence.
    """

    def __init__(
        self,
        session: str = "",
        client: str = "",
        places: Sequence[str] = (),
        text: str = "",
        is_whole_client: bool = False,
        ticket: Ticket | None = None,
    ) -> None:
        self.session = session
        self.client = client
        self.places = [os.path.realpath(place) for place in places]
        self.text = text
        self.is_whole_client = is_whole_client
        self.ticket = ticket or Ticket()


class Job:
    def __init__(self, command: list[str], policy: Policy, cwd: str, origin: Origin) -> None:
        self.command = command
        self.policy = policy
        self.cwd = cwd
        self.origin = origin

    @property
    def text(self) -> str:
        """The command as a person would read it."""
        import shlex

        return self.origin.text or shlex.join(self.command)

    def current_boundary(self) -> Boundary:
        """The boundary with the pins, claims, grants and worktrees of this moment."""
        pins = pinned_scopes(self.policy, self.origin.session, self.origin.ticket.agent)
        return Boundary(self.policy, self.cwd, pins)
