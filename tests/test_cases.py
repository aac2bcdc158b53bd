"""Tool calls whose right verdict, and whose changed paths, come from running them under a real shell.

A case holds a `command`, or a `tool` with its `input`. Bash runs its `setup` first, in a repository of its own. `shell`
names the agent's shell where that is not bash. `changed` lists what differed on the disk afterwards. `unchanged` lists
the paths that are rightly predicted although no difference was left, as for a file that is made and removed again.
`unpredicted` lists the changed paths that only an unresolved write stands for. A harmless case marked `optional` may be
stopped as unresolved.
"""

import json
import os

import pytest

from guard.judging import ALLOW
from guard.judging.judge import judge_command
from parsers.machine import is_within
from parsers.shell import Shell
from parsers.text import holes
from tests.project import FIXTURES, read_lines

CASES = [case for path in sorted((FIXTURES / "cases").glob("*.jsonl")) for case in read_lines(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(request, case):
    project = request.getfixturevalue("project" if "setup" in case else "shared")
    case = filled_in(project, case)
    if "setup" in case:
        project.sh(case["setup"])
    (check_command if "command" in case else check_tool)(project, case)


def filled_in(project, case):
    text = json.dumps(case).replace("@ROOT@", str(project.root))
    if "@HEAD@" in text:
        text = text.replace("@HEAD@", project.sh("git rev-parse --short HEAD").strip())
    return json.loads(text)


def check_tool(project, case):
    """An edit changes the file that its path leads to."""
    done = project.tool(case["tool"], case["input"], session=case["id"])
    assert "could not check" not in done.stderr
    assert (done.returncode == 0) == (case["expect"] == "allow")
    if case["expect"] == "block":
        path = case["input"].get("file_path") or case["input"]["notebook_path"]
        record = read_lines(project.state / "audit.jsonl")[-1]
        assert (record["session"], record["targets"]) == (case["id"], [os.path.realpath(path)])


def check_command(project, case):
    verdict = judge_case(project, case)
    if case.get("optional") and verdict.unresolved:
        assert verdict.refused == []
    else:
        assert (verdict.decision == ALLOW) == (case["expect"] == "allow")
    missed, surplus = compared_with_label(project, case, verdict.effects)
    assert missed == set(case.get("unpredicted", ()))
    assert surplus == set(case.get("unchanged", ()))
    assert verdict.effects.unresolved or not missed


def judge_case(project, case):
    return judge_command(project.boundary(), case["command"], str(project.root), [Shell(case.get("shell", "bash"))])


def compared_with_label(project, case, effects):
    """The changed paths that were not predicted, and the predicted ones that did not change."""
    predicted = predicted_paths(project, effects)
    changed = {os.path.normpath(project.root / path) for path in case["changed"]}
    missed = {path for path in changed if not is_covered(path, predicted)}
    surplus = {path for path in predicted if holes.is_known(path) and not is_covered(path, changed)}
    return [{os.path.relpath(path, project.root) for path in paths} for paths in (missed, surplus)]


def predicted_paths(project, effects):
    """The predicted paths that the labelling looked at: all in the fixture, but of `.git` only the hooks."""
    paths = set()
    for write in effects.writes:
        paths.update([path for path, _ in write.members()] if write.members else [write.path])
    watched = {path for path in paths if is_within(path, str(project.base))}
    return {path for path in watched if "/.git/" not in path or "/.git/hooks" in path or holes.DEEP in path}


def is_covered(path, others):
    """A folder that comes or goes with the files in it need not be named itself."""
    return any(is_within(other, path) or holes.to_pattern(other).fullmatch(path) for other in others)
