"""Sweeps of uncommitted work, and git commands that would take another conversation's along."""

import json
import os
import re
import sys

import pytest

from guard.changes import authorship, copies, states
from guard.changes.losses import judge_losses
from guard.conversation.pins import pinned_scopes
from guard.judging import ALLOW, DECISIONS
from guard.judging.message import explain
from guard.policy.boundary import Boundary
from tests.guard.changes.talk import Talk, user
from tests.project import SCRIPTS

EVERYTHING = 'branch_moves = "allow"\nallow = ["**"]\n'
IGNORE = "printf '*.db\\nnode_modules/\\n.trees/\\n' > .git/info/exclude"


@pytest.fixture
def tree(project):
    """The user has edited src/app.py and docs/guide.md, and made notes.txt and docs/draft.md."""
    project.set_policy("", EVERYTHING)
    project.sh(
        f"""
        {IGNORE}; git commit -qm policy .writeguard.toml; echo mine > docs/draft.md; echo rows > tests/app.db
        mkdir -p node_modules/a tests/__pycache__; touch node_modules/a/i.js tests/__pycache__/t.pyc tests/t.o
        """
    )
    return project


def verdict_on(project, command, session=""):
    return judge_losses(project.boundary(), project.judge(command), str(project.root), session)


def at_stake(project, command, session=""):
    verdict = verdict_on(project, command, session)
    assert (verdict.decision == ALLOW) == (not verdict.unsaved), command
    return " ".join(os.path.relpath(path, project.root) for path in verdict.unsaved)


SWEEPS = {
    "git reset --hard": "docs/guide.md src/app.py",
    "git checkout .": "docs/guide.md src/app.py",
    "git checkout -f feature": "docs/guide.md src/app.py",
    "git fetch && git switch -f new": "docs/guide.md src/app.py",
    "git fetch && git reset --hard origin/new": "docs/guide.md src/app.py",
    "cd src && git restore .": "src/app.py",
    "git clean -fd": "docs/draft.md notes.txt",
    "git rm -rf src": "src/app.py",
    "git diff --name-only | xargs git checkout --": "docs/guide.md src/app.py",
    "git stash -u && git stash drop": "docs/draft.md docs/guide.md notes.txt src/app.py",
    "git stash && git stash pop && git reset --hard": "docs/guide.md src/app.py",
    "git add -A && git reset --hard": "docs/draft.md docs/guide.md notes.txt src/app.py",
    "rm -r docs; git commit -am x": "docs/draft.md docs/guide.md",
    "rm docs/*.md": "docs/draft.md docs/guide.md",
    "for f in *.txt; do rm $f; done": "notes.txt",
    "for f in src/*.py; do : > $f; done": "src/app.py",
    "find . -name 'dra*' -delete": "docs/draft.md",
    "grep -rl mine docs | xargs rm": "docs/draft.md",
    "rsync -a --delete archive/ docs/": "docs/draft.md docs/guide.md",
    "python3 -c \"import shutil; shutil.rmtree('docs')\"": "docs/draft.md docs/guide.md",
    "mv docs/draft.md archive && rm -r docs": "docs/guide.md",
    "mv docs old && rm -r old": "docs/draft.md docs/guide.md",
    "mv notes.txt archive && rm -r archive": "notes.txt",
    "cp -r docs old && rm -r docs old": "docs/draft.md docs/guide.md",
    "cp docs/guide.md . && rm -r docs": "docs/draft.md",
    "git diff | git apply -R": "docs/guide.md src/app.py",
    "for f in $(git ls-files -m); do git show HEAD:$f > $f; done": "docs/guide.md src/app.py",
    "git checkout src/app.py && git reset --hard": "docs/guide.md",
}
ORDINARY = [
    "rm notes.txt docs/draft.md",
    "git checkout -- src/app.py docs/guide.md",
    "rm -rf node_modules archive tests",
    "find . -name '*.pyc' -delete",
    "git clean -fdX",
    "mv docs manual",
    "mv src/*.py tests",
    "sed -i s/a/b/ src/*.py",
    "for f in src/*.py; do sort $f > tmp && mv tmp $f; done",
    "rm -r archive && mv docs archive",
    "for f in src/*.py; do mv $f $f.bak; sort $f.bak > $f; done; rm src/*.bak",
    "cp -r docs manual && rm -r docs",
    "cp -r docs /tmp/saved && echo x > docs/guide.md && cp /tmp/saved/* docs && rm -r /tmp/saved",
    "git diff > /tmp/edits && git apply -R /tmp/edits",
    "rm -f tests/*.o",
    "git format-patch -1 feature -o /tmp/patches && git am /tmp/patches/*",
    "gzip docs/*.md",
    "git stash -u && git reset --hard && git clean -fd && git stash pop",
    "git stash -u && rm -r docs",
    "git add -A && git commit -m x && rm -r docs",
    "git switch feature",
    "git rm -r src",
    "mkdir t && touch t/a && rm -r t",
]


def test_a_sweep_of_the_users_work_is_stopped(tree):
    assert {command: at_stake(tree, command) for command in SWEEPS} == SWEEPS


@pytest.mark.parametrize("command", ["git reset --hard $(tool)", "git checkout -f $(tool)"])
def test_a_forced_move_to_an_unknown_commit_is_a_sweep_too(tree, command):
    tree.set_policy('unresolved = "warn"', EVERYTHING)
    tree.sh("git commit -qm policy .writeguard.toml")
    assert "src/app.py" in at_stake(tree, command)


def test_ordinary_work_passes(tree):
    assert [command for command in ORDINARY if at_stake(tree, command)] == []


def test_each_way_on_leads_through(tree):
    (objection,) = verdict_on(tree, "rm -r docs").objections
    stash, words = re.search(r"stash them first: (.*)", objection)[1], re.search(r"reply with: (.*)", objection)[1]
    assert at_stake(tree, f"{stash} && rm -r docs") == ""
    talk, call = Talk(tree), {"tool_name": "Bash", "tool_input": {"command": "rm -r docs"}}
    assert talk.send("PreToolUse", **call).is_blocked
    talk.prompt(objection)  # a block that the user pastes back grants nothing
    assert talk.send("PreToolUse", **call).is_blocked
    talk.prompt(words)
    assert not talk.send("PreToolUse", **call).is_blocked
    assert Talk(tree, "s2").send("PreToolUse", **call).is_blocked


@pytest.mark.parametrize("command", ["git clean -fdX", "git clean -fdx .claude tests"])
def test_a_clean_that_would_remove_the_hook_is_told_how_to_spare_it(tree, command):
    tree.sh("mkdir -p .claude; cd .claude; touch settings.local.json; echo settings.local.json >> ../.git/info/exclude")
    options = re.search(r"add this to `git clean`: (.*)", explain(tree.boundary(), tree.judge(command)))[1]
    assert at_stake(tree, f"{command} {options}") == ""
    tree.sh(f"{command} {options}; test -e .claude/settings.local.json && test ! -e tests/app.db")


def test_only_what_the_conversation_wrote_alone_may_go(tree):
    talk = Talk(tree)
    talk.edit("src/util.py", "try")
    talk.edit("src/app.py", "on top of the user's edit")
    talk.edit("src/touched.py", "try")
    talk.run("mkdir src/out; echo x > src/out/report; mv notes.txt src/; git init -q src/clone; touch src/clone/a")
    talk.stop()
    tree.write("src/touched.py", "the user's since")
    talk.prompt()
    assert at_stake(tree, "rm -r src", "s1") == "src/app.py src/notes.txt src/touched.py"
    assert "src/util.py" in at_stake(tree, "rm -r src", "s2")
    assert user(tree, "check", "rm -r src/out").status == 1


def test_work_that_comes_back_from_a_stash_is_whose_it_was(tree):
    tree.sh("git stash -q -- docs/guide.md")
    talk = Talk(tree)
    talk.edit("src/util.py", "try")
    for command in ("git stash -u", "git stash apply", "git stash drop", "git stash pop"):
        talk.run(command)
    assert at_stake(tree, "rm -r src docs", "s1") == "docs/draft.md docs/guide.md src/app.py"


def test_worktrees_and_submodules(tree):
    tree.sh(
        """
        git worktree add -q .trees/b; echo mine >> .trees/b/README.md
        git -c protocol.file.allow=always submodule -q add ../other libs/other; git commit -qm x libs .gitmodules
        echo mine >> libs/other/main.py
        """
    )
    assert at_stake(tree, "git worktree remove -f .trees/b") == ".trees/b/README.md"
    assert at_stake(tree, "git worktree remove .trees/b") == ""
    for command in ("rm -r libs", "git submodule deinit -f libs/other", "git -C libs/other reset --hard"):
        assert at_stake(tree, command) == "libs/other/main.py"


def test_discarding_a_small_file_by_name_loads_neither_git_nor_the_journal(tree):
    command = "rm src/app.py; python3 -c \"open('notes.txt', 'w')\""
    payload = json.dumps(tree.payload("PreToolUse", tool_name="Bash", tool_input={"command": command}))
    done = tree.run(sys.executable, "-X", "importtime", f"{SCRIPTS}/writeguard-hook", stdin=payload)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "guard.changes.uncopyable" in loaded
    unwanted = "guard.changes.authorship guard.changes.scan guard.changes.objections parsers.machine.gitquery"
    assert loaded.isdisjoint(unwanted.split())


def test_what_cannot_be_copied_is_stopped_even_by_name(tree):
    for name in ("tests/app.db", "node_modules/a/i.js"):
        os.truncate(tree.root / name, 10**11)
    assert [at_stake(tree, command) for command in ("rm tests/app.db", "rm -r tests")] == ["tests/app.db"] * 2
    assert [at_stake(tree, command) for command in ("mv tests/app.db .", "rm -r node_modules")] == ["", ""]


def test_committed_files_neither_count_nor_hide_a_loss_behind_them(tree, monkeypatch):
    monkeypatch.setattr(copies, "MOST_LOST_FILES", 1)
    tree.sh("mkdir -p many/z; touch many/{1..30}; git add many; git commit -qm many many")
    assert at_stake(tree, "rm -r many") == ""
    os.truncate(tree.write("many/z/app.db"), 10**11)
    assert at_stake(tree, "rm -r many") == "many/z/app.db"


def test_too_many_files_are_stopped_whatever_else_is_granted(tree, monkeypatch):
    monkeypatch.setattr(copies, "MOST_LOST_FILES", 2)
    tree.sh("mkdir a b; touch a/{1..3}.db b/1.db; truncate -s 100G large.db")
    assert [at_stake(tree, command) for command in ("rm -r b", "rm -r a b")] == ["", "a b"]
    user(tree, "grant", "/large.db", "/a/")
    assert [at_stake(tree, command) for command in ("rm -r large.db a", "rm -r large.db a b")] == ["", "b"]


def test_removing_committed_files_needs_no_scan_and_no_look_at_each(tree, monkeypatch):
    monkeypatch.setattr(copies, "MOST_LOST_FILES", 0)
    monkeypatch.setattr(authorship, "Scan", None)
    read, signature_of = [], states.signature_of
    monkeypatch.setattr(states, "signature_of", lambda place: read.append(place) or signature_of(place))
    tree.sh("mkdir many; touch many/{1..30}; git add many; git commit -qm many many")
    assert (at_stake(tree, "rm -r many", "s1"), len(read)) == ("", 1)


@pytest.mark.parametrize(("setting", "decision"), [('unsaved = "ask"', "ask"), ('mode = "warn"', "warn")])
def test_the_policy_can_soften_it(tree, setting, decision):
    tree.set_policy(setting, EVERYTHING)
    assert DECISIONS[verdict_on(tree, "rm -r docs").decision] == decision


def test_a_pinned_conversation_takes_only_its_own_work(tree):
    tree.sh("git add -A; git commit -qm saved")
    one, two = Talk(tree, "s1", "@scope:docs go"), Talk(tree, "s2", "@scope:tests go")
    one.edit("docs/new page.md", "one")
    two.edit("tests/test_app.py", "two")

    def refusal(command):
        policy = tree.boundary().policy
        pinned = Boundary(policy, str(tree.root), pinned_scopes(policy, "s1"))
        verdict = judge_losses(pinned, tree.judge(command), str(tree.root), "s1")
        return "".join(verdict.objections)

    for command in ("git stash", "git add .", "git commit -am x", "cd tests; git add -u"):
        assert "tests/test_app.py" in refusal(command)
    assert refusal("git add docs && git commit -m x") == ""
    offer = re.search(r"run: (.*)", refusal("git add -A && git commit -qm 'a b'"))[1]
    tree.sh("git add tests")
    assert refusal("git commit -m x") and not refusal(offer)
    tree.sh(offer)
    assert tree.sh("git show --name-only --format=%s") == "a b\n\ndocs/new page.md\n"
    two.send("SessionEnd")
    assert refusal("git commit -m x") == ""
