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


def operands_of_readings(syntax, arguments):
    return {" ".join(options.operands) for options in syntax.readings(arguments.split())}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("-r a b", {"a b"}),
        ("--new=1 a b", {"a b"}),
        ("--no-new a b", {"a b"}),
        ("--new -r a", {"a"}),
        ("--new a b", {"a b", "b"}),
        ("-rn a b", {"a b", "b"}),
        ("-no a b", {"b", "a b"}),
        ("--new a --newer b c", {"a b c", "b c", "a c", "c"}),
    ],
)
def test_an_unknown_option_may_take_a_value(arguments, expected):
    assert operands_of_readings(SYNTAX, arguments) == expected


def test_a_wrapper_may_have_options_after_an_unknown_value():
    found = operands_of_readings(Syntax("-n=", stops=True), "--new a -n 1 --newer b rm -n")
    assert found == {"a -n 1 --newer b rm -n", "b rm -n", "rm -n"}


def test_an_unknown_option_may_be_an_abbreviation():
    readings = Syntax("--output=").readings(["--out", "f"])
    assert {options.value("--output") for options in readings} == {None, "f"}


def test_an_ambiguous_abbreviation_is_unknown():
    assert gnu("--red --reverse").scan(["--re", "--rev"]).unknown == ["--re"]
