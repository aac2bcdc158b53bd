import json
import re

import pytest

from guard.clients import registry
from guard.setup.doctor import fence
from guard.state import conversation_file, project_file
from tests.guard.setup.commands import run

LOCAL = ".claude/settings.local.json"
pytestmark = pytest.mark.usefixtures("fence_passes")


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("mkdir ~/.claude; echo '{\"disableAllHooks\": true}' > ~/.claude/settings.json", "disableAllHooks"),
        (f"perl -pi -e 's/Write\\|//' {LOCAL}", "misses Write"),
        ("echo damaged > .git/index", "git cannot be asked"),
        (f"perl -pi -e 's/exit 2/exit 0/' {LOCAL}", "did not block"),
        (f"perl -pi -e 's/ .. exit 2//; s/onFailure/x/' {LOCAL}", "ever gone"),
        ("mkdir src/.claude; echo '{\"disableAllHooks\": true}' > src/.claude/settings.json", "disableAllHooks"),
        ("rm -r ~/.local/state; touch ~/.local/state", "cannot be written"),
        (f"perl -pi -e 's/: 30/: 1/' {LOCAL}", "times out"),
        (f'perl -pi -e \'s/"allow"/"deny": 1, "allow"/\' {LOCAL}', "`permissions.deny` must be a list"),
        (f"echo , >> {LOCAL}", "cannot be read"),
        ("echo 'mode = 1' >> .writeguard.toml", "`mode` must be"),
    ],
)
def test_doctor_finds_each_fault_and_gives_its_fix(project, script, finding):
    run(project, "install")
    project.sh(script)
    done = run(project, "doctor")
    assert done.status == 1 and "fix:" in done.text.partition(finding)[2].splitlines()[1]


def test_doctor_notices_a_conversation_that_the_guard_never_saw(project):
    run(project, "install")
    name = "".join(c if c.isalnum() else "-" for c in str(project.root))
    project.write(f"../home/.claude/projects/{name}/unguarded.jsonl")
    project.sh(f"touch -t 200101010000 {LOCAL}")
    assert "saw nothing of 1 conversation" in run(project, "doctor").text


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("kept-policies", ""),
        ("pin", "\0\0\0"),
        ("pin", '{"version": 1}'),
        ("grants", '{"version": 1, "gra'),
        ("conversation/root", ""),
        ("conversation/pin", '{"version": 1, "scopes": 7}'),
    ],
)
def test_doctor_survives_damaged_state_and_its_fix_works(project, name, damage):
    run(project, "install")
    project.edit("src/a")
    folder, _, file = name.rpartition("/")
    path = project.write(conversation_file("s1", file) if folder else project_file(str(project.root), file), damage)
    done = run(project, "doctor")
    assert done.status == 1 and done.text.count("FAIL") == 1
    project.sh(re.search(rf"{path} is damaged.*\n +fix: .*?`(.*?)`", done.text)[1])
    assert project.edit("src/a").returncode == 0


def test_one_command_mends_all_that_a_power_cut_has_emptied(project):
    run(project, "install")
    project.event("UserPromptSubmit", prompt="@scope:src go")
    for path in project.state.rglob("*"):
        if path.is_file():
            path.write_text("")
    assert project.edit("src/a").returncode == 2
    for command in re.findall(r"is damaged.*\n +fix: .*?`(.*?)`", run(project, "doctor").text):
        project.sh(command)
    assert project.edit("src/a").returncode == 0 and run(project, "doctor").status == 0


def test_doctor_tries_the_fence_inside_the_clients_sandbox(project, monkeypatch):
    run(project, "install", "--fence")
    project.write("../home/.claude/settings.json", '{"sandbox": {"enabled": true}}')
    trials, passing = [], fence.coverage_of
    monkeypatch.setattr(fence, "coverage_of", lambda *given: trials.append(given[1]) or passing(*given))
    assert run(project, "doctor").status == 0 and trials == [True]

    settings = json.loads(project.read(LOCAL))
    project.write(LOCAL, json.dumps(settings | {"sandbox": {}}))  # as release 0.2 left it
    assert "keeps the fence from writing its log" in run(project, "doctor").text.partition("FAIL")[2]


def test_doctor_names_each_baseline_and_the_line_of_a_broken_one(project):
    run(project, "install")
    path = project.write("../home/.config/writeguard/policy.toml", 'protect = ["*.pem"]\n')
    assert f"ok    your baseline: {path}" in run(project, "doctor").text
    path.write_text("protect = []\nmode = 1\n")
    assert f"FAIL  {path}:2" in run(project, "doctor").text


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("vscode", ".vscode/settings.json", '{\n  // ours\n  "chat.useHooks": false,\n}'),
        ("vscode", ".vscode/settings.json", '{"chat": {"hookFilesLocations": {".github/hooks": false}}}'),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
    ],
)
def test_doctor_finds_a_switch_in_the_clients_other_settings(project, agent, name, text):
    run(project, "install", "--agent", agent)
    path = project.write(name, text)
    assert f"FAIL  {path}" in run(project, "doctor", "--agent", agent).text


def test_the_organisations_hook_counts_whatever_a_project_sets(project, monkeypatch):
    monkeypatch.setattr(registry.CLAUDE, "managed_settings", (str(project.base / "etc"),))
    theirs = project.write("../etc/managed-settings.json", '{"allowManagedHooksOnly": true}')
    project.write(LOCAL, '{"disableAllHooks": true}')
    assert run(project, "install", "--managed", cwd="..").status == 0
    done = run(project, "doctor")
    assert done.status == 0 and "etc/managed-settings.d/writeguard.json blocks a write" in done.text
    run(project, "uninstall", "--managed")
    assert list(theirs.parent.iterdir()) == [theirs]
