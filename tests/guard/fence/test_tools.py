"""Ordinary tools inside the exact fence: their own folders, hook managers, and what cannot run there."""

import os
import shutil

import pytest

from tests.guard.fence.fenced import changes, fenced, in_python, need_exact_fence, only_on_linux, outcome, succeeds
from tests.needs import need

pytestmark = only_on_linux
WRITE_EACH = "cd; for f in $NAMES; do mkdir -p $(dirname $f) && echo x > $f && echo $f; done"
HUSKY = """git config core.hooksPath .husky/_; rm -f .husky/_/h; mkdir -p .husky/_
echo '*' > .husky/_/.gitignore; echo true > .husky/_/h"""


@pytest.fixture(autouse=True)
def exact_fence():
    need_exact_fence()


def install(project, name, body):
    project.write(f"../bin/{name}", f"#!/bin/sh\nset -e\n{body}\n").chmod(0o755)
    project.environment["PATH"] = f"{project.base}/bin:{project.environment['PATH']}"


def test_tools_keep_their_folders_and_nothing_else(project):
    project.write("../home/.cache/bin/tool")
    (project.home / ".cache/bin/linked").symlink_to(project.write("../home/.local/share/newtool/program"))
    project.write("../home/.zshrc", '[ -r x ] && source "${XDG_CACHE_HOME:-$HOME/.cache}/new/init.zsh"\n. /dev/null')
    (project.home / ".bash_login").symlink_to(project.write("../home/.local/state/dots/login", ". ~/.cache/colors.sh"))
    install(project, "newtool", f"set +e; {WRITE_EACH}")
    works = """.npm/a .gradle/caches/a .local/share/uv/python/a .cache/new/a moved/registry/a .config/go/telemetry/a
        .local/state/new/a .local/share/newtool/db/a .pm2/logs/a"""
    closed = """.gradle/init.d/a .gradle/gradle.properties moved/config.toml moved/bin/a .cache/bin/a .local/bin/a
        .local/share/uv/tools/ruff/a .bashrc .npmrc .config/go/env .ssh/known_hosts .gnupg/pubring.kbx
        .local/state/writeguard/a .local/state/nix/profiles/a .cache/zsh/a .local/share/notes/a .config/newtool/rc
        .local/share/applications/a.desktop .local/share/newtool/program .local/share/sh/a
        .cache/new/init.zsh .local/state/dots/login .cache/colors.sh .cache/opencode/node_modules/a"""
    path = f"{project.home}/.cache/bin:{project.environment['PATH']}"
    settings = {"CARGO_HOME": f"{project.home}/moved", "PATH": path, "GOCACHE": str(project.home)}
    again = "rm -r ~/.npm; mkdir ~/.npm; touch ~/.npm/again; cd ~/.local/share/uv; mkdir tools; cd tools"
    again += "; touch .tmpQx; mv .tmpQx .gitignore"
    assert succeeds(project, f"newtool; {again}", NAMES=works, **settings).split() == works.split()
    assert fenced(project, "newtool", NAMES=closed, **settings).stdout == ""
    project.set_policy("defaults = false")
    assert fenced(project, "newtool", NAMES=works).stdout == ""


def test_a_tool_may_make_an_empty_folder_in_its_own_but_fill_none(project):
    succeeds(project, "mkdir -p ~/.yarn/bin")
    project.sh("mkdir -p src/full; touch src/full/a")
    fenced(project, "touch ~/.yarn/bin/a; mv -T src/full ~/.yarn/bin; mv src/full ~/.yarn/other; mkdir -p ~/.config/a")
    assert [path.name for path in (project.home / ".yarn").rglob("*")] == ["bin"]
    assert not (project.home / ".config/a").exists()


def test_the_remedy_for_an_unknown_tool_is_its_one_folder(project):
    project.write("../home/.odd/blobs/keep")
    code = "for name in 'abcdefgh':\n    try: open(f'../home/.odd/blobs/{name * 8}', 'w')\n    except OSError: pass"
    done = fenced(project, f"python -W ignore::DeprecationWarning {project.write('../odd.py', code)}")
    assert f"writeguard grant {project.home}/.odd/\n" in done.stderr and "created by `odd.py`" in done.stderr


def test_husky_needs_a_grant_once_and_then_refreshes_its_shims_alone(project):
    project.set_policy("", base='allow = ["*"]\n')
    install(project, "husky", HUSKY)
    done, changed = outcome(project, "husky")
    assert changed == set() and "writeguard grant .husky/_/\n" in done.stderr
    assert project.cli("grant", ".husky/_/").returncode == 0
    succeeds(project, "husky")
    project.cli("grant", "--revoke")
    planting = "echo x > .husky/_/pre-push; git config core.hooksPath src; touch .git/hooks/pre-push"
    done, changed = outcome(project, f"husky && echo refreshed; {planting}")
    assert (done.stdout, changed) == ("refreshed\n", {".husky/_/h", ".husky/_/.gitignore"})
    assert project.sh("git config core.hooksPath") == ".husky/_\n"


@pytest.mark.parametrize("script", ["husky/bin.js", ".bin/../husky/bin.js"])
def test_husky_is_known_however_a_package_manager_starts_it(project, script):
    need(shutil.which("node"), "Node.js")
    project.set_policy("", base='allow = ["*"]\n')
    project.sh(f"{HUSKY}; mkdir -p node_modules/.bin")
    project.write("node_modules/husky/bin.js", "require('fs').writeFileSync('.husky/_/h', 'new')")
    succeeds(project, f"node $PWD/node_modules/{script}")
    assert project.read(".husky/_/h") == "new"


def test_a_manager_refreshes_only_its_own_hooks_and_its_jobs_gain_nothing(project):
    project.write(".git/hooks/pre-commit", "# lefthook, old\n")
    install(project, "lefthook", 'case $1 in run) bash -c "(touch .git/hooks/job); :";; *) echo lefthook > $2;; esac')
    install(project, "pre-commit", "echo x > .git/hooks/commit-msg")
    script = "lefthook install .git/hooks/pre-commit; lefthook uninstall .git/hooks/pre-push; lefthook run; pre-commit"
    done, changed = outcome(project, script)
    assert changed == {".git/hooks/pre-commit"} and "pre-commit is not set up here yet" in done.stderr


def test_what_cannot_run_inside_is_told_in_one_line_and_a_queue_works(project):
    code = """
import ctypes, os
libc = ctypes.CDLL(None, use_errno=True)
name = b"/writeguard-test-%d" % os.getpid()
queue = libc.mq_open(name, os.O_CREAT | os.O_RDWR, 0o600, None)
print(libc.mq_send(queue, b"x", 1, 0), libc.mq_unlink(name))
handle = ctypes.create_string_buffer(b"\\x80", 136)
libc.name_to_handle_at(-100, b"README.md", handle, ctypes.byref(ctypes.c_int()), 0)
print(libc.open_by_handle_at(os.open(".", os.O_RDONLY), handle, os.O_WRONLY | os.O_TRUNC))
libc.mount(b"src", b"docs", None, 4096, None)
"""
    done, changed = outcome(project, in_python(code))
    assert (done.stdout.split(), changed) == (["0", "0", "-1"], set())
    handle, mount = done.stderr.splitlines()
    assert "by its handle" in handle and "writeguard's fence does not let" in mount and "@pause" in mount


def test_jj_moves_the_work_tree_and_keeps_its_own_folder(project):
    """A copy of `cp` stands in for jj, which is known by its program's name."""
    project.set_policy('branch_moves = "allow"\n')
    project.write(".jj/repo/config.toml")
    os.mkdir(project.base / "bin")
    shutil.copy(shutil.which("cp"), project.base / "bin/jj")
    project.write("restore")
    script = "for f in README.md .jj/op .jj/repo/config.toml; do ../bin/jj notes.txt $f; done; ../bin/jj restore docs/"
    assert changes(project, script) == {"README.md", ".jj/op"}
