"""check and hook."""

import gc
import json
import os
import sys

import click

from guard import entry
from guard.agents.event import BEFORE_TOOL, Event, encodable
from guard.cli.common import coloured, command, current_boundary, show
from guard.judging import message
from guard.judging.judge import judge_command, judge_edit
from guard.judging.verdict import ALLOW, DENY, Verdict
from guard.policy.boundary import Boundary
from guard.text import printable
from parsers import effects
from parsers.effects import Unresolved

MOST_SHOWN = 20


@command("writeguard check 'sed -i s/a/b/ docs/guide.md'\nwriteguard check --path docs/guide.md")
@click.argument("shell_command", metavar="[COMMAND]", required=False)
@click.option("--path", "paths", multiple=True, type=click.Path(), help="Judge an edit of this file. May be repeated.")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@click.option("--batch", is_flag=True, help='Read {"command": ...} lines, and print one JSON verdict for each.')
def check(shell_command: str | None, paths: tuple[str, ...], as_json: bool, batch: bool) -> None:
    """Give the hook's verdict, explained. Nothing is run or logged.

    Exits 0 if the call is allowed, 1 if it is not, and 2 on an error. With --batch, the harshest of these.
    """
    if (shell_command is not None) + bool(paths) + batch != 1:
        raise click.UsageError("give one COMMAND in quotes, or --path, or --batch")
    boundary, cwd = current_boundary(), os.getcwd()
    if batch:
        sys.exit(_check_batch(boundary, cwd))
    if shell_command is not None:
        verdict = judge_command(boundary, shell_command, cwd)
    else:
        event = Event(BEFORE_TOOL, {}, "", cwd)
        event.tool = "Edit"
        event.writes(*paths)
        assert event.edit is not None
        verdict = judge_edit(boundary, event.edit, cwd, event.tool)
    if as_json:
        click.echo(json.dumps(verdict.as_json()))
    elif verdict.decision == ALLOW:
        click.echo(
            coloured("Allowed.", "green") + " It writes nothing." * (not verdict.findings and not verdict.opaque)
        )
        show(message.describe(boundary, finding) for finding in verdict.findings[:MOST_SHOWN])
        show([f"  and {len(verdict.findings) - MOST_SHOWN:,} more"] * (len(verdict.findings) > MOST_SHOWN))
        show(
            f"  {printable(name)}  is opaque: what it writes is left to the fence and the diff check"
            for name in verdict.opaque
        )
    else:
        click.echo(message.explain(boundary, verdict))
    sys.exit(int(verdict.decision != ALLOW))


def _check_batch(boundary: Boundary, cwd: str) -> int:
    status = 0
    gc.freeze()  # or each collection would go through all the loaded modules
    for number, line in enumerate(sys.stdin.buffer, start=1):
        if not line.strip():
            continue
        try:
            request = json.loads(line)
            if not isinstance(request, dict) or not isinstance(request.get("command"), str):
                raise ValueError('it is not an object with a "command" string')
            verdict = judge_command(boundary, encodable(request["command"]), cwd)
            status = max(status, verdict.decision != ALLOW)
        except Exception as error:  # one answer for each line, whatever happens
            verdict, status = Verdict(), 2
            verdict.raise_to(DENY)
            verdict.unresolved = [Unresolved(effects.INTERNAL, f"line {number}: {error!r}")]
        print(json.dumps(verdict.as_json()), flush=True)
    return int(status)


@command("writeguard hook < event.json")
@click.option("--agent", metavar="NAME", expose_value=False, help="The client whose settings hold this entry.")
@click.option("--user", is_flag=True, expose_value=False, help="Leave a project that has no policy alone.")
def hook() -> None:
    """Answer one client event from standard input. Exits 2 to block."""
    entry.hook()
