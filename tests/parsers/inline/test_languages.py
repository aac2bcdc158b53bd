"""The forms of each language in fixtures/inline.toml, and code that cannot be followed."""

import tomllib

import pytest

from parsers.effects import SYNTAX
from tests.project import FIXTURES

CASES = tomllib.loads((FIXTURES / "inline.toml").read_text())["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["command"][:60])
def test_form(shared, case):
    if case.get("unresolved"):
        assert shared.judge(case["command"]).unresolved
    else:
        assert shared.written(case["command"]) == set(case["writes"])


@pytest.mark.parametrize(
    "command",
    [
        "perl -e 'unlink \"src/util.py\" ) ]'",
        "perl -e 'goto $where; exit; END: unlink \"src/util.py\"'",
        'perl -e \'"a" =~ /(?{ unlink "src/util.py" })/\'',
        "ruby -e 'File.write(\"src/a\", 1) end'",
        'python3 -c \'open("src/a", "w" print\'',
    ],
)
def test_code_that_cannot_be_followed_and_may_write_is_unresolved(shared, command):
    assert [item.reason for item in shared.judge(command).unresolved] == [SYNTAX]


@pytest.mark.parametrize("command", ["ruby -rjson -e 'puts(1'", "ruby -rrails -e 1", "perl -MDBI -e 1"])
def test_other_code_that_cannot_be_seen_is_opaque(shared, command):
    verdict = shared.judge(command)
    assert verdict.opaque and not verdict.unresolved


@pytest.mark.parametrize(
    ("name", "source", "command"),
    [
        ("h.rb", "def go(p) = File.write(p, 1)", "ruby -r./h -e 'go \"a\"'"),
        ("tests/h.rb", "File.write(File.join(__dir__, '..', 'a'), 1) if __FILE__ == $0", "ruby tests/h.rb"),
        ("lib/H.pm", "package H; sub go { mkdir shift } 1;", "perl -Ilib -MH -e 'H::go(\"a\")'"),
        ("h.pl", "use FindBin '$Bin'; mkdir \"$Bin/a\"; mkdir 'b' if <STDIN>;", "perl h.pl"),
        ("h.js", "module.exports = () => fs.mkdirSync('b'); fs.mkdirSync('a')", "node h.js"),
    ],
)
def test_the_definite_writes_of_a_file_on_disk_count(project, name, source, command):
    project.write(name, source)
    assert project.written(command) == {"a"}


@pytest.mark.parametrize(
    ("first", "is_sure"), [("print(1)", True), ("import os, json", True), ("int('x')", False), ("import gone", False)]
)
def test_a_later_test_counts_on_a_write_only_if_nothing_before_it_may_fail(shared, first, is_sure):
    written = shared.written(f"python3 -c \"{first}; open('src/n', 'w')\"; [ -e src/n ] || touch fallback")
    assert written == ({"src/n"} if is_sure else {"src/n", "fallback"})


def test_awk_reads_an_escape_in_its_separator(shared):
    assert shared.written("printf '1\\tdocs/a\\n' | awk -F'\\t' '{print $2}' | xargs touch") == {"docs/a"}
