"""Compare what was predicted with what the shell did."""

from __future__ import annotations

import os
import stat
from dataclasses import asdict, dataclass

from guard.fuzz.example import Example
from guard.fuzz.sandbox import Sandbox
from parsers.analysis import analyse_command
from parsers.effects import METADATA, Write
from parsers.machine import Machine
from parsers.text import holes

EXACT, OVER, UNRESOLVED, MISSED = "exact", "over-approximated", "unresolved", "missed"


@dataclass(frozen=True)
class Outcome:
    example: Example
    kind: str
    changed: list[str]
    complaint: str = ""  # why it fails the test, if it does

    def as_fixture(self) -> dict[str, object]:
        history = self.example.history
        return {"command": self.example.command, "history": history and asdict(history), "changed": self.changed}


def _paths(write: Write) -> list[str]:
    return [path for path, _ in write.members()] if write.members else [write.path]


def judge_example(example: Example, sandbox: Sandbox) -> Outcome:
    sandbox.reset(example.history)
    before = sandbox.snapshot()
    machine = Machine(sandbox.environment)
    effects = analyse_command(example.command, str(sandbox.project), machine, shells=[sandbox.shell])
    predicted = {path: write for write in effects.writes for path in _paths(write)}
    if sandbox.snapshot() != before:
        return Outcome(example, MISSED, [], "The analysis itself changed the disk")
    ran_cleanly = sandbox.run(example.command)
    after = sandbox.snapshot()
    changed = sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
    patterns = {path: holes.to_pattern(path) for path in predicted if not holes.is_known(path)}

    def is_predicted(path: str) -> bool:
        # A folder that comes or goes with a file in it, as under git, is part of that write.
        is_folder = stat.S_ISDIR((after.get(path) or before[path])[0]) and (path in before) != (path in after)
        holds_one = is_folder and any(other.startswith(f"{path}/") for other in predicted)
        return path in predicted or holds_one or any(pattern.fullmatch(path) for pattern in patterns.values())

    def has_happened(path: str) -> bool:
        is_unseen = predicted[path].action == METADATA and os.path.isdir(path)  # a folder's times are not compared
        return path in changed or is_unseen or (path in patterns and any(map(patterns[path].fullmatch, changed)))

    def shown(paths: list[str]) -> list[str]:
        return [holes.display(os.path.relpath(path, sandbox.project)) for path in paths]

    missed = [path for path in changed if not is_predicted(path)]
    extra = [path for path in predicted if path.startswith(f"{sandbox.top}/") and not has_happened(path)]
    kind = MISSED if missed else OVER if extra else EXACT
    if effects.unresolved or (missed and effects.opaque):
        kind = UNRESOLVED
    complaint = f"Missed the write of {shown(missed)}" if kind == MISSED else ""
    if example.is_literal and (kind == UNRESOLVED or effects.opaque or (kind == OVER and ran_cleanly)):
        complaint = f"A literal command was not predicted exactly ({kind}; not written: {shown(extra)})"
    return Outcome(example, kind, shown(changed), complaint)
