import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from parsers.limits import LimitExceeded
from parsers.shell.syntax import tree
from parsers.shell.syntax.parser import parse

VALID = [
    "",
    "# only a comment",
    "a &",
    "a\\",
    "a |\n b &&\n c",
    "! ! a",
    "time",
    "time -p -- a | time b",
    "a=(1 # c\n 2) b+=(x) c[1 + 2]=3",
    "declare -a x=(a b)",
    "for x; do :; done",
    "for x do :; done",
    "for x\nin a; { :; }",
    "for in in in; do :; done",
    "for ((;;)) do :; done",
    "select x in a; do :; done",
    "case in in in) ;; (esac|b) :;& *) :;;& esac",
    "case x\nin esac",
    "echo $(case x in x) a;; esac)",
    "f() ( : ) > x",
    "function f { :; }",
    "function f() if a; then b; fi",
    "a-b.c() { :; }",
    "coproc x { :; }",
    "coproc a b",
    "[[ a =~ ^(b|c d)$ && ( -f x || y < z ) ]]",
    "[[ $a == @(x|y) ]]",
    "((a[1] = (2 + 3) << 1))",
    "((a); (b))",
    "echo $((a) | b) $[1+2]",
    "echo $( ) $(\n# c )\n) `` <(a) >(b)",
    'echo "$(echo ")")" "${a:-\'}\'}" ${a/\\}/x} ${#} ${!} ${a[@]: -1} ${ x}',
    "cat <<A <<-'B'\n$(x)\nA\n\t`\n\tB",
    "cat <<E",
    "x=$(cat <<E\n)\nE\n)",
    "x=$(cat <<E\na\nE)",
    "cat <<E\n$(\nE",
    "{a}>x 2>&1- <&- 3<>y &>>z b",
    "echo { } done ]] !",
    "if { a; } then b; elif (c) then d; else e; fi",
    "i\\\nf a; then b; fi",
    "echo $'\\'' $\"a\" !(x) a#b",
    "a >&2>b",
]
INVALID = [
    "a &&",
    "| a",
    "a ;; b",
    "if a; then b",
    "(a",
    "a)",
    "echo $(a",
    "echo 'a",
    'echo "a',
    "echo `a",
    "a >",
    "f() a",
    "{ a }",
    "echo ${a",
    "[[ a",
    "a=(b",
]
FRAGMENTS = [
    "a",
    "b=1",
    " ",
    " ",
    " ",
    ";",
    "\n",
    "&&",
    "|",
    "&",
    "(",
    ")",
    "{ ",
    "; }",
    "$(",
    "`",
    "'",
    '"',
    "\\",
    "${a",
    "}",
    ":-",
    "$((",
    "))",
    "((",
    "[[ ",
    " ]]",
    "<<E\n",
    "\nE\n",
    ">",
    "<",
    "2>&1",
    "#",
    "if ",
    "; then ",
    "; fi",
    "case a in ",
    ";;",
    " esac",
    "for a in ",
    "; do ",
    "; done",
    "! ",
    "x=(",
    "[",
    "]",
    "f()",
    "<(",
]


def bash_accepts(text):
    done = subprocess.run(["bash", "-O", "extglob", "-n", "-c", "--", text], capture_output=True)
    return done.returncode == 0 and b"syntax error" not in done.stderr and b"conditional" not in done.stderr


@pytest.mark.parametrize("text", VALID)
def test_accepts(text):
    assert isinstance(parse(text), tree.Command)


@pytest.mark.parametrize("text", INVALID)
def test_rejects_with_bash(text):
    assert not bash_accepts(text)
    with pytest.raises(tree.ShellSyntaxError):
        parse(text)


def texts_from(pieces, count, longest):
    chance = random.Random(1)
    return sorted({"".join(chance.choices(pieces, k=chance.randint(1, longest))) for _ in range(count)})


def test_what_bash_accepts_is_parsed():
    for text in texts_from(FRAGMENTS, 1200, longest=6):
        try:
            parse(text)
        except tree.ShellSyntaxError:
            assert not bash_accepts(text), text


def test_any_text_gives_a_tree_or_our_own_error():
    characters = [*map(chr, range(128)), *"é²٣\x85\u2028\ufeff\udc80\U0001f600\U0010fff1"]
    for text in texts_from(FRAGMENTS * 3 + characters, 2000, longest=40) + texts_from(characters, 1000, longest=6):
        try:
            assert isinstance(parse(text), tree.Command)
        except (tree.ShellSyntaxError, LimitExceeded) as error:
            assert str(error)


def test_parts_keep_their_quoting():
    (word,) = parse("a'b'\"$c\"$d").words
    assert [(type(part).__name__, part.quoted) for part in word.parts] == [
        ("Literal", False),
        ("Literal", True),
        ("Parameter", True),
        ("Parameter", False),
    ]


def test_a_substitution_keeps_all_its_lines():
    assert len(parse("x=$(\na\nb && c\n)").assignments[0].value.parts[0].body.commands) == 2


def test_bashlex_itself_is_left_as_it_was():
    code = (
        "from parsers.shell.syntax.parser import parse; parse('a'); import bashlex; print(bashlex.parse('a b')[0].kind)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "command\n"


@pytest.mark.parametrize("operator", [">>", "&>>", "<>", ">|", "<<<"])
def test_a_line_continuation_may_split_an_operator(operator):
    (redirect,) = parse("a " + "\\\n".join(operator) + "\\\n b").redirects
    assert (redirect.operator, redirect.target.text) == (operator, "b")


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as in Debian 12, `re` matches those wrongly. An atomic group does the same job."""
    root = Path(tree.__file__).parents[3]
    sources = [path for package in ("guard", "parsers") for path in (root / package).rglob("*.py")]
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    assert sources and [path for path in sources if possessive.search(path.read_text())] == []
