"""`writeguard launch`."""

import os
import shutil
import sys

import click

from guard.cli.common import command, current_boundary
from guard.cli.scope import scope_names
from guard.common import GuardError, environment
from guard.common.text import printable
from guard.conversation.void_pins import voided
from guard.fence.coverage import check_fence_works
from guard.fence.proof import guard_command
from guard.setup.launch.client_run import guarded_run
from guard.setup.launch.process import run_client
from guard.setup.launch.scope import launch_for
from guard.setup.launch.summary import Summary
from guard.state import LAUNCH_VARIABLE, launches

_NEVER_CALLED = (
    "writeguard: the client never called the hook. If it did any work, that was not guarded; "
    "some clients skip hooks in a folder that you have not trusted."
)


@command(
    "writeguard launch --scope packages/ui -- claude\n"
    'writeguard launch --allow docs --fail-on-stop -- claude -p "update the guide"',
    context_settings={"allow_interspersed_args": False},
)
@click.option("--allow", "allowed", metavar="PATTERN", multiple=True, help="Leave this writable. May be repeated.")
@click.option(
    "--scope",
    "scopes",
    metavar="NAME",
    multiple=True,
    shell_complete=scope_names,
    help="Pin this scope, package or path. May be repeated.",
)
@click.option(
    "--fence/--no-fence",
    default=None,
    help="Have the kernel stop what other programs write. By default, on where the exact fence works.",
)
@click.option(
    "--fail-on-stop",
    is_flag=True,
    help="Exit 1 if anything was stopped or changed out of scope, or if the client never called the hook.",
)
@click.argument("argv", metavar="-- CLIENT [ARG]...", nargs=-1, required=True)
def launch(
    allowed: tuple[str, ...], scopes: tuple[str, ...], fence: bool | None, fail_on_stop: bool, argv: tuple[str, ...]
) -> None:
    """Guard one run of a client. It needs no policy file, only narrows one, and leaves nothing in the repository.

    Exits with the client's status, or with 2 if it cannot be guarded; it has then not been started.
    """
    planned = launch_for(os.getcwd(), allowed, scopes)
    folder, variables = launches.launch_folder(planned.identity), {LAUNCH_VARIABLE: planned.identity}
    launches.save(planned)
    try:
        with guarded_run(list(argv), folder, fence, variables) as run:
            if shutil.which(run.argv[0]) is None:
                raise GuardError(f"{run.argv[0]} is not installed, or not on the PATH")
            environment.within({**os.environ, **variables}, _announce)
            if fence:
                check_fence_works()
            if run.fence_obstacle:
                click.echo(printable(f"writeguard: the fence is off: {run.fence_obstacle}."), err=True)
            outer_fence = [*guard_command(), "run", "--whole-client", run.client, "--"] if run.needs_outer_fence else []
            exit_status = run_client([*outer_fence, *run.argv], run.variables)
        has_heard = launches.has_heard(planned.identity)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    summary = Summary(planned.identity)
    click.echo("\n".join(summary.lines()), err=True)
    if not has_heard:
        click.echo(_NEVER_CALLED, err=True)
    has_strayed = summary.has_strayed or not has_heard
    sys.exit(exit_status or int(fail_on_stop and has_strayed))


def _announce() -> None:
    boundary = current_boundary()
    click.echo(printable(f"writeguard: guarding this run. Writable: {boundary.writable()}"), err=True)
    for name in boundary.pinned or ():
        if name in boundary.policy.scopes and (problem := voided(boundary.policy, boundary.policy.scopes[name])):
            click.echo(printable(f"writeguard: {problem}."), err=True)
