"""What the first release stored still opens, whole. fixtures/README.md says how the files were made."""

import json
import re
import sys
from pathlib import Path

import pytest

from guard.state.places import file_name_for
from parsers.analysis import analyse_edit
from parsers.machine import Machine
from tests.guard.changes.talk import Talk, files_in, restore, user
from tests.project import FIXTURES, SCRIPTS, read_lines

RELEASED = FIXTURES / "released"
THEIR_ROOT = "/home/user/project"


def files_below(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def installed_here(text):
    return text.replace("/opt/writeguard/bin/python", sys.executable).replace("/opt/writeguard/bin", SCRIPTS)


@pytest.fixture
def upgraded(project):
    """In the middle of a turn, just after the release has reported four changes."""
    project.root = project.base / "project"
    project.root.mkdir()
    project.sh((RELEASED / "project.sh").read_text())
    for name, text in files_below(RELEASED / "files").items():
        project.write(f".{name}", text)
    project.undamaged = files_in(project.root)
    project.sh((RELEASED / "damage.sh").read_text())
    # The state names each project's folder, and each settings file's record, by a checksum of its path.
    keys = ["", *(f"/.{name}" for name in files_below(RELEASED / "files"))]
    names = {file_name_for(THEIR_ROOT + key): file_name_for(f"{project.root}{key}") for key in keys}
    for name, text in files_below(RELEASED / "state").items():
        place = project.state.joinpath(*(names.get(part, part) for part in Path(name).parts))
        project.write(place, text.replace(THEIR_ROOT, str(project.root)))
    return project


def test_the_policy_pins_grants_and_attempts_hold(upgraded):
    assert user(upgraded, "validate").status == 0
    statuses = {name: upgraded.edit(name, session="released").returncode for name in ("blog/a", "docs/a", "LICENSE")}
    assert statuses == {"blog/a": 0, "docs/a": 2, "LICENSE": 0}
    assert "* docs" in user(upgraded, "scope", "list").text
    assert "second route" in upgraded.edit("config.json", session="released").stderr


def test_the_log_is_read_whole_and_its_ids_can_be_granted(upgraded):
    records = read_lines(upgraded.state / "audit.jsonl")
    assert upgraded.log() == records and len(records) == 5
    assert "5 records" in user(upgraded, "report", "--output", "../report.html").text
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
    upgraded.sh("echo again >> docs/guide.md; rm config.json")
    told = Talk(upgraded, "released", prompt="").end({"tool_name": "Bash", "tool_input": {"command": "make"}})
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
    command = json.loads(re.search(r'"(?:command|bash)": (".*writeguard-hook.*")', upgraded.read(f".{file}"))[1])
    text = (FIXTURES / f"payloads/{payload}.json").read_text().replace('"/project', f'"{upgraded.root}')
    upgraded.set_policy("", base='allow = ["/nothing/"]\n[scopes.blog]\nallow = ["/x"]\n[scopes.docs]\nallow = ["/y"]')
    done = upgraded.run("sh", "-c", installed_here(command), stdin=text)
    assert "no allow pattern matches" in done.stdout + done.stderr
    assert upgraded.log()[-1]["decision"] == "deny"


def test_doctor_only_notes_what_its_entries_lack(upgraded):
    for name, text in files_below(RELEASED / "files").items():
        upgraded.write(f".{name}", installed_here(text))
    done = user(upgraded, "doctor")
    assert done.status == 0, done.text
    assert "writeguard install" in done.text.partition("switch on the tool PowerShell")[2].splitlines()[1]


def test_each_hook_entry_is_known_as_ours(upgraded):
    for choice in (["--shared"], *(["--agent", name] for name in ("claude", "codex", "gemini", "copilot", "cursor"))):
        assert user(upgraded, "uninstall", *choice).status == 0
    assert not [path for path, (contents, _) in files_in(upgraded.root).items() if b"writeguard-hook" in contents]


@pytest.mark.parametrize(
    "edit",
    [
        lambda files: files.rewrite_each("src", lambda folder: [f"{folder}/app.py"]),
        lambda files: files.record_contents(
            f"{files.cwd}/src", "modify", members=lambda: [(f"{files.cwd}/src/app.py", False)]
        ),
    ],
)
def test_an_edit_lists_a_folders_files_as_it_did(shared, edit):
    (write,) = analyse_edit(edit, str(shared.root), "tool", Machine({})).writes
    assert (write.action, write.members()) == ("modify", [(f"{shared.root}/src/app.py", False)])
