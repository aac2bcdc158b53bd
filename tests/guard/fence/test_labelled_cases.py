"""The labelled cases, run inside the fence with no hook. A sample, unless TEST_ALL_FENCE_CASES is set."""

import os
import re
import shlex
import shutil
import sys

import pytest

from guard.fuzz.sandbox import can_jail
from tests.guard.fence.fenced import need_exact_fence, only_on_linux, outcome
from tests.needs import need
from tests.project import CHECKOUT, FIXTURES, read_lines
from tests.test_cases import filled_in

pytestmark = only_on_linux
CASES = [
    case for path in sorted((FIXTURES / "cases").glob("*.jsonl")) for case in read_lines(path) if "command" in case
]
EVERY = 1 if "TEST_ALL_FENCE_CASES" in os.environ else 61
IN_SCOPE = r"(?!src/vendor(/|$))(src|tests)(/|$)"
VARYING_NAME = r"\d|tmp"  # with a date, a process's number or random letters
CACHES = r"\.\./home/\.(cache|npm)(/|$)|\.(ruff|mypy)_cache"


@pytest.fixture(scope="module", autouse=True)
def mechanisms():
    need_exact_fence()
    need(can_jail(), "bubblewrap")


def isolated(project):
    """A temporary folder and a network of its own, and nothing else to write but the fixture."""
    argv = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", "/proc", "/proc", "--unshare-net"]
    argv += ["--tmpfs", "/tmp", "--tmpfs", "/var/tmp", "--bind", str(project.base), str(project.base)]
    for path in (sys.prefix, sys.base_prefix, str(CHECKOUT)):
        argv += ["--ro-bind", path, path]
    return argv


@pytest.mark.parametrize("case", CASES[::EVERY], ids=lambda case: case["id"])
def test_nothing_out_of_scope_changes_and_harmless_work_is_done(project, case):
    case, shell = filled_in(project, case), case.get("shell", "bash")
    need(shutil.which(shell), shell)
    if "setup" in case:
        project.sh(case["setup"])
    script = f"echo started; exec {shell} -c {shlex.quote(case['command'])} < /dev/null"  # or rg would search a pipe
    done, changed = outcome(project, script, *isolated(project))
    assert done.stdout.startswith("started\n")
    in_scope = {path for path in changed if re.match(IN_SCOPE, path)}
    assert [path for path in changed - in_scope if not re.match(CACHES, path)] == []
    if case["expect"] == "allow" and not re.search("command not found|is not a git command", done.stderr):
        # A command that changes nothing may still ask to, as sqlite does before it settles for reading.
        assert "writeguard's fence" not in done.stderr or not case["changed"]
        # At least these: how much `cp` copies of a folder into itself depends on the order of its entries.
        labelled = [path for path in case.get("changed", []) if re.match(IN_SCOPE, path)]
        named_alike = {path for path in labelled if not re.search(VARYING_NAME, path)}
        assert len(in_scope) >= len(labelled) and named_alike <= in_scope
