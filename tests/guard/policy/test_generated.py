import pytest

from guard.policy.boundary import Boundary
from guard.policy.ignored import IgnoredFiles
from guard.policy.model import load_policy
from guard.policy.pin import Pin, Pins, rule_for_path
from parsers.machine import Machine

GENERATED = 'generated = ["/public/posts/", "dev.sqlite*", "dist/", "*.md", ".git/"]\nprotect = [".env"]\n'


@pytest.fixture
def built(project):
    project.set_policy(GENERATED)
    project.write(".gitignore", "/public/posts/\r\ndev.sqlite*\r\ndist/\r\nunlisted/\r\n")
    for name in ("dev.sqlite", "dev.sqlite-wal", "docs/dist/a.js", "dist/kept.js", "dist/a.js", "unlisted/a"):
        project.write(name)
    project.sh("git add -f dist/kept.js; git commit -qm kept; git rm -q --cached dist/kept.js")
    return project


def test_only_what_is_named_ignored_untracked_and_unprotected_is_writable(built):
    allowed = ["rm -f dev.sqlite*", "mkdir -p public/posts && touch public/posts/a", "touch dist/b.js docs/dist/b.js"]
    denied = ["touch dist/kept.js", "rm -r dist", "touch dist/.env", "touch unlisted/a", "touch new.md README.md"]
    denied += ["touch public/index.html", "touch .git/x", "touch dist/.writeguard.toml"]
    assert [command for command in [*allowed, "rm -r docs/dist"] if built.decision(command) != "allow"] == []
    assert [command for command in denied if built.decision(command) != "deny"] == []


def test_it_holds_under_a_pin(built):
    pins = Pins([Pin(["tests"], [], [rule_for_path("tests", True)], False)])
    boundary = Boundary(load_policy(str(built.root)), str(built.root), pins)
    assert boundary.rule(f"{built.root}/docs/dist/new.js").rule == "generated"
    assert not boundary.rule(f"{built.root}/src/app.py").is_allowed


def test_a_folder_that_ignores_itself(project):
    project.set_policy('generated = [".venv/", "htmlcov/", "site/"]')
    project.write("htmlcov/.gitignore", "# Created by coverage.py\n*\n")
    project.write("site/index.html")
    commands = ("uv venv", "rm -r htmlcov", "rm -r site")
    assert [project.decision(command) for command in commands] == ["allow", "allow", "deny"]


def test_a_worktree_in_an_ignored_folder_has_its_own_tracked_files(project):
    project.set_policy('generated = ["*.md"]')
    project.write(".gitignore", ".worktrees/\n")
    project.sh("git worktree add -q .worktrees/a feature")
    assert project.decision("touch README.md", cwd=".worktrees/a") == "deny"


def test_nothing_is_generated_when_git_cannot_say_what_is_tracked(built):
    built.write(".git/index", "damaged")
    assert not built.boundary().rule(f"{built.root}/dist/a.js").is_allowed


def test_the_ignore_files_are_read_as_git_reads_them(project):
    project.write(".gitignore", "\ufeff*.log\n!keep.log\nout/*\n!out/sub/\nbuild/\n!build/x\n\\#a\nsp \n/top\n[[a]b\n")
    project.write("src/.gitignore", "!*.log\n/gen\nv?/\n")
    project.write(".git/info/exclude", "mine\n")
    project.write("../home/.config/git/ignore", "*.swp\n")
    paths = "a.log keep.log d/a.log src/a.log out/a out/sub/a out/sub/a.log build/x d/build/y #a sp top d/top".split()
    paths += "src/gen/a gen src/v1/a src/v1x mine d/a.swp [b ab cb".split()
    by_git = project.sh("git check-ignore --stdin", stdin="\n".join(paths)).split()
    ignored = IgnoredFiles(Machine(project.environment), ignores_case=False)
    assert [path for path in paths if ignored.holds(f"{project.root}/{path}", False)] == by_git


@pytest.mark.parametrize("name", [".coverage", "docs/.coverage.host.12.Xab", "tsconfig.tsbuildinfo", ".eslintcache"])
def test_caches_are_scratch(shared, name):
    assert shared.boundary().rule(f"{shared.root}/{name}").rule == "scratch"


@pytest.mark.parametrize("name", [".coveragerc", ".coverage.toml", "a.tsbuildinfo.md"])
def test_their_settings_are_not(shared, name):
    assert not shared.boundary().rule(f"{shared.root}/{name}").is_allowed
