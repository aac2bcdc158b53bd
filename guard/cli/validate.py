"""`writeguard validate`."""

import os
import sys

import click

from guard.cli.common import coloured, command
from guard.common.text import counted, printable
from guard.policy.model import find_root, load_policy
from guard.policy.problems import NoPolicy, PolicyError
from guard.setup import validation


@command("writeguard validate")
def validate() -> None:
    """Check the policy against the disk. Exits 0 without errors, 1 with errors, and 2 if the check itself breaks."""
    try:
        policy = load_policy(find_root(os.getcwd()))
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
