import json
import shutil
import sys

import pytest

from guard.fuzz.campaign import Plan, run_to_end
from guard.fuzz.constructs import examples
from guard.fuzz.example import Example, History
from guard.fuzz.oracle import EXACT, MISSED, OVER, UNRESOLVED, judge_example
from guard.fuzz.sandbox import Sandbox, can_jail
from parsers.shell import BASH, Shell
from tests.needs import need
from tests.project import FIXTURES, read_lines

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the generated commands use GNU options")


def test_a_seeded_slice_has_no_miss(shared):
    done = shared.cli("fuzz", "--examples", "200", "--seed", "1")
    assert done.returncode == 0, done.stdout + done.stderr
    exact, over, unresolved, missed = map(
        int, next(line for line in done.stdout.splitlines() if line.startswith("all ")).split()[1:]
    )
    assert (exact + over + unresolved, missed) == (200, 0) and exact > 100 and unresolved < 10


@pytest.mark.parametrize("options", [("--shell", "zsh"), ("--fence",)])
def test_each_kind_of_run_works_in_other_processes(shared, options):
    need(shutil.which("zsh"), "zsh")
    done = shared.cli("fuzz", "--examples", "4", "--seed", "1", "--no-shrink", *options)
    assert done.returncode == 0 and "4 examples with seed 1" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("patch", "complaint"),
    [
        ("import parsers.programs.files.coreutils as c; c.rm = lambda call: 0", "Missed the write"),
        ("from parsers.dispatch.registry import HANDLERS; del HANDLERS['rm']", "not predicted exactly"),
    ],
    ids=["silent", "opaque"],
)
def test_with_a_handler_taken_out_it_fails_and_prints_a_fixture(shared, patch, complaint):
    done = shared.run(sys.executable, "-c", f"{patch}; from guard.entry import main; main()", "fuzz", "--seed", "1")
    assert done.returncode == 1 and complaint in done.stdout
    fixture = json.loads(done.stdout.splitlines()[-1])
    assert len(fixture["command"]) < 80 and ("rm " in fixture["command"] or "unlink" in fixture["command"])


@pytest.mark.parametrize("change", ["ln -sf d a.txt", "ln -sf to-folder a.txt", "rm a.txt; mkdir a.txt"])
@pytest.mark.parametrize("step", ["ln -sf d a.txt", "mv é.txt a.txt", "mv 's p' a.txt", "install é.txt a.txt"])
def test_a_destination_that_may_have_become_a_folder_takes_the_source(tmp_path, change, step):
    example = Example(f"[ $RANDOM = x ] || {{ {change}; }}; {step}")
    assert judge_example(example, Sandbox(str(tmp_path), can_jail())).kind in (EXACT, OVER)


def test_a_tree_deeper_than_any_path_is_judged_and_cleared(tmp_path):
    sandbox = Sandbox(str(tmp_path), can_jail())
    outcome = judge_example(Example(f"mkdir -p {'xxxxxxxxx/' * 420}"), sandbox)
    sandbox.close()
    assert outcome.kind != MISSED and "xxxxxxxxx/xxxxxxxxx" in outcome.changed
    assert list(sandbox.project.iterdir()) == []


def _judge_that_breaks(example, sandbox):
    raise OSError("no room")


def test_an_example_that_cannot_be_judged_fails_and_the_rest_still_run():
    plan = Plan(5, 1, BASH, False, examples, _judge_that_breaks)
    results = run_to_end(plan, jobs=1, on_progress=lambda count: None)
    assert [failure.complaint for failure in results.failures] == 5 * ["It could not be judged: OSError('no room')"]


@pytest.mark.parametrize("case", read_lines(FIXTURES / "fuzz-misses.jsonl"), ids=lambda case: case["command"][:40])
def test_what_it_once_found(tmp_path, case):
    history = case["history"] and History(**{side: tuple(paths) for side, paths in case["history"].items()})
    example = Example(case["command"], history=history, files=tuple(case.get("files", {}).items()))
    outcome = judge_example(example, Sandbox(str(tmp_path), can_jail()))
    assert outcome.kind != MISSED and outcome.changed
    assert not (example.files and outcome.kind == UNRESOLVED), "a recipe's write was left opaque"


@pytest.mark.parametrize(
    ("step", "test"),
    [
        ("cp missing new", "-e new ||"),
        ("mv missing new", "-e new ||"),
        ("ln missing new", "-e new ||"),
        ("sed -i s/a/b/ missing", "-e missing ||"),
        ("rm no/../d/e.txt", "-e d/e.txt &&"),
        ("rm d/e.txt/", "-e d/e.txt &&"),
        ("mkdir -p a.txt/x", "-d a.txt/x ||"),
        ("mkdir dangling", "-d d/none ||"),
        ("touch no/x", "-e no/x ||"),
        ("echo x > new/", "-e new ||"),
        ("ln -s d no/../l", "-e l ||"),
        ("cp -r d no/d", "-e no/d ||"),
        ("cp -rT no/../d new", "-e new ||"),
        ("gzip missing", "-e missing.gz ||"),
        ("gzip to-file", "-e to-file &&"),
        ("sort -o new missing", "-e new ||"),
        ("rmdir to-folder", "-e to-folder &&"),
        ("rm -r d/f/.", "-e d/f/g.py &&"),
        ("rm -r d/f/..", "-e d/f/g.py &&"),
        ("cp dangling new", "-e new ||"),
        ("cp a.txt dangling", "-e d/none ||"),
        ("cat < missing > new", "-e new ||"),
        ("install missing new", "-e new ||"),
        ("dd if=missing of=new", "-e new ||"),
        ("rmdir d/e.txt", "-e d/e.txt &&"),
        ("cp a.txt dangling; cp a.txt dangling", "-e d/none ||"),
        ("sed -i s/a/b/ dangling", "-L dangling &&"),
        ("cp -s a.txt d/new; echo x > d/new", "-e d/new &&"),
        ("cp -l é.txt to-file", "-L to-file &&"),
        ("uniq d out && mkdir new", "-d new ||"),
        ("cp -b a.txt a.txt", "-e a.txt~ ||"),
        ("install -b missing a.txt", "-e a.txt~ ||"),
        ("cp -l to-file new", "-L new ||"),
        ("sort -o new a.txt; ln -s d new", "-L new ||"),
        ("rm -r d/f; mkdir -p to-folder/", "-d d/f ||"),
        ("ln -s loop loop; echo x > loop", "-f loop ||"),
        ("cp a.txt a.txt && mkdir new", "-d new ||"),
        ("cp -r d d/f && mkdir new", "-d new ||"),
        ("cp -s a.txt d/new && mkdir new", "-d new ||"),
        ("cp -l a.txt d/e.txt && mkdir new", "-d new ||"),
        ("chmod +x dangling && mkdir new", "-d new ||"),
        ("find missing -delete && mkdir new", "-d new ||"),
        ("uniq missing out && mkdir new", "-d new ||"),
        ("split missing && mkdir new", "-d new ||"),
        ("realpath no/x && mkdir new", "-d new ||"),
        ("mkdir new > no/x", "-d new ||"),
        ("{ mkdir new; } < missing", "-d new ||"),
        ("(mkdir new) > d", "-d new ||"),
        ("f() { mkdir new; }; f >&7", "-d new ||"),
        ("cd d > no/x", "-d d &&"),
        ("exit < missing", "-d d &&"),
        ("exec 4> no/x; mkdir new >&4", "-d new ||"),
        ("exec 4> out; exec 4>&-; mkdir new >&4", "-d new ||"),
        ("exec >&-; echo x && mkdir new", "-d new ||"),
        (":", "-e no/../d/e.txt ||"),
        (":", "-d d/e.txt/../f ||"),
        (":", "-f d/e.txt/ ||"),
        (":", "-e to-file/. ||"),
    ],
)
def test_nothing_counts_on_a_step_that_is_refused(tmp_path, step, test):
    outcome = judge_example(Example(f"{step}; test {test} echo x > a.txt"), Sandbox(str(tmp_path), can_jail()))
    assert outcome.kind != MISSED and "a.txt" in outcome.changed


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize(
    "listing",
    [
        "ls 's p'",
        "find 's p' -type f",
        "find 's p' -maxdepth 0 ! -empty",
        "grep -rl old 's p'",
        "cat 's p/h.txt'",
        """for f in [ds]*/?.txt; do case $f in s*) echo "$f";; esac; done""",
    ],
)
def test_a_file_that_may_be_gone_may_be_missing_from_output(tmp_path, shell, listing):
    need(shutil.which(shell), shell)
    example = Example(f"""[ $RANDOM = x ] || rm 's p/h.txt'; [ -n "$( {listing} )" ] || echo x > a.txt""")
    outcome = judge_example(example, Sandbox(str(tmp_path), can_jail(), Shell(shell)))
    assert outcome.kind in (EXACT, OVER) and "a.txt" in outcome.changed


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("[ $RANDOM = x ] && touch empty/a; touch empty/*", "empty/*"),
        ("[ $RANDOM = x ] && touch d/x.txt; cp d/*.txt new", "new"),
        ("mktemp -p d; cp d/*.txt new", "new"),
        ("[ $RANDOM = x ] || rm d/e.txt; mkdir new < d/e.txt; [ -d new ] || touch other", "other"),
        ("sed -i.bak s/a/b/ to-file; echo x > to-file.bak", "d/e.txt"),
        ("ln -sr d/e.txt d/f/l; cp -R d/f/l 's p'; echo x > 's p/l'", "e.txt"),
        ("[ $RANDOM = x ] || rm -r d/*; touch d/*", "d/*"),
        ("[ $RANDOM = x ] || mkdir p-1; cd p-* && touch x", "p-1/x"),
        ("[ $RANDOM = x ] || echo x > s.q; uniq *.q other", "other"),
        ("[ $RANDOM = x ] || echo '#!/bin/sh' > s; echo 'rm a.txt' >> s; chmod +x s; ./s", "a.txt"),
        ("[ $RANDOM = x ] || rm a.txt; echo x >> a.txt; grep -q old a.txt || touch other", "other"),
        ("[ $RANDOM = x ] || printf '1d\\nw other\\n' > s; sed -n -f s a.txt", "other"),
        ("[ $RANDOM = x ] || printf -- '--- /dev/null\\n+++ new\\n@@ -0,0 +1 @@\\n+x\\n' > p; patch < p", "new"),
    ],
)
def test_a_later_step_writes_where_an_earlier_one_leads(tmp_path, command, changed):
    outcome = judge_example(Example(command), Sandbox(str(tmp_path), can_jail()))
    assert outcome.kind in (EXACT, OVER) and changed in outcome.changed


@pytest.mark.parametrize(
    "use",
    ["for f in *.q; do cp $f $f.bak; done", 'all=(*.q); cp a.txt "${all[0]}"', "cp *.q empty", "ls *.q | xargs rm"],
)
def test_a_file_that_a_program_is_expected_to_make_is_listed_like_any_other(tmp_path, use):
    example = Example(f"sort a.txt -o 1.q && sort a.txt -o 2.q && {use}; touch 1.q 2.q")
    assert judge_example(example, Sandbox(str(tmp_path), can_jail())).kind == EXACT


def test_a_run_that_does_not_shrink_reports_every_miss(shared):
    patch = "import parsers.programs.files.coreutils as c; c.rm = lambda call: 0"
    arguments = ("fuzz", "--seed", "1", "--examples", "60", "--no-shrink")
    done = shared.run(sys.executable, "-c", f"{patch}; from guard.entry import main; main()", *arguments)
    fixtures = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    assert done.returncode == 1 and "60 examples" in done.stdout
    assert len(fixtures) > 1 and all(fixture["changed"] for fixture in fixtures)


def test_a_slow_analysis_fails_the_example(tmp_path, monkeypatch):
    monkeypatch.setattr("guard.fuzz.oracle.SLOW", 0)
    outcome = judge_example(Example("touch new"), Sandbox(str(tmp_path), can_jail()))
    assert (outcome.kind, outcome.is_slow) == (EXACT, True) and "The analysis took" in outcome.complaint


def test_without_a_jail_a_command_that_would_leave_the_sandbox_is_not_run(tmp_path):
    outcome = judge_example(Example(f"touch {tmp_path}/beside"), Sandbox(str(tmp_path), is_jailed=False))
    assert outcome.kind == UNRESOLVED and not (tmp_path / "beside").exists()
