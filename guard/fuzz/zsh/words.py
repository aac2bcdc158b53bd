"""Strategies for zsh words that expand to paths, each with the assignments that it needs.

Whatever could cut a path down to a leading slash stands after `./`, so that no word leads out of the sandbox.
"""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from hypothesis import strategies as st

from guard.fuzz import sandbox

_PATHS = [
    *(path for path in sandbox.FILES if not path.startswith("-")),
    *sandbox.FOLDERS,
    *sandbox.LINKS,
    *("new.txt", "d/new.tar.gz", "n w", "NEW", "to-folder/../e.txt", "d/f/", "*.txt", "d/*", "a,b", ".hid", ""),
]
_SCALARS = """
$v "$v" ${v} $=v ${=v} $~v ${~v} $v:t $v:h $v:r.x ${v:t:r} ${v:a} ${v:A} ${v:l} ${(U)v} ${v%.*}.x
${v:-new} ${u:-$v} ${u:-*.txt} ${${v:t}:r} ${(P)n} ${(e)e} ${v:gs/t/T} $v:s/a/b/ ${v:#*.txt} ${(M)v:#d*}
""".split()
_ARRAYS = """
$a "$a" $a[1] $a[2] $a[-1] "$a[@]" "${a[@]}" ${a[2,-1]} "${(@)a}" ${a:1} ${a[@]:0:1} $a:t ${a:r} ${^a}.x d/$^a $~a
${(o)a} ${(Ou)a} ${a:#d*} ${(M)a:#*.txt} $a[$#a] $b $b[1] ${a[1]:h}
${(s:,:)${(j:,:)a}} $m[k] ${(v)m} ${(k)m} $m $1 $@ $argv[2] "$@" $*
""".split()
_ARRAYS += ['${(f)"$(print -rl -- $a)"}', "$(print -r -- $a)"]
_GLOBS = """
*.txt **/*.txt **/*.py **/* d/** d/**/ */ * ?.txt *.(txt|py) (a|b*).txt d/(e|f)* (d|empty)/* [a-d]* *.none d/*.none
none/* a.txt to-* .* (.hid|a.txt) new<-> {a,d/e}.txt {a,none}.* new{1..$#a} ^*.txt *.txt~a* **/*~d/f* (#i)A.TXT ~/x
""".split()
_QUALIFIERS = ". / @ -. -/ N .N D ^/ ^@ F /^F [1] [-1] On[1] .om[1] .L+3 .L0 :t :r .:h m-1 * N[2,3] .x".split()
_FLAGS = "@ U L o O u j:_: j:/: s:/: s:.: f F k v M".split()
_SUBSCRIPTS = "[1] [2] [-1] [1,2] [2,-1] [@] [*] [0] [9] [-9,2]".split()
_OPERATIONS = (
    ":t :h :r :e :u :t:r :h:t :s/t/u/ :gs/./_ #? ##*/ %.* %%(t|x)* /t/T //[aeiou]/_ /#d/x /%t/y :/d/z :#d* :1 "
    ":1:2 :-x -x :+y :=z"
).split()


@dataclass(frozen=True)
class Target:
    setup: str
    word: str
    tag: str
    may_be_split: bool = True  # False if a piece of it, without the `./`, could start with a slash


def _maybe(draw: st.DrawFn, choices: list[str]) -> str:
    return draw(st.sampled_from(choices)) if draw(st.booleans()) else ""


def _assignments(draw: st.DrawFn) -> str:
    first, second, third = (shlex.quote(draw(st.sampled_from(_PATHS))) for _ in range(3))
    change = _maybe(draw, ["a+=new", "a[2]=new", "a[1]=()", "a=$v", "v+=.x", "v[1]=x", "typeset -U a"])
    return (
        f"v={first} n=v e='$v' a=({second} {third} {first}) b=({third}); typeset -A m=(k {second}); "
        f"set -- {third} {first}; {change or ':'}; "
    )


def _composed(draw: st.DrawFn, subject: str, is_outermost: bool) -> str:
    flags = "".join(draw(st.lists(st.sampled_from(_FLAGS), max_size=2, unique=True)))
    parts = [
        f"({flags})" if flags else "",
        "^" if is_outermost else "",
        subject,
        _maybe(draw, _SUBSCRIPTS),
        _maybe(draw, _OPERATIONS),
    ]
    return "${" + "".join(parts) + "}"


@st.composite
def _parameters(draw: st.DrawFn) -> Target:
    is_array = draw(st.booleans())
    word = draw(st.sampled_from(_ARRAYS if is_array else _SCALARS))
    return Target(_assignments(draw), word, "arrays" if is_array else "parameters")


@st.composite
def _compositions(draw: st.DrawFn) -> Target:
    subject = draw(st.sampled_from("vam"))
    if draw(st.booleans()):
        subject = _composed(draw, subject, is_outermost=False)
    word = _composed(draw, subject, is_outermost=True)
    return Target(
        _assignments(draw), f'./"{word}"' if draw(st.booleans()) else f"./{word}", "flags", may_be_split=False
    )


@st.composite
def _globs(draw: st.DrawFn) -> Target:
    word, qualifiers = draw(st.sampled_from(_GLOBS)), _maybe(draw, _QUALIFIERS)
    if not word.startswith(("~", "(#")):
        word = f"./{word}"
    if qualifiers:
        return Target("a=(1 2); ", f"{word}({qualifiers})", "qualifiers")
    return Target("a=(1 2); ", word, "glob")


def targets() -> st.SearchStrategy[Target]:
    return st.one_of(_parameters(), _compositions(), _globs())
