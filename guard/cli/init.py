"""`writeguard init`."""

import os
from pathlib import Path

import click

from guard.cli.common import command, current_boundary, show
from guard.cli.install import chosen_reach, install_hook, where_options
from guard.common.checkouts import nearest_holding
from guard.common.errors import GuardError
from guard.common.text import printable
from guard.policy.model import Policy
from guard.policy.problems import POLICY_FILE
from guard.setup import clients_in_use, starter


@command("writeguard init src tests")
@click.argument("patterns", nargs=-1)
@where_options
def init(patterns: tuple[str, ...], agent: str, shared: bool, user: bool, fence: bool) -> None:
    """Write a policy that allows PATTERNS, and install the hook.

    The policy goes at the top of the repository, or here if there is none. Without PATTERNS, it allows the whole
    project but for secrets, CI, vendored code, archives and submodules. An existing policy is never overwritten.
    """
    cwd, reach = Path.cwd(), chosen_reach(shared, user)
    root = _root_for(cwd)
    path = root / POLICY_FILE
    is_proposed = False
    if os.path.lexists(path):
        if patterns:
            raise GuardError(f"{path} already exists and was left as it is; edit it, or run `writeguard install`")
        click.echo(f"Kept the existing {printable(str(path))}.")
    elif patterns:
        chosen = dict.fromkeys(starter.anchored(word, root, cwd) for word in patterns)
        _write_new(path, starter.starter_policy(root, list(chosen)))
        click.echo(f"Wrote {printable(str(path))}.")
    else:
        _write_new(path, starter.proposed_policy(root))
        click.echo(f"Wrote {printable(str(path))}, with patterns proposed from the repository; please read it.")
        is_proposed = True
    click.echo(f"Writable: {printable(current_boundary().writable())}")
    install_hook(agent, reach, str(root), fence)
    show(clients_in_use.advice_for_other_clients(str(root), agent))
    if is_proposed:
        click.echo(starter.NARROWING)


def _root_for(cwd: Path) -> Path:
    """A repository of dotfiles in the home folder is not the project."""
    top = nearest_holding(str(cwd), ".git")
    if top is None or top == os.path.realpath(Path.home()) or (cwd / POLICY_FILE).exists():
        return cwd
    return Path(top)


def _write_new(path: Path, text: str) -> None:
    source = text.encode()
    Policy(str(path.parent), source)  # so that a policy which would block every call is never written
    with path.open("xb") as file:
        file.write(source)
