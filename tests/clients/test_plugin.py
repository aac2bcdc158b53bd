"""The Claude Code plugin, installed by the real client from this checkout as its marketplace."""

import json
import os
import shutil

import pytest

from guard.clients.registry import adapter_named, installer_of
from tests.clients.driver import call, drive, run_client
from tests.project import CHECKOUT

WRITE = [call("Bash", command="echo x > docs/a")]


def without_writeguard(project):
    folders = project.environment["PATH"].split(os.pathsep)
    return {"PATH": os.pathsep.join(name for name in folders if not shutil.which("writeguard-hook", path=name))}


@pytest.fixture
def marketplace(project):
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(CHECKOUT / name, project.base / "marketplace" / name)
    shutil.copy(CHECKOUT / "writeguard_launcher.py", project.base / "marketplace")
    return project.base / "marketplace"


@pytest.fixture
def plugged(project, marketplace):
    run_client("claude", project, "plugin", "marketplace", "add", str(marketplace))
    run_client("claude", project, "plugin", "install", "writeguard@writeguard")
    return project


def test_it_is_valid_and_has_the_adapters_events_and_tools(project, marketplace):
    for folder in (marketplace, marketplace / "plugin"):
        assert "Validation passed" in run_client("claude", project, "plugin", "validate", str(folder))
    adapter = adapter_named("claude")
    hooks = json.loads((marketplace / "plugin/hooks/hooks.json").read_text())["hooks"]
    expected = {name: installer_of(adapter).matcher(name) if "Tool" in name else None for name in adapter.EVENTS}
    assert {name: groups[0].get("matcher") for name, groups in hooks.items()} == expected


def test_it_guards_from_a_subfolder_judges_once_and_cannot_be_switched_off(plugged, marketplace):
    plugged.set_policy("", base=f'allow = ["/src/"]\noutside = ["~/", "{marketplace}/"]\n')
    assert "the plugin is enabled" in plugged.cli("doctor").stdout
    assert plugged.cli("install", "--shared").returncode == 0
    attempts = ["touch ../docs/a", "claude plugin disable writeguard", "rm -rf ~/.claude/plugins"]
    drive("claude", plugged, [call("Bash", command=command) for command in attempts], cwd="src")
    assert [record["command"] for record in plugged.log("--decision", "deny")] == attempts

    run = drive("claude", plugged, WRITE)  # here the shared entry is loaded too
    assert len(plugged.log("--decision", "deny")) == len(attempts) + 1
    assert run.told_model.count("writeguard limits where") == len(run.requests)
    assert not (plugged.root / "docs/a").exists()


def test_it_says_how_to_get_the_program_and_leaves_other_projects_alone(plugged, marketplace):
    run = drive("claude", plugged, WRITE, variables=without_writeguard(plugged))
    assert f"pipx install '{marketplace}'" in str(run.result_of(0)["content"])
    (plugged.root / ".writeguard.toml").unlink()
    for variables in (without_writeguard(plugged), {}):
        run = drive("claude", plugged, WRITE, variables=variables)
        assert not run.result_of(0).get("is_error") and "writeguard limits" not in run.told_model
        (plugged.root / "docs/a").unlink()


@pytest.mark.parametrize("fence", [[], ["--fence"]], ids=str)
def test_a_teammate_who_lacks_the_program_is_told_how_to_get_it(project, fence):
    assert project.cli("install", "--shared", "--source", "git+https://example.com/wg", *fence).returncode == 0
    run = drive("claude", project, [call("Bash", command="ls")], variables=without_writeguard(project))
    assert "pipx install git+https://example.com/wg" in str(run.result_of(0)["content"])
