import itertools

import pytest

from guard.clients.event import NamedFiles
from guard.judging.judge import judge_edit
from guard.judging.message import explain
from guard.policy import compiler, model
from guard.policy.compiler import compile_policy


@pytest.mark.parametrize(
    ("settings", "decisions"),
    [
        ("", "deny deny allow"),
        ('mode = "ask"', "ask ask allow"),
        ('mode = "warn"\nopaque = "deny"', "warn warn warn"),
        ('unresolved = "warn"\nopaque = "ask"', "deny warn ask"),
        ('unresolved = "ask"\nopaque = "deny"', "deny ask deny"),
    ],
)
def test_modes(project, settings, decisions):
    project.set_policy(settings)
    assert [project.decision(command) for command in ("rm README.md", "rm $(curl x)", "make")] == decisions.split()


@pytest.mark.parametrize(
    "command",
    [
        "writeguard grant docs",
        "/opt/bin/writeguard uninstall",
        "w=writeguard; env $w scope use a",
        "python3 -m guard init",
        "uvx writeguard restore -y",
        "bash -c 'writeguard scope clear'",
        "echo {} | writeguard hook",
        "writeguard-hook",
        "writeguard $(curl x)",
        "writeguard run -- writeguard install",
        "python3 -c 'from guard.cli.main import cli'",
        "pipx uninstall writeguard",
        "python3 -m pip uninstall -y writeguard",
        "writeguard grant --for --help docs",
    ],
)
def test_the_agent_may_not_change_the_guard(project, command):
    project.set_policy('mode = "warn"')
    assert project.decision(command) == "deny"
    assert "is for the user to" in project.judge(command).objections[0]


@pytest.mark.parametrize(
    "arguments",
    [
        "check 'rm x'",
        "validate",
        "doctor",
        "log --json",
        "report -o /tmp/r.html",
        "diff",
        "scope list",
        "scope route x",
        "--version",
        "grant --help",
    ],
)
def test_it_may_look(shared, arguments):
    assert shared.decision(f"writeguard {arguments}") == "allow"


def test_a_report_is_a_write_like_any_other(shared):
    assert shared.refused("writeguard report --output docs/r.html") == {"docs/r.html"}


@pytest.mark.parametrize(
    "command",
    [
        "git commit -nm x",
        "git commit --no-veri -m x",
        "git -c core.hooksPath=/x commit",
        "SKIP=writeguard git commit",
        "pre-commit uninstall",
    ],
)
def test_skipping_the_commit_check_is_blocked_where_it_is_installed(project, command):
    assert project.decision(command) == "allow"
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nwriteguard diff --staged\n")
    assert (project.decision(command), project.decision("git commit -m -n")) == ("deny", "allow")


@pytest.mark.parametrize("command", ["claude --bare -p x", "echo @grant:docs | claude -p"])
def test_a_client_is_started_neither_unguarded_nor_with_the_users_words(shared, command):
    assert shared.judge(command).objections


@pytest.mark.parametrize(
    ("writer", "decision"),
    [
        ("mkdir -p .git/info; echo '*.orig' >>", "allow"),
        ("touch", "allow"),
        ("echo notes.txt >>", "deny"),
        ("echo '*' >>", "deny"),
        ("echo x >", "deny"),
    ],
)
def test_gits_exclude_file_may_grow_if_that_hides_nothing_out_of_scope(shared, writer, decision):
    assert shared.decision(f"{writer} .git/info/exclude") == decision


def test_a_compiled_policy_is_not_read_by_another_compiler(project, monkeypatch):
    compiled = []
    monkeypatch.setattr(compiler, "compile_policy", lambda *given: compiled.append(1) or compile_policy(*given))
    for stamp in (b"old", b"old", b"new"):
        monkeypatch.setattr(model, "compiler_stamp", lambda stamp=stamp: stamp)
        project.boundary()
    assert len(compiled) == 2


def test_an_unknown_value_is_named_last_since_it_may_bring_a_clause_of_its_own(shared):
    reason = explain(shared.boundary(), shared.judge('touch "$NOT_SET"')).splitlines()[0]
    assert "cannot be known before it runs: it depends on $NOT_SET, which is not set here" in reason


@pytest.mark.parametrize("platform", ["linux", "macos"])
def test_an_edit_of_named_files_is_judged_as_on_the_simulated_disk(project, platform):
    project.sh("ln -s ../README.md src/file-link; ln -s nowhere src/dangling; ln -s loop src/loop")
    boundary, root = project.boundary(), str(project.root)
    boundary.machine = boundary.machine.running(platform, frozenset())
    names = "src SRC app.py APP.py new docs-link file-link dangling loop . .. \U0010fff1".split() + [""]
    paths = ["/".join(parts) for parts in itertools.product(names[:3], names, names)]
    for path in [*paths, f"{root}/src/app.py", "/", "/dev/stdout", "/dev/null", "/proc/self/cwd/README.md"]:
        edit = NamedFiles([path])
        simulated = judge_edit(boundary, edit.__call__, root, "Edit")
        assert judge_edit(boundary, edit, root, "Edit").as_json() == simulated.as_json(), path


@pytest.mark.parametrize("cwd", ["{root}/src/docs-link", "{root}/src/docs-link/..", "{root}/", "/dev", "src", ""])
def test_an_edit_is_judged_as_on_the_simulated_disk_from_any_working_folder(project, monkeypatch, cwd):
    monkeypatch.chdir(project.root)
    boundary, cwd = project.boundary(), cwd.format(root=project.root)
    for path in ("app.py", "guide.md", "src/app.py", "stdout", f"{project.root}/src/app.py"):
        edit = NamedFiles([path])
        simulated = judge_edit(boundary, edit.__call__, cwd, "Edit")
        assert judge_edit(boundary, edit, cwd, "Edit").as_json() == simulated.as_json(), path
