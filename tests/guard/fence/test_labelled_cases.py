"""The labelled cases, run inside the fence with no hook. A sample, unless TEST_ALL_FENCE_CASES is set."""

import os
import re
import sys

import pytest

from guard.fuzz.sandbox import can_jail
from tests.guard.fence.fenced import need_exact_fence, only_on_linux, outcome
from tests.needs import need
from tests.project import CHECKOUT, FIXTURES, read_lines

pytestmark = only_on_linux
CASES = [
    case
    for path in sorted((FIXTURES / "cases").glob("*.jsonl"))
    for case in read_lines(path)
    if "command" in case and path.stem != "zsh"
]
EVERY = 1 if "TEST_ALL_FENCE_CASES" in os.environ else 37
IN_SCOPE = r"(?!src/vendor(/|$))(src|tests)(/|$)"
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
    command = case["command"].replace("@ROOT@", str(project.root))
    done, changed = outcome(project, f"echo started\n{command}", *isolated(project))
    assert done.stdout.startswith("started\n")
    in_scope = {path for path in changed if re.match(IN_SCOPE, path)}
    assert [path for path in changed - in_scope if not re.match(CACHES, path)] == []
    if case["expect"] == "allow":
        assert "writeguard's fence" not in done.stderr
        # At least these: how much `cp` copies of a folder into itself depends on the order of its entries.
        labelled = [path for path in case.get("changed", []) if re.match(IN_SCOPE, path)]
        named_alike = {path for path in labelled if "tmp." not in path and "log-" not in path}
        assert len(in_scope) >= len(labelled) and named_alike <= in_scope
