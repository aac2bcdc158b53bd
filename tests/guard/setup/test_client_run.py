"""What a launch hands to a client. tests/clients/test_day.py runs each real one that way."""

import json
import os
from pathlib import Path

import pytest

from guard.common import GuardError
from guard.setup.launch.client_run import guarded_run


@pytest.fixture
def prepare(project, monkeypatch):
    monkeypatch.chdir(project.root)
    return lambda *command, fence=False: guarded_run(list(command), str(project.base / "run"), fence, {"A": "b c"})


def test_the_users_own_settings_are_merged(prepare):
    with prepare("/bin/claude", "-p", "hi", '--settings={"model": "x", "disableAllHooks": true}') as run:
        program, option, path, *rest = run.argv
        settings = json.loads(Path(path).read_text())
    assert (program, option, rest) == ("/bin/claude", "--settings", ["-p", "hi"])
    assert (settings["model"], settings["disableAllHooks"]) == ("x", False)
    assert settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].startswith("A='b c' ")


def test_geminis_home_is_lent_and_given_back(project, prepare):
    project.write("../home/.gemini/settings.json", '{"ui": {}} // mine')
    project.write("../home/.gemini/GEMINI.md", "memory")
    with prepare("gemini") as run:
        lent = Path(run.variables["GEMINI_CLI_HOME"], ".gemini")
        assert (lent / "GEMINI.md").read_text() == "memory"
        assert json.loads((lent / "settings.json").read_text()).keys() == {"ui", "hooks"}
    assert os.listdir(project.home / ".gemini/tmp") == [] and project.read("../home/.gemini/GEMINI.md") == "memory"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("vim", "not a client"),
        ("cursor-agent", "takes no hooks for one run"),
        ("claude --bare", "--bare"),
        ("npx @qwen-code/qwen-code --safe-mode", "--safe-mode"),
        ("claude --settings missing.json", "does not exist"),
        ("gemini", "hooksConfig"),
        ("opencode", "OPENCODE_PURE"),
        ("codex exec hi", "own sandbox"),
        ("copilot --sandbox", "own sandbox"),
    ],
)
def test_a_run_that_cannot_be_guarded_is_refused(project, prepare, monkeypatch, command, cause):
    project.write(".gemini/settings.json", '{"hooksConfig": {"enabled": false}}')
    monkeypatch.setenv("OPENCODE_PURE", "1")
    with pytest.raises(GuardError, match=cause), prepare(*command.split(), fence=True):
        pass


@pytest.mark.parametrize(
    ("command", "settings", "is_fenced"),
    [
        ("claude", {}, True),
        ("opencode", {}, True),
        ("gemini", {}, True),
        ("gemini -s", {}, False),
        ("gemini", {"security": {"toolSandboxing": True}}, False),
        ("qwen", {"tools": {"sandbox": "docker"}}, False),
        ("qwen --no-sandbox", {"tools": {"sandbox": "docker"}}, True),
        ("copilot", {"sandbox": {"enabled": True}}, False),
    ],
)
def test_a_run_is_fenced_unless_that_displaces_a_sandbox(project, prepare, fence_passes, command, settings, is_fenced):
    project.write(f"../home/.{command.split()[0]}/settings.json", json.dumps(settings))
    with prepare(*command.split(), fence=None) as run:
        assert (run.needs_outer_fence or bool(run.hook.launcher)) == is_fenced
        assert ("own sandbox" in run.fence_obstacle) != is_fenced
