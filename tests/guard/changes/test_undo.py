"""What `undo` takes back, what it leaves, and what it says."""

import errno
import json
import os
import sqlite3
import stat
import time
from unittest.mock import Mock

import pytest

from guard.changes import copies, plumbing, scan, turns, untracked
from guard.changes.authorship import OwnWork, live_work_of_others
from guard.changes.recorder import Recorder
from guard.changes.recordings import Recording
from guard.changes.uncopyable import uncopyable
from guard.clients import FENCED_VARIABLE
from guard.hook.run import Overdue
from guard.policy.boundary import Boundary
from guard.policy.model import load_policy
from guard.state import cleanup, store
from tests.guard.changes.talk import Talk, files_in, replaced_contents, restore, undo, user
from tests.project import SOURCE, TEXT

NOTHING = "Nothing to undo.\n"


@pytest.fixture
def wide(project):
    """Everything is in scope, and git ignores a secret, a data folder and some dependencies."""
    project.set_policy("", base='allow = ["**"]\n')
    project.sh(
        """
        printf '.env\\n*.db*\\n/data/\\nnode_modules/\\n.trees/\\n' > .gitignore; git add .gitignore .writeguard.toml
        git commit -qm wide; mkdir -p data/raw node_modules/a uploads; echo KEY=1 > .env; chmod 600 .env
        echo rows > data/raw/set.csv; echo lib > node_modules/a/index.js; chmod 750 data/raw; sleep 0.02
        """
    )
    return project


def everything(project):
    listing = "find . -name .git -prune -o -name node_modules -prune -o -type d -printf '%p %m\\n' | sort"
    files = {path: found for path, found in files_in(project.root).items() if "node_modules" not in path}
    return files, project.sh(listing), project.sh("git ls-files -s")


def boundary_of(project):
    return Boundary(load_policy(str(project.root)), str(project.root))


@pytest.mark.parametrize(
    "script",
    [
        "find . -mindepth 1 -maxdepth 1 ! -name .git ! -name .writeguard.toml -exec rm -rf {} +",
        "git add docs; git reset -q --hard; git clean -qfdx",
        "echo x > .env; mv data kept; ln -s kept data; chmod +x README.md",
        "git add -A; git commit -qm all; git rm -qr src; git commit -qm less",
        "git stash -qu; git stash drop -q",
        "mv .env old; cat old > .env; echo x >> old",
        "git rm -q README.md; git commit -q --amend -m new; git branch -qD feature legacy\n"
        "git reflog expire --expire=now --all; git gc -q --prune=now",
        "rm -rf .git README.md src",
        "rm -rf .git docs; git init -q; git add -A; git commit -qm anew",
        "git init -q data; mkdir new; git -C new init -q; echo x > new/a; echo x >> data/raw/set.csv",
        "printf x > $'-odd \\n\\xff'; mv notes.txt $'no\\ttes'; ln -sfn nowhere src/docs-link",
    ],
)
def test_an_opaque_wreck_is_undone_by_one_command(wide, script):
    before, refs = everything(wide), wide.sh("git branch --format='%(refname)'")
    talk = Talk(wide)
    talk.run(script)
    talk.stop()
    done = undo(wide)
    assert (done.status, everything(wide)[:2]) == (0, before[:2]), done.text
    assert wide.sh("git branch --format='%(refname)'; git fsck --no-dangling") == refs
    assert "commit" in script or everything(wide) == before
    assert "will be" not in undo(wide).text


def test_turns_go_back_one_by_one_and_an_undo_can_be_undone(wide):
    talk, stages = Talk(wide, prompt=""), [everything(wide)]
    for step in (lambda: talk.edit("a/b/new.py", "1"), lambda: talk.do("echo 2 >> a/b/new.py; rm .env")):
        talk.prompt()
        step()
        talk.stop()
        stages.append(everything(wide))
    first = undo(wide)
    assert everything(wide) == stages[1]
    assert undo(wide, "--call", first.text.split()[-1]).status == 0
    assert everything(wide) == stages[2]
    assert [(undo(wide).status, everything(wide)) for _ in "12"] == [(0, stages[1]), (0, stages[0])]
    assert undo(wide).text == NOTHING
    assert [len(record["targets"]) for record in wide.log("--decision", "undo")] == [2, 2, 2, 1]


@pytest.mark.parametrize("is_opaque", [False, True])
def test_a_first_call_with_no_prompt_is_recorded(wide, is_opaque):
    talk = Talk(wide, prompt="")
    for text in ("one", "two"):
        talk.run(f"printf {text} > .env") if is_opaque else talk.edit(".env", text)
        talk.stop()
    assert [(undo(wide).status, wide.read(".env")) for _ in "12"] == [(0, "one"), (0, "KEY=1\n")]


def test_it_shows_and_asks_first_and_leaves_what_others_wrote(wide):
    one, two = Talk(wide, "first"), Talk(wide, "second")
    two.edit("config.json", "theirs")
    for path in ("README.md", "src/util.py"):
        one.edit(path, "agent\n")
    wide.sh("echo mine >> README.md; echo mine > mine.txt")
    before = everything(wide)
    assert "+agent" in user(wide, "undo", "--diff").text and user(wide, "undo", typed="n\n").status == 1
    assert "src/util.py  will be put back" in user(wide, "undo", "--dry-run").text and everything(wide) == before
    done = undo(wide)
    assert (done.status, wide.read("src/util.py"), wide.read("README.md")) == (1, SOURCE, "agent\nmine\n")
    assert (wide.read("config.json"), wide.read("mine.txt")) == ("theirs", "mine\n")
    assert (undo(wide, "README.md").status, wide.read("README.md")) == (0, TEXT)
    assert b"agent\nmine\n" in replaced_contents(wide)
    assert undo(wide, "--session", "fir").text == NOTHING and undo(wide, "mine.txt").status == 2
    told = one.prompt().model
    assert "README.md" in told and "src/util.py" in told
    assert "undone" not in one.prompt().model + two.prompt().model


def test_the_list_names_each_call_and_hides_secrets(wide):
    talk = Talk(wide, "6ac3f1d2-long")
    talk.edit("README.md", "1")
    call = talk.begin("API_TOKEN=hunter2hunter2 make")
    wide.sh("mv notes.txt old.txt; git branch -qD legacy; echo 2 > README.md")
    talk.end(call)
    listed = user(wide, "undo", "--list").text
    assert "hunter2" not in listed and "conversation 6ac3f1d2\n" in listed
    assert all(part in listed for part in ("Write", "old.txt  moved from notes.txt", "the branch legacy  deleted"))
    assert (undo(wide, "--call", call["tool_use_id"]).status, wide.read("README.md")) == (0, "1")
    assert user(wide, "undo", "--list").text.count("(undone)") == 4 and undo(wide, "--call", "zz").status == 2


def test_branches_and_stashes_come_back_and_history_stays(wide):
    wide.sh("git stash -q -m mine")
    refs, tip = wide.sh("git rev-parse legacy stash; git stash list"), wide.sh("git rev-parse main").strip()
    talk = Talk(wide)
    assert "the branch legacy" in talk.do("git branch -qD legacy").user
    assert "mine" in talk.do("git stash clear").user
    talk.edit("README.md", "x")
    talk.prompt()
    talk.do("git commit -qm agent README.md")
    done = undo(wide)
    assert f"main was at {tip}" in done.text and wide.sh("git rev-parse legacy stash; git stash list") == refs
    assert (wide.read("README.md"), wide.sh("git log -1 --format=%s")) == (TEXT, "agent\n")
    assert wide.sh("git status --short README.md") == " M README.md\n"


@pytest.mark.parametrize("removal", ["git worktree remove --force .trees/b", "rm -rf .trees"])
def test_a_removed_worktree_comes_back(wide, removal):
    wide.sh("git worktree add -q .trees/b -b b; cd .trees/b; echo mine >> README.md; echo K=2 > .env")
    wide.set_policy('unsaved = "warn"', base='allow = ["**"]\n')
    before, talk = everything(wide), Talk(wide)
    told = talk.do(removal) if removal.startswith("git") else talk.run(removal)
    assert ".trees/b/.env" in told.user and "outside the scope" not in told.user
    assert (undo(wide).status, everything(wide)) == (0, before)
    assert wide.sh("git -C .trees/b status -sb") == "## b\n M README.md\n"


def test_a_new_worktree_raises_no_alarm_and_is_left(wide):
    told = Talk(wide).do("git worktree add -q .trees/b -b b")
    assert (told.user, restore(wide).status, undo(wide).status) == ("", 0, 0)
    assert wide.sh("git -C .trees/b status -s") == ""


def rows(project):
    with sqlite3.connect(project.root / "app.db") as connection:
        found = connection.execute("select a from t").fetchall()
    connection.close()
    return found


def test_a_database_goes_back_with_its_log(wide):
    crash = "python3 -c \"import os, sqlite3; sqlite3.connect('app.db').executescript('{}'); os._exit(0)\""
    wide.sh(crash.format("pragma journal_mode=wal; create table t (a); insert into t values (1)"))
    talk = Talk(wide)
    talk.run(crash.format("delete from t"))
    assert (undo(wide, "app.db").status, rows(wide)) == (0, [(1,)])
    talk.prompt()
    talk.run(
        "python3 -c \"import sqlite3; c = sqlite3.connect('app.db'); c.executescript('delete from t'); c.close()\""
    )
    wide.sh(crash.format("insert into t values (2)"))
    assert undo(wide).status == 1 and (wide.root / "app.db-wal").exists()
    assert (undo(wide, "app.db").status, rows(wide)) == (0, [(1,)])


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("rm notes.txt .env", ".env and notes.txt"),
        ("git checkout -- docs/guide.md", "the unsaved contents of docs/guide.md"),
        (": > .env", "the unsaved contents of .env"),
        ("rm README.md; rm -rf node_modules", ""),
        ("mv notes.txt .env docs/; sed -i s/old/new/ src/app.py", ""),
        ("git stash -qu", ""),
        ("git branch -m legacy older", ""),
    ],
)
def test_the_user_hears_only_of_work_that_git_cannot_give_back(wide, command, names):
    told = Talk(wide).do(command)
    assert told.model == "" and told.user.count("\n") == 0
    assert f"removed {names}," in told.user and "undo" in told.user if names else told.user == ""


def test_the_agent_hears_of_a_hidden_deletion_but_not_of_its_own_work(wide):
    talk = Talk(wide)
    assert "notes.txt" in talk.run("rm notes.txt").model
    talk.edit("draft.py", "x")
    talk.run("echo x > made.db")
    talk.do("git branch mine; git stash -q")
    told = [talk.do("git stash pop -q"), talk.do("git branch -qD mine"), talk.run("rm draft.py made.db")]
    assert [(reply.user, reply.model) for reply in told] == [("", "")] * 3


def test_whose_work_a_file_is(wide, monkeypatch):
    one, two = Talk(wide, "s1"), Talk(wide, "s2")
    for path in ("README.md", "docs/guide.md", "config.json", "new.py"):
        one.edit(path, "x")
    one.run("mv notes.txt moved.txt; echo x > made.db; head -c 3000 /dev/zero > big.db")
    two.edit("src/util.py", "x")
    wide.sh("echo mine >> config.json; head -c 3000 /dev/zero > data/big")
    boundary, root = boundary_of(wide), wide.root
    places = [f"{root}/{path}" for path in files_in(root)]
    assert set(filter(OwnWork(boundary, "s1").holds, places)) == {
        f"{root}/{p}" for p in ("README.md", "new.py", "made.db", "big.db")
    }
    assert not any(map(OwnWork(boundary, "").holds, places))
    assert live_work_of_others(boundary, "s1", places) == {f"{root}/src/util.py": "s2"}
    two.send("SessionEnd")
    assert live_work_of_others(boundary, "s1", places) == {}
    monkeypatch.setattr(copies, "LARGEST_FILE", 2000)
    assert list(uncopyable(boundary, "s1", [str(root)])) == [f"{root}/data/big"]


def test_copies_are_private_and_can_be_purged(wide):
    Talk(wide).run("rm .env")
    folder, size = cleanup.kept_copies(str(wide.root))
    held = [path for path in wide.state.rglob("*") if path.is_file() and b"KEY=1" in path.read_bytes()]
    assert size and held and all(str(path).startswith(folder) for path in held)
    assert {stat.S_IMODE(path.stat().st_mode) for path in held} == {0o600}
    assert {stat.S_IMODE(path.parent.stat().st_mode) for path in held} == {0o700}
    assert not [path for path in wide.state.rglob("*") if path.is_file() and path.read_bytes() == b"lib\n"]
    cleanup.purge_copies(str(wide.root))
    assert not [path for path in wide.state.rglob("*") if path.is_file() and b"KEY=1" in path.read_bytes()]


def test_the_cap_drops_the_oldest_turns_and_says_so(wide, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 1_000_000)
    talk, told = Talk(wide, prompt=""), ""
    wide.write("app.db", "start" * 40_000)
    for number in range(7):
        told += talk.prompt().user
        talk.edit("app.db", str(number) * 200_000)
        time.sleep(0.02)
    told += talk.stop().user
    assert "reached its cap" in told and "reached its cap" in user(wide, "undo", "--list").text
    assert cleanup.size_of(str(wide.state)) < 1_100_000
    assert (undo(wide).status, wide.read("app.db")[0]) == (0, "5")


def test_a_folder_that_is_too_large_to_list_is_named_once_and_never_removed(wide, monkeypatch):
    monkeypatch.setattr(untracked, "MOST_IGNORED", 20)
    wide.sh("touch data/raw/{1..30}")
    talk = Talk(wide, prompt="")
    assert "data" in talk.prompt().user and talk.prompt().user == ""
    talk.run("rm data/raw/{1..29}; echo x > .env")
    assert (undo(wide).status, wide.read(".env")) == (0, "KEY=1\n")
    assert sorted(os.listdir(wide.root / "data/raw")) == ["30", "set.csv"]


@pytest.mark.parametrize("is_asked", [False, True])
def test_an_interrupted_call_is_taken_back_on_the_users_word(wide, is_asked):
    before, talk = (everything(wide), wide.sh("git branch")), Talk(wide)
    talk.edit(".env", "KEY=2\n")
    call = talk.begin()
    wide.sh("rm .env; git branch -qD feature")
    if is_asked:
        assert "Did `make` make" in user(wide, "undo", typed="n\nn\n").text and not (wide.root / ".env").exists()
        assert user(wide, "undo", typed="y\ny\n").status == 0
    else:
        done = undo(wide)
        assert done.status == 1 and f"--call {call['tool_use_id'][-8:]}" in done.text
        assert (undo(wide, "--call", call["tool_use_id"]).status, undo(wide).status) == (0, 0)
    assert (everything(wide), wide.sh("git branch")) == before


def test_an_interrupted_undo_is_finished_by_the_next(wide, monkeypatch):
    before, talk = (everything(wide), wide.sh("git branch")), Talk(wide)
    talk.run("git rm -q README.md; rm .env; git branch -qD feature")
    talk.stop()
    with monkeypatch.context() as patch:
        patch.setattr(plumbing, "recover_versions", Mock(side_effect=KeyboardInterrupt))
        assert undo(wide).status != 0
    assert (undo(wide).status, everything(wide), wide.sh("git branch")) == (0, *before)


def test_an_agents_shell_is_refused(project, monkeypatch):
    monkeypatch.setenv(FENCED_VARIABLE, "1")
    assert all(done.status and "another terminal" in done.text for done in (undo(project), restore(project)))


def test_a_damaged_entry_is_named(wide):
    talk = Talk(wide)
    talk.run("rm .env")
    (entry,) = wide.state.glob("projects/*/journal/entries/*")
    entry.write_text("")
    assert f"{entry} is damaged" in undo(wide).text


def test_what_a_later_call_prunes_comes_back(wide):
    wide.sh("git branch wip $(git commit-tree -m mine HEAD^{tree}); echo 1 >> README.md; git add README.md")
    wide.sh("echo 2 >> README.md")
    before, talk = (everything(wide), wide.sh("git branch -v")), Talk(wide)
    for command in ("git branch -D wip", "git reflog expire --expire=now --all", "git gc -q --prune=now"):
        talk.do(command)
    talk.run("git reset -q --hard; git prune")
    talk.stop()
    assert (undo(wide).status, everything(wide), wide.sh("git branch -v; git fsck --no-dangling")) == (0, *before)


def test_a_removed_submodule_comes_back(wide):
    wide.sh(
        """
        git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib sub; git commit -qm sub
        echo mine >> sub/README.md
        """
    )
    before, talk = everything(wide), Talk(wide)
    talk.run("rm -rf sub")
    talk.stop()
    assert (undo(wide).status, everything(wide)) == (0, before)


@pytest.mark.parametrize("scripts", [["mv nest n; echo x > n/new; rm n/README.md"], ["mv nest n", "echo x > n/new"]])
def test_a_nested_repository_that_was_renamed_and_changed(wide, scripts):
    wide.sh("git clone -q . nest; echo mine > nest/new")
    before, talk = everything(wide), Talk(wide)
    for script in scripts:
        talk.run(script)
    talk.stop()
    assert (undo(wide).status, everything(wide)) == (0, before)


def test_permissions_come_back_without_a_copy(wide, monkeypatch):
    monkeypatch.setattr(copies, "LARGEST_FILE", 4)
    before, talk = everything(wide), Talk(wide)
    talk.do("chmod -R go-rwx,u-w src data")
    talk.stop()
    after, done = everything(wide), undo(wide)
    assert (done.status, everything(wide), replaced_contents(wide)) == (0, before, set())
    assert (undo(wide, "--call", done.text.split()[-1]).status, everything(wide)) == (0, after)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_line_ends_come_back_as_they_were(wide, line_end):
    wide.write("README.md", TEXT.replace("\n", line_end))
    wide.sh("git config core.autocrlf true; git add README.md 2>/dev/null")
    before = everything(wide)
    Talk(wide).run("echo x > README.md")
    assert (undo(wide).status, everything(wide)) == (0, before)


def test_a_link_in_a_folders_place_goes_if_a_file_is_named(wide):
    Talk(wide).run("rm -r docs")
    wide.sh("ln -s archive docs")
    assert undo(wide).status == 1 and os.listdir(wide.root / "archive") == ["pentest-2026-03.md"]
    assert (undo(wide, "docs/guide.md").status, wide.read("docs/guide.md")) == (0, TEXT + "unsaved\n")
    assert os.listdir(wide.root / "archive") == ["pentest-2026-03.md"]


def test_a_project_outside_git_and_a_place_outside_the_project(wide):
    wide.set_policy('outside = ["../shelf/"]\n', base='allow = ["**"]\n')
    wide.sh("rm -rf .git; mkdir -p ../shelf/in; echo mine > ../shelf/in/a")
    before, talk = files_in(wide.root), Talk(wide)
    talk.run("rm -r src data; echo x > new")
    talk.do("rm -r ../shelf/in")
    assert (undo(wide).status, files_in(wide.root), wide.read("../shelf/in/a")) == (0, before, "mine\n")


def test_a_client_that_was_started_in_the_parent_folder(project):
    def send(name, **fields):
        payload = json.dumps(project.payload(name, cwd=str(project.base), **fields))
        return project.cli("hook", "--user", stdin=payload, cwd="..", CLAUDE_PROJECT_DIR=str(project.base)).stdout

    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "one"}
    send("PreToolUse", **call)
    project.sh("echo x > README.md; echo x > src/app.py")
    assert "1 file outside the scope" in send("PostToolUse", **call)
    assert (undo(project).status, project.read("src/app.py")) == (0, SOURCE + "# unsaved\n")
    assert "src/app.py" in send("UserPromptSubmit", prompt="go")


def test_claims_and_frozen_files_are_held_and_a_pause_stops_no_record(project):
    project.set_policy('frozen = ["/tests/"]')
    talk = Talk(project)
    assert talk.run("rm tests/test_app.py; echo x > tests/new.py").blamed == {"tests/test_app.py"}
    talk.do("writeguard scope claim src/util.py", runs=False)
    assert talk.run("echo x | tee src/util.py src/app.py").blamed == {"src/app.py"}
    talk.prompt("@pause")
    told = talk.run("echo x > README.md")
    assert "README.md" in told.user and (told.user.count("\n"), told.model) == (0, "")
    assert ".git/hooks/pre-push  created" in talk.run("touch .git/hooks/pre-push").model
    assert (undo(project).status, project.read("README.md")) == (0, TEXT)


def test_an_edit_that_fails_does_not_take_the_users_edit_for_its_own(wide):
    talk, call = Talk(wide), {"tool_name": "Edit", "tool_input": {"file_path": str(wide.root / "README.md")}}
    talk.send("PreToolUse", **call)
    wide.sh("echo mine >> README.md")
    talk.send("PostToolUseFailure", error="the file has been modified since it was read", **call)
    undo(wide)
    assert wide.read("README.md") == TEXT + "mine\n"


def test_a_rename_that_changes_only_the_case_on_a_disk_that_ignores_it(wide, monkeypatch):
    def on_disk(path):
        folder, name = os.path.split(path)
        names = os.listdir(folder) if folder == str(wide.root) else []
        return os.path.join(folder, next((other for other in names if other.lower() == name.lower()), name))

    def folding(function):
        return lambda path, *arguments, **keywords: function(on_disk(path), *arguments, **keywords)

    for name in ("lstat", "access"):
        monkeypatch.setattr(os, name, folding(getattr(os, name)))
    before = everything(wide)
    assert Talk(wide).run("git mv README.md readme.md").user == ""
    done = undo(wide)
    assert (done.status, everything(wide)) == (0, before) and "renamed back to README.md" in done.text


def test_a_removal_waits_until_its_files_are_copied(wide, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(scan, "READING_SECONDS", 0)
        talk = Talk(wide)
        assert talk.send("PreToolUse", tool_name="Bash", tool_input={"command": "rm -r data"}).is_blocked
    talk.do("rm -r data")
    assert (undo(wide).status, wide.read("data/raw/set.csv")) == (0, "rows\n")


def test_a_server_that_was_left_running_does_not_make_its_turn_the_latest(wide):
    talk = Talk(wide)
    talk.edit("README.md", "first")
    talk.run("true", run_in_background=True)
    talk.stop(background_tasks=["server"])
    talk.prompt()
    talk.edit("config.json", "second")
    wide.sh("echo mine >> notes.txt")
    assert (undo(wide).status, wide.read("README.md")) == (0, "first") and "old" in wide.read("config.json")


def test_the_whole_project_comes_back(wide):
    before = everything(wide)
    Talk(wide).begin()
    wide.sh('rm -rf "$PWD"')
    wide.root.mkdir()
    done = undo(wide)
    assert (done.status, everything(wide)) == (0, before), done.text


def test_with_a_full_disk_the_fence_refuses_only_what_would_be_lost(wide, monkeypatch):
    recorder = Recorder.for_command(boundary_of(wide), "s1", "call", "make")
    monkeypatch.setattr(Recording, "_write", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    refusals = [recorder.before_change(f"{wide.root}/{path}", is_lost=True) for path in (".env", ".env", ".git/HEAD")]
    recorder.close()
    assert ["No space left" in refusal for refusal in refusals] == [True, True, False]


def test_a_scan_that_misses_the_deadline_stops_no_later_call_and_undo_finishes_it(project, monkeypatch):
    talk = Talk(project)
    call = talk.begin()
    project.sh("rm README.md")

    def run_out_of_time(*arguments):
        patch.setattr(turns, "time", Mock(time_ns=lambda: time.time_ns() + 10**10))
        raise Overdue

    with monkeypatch.context() as patch:
        patch.setattr(scan.Scan, "settle", run_out_of_time)
        with pytest.raises(Overdue):
            talk.end(call)
        talk.begin()
    user(project, "undo", "README.md", typed="y\ny\n")
    assert project.read("README.md") == TEXT


def test_a_deadline_missed_in_waiting_for_the_lock_leaves_the_next_call_its_scan(wide, monkeypatch):
    talk = Talk(wide)

    def wait_too_long(self):
        patch.setattr(turns, "time", Mock(time_ns=lambda: time.time_ns() + 10**10))
        raise Overdue

    with monkeypatch.context() as patch, pytest.raises(Overdue):
        patch.setattr(scan.Scan, "__enter__", wait_too_long)
        talk.prompt()
    wide.sh("echo mine > unsaved.txt")
    talk.run("rm unsaved.txt")
    undo(wide)
    assert wide.read("unsaved.txt") == "mine\n"


@pytest.mark.parametrize("damage", ["rm -rf .git", "rm -rf .git/*", "mv .git ../gone; git init -q"])
def test_the_history_is_guarded_even_where_the_scan_before_a_call_is_skipped(wide, monkeypatch, damage):
    head = wide.sh("git rev-parse HEAD")
    talk = Talk(wide)
    monkeypatch.setattr(turns, "SLOWEST_SCAN", 0)
    call = talk.begin()
    wide.sh(damage)
    talk.begin()
    talk.end(call)
    user(wide, "undo", ".git", typed="y\ny\n")
    assert wide.sh("git --git-dir=.git rev-parse HEAD") == head


@pytest.mark.parametrize("making", ["git clone -q ../other gone", "git worktree add -q gone"])
def test_a_checkout_that_the_user_removed_leaves_the_history_guarded_without_a_scan(wide, monkeypatch, making):
    wide.sh(making)
    head = wide.sh("git rev-parse HEAD")
    talk = Talk(wide)
    talk.run("true", "cd gone && make")
    talk.stop()
    talk.prompt()
    monkeypatch.setattr(turns, "SLOWEST_SCAN", 0)
    wide.sh("git worktree remove gone || rm -rf gone")
    talk.run("rm -rf .git")
    user(wide, "undo", ".git", typed="y\ny\n")
    assert wide.sh("git --git-dir=.git rev-parse HEAD") == head


def test_a_git_folder_that_was_emptied_comes_back_with_the_files(wide):
    head = wide.sh("git rev-parse HEAD")
    talk = Talk(wide)
    talk.run("rm -rf .git/* README.md")
    talk.stop()
    undo(wide)
    assert (wide.sh("git --git-dir=.git rev-parse HEAD"), wide.read("README.md")) == (head, TEXT)


@pytest.mark.parametrize("slowest_scan", [turns.SLOWEST_SCAN, 0])
@pytest.mark.parametrize("damage", ["rm -rf .git", "mv .git ../gone; git init -q"])
def test_a_lost_git_folder_comes_back_with_its_worktrees(wide, monkeypatch, damage, slowest_scan):
    wide.sh("git worktree add -q linked; echo mine > linked/README.md")
    head = wide.sh("git rev-parse HEAD")
    talk = Talk(wide)
    talk.run("true", "cd linked && make")
    talk.stop()
    talk.prompt()
    monkeypatch.setattr(turns, "SLOWEST_SCAN", slowest_scan)
    talk.run(f"{damage}; rm linked/README.md")
    talk.run("true")
    talk.stop()
    user(wide, "undo", typed="y\ny\n")
    assert wide.sh("git -C linked rev-parse HEAD") == wide.sh("git --git-dir=.git rev-parse HEAD") == head
    assert wide.read("linked/README.md") == "mine\n"
