import pytest

from tests.project import TEXT


def prompt(project, text="go"):
    assert project.event("UserPromptSubmit", prompt=text) == {}


def after(project, script, command="make", name="PostToolUse"):
    """The report after an opaque command that does what the script does."""
    project.sh(script)
    reply = project.event(name, tool_name="Bash", tool_input={"command": command})
    assert reply.get("systemMessage") == reply.get("hookSpecificOutput", {}).get("additionalContext")
    return reply.get("systemMessage", "")


def test_a_change_is_reported_once_and_earlier_edits_never(project):
    prompt(project)
    assert (
        after(project, "echo x >> src/app.py; touch docs/guide.md; mkdir docs/__pycache__; touch docs/__pycache__/a")
        == ""
    )
    report = after(project, "echo x >> README.md", name="PostToolUseFailure")
    assert "README.md  modified" in report and "guide" not in report and "notes" not in report
    assert after(project, "true") == "" and project.event("Stop") == {}
    assert len(project.log()) == 1


def test_a_stop_reports_and_cannot_loop(project):
    prompt(project)
    project.sh("rm README.md")
    assert project.event("Stop")["decision"] == "block"
    project.sh("rm config.json")
    assert list(project.event("Stop", stop_hook_active=True)) == ["systemMessage"]


def test_only_a_real_prompt_moves_the_baseline(project):
    prompt(project)
    project.sh("echo user >> README.md")
    prompt(project)
    project.sh("echo agent >> config.json")
    prompt(project, "<task-notification>done")
    report = project.event("Stop")["reason"]
    assert "config.json" in report and "README" not in report


@pytest.mark.parametrize(
    ("script", "path"),
    [
        ("echo x >> README.md; git commit -qam hidden", "README.md"),
        ("git checkout -- docs", "docs/guide.md"),
        ("echo B=2 >> .env", ".env"),
        ("echo x > .git/hooks/pre-push", ".git/hooks/pre-push"),
        ("chmod +x README.md", "README.md"),
        ("echo 'allow = [\"**\"]' > .writeguard.toml; rm notes.txt", "notes.txt"),
        ("echo broken > .writeguard.toml", ".writeguard.toml"),
        ("rm .writeguard.toml", ".writeguard.toml"),
        ("git checkout -q legacy", "README.md"),
    ],
)
def test_found_and_restored(project, script, path):
    project.set_policy('protect = [".env"]')
    project.sh("echo .env > .git/info/exclude; echo A=1 > .env; chmod 600 .env")
    file = project.root / path
    before = file.exists() and (file.read_bytes(), file.stat().st_mode)
    prompt(project)
    assert f"  {path}  " in after(project, script)
    assert project.cli("restore", "--yes").returncode == 0
    assert (file.exists() and (file.read_bytes(), file.stat().st_mode)) == before


@pytest.mark.parametrize(
    "command",
    ["git checkout -q legacy && make", "git merge -q legacy", "git stash -q; make", "git stash -q; git stash pop -q"],
)
def test_what_an_allowed_branch_move_brings_is_left_alone(project, command):
    project.set_policy('branch_moves = "allow"')
    project.sh("git commit -qm policy .writeguard.toml; git checkout -qB legacy; echo y >> README.md")
    project.sh("git commit -qm readme README.md; git checkout -q main")
    prompt(project)
    assert after(project, command.replace("make", "true"), command) == ""
    moved = project.read("README.md")
    assert "README.md" in after(project, "echo x > README.md")
    project.cli("restore", "--yes")
    assert project.read("README.md") == moved


def test_what_the_user_granted_or_approved_is_not_reported(project):
    project.set_policy('mode = "ask"')
    prompt(project)
    project.cli("grant", "config.json")
    project.sh(
        "echo x > config.json; echo x > README.md; mkdir .claude; echo '{\"permissions\": {}}' > "
        ".claude/settings.local.json"
    )
    project.cli("grant", "--revoke")
    project.event("PostToolUse", tool_name="Write", tool_input={"file_path": f"{project.root}/README.md"})
    assert project.event("Stop") == {}


def test_many_files_make_one_short_report(project):
    prompt(project)
    report = after(project, "touch docs/{1..300}")
    assert "300 files" in report and len(report.splitlines()) < 12


def test_restore_lists_asks_and_keeps_what_it_replaces(project):
    prompt(project)
    after(project, "echo one > docs/guide.md; rm notes.txt; echo new > new.txt")
    prompt(project)
    after(project, "echo two > docs/guide.md")
    assert "new.txt  will be removed" in project.cli("restore", "--dry-run").stdout
    assert project.cli("restore", stdin="n\n").returncode == 1 and project.read("docs/guide.md") == "two\n"
    assert project.cli("restore", stdin="y\n").returncode == 0
    assert (project.read("docs/guide.md"), project.read("notes.txt")) == (TEXT + "unsaved\n", "old\n")
    assert {path.read_text() for path in project.state.glob("projects/*/replaced/**/*.*")} == {"two\n", "new\n"}
    assert not (project.root / "new.txt").exists() and "Nothing" in project.cli("restore").stdout
    assert project.event("Stop") == {}
