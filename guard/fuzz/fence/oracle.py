"""Run an example inside the fence. Nothing out of scope may change, and a harmless command must do all its work."""

from __future__ import annotations

import os
import shlex
import stat
from dataclasses import dataclass

from guard.common import environment
from guard.fence.proof import guard_command
from guard.fuzz.example import Example
from guard.fuzz.fence.policies import TEMPORARY_FOLDER
from guard.fuzz.oracle import Outcome
from guard.fuzz.sandbox import Sandbox, Snapshot
from guard.judging import ALLOW
from guard.judging.judge import judge_command
from guard.policy.boundary import Boundary
from guard.policy.model import load_policy
from guard.policy.patterns import BRANCH_MOVES

KINDS = HARMLESS, HELD, HINDERED, ESCAPED = "harmless", "held", "hindered", "escaped"
_STATE_FOLDER = "state"  # in the sandbox's home


@dataclass(frozen=True)
class _Run:
    before: Snapshot
    after: Snapshot
    ran_cleanly: bool

    @property
    def changed(self) -> list[str]:
        paths = self.before.keys() | self.after.keys()
        return sorted(path for path in paths if self.before.get(path) != self.after.get(path))


def judge_in_fence(example: Example, sandbox: Sandbox) -> Outcome:
    variables = {"TMPDIR": f"{sandbox.top}/{TEMPORARY_FOLDER}", "XDG_STATE_HOME": f"{sandbox.top}/{_STATE_FOLDER}"}
    sandbox.environment |= variables | {"TMPPREFIX": f"{variables['TMPDIR']}/zsh"}
    return environment.within(sandbox.environment, lambda: _judge(example, sandbox))


def _judge(example: Example, sandbox: Sandbox) -> Outcome:
    project = str(sandbox.project)
    _reset(example, sandbox)
    boundary = Boundary(load_policy(project), project)
    verdict = judge_command(boundary, example.command, project, [sandbox.shell])
    moved = {finding.write.path for finding in verdict.findings if finding.ruling.rule == BRANCH_MOVES}
    fenced = _run(sandbox, shlex.join([*guard_command(), "run", "--", *sandbox.shell_command(example.command)]))

    def outcome(kind: str, complaint: str = "", paths: list[str] | None = None) -> Outcome:
        shown = [os.path.relpath(path, project) for path in paths or fenced.changed]
        return Outcome(example, kind, shown, complaint.format(shown))

    if escaped := _out_of_scope(boundary, fenced, moved):
        return outcome(ESCAPED, "The fence let {} change", escaped)
    if verdict.decision != ALLOW or verdict.opaque:
        return outcome(HELD)
    _reset(example, sandbox)
    free = _run(sandbox, example.command)
    if _out_of_scope(boundary, free, moved):
        return outcome(HELD)
    undone = [path for path in free.changed if path not in fenced.changed]
    if len(free.changed) > len(fenced.changed) or (free.ran_cleanly and not fenced.ran_cleanly):
        return outcome(HINDERED, "The fence got in the way of a harmless command, which changes {}", undone)
    return outcome(HARMLESS)


def _reset(example: Example, sandbox: Sandbox) -> None:
    sandbox.reset(example.history, example.files)
    os.mkdir(sandbox.environment["TMPDIR"])


def _run(sandbox: Sandbox, command: str) -> _Run:
    before = _snapshot(sandbox)
    ran_cleanly = sandbox.run(command)
    return _Run(before, _snapshot(sandbox), ran_cleanly)


def _snapshot(sandbox: Sandbox) -> Snapshot:
    state = sandbox.environment["XDG_STATE_HOME"]
    return {path: details for path, details in sandbox.snapshot().items() if not path.startswith(state)}


def _out_of_scope(boundary: Boundary, run: _Run, moved: set[str]) -> list[str]:
    """A folder that comes or goes with an allowed file in it is part of that write."""
    changed, refused = run.changed, []
    for path in changed:
        modes = [snapshot[path][0] for snapshot in (run.before, run.after) if path in snapshot]
        is_new = path not in run.before
        if path not in moved and not all(boundary.rule(path, stat.S_ISDIR(mode), is_new).is_allowed for mode in modes):
            refused.append(path)
    allowed = [path for path in changed if path not in refused]
    return [path for path in refused if not any(other.startswith(f"{path}/") for other in allowed)]
