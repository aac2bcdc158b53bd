"""Ask the hook's judge about a git command that has just started, so that it is refused whole and not halfway."""

from __future__ import annotations

import marshal
import os
import shlex

from guard.common.errors import GuardError
from guard.fence import processes
from guard.fence.exact.git_commands import GitCommand
from guard.judging.verdict import Finding, Verdict
from guard.policy.boundary import Boundary, Ruling
from parsers.effects import Write

MOST_FINDINGS = 200


def is_plain_and_allowed(boundary: Boundary, command: GitCommand) -> bool:
    """The usual case, which one query settles. Git's calls then need no further look, and the wall still holds."""
    target, top = command.plain_target(), boundary.checkouts.top
    lets_move = boundary.policy.allows_branch_moves
    if not target or top != boundary.home or top != command.process.link("cwd"):
        return False
    if command.subcommand == "merge" and not lets_move:
        return False  # if it fails, it rewrites all files that have uncommitted edits
    listing = boundary.machine.git(top, "diff-tree", "-r", "-z", "--name-only", "HEAD", target, "--")
    if listing is None:
        return False
    paths = [f"{top}/{name}" for name in listing.split("\0") if name]
    if lets_move:
        return not any(map(boundary.is_protected, paths))
    return all(boundary.rule(path).is_allowed for path in paths)


def foreseen_refusals(boundary: Boundary, command: GitCommand) -> list[Finding]:
    """Worked out in a child, so that the parsers and git's trees do not stay in the supervisor's memory."""
    text = shlex.join(["git", *command.global_options, command.subcommand, *command.arguments])
    cwd = command.process.link("cwd")
    reading, writing = os.pipe()
    child = processes.fork(lambda: _send_refusals(boundary, text, cwd, writing))
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    if os.waitpid(child, 0)[1] != 0:
        raise GuardError(f"what `git {command.subcommand}` would write could not be worked out")
    findings = []
    for write_fields, is_branch_move, ruling_fields in marshal.loads(data):
        write = Write(*write_fields)
        write.is_branch_move = is_branch_move
        findings.append(Finding(write, Ruling(False, *ruling_fields)))
    return findings


def _send_refusals(boundary: Boundary, text: str, cwd: str, descriptor: int) -> int:
    from guard.judging.judge import judge_effects
    from parsers.analysis import analyse_command

    found = analyse_command(text, cwd, boundary.machine)
    verdict = judge_effects(boundary, found, Verdict(), lets_branches_move=boundary.policy.allows_branch_moves)
    rows = []
    for finding in verdict.refused[:MOST_FINDINGS]:
        write, ruling = finding.write, finding.ruling
        write_fields = (write.path, write.action, write.via, write.is_folder)
        rows.append((write_fields, write.is_branch_move, (ruling.rule, ruling.reason, ruling.is_protected)))
    with open(descriptor, "wb") as pipe:
        marshal.dump(rows, pipe)
    return 0
