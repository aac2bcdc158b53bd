"""Run a command of writeguard's in this process, which spares a start of Python."""

import contextlib
from types import SimpleNamespace

from click.testing import CliRunner

from guard.cli.main import cli


def run(project, *arguments, cwd="."):
    with contextlib.chdir(project.root / cwd):
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    return SimpleNamespace(status=result.exit_code, text=result.output)
