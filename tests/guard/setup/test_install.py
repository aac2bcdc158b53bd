import codecs
import json
import os
import sys
from types import SimpleNamespace

import pytest

from guard.clients import FENCED_VARIABLE, entries
from guard.clients.entries import fence_launcher, is_ours
from guard.clients.registry import NAMES, adapter_named
from guard.clients.switches import switched_off_by
from guard.fence import coverage
from guard.setup import fence_choice
from tests.guard.setup.commands import run

LOCAL = ".claude/settings.local.json"
THEIRS = (
    '{\r\n\t"model": "é",\r\n\t"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", '
    '"command": "writeguard-hook-other"}]}]}}'
)


@pytest.fixture
def fresh(project):
    (project.root / ".writeguard.toml").unlink()
    return project


def has_fence(project):
    return bool(fence_launcher(adapter_named("claude"), str(project.root)))


def test_init(fresh):
    fresh.write(".gitignore", "node_modules/\ndist\n.env\nsecrets/\n")
    for name in (".env", "secrets/a", "web/node_modules/a", "package.json"):
        fresh.write(name)
    assert run(fresh, "init", ".", "../tests", "../README.md", "!vendor", "*.snap", "--no-fence", cwd="src").status == 0
    patterns = [rule.text for rule in fresh.boundary().policy.allow.rules if not rule.preset]
    assert patterns == [
        "/src/",
        "/tests/",
        "/README.md",
        "*.snap",
        "/dist/",
        "/node_modules/",
        "/web/node_modules/",
        "!secrets/",
        "!/src/vendor/",
    ]
    policy = fresh.read(".writeguard.toml")
    assert '# "/package.json",' in policy and '# branch_moves = "allow"' in policy
    assert run(fresh, "init", "docs").status == 2 and fresh.read(".writeguard.toml") == policy


def test_init_proposes_and_refuses_what_lies_outside(fresh):
    assert "outside the project" in run(fresh, "init", "../other").text
    assert run(fresh, "init", "--no-fence").status == 0
    assert run(fresh, "validate").text == "The policy is valid.\n"


@pytest.mark.parametrize("original", [THEIRS, "\ufeff" + THEIRS, '{"hooks": {}}', ""])
def test_install_is_repeatable_and_uninstall_gives_back_the_very_bytes(project, original):
    path = project.write(LOCAL, original)
    run(project, "install")
    once = path.read_bytes()
    run(project, "install")
    assert path.read_bytes() == once and once.count(b"|| exit 2") == 1
    assert (b"writeguard-hook-other" in once) == ("other" in original)
    run(project, "uninstall")
    assert path.read_bytes() == original.encode()


def test_uninstall_keeps_later_changes_and_a_linked_file_stays_a_link(project):
    real = project.write("../dotfiles.json", "{}")
    project.sh(f"mkdir .claude; ln -s {real} {LOCAL}")
    run(project, "install")
    real.write_text(json.dumps(json.loads(real.read_text()) | {"model": "x"}))
    run(project, "uninstall")
    assert json.loads(real.read_text()) == {"model": "x"} and (project.root / LOCAL).is_symlink()


@pytest.mark.parametrize("change", [{"$version": 5}, {"tools": {"core": []}}, {"server": {"version": "2"}}])
def test_uninstall_keeps_even_a_slight_change_and_no_copy_of_the_settings(project, change):
    original = {"$version": 4, "server": {"version": "1"}, "key": "hunter2"}
    path = project.write(".qwen/settings.json", json.dumps(original))
    run(project, "install", "--agent", "qwen")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    run(project, "uninstall", "--agent", "qwen")
    assert json.loads(path.read_text()) == original | change
    assert not any("hunter2" in kept.read_text() for kept in project.state.glob("installs/*"))


@pytest.mark.parametrize("agent", ["codex", "copilot"])
def test_a_byte_order_mark_that_silences_the_hook_is_noticed_and_removed(project, agent):
    run(project, "install", "--agent", agent)
    path = project.root / adapter_named(agent).PROJECT_FILE
    clean, marked = path.read_bytes(), codecs.BOM_UTF8 + path.read_bytes()
    assert switched_off_by({str(path): marked}, str(project.root), agent)
    path.write_bytes(marked)
    assert "byte order mark" in run(project, "doctor", "--agent", agent).text
    run(project, "install", "--agent", agent)
    assert path.read_bytes() == clean


def test_every_user_can_read_the_managed_settings(project, monkeypatch):
    folder = project.base / "managed"
    monkeypatch.setattr(entries, "_managed_folder", lambda adapter: str(folder))
    usual = os.umask(0o077)
    try:
        run(project, "install", "--managed")
    finally:
        os.umask(usual)
    assert [path.stat().st_mode & 0o777 for path in (folder, *sorted(folder.rglob("*")))] == [0o755, 0o755, 0o644]


@pytest.mark.parametrize("arguments", ["uninstall", "uninstall --purge", "init --no-fence"])
def test_the_guard_is_not_taken_away_from_an_agents_shell(project, monkeypatch, arguments):
    run(project, "install")
    monkeypatch.setenv(FENCED_VARIABLE, "1")
    assert "another terminal" in run(project, *arguments.split()).text and "writeguard-hook" in project.read(LOCAL)


def test_install_says_what_is_amiss_with_the_file(project):
    project.write(LOCAL, '{"model": 5}')
    project.sh(f"git add {LOCAL}")
    told = run(project, "install").text
    assert "Git tracks that file" in told and "`model` must be a string" in told


@pytest.mark.parametrize("text", ["{ // comment\n}", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', b"\xff\xfe{"])
def test_settings_that_cannot_be_read_are_left_untouched(project, text):
    path = project.write(LOCAL, text)
    before = path.read_bytes()
    done = run(project, "install")
    assert (done.status, path.read_bytes()) == (2, before) and "left untouched" in done.text


@pytest.mark.parametrize("reach", [[], ["--shared"], ["--user"]], ids=str)
@pytest.mark.parametrize("agent", NAMES)
def test_each_client_in_each_place(project, agent, reach, fence_passes):
    def files():
        return {path for path, details in project.snapshot().items() if len(details) > 1}

    before = files()
    assert run(project, "doctor", "--agent", agent).status == 1
    run(project, "install", "--agent", agent, *reach)
    added = files() - before
    places = {path.startswith("../home") for path in added}
    needs_worktree_entry = not reach and agent not in ("claude", "cursor")
    assert places == ({True, False} if needs_worktree_entry else {reach == ["--user"]})
    for path in added:
        assert ("/writeguard-hook" in project.read(path)) != (reach == ["--shared"])
        assert project.decision(f"rm {path}") == "deny"
    doctor = run(project, "doctor", "--agent", agent)
    misses_subfolders = reach == ["--shared"] and agent in ("claude", "gemini", "qwen", "cursor", "vscode")
    assert doctor.status == misses_subfolders and "blocks a write" in doctor.text
    run(project, "uninstall", "--agent", agent, *reach)
    assert files() == before and not (project.state / "audit.jsonl").exists()


@pytest.mark.parametrize(
    ("arguments", "settings", "obstacle", "is_on", "words"),
    [
        ("init", {}, "", True, "the hook and the fence"),
        ("init --user", {}, "", True, "the hook and the fence"),
        ("init", {"sandbox": {"enabled": True}}, "", True, "the hook and the fence"),
        ("init --no-fence", {}, "", False, "Installed the hook in"),
        ("install", {}, "", False, "Installed the hook in"),
        ("init", {}, "no seccomp", False, "The fence is off: the exact fence does not work here (no seccomp)"),
        ("init --shared", {}, "", False, "each member turns it on"),
        ("init --agent gemini", {}, "", False, "launch --fence -- gemini"),
        ("init", {"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/audit"}}, "", False, "would displace your"),
    ],
)
def test_the_fence_is_the_default_where_nothing_is_in_its_way(
    project, monkeypatch, arguments, settings, obstacle, is_on, words
):
    monkeypatch.setattr(coverage, "exact_obstacle", lambda: obstacle)
    monkeypatch.setattr(sys, "platform", "linux")
    project.write("../home/.claude/settings.json", json.dumps(settings))
    done = run(project, *arguments.split())
    assert (done.status, has_fence(project)) == (0, is_on) and words in done.text


def test_an_installation_gains_or_loses_the_fence_only_on_request(project, fence_passes):
    theirs = '{"sandbox": {"filesystem": {"allowWrite": ["/data"]}}}'
    project.write(LOCAL, theirs)
    steps = {"install": False, "init": True, "install ": True, "init --no-fence": False, "install --fence": True}
    for arguments, is_on in (steps | {"uninstall --fence": False}).items():
        run(project, *arguments.split())
        writable = json.loads(project.read(LOCAL))["sandbox"]["filesystem"]["allowWrite"]
        assert (has_fence(project), writable) == (is_on, ["/data", "~/.local/state/writeguard"][: 1 + is_on])
    run(project, "uninstall")
    assert project.read(LOCAL) == theirs


def test_on_a_mac_the_fence_and_the_clients_sandbox_exclude_each_other(project, monkeypatch, fence_passes):
    run(project, "install", "--fence")
    project.write(".claude/settings.json", '{"sandbox": {"enabled": true}}')
    monkeypatch.setattr(fence_choice, "sys", SimpleNamespace(platform="darwin"))
    for arguments, status in (("doctor", 1), ("install --fence", 2)):
        done = run(project, *arguments.split())
        assert done.status == status and "every command would fail" in done.text
    assert run(project, "uninstall", "--fence").status == 0 and not has_fence(project)


def test_the_status_line_is_offered_and_never_replaces_the_users(project):
    assert "writeguard install --status-line" in run(project, "init", "--no-fence").text
    run(project, "install", "--status-line")
    assert "status line" not in run(project, "init", "--no-fence").text
    assert project.sh(json.loads(project.read(LOCAL))["statusLine"]["command"]).startswith("writeguard: scope all")
    run(project, "uninstall")
    project.write(LOCAL, '{"statusLine": {"command": "mine"}}')
    assert "has a status line already" in run(project, "install", "--status-line").text
    assert project.read(LOCAL) == '{"statusLine": {"command": "mine"}}'


def test_machine_paths_stay_out_of_commits_until_uninstall(project):
    before = project.read(".git/info/exclude")
    for _ in range(2):
        run(project, "install")
    assert ".claude" not in project.sh("git status --short") and project.read(".git/info/exclude").count(LOCAL) == 1
    run(project, "uninstall")
    assert project.read(".git/info/exclude") == before


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("'/a b/python' -EP '/a b/writeguard-hook' --user || exit 2", True),
        ("/a b/writeguard-hook", True),
        ("PYTHONPATH= writeguard-hook || exit 1", True),
        ("uv run writeguard hook", True),
        ("echo writeguard-hook", False),
        ("pgrep -f writeguard-hook >> log", False),
    ],
)
def test_only_an_entry_that_runs_the_hook_is_ours(command, expected):
    assert is_ours({"command": command}) == expected


@pytest.mark.parametrize("reach", [[], ["--user"]], ids=str)
def test_uninstall_names_the_copies_and_can_delete_them(project, reach):
    def copies_of_the_secret():
        return [path for path in project.state.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]

    project.sh("echo src/local.db > .gitignore; echo hunter2 > src/local.db")
    run(project, "install", *reach)
    assert project.edit("src/local.db").returncode == 0
    told = run(project, "uninstall", *reach).text
    folder = told.partition(" stay in ")[2].partition(" (")[0]
    assert folder and {path.is_relative_to(folder) for path in copies_of_the_secret()} == {True}
    run(project, *told.partition("To delete them: writeguard ")[2].split())
    assert copies_of_the_secret() == [] and "Copies" not in run(project, "uninstall", *reach).text
