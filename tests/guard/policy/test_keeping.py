"""The policy in force, across branch moves."""

import json
import os
import time

import pytest

from guard.common.checkouts import Checkouts
from guard.hook.before_tool import watch_moves
from guard.policy import PolicyError
from guard.policy.kept_policy import Keeper
from guard.policy.model import find_root, load_policy
from tests.project import POLICY

MOVING = POLICY + 'branch_moves = "allow"\n'
WIDE = 'allow = ["**"]\nbranch_moves = "allow"\n'
COMMIT = "git add -A; git commit -qm mine"


@pytest.fixture
def branches(project):
    """`old` has no policy, `wide` allows everything, and `nested` has a second policy in docs/."""
    project.set_policy("", MOVING)
    project.write("../wide.toml", WIDE)
    project.sh(
        """
        git add -A; git commit -qm adopt
        git switch -qc old; git rm -q .writeguard.toml; git commit -qm none
        git switch -qc wide main; cp ../wide.toml .writeguard.toml; git commit -qam wide
        git switch -qc nested main; cp ../wide.toml docs/.writeguard.toml; git add -A; git commit -qm nested
        git switch -q main
        """
    )
    return project


def agent_runs(project, command, conversation="s1"):
    verdict = project.judge(command)
    assert verdict.as_json()["decision"] == "allow", verdict.as_json()
    watch_moves(project.boundary(), verdict, conversation)
    project.sh(command)


def user_saves(project, text):
    time.sleep(0.02)  # past the file system's tick
    project.write(".writeguard.toml", text)


def in_force(project, folder="."):
    return load_policy(find_root(str(project.root / folder))).source.decode()


@pytest.mark.parametrize(
    "move",
    [
        "git switch -q old",
        "git checkout -q wide",
        "git merge -q wide",
        "git rebase -q wide",
        "git pull -q . wide",
        "git merge -q --squash wide && git commit -qm squashed",
        "git switch -q wide && git reset -q main",
        "git switch -q wide && git switch -q old",
    ],
)
def test_a_move_passes_and_the_policy_stays(branches, move):
    agent_runs(branches, move)
    assert in_force(branches) == MOVING
    assert branches.decision("touch docs/x") == "deny"
    Keeper(Checkouts(str(branches.root))).stop_watching(str(branches.root), "s1")
    assert in_force(branches, "src") == MOVING


def test_saving_the_branchs_text_again_is_no_edit(branches):
    agent_runs(branches, "git switch -q wide")
    for _ in ("before the guard has seen the move", "and after"):
        user_saves(branches, WIDE)
        assert in_force(branches) == MOVING


def test_the_way_back_ends_the_keeping(branches):
    for move, is_kept in (("git switch -q old", True), ("git switch -q wide", True), ("git switch -q main", False)):
        agent_runs(branches, move)
        assert (in_force(branches), branches.boundary().policy.is_kept) == (MOVING, is_kept)


def test_a_stash_takes_neither_an_unsaved_nor_an_untracked_policy_away(branches):
    narrow = 'allow = ["/tests/"]\nbranch_moves = "allow"\n'
    user_saves(branches, narrow)
    agent_runs(branches, "git stash -q")
    assert in_force(branches) == narrow
    branches.sh("git switch -q old")
    user_saves(branches, MOVING + "# new\n")
    agent_runs(branches, "git stash -qu")
    assert not (branches.root / ".writeguard.toml").exists()
    assert in_force(branches) == MOVING + "# new\n"


def test_a_move_inside_a_program_is_kept_too(branches):
    agent_runs(branches, "git --version > /dev/null; $(echo git | rev | rev | gzip | gunzip) switch -q wide")
    assert in_force(branches) == MOVING


@pytest.mark.parametrize(
    ("branch", "afterwards"),
    [("old", "true"), ("wide", "git status"), ("old", COMMIT), ("wide", COMMIT), ("feature", "true")],
)
def test_the_users_own_edit_takes_effect(branches, branch, afterwards):
    agent_runs(branches, f"git switch -q {branch}")
    edited = MOVING + "# mine\n"
    user_saves(branches, edited)
    branches.sh(afterwards)
    assert in_force(branches) == edited


def test_the_users_own_move_takes_effect_once_the_agent_is_idle(branches):
    agent_runs(branches, "git switch -qc mine")
    Keeper(Checkouts(str(branches.root))).stop_watching(str(branches.root), "s1")
    branches.sh("git switch -q wide")
    assert in_force(branches) == WIDE


def test_a_later_conversation_gains_nothing_in_a_subfolder_or_a_worktree(branches):
    agent_runs(branches, "git worktree add -q ../linked wide && git switch -q nested")
    Keeper(Checkouts(str(branches.root))).stop_watching(str(branches.root), "s1")
    assert find_root(str(branches.root / "docs")) == str(branches.root)
    assert in_force(branches, "../linked") == MOVING


def test_a_policy_that_is_merely_deleted_still_blocks(branches):
    agent_runs(branches, "git switch -qc mine")
    os.unlink(branches.root / ".writeguard.toml")
    with pytest.raises(PolicyError, match="has disappeared"):
        load_policy(str(branches.root))


def test_other_ways_to_the_branchs_policy_stay_closed(branches):
    commands = ("git checkout wide -- .writeguard.toml", "git reset --hard wide", "writeguard adopt")
    assert [branches.decision(command) for command in commands] == ["deny", "deny", "deny"]


def test_through_the_hook_the_user_is_told_once_and_can_adopt(branches):
    assert branches.bash("git switch wide").returncode == 0
    branches.sh("git switch -q wide")
    assert "stays in force" in json.loads(branches.edit("src/app.py").stdout)["systemMessage"]
    later = branches.edit("docs/guide.md", session="s2")
    assert later.returncode == 2 and "stays in force" not in later.stderr
    assert "Writable: the project" in branches.cli("adopt").stdout
    assert in_force(branches) == WIDE
