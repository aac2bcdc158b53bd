import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from guard.fence import bubblewrap, landlock
from tests.needs import need
from tests.project import FIXTURES, SCRIPTS, Project, read_lines

BOTH = ""
ONLY_LANDLOCK = "bubblewrap.is_available = lambda: False"
ONLY_BUBBLEWRAP = "landlock.is_available = lambda: False"


@pytest.fixture(autouse=True)
def linux():
    need(sys.platform == "linux" and bubblewrap.is_available(), "Linux and bubblewrap")
    if not landlock.is_available():
        pytest.skip("needs a kernel with Landlock")


def with_only(project, mechanism, *arguments):
    code = f"from guard.fence import bubblewrap, landlock\n{mechanism}\nfrom guard.entry import main\nmain()"
    return project.run(sys.executable, "-c", code, *arguments)


def fenced(project, script, mechanism=BOTH):
    return with_only(project, mechanism, "run", "--", "bash", "-c", script)


def changes(project, script, mechanism=BOTH):
    before = project.snapshot()
    fenced(project, script, mechanism)
    after = project.snapshot()
    return {
        path
        for path in before.keys() | after.keys()
        if before.get(path) != after.get(path) and len(after.get(path, "..")) > 1
    }


@pytest.mark.parametrize("mechanism", [BOTH, ONLY_LANDLOCK, ONLY_BUBBLEWRAP])
def test_each_mechanism_holds_the_scope(project, mechanism):
    script = """
        echo x > docs/guide.md; truncate -s0 README.md; rm config.json; mv archive src/
        touch new docs/new ../other/new ~/new
        ln notes.txt src/hard && echo x >> src/hard; echo x > src/docs-link/guide.md; echo x > .writeguard.toml
        echo x >> /proc/$PPID/cwd/README.md; sed -i s/old/new/ src/app.py; t=$(mktemp) && mv $t tests/made
    """
    assert {path for path in changes(project, script, mechanism) if not path.startswith("src/archive")} == {
        "src/app.py",
        "tests/made",
    }


def test_mounts_carve_out_and_cannot_be_undone(project):
    project.set_policy('protect = ["*.key"]')
    project.write("tests/deep/a.key")
    project.write("tests/pkg/.writeguard.toml")
    script = """
        mount -o remount,rw src/vendor; umount src/vendor; echo x > src/vendor/lib.py
        touch src/vendor/new; mv src/vendor src/v
        chmod 0 README.md; touch docs/guide.md; echo x > .git/hooks/pre-push
        mv tests/deep tests/moved; rm tests/deep/a.key
        echo x > tests/pkg/.writeguard.toml; mv .git/hooks .git/old
    """
    assert changes(project, script) == set()
    assert fenced(project, "git config core.fsmonitor x").returncode != 0


def test_ordinary_work(project):
    project.write("package.json", json.dumps({"scripts": {"test": "true"}}))
    npm = "npm test" if shutil.which("npm") else "true"
    script = (
        f"set -e; git mv src/util.py tests/; git commit -qam x; python3 -m pytest -q -W error; {npm}; mkdir "
        "~/.cache/x; echo x > /dev/null"
    )
    done = fenced(project, script)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "pytest_cache" not in project.sh("git status --short")


def test_an_allowed_file_at_the_root(project):
    project.set_policy("", base='allow = ["/README.md", "/src/"]')
    script = (
        "sed -i s/old/new/ README.md; rm config.json; mv docs src/; mkdir -p .claude; echo {} > "
        ".claude/settings.json; mv .git x; mv .claude y"
    )
    assert {path for path in changes(project, script) if not path.startswith("src/docs")} == {"README.md"}
    assert "cannot hold `/README.md` exactly" in project.cli("doctor").stdout


def test_scopes_grants_and_outside_apply(project):
    project.set_policy(
        'outside = ["~/notes/"]\n[scopes.a]\nallow = ["/docs/"]\n[scopes.b]\nallow = ["/archive/", "/later/"]'
    )
    project.cli("scope", "use", "b")
    project.cli("grant", "config.json", "../other/main.py")
    script = "for f in docs/a archive/a later/a config.json README.md ~/notes/a ../other/main.py; do echo x > $f; done"
    assert changes(project, script) == {"archive/a", "later/a", "config.json", "../home/notes/a", "../other/main.py"}


def test_a_grant_outside_opens_nothing_beside_it(project):
    project.sh("echo a > ~/one.txt; echo a > ~/two.txt")
    project.cli("grant", "../home/one.txt", "../home/missing.txt")
    assert changes(project, "for f in one two new; do echo x > ~/$f.txt; done") == {"../home/one.txt"}


@pytest.mark.parametrize("mechanism", [BOTH, ONLY_LANDLOCK])
def test_a_project_in_a_temporary_folder(project, tmp_path, mechanism):
    inner = Project(tmp_path).build()
    assert changes(inner, "touch new docs/new ../other/new; t=$(mktemp) && mv $t src/made", mechanism) == {"src/made"}


def test_doctor_names_what_one_mechanism_cannot_hold(project):
    assert "cannot hold" not in project.cli("doctor").stdout
    assert "cannot hold `!/src/vendor/`" in with_only(project, ONLY_LANDLOCK, "doctor").stdout


def test_with_neither_it_refuses(project):
    done = fenced(project, "touch src/ran", f"{ONLY_LANDLOCK}\n{ONLY_BUBBLEWRAP}")
    assert done.returncode == 125 and "Landlock" in done.stderr and not (project.root / "src/ran").exists()


def test_status_input_and_terminal_pass_through(project):
    assert [project.cli("run", "--", *argv).returncode for argv in (["sh", "-c", "exit 7"], ["no-such-program"])] == [
        7,
        127,
    ]
    assert project.cli("run", "--", "sh", "-c", "cat; yes | head -1", stdin="in\n").stdout == "in\ny\n"
    spawn = "import pty; pty.spawn(['writeguard', 'run', '--', 'sh', '-c', 'test -t 1 && echo terminal > /dev/tty'])"
    assert "terminal" in project.run(sys.executable, "-c", spawn).stdout


def test_a_signal_reaches_the_command(project):
    argv = [
        f"{SCRIPTS}/writeguard",
        "run",
        "--",
        "bash",
        "-c",
        "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done",
    ]
    with subprocess.Popen(argv, cwd=project.root, env=project.environment, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 9


def test_the_fence_goes_in_and_out_of_the_settings(project):
    path = project.root / ".claude/settings.local.json"
    project.cli("install")
    plain = path.read_text()
    project.cli("install", "--fence")
    assert "fence layer: on" in project.cli("doctor").stdout
    project.cli("uninstall", "--fence")
    assert path.read_text() == plain
    path.write_text('{"env": {"CLAUDE_CODE_SHELL_PREFIX": "mine"}}')
    assert "only one" in project.cli("install", "--fence").stderr


CASES = [
    case
    for name in ("writes", "reported")
    for case in read_lines(FIXTURES / f"cases/{name}.jsonl")
    if "command" in case
]


@pytest.mark.parametrize(
    "case", CASES[:: 1 if "TEST_ALL_FENCE_CASES" in os.environ else 8], ids=lambda case: case["id"]
)
def test_labelled_cases_with_no_hook(project, case):
    before = project.snapshot()
    private_tmp = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/tmp", "--unshare-net"]
    installation = [
        word for path in (sys.prefix, sys.base_prefix, FIXTURES.parent) for word in ("--ro-bind", str(path), str(path))
    ]
    command = case["command"].replace("@ROOT@", str(project.root))
    argv = (f"{SCRIPTS}/writeguard", "run", "--", "bash", "-c", f"echo started\n{command}")
    assert project.run(*private_tmp, *installation, *argv).stdout.startswith("started\n")
    after = project.snapshot()
    changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
    in_scope = {path for path in changed if re.match(r"(?!src/vendor(/|$))(src|tests)(/|$)", path)}
    assert changed - in_scope <= {"../home/.cache", "../home/.npm", ".ruff_cache"}
    if case["expect"] == "allow":
        # At least these: how much `cp` copies of a folder into itself depends on the order of its entries.
        named_alike = {path for path in case["changed"] if "tmp." not in path and "log-" not in path}
        assert len(in_scope) >= len(case["changed"]) and named_alike <= in_scope
