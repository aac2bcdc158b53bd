"""One event's surroundings: the project that its conversation belongs to, and the boundary in force."""

from __future__ import annotations

import os
from functools import cached_property

from guard.clients.event import Event, Reply
from guard.common.environment import expand_home, variable
from guard.conversation.pins import pinned_scopes
from guard.policy import NoPolicy
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, forget_root, policy_of_root, policy_of_visit, remember_root, root_of_conversation
from guard.state import LAUNCH_VARIABLE, conversation_file, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.adapter import Adapter

STAYING = "staying"  # the file of a visiting conversation that a pin keeps in one project


class Session:
    """With `may_visit`, a client that was started outside any project is judged by the project that it reaches into."""

    def __init__(self, adapter: Adapter, event: Event, may_visit: bool = False) -> None:
        self.adapter = adapter
        self.event = event
        self.notices: list[str] = []  # lines for the user and the model, to go with whatever reply is given
        self.question = ""  # the words for the client's dialog, if the call is a request for a grant
        self._may_visit = may_visit
        self._visited = self._absolute(event.paths[0]) if event.paths else event.cwd

    def file(self, name: str) -> str:
        return conversation_file(self.event.session, name)

    @cached_property
    def _own_root(self) -> str | None:
        if variable(LAUNCH_VARIABLE):
            from guard.state.launches import note_event

            note_event()
        try:
            return root_of_conversation(self.event.session, self.event.launch_folder, self.event.cwd)
        except NoPolicy:
            if not self._may_visit:
                raise
            return None

    @property
    def is_visiting(self) -> bool:
        return self._own_root is None

    @cached_property
    def root(self) -> str:
        return self._own_root or self.policy.root

    @cached_property
    def policy(self) -> Policy:
        event = self.event
        if self.is_visiting:
            return policy_of_visit(event.launch_folder or event.cwd, self._visited)
        return policy_of_root(event.session, self.root)

    @cached_property
    def boundary(self) -> Boundary:
        event = self.event
        return Boundary(self.policy, event.cwd, pinned_scopes(self.policy, event.session, event.subagent))

    def notice(self, for_user: str, for_model: str) -> Reply:
        """The reply that tells each its text, and both the `notices`."""
        from guard.common.text import joined, printable_lines

        notices = printable_lines(self.notices)
        return self.adapter.notice(self.event, joined(for_user, notices), joined(for_model, notices))

    def kept_policy_notice(self) -> str:
        """The notice that a branch move has left the old policy in force. Given once, at the first event after it."""
        if not self.policy.is_kept:
            return ""
        from guard.policy.kept_policy import Keeper

        return Keeper(self.boundary.checkouts).take_notice(self.root)

    def forget_boundary(self) -> None:
        """After a pin, a claim, a grant or a pause has changed it."""
        vars(self).pop("boundary", None)

    def visit(self, word: str, cwd: str) -> None:
        """Turn to the project that a word of a pin, claim or grant lies in. Only a visiting client is moved."""
        if self.is_visiting:
            self._visited = os.path.join(cwd, expand_home(word.removeprefix("!")))
            self._forget_project()

    def stay(self, root: str) -> None:
        """Keep a visiting conversation in one project from now on, since a pin's places are relative to its root."""
        if self.is_visiting:
            remember_root(self.event.session, self.event.launch_folder, root)
            store.write(self.file(STAYING), {"root": root})
            self._forget_project()

    def leave(self) -> None:
        """Undo `stay`, once the pin is lifted."""
        if os.path.exists(self.file(STAYING)):
            forget_root(self.event.session)
            os.unlink(self.file(STAYING))
            self._forget_project()

    def _forget_project(self) -> None:
        for name in ("_own_root", "root", "policy", "boundary"):
            vars(self).pop(name, None)

    def _absolute(self, path: str) -> str:
        return os.path.join(self.event.cwd, expand_home(path))
