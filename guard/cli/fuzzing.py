"""fuzz."""

import json
import random
import shutil
import sys
from importlib.util import find_spec

import click

from guard.cli.common import command, progress_bar, show
from guard.errors import GuardError
from parsers.shell.shells import Shell


@command("writeguard fuzz --examples 2000 --seed 1\nwriteguard fuzz --shell zsh")
@click.option("--examples", type=click.IntRange(min=1), default=500, show_default=True, help="How many commands.")
@click.option("--seed", type=int, help="Repeats an earlier run. By default, a random one.")
@click.option("--shell", type=click.Choice(["bash", "zsh"]), default="bash", show_default=True, help="Which runs them.")
def fuzz(examples: int, seed: int | None, shell: str) -> None:
    """Run generated commands under a real shell in a throw-away folder, and compare with what was predicted.

    Exits 1 on a miss, which is shrunk and printed as a fixture.
    """
    if find_spec("hypothesis") is None:
        raise GuardError("fuzz needs hypothesis; install writeguard with its `fuzz` extra")
    if shutil.which(shell) is None:
        raise GuardError(f"fuzz needs {shell}, which is not on the PATH")
    from guard.fuzz.campaign import run_campaign

    seed = random.randrange(10**6) if seed is None else seed
    with progress_bar(examples, "Fuzzing") as bar:
        results = run_campaign(examples, seed, lambda: bar.update(1), Shell(shell))
    show(results.table())
    click.echo(
        f"\n{results.total:,} examples with seed {seed}, {'inside' if results.is_jailed else 'without'} bubblewrap."
    )
    if results.failure:
        click.echo(f"{results.failure.complaint}. As a fixture:")
        click.echo(json.dumps(results.failure.as_fixture()))
    sys.exit(int(results.failure is not None))
