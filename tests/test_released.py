"""What each release stored still opens, whole. fixtures/README.md says how the files were made."""

import json
import re
import sys

import pytest

from guard.clients.registry import NAMES
from guard.state import file_name_for
from tests.guard.changes.talk import Talk, files_in, restore, user
from tests.project import FIXTURES, SCRIPTS, read_lines

RELEASED = FIXTURES / "released"
THEIR_ROOT = "/home/user/project"
RECORDS = {"0.1": 5, "0.2": 7}


def files_below(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def installed_here(text):
    return re.sub("/opt/writeguard/bin/python3?", sys.executable, text).replace("/opt/writeguard/bin", SCRIPTS)


@pytest.fixture(params=["0.1", "0.2"])
def upgraded(project, request):
    """In the middle of a turn, just after the release has reported four changes."""
    project.release, stored = request.param, RELEASED / request.param
    project.root = project.base / "project"
    project.root.mkdir()
    project.sh((RELEASED / "project.sh").read_text())
    for name, text in files_below(stored / "files").items():
        project.write(f".{name}", text)
    project.undamaged = files_in(project.root)
    project.sh((RELEASED / "damage.sh").read_text())
    # The state names each project's folder, and each settings file's record, by a checksum of its path.
    keys = ["", *(f"/.{name}" for name in files_below(stored / "files"))]
    names = {file_name_for(THEIR_ROOT + key): file_name_for(f"{project.root}{key}") for key in keys}
    for name, text in files_below(stored / "state").items():
        for theirs, ours in names.items():
            name = name.replace(theirs, ours)
        project.write(project.state / name, text.replace(THEIR_ROOT, str(project.root)))
    return project


def test_the_policy_pins_grants_and_attempts_hold(upgraded):
    assert user(upgraded, "validate").status == 0
    statuses = {name: upgraded.edit(name, session="released").returncode for name in ("blog/a", "docs/a", "LICENSE")}
    assert statuses == {"blog/a": 0, "docs/a": 2, "LICENSE": 0}
    assert "* docs" in user(upgraded, "scope", "list").text
    assert "second route" in upgraded.edit("config.json", session="released").stderr


def test_the_log_is_read_whole_and_its_ids_can_be_granted(upgraded):
    records = read_lines(upgraded.state / "audit.jsonl")
    assert upgraded.log() == records and len(records) == RECORDS[upgraded.release]
    assert f"{len(records)} records" in user(upgraded, "report", "--output", "../report.html").text
    assert "1 of 1 call" in user(upgraded, "replay", str(upgraded.state / "audit.jsonl")).text
    assert user(upgraded, "grant", next(r["id"] for r in records if r["decision"] == "deny")).status == 0
    assert upgraded.edit("config.json").returncode == 0


@pytest.mark.parametrize("next_event", [None, "Stop", "UserPromptSubmit"])
def test_what_it_reported_still_restores(upgraded, next_event):
    if next_event:
        assert "outside the scope" not in Talk(upgraded, "released", prompt="").send(next_event, prompt="go").user
    assert (restore(upgraded).status, files_in(upgraded.root)) == (0, upgraded.undamaged)


def test_what_was_committed_since_has_lapsed(upgraded):
    upgraded.sh("git add stray.txt README.md; git commit -qm accepted")
    assert restore(upgraded).status == 0
    assert (upgraded.read("stray.txt"), upgraded.read("notes.txt")) == ("stray\n", "untracked\n")
    assert "damage" in upgraded.read("README.md")


def test_the_turn_goes_on_across_the_upgrade(upgraded):
    talk, damage = Talk(upgraded, "released", prompt=""), "echo again >> docs/guide.md; rm config.json"
    if upgraded.release == "0.1":  # which noted nothing before a call, so the upgrade may come in the middle of one
        upgraded.sh(damage)
        told = talk.end({"tool_name": "Bash", "tool_input": {"command": "make"}})
    else:
        told = talk.run(damage)
    assert told.blamed == {"docs/guide.md", "config.json"}
    assert (restore(upgraded).status, files_in(upgraded.root)) == (0, upgraded.undamaged)


@pytest.mark.parametrize(
    ("file", "payload"),
    [
        ("claude/settings.local.json", "claude-PreToolUse-Write"),
        ("claude/settings.json", "claude-PreToolUse-Write"),
        ("codex/hooks.json", "codex-PreToolUse-apply_patch"),
        ("gemini/settings.json", "gemini-BeforeTool-write_file"),
        ("github/hooks/writeguard.json", "copilot-preToolUse-create"),
    ],
)
def test_each_hook_entry_still_blocks(upgraded, file, payload):
    entry = r'(?is)"(?:PreToolUse|BeforeTool)".*?"(?:command|bash)": ("[^\n]*writeguard-hook[^\n]*")'
    command = json.loads(re.search(entry, upgraded.read(f".{file}"))[1])
    text = (FIXTURES / f"payloads/{payload}.json").read_text().replace('"/project', f'"{upgraded.root}')
    upgraded.set_policy("", base='allow = ["/nothing/"]\n[scopes.blog]\nallow = ["/x"]\n[scopes.docs]\nallow = ["/y"]')
    done = upgraded.run("sh", "-c", installed_here(command), stdin=text)
    assert "no allow pattern matches" in done.stdout + done.stderr
    assert upgraded.log()[-1]["decision"] == "deny"


def test_doctor_only_notes_what_its_entries_lack(upgraded):
    for name, text in files_below(RELEASED / upgraded.release / "files").items():
        upgraded.write(f".{name}", installed_here(text))
    done = user(upgraded, "doctor")
    assert done.status == 0, done.text
    if upgraded.release == "0.1":
        assert "writeguard install" in done.text.partition("switch on the tool PowerShell")[2].splitlines()[1]


def test_each_hook_entry_is_known_as_ours(upgraded):
    for choice in (["--shared"], *(["--agent", name] for name in NAMES)):
        assert user(upgraded, "uninstall", *choice).status == 0
    assert not [path for path, (contents, _) in files_in(upgraded.root).items() if b"writeguard-hook" in contents]


@pytest.mark.parametrize("upgraded", ["0.2"], indirect=True)
def test_a_conversations_grant_and_a_replaced_file_stay(upgraded):
    (grants,) = upgraded.state.glob("projects/*/conversation-grants")
    grants.write_text(re.sub(r'"expires": [\d.]+', '"expires": 4000000000', grants.read_text()))  # it lasts 30 days
    assert [upgraded.edit("CHANGES.md", session=name).returncode for name in ("released", "other")] == [0, 2]
    assert restore(upgraded).status == 0
    assert [path.read_text() for path in upgraded.state.rglob("spare.txt")] == ["spare\n"]


def test_the_policy_of_a_bare_init_keeps_its_meaning(project):
    project.write(".writeguard.toml", (RELEASED / "0.2/bare-init.toml").read_text())
    closed = [".env", "app/.env.local", "site.pem", ".github/workflows/ci.yml", ".git/config"]
    still_open = [".env.example", "migrations/001.sql", "CODEOWNERS", ".github/actions/a/action.yml", "src/app.py"]
    project.write("migrations/001.sql")
    boundary = project.boundary()
    assert [name for name in closed + still_open if boundary.rule(f"{project.root}/{name}").is_allowed] == still_open
