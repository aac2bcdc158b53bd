"""Who is blamed for a change, and when an entry lapses."""

import time

import pytest

from guard.changes import calls, tracker
from tests.guard.changes.talk import SCOPES, Talk, restore, user
from tests.project import POLICY, TEXT

NOTHING = "Nothing to restore.\n"


@pytest.fixture
def scoped(project):
    project.set_policy(SCOPES)
    project.sh("mkdir a b; echo a > a/x; echo b > b/x; git add a b .writeguard.toml; git commit -qm scopes")
    return project


@pytest.mark.parametrize("pins", [("a", "b"), ("a/x", "./b")])
def test_two_conversations_at_once_are_not_blamed_for_each_others_work(scoped, pins):
    one, two = Talk(scoped, "s1", f"@scope:{pins[0]}"), Talk(scoped, "s2", f"@scope:{pins[1]}")
    for _ in range(2):
        first, second = one.begin(), two.begin()
        scoped.sh("echo 1 >> a/x; echo 2 >> b/new; rm -f b/x")
        assert one.end(first).user == ""
        scoped.sh("echo 3 >> b/new")
        assert two.end(second).user == ""
    assert (one.stop().user, two.stop().user, restore(scoped).text) == ("", "", NOTHING)


def test_nor_are_they_if_no_call_is_announced(scoped):
    one, two = Talk(scoped, "s1", "@scope:a"), Talk(scoped, "s2", "@scope:b")
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    for _ in range(2):
        scoped.sh("echo 1 >> a/new; echo 2 >> b/new")
        assert (one.end(call).user, two.end(call).user) == ("", "")
    assert restore(scoped).text == NOTHING


def test_a_pin_from_another_conversations_environment_counts(scoped, monkeypatch):
    monkeypatch.setenv("WRITEGUARD_SCOPE", "b")
    other = Talk(scoped, "s2", prompt="")
    Talk(scoped, "s3")
    other.begin()
    monkeypatch.setenv("WRITEGUARD_SCOPE", "a")
    assert Talk(scoped).run("echo 1 > b/new; echo 1 > docs/new").unattributed == {"docs/new"}


def test_a_stray_into_an_idle_conversations_scope_is_blamed(scoped):
    one, two = Talk(scoped, "s1", "@scope:a"), Talk(scoped, "s2", "@scope:b")
    call = one.begin()
    assert two.edit("b/x", "theirs\n")
    time.sleep(0.02)
    scoped.sh("echo stray >> b/x")
    assert (one.end(call).blamed, two.stop().user) == ({"b/x"}, "")
    assert (restore(scoped).status, scoped.read("b/x")) == (0, "theirs\n")


def test_a_long_run_of_edits_beside_a_long_call_is_no_ones_stray(scoped, monkeypatch):
    monkeypatch.setattr(calls, "MOST_CALLS", 2)
    one, two = Talk(scoped, "s1", "@scope:a"), Talk(scoped, "s2", "@scope:b")
    call = one.begin()
    assert all(two.edit(f"b/{number}", "x") for number in range(6))
    assert one.end(call).user == ""


def test_what_an_overdue_call_may_have_written_is_not_attributed(scoped, monkeypatch):
    one, two = Talk(scoped, "s1", "@scope:a"), Talk(scoped, "s2", "@scope:b")
    two.begin()
    monkeypatch.setattr(calls, "LONGEST_CALL", 0)
    told = one.run("echo x > b/x; echo x > README.md")
    assert (told.unattributed, told.blamed) == ({"b/x"}, {"README.md"})


def test_gits_hooks_and_mcp_servers_are_opaque(project):
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho formatted >> README.md").chmod(0o755)
    talk, commit = Talk(project), "git commit -qm work src"
    assert talk.run(commit, command=commit).blamed == {"README.md"}
    call = {"tool_name": "mcp__generator__run", "tool_input": {}}
    talk.send("PreToolUse", **call)
    project.sh("rm config.json")
    assert talk.end(call).blamed == {"config.json"}


def test_an_edit_during_a_fenced_call_is_not_blamed_on_it(project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SHELL_PREFIX", "/bin/writeguard-shell")
    assert Talk(project).run("echo mine >> README.md").unattributed == {"README.md"}


def test_a_stray_during_two_conversations_calls_is_not_attributed(scoped):
    one, two = Talk(scoped, "s1", "@scope:a"), Talk(scoped, "s2", "@scope:b")
    first, second = one.begin(), two.begin()
    scoped.sh("echo x > README.md")
    assert one.end(first).unattributed == two.end(second).unattributed == {"README.md"}
    assert (restore(scoped).status, scoped.read("README.md")) == (1, "x\n")
    assert (restore(scoped, "README.md").status, scoped.read("README.md")) == (0, TEXT)
    assert [record["attributed"] for record in scoped.log("--decision", "changed")] == [False, False]


def test_the_users_edits_between_calls_are_told_only_to_the_user_and_left_alone(project):
    talk = Talk(project)
    talk.run("true")
    project.sh("echo mine >> README.md; echo mine > docs/new.md; rm config.json")
    told = talk.run("echo stray > docs/stray.md")
    assert (told.blamed, told.unattributed) == ({"docs/stray.md"}, {"README.md", "docs/new.md", "config.json"})
    assert "README" not in told.model and "stray" in told.model
    assert restore(project).status == 0
    assert project.sh("git status -s README.md docs/*[wy].md config.json") == (
        " M README.md\n D config.json\n?? docs/new.md\n"
    )
    project.sh("echo more >> notes.txt")
    told = talk.stop()
    assert (told.unattributed, told.model) == ({"notes.txt"}, "")


@pytest.mark.parametrize("damage", ["echo x > README.md", "rm README.md", "git checkout -q README.md"])
def test_an_edit_between_calls_that_the_next_call_destroys_comes_back(project, damage):
    talk = Talk(project)
    project.sh("echo mine >> README.md")
    assert talk.run(damage).blamed == {"README.md"}
    assert (restore(project).status, project.read("README.md")) == (0, TEXT + "mine\n")


def test_an_edit_during_a_call_that_the_hook_can_read_is_not_the_agents(project):
    told = Talk(project).run("echo mine >> README.md", command="sleep 5; touch src/a")
    assert told.user == ""
    assert Talk(project, prompt="").stop().unattributed == {"README.md"}


def test_a_call_that_never_ends_accuses_no_one(project):
    talk = Talk(project)
    talk.begin()  # the user denies it
    project.sh("echo mine >> README.md")
    assert talk.run("echo x >> config.json").blamed == {"config.json"}
    assert talk.stop().unattributed == {"README.md"}
    talk.begin()  # the user interrupts it
    project.sh("rm notes.txt")
    assert talk.prompt().unattributed == {"notes.txt"}
    assert restore(project).status == 1
    assert project.sh("git status -s README.md config.json") == " M README.md\n"


def test_calls_in_parallel_are_each_waited_for(project):
    talk = Talk(project)
    first = talk.begin()
    project.sh("echo x >> README.md")
    assert talk.run("true", command="make other").user == ""
    assert talk.end(first).blamed == {"README.md"}


@pytest.mark.parametrize("how", [{"run_in_background": True}, {"command": "nohup make >/dev/null 2>&1 &"}])
def test_what_changes_while_a_command_is_in_the_background_is_not_attributed(project, how):
    talk = Talk(project)
    talk.run("true", **how)
    project.sh("echo x >> README.md")
    told = talk.stop(background_tasks=[])
    assert told.unattributed == {"README.md"} and "README.md" in told.model
    assert (restore(project).status, project.read("README.md")) == (1, TEXT + "x\n")


def test_the_wait_for_permission_is_no_part_of_a_call(project, monkeypatch):
    monkeypatch.setattr(tracker, "HOOK_DELAY", 0)
    talk = Talk(project)
    call = talk.begin()
    project.sh("echo mine >> README.md; sleep 0.05")
    assert talk.end(call, duration_ms=1).unattributed == {"README.md"}


def test_a_warned_edit_is_the_agents(project):
    project.set_policy('mode = "warn"')
    project.sh("git commit -qm warn .writeguard.toml")
    assert Talk(project).edit("README.md", "x")
    assert (restore(project).status, project.read("README.md")) == (0, TEXT)


@pytest.mark.parametrize("is_announced", [True, False])
def test_a_pin_in_mid_turn_makes_no_change_of_older_work(scoped, is_announced):
    scoped.write("b/draft.md", "draft")
    talk, call = Talk(scoped), {"tool_name": "Bash", "tool_input": {"command": "make"}}
    if is_announced:
        talk.edit("b/edited", "in scope")
    user(scoped, "scope", "use", "a")
    assert talk.end(talk.begin() if is_announced else call).user == ""
    assert restore(scoped).text == NOTHING
    call = talk.begin() if is_announced else call
    scoped.sh("rm b/draft.md")
    assert talk.end(call).blamed == {"b/draft.md"}
    assert (restore(scoped).status, scoped.read("b/draft.md")) == (0, "draft")


def test_the_users_new_policy_rules_from_the_next_call_and_the_agents_does_not(project):
    talk = Talk(project)
    talk.edit("tests/new.py", "in scope")
    project.set_policy("", base='allow = ["/docs/"]\n')
    assert talk.run("echo x >> docs/guide.md; echo x > src/new.py").blamed == {"src/new.py"}
    assert talk.run("""echo 'allow = ["**"]' > .writeguard.toml""").blamed == {".writeguard.toml"}
    assert talk.edit("README.md", "x") and talk.run("rm config.json").blamed == {"config.json"}
    assert restore(project).status == 0
    assert (project.read("README.md"), project.read(".writeguard.toml")) == (TEXT, 'allow = ["/docs/"]\n')


def test_case_is_folded_as_the_policy_folds_it(project):
    project.sh("ln .writeguard.toml .WRITEGUARD.TOML; git add -A; git commit -qm twin")
    assert Talk(project).run("mkdir SRC; echo x > SRC/new.py").user == ""
    project.sh("git add -A; git commit -qm upper")
    assert user(project, "diff", "HEAD~").status == 0


@pytest.mark.parametrize(
    "script",
    [
        "git add -A; git commit -qm accepted",
        "git add -A; git commit -qm accepted; echo later >> new.txt",
        "git checkout -q README.md; rm new.txt",
        "git checkout -qb side; git add README.md new.txt; git commit -qm kept; git checkout -q main",
        "git stash -qu; git checkout -q legacy",
        "rm new.txt; git checkout -qf legacy",
    ],
)
def test_an_entry_lapses(project, script):
    talk = Talk(project)
    talk.run("echo x >> README.md; echo x > new.txt")
    talk.stop()
    project.sh(script)
    assert restore(project).text == NOTHING


def test_an_undone_entry_does_not_come_back_with_the_users_own_edit(project):
    talk = Talk(project)
    talk.run("echo x >> README.md")
    project.sh("git checkout -q README.md")
    talk.prompt()
    project.sh("echo x >> README.md")
    talk.prompt()
    assert restore(project).text == NOTHING


def test_an_entry_outlives_other_commits_a_new_branch_and_a_stash(project):
    project.set_policy('branch_moves = "allow"')
    project.sh("git commit -qm moves .writeguard.toml")
    talk = Talk(project)
    talk.run("echo x > docs/guide.md")
    talk.run("git commit -qm work src; git checkout -qb side", command="git checkout -b side")
    assert talk.run("git stash -q", command="git stash").user == ""
    assert talk.run("git stash pop -q", command="git stash pop").user == ""
    assert (restore(project).status, project.read("docs/guide.md")) == (0, TEXT + "unsaved\n")


def test_uncommitted_work_under_a_committed_change_is_kept(project):
    Talk(project).run("echo x > docs/guide.md")
    project.sh("git commit -qam all")
    assert restore(project).text == NOTHING
    assert (user(project, "undo", "--yes").status, project.read("docs/guide.md")) == (0, TEXT + "unsaved\n")


def test_the_users_branch_move_in_mid_turn_is_no_change(project):
    talk = Talk(project)
    talk.run("true")
    project.sh("git checkout -q legacy")
    assert talk.run("true").user == talk.stop().user == ""


@pytest.mark.parametrize("other", ["git rm -q .writeguard.toml", "echo '# other' >> .writeguard.toml"])
def test_an_allowed_move_to_a_branch_with_another_policy_is_not_reported(project, other):
    project.write(".writeguard.toml", POLICY + 'branch_moves = "allow"\n')
    project.sh(f"git commit -qam moves; git checkout -qb other; {other}; git commit -qam other; git checkout -q main")
    talk = Talk(project)
    call = {"tool_name": "Bash", "tool_input": {"command": "git checkout other"}}
    talk.send("PreToolUse", **call)
    project.sh("git checkout -q other")
    assert "outside the scope" not in talk.end(call).user + talk.stop().user


def test_a_failing_git_is_named_and_the_change_is_found_later(project):
    talk = Talk(project)
    call = talk.begin()
    project.sh("echo x >> README.md; mv .git/index .git/index.good; echo damaged > .git/index")
    assert "git failed" in project.event("PostToolUse", **call)["systemMessage"]
    assert project.bash("make").returncode == 0
    project.sh("mv .git/index.good .git/index")
    told = talk.stop()
    assert told.blamed | told.unattributed == {"README.md"}


def test_work_from_before_a_pin_is_no_change_if_no_call_is_announced(scoped):
    talk = Talk(scoped)
    scoped.sh("sleep 0.02; echo work > b/early; sleep 0.02")
    user(scoped, "scope", "use", "a")
    scoped.sh("sleep 0.02; echo stray > b/late")
    assert talk.end({"tool_name": "Bash", "tool_input": {"command": "make"}}).blamed == {"b/late"}


def test_a_call_that_began_before_anyones_first_prompt_keeps_its_work(scoped, monkeypatch):
    monkeypatch.setenv("WRITEGUARD_SCOPE", "b")
    Talk(scoped, "s2", prompt="").begin()
    monkeypatch.delenv("WRITEGUARD_SCOPE")
    told = Talk(scoped, "s1", "@scope:a").run("echo work > b/new; echo x >> README.md")
    assert (told.blamed, told.unattributed) == (set(), {"README.md"})


@pytest.mark.parametrize(
    ("how", "stop"),
    [({"run_in_background": True}, {}), ({"command": "nohup make >/dev/null 2>&1 &"}, {"background_tasks": []})],
)
def test_what_another_conversation_may_have_left_running_is_not_undone(scoped, how, stop):
    one, two = Talk(scoped, "s1", "@scope:a"), Talk(scoped, "s2", "@scope:b")
    two.run("true", **how)
    two.stop(**stop)
    told = one.run("echo built > b/new; echo x >> README.md")
    assert (told.unattributed, told.blamed) == ({"b/new"}, {"README.md"})
    two.send("SessionEnd")
    assert one.run("echo x > b/later").blamed == {"b/later"}
