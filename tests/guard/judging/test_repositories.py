"""Git beyond the work tree's tracked files: other repositories, worktrees, ignored files, hooks and settings."""

import json

import pytest

from guard.clients.registry import adapter_named
from guard.fence.verdict import given_the_fence
from guard.judging.judge import judge_command

EVERYTHING = 'branch_moves = "allow"\nallow = ["**", "!.env"]\n'


@pytest.mark.parametrize(
    "command",
    [
        "cd ../other && git add -A",
        "git -C ../other commit --allow-empty -m x",
        "git -C .. -C other branch -D wip",
        "GIT_DIR=../other/.git git stash clear",
        "git --git-dir ../other/.git tag v1",
        "cd ../other/.git && git update-ref -d HEAD",
        "for r in ../o*; do (cd $r; git push); done",
        "git -C ../other config user.name x",
        "git -C ../other remote add o u",
        "git push ../other main:x",
        "cd ../other; gh pr create --fill",
        "python3 -c \"import subprocess; subprocess.run(['git', 'gc'], cwd='../other')\"",
    ],
)
def test_a_change_to_another_repository_is_a_write_there(shared, command):
    assert shared.refused(command) == {"../other"}


@pytest.mark.parametrize(
    "command",
    [
        "cd ../other && git status && git log && git branch -a && git stash list && git remote -v && git push -n",
        "git -C ../other config user.name",
        "git add -A && git commit -m x && git push origin main",
        "cd $(mktemp -d) && git init && git commit --allow-empty -m x",
        "git clone ../other /tmp/copy-of-other && cd /tmp/copy-of-other && git branch x",
    ],
)
def test_reading_it_and_changing_ones_own_are_free(shared, command):
    assert shared.refused(command) == set()


def test_outside_opens_it(project):
    project.set_policy('outside = ["../other/"]\n')
    assert project.refused("git -C ../other commit -m x") == set()


def test_an_opaque_program_there_is_remarked_on(shared):
    def notices(command):
        return given_the_fence(shared.boundary(), command, shared.judge(command), has_prefix=False).notices

    for command in ("cd ../other && sometool", "git -C ../other sometool", "npm --prefix ../other ci"):
        assert str(shared.base / "other") in notices(command)[0]
    assert notices("cat ../other/main.py; sometool ../other") == []


def test_a_removed_worktree_takes_its_ignored_files_along(project):
    project.set_policy("", EVERYTHING)
    project.sh(
        """
        printf '.env\\n*.log\\n.claude/\\n.trees/\\n' > .git/info/exclude; git worktree add -q .trees/b
        echo a > .env; cd .trees/b; cp ../../.env .; echo x > run.log
        mkdir .claude; echo {} > .claude/settings.local.json
        """
    )
    assert project.refused("git worktree remove .trees/b") == set()
    project.set_policy('protect = ["*.log"]\n', EVERYTHING)
    project.write(".trees/b/.env", "its own")
    assert project.refused("git worktree remove b") == {".trees/b/.env", ".trees/b/run.log"}


def test_a_move_over_an_ignored_file_is_a_write_to_it(project):
    project.set_policy("", EVERYTHING)
    project.sh(
        """
        git commit -qam wip; echo .env > .git/info/exclude; touch .env; git add -f .env; git commit -qm a; git tag v1
        git rm -q .env; git commit -qm b
        """
    )
    assert project.refused("git checkout v1") == set()
    project.write(".env", "mine")
    assert project.refused("git checkout v1") == {".env"}


def test_unforeseen_moves_pass_only_where_branches_may_move(project):
    commands = ["git bisect good", "git sparse-checkout reapply", "git sparse-checkout set src"]
    assert [project.decision(command) for command in commands] == ["deny"] * 3
    project.set_policy('branch_moves = "allow"\n')
    assert [project.decision(command) for command in commands] == ["allow"] * 3
    assert project.refused("git bisect run touch docs/x") == {"docs/x"}


def test_hooks_in_the_settings(project):
    project.write(".git/hooks/pre-commit", "writeguard diff --staged")
    assert project.judge("git -c hook.check.enabled=false commit -m x").objections
    assert not project.judge("git -c hook.check.enabled=true commit -m x").objections
    assert project.refused("git -c hook.a.event=pre-push -c hook.a.command='touch docs/x' push") == {"docs/x"}
    assert project.refused("git config hook.a.command x") == {".git/config"}
    assert project.refused("git config core.hooksPath .githooks") == {".git/config"}
    project.sh("git config core.hooksPath .githooks")
    assert project.refused("git config core.hooksPath .githooks") == set()


def test_a_move_over_shared_settings_passes_unless_it_unhooks(project):
    project.set_policy('branch_moves = "allow"\n')
    assert project.cli("install", "--shared", "--agent", "claude").returncode == 0
    name = ".claude/settings.json"
    settings = json.loads(project.read(name))
    project.sh("git add -A; git commit -qm shared")
    for branch, change in (("wider", {"permissions": {"allow": ["Bash(ls)"]}}), ("off", {"disableAllHooks": True})):
        project.sh(f"git switch -qc {branch} main")
        project.write(name, json.dumps(settings | change))
        project.sh("git commit -qam change; git switch -q main")
    for command in ("git merge wider", "git rebase wider", "git switch wider && git switch -"):
        assert project.refused(command) == set()
    for command in ("git merge off", "git switch wider && git switch off", "git switch legacy"):
        assert project.refused(command) == {name}
    assert project.refused(f"git checkout wider -- {name}") == {name}


def test_an_editors_settings_are_closed_only_under_that_editor(project):
    project.set_policy("", EVERYTHING)
    for name, expected in (("vscode", True), ("claude", False)):
        client = adapter_named(name).client
        for command in ("echo x > .vscode/settings.json", "touch a.code-workspace", "ln -s src .vscode"):
            verdict = judge_command(project.boundary(), command, str(project.root), client=client)
            assert bool(verdict.refused) == expected


def test_a_hook_manager_may_refresh_its_own_hooks_and_nothing_else_may(project):
    assert project.refused("pre-commit install") == {".git/hooks/pre-commit"}
    project.write(".git/hooks/pre-commit", "# File generated by pre-commit")
    assert project.refused("pre-commit install") == set()
    for command in ("lefthook install", "echo x >> .git/hooks/pre-commit"):
        assert project.refused(command) == {".git/hooks/pre-commit"}


def test_a_certificate_in_build_output_goes_with_it(project):
    project.set_policy("", 'allow = ["**", "!*.pem"]\n')
    project.sh("echo dist > .git/info/exclude; mkdir -p dist/certs keys; touch dist/certs/ca.pem keys/ca.pem")
    assert project.refused("rm -rf dist keys") == {"keys/ca.pem"}
