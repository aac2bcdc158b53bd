"""What a turn's scans find and report, for a client that announces no call."""

import pytest

from tests.guard.changes.talk import Talk, restore, user
from tests.project import TEXT


def event(project, name, session="s1", cwd=None, **fields):
    talk = Talk(project, session, prompt="")
    talk.cwd = cwd or talk.cwd
    return talk.send(name, **fields).output


def prompt(project, text="go"):
    assert "systemMessage" not in event(project, "UserPromptSubmit", prompt=text)


def after(project, script, command="make", name="PostToolUse"):
    """The report after an opaque command that does what the script does."""
    project.sh(script)
    reply = event(project, name, tool_name="Bash", tool_input={"command": command})
    report = reply.get("systemMessage", "").partition("writeguard: this call removed")[0].strip()
    assert report in reply.get("hookSpecificOutput", {}).get("additionalContext", "")
    return report


def test_a_change_is_reported_once_and_earlier_edits_never(project):
    prompt(project)
    assert (
        after(project, "echo x >> src/app.py; touch docs/guide.md; mkdir docs/__pycache__; touch docs/__pycache__/a")
        == ""
    )
    report = after(project, "echo x >> README.md", name="PostToolUseFailure")
    assert "README.md  modified" in report and "guide" not in report and "notes" not in report
    assert after(project, "true") == "" and event(project, "Stop") == {}
    assert len(project.log()) == 1


def test_a_stop_reports_and_cannot_loop(project):
    prompt(project)
    project.sh("rm README.md")
    assert event(project, "Stop")["decision"] == "block"
    project.sh("rm config.json")
    assert list(event(project, "Stop", stop_hook_active=True)) == ["systemMessage"]


def test_only_a_real_prompt_moves_the_baseline(project):
    prompt(project)
    project.sh("echo user >> README.md")
    prompt(project)
    project.sh("echo agent >> config.json")
    prompt(project, "<task-notification>done")
    report = event(project, "Stop")["reason"]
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
    assert restore(project).status == 0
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
    restore(project)
    assert project.read("README.md") == moved


def test_what_the_user_granted_or_approved_is_not_reported(project):
    project.set_policy('mode = "ask"')
    prompt(project)
    user(project, "grant", "config.json")
    project.sh(
        "echo x > config.json; echo x > README.md; mkdir .claude; echo '{\"permissions\": {}}' > "
        ".claude/settings.local.json"
    )
    user(project, "grant", "--revoke")
    project.edit("README.md")
    event(project, "PostToolUse", tool_name="Edit", tool_input={"file_path": f"{project.root}/README.md"})
    for command in ("rm -r docs", "echo x > archive/r-$(date +%s).md"):
        assert "ask" in project.bash(command).stdout and after(project, command, command) == ""
    assert event(project, "Stop") == {}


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
    assert event(project, "Stop") == {}


def test_a_file_that_stops_being_ignored_is_not_new(project):
    project.sh("printf '.env\\nold/\\n' > .gitignore; mkdir old; touch .env old/a old/b; sleep 0.02")
    prompt(project)
    report = after(project, ": > .gitignore; echo x > old/b")
    assert "2 files" in report and "old/b  modified" in report
    restore(project)
    assert all((project.root / name).exists() for name in (".env", "old/a", "old/b"))


@pytest.mark.parametrize(
    "command",
    [
        "git checkout -qb mine; make; git commit -qam x; git rebase -q feature",
        "git checkout -qb mine; make; git commit -qam x; git checkout -q main; git merge -q mine",
    ],
)
def test_a_branch_move_does_not_launder_the_agents_own_commit(project, command):
    prompt(project)
    report = after(project, command.replace("make", "echo x >> config.json"), command)
    assert "1 file " in report and "config.json" in report


def test_the_users_edits_may_be_carried_across_a_move_but_not_dropped(project):
    project.sh("git stash -q; git checkout -qb head; sed -i.x 1s/old/new/ docs/guide.md; rm docs/*.x")
    project.sh("git commit -qam head; git checkout -q main; git stash pop -q")
    prompt(project)
    for command in ("git stash -q", "git checkout -q head", "git stash pop -q"):
        assert after(project, command, command) == ""
    with open(project.root / "docs/guide.md"):  # so that the file which takes its place gets another inode
        assert after(project, "git stash -qu", "git stash -qu") == ""
    report = after(project, "git stash drop -q", "git stash drop")
    assert "docs/guide.md  modified" in report and "notes.txt  deleted" in report
    restore(project)
    assert project.read("docs/guide.md") == "# new\ntext\nunsaved\n"


def test_a_merge_that_is_left_open_is_a_branch_move(project):
    prompt(project)
    for command in ("git merge -q --no-ff --no-commit legacy", "git commit -qm merged; git stash list"):
        assert after(project, command, command) == ""


@pytest.mark.parametrize("is_new", [True, False])
def test_a_worktree_that_the_agent_enters_is_watched(project, is_new):
    making, there = "git worktree add -q .claude/worktrees/w", {"cwd": str(project.root / ".claude/worktrees/w")}
    project.sh("true" if is_new else f"{making}; echo user >> .claude/worktrees/w/config.json")
    prompt(project)
    if is_new:
        project.sh(making)
    else:
        assert event(project, "PostToolUse", tool_name="EnterWorktree", tool_input={}, **there) == {}
    project.sh("echo x >> .claude/worktrees/w/README.md")
    report = event(project, "PostToolUse", tool_name="Bash", tool_input={"command": "make"}, **there)["systemMessage"]
    assert "1 file " in report and "  README.md  modified" in report


def test_a_conversation_is_not_blamed_for_anothers_scope(project):
    project.set_policy('[scopes.a]\nallow = ["/docs/"]\n[scopes.b]\nallow = ["/archive/"]')
    event(project, "UserPromptSubmit", prompt="@scope:a")
    event(project, "UserPromptSubmit", prompt="@scope:b", session="s2")
    path = project.write("archive/new.md", "b")
    event(project, "PostToolUse", tool_name="Write", tool_input={"file_path": str(path)}, session="s2")
    assert event(project, "Stop") == {}
    assert "archive/new.md  modified" in after(project, "echo a > archive/new.md")
    restore(project)
    assert path.read_text() == "b"


@pytest.mark.parametrize("adding", ["git -c protocol.file.allow=always submodule add -q", "git clone -q"])
def test_a_nested_repository_is_looked_into(project, adding):
    project.sh(f"{adding} ../other ext; git commit -qam ext")
    prompt(project)
    assert "ext/main.py  modified" in after(project, "echo x >> ext/main.py")
    assert "  ext" in project.cli("diff").stdout
    restore(project)
    assert project.read("ext/main.py") == 'x = "old"\n'


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_a_file_that_git_is_told_to_overlook_is_seen(project, mark):
    prompt(project)
    assert "README.md  modified" in after(project, f"git update-index {mark} README.md; echo x >> README.md")


def test_a_touched_lfs_file_is_unchanged(project):
    project.write(
        "../clean.py", "import hashlib, sys\nprint('oid sha256:' + hashlib.sha256(sys.stdin.buffer.read()).hexdigest())"
    )
    project.sh("git config filter.lfs.clean 'python3 ../clean.py'; echo '*.bin filter=lfs' > .gitattributes")
    project.sh("echo big > a.bin; git add .; git commit -qm big")
    prompt(project)
    assert after(project, "touch -t 200101010000 a.bin") == "" and "a.bin" in after(project, "echo gib > a.bin")


def test_a_prompt_that_fails_leaves_no_stale_baseline(project):
    prompt(project)
    project.sh("echo user >> README.md; echo broken >> .writeguard.toml")
    assert "TOML" in project.event("UserPromptSubmit", prompt="go")["systemMessage"]
    project.set_policy("")
    assert event(project, "Stop") == {}
