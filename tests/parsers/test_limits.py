import itertools
import json
import os
import random

import pytest

from guard.judging import ALLOW, DENY
from guard.judging.judge import judge_command
from parsers import limits
from parsers.dispatch.registry import HANDLERS
from parsers.machine import Machine
from parsers.programs.tables.row import built_in_rows


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("echo " + "x" * 5_000_000, "size"),
        ("a=xx; " + "a=$a$a; " * 40, "size"),
        ("a;" * 100_000, "syntax size"),
        ("echo " + "$(" * 5000 + ")" * 5000, "nesting"),
        ("(" * 5000, "nesting"),
        ("echo " + '"${a:-' * 5000, "nesting"),
        ("x='eval $x'; eval $x", "nesting"),
        ("touch src/{1..99999999}", "brace expansion"),
        ("echo " + "{a,b}" * 40, "brace expansion"),
        ("for i in {1..9000}; do touch src/$i; done", "loop unrolling"),
        ("".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(30)) + "f30() { :; }; f0", "evaluation"),
    ],
    ids=lambda value: value[:20],
)
def test_past_a_limit_it_blocks_and_names_it(project, command, name):
    project.set_policy('mode = "warn"\nunresolved = "warn"')
    verdict = project.judge(command)
    assert verdict.decision == DENY
    assert any(item.reason == "limit" and f"{name} limit" in item.text for item in verdict.unresolved)


def test_a_walk_is_needed_only_where_a_folder_is_not_wholly_allowed(project, monkeypatch):
    for number in range(30):
        project.write(f"tests/many/{number}")
    monkeypatch.setattr(limits.WALK, "most", 10)
    assert project.decision("rm -rf tests/many") == "allow"
    assert project.decision("find . -name x | wc -l") == "allow"
    assert "tree walk limit" in project.judge("find tests -name x -delete").unresolved[0].text
    project.set_policy('protect = ["*.key"]')
    assert "tree walk limit" in project.judge("rm -rf tests/many").unresolved[0].text


def test_a_script_whose_tree_is_past_the_walk_limit_is_opaque(project, monkeypatch):
    for number in range(30):
        project.write(f"tests/many/{number}")
    project.write("clean.sh", "rm -rf tests/many")
    project.set_policy('protect = ["*.key"]')
    monkeypatch.setattr(limits.WALK, "most", 10)
    verdict = project.judge("sh clean.sh")
    assert (verdict.unresolved, verdict.opaque) == ([], ["clean.sh"])
    assert project.refused("sh clean.sh; touch docs/a") == {"docs/a"}
    assert "tree walk limit" in project.judge("chmod -R u+w tests/many; sh clean.sh").unresolved[0].text


def test_a_glob_past_its_limit_blocks_only_a_write(project, monkeypatch):
    monkeypatch.setattr(limits.GLOB, "most", 3)
    assert project.decision("ls */*") == "allow"
    assert "glob expansion limit" in project.judge("rm */*").unresolved[0].text


def test_large_input_below_the_limits_is_read_to_its_end(shared):
    document = "cat > src/big <<EOF\n" + 'a "line" of text\n' * 60_000 + "EOF\n"
    many = "".join(f"echo {number} > src/f{number}\n" for number in range(5000))
    for command in (document, many):
        assert shared.refused(command + "rm README.md") == {"README.md"}


@pytest.mark.parametrize(
    "command",
    [
        "bash pipe",
        "./pipe",
        "source pipe",
        "python3 pipe",
        "sed -f pipe x",
        "bash /dev/zero",
        "bash < pipe",
        "tar xf pipe -C tests",
    ],
)
def test_a_fifo_or_device_is_never_opened(project, command):
    os.mkfifo(project.root / "pipe", 0o755)
    assert project.bash(command).returncode == 0


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("touch src/\ud800", 0),
        ("touch docs/\udc80", 2),
        ("touch src/a\0; rm README.md", 2),
        ("touch src/loop/x", 0),
        ("touch " + "a/" * 5000, 2),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_odd_input_gets_a_verdict(project, command, status):
    (project.root / "src/loop").symlink_to("loop")
    done = project.bash(command)
    assert (done.returncode, "could not check" in done.stderr) == (status, False)


def test_a_deleted_working_folder_gets_a_verdict(project):
    script = 'mkdir src/gone; cd src/gone; rmdir ../gone; writeguard hook <<< "$PAYLOAD" 2>&1 || echo "status $?"'
    call = {"tool_name": "Bash", "tool_input": {"command": "rm ../../README.md"}}
    payload = json.dumps(call | {"cwd": f"{project.root}/src/gone"})
    output = project.sh(script, PAYLOAD=payload, CLAUDE_PROJECT_DIR=str(project.root))
    assert "README.md  deleted" in output and "status 2" in output


PROGRAMS = [
    *HANDLERS,
    *built_in_rows(None),
    *"cd pushd read set eval test [ declare trap let shift unset source printf".split(),
]
PROGRAMS += [
    f"git {name}"
    for name in (
        "checkout switch restore reset stash merge rebase cherry-pick clean rm mv apply clone worktree config "
        "bisect filter-branch show-ref rev-parse commit bundle"
    ).split()
]
WORDS = (
    "-- - '' src docs/guide.md . 0 1 -1 99999999999999999999 ² x $(u) $RANDOM {} ';' + '(' ')' ! '*' a=b .. "
    "'[' '\\' --x= run add exec -exec"
).split()
WORDS += [f"-{letter}" for letter in "acdefilmnoprstuvxCIORS"]


def test_no_arguments_crash_a_handler(shared):
    chance, boundary = random.Random(1), shared.boundary()
    for program in PROGRAMS * 5:
        command = f'x=$({program} {" ".join(chance.choices(WORDS, k=chance.randrange(6)))}); : "$x"'
        assert judge_command(boundary, command, str(shared.root)).decision in (ALLOW, DENY), command


def test_a_long_walk_is_made_only_for_a_write(project, monkeypatch):
    project.sh("mkdir docs/{1..50}; touch docs/{1..50}/{1..100} docs/50/last")
    listed, entries = [], Machine.entries
    monkeypatch.setattr(Machine, "entries", lambda self, folder: listed.append(folder) or entries(self, folder))
    assert project.decision("cat $(find docs -name last) 2> /dev/null") == "allow" and len(listed) < 30
    assert project.written("rm $(find docs -name last)") == {"docs/50/last"}


def test_a_slow_disk_blocks_only_a_write_that_depends_on_it(project, monkeypatch):
    monkeypatch.setattr(limits.WALK_TIME, "most", -1)
    assert project.decision("cat $(find docs) > src/a; rm src/*.py") == "allow"
    assert "tree walk time" in project.judge("rm $(find src)").unresolved[0].text


@pytest.mark.parametrize(
    "body",
    [
        "probe $i && mkdir -p src/out/a/d$i",
        "probe && mkdir -p src/a/$i || mkdir -p src/a/b/$i; touch src/a/b/log",
        "probe && cp -r tests src/copy$i; probe && cp -r src/copy$i/. tests",
        "probe && mv tests src/away; probe && mv src/away tests",
    ],
)
def test_undecided_rounds_stay_within_the_budget(shared, body):
    assert shared.refused(f"for i in $(seq 40); do {body}; done; rm README.md") == {"README.md"}


@pytest.mark.parametrize("body", ["cp -r src src/c$i", "cp -r src tests/t; mv tests/t src/c$i"])
def test_a_folder_that_keeps_doubling_is_past_a_limit(project, monkeypatch, body):
    monkeypatch.setattr(limits.COPIES, "most", 20)
    loop = f"for i in $(seq 40); do {body}; done"
    project.write("grow.sh", loop)
    assert str(limits.COPIES) in project.judge(loop).unresolved[-1].text
    verdict = project.judge("bash grow.sh")
    assert verdict.unresolved == [] and "grow.sh" in verdict.opaque


ENDLESS = "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(30)) + "f30() { probe; }; f0"


@pytest.mark.parametrize("limit", [limits.STEPS, limits.TIME], ids=["steps", "time"])
def test_a_script_past_the_budget_is_opaque_and_the_rest_is_read(project, monkeypatch, limit):
    """Each look at the clock takes a millisecond here."""
    ticks = itertools.count(0, 0.001)
    for clock in ("monotonic", "process_time"):
        monkeypatch.setattr(limits, clock, lambda: next(ticks))
    monkeypatch.setattr(limit, "most", 1000 if limit is limits.STEPS else 1)
    project.write("long.sh", ENDLESS)
    command = "bash long.sh; bash long.sh; rm README.md"
    verdict = project.judge(command)
    assert [finding.write.path for finding in verdict.refused] == [f"{project.root}/README.md"]
    assert verdict.unresolved == [] and "long.sh" in verdict.opaque
    assert str(limit) in project.judge(ENDLESS).unresolved[-1].text


@pytest.mark.parametrize("recursion", ["bash again.sh; bash again.sh", 'for n in 1 2 3; do bash "./$0" $n$1; done'])
def test_a_script_that_calls_itself_is_not_followed_down_every_branch(project, recursion):
    project.write("again.sh", recursion)
    project.write("all.sh", "bash again.sh; bash clean.sh")
    project.write("clean.sh", "rm README.md")
    verdict = project.judge("bash all.sh")
    assert [finding.write.path for finding in verdict.refused] == [f"{project.root}/README.md"]
    assert verdict.opaque and len(verdict.effects.runs) < 200


@pytest.mark.parametrize("pattern", ["+(+(a))b", "+(a|aa)b", "*(a*)b", "*a" * 12 + "@(b)", "?(a)" * 50 + "b"])
def test_a_pattern_with_groups_is_matched_without_backtracking(shared, pattern):
    test = f"[[ $name == {pattern} ]] && touch src/${{#name}}"
    assert shared.written(f"for name in {'a' * 50}{{,b}}; do {test}; done") == {"src/51"}


def test_the_files_of_one_program_are_charged_to_the_budget(project, monkeypatch):
    project.sh("mkdir src/many; cd src/many; touch $(seq 1000)")
    monkeypatch.setattr(limits.STEPS, "most", 8)
    assert [item.reason for item in project.judge("find src/many -delete").unresolved] == ["limit"]
