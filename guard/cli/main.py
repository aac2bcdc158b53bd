"""The `writeguard` command."""

import io
import signal
import sys

import click

from guard import __version__
from guard.cli import (
    adopting,
    auditing,
    checking,
    diffing,
    fencing,
    fuzzing,
    granting,
    initialising,
    launching,
    replaying,
    restoring,
    scoping,
    setting_up,
)

_EPILOG = """\b
Example:
  writeguard init src tests

\b
Shell completion (also zsh_source, fish_source):
  eval "$(_WRITEGUARD_COMPLETE=bash_source writeguard)"
"""


@click.group(epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="writeguard", message="%(prog)s %(version)s")
def cli() -> None:
    """Stop a coding agent from writing outside its allowed scope."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when the reader of a pipe has gone
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


for subcommand in (
    initialising.init,
    setting_up.install,
    setting_up.uninstall,
    setting_up.validate,
    setting_up.doctor,
    checking.check,
    checking.hook,
    granting.grant,
    adopting.adopt,
    scoping.scope,
    auditing.log,
    auditing.report,
    replaying.replay,
    launching.launch,
    launching.status,
    fencing.run,
    diffing.diff,
    restoring.restore,
    fuzzing.fuzz,
):
    cli.add_command(subcommand)
