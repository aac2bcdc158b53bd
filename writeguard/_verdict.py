"""A verdict as callers get it: plain values, named as in `writeguard check --json`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Write:
    """One change to the disk. `path` is absolute; `*` or `**` in it may stand for a part that is not known."""

    path: str
    action: Literal["create", "modify", "delete", "metadata"]
    via: str  # the program, redirect or tool that makes it
    allowed: bool
    rule: str | None  # the pattern or built-in rule that decided, if any did


@dataclass(frozen=True)
class Unresolved:
    """Something is written, but where cannot be known before it runs."""

    reason: str
    text: str


@dataclass(frozen=True)
class Verdict:
    decision: Literal["allow", "warn", "ask", "deny"]
    message: str  # the reason and the remedy, written for the agent; empty if the call is allowed
    writes: list[Write]
    unresolved: list[Unresolved]
    opaque: list[str]  # the programs whose insides cannot be read
    objections: list[str]  # the reasons that concern no path

    @property
    def allowed(self) -> bool:
        """Whether the policy has nothing against the call. If it has, `decision` follows the policy's mode."""
        return self.decision == "allow"

    def __bool__(self) -> bool:
        return self.allowed
