"""`writeguard adopt`."""

import os

import click

from guard.audit.records import record_change
from guard.cli.common import command, current_boundary, show, warn_of
from guard.common.checkouts import Checkouts
from guard.common.text import printable
from guard.policy import POLICY_FILE, NoPolicy
from guard.policy.kept_policy import Keeper
from guard.state.store import DamagedState


@command("writeguard adopt")
def adopt() -> None:
    """Put this branch's policy in force, in place of the one that was kept across an agent's branch move."""
    checkouts = Checkouts(os.path.realpath(os.getcwd()))
    try:
        folders = Keeper(checkouts).adopt()
    except DamagedState as error:
        os.unlink(error.path)
        click.echo("The record of kept policies was damaged, and has been reset.")
        folders = [checkouts.top]
    if not folders:
        click.echo("No earlier policy is kept here: the file is the one in force.")
        return
    for folder in folders:
        warn_of(record_change(folder, "scope", "the user adopted the branch's policy"))
    show(f"The earlier policy is no longer kept in {printable(folder)}." for folder in folders)
    try:
        click.echo(f"Writable: {printable(current_boundary().writable())}")
    except NoPolicy:
        click.echo(f"This branch has no {POLICY_FILE}; `writeguard init` makes one.")
