"""What running a real shell cannot show: what is unknown, and which dialect reads which code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard.fuzz.zsh.commands import examples
from parsers.analysis import analyse_command
from parsers.limits import LimitExceeded
from parsers.machine import Machine
from parsers.shell import BASH, EITHER, ZSH, Shell, shell_at
from parsers.shell.syntax import tree
from parsers.shell.syntax.parser import parse
from parsers.shell.syntax.zsh.forms import ZSH_LEXICON
from parsers.text import holes

FRAGMENTS = [
    *"""
    a b=1 ; && | & ( ) { } $( ` ' " \\ ${a :- $(( )) (( > < >! # ! x=( [ ] f() <( =( * $a ${( s: :h ~ ^ , .. 1 $# @ % /
    a[ ]= $a[ ${a[ ${a: (. <-> ;; ;| () a=(x); $^ $= (#i) (#q
    """.split(),
    *(f" {word} " for word in "if then fi else for in do done case esac while always repeat foreach end [[ ]]".split()),
    *(f";{word} " for word in "typeset zmv unset read print shift cd alias eval set emulate setopt function".split()),
    *(" ", "\n", "<<E\n", "\nE\n", "setopt extendedglob;"),
]


def effects_of(project, command, *shells):
    return analyse_command(command, str(project.root), Machine(project.environment), shells=shells)


def written(project, command, *shells):
    effects = effects_of(project, command, *shells)
    assert [item.text for item in effects.unresolved] == []
    return {holes.display(write.path).removeprefix(f"{project.root}/") for write in effects.writes}


@pytest.mark.parametrize(
    ("path", "shell"),
    [("/bin/zsh", ZSH), ("-zsh", ZSH), ("/opt/homebrew/bin/bash", BASH), ("zsh-5.9", ZSH), ("/usr/bin/fish", None)],
)
def test_a_path_names_its_shell(path, shell):
    assert shell_at(path) == shell


def test_where_the_shell_is_not_known_both_readings_count(shared):
    command = "a=(x y); touch ${a[1]}"
    assert [written(shared, command, *shells) for shells in ([BASH], [ZSH], EITHER)] == [{"y"}, {"x"}, {"x", "y"}]


def test_a_shell_starts_with_the_options_that_it_is_given(shared):
    assert written(shared, "rm *.json(.)", ZSH) == {"config.json"}
    assert written(shared, "rm *.json(.)", Shell("zsh", ("NO_BARE_GLOB_QUAL",))) == set()
    assert written(shared, "rm **/lib.py", Shell("bash", ("globstar",))) == {"src/vendor/lib.py"}


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("zsh -c {code}", "x"),
        ("zsh -lc {code}", "x"),
        ("zsh -o ksharrays -c {code}", "y"),
        ("zsh --ksh-arrays +o nomatch -c {code}", "y"),
        ("printf %s {code} | zsh", "x"),
        ("zsh -c 'bash -c \"$1\"' - {code}", "y"),
        ("zsh tests/run", "x"),
        ("./tests/run", "x"),
        ("bash tests/run", "y"),
        ("zsh -c '. tests/run'", "x"),
    ],
)
def test_code_is_read_by_the_shell_that_runs_it(project, command, path):
    code = "a=(x y); touch ${a[1]}"
    project.write("tests/run", f"#!/usr/bin/env zsh\n{code}\n")
    assert written(project, command.format(code=f"'{code}'"), BASH) == {path}


@pytest.mark.parametrize(
    "word",
    [
        "${(l:9::0:)v}",
        "${(%)v}",
        "${v:^a}",
        "$v:c",
        "${(S)v#a}",
        "$commands[ls]",
        "~named/x",
        "***/*.md",
        "*(Y1)",
        "${(q)v}",
        "$a[(r)x]",
        "${v:h2}",
        "$(a[1,2]=y; echo $a)",
        "$(set -A a y; echo $a)",
        "$(shift a; echo $a)",
        "*(.,@)",
        "$(setopt extendedglob; echo (#a1)READM.md)",
        "$(setopt rcquotes; echo 'a''b')",
        "$(setopt braceccl; echo {ab})",
        "$(typeset -L2 v=abc; echo $v)",
        "$(zparseopts o:=out; echo $out[2])",
        "$(print -P %~)",
    ],
)
def test_what_is_not_modelled_is_unresolved_only_if_a_write_depends_on_it(shared, word):
    assert effects_of(shared, f"v=src; a=(x); touch {word}", ZSH).unresolved
    assert written(shared, f"v=src; a=(x); echo {word} > src/log", ZSH) == {"src/log"}


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("v='$(touch x)'; : ${(e)v}", {"x"}),
        (": ${(l:9:)u:-$(touch x)}", {"x"}),
        (": ${(l:9:)$(touch x)}", {"x"}),
        ("zmodload zsh/mapfile; mapfile[docs/x]=text", {"docs/x"}),
        ("zmodload zsh/files; zf_rm README.md", {"README.md"}),
        ("=rm README.md", {"README.md"}),
        ("rm *.md(m+7)", {"README.md"}),
        ("make; rm -f *.none README.md", {"README.md"}),
        ("make; for f in *.none; do :; done; touch x", {"x"}),
        ("rm -f *.none README.md; touch x", {"README.md", "x"}),
        ("echo *.none; touch x", {"x"}),
        ("list=(*.none); for f in $list; do :; done; touch x", {"x"}),
        ("for f in *.none README.md; do rm -f $f; done", {"README.md"}),
        ("f() { touch x; }; f *.none", {"x"}),
        ("ls *.none || touch x", {"x"}),
        ("rm -f docs/*.none; ls docs/**/*.none(.)", set()),
        ("rm *.(md|json)(om[1])", {"README.md", "config.json"}),
        ("touch src/{1..$RANDOM}.log", {"src/*.log"}),
        ("f=$(curl x); touch tests/$f:t", {"tests/*"}),
        ("repeat $RANDOM touch x", {"x"}),
        ("setopt nullglob; echo > docs/*.none", {"docs/*"}),
    ],
)
def test_writes_that_zsh_makes_or_may_make(shared, command, paths):
    assert written(shared, command, ZSH) == paths


@pytest.mark.parametrize(
    "command",
    ["zmv '(*).md' '$1.txt'", "zargs -- src/* -- rm", ": *(e:'touch x':)", "cp src/app.py docs src/*.none"],
)
def test_what_zsh_may_write_in_ways_that_are_not_followed_is_unresolved(shared, command):
    assert effects_of(shared, command, ZSH).unresolved


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("history -w docs/h", {"docs/h"}),
        ("history -w", {"{home}/.history"}),
        ("history; history -a; history -c; history -r README.md", set()),
        ("history -s a; HISTFILE=h history -a", {"h"}),
        ("HISTFILE=README.md; HISTFILESIZE=1", {"README.md"}),
        ("HISTFILE=README.md; HISTFILESIZE=1000", set()),
        ("echo pwd | bash -i", {"{home}/.bash_history"}),
        ("echo 'unset HISTFILE' | bash -i", set()),
        ("bash -ic pwd; bash -i; bash -i < /dev/null", set()),
        ("HISTFILE=h bash -ic 'history -s a'", {"h"}),
        ("PS4='$(touch x)'; set -x; :", {"x"}),
    ],
)
def test_what_bash_writes_by_itself(shared, command, paths):
    assert written(shared, command, BASH) == {path.format(home=shared.home) for path in paths}


def test_the_echo_of_dash_reads_escapes(shared):
    code = r"""-c 'echo "a\nb" | xargs -d "\n" touch'"""
    assert written(shared, f"dash {code}", BASH) == {"a", "b"}
    assert written(shared, f"bash {code}", BASH) == {r"a\nb"}


def test_attributes_that_depend_on_an_undecided_condition_count_both_ways(shared):
    assert written(shared, "make && declare -u v; v=a; touch $v", BASH) == {"a", "A"}


@settings(max_examples=60)
@given(examples())
def test_generated_commands_are_parsed(example):
    assert isinstance(parse(example.command, None, ZSH_LEXICON), tree.Command)


@settings(max_examples=600)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_any_text_is_read_or_named_as_bad_syntax(text):
    effects = analyse_command(text, "/nowhere", Machine({}), shells=[ZSH])
    try:
        parse(text.replace(holes.MAYBE, ""), None, ZSH_LEXICON)
    except (tree.ShellSyntaxError, LimitExceeded):
        assert effects.unresolved


@pytest.mark.parametrize("opening", ["for a (b) ", "() ", "repeat 1 ", "${(U)", "if (( 1 )) ", "{"])
def test_deep_nesting_is_past_a_limit(shared, opening):
    (unresolved,) = effects_of(shared, opening * 500 + "a", ZSH).unresolved
    assert "nesting limit" in unresolved.text
