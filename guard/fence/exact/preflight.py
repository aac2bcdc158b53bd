"""Ask the hook's judge about a git command that has just started, so that it is refused whole and not halfway."""

from __future__ import annotations

import marshal
import os
import shlex

from guard.clients.registry import client_named
from guard.common import GuardError
from guard.fence import processes
from guard.fence.exact.git_commands import GitCommand
from guard.judging import Finding, Verdict
from guard.policy.boundary import Boundary
from guard.policy.patterns import Ruling
from parsers.effects import Write

MOST_FINDINGS = 200


def allowed_plain_move(boundary: Boundary, command: GitCommand) -> list[str] | None:
    """The usual case, which one query settles: the files of a move that may change them all. None for any other."""
    target, top = command.line.plain_target, boundary.checkouts.top
    lets_move = boundary.policy.allows_branch_moves
    if not target or top != boundary.home or top != command.process.link("cwd") or boundary.policy.is_open:
        return None
    if command.line.subcommand == "merge" and not lets_move:
        return None  # if it fails, it rewrites all files that have uncommitted edits
    listing = boundary.machine.git(top, "diff-tree", "-r", "-z", "--name-status", "HEAD", target, "--")
    if listing is None:
        return None
    fields = listing.split("\0")
    statuses = {f"{top}/{name}": status for status, name in zip(fields[::2], fields[1::2], strict=False)}
    if any(status == "A" and os.path.lexists(path) for path, status in statuses.items()):
        return None  # git overwrites an ignored file without a word, and that is no part of a move
    if lets_move:
        return None if any(map(boundary.is_protected, statuses)) else list(statuses)
    return list(statuses) if all(boundary.rule(path).is_allowed for path in statuses) else None


def foreseen_findings(boundary: Boundary, command: GitCommand, client: str, arguments: list[str]) -> list[Finding]:
    """What the judge refuses, and the protected files that it lets the command change.

    `arguments` follow the subcommand. The judge runs in a child, so that the parsers and git's trees do not stay in
    the supervisor's memory.
    """
    line = command.line
    text = shlex.join(["git", *line.words_before_subcommand(), line.subcommand, *arguments])
    cwd = command.process.link("cwd")
    reading, writing = os.pipe()
    child = processes.fork(lambda: _send_findings(boundary, text, cwd, client, writing))
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    if os.waitpid(child, 0)[1] != 0:
        raise GuardError(f"what `git {line.subcommand}` would write could not be worked out")
    findings = []
    for write_fields, is_branch_move, ruling_fields, mode in marshal.loads(data):
        finding = Finding(Write(*write_fields), Ruling(*ruling_fields))
        finding.write.is_branch_move, finding.ruling.mode = is_branch_move, mode
        findings.append(finding)
    return findings


def _send_findings(boundary: Boundary, text: str, cwd: str, client: str, descriptor: int) -> int:
    from guard.judging.judge import judge_effects
    from parsers.analysis import analyse_command

    found = analyse_command(text, cwd, boundary.machine)
    lets_move, named = boundary.policy.allows_branch_moves, client_named(client) if client else None
    verdict = judge_effects(boundary, found, Verdict(), lets_branches_move=lets_move, client=named)
    passed = [finding for finding in verdict.findings if finding.ruling.is_allowed]
    protected = [finding for finding in passed if boundary.rule(finding.write.path).is_protected]
    rows = []
    for finding in (*verdict.refused[:MOST_FINDINGS], *protected):
        write, ruling = finding.write, finding.ruling
        write_fields = (write.path, write.action, write.via, write.is_folder)
        ruling_fields = (ruling.is_allowed, ruling.rule, ruling.reason, ruling.is_protected)
        rows.append((write_fields, write.is_branch_move, ruling_fields, ruling.mode))
    with open(descriptor, "wb") as pipe:
        marshal.dump(rows, pipe)
    return 0
