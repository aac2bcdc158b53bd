"""Compare what was predicted with what the shell did."""

from __future__ import annotations

import os
import stat
import time
from dataclasses import asdict, dataclass, replace

from guard.fuzz.example import Example
from guard.fuzz.sandbox import Sandbox, Snapshot
from parsers.analysis import analyse_command
from parsers.effects import METADATA, Effects, Write
from parsers.limits import LimitExceeded
from parsers.machine import Machine
from parsers.text import holes

SLOW = 1.0  # seconds of processor time for one prediction
EXACT, OVER, UNRESOLVED, MISSED = "exact", "over-approximated", "unresolved", "missed"


@dataclass(frozen=True)
class Outcome:
    example: Example
    kind: str
    changed: list[str]
    complaint: str = ""  # why it fails the test, if it does
    is_slow: bool = False

    def as_fixture(self) -> dict[str, object]:
        history = self.example.history
        fixture: dict[str, object] = {
            "command": self.example.command,
            "history": history and asdict(history),
            "changed": self.changed,
        }
        if self.example.files:
            fixture["files"] = dict(self.example.files)
        return fixture


class _Prediction:
    def __init__(self, effects: Effects) -> None:
        self.effects = effects
        self.writes: dict[str, Write] = {}
        for write in effects.writes:
            paths = [path for path, _ in write.members()] if write.members else [write.path]
            self.writes |= dict.fromkeys(paths, write)
        self._patterns = {path: holes.to_pattern(path) for path in self.writes if not holes.is_known(path)}

    def covers(self, path: str, before: Snapshot, after: Snapshot) -> bool:
        if path in self.writes or any(pattern.fullmatch(path) for pattern in self._patterns.values()):
            return True
        # A folder that comes or goes with a file in it, as under git, is part of that write.
        is_folder = stat.S_ISDIR((after.get(path) or before[path])[0])
        comes_or_goes = (path in before) != (path in after)
        return is_folder and comes_or_goes and any(other.startswith(f"{path}/") for other in self.writes)

    def came_true(self, path: str, changed: list[str]) -> bool:
        if path in self._patterns:
            return any(map(self._patterns[path].fullmatch, changed))
        is_unseen = self.writes[path].action == METADATA and os.path.isdir(path)  # a folder's times are not compared
        return path in changed or is_unseen


def judge_example(example: Example, sandbox: Sandbox) -> Outcome:
    sandbox.reset(example.history, example.files)
    before = sandbox.snapshot()
    try:
        prediction, seconds = _timed_prediction(example, sandbox)
        if seconds > SLOW:  # the first prediction of a process also loads the parser
            prediction, seconds = _timed_prediction(example, sandbox)
    except Exception as error:  # a long run reports it with the others
        return Outcome(example, MISSED, [], f"The analysis raised {error!r}")
    if sandbox.snapshot() != before:
        return Outcome(example, MISSED, [], "The analysis itself changed the disk")
    outcome = _compare(example, sandbox, prediction, before) if prediction else Outcome(example, UNRESOLVED, [])
    if seconds > SLOW:
        return replace(outcome, is_slow=True, complaint=outcome.complaint or f"The analysis took {seconds:.1f} seconds")
    return outcome


def _timed_prediction(example: Example, sandbox: Sandbox) -> tuple[_Prediction | None, float]:
    """The prediction is None past a limit, where the hook blocks the command, as it does `mv / x`."""
    started = time.process_time()
    machine = Machine(sandbox.environment)
    effects = analyse_command(example.command, str(sandbox.project), machine, shells=[sandbox.shell])
    try:
        prediction = _Prediction(effects)
    except LimitExceeded:
        prediction = None
    return prediction, time.process_time() - started


def _compare(example: Example, sandbox: Sandbox, prediction: _Prediction, before: Snapshot) -> Outcome:
    """Run the example, and hold what it changed against the prediction."""
    effects = prediction.effects
    if not sandbox.is_jailed and not all(path.startswith((f"{sandbox.top}/", "/dev/")) for path in prediction.writes):
        return Outcome(example, UNRESOLVED, [])  # nothing would keep it in the sandbox, so it is not run
    ran_cleanly = sandbox.run(example.command)
    after = sandbox.snapshot()
    changed = sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
    missed = [path for path in changed if not prediction.covers(path, before, after)]
    watched = [path for path in prediction.writes if path.startswith(f"{sandbox.top}/")]
    extra = [path for path in watched if not prediction.came_true(path, changed)]

    def shown(paths: list[str]) -> list[str]:
        return [holes.display(os.path.relpath(path, sandbox.project)) for path in paths]

    kind = _kind_of(effects, missed, extra)
    complaint = f"Missed the write of {shown(missed)}" if kind == MISSED else ""
    may_be_opaque = example.files or "perl" in example.tags  # of a recipe, only the definite writes count
    is_vague = kind == UNRESOLVED or (effects.opaque and not may_be_opaque)
    if example.is_literal and (is_vague or (kind == OVER and ran_cleanly)):
        complaint = f"A literal command was not predicted exactly ({kind}; not written: {shown(extra)})"
    return Outcome(example, kind, shown(changed), complaint)


def _kind_of(effects: Effects, missed: list[str], extra: list[str]) -> str:
    if effects.unresolved or (missed and effects.opaque):
        return UNRESOLVED
    if missed:
        return MISSED
    return OVER if extra else EXACT
