"""init."""

import os
from pathlib import Path

import click

from guard.cli.common import command, current_boundary
from guard.cli.setting_up import chosen_reach, install_hook, where_options
from guard.errors import GuardError
from guard.policy.model import POLICY_FILE, Policy, nearest_holding
from guard.setup import starter
from guard.text import printable


@command("writeguard init src tests")
@click.argument("patterns", nargs=-1)
@where_options
def init(patterns: tuple[str, ...], agent: str, shared: bool, user: bool, fence: bool) -> None:
    """Write a policy that allows PATTERNS, and install the hook.

    The policy goes at the top of the repository, or here if there is none. Without PATTERNS, the folders that hold
    source code are proposed. An existing policy is never overwritten.
    """
    cwd, reach = Path.cwd(), chosen_reach(shared, user)
    top = nearest_holding(str(cwd), ".git")
    root = Path(top) if top and top != os.path.realpath(Path.home()) and not (cwd / POLICY_FILE).exists() else cwd
    path = root / POLICY_FILE
    if os.path.lexists(path):
        if patterns:
            raise GuardError(f"{path} already exists and was left as it is; edit it, or run `writeguard install`")
        click.echo(f"Kept the existing {printable(str(path))}.")
    else:
        chosen = [starter.anchored(word, root, cwd) for word in patterns] or starter.proposed_patterns(root)
        source = starter.starter_policy(root, list(dict.fromkeys(chosen))).encode()
        Policy(str(root), source)
        with path.open("xb") as file:
            file.write(source)
        click.echo(
            f"Wrote {printable(str(path))}"
            + ("." if patterns else ", with patterns proposed from the repository; please read it.")
        )
    click.echo(f"Writable: {printable(current_boundary().writable())}")
    install_hook(agent, reach, str(root), fence)
