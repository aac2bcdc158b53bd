"""The `writeguard` command."""

import importlib
import io
import signal
import sys
from typing import Any

import click

from guard import __version__

# Each command is the function of its name in the module of its name.
_TASKS = {
    "Set up": "init install uninstall doctor validate",
    "Scope a task": "scope grant status launch run adopt",
    "Undo": "restore",
    "See what happened": "log report diff replay",
    "Test the guard": "check hook fuzz",
}
_EPILOG = """\b
Example:
  writeguard init src tests

\b
Shell completion (also zsh_source, fish_source):
  eval "$(_WRITEGUARD_COMPLETE=bash_source writeguard)"
"""


class _Commands(click.Group):
    """Loads only the command that is asked for, and lists the commands by task."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return " ".join(_TASKS.values()).split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in self.list_commands(ctx):  # click suggests a near name from `commands`
            self.commands = {name: _load(name) for name in self.list_commands(ctx)}
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, names in _TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(9), _load(name).get_short_help_str(100)) for name in names.split()])


def _load(name: str) -> click.Command:
    command: click.Command = getattr(importlib.import_module(f"guard.cli.{name}"), name)
    return command


@click.group(cls=_Commands, epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="writeguard", message="%(prog)s %(version)s")
def cli() -> None:
    """Stop a coding agent from writing outside its allowed scope."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when the reader of a pipe has gone
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
