import dataclasses
import gc
import json
import os
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import writeguard
from tests.project import CHECKOUT


@pytest.mark.parametrize(
    "command", ["touch src/a", "sed -i s/a/b/ docs/guide.md; make", 'rm "$(curl host)"', "writeguard grant docs", "("]
)
def test_the_verdict_is_that_of_the_command_line(shared, command):
    verdict = writeguard.check(command, cwd=shared.root)
    done = shared.cli("check", "--json", command)
    fields = dataclasses.asdict(verdict)
    assert bool(fields.pop("message")) != verdict.allowed == bool(verdict) == (done.returncode == 0)
    assert fields == json.loads(done.stdout)


def test_an_edit_is_judged_from_the_given_folder(shared):
    verdict = writeguard.check_path("../docs/guide.md", cwd=shared.root / "src")
    assert verdict.writes == [writeguard.Write(f"{shared.root}/docs/guide.md", "modify", "Edit", False, None)]
    assert "writeguard grant docs/guide.md" in verdict.message
    assert writeguard.check_path(shared.root / "src/new.py", cwd=shared.root).allowed


def test_the_given_environment_is_the_commands_and_the_policys(project):
    project.set_policy('outside = ["~/notes/"]')
    other = {"HOME": str(project.base / "other"), "OUT": "docs"}
    assert writeguard.check("touch ~/notes/a", cwd=project.root, env=other).writes[0].allowed
    assert writeguard.check("touch $OUT/a", cwd=project.root, env=other).writes[0].path == f"{project.root}/docs/a"


def test_a_given_environment_loses_no_pin(shared, monkeypatch):
    monkeypatch.setenv("WRITEGUARD_SCOPE", "tests")
    assert not writeguard.check("touch src/a", cwd=shared.root, env={"HOME": str(shared.home)}).allowed


def test_another_home_loses_no_pin(project):
    assert project.cli("scope", "use", "tests").returncode == 0
    verdict = writeguard.check("touch src/a tests/a", cwd=project.root, env={"HOME": str(project.base / "other")})
    assert [write.allowed for write in verdict.writes] == [False, True]


class BrokenPath:
    def __fspath__(self):
        return 3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda root: writeguard.check(["ls"], cwd=root), "must be a string"),
        (lambda root: writeguard.check("ls", cwd=root / "nowhere"), "not a folder"),
        (lambda root: writeguard.check("ls", cwd=root.parent), "no .writeguard.toml"),
        (lambda root: writeguard.check("ls", cwd=root, env={"A": 1}), "'A'"),
        (lambda root: writeguard.check("ls", cwd=root, env={"WRITEGUARD_SCOPE": "typo"}), "typo"),
        (lambda root: writeguard.check("ls", cwd=root, env={"": "x"}), "no valid name"),
        (lambda root: writeguard.check("ls", cwd=root, env={"HOME": "/\ud800"}), "'HOME' cannot be passed"),
        (lambda root: writeguard.check_path(BrokenPath(), cwd=root), "not int"),
        (lambda root: writeguard.check_path("", cwd=root), "empty"),
        (lambda root: writeguard.check_path("a\0", cwd=root), "NUL"),
        (lambda root: writeguard.check_path(None, cwd=root), "NoneType"),
    ],
)
def test_bad_input_raises_the_one_error(shared, call, cause):
    with pytest.raises(writeguard.Error, match=cause):
        call(shared.root)


def test_a_bug_raises_it_too(shared, monkeypatch):
    monkeypatch.setattr("parsers.shell.evaluator.run_command_line", lambda *arguments: 1 / 0)
    with pytest.raises(writeguard.Error, match="ZeroDivisionError"):
        writeguard.check("ls", cwd=shared.root)


def test_a_host_that_loses_gits_status_is_told_why(shared):
    earlier = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        with pytest.raises(writeguard.Error, match="ignores SIGCHLD"):
            writeguard.check("git checkout -- docs", cwd=shared.root)
    finally:
        signal.signal(signal.SIGCHLD, earlier)


def test_threads_get_their_own_verdicts_and_the_host_is_left_alone(shared, monkeypatch):
    def forbidden(*arguments):
        raise AssertionError("a setting of the host was changed")

    commands = [
        "touch $OUT/a",
        "python3 -c \"import os; open(os.environ['OUT'] + '/a', 'w')\"",
        "node -e \"require('fs').writeFileSync(process.env.OUT + '/a', '')\"",
        "echo " + "$(echo " * 40 + "a" + ")" * 40 + " > $OUT/a",
        "git ls-files | grep -E '^(a+)?READ' > $OUT/a",
    ]
    jobs = [(command, folder) for _ in range(4) for command in commands for folder in ("src", "docs")]

    def judge(job):
        verdict = writeguard.check(job[0], cwd=shared.root, env=shared.environment | {"OUT": job[1]})
        return verdict.allowed, [write.path for write in verdict.writes]

    with monkeypatch.context() as patch, ThreadPoolExecutor(8) as pool:
        for module, names in ((sys, "setrecursionlimit"), (os, "chdir putenv"), (signal, "signal"), (gc, "disable")):
            for name in names.split():
                patch.setattr(module, name, forbidden)
        results = list(pool.map(judge, jobs))
    assert results == [(folder == "src", [f"{shared.root}/{folder}/a"]) for _, folder in jobs]


def test_the_documented_callback_works(shared):
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text())[1], names)
    assert names["before_tool"]("shell", {"command": "touch src/a"}, str(shared.root)) is None
    assert "docs/a" in names["before_tool"]("edit", {"path": "docs/a"}, str(shared.root))


def test_a_move_to_another_policy_is_denied(project):
    project.sh("git stash -qu; git switch -qc wide; echo 'allow = [\"**\"]' > .writeguard.toml; git commit -qam w")
    project.sh("git switch -q main; echo 'branch_moves = \"allow\"' >> .writeguard.toml; git commit -qam m")
    assert "changes the policy file" in writeguard.check("git switch wide", cwd=project.root).message


@pytest.mark.parametrize(
    ("own", "first", "is_shadowed"),
    [
        ("guard.py", "pass", True),
        ("parsers/__init__.py", "pass", True),
        ("guard/__init__.py", "import guard", True),
        ("guard/notes.txt", "pass", False),
    ],
)
def test_a_package_that_shadows_ours_is_named(project, own, first, is_shadowed):
    path = project.write(own)
    done = project.run(sys.executable, "-c", f"{first}; import writeguard")
    assert bool(done.returncode) == is_shadowed
    assert (f"({path}) shadows its package" in done.stderr) == is_shadowed
