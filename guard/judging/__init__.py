"""From a call's effects to its verdict, and the words for it. The `Verdict` itself stands here."""

from __future__ import annotations

import os

from guard.policy.patterns import Ruling
from parsers.effects import Effects, Unresolved, Write
from parsers.text import holes

# In order, so that `max` gives the harshest.
ALLOW, WARN, ASK, DENY = range(4)
DECISIONS = ("allow", "warn", "ask", "deny")


class Finding:
    __slots__ = ("is_member", "ruling", "write")

    def __init__(self, write: Write, ruling: Ruling, is_member: bool = False) -> None:
        self.write = write
        self.ruling = ruling
        self.is_member = is_member  # found in a folder that the call names


class Verdict:
    def __init__(self) -> None:
        self.effects = Effects()  # all that the call was found to do
        self.decision = ALLOW
        self.findings: list[Finding] = []
        self.unresolved: list[Unresolved] = []
        self.opaque: list[str] = []
        self.objections: list[str] = []  # reasons that are about no path
        self.notices: list[str] = []  # for the user and the agent, about a call that passes
        self.unsaved: list[str] = []  # the files whose loss an objection is about
        self.guard_calls: list[tuple[list[str], str]] = []  # the arguments and folder of each run of `writeguard`
        self.uses_launcher = False  # the client starts the command through the fence's launcher
        self.is_in_exact_fence = False  # the command will surely run there
        self.needs_exact_fence = False  # it passes only because of that

    @property
    def moves_branch(self) -> bool:
        return any(operation.moves_branch for operation in self.effects.git)

    @property
    def may_change_files(self) -> bool:
        """False for a call that only reads."""
        has_writes = any(finding.write.path != os.devnull for finding in self.findings)
        return bool(has_writes or self.opaque or self.unresolved or any(step.changes for step in self.effects.git))

    @property
    def may_take_work(self) -> bool:
        """Whether the call discards a file, or takes uncommitted files into git. Those may be someone else's work."""
        return any(write.discards for write in self.effects.writes) or any(step.intake for step in self.effects.git)

    @property
    def runs_git_hooks(self) -> bool:
        return any(operation.runs_hooks for operation in self.effects.git)

    def raise_to(self, decision: int) -> None:
        self.decision = max(self.decision, decision)

    def add_objection(self, reason: str, decision: int) -> None:
        self.objections.append(reason)
        self.raise_to(decision)

    def add_opaque(self, names: list[str]) -> None:
        """Programs whose writes are left to the other layers."""
        self.opaque = list(dict.fromkeys([*self.opaque, *filter(None, names)]))

    @property
    def refused(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.ruling.is_allowed]

    def as_json(self) -> dict[str, object]:
        return {
            "decision": DECISIONS[self.decision],
            "writes": [
                {
                    "path": holes.display(finding.write.path),
                    "action": finding.write.action,
                    "via": finding.write.via,
                    "allowed": finding.ruling.is_allowed,
                    "rule": finding.ruling.rule,
                }
                for finding in self.findings
            ],
            "unresolved": [{"reason": item.reason, "text": item.text} for item in self.unresolved],
            "opaque": self.opaque,
            "objections": self.objections,
        }
