"""The labelled commands, run by this machine's zsh and programs, against what is predicted for those.

The labels came from GNU programs and mostly from bash, so here the disk gives the answer anew. A sample of each group
is run. Its seed is a checksum of `parsers/`, so each change there tries other cases, and the same code always the same.
TEST_SEED gives another seed, and TEST_ALL_REAL_RUNS runs all cases.
"""

import os
import random
import shutil
import sys
import zlib
from itertools import groupby
from operator import itemgetter

import pytest

from guard.fuzz.sandbox import can_jail
from guard.judging import ALLOW
from guard.judging.judge import judge_command
from parsers.shell import ZSH
from tests.needs import need
from tests.project import CHECKOUT
from tests.test_cases import CASES, filled_in, is_covered, predicted_paths

COMMANDS = [case for case in CASES if "command" in case]
SOURCES = b"".join(path.read_bytes() for path in sorted((CHECKOUT / "parsers").rglob("*.py")))
SEED = os.environ.get("TEST_SEED") or str(zlib.crc32(SOURCES))
ONE_IN = 50
CACHES = ("../home/.cache", "../home/.npm", "../home/Library", ".ruff_cache", ".mypy_cache")
SEATBELT = """
(version 1) (allow default) (deny network*) (deny file-write*)
(allow file-write* (subpath (param "BASE")) (subpath "/dev") (subpath "/private/tmp") (subpath "/private/var/folders"))
"""


def sample(seed):
    chance, group_of = random.Random(seed), itemgetter("group")
    groups = [list(cases) for _, cases in groupby(sorted(COMMANDS, key=group_of), group_of)]
    return [case for cases in groups for case in chance.sample(cases, 1 + len(cases) // ONE_IN)]


def confined(project):
    """No network, and nothing to write but the fixture and temporary files."""
    base = str(project.base)
    if sys.platform == "darwin":
        return ["/usr/bin/sandbox-exec", "-D", f"BASE={base}", "-p", SEATBELT]
    need(can_jail(), "bubblewrap")
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp", "--bind", base, base]
    for path in (sys.prefix, sys.base_prefix):
        mounts += ["--ro-bind", path, path]
    return ["bwrap", *mounts, "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]


def is_out_of_scope(path):
    top, *below = path.split("/")
    return top not in ("src", "tests") or [top, *below[:1]] == ["src", "vendor"]


@pytest.mark.parametrize("case", COMMANDS if "TEST_ALL_REAL_RUNS" in os.environ else sample(SEED), ids=itemgetter("id"))
def test_the_verdict_fits_what_happens(project, case):
    zsh, case = need(shutil.which("zsh"), "zsh"), filled_in(project, case)
    if "setup" in case:
        project.sh(case["setup"])
    verdict = judge_command(project.boundary(), case["command"], str(project.root), [ZSH])
    predicted, before = predicted_paths(project, verdict.effects), project.snapshot()

    done = project.run(*confined(project), zsh, "-fc", f"print started\n{case['command']}")

    after = project.snapshot()
    changed = [
        path for path in {*before, *after} if before.get(path) != after.get(path) and not path.startswith(CACHES)
    ]
    missed = [path for path in changed if not is_covered(os.path.normpath(project.root / path), predicted)]
    assert done.stdout.startswith("started") or "parse error" in done.stderr, done.stderr
    if not verdict.effects.unresolved:
        assert missed == [] or (verdict.opaque and case["expect"] == "allow"), f"missed, with TEST_SEED={SEED}"
    if case["expect"] == "allow" and not case.get("optional") and done.returncode == 0 and not done.stderr:
        assert verdict.decision == ALLOW or any(map(is_out_of_scope, changed)), f"blocked, with TEST_SEED={SEED}"


def test_a_seed_gives_its_own_sample_from_every_group():
    assert sample("1") == sample("1") != sample("2")
    assert {case["group"] for case in sample("1")} == {case["group"] for case in COMMANDS}
