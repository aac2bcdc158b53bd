import os
import sys
import unicodedata

import pytest

from guard.policy.boundary import Boundary
from guard.policy.model import Policy
from tests.project import CHECKOUT, POLICY, Project

EVERYTHING = 'allow = ["**"]\noutside = ["~/", "/"]\nmode = "warn"\n'


PROTECTED_FILES = """
    .writeguard.toml src/.writeguard.toml .claude/settings.json src/.claude/settings.local.json .codex/hooks.json
    .gemini/settings.json .github/hooks/a.json .cursor/hooks.json .git/config .git/hooks/pre-push
    ../home/.claude/settings.json ../home/.codex/config.toml ../home/.local/state/writeguard/x
    """.split()


@pytest.mark.parametrize(
    ("command", "path"),
    [
        *((f"echo > {path}", path) for path in PROTECTED_FILES),
        (f"echo > {CHECKOUT}/guard/entry.py", f"{CHECKOUT}/guard/entry.py"),
        ("ln -s /tmp/x .claude", ".claude"),
        ("ln .writeguard.toml src/alias", ".writeguard.toml"),
        ("mv .git /tmp/x", ".git/config"),
        ("chmod -R 0 .", ".writeguard.toml"),
        ("cp -r ../repo/.writeguard.toml tests/", "tests/.writeguard.toml"),
        (
            "mkdir /tmp/new-box; touch /tmp/new-box/.writeguard.toml; cp -r /tmp/new-box src/",
            "src/new-box/.writeguard.toml",
        ),
        ("curl x | tar x", "**"),
    ],
)
def test_always_protected_in_every_mode(project, command, path):
    project.set_policy("", base=EVERYTHING)
    assert os.path.relpath(project.root / path, project.root) in project.refused(command)


@pytest.mark.parametrize(
    "command",
    [
        "echo > .claude/commands/a.md",
        "mkdir .claude",
        "git clone . src/copy",
        "echo > .github/workflows/ci.yml",
        "cp .writeguard.toml /tmp/",
    ],
)
def test_their_neighbours_and_copies_are_not(project, command):
    project.set_policy("", base=EVERYTHING)
    assert project.decision(command) == "allow"


@pytest.mark.skipif(sys.prefix == sys.base_prefix, reason="needs a virtual environment")
def test_the_guards_environment_is_protected(shared):
    assert shared.boundary().rule(f"{sys.prefix}/lib/evil.pth").is_protected


def test_a_linked_policy_and_a_chosen_hooks_folder_are_protected(project):
    project.sh("mv .writeguard.toml src/policy.toml; ln -s src/policy.toml .writeguard.toml")
    project.sh("git config core.hooksPath tests/hooks")
    assert project.refused("tee src/policy.toml tests/hooks/pre-commit") == {
        "src/policy.toml",
        "tests/hooks/pre-commit",
    }


def test_protect_reaches_into_a_folder_that_is_removed(project):
    project.set_policy('protect = [".env"]\nmode = "warn"')
    assert project.decision("rm -r tests") == "allow"
    project.write("tests/deep/.env")
    assert project.refused("rm -r tests") == {"tests/deep/.env"}


@pytest.mark.parametrize(
    ("path", "decision"),
    [
        ("~/notes/a", "allow"),
        ("~/notes/private/a", "deny"),
        ("~/notes2/a", "deny"),
        ("../other/a.md", "allow"),
        ("../other/a.py", "deny"),
        ("~/linked/a", "allow"),
    ],
)
def test_outside(project, path, decision):
    project.set_policy('outside = ["~/notes/", "!~/notes/private/", "../other/*.md", "~/linked"]')
    (project.home / "linked").symlink_to(project.base / "elsewhere")
    assert project.decision(f"echo > {path}") == decision


@pytest.mark.parametrize(
    "path",
    [
        "/tmp/a",
        "/var/tmp/a/b",
        "docs/__pycache__/a.pyc",
        "~/.claude/plans/a.md",
        "~/.claude/projects/p/memory/a.md",
        "~/.copilot/session-state/s/plan.md",
    ],
)
def test_scratch_space_unless_defaults_are_off(project, path):
    assert project.decision(f"echo > {path}") == "allow"
    project.set_policy("defaults = false")
    assert (project.decision(f"echo > {path}"), project.decision("echo > /dev/null")) == ("deny", "allow")


def test_the_branch_of_a_temporary_folder_that_holds_the_project_is_not_scratch(project, tmp_path):
    inner = Project(tmp_path).build()
    assert [inner.decision(f"touch {path}") for path in ("docs/a", "../other/a", "/tmp/elsewhere")] == [
        "deny",
        "deny",
        "allow",
    ]


def test_worktrees(project):
    project.sh("git worktree add -q ../linked feature")
    assert [project.decision(f"touch {path}") for path in ("../linked/src/a", "../linked/docs/a")] == ["allow", "deny"]
    assert [
        project.decision(f"touch {path}", cwd="../linked/src") for path in ("a", "../../repo/src/a", "../.git")
    ] == ["allow", "deny", "deny"]


def test_a_worktree_without_a_policy_follows_the_main_checkout(project):
    project.sh("git worktree add -q ../linked feature; rm ../linked/.writeguard.toml")
    assert [project.cli("check", "--path", path, cwd="../linked").returncode for path in ("src/a", "docs/a")] == [0, 1]


def test_both_unicode_forms_are_one_name(project):
    project.set_policy("", base='allow = ["/src/", "!/src/café/"]')
    assert project.decision(f"touch src/{unicodedata.normalize('NFD', 'café')}/a") == "deny"


def test_a_file_system_that_ignores_case(shared):
    boundary = Boundary(Policy(str(shared.root), POLICY.encode(), ignores_case=True), str(shared.root))
    assert [boundary.rule(f"{shared.base}/{path}").is_allowed for path in ("REPO/SRC/a", "repo/src/VENDOR/a")] == [
        True,
        False,
    ]


def test_a_folder_on_the_way_to_an_allowed_one_may_be_made(project):
    project.set_policy("", base='allow = ["/packages/*/src/"]')
    assert [project.decision(f"mkdir -p packages/new/{name}") for name in ("src/a", "docs")] == ["allow", "deny"]


def test_a_stale_git_lock_may_be_removed_and_nothing_else(project):
    project.sh("touch .git/index.lock .git/refs/heads/main.lock .git/hooks/a.lock uv.lock")
    assert project.decision("rm -f .git/index.lock .git/refs/heads/*.lock") == "allow"
    for command in ("rm .git/index", "rm uv.lock", "rm .git/hooks/a.lock", "mv .git/index.lock .git/index"):
        assert project.decision(command) == "deny"
