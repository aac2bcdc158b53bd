"""`writeguard fuzz`."""

import json
import os
import random
import shutil
import sys
from importlib.util import find_spec

import click

from guard.cli.common import command, progress_bar, show
from guard.common import GuardError
from parsers.shell import Shell

LONGEST_SHORT_RUN = 1000  # examples


@command("writeguard fuzz --examples 20000 --seed 1\nwriteguard fuzz --shell zsh\nwriteguard fuzz --fence")
@click.option("--examples", type=click.IntRange(min=1), default=500, show_default=True, help="How many commands.")
@click.option("--seed", type=int, help="Repeats an earlier run. By default, a random one.")
@click.option("--shell", type=click.Choice(["bash", "zsh"]), default="bash", show_default=True, help="Which runs them.")
@click.option(
    "--shrink/--no-shrink",
    default=None,
    help=f"Stop at the first miss and shrink it. The default for up to {LONGEST_SHORT_RUN:,} examples.",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), help="Processes for a run that does not shrink. By default, one a core."
)
@click.option("--fence", is_flag=True, help="Run them in the fence under generated policies, and check what changed.")
def fuzz(examples: int, seed: int | None, shell: str, shrink: bool | None, jobs: int | None, fence: bool) -> None:
    """Run generated commands under a real shell in a throw-away folder, and compare with what was predicted.

    With --fence, nothing out of scope may change, and a harmless command must do all its work.
    Exits 1 on a miss, or if an analysis takes over a second. Each is printed as a fixture, the shortest last.
    """
    if find_spec("hypothesis") is None:
        raise GuardError("fuzz needs hypothesis; install writeguard with its `fuzz` extra")
    if shutil.which(shell) is None:
        raise GuardError(f"fuzz needs {shell}, which is not on the PATH")
    from guard.fuzz import campaign, constructs, sandbox
    from guard.fuzz.fence import plans as fence_plans
    from guard.fuzz.zsh import commands as zsh_commands

    if seed is None:
        seed = random.randrange(10**6)
    if shrink is None:
        shrink = examples <= LONGEST_SHORT_RUN
    strategy = zsh_commands.examples if shell == "zsh" else constructs.families
    plan = campaign.Plan(examples, seed, Shell(shell), sandbox.can_jail(), strategy)
    if fence:
        plan = fence_plans.in_fence(plan)
    with progress_bar(examples, "Fuzzing") as bar:
        if shrink:
            results = campaign.run_until_failure(plan, bar.update)
        else:
            results = campaign.run_to_end(plan, jobs or os.cpu_count() or 1, bar.update)
    show(results.table(plan.kinds))
    click.echo(
        f"\n{results.total:,} examples with seed {seed}, {'inside' if plan.is_jailed else 'without'} bubblewrap."
    )
    if not fence:
        click.echo(f"{sum(failure.is_slow for failure in results.failures):,} were slow to analyse.")
    if shell == "bash" and (missing := constructs.missing_programs()):
        click.echo(f"Left out, since they are not on the PATH: {', '.join(missing)}.")
    for failure in sorted(results.failures, key=lambda failure: -len(failure.example.command)):
        click.echo(f"{failure.complaint}. As a fixture:")
        click.echo(json.dumps(failure.as_fixture()))
    sys.exit(1 if results.failures else 0)
