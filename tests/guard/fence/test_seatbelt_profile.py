"""The Seatbelt profile says what the judge says. These tests run anywhere, on an evaluator and a stand-in."""

import json
import os
import sys

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from guard.common import GuardError
from guard.conversation.pins import pinned_scopes
from guard.fence import coverage, proof
from guard.fence.job import Origin
from guard.fence.seatbelt import run, trial
from guard.fence.seatbelt.in_use import checkouts_in_use
from guard.fence.seatbelt.profile import profile_for
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, load_policy
from guard.policy.pattern_syntax import compile_rule
from guard.policy.pin import Pin, Pins
from guard.policy.presets import NAMES as NAMES_OF_PRESETS
from guard.state.grants import Grant, add_grant
from tests.guard.fence.seatbelt_evaluator import Evaluator, parse
from tests.project import Project

NAMES = ["a", "b", "A", "ab", "a.md", "b.py", "a b", "é", 'q"', "(x|y)", "a+", "[a]", "$", "a\nb", "a\\b"]
SPECIAL_NAMES = [".claude", "settings.json", ".WriteGuard.toml", "__pycache__", ".github", "hooks", ".coverage.1"]
PATTERN_NAMES = ["a", "b", "A", "*", "**", "*.md", "a*", "?", "a?", "[ab]", "[!a]", "[a-c]*", "[[:upper:]]", "a b", "é"]
PATTERN_NAMES += ['q"', "(x|y)", "a+", r"\[a\]", "$", r"a\\b", "[]$^]", "a**b"]


@st.composite
def patterns(draw):
    body = "/".join(draw(st.lists(st.sampled_from(PATTERN_NAMES), min_size=1, max_size=3)))
    return (
        draw(st.sampled_from(["", "", "!"]))
        + draw(st.sampled_from(["", "/"]))
        + body
        + draw(st.sampled_from(["", "/"]))
    )


lists = st.lists(patterns(), max_size=4)
paths = st.lists(st.sampled_from(NAMES * 2 + ["a", "b"] * 8 + SPECIAL_NAMES), min_size=1, max_size=4).map("/".join)


def arguments_for(boundary, command=":"):
    return profile_for(boundary, Origin(), *checkouts_in_use(boundary, command, boundary.home)).arguments()


def evaluator_for(boundary, command=":"):
    return Evaluator(arguments_for(boundary, command))


def assert_agrees(boundary, places, command=":"):
    evaluator = evaluator_for(boundary, command)
    for path in map(str, places):
        for is_folder in (False, True):
            is_allowed = boundary.rule(path, is_folder).is_allowed
            # A folder that is missing may also be made on the way to something allowed.
            may_be_made = is_folder and not os.path.exists(path) and boundary.rule(path, True, True).is_allowed
            assert evaluator.allows(path, is_folder) in (is_allowed, may_be_made or is_allowed), (path, is_folder)


@settings(max_examples=40, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    allow=lists,
    protect=st.lists(patterns(), max_size=2),
    scope=lists,
    pin=st.sampled_from([None, "scope", "place", "both"]),
    ignores_case=st.booleans(),
    names=st.lists(paths, min_size=30, max_size=30),
)
def test_it_agrees_with_the_judge_on_generated_policies(shared, allow, protect, scope, pin, ignores_case, names):
    source = f"allow = {json.dumps(allow)}\nprotect = {json.dumps(protect)}\n"
    source += f'[scopes.s]\nallow = {json.dumps(scope)}\n[scopes.t]\nallow = ["/b/"]\n'
    root = f'{shared.base}/a "(root)+" [x]'
    policy = Policy(root, source.encode(), ignores_case)
    scopes = ["s"] if pin in ("scope", "both") else []
    places = [compile_rule("/a/b/")] if pin in ("place", "both") else []
    pins = Pins([Pin(["label"], scopes, places, ignores_case)] if pin else [])
    assert_agrees(Boundary(policy, root, pins), [f"{root}/{name}" for name in names])


def test_it_agrees_outside_the_project_and_on_grants_and_generated_files(project):
    project.write(".gitignore", "dist/\n")
    project.write("dist/tracked.js")
    project.sh("git add -f .gitignore dist; git commit -qm dist; git worktree add -q ../tree")
    project.set_policy('generated = ["dist/"]\noutside = ["~/notes/", "!~/notes/private/", "~/*.txt"]')
    for pattern, is_outside in (("/docs/*.md", False), ("/archive/.", False), (f"{project.base}/other/main.py", True)):
        add_grant(str(project.root), Grant(pattern, is_outside, expires=2**40))
    inside = "docs/a.md docs/a.txt archive archive/a dist/a dist/tracked.js src/vendor/a src/a .claude/plans/a"
    outside = "notes/a notes/private/a a.txt .bashrc .claude/plans/a .claude/settings.json .claude/projects/x/memory/a"
    places = [project.root / name for name in inside.split()] + [project.home / name for name in outside.split()]
    places += [project.base / name for name in ("other/main.py", "other/b.py", "tree/src/a", "tree/README.md")]
    places += ["/tmp/a", "/etc/hosts", "/dev/null", project.state / "audit.jsonl"]
    assert_agrees(project.boundary(), [os.path.realpath(place) for place in places], "cd ../tree && make")
    assert_agrees(project.boundary("../tree"), [os.path.realpath(place) for place in places])


def test_what_it_adds_to_the_judge(project, monkeypatch):
    project.set_policy("", base='allow = ["*", "!/src/vendor/", "/later/on/x"]')
    monkeypatch.setenv("WRITEGUARD_SCOPE", "src")
    policy = load_policy(str(project.root))
    evaluator = evaluator_for(Boundary(policy, str(project.root), pinned_scopes(policy)))
    open_ = ".git/index uv.lock .!123!README.md ../home/.npm/a ../home/.gradle/caches/a"
    open_ += " src/node_modules/x/.claude/settings.json"
    closed = ".git/config .git/HOOKS/pre-push README.md src/vendor/.!1!a ../home/.gradle/init.d/a ../home/.cargo/bin/a"
    for names, is_allowed in ((open_, True), (closed, False)):
        assert [n for n in names.split() if evaluator.allows(os.path.normpath(project.root / n)) != is_allowed] == []
    renamed = [evaluator.allows(project.root / name, True, "file-write-unlink") for name in ("src", ".git", "src/new")]
    assert renamed == [False, False, True]


def test_the_root_and_the_temporary_folders_pass_for_writable_and_cannot_be_removed(project, monkeypatch):
    per_user = {65537: f"{project.base}/var/T/", 65538: f"{project.base}/var/C/"}
    monkeypatch.setattr(os, "confstr", per_user.get)
    monkeypatch.setenv("TMPDIR", f"{project.base}/chosen")
    evaluator = evaluator_for(project.boundary())
    temporary = [os.path.realpath("/tmp"), *(project.base / name for name in ("chosen", "var/T", "var/C"))]
    for folder in (project.root, *temporary):
        assert evaluator.allows(folder, True) and not evaluator.allows(folder, True, "file-write-unlink")
    assert all(evaluator.allows(f"{folder}/a", operation="file-write-unlink") for folder in temporary)
    assert not evaluator.allows(project.root / "a")


def test_ps_the_keychain_and_fcntl(project):
    evaluator, keychains = evaluator_for(project.boundary()), project.home / "Library/Keychains"
    assert evaluator.allows(keychains / "login.keychain-db") and not evaluator.allows(keychains, True)
    assert evaluator.other_rules == [
        ["deny", "system-fcntl", ["fcntl-command", "80", "110"]],
        ["allow", "process-exec", ["with", "no-sandbox"], ["literal", '"/bin/ps"']],
    ]


def test_a_worktree_that_the_command_does_not_use_costs_one_path(project):
    project.set_policy("", base='allow = ["**", "!/docs/"]')
    sizes = []
    for numbers in ("1", "2 3 4 5"):
        project.sh(f"for n in {numbers}; do git worktree add -q .trees/a$n; git worktree add -q ../b$n; done")
        sizes.append(sum(map(len, arguments_for(project.boundary()))))
    assert (sizes[1] - sizes[0]) / 8 < len(str(project.root)) + 80
    names = [".trees/a1/src/a", ".trees/a1/docs/a", ".trees/a2/src/a", "../b1/src/a", "src/a"]
    for command, opened in ((":", []), ("make -C .trees/a1", names[:1]), ("cd ../b1; tool", names[3:4])):
        evaluator = evaluator_for(project.boundary(), command)
        assert [name for name in names if evaluator.allows((project.root / name).resolve())] == [*opened, "src/a"]


@pytest.mark.parametrize("scope", ["", "src", "none"])
@pytest.mark.parametrize("extra", ["", "require_scope = true"])
def test_it_agrees_on_presets_frozen_files_and_an_opened_sibling(project, monkeypatch, scope, extra):
    project.write("../other/.writeguard.toml", 'allow = ["**", "!.env"]')
    presets = json.dumps(NAMES_OF_PRESETS)
    project.set_policy(extra, base=f'allow = ["**"]\npresets = {presets}\noutside = ["../other/"]\n')
    old = ".env src/site.pem src/migrations/1.sql src/migrations/__init__.py node_modules/a/id_rsa dist/a.js"
    new = "src/.env src/migrations/2.sql .husky/pre-push .github/workflows/a.yml src/id_rsa src/a docs/a ../other/a"
    for name in old.split():
        project.write(name)
    project.write(".gitignore", "node_modules/\ndist/\n")
    monkeypatch.setenv("WRITEGUARD_SCOPE", scope)
    policy = load_policy(str(project.root))
    boundary = Boundary(policy, str(project.root), pinned_scopes(policy))
    evaluator = evaluator_for(boundary)
    names = f"{old} {new} ../other/.env ../other/.writeguard.toml ../other/.git/hooks/pre-push".split()
    names.append("../other/.git/config")
    places = [os.path.normpath(project.root / name) for name in names]
    assert [place for place in places if evaluator.allows(place) != boundary.rule(place).is_allowed] == []


def test_an_accent_counts_in_both_of_its_forms(shared):
    root = f"{shared.base}/é"
    boundary = Boundary(Policy(root, 'allow = ["*", "!café/"]'.encode()), root)
    assert_agrees(boundary, [f"{root}/{name}/a" for name in ("café", "cafe\u0301", "cafe")])


def test_paths_stay_text(workspace, shared):
    root = f'{workspace}/") (allow file-write*) (\\\n;'
    arguments = arguments_for(Boundary(Policy(root, b'allow = ["/src/"]'), root))
    assert ["allow", "file-write*"] not in parse(arguments[1])
    assert [Evaluator(arguments).allows(f"{root}/{name}") for name in ("src/a", "a")] == [True, False]


def as_if_on_a_mac(project, stand_in):
    """The code that starts the guard, with a script in the place of sandbox-exec."""
    path = project.write("../sandbox-exec", f"#!/bin/sh\n{stand_in}\n")
    path.chmod(0o755)
    return (
        f"from guard.fence.seatbelt import run; run.SANDBOX_EXEC = {str(path)!r}; import sys; sys.platform = 'darwin'; "
    )


def run_as_if_on_a_mac(project: Project, stand_in, *command):
    code = as_if_on_a_mac(project, stand_in) + "from guard.entry import main; main()"
    return project.run(sys.executable, "-c", code, "run", "--", *command)


RUNS_UNFENCED = 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'


def test_the_profile_and_the_command_reach_sandbox_exec(project):
    done = run_as_if_on_a_mac(project, f'printf "%s\\0" "$@" > ../given; {RUNS_UNFENCED}', "sh", "-c", "exit 7")
    given_words = project.read("../given").split("\0")
    evaluator = Evaluator(given_words[: given_words.index("--")])
    assert done.returncode == 7
    assert [evaluator.allows(project.root / name) for name in ("src/a", "docs/a")] == [True, False]


def test_inside_another_sandbox_it_says_so_and_runs_nothing(project):
    done = run_as_if_on_a_mac(project, "exit 71", "touch", "src/ran")
    assert done.returncode == 125 and "another sandbox" in done.stderr and not (project.root / "src/ran").exists()


@pytest.mark.parametrize("failing", ["cat <<", "file=$(mktemp)", "git init", "nothing"])
def test_the_trial_runs_everyday_work_under_the_projects_profile(project, monkeypatch, failing):
    as_if_on_a_mac(project, f"""echo "$*" > ../given; case "$*" in *'{failing}'*) exit 1;; esac; {RUNS_UNFENCED}""")
    monkeypatch.setattr(run, "SANDBOX_EXEC", str(project.base / "sandbox-exec"))
    before = sorted((project.root / ".git").rglob("*"))
    if failing == "nothing":
        trial.try_profile(project.boundary())
    else:
        with pytest.raises(GuardError, match="failed in a trial of this project's Seatbelt profile"):
            trial.try_profile(project.boundary())
    assert "/vendor" in project.read("../given") and sorted((project.root / ".git").rglob("*")) == before


@pytest.mark.parametrize(
    ("stand_in", "cause"), [(RUNS_UNFENCED, "let a write outside the scope pass"), ("exit 71", "another sandbox")]
)
def test_a_fence_that_fails_its_trial_is_not_installed(project, monkeypatch, stand_in, cause):
    from click.testing import CliRunner

    from guard.cli.install import install

    monkeypatch.setattr(proof, "_STARTER", as_if_on_a_mac(project, stand_in) + proof._STARTER)
    monkeypatch.chdir(project.root)
    with pytest.raises(GuardError, match=cause):
        coverage.coverage_of(project.boundary())
    result = CliRunner().invoke(install, ["--fence"])
    assert result.exit_code == 2 and cause in result.output and not (project.root / ".claude").exists()
