"""The `writeguard` command."""

import importlib
import io
import sys
from collections import UserDict
from typing import Any

import click

from guard import __version__

# Each command is the function of its name in the module of its name.
_TASKS = {
    "Set up": "init install uninstall doctor validate",
    "Scope a task": "scope grant request pause status launch run adopt",
    "Undo": "undo restore",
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


class _Commands(UserDict[str, Any]):
    """Loads only the command that is asked for."""

    def __getitem__(self, name: str) -> Any:
        super().__getitem__(name)  # raises for an unknown name
        return getattr(importlib.import_module(f"guard.cli.{name}"), name)


class _GroupedByTask(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, names in _TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(n.ljust(9), self.commands[n].get_short_help_str(120)) for n in names.split()])


@click.group(
    cls=_GroupedByTask,
    commands=_Commands(dict.fromkeys(" ".join(_TASKS.values()).split())),
    epilog=_EPILOG,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="writeguard", message="%(prog)s %(version)s")
def cli() -> None:
    """Keep a coding agent within its scope, and undo whatever it did."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
