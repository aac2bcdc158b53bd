"""`writeguard validate`."""

import json
import os
import sys

import click

from guard.cli.common import coloured, command, show
from guard.common.text import counted, printable
from guard.policy import NoPolicy, PolicyError
from guard.policy.json_schema import json_schema
from guard.policy.model import find_root, load_policy, open_policy
from guard.setup import validation
from guard.setup.full_policy import full_policy


@command("writeguard validate")
@click.option("--full", is_flag=True, help="First print every rule in force, with its line, preset or baseline.")
@click.option("--schema", is_flag=True, help="Only print the policy's JSON Schema, for an editor.")
def validate(full: bool, schema: bool) -> None:
    """Check the policy against the disk. Exits 0 without errors, 1 with errors, and 2 if the check itself breaks."""
    if schema:
        click.echo(json.dumps(json_schema(), indent=2))
        return
    try:
        open_policy(os.getcwd())  # checks the baselines, outside a project too
        policy = load_policy(find_root(os.getcwd()))
        if full:
            show(map(printable, full_policy(policy)))
        problems = [(p.level, f"{policy.path}:{p.line}: {p.message}") for p in validation.validate(policy)]
    except (PolicyError, NoPolicy) as error:
        problems = [(validation.ERROR, line) for line in str(error).split("\n")]
    for level, message in problems:
        click.echo(f"{coloured(level, 'red' if level == validation.ERROR else 'yellow')}: {printable(message)}")
    errors = [level for level, _ in problems].count(validation.ERROR)
    if problems:
        click.echo(f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}.")
    else:
        click.echo("The policy is valid.")
    sys.exit(1 if errors else 0)
