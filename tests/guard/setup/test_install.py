import json

import pytest

from guard.clients.entries import is_ours
from guard.clients.registry import NAMES

LOCAL = ".claude/settings.local.json"
THEIRS = (
    '{\r\n\t"model": "é",\r\n\t"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", '
    '"command": "writeguard-hook-other"}]}]}}'
)


@pytest.fixture
def fresh(project):
    (project.root / ".writeguard.toml").unlink()
    return project


def test_init(fresh):
    fresh.write(".gitignore", "node_modules/\ndist\n.env\nsecrets/\n")
    for name in (".env", "secrets/a", "web/node_modules/a", "package.json"):
        fresh.write(name)
    assert fresh.cli("init", ".", "../tests", "../README.md", "!vendor", "*.snap", cwd="src").returncode == 0
    patterns = [rule.text for rule in fresh.boundary().policy.allow.rules]
    assert patterns == [
        "/src/",
        "/tests/",
        "/README.md",
        "*.snap",
        "/dist/",
        "/node_modules/",
        "/web/node_modules/",
        "!/src/vendor/",
    ]
    policy = fresh.read(".writeguard.toml")
    assert '# "/package.json",' in policy and '# branch_moves = "allow"' in policy
    assert fresh.cli("init", "docs").returncode == 2 and fresh.read(".writeguard.toml") == policy


def test_init_proposes_and_refuses_what_lies_outside(fresh):
    assert "outside the project" in fresh.cli("init", "../other").stderr
    assert fresh.cli("init").returncode == 0
    assert fresh.cli("validate").stdout == "The policy is valid.\n"


@pytest.mark.parametrize("original", [THEIRS, "\ufeff" + THEIRS, '{"hooks": {}}', ""])
def test_install_is_repeatable_and_uninstall_gives_back_the_very_bytes(project, original):
    path = project.write(LOCAL, original)
    project.cli("install")
    once = path.read_bytes()
    project.cli("install")
    assert path.read_bytes() == once and once.count(b"|| exit 2") == 1
    assert (b"writeguard-hook-other" in once) == ("other" in original)
    project.cli("uninstall")
    assert path.read_bytes() == original.encode()


def test_uninstall_keeps_later_changes_and_a_linked_file_stays_a_link(project):
    real = project.write("../dotfiles.json", "{}")
    project.sh(f"mkdir .claude; ln -s {real} {LOCAL}")
    project.cli("install")
    real.write_text(json.dumps(json.loads(real.read_text()) | {"model": "x"}))
    project.cli("uninstall")
    assert json.loads(real.read_text()) == {"model": "x"} and (project.root / LOCAL).is_symlink()


@pytest.mark.parametrize("text", ["{ // comment\n}", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', b"\xff\xfe{"])
def test_settings_that_cannot_be_read_are_left_untouched(project, text):
    path = project.write(LOCAL, text)
    before = path.read_bytes()
    done = project.cli("install")
    assert (done.returncode, path.read_bytes()) == (2, before) and "left untouched" in done.stderr


@pytest.mark.parametrize("reach", [[], ["--shared"], ["--user"]], ids=str)
@pytest.mark.parametrize("agent", NAMES)
def test_each_client_in_each_place(project, agent, reach):
    before = {path for path, details in project.snapshot().items() if len(details) > 1}
    assert project.cli("doctor", "--agent", agent).returncode == 1
    project.cli("install", "--agent", agent, *reach)
    (added,) = {path for path, details in project.snapshot().items() if len(details) > 1} - before
    assert added.startswith("../home") == (reach == ["--user"])
    assert ("/writeguard-hook" in project.read(added)) != (reach == ["--shared"])
    assert project.decision(f"rm {added}") == "deny"
    doctor = project.cli("doctor", "--agent", agent)
    assert doctor.returncode == 0 and "blocks a write" in doctor.stdout and project.log() == []
    project.cli("uninstall", "--agent", agent, *reach)
    assert not (project.root / added).exists()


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
        (f"perl -pi -e 's/^{{/{{\"permissions\": [],/' {LOCAL}", "wrongly typed"),
        (f"echo , >> {LOCAL}", "cannot be read"),
        ("echo 'mode = 1' >> .writeguard.toml", "`mode` must be"),
    ],
)
def test_doctor_finds_each_fault_and_gives_its_fix(project, script, finding):
    project.cli("install")
    project.sh(script)
    done = project.cli("doctor")
    assert done.returncode == 1 and "fix:" in done.stdout.partition(finding)[2].splitlines()[1]


def test_doctor_notices_a_conversation_that_the_guard_never_saw(project):
    project.cli("install")
    name = "".join(c if c.isalnum() else "-" for c in str(project.root))
    project.write(f"../home/.claude/projects/{name}/unguarded.jsonl")
    project.sh(f"touch -t 200101010000 {LOCAL}")
    assert "saw nothing of 1 conversation" in project.cli("doctor").stdout


def test_shared_settings_come_with_the_remedy_for_subfolders(project):
    for arguments in (["install", "--shared"], ["doctor"]):
        assert "install --user" in project.cli(*arguments).stdout.partition("started in a subfolder")[2]
    project.cli("install", "--user")
    assert "subfolder" not in project.cli("doctor").stdout


def test_machine_paths_stay_out_of_commits_until_uninstall(project):
    before = project.read(".git/info/exclude")
    for _ in range(2):
        project.cli("install")
    assert ".claude" not in project.sh("git status --short") and project.read(".git/info/exclude").count(LOCAL) == 1
    project.cli("uninstall")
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
