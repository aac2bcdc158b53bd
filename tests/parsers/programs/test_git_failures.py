"""A git that cannot answer never means that nothing is written."""

import os
import shutil

import pytest

from parsers.analysis import analyse_command
from parsers.machine import Machine
from parsers.machine.gitquery import failure_cause

GIT = shutil.which("git")
FOREIGN = 'GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec $git "$@"'
WRITERS = ["checkout legacy", "reset --hard", "stash", "clean -fd", "restore docs", "rm README.md", "merge legacy"]


def with_git(project, script, **variables):
    """An environment in which `git` is this script, or missing."""
    folder = project.base / "tools"
    if script is not None:
        project.write(folder / "git", f"#!/bin/sh\ngit={GIT}\n{script}\n").chmod(0o755)
    return project.environment | {"PATH": str(folder)} | variables


def analyse(project, command, environment):
    effects = analyse_command(command, str(project.root), Machine(environment))
    return [os.path.relpath(write.path, project.root) for write in effects.writes], [u.text for u in effects.unresolved]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "git is not on writeguard's PATH"),
        ("echo 'xcrun: error: invalid active developer path' >&2; exit 1", "invalid active developer path"),
        ("kill -9 $$", "status -9"),
        ('[ "$1" = --version ] && echo git version 2.30.2 || exec $git "$@"', "git 2.30 is too old"),
        (FOREIGN, "dubious ownership"),
    ],
)
def test_each_write_is_unresolved_with_the_cause(project, script, cause):
    environment = with_git(project, script)
    assert cause in failure_cause(str(project.root), environment)
    for command in WRITERS:
        written, (unresolved,) = analyse(project, f"git {command}", environment)
        assert written == [] and cause in unresolved
    harmless = "git status; git add -A && git commit -m x; git checkout -b new; git rm --cached README.md; git log"
    assert analyse(project, harmless, environment) == ([], [])


def test_a_failure_after_the_repository_is_found_counts_too(project):
    project.write(".git/index", "torn")
    assert "index" in failure_cause(str(project.root), project.environment)
    for command in ("git reset --hard", "git add -A; git ls-files | cat > /dev/null; git stash"):
        assert "index" in analyse(project, command, project.environment)[1][0]


def test_outside_a_repository_git_writes_nothing(project):
    assert failure_cause(str(project.home), project.environment) is None
    assert analyse(project, "cd ~ && git reset --hard", project.environment) == ([], [])


@pytest.mark.parametrize(
    ("command", "variables"),
    [
        ("git -c safe.directory='*' checkout legacy", {}),
        ("T=$PWD git --config-env=safe.directory=T checkout legacy", {}),
        ("GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0=$PWD git checkout legacy", {}),
        ("export GIT_CONFIG_PARAMETERS=\"'safe.directory'='*'\"; git checkout legacy", {}),
        ("git checkout legacy", {"GIT_CONFIG_PARAMETERS": "'safe.directory=*'"}),
        (
            "git checkout legacy",
            {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"},
        ),
    ],
)
def test_the_users_own_trust_is_honoured(project, command, variables):
    project.write("../trust", "[safe]\ndirectory = *\n")
    assert analyse(project, command, with_git(project, FOREIGN, **variables)) == (["README.md"], [])


def test_the_users_settings_cannot_make_a_query_run_a_program(project):
    settings = f"'core.fsmonitor=touch {project.root}/ran' 'filter.x.clean=touch {project.root}/ran'"
    project.write(".gitattributes", "* filter=x\n")
    os.utime(project.root / "README.md", (0, 0))
    written, _ = analyse(project, "git reset --hard", project.environment | {"GIT_CONFIG_PARAMETERS": settings})
    assert written == ["docs/guide.md", "src/app.py"] and not (project.root / "ran").exists()
