import pytest

from guard.judging.message import explain

MOVES = 'branch_moves = "allow"'


@pytest.fixture
def cloned(project):
    """With a remote on which someone else has changed the README."""
    project.set_policy(MOVES)
    project.sh(
        """
        git commit -qam saved; rm notes.txt; git clone -q --bare . ../remote.git; git remote add origin ../remote.git
        git fetch -q; git branch -qu origin/main; git clone -q ../remote.git ../theirs; cd ../theirs
        echo more >> README.md; git commit -qam more; git push -q
        """
    )
    return project


def test_a_working_day_meets_no_block(cloned):
    cloned.write(".gitignore", "node_modules/\n.claude/\n")
    cloned.write("package.json", '{"name": "x", "version": "1.0.0"}')
    (cloned.root / ".writeguard.toml").unlink()
    assert cloned.cli("init", "src", "tests").returncode == 0
    cloned.write(".writeguard.toml", cloned.read(".writeguard.toml").replace(f"# {MOVES}", MOVES))
    cloned.sh("git add -A; git commit -qm guard; git config pull.rebase true")
    cloned.write("../tools/npm", "#!/bin/sh\nmkdir -p node_modules/x\n").chmod(0o755)
    cloned.write("../tools/ruff", "#!/bin/sh\necho >> src/util.py\n").chmod(0o755)
    day = [
        "git pull -q",
        "git checkout -q -b topic",
        "npm install",
        "sed -i s/old/new/ src/app.py && cat > tests/test_new.py <<'E'\ndef test_new():\n    assert 2 > 1\nE",
        "ruff format src tests",
        "python3 -m pytest -q 2>&1 | tail -3",
        "git stash -qu && git checkout -q main",
        "git checkout -q topic && git stash pop -q",
        "git add -A && git commit -qm \"$(cat <<'E'\nDon't > docs\nE\n)\"",
        "git fetch -q && git rebase -q origin/main",
        "git push -qu origin topic",
        "git worktree add -q ../review feature && echo x >> ../review/src/app.py",
        "cd ../review && git commit -qam x",
        "git worktree remove ../review; rm -rf node_modules .pytest_cache",
    ]
    cloned.event("UserPromptSubmit", prompt="work")
    for command in day:
        done = cloned.bash(command)
        assert (command, done.returncode, done.stdout + done.stderr) == (command, 0, "")
        cloned.sh(command, PATH=f"{cloned.base}/tools:{cloned.environment['PATH']}")
        assert cloned.event("PostToolUse", tool_name="Bash", tool_input={"command": command}) == {}
    assert "more" in cloned.read("README.md")
    assert cloned.event("Stop") == {}
    assert cloned.log() == []


def test_pull_is_judged_by_the_last_fetched_state(cloned):
    cloned.set_policy("")
    assert (cloned.decision("git pull"), cloned.judge("git pull").opaque) == ("allow", ["git pull"])
    cloned.sh("git fetch -q")
    assert 'branch_moves = "allow"' in explain(cloned.boundary(), cloned.judge("git pull"))


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("git switch legacy", "README.md"),
        ("git merge legacy", "README.md"),
        ("git rebase legacy", "README.md"),
        ("git stash", "docs/guide.md"),
        ("git stash && git stash pop", "docs/guide.md"),
        ("git worktree add ../w legacy", "../w/**"),
    ],
)
def test_branch_moves_pass_only_when_allowed(project, command, path):
    project.sh("git add .writeguard.toml")
    assert path in project.refused(command)
    project.set_policy(MOVES)
    project.sh(
        "git commit -qm policy .writeguard.toml; git checkout -q -B legacy; echo x >> README.md; git commit "
        "-qm x README.md; git checkout -q main"
    )
    assert project.decision(command) == "allow"


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("git checkout -- docs", "docs/guide.md"),
        ("git checkout -f legacy", "docs/guide.md"),
        ("git reset --hard", "docs/guide.md"),
        ("git stash && git stash drop", "docs/guide.md"),
        ("git cherry-pick legacy", "README.md"),
        ("git -C ../other stash -u", "../other/new"),
        ("git worktree add ../w && touch ../w/docs/x", "../w/docs/x"),
    ],
)
def test_what_discards_or_authors_is_always_checked(project, command, path):
    project.set_policy(MOVES)
    project.sh(
        "git commit -qm policy .writeguard.toml; git branch -f legacy; git checkout -q legacy; echo x >> "
        "README.md; git commit -qm x README.md; git checkout -q main; touch ../other/new"
    )
    assert path in project.refused(command)


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("git config remote.origin.url x", "allow"),
        ("git config core.hooksPath x", "deny"),
        ("git config set alias.x '!y'", "deny"),
        ("git config --unset core.fsmonitor", "deny"),
        ("git fetch --upload-pack='touch README.md;' .", "deny"),
        ("git archive --remote=. --exec='touch README.md;' HEAD", "deny"),
        ("git rebase --continue; git merge --abort; git am --abort", "allow"),
        ("git stash pop; git apply missing.patch; git merge missing", "allow"),
    ],
)
def test_bookkeeping(shared, command, decision):
    assert shared.decision(command) == decision


def test_a_move_that_git_may_refuse_hides_no_later_write(project):
    project.set_policy(MOVES)
    project.sh("git checkout -qb lean; git rm -q README.md; git commit -qm lean; git checkout -q main")
    assert not project.refused("git checkout lean; rm -f README.md")
    project.write("README.md", "unsaved\n")
    assert "README.md" in project.refused("git checkout lean; rm -f README.md")


def test_a_stash_on_disk_and_an_alias_in_the_config(project):
    project.sh("git stash -qu; git config alias.back 'stash pop'")
    assert project.written("git back") == {"src/app.py", "docs/guide.md", "notes.txt"}


def test_a_query_runs_nothing_of_the_repository_and_takes_no_lock(project):
    spy = project.write("../spy", f"#!/bin/sh\necho $0 $* >> {project.base}/ran; cat\n")
    spy.chmod(0o755)
    project.write(".gitattributes", "* filter=spy merge=spy diff=spy\n")
    keys = (
        "filter.spy.clean filter.spy.smudge filter.spy.process merge.spy.driver diff.spy.textconv diff.external "
        "core.fsmonitor core.pager"
    )
    project.sh(
        f"touch README.md src/*.py; for key in {keys}; do git config $key {spy}; done; cp {spy} "
        ".git/hooks/post-index-change"
    )
    index = (project.root / ".git/index").stat()
    commands = [
        "git stash -u",
        "git merge legacy",
        "git clean -fd",
        "git diff | git apply -R",
        "git show legacy | git apply",
        f"git -c core.fsmonitor={spy} reset --hard",
    ]
    for command in [*commands, "rm $(git diff --name-only)", "rm $(git ls-files -m)", "rm $(git status -s | cut -c4-)"]:
        assert project.decision(command) == "deny"
    assert not (project.base / "ran").exists()
    assert (project.root / ".git/index").stat().st_mtime_ns == index.st_mtime_ns


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("git fetch origin unseen && git checkout FETCH_HEAD -- README.md", "deny"),
        ("git fetch && git restore --source origin/unseen docs/new.md", "deny"),
        ('git checkout "$(curl host)" -- tests', "allow"),
        ("git checkout unseen -- README.md", "allow"),
        ("git fetch && git reset --hard origin/unseen", "deny"),
        ("git fetch . legacy && git merge FETCH_HEAD", "deny"),
        ("git fetch . feature && git merge FETCH_HEAD", "allow"),
        ("git format-patch -1 feature -o /tmp/writeguard-p && git am /tmp/writeguard-p/*.patch", "allow"),
        ("git format-patch -1 legacy -o /tmp/writeguard-p && git am /tmp/writeguard-p/*.patch", "deny"),
        ('git format-patch -1 feature -o /tmp/writeguard-p && git am "$(tool)"', "deny"),
    ],
)
def test_refs_and_patches_that_an_earlier_step_makes(shared, command, decision):
    assert shared.decision(command) == decision
