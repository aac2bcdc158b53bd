"""`frozen`: the files that its patterns match, and that were there when the conversation began, stay as they are."""

from __future__ import annotations

from collections.abc import Callable

from guard.policy.frozen_listing import FrozenListing, is_thawed_output
from guard.policy.model import Policy
from guard.policy.patterns import ANY_NAME, Rule, Ruling, refusal_by
from guard.policy.tool_output import OutputFinder
from guard.state.beginnings import began_at
from parsers.text import holes


class Frozen:
    """The frozen files in all of a project's checkouts."""

    def __init__(self, policy: Policy, conversation: str, output: OutputFinder) -> None:
        self._policy = policy
        self._conversation = conversation
        self._output = output
        self._listings: dict[str, FrozenListing] = {}

    def files_in(self, root: str) -> list[str]:
        names = self.listing(root).fitting(holes.DEEP) if self._policy.frozen.rules else []
        return [f"{root}/{name}" for name in names if not name.endswith("/")]

    def rule(self, root: str, inside: str, existed: Callable[[str], bool] | None) -> Ruling | None:
        """Return the refusal of a frozen file, or None. `existed` is given where the change is already made."""
        patterns = self._policy.frozen
        if holes.is_known(inside):
            rule = patterns.deciding(inside)
            if not (rule and rule.includes and self._holds(root, inside, existed)):
                return None
        elif not (rule := self._rule_for_partly_known(root, inside, existed)):
            return None
        ruling = refusal_by(rule, "frozen")
        ruling.reason += ": it was already there, and only new files may be written"
        ruling.is_frozen = True
        return ruling

    def _holds(self, root: str, inside: str, existed: Callable[[str], bool] | None) -> bool:
        if ANY_NAME not in inside:  # which stands for every file of a folder
            if existed and not existed(f"{root}/{inside}"):
                return False
            if existed is None or began_at(self._conversation):
                return self.listing(root).holds(inside)
        return not is_thawed_output(root, inside, self._policy.frozen, self._output)

    def _rule_for_partly_known(self, root: str, inside: str, existed: Callable[[str], bool] | None) -> Rule | None:
        if holes.is_definite(inside):
            return None  # a random name, which no file has yet
        for name in self.listing(root).fitting(inside):
            rule = self._policy.frozen.deciding(name + holes.DEEP if name.endswith("/") else name, least=False)
            if rule and rule.includes and (existed is None or existed(f"{root}/{name}")):
                return rule
        return None

    def listing(self, root: str) -> FrozenListing:
        if root not in self._listings:
            policy, began = self._policy, began_at(self._conversation)
            stored_at = policy.frozen_list_path(self._conversation, root) if began else ""
            self._listings[root] = FrozenListing(
                root, policy.frozen, stored_at, began or policy.loaded_at, self._output
            )
        return self._listings[root]
