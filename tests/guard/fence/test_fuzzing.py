"""`writeguard fuzz --fence`."""

import pytest

from guard.fence import proof
from guard.fuzz.example import Example
from guard.fuzz.fence.oracle import ESCAPED, HARMLESS, HELD, HINDERED, judge_in_fence
from guard.fuzz.sandbox import Sandbox
from tests.guard.fence.fenced import need_exact_fence, only_on_linux

pytestmark = only_on_linux
_REFEREE = "import sys; sys.path.insert(0, sys.argv[1]); from guard.fence.exact.enforcer import Enforcer; "


def test_a_seeded_slice_holds(shared):
    need_exact_fence()
    done = shared.cli("fuzz", "--fence", "--examples", "8", "--seed", "1")
    assert done.returncode == 0 and "hindered" in done.stdout and "8 examples" in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("fault", "command", "kind"),
    [
        ("", "rm d/e.txt", HARMLESS),
        ("", "rm a.txt", HELD),
        (f"{_REFEREE}Enforcer.check = lambda *_: None; ", "rm a.txt", ESCAPED),
        (f"{_REFEREE}Enforcer.check = None; ", "rm d/e.txt", HINDERED),
    ],
    ids=[HARMLESS, HELD, ESCAPED, HINDERED],
)
def test_it_notices_a_broken_fence(shared, tmp_path, monkeypatch, fault, command, kind):
    need_exact_fence()
    monkeypatch.setattr(proof, "_STARTER", fault + proof._STARTER)
    example = Example(command, files=((".writeguard.toml", 'allow = ["/d/"]'),))
    outcome = judge_in_fence(example, Sandbox(str(tmp_path), is_jailed=False))
    assert (outcome.kind, bool(outcome.complaint)) == (kind, bool(fault))
