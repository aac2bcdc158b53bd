"""Programs that may write, and what the hook leaves to the fence."""

import pytest

from guard.fence.presence import is_fence_certain
from guard.fence.verdict import defer_to_fence, stop_moves_in_static_fence
from guard.judging import DECISIONS, narrower
from guard.judging.message import explain
from guard.judging.routes import routes_of
from tests.needs import need
from tests.project import SCRIPTS


@pytest.mark.parametrize(
    ("command", "most", "offer"),
    [
        ("ruff format .", 100, "instead: ruff format src/app.py src/util.py tests\n"),
        ("black -q tests setup.py", 100, "instead: black -q tests\n"),
        ("cd src && ruff format", 100, "instead in src: ruff format app.py util.py\n"),
        ("ruff format .", 1, "instead: ruff format tests\n"),
    ],
)
def test_a_formatter_is_offered_a_narrower_command(project, monkeypatch, command, most, offer):
    project.write("setup.py")
    monkeypatch.setattr(narrower, "MOST_MEMBERS", most)
    assert offer in explain(project.boundary(), project.judge(command))


def test_only_a_call_that_is_aimed_at_a_file_is_a_route_to_it(project):
    routes = [routes_of(project.judge(c)) for c in ("ruff format .", "git stash", "echo >> src/vendor/lib.py")]
    assert routes == [[], [], [(f"{project.root}/src/vendor/lib.py", ">")]]


def test_formatted_files_do_not_stop_a_run_on_a_folder_but_are_not_open(project):
    project.set_policy('formatted = ["/src/vendor/"]')
    verdict = project.judge("ruff format .")
    assert (DECISIONS[verdict.decision], verdict.opaque) == ("allow", ["ruff format"])
    assert project.decision("ruff format src/vendor/lib.py") == project.decision("rm -r src") == "deny"


@pytest.mark.parametrize(
    ("settings", "command", "decision"),
    [
        ("", "ruff format .", "allow"),
        ("", "rm $(curl x)", "allow"),
        ('unresolved = "deny"', "rm $(curl x)", "deny"),
        ('opaque = "ask"', "rm $(curl x)", "ask"),
        ("", "ruff format . && rm README.md", "deny"),
        ("", "rm $(curl x); if", "deny"),
        ("", "python3 -c 'open(x, \"w\"'", "allow"),
        ("", "tmux new 'rm $(curl x)'", "deny"),
        ("", "ruff format .; writeguard grant docs", "deny"),
    ],
)
def test_inside_the_exact_fence_only_what_is_suspected_passes(project, settings, command, decision):
    project.set_policy(settings)
    verdict, boundary = project.judge(command), project.boundary()
    assert DECISIONS[defer_to_fence(boundary, verdict, lambda: True).decision] == decision
    assert DECISIONS[defer_to_fence(boundary, verdict, lambda: False).decision] == "deny"


@pytest.mark.parametrize(("command", "words"), [("git merge legacy", "ask the user"), ("git pull", "git fetch")])
def test_a_move_that_a_static_fence_would_break_is_stopped_whole(project, command, words):
    project.sh("git commit -qam x")
    project.set_policy('branch_moves = "allow"')
    verdict, in_scope = project.judge(command), project.judge("git merge feature")
    stop_moves_in_static_fence(verdict, lambda: False)
    stop_moves_in_static_fence(in_scope, lambda: True)
    assert verdict.objections == in_scope.objections == []
    stop_moves_in_static_fence(verdict, lambda: True)
    assert DECISIONS[verdict.decision] == "deny" and words in verdict.objections[0]


def test_the_hook_and_check_lean_on_the_real_fence(project):
    need(is_fence_certain("writeguard run -- true", has_prefix=False), "the exact fence")
    prefix = {"CLAUDE_CODE_SHELL_PREFIX": f"{SCRIPTS}/writeguard-shell"}
    assert [project.bash("ruff format .", variables=given).returncode for given in ({}, prefix)] == [2, 0]
    assert project.bash("git pull", variables=prefix).returncode == 0
    assert project.cli("check", "writeguard run -- ruff format .").returncode == 0
