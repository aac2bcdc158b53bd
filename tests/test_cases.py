"""Tool calls whose right verdict comes from running them under real bash."""

import json

import pytest

from guard.judging.verdict import ALLOW
from tests.project import FIXTURES, read_lines

CASES = [case for path in sorted((FIXTURES / "cases").glob("*.jsonl")) for case in read_lines(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_verdict(shared, case):
    case = json.loads(json.dumps(case).replace("@ROOT@", str(shared.root)))
    if "command" in case:
        is_allowed = shared.judge(case["command"]).decision == ALLOW
    else:
        done = shared.tool(case["tool"], case["input"], session=case["id"])
        assert "could not check" not in done.stderr
        is_allowed = done.returncode == 0
    assert is_allowed == (case["expect"] == "allow")
