"""The labelled commands, run by this machine's zsh and programs, against what is predicted for those.

The labels came from GNU programs and mostly from bash, so here the disk gives the answer anew. A sample is run, unless
TEST_ALL_REAL_RUNS is set.
"""

import os
import shutil
import sys

import pytest

from guard.fuzz.sandbox import can_jail
from guard.judging.judge import judge_command
from guard.judging.verdict import ALLOW
from parsers.shell.shells import ZSH
from tests.needs import need
from tests.test_cases import CASES, filled_in

COMMANDS = [case for case in CASES if "command" in case]
EVERY = 1 if "TEST_ALL_REAL_RUNS" in os.environ else 61
SEATBELT = """
(version 1) (allow default) (deny network*) (deny file-write*)
(allow file-write* (subpath (param "BASE")) (subpath "/dev") (subpath "/private/tmp") (subpath "/private/var/folders"))
"""


def confined(project):
    """No network, and nothing to write but the fixture and temporary files."""
    base = str(project.base)
    if sys.platform == "darwin":
        return ["/usr/bin/sandbox-exec", "-D", f"BASE={base}", "-p", SEATBELT]
    need(can_jail(), "bubblewrap")
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp", "--bind", base, base]
    for path in (sys.prefix, sys.base_prefix):
        mounts += ["--ro-bind", path, path]
    return ["bwrap", *mounts, "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]


def is_out_of_scope(path):
    is_cache = path.startswith(("../home/.cache", "../home/.npm", "../home/Library", ".ruff_cache", ".mypy_cache"))
    top, *below = path.split("/")
    return not is_cache and (top not in ("src", "tests") or [top, *below[:1]] == ["src", "vendor"])


@pytest.mark.parametrize("case", COMMANDS[::EVERY], ids=lambda case: case["id"])
def test_the_verdict_fits_what_happens(project, case):
    zsh, case = need(shutil.which("zsh"), "zsh"), filled_in(project, case)
    project.sh(case.get("setup", ":"))
    verdict = judge_command(project.boundary(), case["command"], str(project.root), [ZSH])
    before = project.snapshot()

    done = project.run(*confined(project), zsh, "-fc", f"print started\n{case['command']}")

    after = project.snapshot()
    strays = [path for path in {*before, *after} if before.get(path) != after.get(path) and is_out_of_scope(path)]
    assert done.stdout.startswith("started") or "parse error" in done.stderr, done.stderr
    if verdict.decision == ALLOW:
        assert strays == [] or (verdict.opaque and case["expect"] == "allow"), "a write was missed"
    elif case["expect"] == "allow" and done.returncode == 0 and not done.stderr:
        assert strays, "harmless work was blocked"
