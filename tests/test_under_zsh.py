"""zsh from the outside: `check`, `fuzz` and the real client."""

import json
import shutil
import sys

import pytest

from tests.clients.driver import call, drive
from tests.needs import need
from tests.project import SOURCE, TEXT

BARE_ARRAY = "files=(src/app.py README.md); for f in $files; do echo x >> $f; done"
SPLIT = "files='src/app.py README.md'; rm -f $files"


@pytest.fixture
def zsh():
    return need(shutil.which("zsh"), "zsh")


@pytest.mark.parametrize(
    ("shells", "statuses"),
    [([], [0, 1]), (["bash"], [0, 1]), (["zsh"], [1, 0]), (["bash", "zsh"], [1, 1])],
    ids=["default", "bash", "zsh", "either"],
)
def test_check_reads_a_command_as_the_shell_that_it_is_told(shared, shells, statuses):
    options = [word for shell in shells for word in ("--shell", shell)]
    lines = "".join(json.dumps({"command": command}) + "\n" for command in (BARE_ARRAY, SPLIT))
    verdicts = map(json.loads, shared.cli("check", *options, "--batch", stdin=lines).stdout.splitlines())
    assert [int(verdict["decision"] != "allow") for verdict in verdicts] == statuses
    assert shared.cli("check", *options, BARE_ARRAY).returncode == statuses[0]


@pytest.mark.parametrize(("platform", "status"), [("linux", 1), ("macos", 0)])
def test_check_takes_the_disk_of_the_platform_that_it_is_told(shared, platform, status):
    if sys.platform == "darwin" and platform == "macos" and not (shared.root / "SRC").exists():
        pytest.skip("this Mac's disk tells cases apart")
    assert shared.cli("check", "--platform", platform, "touch SRC/new.py").returncode == status
    assert shared.cli("check", "--platform", platform, "--path", "SRC/new.py").returncode == status


def test_check_names_the_shells_that_it_knows(shared):
    done = shared.cli("check", "--shell", "fish", "true")
    assert done.returncode == 2 and "'bash', 'zsh'" in done.stderr


def test_a_seeded_slice_of_the_fuzzer_has_no_miss(shared, zsh):
    done = shared.cli("fuzz", "--shell", "zsh", "--examples", "80", "--seed", "1")
    assert done.returncode == 0, done.stdout + done.stderr
    total = next(line for line in done.stdout.splitlines() if line.startswith("all "))
    exact, over, unresolved, missed = map(int, total.split()[1:])
    assert (exact + over + unresolved, missed) == (80, 0) and exact > 40


def test_the_fuzzer_notices_when_zsh_is_read_as_bash(shared, zsh):
    patch = (
        "from parsers.shell.zsh.dialect import Zsh, Bash; Zsh.redirect = Bash.redirect; Zsh.assign = lambda *a: True"
    )
    program = f"{patch}; from guard.entry import main; main()"
    done = shared.run(sys.executable, "-c", program, "fuzz", "--shell", "zsh", "--seed", "1")
    assert done.returncode == 1 and "Missed the write" in done.stdout


def test_the_real_client_is_stopped_where_only_zsh_would_write(project, zsh):
    (project.root / ".writeguard.toml").unlink()
    assert project.cli("init", "src", "tests").returncode == 0
    for path in ("docs/deep/a.tmp", "tests/deep/er/b.tmp"):
        project.write(path)
    project.sh("git add docs/deep tests/deep; git commit -qm temporary")  # or they would be unsaved work
    commands = ["rm -f **/*.tmp", BARE_ARRAY, "rm -f tests/**/*.tmp; print -r -- $ZSH_NAME >! tests/shell"]

    run = drive("claude", project, [call("Bash", command=command) for command in commands], variables={"SHELL": zsh})

    assert "docs/deep/a.tmp" in str(run.result_of(0)["content"]) and "README.md" in str(run.result_of(1)["content"])
    assert all("writeguard blocked" in str(run.result_of(turn)["content"]) for turn in (0, 1))
    assert (project.root / "docs/deep/a.tmp").exists() and project.read("README.md") == TEXT
    assert project.read("src/app.py") == SOURCE + "# unsaved\n"
    assert project.read("tests/shell") == "zsh\n" and not (project.root / "tests/deep/er/b.tmp").exists()
