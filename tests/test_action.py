"""The GitHub Action's check, run as a runner would run it, in a shallow clone."""

import json
import re
import shutil
import sys

import pytest
import yaml

from tests.needs import need
from tests.project import CHECKOUT

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
ODD_NAME = "docs/a,b:c%0A|<b>`x`\n::error::forged.md"


def check(project, change, labels=(), **inputs):
    """The base moves on after the branch has left it. Returns the step's outcome and the job's summary."""
    project.sh("git checkout -qf -b task")
    project.sh(f"{change}; git add -A . ':!notes.txt'; git commit -qm task", ODD_NAME=ODD_NAME)
    project.sh("git checkout -q main; echo later >> README.md; git commit -qam later")
    project.sh('git clone -q --depth 1 --branch task "file://$PWD" ../runner')
    base, head = project.sh("git rev-parse main task").split()
    request = {"base": {"sha": base}, "head": {"sha": head}, "labels": [{"name": name} for name in labels]}
    (project.base / "writeguard").symlink_to(sys.prefix)  # in place of the step that installs it
    step = ACTION["runs"]["steps"][-1]
    inputs = {name: about["default"] for name, about in ACTION["inputs"].items()} | inputs
    variables = {name: inputs[re.fullmatch(r"\${{ inputs\.(.*) }}", text)[1]] for name, text in step["env"].items()}
    variables |= {
        "RUNNER_TEMP": str(project.base),
        "GITHUB_ACTION_PATH": str(CHECKOUT),
        "GITHUB_EVENT_PATH": str(project.write("../event.json", json.dumps({"pull_request": request}))),
        "GITHUB_STEP_SUMMARY": str(project.write("../summary.md")),
    }
    return project.run("bash", "-ec", step["run"], cwd="../runner", **variables), project.read("../summary.md")


def test_a_change_in_scope_passes(project):
    done, summary = check(project, "echo x >> src/util.py")
    assert (done.returncode, done.stdout) == (0, "All changes are in scope.\n") and "in scope" in summary


def test_a_stray_change_fails_and_its_name_stays_text(project):
    done, summary = check(project, 'echo x > "$ODD_NAME"; echo x >> src/util.py')
    (annotation,) = [line for line in done.stdout.splitlines() if line.startswith("::")]
    assert done.returncode == 1 and "writeguard-accepted" in done.stdout
    assert annotation.startswith("::error file=docs/a%2Cb%3Ac%250A|<b>`x`%0A%3A%3Aerror%3A%3Aforged.md,title=")
    (row,) = [line for line in summary.splitlines() if "forged" in line]
    assert row.count("|") == 3 and not {"`", "<b>"} & set(re.findall("`|<b>", row))


def test_the_scope_narrows_the_policy(project):
    done, _ = check(project, "echo x >> src/util.py; echo x >> tests/test_app.py", scope="tests\n")
    assert (done.returncode, re.findall("file=(.*?),", done.stdout)) == (1, ["src/util.py"])


@pytest.mark.parametrize(("label", "status", "level"), [("bug", 1, "error"), ("Writeguard-Accepted", 0, "warning")])
def test_only_the_label_passes_a_change_to_the_policy(project, label, status, level):
    done, summary = check(project, """echo 'allow = ["**"]' > .writeguard.toml""", [label])
    assert done.returncode == status and f"::{level} file=.writeguard.toml," in done.stdout
    assert ("accepted" in summary) == (status == 0)


def test_actionlint_accepts_the_action_and_the_manuals_workflow(project):
    actionlint = need(shutil.which("actionlint", path=project.environment["PATH"]), "actionlint")
    (workflow,) = re.findall(r"(?s)```yaml\n(# \.github/workflows/.*?)```", (CHECKOUT / "docs/teams.md").read_text())
    project.write(".github/workflows/scope.yml", re.sub(r"\S+/writeguard@\S+", "./", workflow))
    shutil.copy(CHECKOUT / ".github/workflows/ci.yml", project.root / ".github/workflows")
    shutil.copy(CHECKOUT / "action.yml", project.root)
    done = project.run(actionlint)
    assert done.returncode == 0, done.stdout
