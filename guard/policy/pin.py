"""Pins and claims, which narrow a policy, and all else that is particular to one conversation's boundary."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from guard.policy.patterns import Patterns, RuleData, escaped, normalised

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

PINNED, CLAIMED = "pinned", "claimed"  # by the user, and by the agent
MOST_LISTED = 4
NONE = "none"  # the label of a pin that only reads

_NODE = frozenset({"npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "corepack"})
# Each lock file of a workspace, with the programs that keep it.
LOCK_FILES = {
    "package-lock.json": _NODE,
    "npm-shrinkwrap.json": _NODE,
    "pnpm-lock.yaml": _NODE,
    "yarn.lock": _NODE,
    "bun.lock": _NODE,
    "bun.lockb": _NODE,
    "deno.lock": frozenset({"deno"}),
    "uv.lock": frozenset({"uv"}),
    "Cargo.lock": frozenset({"cargo"}),
    "go.work.sum": frozenset({"go"}),
}
PACKAGE_MANAGERS = frozenset().union(*LOCK_FILES.values())


def listed(labels: Sequence[str]) -> str:
    """A pin's names in a line, since a claim may name dozens of files."""
    rest = len(labels) - MOST_LISTED
    return f"{', '.join(labels[:MOST_LISTED])} and {rest} more" if rest > 1 else ", ".join(labels)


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

    `labels` are the names as they were given.
    """

    def __init__(
        self,
        labels: Sequence[str],
        scopes: Sequence[str],
        rules: Sequence[RuleData],
        ignores_case: bool,
        kind: str = PINNED,
    ) -> None:
        self.labels = list(labels)
        self.scopes = list(scopes)
        self.rules = list(rules)
        self.places = Patterns(rules, ignores_case)
        self.kind = kind

    @classmethod
    def from_document(cls, document: Document, ignores_case: bool) -> Pin:
        scopes = document["scopes"]
        if not isinstance(scopes, list):
            raise TypeError("a pin's scopes are a list")
        labels, rules = document.get("labels") or scopes, document.get("places", [])
        return cls(labels, scopes, rules, ignores_case, document.get("kind", PINNED))

    def as_document(self) -> Document:
        return {"scopes": self.scopes, "labels": self.labels, "places": list(map(list, self.rules)), "kind": self.kind}

    @property
    def is_read_only(self) -> bool:
        return not (self.scopes or any(rule.includes for rule in self.places.rules))

    @property
    def refusal(self) -> str:
        """The reason for a path that this pin closes."""
        if self.is_read_only:
            return f"the {self.kind} scope is none, which only reads"
        return f"it is outside the {self.kind} scope, which is {listed(self.labels)}"

    def shares_lock_file(self, path: str, programs: Collection[str]) -> bool:
        """Whether one of the programs keeps this lock file, and it lies above a pinned place."""
        folder, _, name = path.rpartition("/")
        if self.is_read_only or LOCK_FILES.get(name, frozenset()).isdisjoint(programs):
            return False
        return not folder or any(rule.literal_prefix.startswith(f"{folder}/") for rule in self.places.rules)


def read_only_pin() -> Pin:
    return Pin([NONE], [], [("!/**", False, "", 0)], ignores_case=False)


class Pins:
    """What holds for one conversation, or one of its subagents. Each layer narrows those before it."""

    def __init__(self, layers: Sequence[Pin] = (), conversation: str = "") -> None:
        self.layers = list(layers)
        self.conversation = conversation
        self.by_place = [pin for pin in layers if pin.rules]
        self.worktree = ""  # the project's root in the only checkout that a bound subagent may write
        self.is_paused = False

    @classmethod
    def from_document(cls, document: Document, conversation: str, ignores_case: bool) -> Pins:
        pins = cls([Pin.from_document(layer, ignores_case) for layer in document["layers"]], conversation)
        pins.worktree, pins.is_paused = document["worktree"], document["paused"]
        return pins

    def as_document(self) -> Document:
        """Equal for equal limits."""
        layers = [pin.as_document() for pin in self.layers]
        return {"layers": layers, "worktree": self.worktree, "paused": self.is_paused}

    @property
    def is_read_only(self) -> bool:
        """Whether even generated output is closed."""
        return any(pin.is_read_only for pin in self.by_place)

    def leaves_open(self, scope: str) -> bool:
        """A pin with places may keep part of any scope, so it is asked about each path instead."""
        return all(pin.rules or scope in pin.scopes for pin in self.layers)

    @property
    def labels(self) -> list[str] | None:
        """The innermost layer's labels, or None if nothing is pinned or claimed."""
        if not self.layers:
            return None
        innermost = self.layers[-1]
        return [label for label in innermost.labels if label not in innermost.scopes or self.leaves_open(label)]

    @property
    def users_labels(self) -> list[str]:
        """The labels of the innermost pin that is no claim."""
        return Pins([pin for pin in self.layers if pin.kind != CLAIMED]).labels or []
