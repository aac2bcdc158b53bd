import os
import re
import shutil
import subprocess

import pytest

from parsers.analysis import analyse_command
from parsers.machine import Machine
from parsers.shell import Shell
from parsers.text import holes
from tests.needs import need

FILES = "a.txt b.txt c.py d/x.txt d/e/y.txt .h/z.txt .dot n/1.log n/02.log n/30.log"
PROBE = "nl"  # a program that is known to write nothing, and whose place a script takes that logs its arguments


class Probe:
    """Runs a command in which `P` shows the words that it is given, both in a real shell and in ours."""

    def __init__(self, base):
        self.base, self.root = base, base / "project"
        for name in FILES.split():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text("old\n")
        (self.root / "l").symlink_to("d")
        (self.root / "lf").symlink_to("a.txt")
        (base / PROBE).write_text(f"#!/bin/sh\nprintf '%s\\0' \"$@\" . >> '{base}/log'\n")
        (base / PROBE).chmod(0o755)
        (base / "log").touch()
        self.environment = {"HOME": str(base), "PATH": f"{base}:{os.environ['PATH']}", "LC_ALL": "C"}

    def effects(self, shell, command):
        machine = Machine(self.environment)
        return analyse_command(re.sub(r"\bP(?= )", PROBE, command), str(self.root), machine, shells=[Shell(shell)])

    def predicted(self, shell, command):
        effects = self.effects(shell, command)
        assert [item.text for item in effects.unresolved] == []
        calls = [[*run.arguments, "."] for run in effects.runs if run.name == PROBE]
        return [word if holes.is_known(word) else f"<{holes.display(word)}>" for call in calls for word in call]

    def real(self, shell, command):
        argv = [need(shutil.which(shell), shell), "-c", re.sub(r"\bP(?= )", PROBE, command)]
        subprocess.run(argv, cwd=self.root, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True)
        return (self.base / "log").read_text().split("\0")[:-1]


@pytest.fixture
def probe(tmp_path):
    return Probe(tmp_path.resolve())
