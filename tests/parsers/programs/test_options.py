import pytest

from parsers.programs.options import Syntax, gnu

SYNTAX = gnu("-o|--output= -i|--in-place=? -r|--reverse --arg==")


@pytest.mark.parametrize(
    "arguments",
    ["-o f a", "-of a", "-ro f a", "-rof a", "a --output f", "--output=f a", "--outp f a", "--arg k v -o f -- a"],
)
def test_spellings_of_a_value(arguments):
    options = SYNTAX.scan(arguments.split())
    assert (options.value("--output"), options.operands) == ("f", ["a"])


def test_an_optional_value_must_be_attached():
    assert SYNTAX.scan(["-i", "x"]).operands == ["x"]
    assert SYNTAX.scan(["-ri.bak"]).value("-i") == ".bak"


def test_nothing_after_the_separator_is_an_option():
    options = SYNTAX.scan(["a", "--", "-r"])
    assert (options.has("-r"), options.operands, options.separator) == (False, ["a", "-r"], 1)


def test_a_wrapper_stops_at_its_command():
    assert Syntax("-n=", stops=True).scan(["-n", "1", "rm", "-n"]).operands == ["rm", "-n"]


def test_single_dash_options_are_not_clusters():
    options = Syntax("-o= -w", clusters=False).scan(["-wide", "--o", "f"])
    assert (options.has("-w"), options.value("-o")) == (False, "f")
