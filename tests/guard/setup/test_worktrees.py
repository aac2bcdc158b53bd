"""One installation reaches every worktree. tests/clients/test_day.py shows that through the real clients."""

import json

import pytest

from guard.clients import entries
from guard.clients.registry import adapter_named, installer_of
from guard.conversation.session import Session
from guard.hook import standby
from tests.guard.setup.commands import run

pytestmark = pytest.mark.usefixtures("fence_passes")
USERS = "../home/.gemini/settings.json"


def status_from_users_entry(project, folder, path=".writeguard.toml", edit=lambda command: command):
    adapter, cwd = adapter_named("gemini"), str((project.root / folder).resolve())
    ((_, entry),) = entries.our_entries(json.loads(project.read(USERS)), adapter.EVENT)
    payload = json.dumps(installer_of(adapter).probe(f"echo x >> {path}", cwd))
    return project.run("sh", "-c", edit(entry["command"]), stdin=payload, cwd=folder).returncode


def test_the_worktree_entry_serves_only_the_projects_that_installed_the_hook(project):
    project.sh("git worktree add -q ../wt; cp .writeguard.toml ../other")
    run(project, "install", "--agent", "gemini")
    assert [status_from_users_entry(project, folder) for folder in ("../wt", "../other")] == [2, 0]

    run(project, "install", "--agent", "gemini", cwd="../other")
    run(project, "uninstall", "--agent", "gemini", cwd="../wt")
    assert [status_from_users_entry(project, folder) for folder in ("../wt", "../other")] == [0, 2]
    assert "the hook is not installed" in run(project, "doctor").text

    run(project, "uninstall", "--agent", "gemini", cwd="../other")
    assert not (project.home / ".gemini").exists()


def test_the_worktree_entry_stays_for_a_project_that_has_moved(project):
    project.sh("cp .writeguard.toml ../other")
    for folder in (".", "../other"):
        run(project, "install", "--agent", "gemini", cwd=folder)
    project.sh("mv ../other ../moved")
    assert "--agent gemini --user` removes it" in run(project, "uninstall", "--agent", "gemini").text
    assert status_from_users_entry(project, "../moved") == 2


def test_with_the_program_gone_only_projects_with_a_policy_are_blocked(project):
    run(project, "install", "--agent", "gemini")

    def moved(command):
        return command.replace("/writeguard-hook", "/gone")

    assert [status_from_users_entry(project, folder, "src/a", moved) for folder in ("src", "../other")] == [2, 0]


def test_the_worktree_entry_gives_way_to_the_users_entry_and_comes_back(project):
    run(project, "install", "--agent", "gemini")
    first = project.read(USERS)
    for arguments in (["install", "--user"], ["install"]):
        run(project, *arguments, "--agent", "gemini")
        assert entries.IF_INSTALLED not in project.read(USERS)
    run(project, "uninstall", "--agent", "gemini", "--user")
    assert project.read(USERS) == first


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_init_in_a_worktree_guards_them_all(project, agent):
    project.sh("git rm -q .writeguard.toml; git commit -qm bare; git worktree add -q ../a; git worktree add -q ../b")
    run(project, "init", "--agent", agent, cwd="../a")
    assert (project.root / adapter_named(agent).PROJECT_FILE).exists() and project.sh("git -C ../a status -s") == ""
    done = run(project, "doctor", cwd="../b")
    assert done.status == 0 and "every worktree and subfolder is guarded" in done.text


def test_claude_gets_the_worktree_entry_where_there_is_no_main_checkout(project):
    project.sh(
        "git clone -q --bare . ../bare.git; for name in a b; do git -C ../bare.git worktree add -q ../$name; done"
    )
    assert "For worktrees" in run(project, "install", cwd="../a").text
    assert run(project, "doctor", cwd="../b").status == 0
    run(project, "uninstall", cwd="../b")
    assert not (project.home / ".claude").exists() and not (project.base / "a/.claude").exists()


@pytest.mark.parametrize(("agent", "remedy"), [("cursor", "--agent cursor --user"), ("gemini", "--agent gemini")])
def test_what_stays_open_is_named(project, agent, remedy):
    project.write(USERS, "{ broken")
    project.sh("git worktree add -q ../wt")
    told = f"runs unguarded when it is started in {project.base}/wt, or in a subfolder, or in a new worktree"
    assert told in run(project, "init", "--agent", agent).text
    done = run(project, "doctor")
    assert done.status == 1 and f"{told}\n      fix: run `writeguard install {remedy}`" in done.text


@pytest.mark.parametrize("agent", ["claude", "qwen"])
def test_a_member_closes_what_the_teams_settings_leave_open_and_does_not_change_them(project, agent):
    assert "started in a subfolder" in run(project, "install", "--shared", "--agent", agent).text
    assert run(project, "doctor").status == 1
    run(project, "install", "--agent", agent)
    project.sh("git add -A; git commit -qm shared; git grep -q 'command -v writeguard-hook'")
    assert run(project, "doctor").status == 0 and project.sh("git status --short") == ""
    assert "The hook is still in" in run(project, "uninstall", "--agent", agent).text
    assert project.sh("git status --short") == "" and not (project.home / f".{agent}").exists()


def test_the_worktree_entry_yields_only_in_the_run_in_which_the_projects_entry_was_seen(project):
    """`gemini --worktree` loads the main checkout's settings, and a later start in that worktree does not."""
    run(project, "install", "--agent", "gemini")
    project.sh("git worktree add -q ../wt")
    adapter = adapter_named("gemini")

    def yields(name, timestamp, rank=standby.WORKTREES):
        fields = {"cwd": f"{project.base}/wt", "timestamp": timestamp, "tool_name": "replace"}
        payload = project.payload(name, tool_input={"file_path": "a"}) | fields
        return standby.is_answered_by_another(Session(adapter, adapter.read(payload)), rank)

    yields("SessionStart", "1", standby.PROJECT), yields("SessionStart", "1")
    assert yields("BeforeAgent", "2") and yields("BeforeTool", "3")
    yields("SessionStart", "4")
    assert not yields("BeforeAgent", "5") and not yields("BeforeTool", "6")
