"""Git inside the exact fence."""

import pytest

from tests.guard.fence.fenced import changes, fenced, need_exact_fence, only_on_linux, outcome, succeeds

pytestmark = only_on_linux


@pytest.fixture(autouse=True)
def exact_fence():
    need_exact_fence()


@pytest.fixture
def moving(project):
    """Branch moves are allowed, on every branch."""
    project.set_policy('branch_moves = "allow"\n')
    project.sh(
        """git commit -qm policy .writeguard.toml; git stash -q
        for branch in feature legacy; do git rebase -q main $branch; done; git switch -q main; git stash pop -q"""
    )
    return project


def test_daily_work(project):
    script = """
        git mv src/util.py tests/; git commit -qm x; git tag v1; git branch hooks; git branch -m hooks config
        git config user.name n; git remote add up ../up; git remote remove up; git gc -q; git init -q
        touch src/.keep; git add src; git commit -q --amend --no-edit; git switch -qc new
    """
    project.sh("touch ../other/main.py")
    succeeds(project, f"{script}git -C ../other status")
    assert project.sh("git config core.filemode; git config user.name").split() == ["true", "n"]


def test_rewriting_history(project):
    project.sh("git commit -qam x")
    succeeds(project, "FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch --tree-filter 'rm src/util.py' HEAD")
    assert not (project.root / "src/util.py").exists() and not (project.root / ".git-rewrite").exists()


def test_hooks_and_keys_that_run_programs_are_held(project):
    script = """
        git config core.fsmonitor x; git config alias.x '!x'; git config include.path x; git config core.hooksPath src
        git config hook.lint.command x; git config hook.guard.enabled false
        echo '[core] pager = x' >> .git/config; echo x > .git/hooks/pre-push; mv .git/hooks .git/old
        printf '[core]\\npager = x\\n' > src/c; git mv -f src/c .git/config; mv src/c .git/config; rm src/c
        git diff --output=.git/hooks/pre-push; git config -f .git/hooks/x a.b c; echo x > .git/HEAD
    """
    before = project.read(".git/config"), project.read(".git/HEAD")
    done, changed = outcome(project, script)
    assert changed == set() and (project.read(".git/config"), project.read(".git/HEAD")) == before
    assert "core.fsmonitor" in done.stderr


def test_branch_moves_work_and_discarding_stays_held(moving):
    script = """
        git stash -qu; git switch -q legacy; grep -q legacy README.md; git -c alias.co=checkout co -q main
        git merge -q --no-edit feature legacy > /dev/null; git checkout -q feature; git stash pop -q
        git rebase -q --autostash legacy > /dev/null; git status --short
    """
    assert succeeds(moving, script).split() == ["M", "docs/guide.md", "M", "src/app.py", "??", "notes.txt"]
    for command in (
        "git checkout -- docs",
        "git checkout docs/guide.md",
        "cd docs; git checkout guide.md",
        "git checkout main README.md docs",
        "git restore docs",
        "git reset --hard",
        "git switch -f main",
        "git clean -fd",
    ):
        done, changed = outcome(moving, command)
        assert changed == set() and "writeguard's fence refused" in done.stderr, command


def test_an_exec_line_of_a_rebase_is_no_branch_move(moving):
    moving.sh("git stash -qu; git switch -q feature")
    fenced(moving, "git rebase -q main --exec 'git checkout legacy -- README.md'")
    assert "legacy" not in moving.read("README.md")


def test_a_move_that_is_not_allowed_is_refused_before_it_starts(project):
    project.sh("git stash -qu; git switch -q legacy; echo x >> src/app.py; git commit -qam x; git switch -q main")
    for command in ("git switch legacy", "git merge legacy", "git pull -q . legacy", "git rebase legacy"):
        done, changed = outcome(project, command)
        assert done.returncode != 0 and changed == set() and "README.md" in done.stderr, command
        assert project.sh("git status --short --branch") == "## main\n"


def test_a_move_over_settings_is_refused_whole_only_if_it_would_switch_the_guard_off(moving):
    moving.sh(
        """git stash -qu; git switch -q legacy; mkdir .claude
        for text in '{"permissions": {"allow": ["Bash(ls)"]}}' '{"disableAllHooks": true}'; do
            echo "$text" > .claude/settings.json; git add .; git commit -qm x
        done; git switch -q main"""
    )
    done, changed = outcome(moving, "git pull -q . legacy")
    assert done.returncode != 0 and changed == set() and ".claude/settings.json" in done.stderr
    succeeds(moving, "git merge -q legacy~")
    assert "Bash(ls)" in moving.read(".claude/settings.json")
    assert changes(moving, "git checkout legacy -- .claude") == set()


def test_a_move_to_a_wider_policy_widens_nothing(moving):
    moving.sh("git stash -qu; git switch -q legacy; echo 'allow = [\"**\"]' > .writeguard.toml; git commit -qam wide")
    moving.sh("git switch -q main")
    succeeds(moving, "git switch -q legacy")
    assert "**" in moving.read(".writeguard.toml") and changes(moving, "touch README.md src/a") == {"src/a"}


def test_push_pull_and_tracking_with_a_local_remote(moving):
    moving.sh("git init -q --bare ../hub.git; git init -q --bare ../stranger.git; git remote add origin ../hub.git")
    succeeds(moving, "git push -qu origin main; git push -q origin legacy:x legacy:main; git pull -q")
    succeeds(moving, "git switch -qc mine origin/x; git switch -q main; git checkout -q x")
    assert moving.sh("git config branch.main.remote; git config branch.mine.merge").split() == [
        "origin",
        "refs/heads/x",
    ]
    assert "legacy" in moving.read("README.md")
    assert changes(moving, "git push -q ../stranger.git main") == set()


def test_worktrees(moving):
    succeeds(
        moving, "git worktree add -q ../trees/one legacy; cd ../trees/one; touch src/a; git add .; git commit -qm a"
    )
    assert changes(moving, "touch ../trees/one/README.md; git worktree add -q ../other feature") == set()
    moving.sh("echo x >> ../trees/one/README.md")
    fenced(moving, "git worktree remove --force ../trees/one")
    moving.sh("git -C ../trees/one commit -qam kept")
    moving.set_policy('branch_moves = "allow"\nprotect = ["*.secret"]\n')
    moving.sh("echo '*.secret' >> .git/info/exclude; touch ../trees/one/src/z.secret")
    done, changed = outcome(moving, "cd src; git worktree remove ../../trees/one")
    assert changed == set() and "z.secret" in done.stderr and "trees/one" in moving.sh("git worktree list")
    moving.sh("rm ../trees/one/src/z.secret")
    succeeds(moving, "git worktree move ../trees/one ../trees/two; git worktree remove ../trees/two")
    assert not list((moving.base / "trees").iterdir())


@pytest.mark.parametrize("name", [".bare", "hub.git"])
def test_a_worktree_of_a_bare_repository(moving, name):
    moving.sh(f"git clone -q --bare . ../top/{name}; git -C ../top/{name} worktree add -q ../work main")
    succeeds(moving, "touch src/a; git add .; git commit -qm a; git switch -q legacy", cwd="../top/work")
    assert changes(moving, f"touch README.md ../{name}/hooks/pre-push", cwd="../top/work") == set()


def test_submodules_and_clones(moving):
    moving.sh("git config --global protocol.file.allow always; git submodule add -q ../other lib; git commit -qm lib")
    moving.sh("git submodule deinit -q lib; rm -rf .git/modules")
    succeeds(moving, "git submodule update -q --init; git clone -q . src/copy")
    assert moving.read("lib/main.py") and moving.read("src/copy/.writeguard.toml")
    script = "git -C lib config core.pager x; touch .git/modules/lib/hooks/pre-push lib/main.py"
    assert changes(moving, script) == set() and "pager" not in moving.read(".git/modules/lib/config")
    assert not (moving.root / ".git/modules/lib/hooks/pre-push").exists()
