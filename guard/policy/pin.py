"""What the user has narrowed a policy to."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from guard.policy.patterns import Patterns, RuleData, escaped, normalised

_NODE = frozenset({"npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "corepack"})
# Each lock file of a workspace, with the programs that keep it.
LOCK_FILES = {
    "package-lock.json": _NODE,
    "npm-shrinkwrap.json": _NODE,
    "pnpm-lock.yaml": _NODE,
    "yarn.lock": _NODE,
    "bun.lock": _NODE,
    "bun.lockb": _NODE,
    "uv.lock": frozenset({"uv"}),
    "Cargo.lock": frozenset({"cargo"}),
    "go.work.sum": frozenset({"go"}),
}
PACKAGE_MANAGERS = frozenset().union(*LOCK_FILES.values())


def rule_for_path(path: str, is_folder: bool, includes: bool = True) -> RuleData:
    """The path from the root, and all below it. Built by hand, since loading pathspec would slow each call."""
    if not path:
        return "/**", includes, "", 0
    text = f"/{escaped(path)}/" if is_folder else f"/{escaped(path)}"
    if not includes:
        text = f"!{text}"
    return text, includes, rf"\A{re.escape(normalised(path))}(?:/|\Z)", 0


class Pin:
    """One narrowing: named scopes, and the places that paths, packages or patterns leave open.

    `labels` is how the user named them all.
    """

    def __init__(
        self, labels: Sequence[str], scopes: Sequence[str], rules: Sequence[RuleData], ignores_case: bool
    ) -> None:
        self.labels = list(labels)
        self.scopes = list(scopes)
        self.rules = list(rules)
        self.places = Patterns(rules, ignores_case)

    def shares_lock_file(self, path: str, programs: Collection[str]) -> bool:
        """Whether one of the programs keeps this lock file, and it lies above a pinned place."""
        folder, _, name = path.rpartition("/")
        if LOCK_FILES.get(name, frozenset()).isdisjoint(programs):
            return False
        return not folder or any(rule.literal_prefix.startswith(f"{folder}/") for rule in self.places.rules)


class Pins:
    """All that hold for one conversation, from the outermost. Each narrows those before it."""

    def __init__(self, layers: Sequence[Pin] = (), conversation: str = "") -> None:
        self.layers = list(layers)
        self.conversation = conversation
        self.by_place = [pin for pin in layers if pin.rules]

    def leaves_open(self, scope: str) -> bool:
        """A pin with places may keep part of any scope, so it is asked about each path instead."""
        return all(pin.rules or scope in pin.scopes for pin in self.layers)

    @property
    def labels(self) -> list[str] | None:
        """Those of the innermost pin, or None if there is none."""
        if not self.layers:
            return None
        innermost = self.layers[-1]
        return [label for label in innermost.labels if label not in innermost.scopes or self.leaves_open(label)]
