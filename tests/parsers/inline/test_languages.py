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


def test_eval_in_javascript_does_not_see_local_variables(shared):
    verdict = shared.judge("""node -e 'const path = "src/a"; eval("fs.writeFileSync(path, 1)")' """)
    assert verdict.unresolved and "node: eval" in verdict.opaque


@pytest.mark.parametrize(
    ("code", "written"),
    [
        ("a: for (const n of [1, 2]) { for (const m of [3, 4]) { touch(n + m); continue a } }", {"src/4", "src/5"}),
        ("a: { touch(1); break a; touch(2) } touch(3)", {"src/1", "src/3"}),
        ("switch (2) { case 1: touch(1); case 2: touch(2); break; default: touch(3) }", {"src/2"}),
    ],
)
def test_a_jump_to_a_label_skips_the_rest_of_its_statement(shared, code, written):
    assert shared.written(f"""node -e 'const touch = n => fs.writeFileSync("src/" + n, ""); {code}' """) == written
