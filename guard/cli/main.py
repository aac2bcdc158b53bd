"""The `writeguard` command."""

import importlib
import io
import signal
import sys
from collections import UserDict
from typing import Any

import click

from guard import __version__

# Each command is the function of its name in a module of this package.
_MODULES = {
    "init": "initialising",
    "install": "setting_up",
    "uninstall": "setting_up",
    "validate": "setting_up",
    "doctor": "setting_up",
    "check": "checking",
    "hook": "checking",
    "grant": "granting",
    "adopt": "adopting",
    "scope": "scoping",
    "log": "auditing",
    "report": "auditing",
    "replay": "replaying",
    "launch": "launching",
    "status": "launching",
    "run": "fencing",
    "diff": "diffing",
    "restore": "restoring",
    "fuzz": "fuzzing",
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
        return getattr(importlib.import_module(f"guard.cli.{self.data[name]}"), name)


@click.group(commands=_Commands(_MODULES), epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="writeguard", message="%(prog)s %(version)s")
def cli() -> None:
    """Stop a coding agent from writing outside its allowed scope."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when the reader of a pipe has gone
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
