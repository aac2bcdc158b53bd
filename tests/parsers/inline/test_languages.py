"""The forms of each language in fixtures/inline.toml."""

import tomllib

import pytest

from tests.project import FIXTURES

CASES = tomllib.loads((FIXTURES / "inline.toml").read_text())["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["command"][:60])
def test_form(shared, case):
    if case.get("unresolved"):
        assert shared.judge(case["command"]).unresolved
    else:
        assert shared.written(case["command"]) == set(case["writes"])


@pytest.mark.parametrize(
    ("first", "is_sure"), [("print(1)", True), ("import os, json", True), ("int('x')", False), ("import gone", False)]
)
def test_a_later_test_counts_on_a_write_only_if_nothing_before_it_may_fail(shared, first, is_sure):
    written = shared.written(f"python3 -c \"{first}; open('src/n', 'w')\"; [ -e src/n ] || touch fallback")
    assert written == ({"src/n"} if is_sure else {"src/n", "fallback"})


def test_awk_reads_an_escape_in_its_separator(shared):
    assert shared.written("printf '1\\tdocs/a\\n' | awk -F'\\t' '{print $2}' | xargs touch") == {"docs/a"}
