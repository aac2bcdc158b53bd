"""`writeguard check`."""

import gc
import json
import os
import sys
from collections.abc import Callable

import click

from guard.changes.losses import judge_losses
from guard.cli.common import coloured, command, current_boundary, show
from guard.clients.event import encodable
from guard.common.text import printable
from guard.conversation.pins import pinned_scopes
from guard.fence.verdict import given_the_fence
from guard.judging import ALLOW, DENY, Verdict, message
from guard.judging.edits import judge_paths
from guard.judging.judge import judge_command
from guard.policy.boundary import Boundary
from guard.policy.model import Policy
from parsers import effects
from parsers.effects import Unresolved
from parsers.machine import PLATFORMS, Machine
from parsers.shell import EITHER, Shell

MOST_SHOWN = 20
ALLOWED, REFUSED, ERROR = 0, 1, 2  # exit statuses


@command(
    "writeguard check 'sed -i s/a/b/ docs/guide.md'\n"
    "writeguard check --path docs/guide.md\n"
    "writeguard check --shell zsh --platform macos 'rm **/*.tmp'"
)
@click.argument("shell_command", metavar="[COMMAND]", required=False)
@click.option("--path", "paths", multiple=True, type=click.Path(), help="Judge an edit of this file. May be repeated.")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@click.option("--batch", is_flag=True, help='Read {"command": ...} lines, and print one JSON verdict for each.')
@click.option(
    "--shell",
    "shells",
    multiple=True,
    type=click.Choice([shell.name for shell in EITHER]),
    default=["bash"],
    help="Read the command as this shell does; bash by default. Given twice, both readings count.",
)
@click.option(
    "--platform",
    type=click.Choice(PLATFORMS),
    help="Judge with this system's programs and its usual disk; this machine's by default.",
)
def check(
    shell_command: str | None,
    paths: tuple[str, ...],
    as_json: bool,
    batch: bool,
    shells: tuple[str, ...],
    platform: str | None,
) -> None:
    """Give the hook's verdict, explained. Nothing is run or logged, and all unsaved work counts as the user's.

    Exits 0 if the call is allowed, 1 if it is not, and 2 on an error. With --batch, the harshest of these.
    """
    if [shell_command is not None, bool(paths), batch].count(True) != 1:
        raise click.UsageError("give one COMMAND in quotes, or --path, or --batch")
    boundary, cwd = _boundary_on(platform), os.getcwd()

    def judge(text: str) -> Verdict:
        verdict = judge_command(boundary, text, cwd, [Shell(name) for name in shells], platform=platform)
        if not platform:
            verdict = given_the_fence(boundary, text, verdict, has_prefix=False)
        return judge_losses(boundary, verdict, cwd)

    if batch:
        sys.exit(_check_batch(judge))
    verdict = judge_paths(boundary, paths, cwd) if shell_command is None else judge(shell_command)
    if as_json:
        click.echo(json.dumps(verdict.as_json()))
    elif verdict.decision == ALLOW:
        _show_allowed(boundary, verdict)
    else:
        click.echo(message.explain(boundary, verdict))
    sys.exit(_exit_status(verdict))


def _boundary_on(platform: str | None) -> Boundary:
    """Where that platform's disk folds case, so do the policy's patterns."""
    boundary = current_boundary()
    if platform is None:
        return boundary
    policy = boundary.policy
    machine = Machine(boundary.machine.environment, boundary.machine.cache_folder, platform)
    as_there = Policy(policy.root, policy.source, machine.folds_case(policy.path), policy.is_kept)
    boundary = Boundary(as_there, os.getcwd(), pinned_scopes(as_there))
    boundary.machine = machine
    return boundary


def _exit_status(verdict: Verdict) -> int:
    return ALLOWED if verdict.decision == ALLOW else REFUSED


def _show_allowed(boundary: Boundary, verdict: Verdict) -> None:
    remark = "" if verdict.findings or verdict.may_change_files else " It writes nothing."
    click.echo(coloured("Allowed.", "green") + remark)
    show(message.describe(boundary, finding) for finding in verdict.findings[:MOST_SHOWN])
    if len(verdict.findings) > MOST_SHOWN:
        show([f"  and {len(verdict.findings) - MOST_SHOWN:,} more"])
    for step in verdict.effects.git:
        if step.changes:
            show([f"  `{printable(step.via)}` changes the repository's {step.changes}"])
    show(f"  {notice}" for notice in verdict.notices)
    for name in verdict.opaque:
        show([f"  {printable(name)}  is opaque: what it writes is left to the fence and the diff check"])


def _check_batch(judge: Callable[[str], Verdict]) -> int:
    status = ALLOWED
    gc.freeze()  # or each collection would go through all the loaded modules
    gc.set_threshold(10_000)  # and one would start within most commands
    for number, line in enumerate(sys.stdin.buffer, start=1):
        if not line.strip():
            continue
        try:
            verdict = judge(_command_in(line))
            status = max(status, _exit_status(verdict))
        except Exception as error:  # one answer for each line, whatever happens
            verdict, status = Verdict(), ERROR
            verdict.raise_to(DENY)
            verdict.unresolved = [Unresolved(effects.INTERNAL, f"line {number}: {error!r}")]
        print(json.dumps(verdict.as_json()), flush=True)
    return status


def _command_in(line: bytes) -> str:
    request = json.loads(line)
    if not isinstance(request, dict) or not isinstance(request.get("command"), str):
        raise ValueError('it is not an object with a "command" string')
    return encodable(request["command"])
