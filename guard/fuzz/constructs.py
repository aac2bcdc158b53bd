"""Strategies that wrap a command in other commands and in control flow."""

from __future__ import annotations

import shlex
import shutil
import sys

from hypothesis import strategies as st

from guard.fuzz import recipes, templates
from guard.fuzz.example import Example
from guard.fuzz.inline import programs as inline
from guard.fuzz.inline.javascript import JAVASCRIPT
from guard.fuzz.inline.python import PYTHON
from guard.fuzz.writers import git_operations, programs

# %C is the command, and %Q the same as one quoted word. These run it exactly once, where it stands.
_STRAIGHT = {
    "group": ["{ %C\n}", "( %C\n)", "time { %C\n} 2>&1"],
    "bash -c": ["bash -c %Q", "bash -ec -- %Q", "echo %Q | bash", "bash <<< %Q"],
    "eval": ["eval %Q", 'c=%Q; eval "$c"', "source <(printf '%s\\n' %Q)"],
    "wrappers": [
        "env A=1 bash -c %Q",
        "timeout 20 nice -n 1 bash -c %Q",
        "command bash -c %Q",
        "echo | xargs bash -c %Q",
    ],
    "substitution": ["x=$( %C\n)", ': "${nope:-$( %C\n)}"', "cat <<END\n$( %C\n)\nEND\n:", "cat <( %C\n)"],
    "function": ["f() { %C\n}; f", "function g { local v=1; %C\n}; g", "h() { %C\n}; export -f h; bash -c h"],
    "trap": ["(trap %Q EXIT)"],
    "pipeline": ["{ %C\n} | cat", "{ %C\n} & wait"],
}
_BRANCHING = {
    "if": [
        "if [ -f a.txt ]; then %C\nfi",
        "if [[ -d d && ! -e new.txt ]]; then :; else %C\nfi",
        "if grep -q new a.txt; then :; else %C\nfi",
    ],
    "and-or": ["test -e d/new || { %C\n}", "cmp -s a.txt d/e.txt && { %C\n}", "! false && { %C\n}"],
    "case": ["case a.txt in *.py) ;; a*|b*) %C\n;; esac", "case $RANDOM in x) ;; *) %C\nesac"],
    "for": [
        "for i in 1 2; do %C\ndone",
        "for ((n = 0; n < 2; n++)); do %C\nbreak; done",
        'for p in d "s p"; do (cd "$p" && { %C\n}); done',
    ],
    "while": ['printf "1\\n2\\n" | while read -r _; do %C\ndone', "(k=0; until ((k++ > 0)); do %C\ndone)"],
    "cd": [
        "(cd d; %C\n)",
        "(cd to-folder && cd .. && { %C\n})",
        "(cd -P to-folder/..; %C\n)",
        "(cd none; %C\n)",
        "pushd d && popd; %C",
    ],
    "redirected": ["{ %C\n} 5< d/e.txt", "( %C\n) 5< to-file"],
    "script": [
        "printf '%s\\n' %Q > ~/s.sh; bash ~/s.sh",
        "printf 'unset BASH_ENV\\n%s\\n' %Q > ~/rc; BASH_ENV=~/rc bash -c :",
    ],
    "late expansion": [
        """c=%Q; late='z[$(eval "$c" > /dev/null)]'; : $((late))""",
        """c=%Q; late='$(eval "$c")'; : "${late@P}" """,
    ],
    "undecided output": [
        'if [ -n "$(find a.txt -fstype none)" ]; then :; else %C\nfi',
        "found=$(find d -maxdepth 0 -fstype none); [[ -d $found ]] || { %C\n}",
    ],
}


_WRAPPERS = templates.tagged(_STRAIGHT | _BRANCHING)
_UP_TO_TWO = st.integers(0, 2)
_JOINTS = st.sampled_from(["\n", " && ", " || "])
_FILE_TESTS = st.sampled_from(["-e", "-f", "-d", "-L"])


@st.composite
def _wrapped(draw: st.DrawFn, inner: st.SearchStrategy[Example]) -> Example:
    example = draw(inner)
    for _ in range(draw(_UP_TO_TWO)):
        name, template = draw(_WRAPPERS)
        template = template.replace("END", f"END{len(example.command)}")
        if "%C" in template:
            command = template.replace("%C", example.command)
        else:
            command = template.replace("%Q", shlex.quote(example.command))
        example = example.around(command, name, stays_literal=name in _STRAIGHT)
    return example


@st.composite
def _listed(draw: st.DrawFn, steps: st.SearchStrategy[list[Example]]) -> Example:
    drawn = draw(steps)
    command = draw(_JOINTS).join(f"{{ {step.command}\n}}" for step in drawn)
    tags = frozenset({"list"}).union(*(step.tags for step in drawn))
    return Example(command, tags, paths=tuple(path for step in drawn for path in step.paths))


@st.composite
def _tested(draw: st.DrawFn, inner: st.SearchStrategy[Example]) -> Example:
    return draw(inner).tested_afterwards(draw(_FILE_TESTS))


@st.composite
def _repeated(draw: st.DrawFn) -> Example:
    """Many undecided rounds, of which the shell runs only the last. The work must not grow exponentially with them."""
    steps = draw(st.lists(programs(), min_size=1, max_size=2))
    body = "".join(f"[ $i = 12 -o $RANDOM = x ] && {{ {step.command}\n}}\n" for step in steps)
    tags = frozenset({"undecided rounds"}).union(*(step.tags for step in steps))
    return Example(f"for i in $(seq 12); do\n{body}done", tags)


_STEP = _wrapped(programs())
_STEPS = _listed(st.lists(_STEP, min_size=2, max_size=3))
# Each family with its share in a thousand, and the program that it needs. One that starts slowly gets a small share.
_FAMILIES = [
    (372, "bash", _STEP),
    (30, "bash", _repeated()),
    (230, "bash", _STEPS),
    (180, "bash", _tested(_STEP | _STEPS)),
    (50, "git", git_operations()),
    (65, sys.executable, _wrapped(inline.programs(PYTHON))),
    (20, "node", _wrapped(inline.programs(JAVASCRIPT))),
    (42, "make", recipes.make()),
    (8, "just", recipes.just()),
    (3, "npm", recipes.npm()),
]


def missing_programs() -> list[str]:
    return [program for _, program, _ in _FAMILIES if shutil.which(program) is None]


def families() -> list[tuple[int, st.SearchStrategy[Example]]]:
    missing = missing_programs()
    return [(share, family) for share, program, family in _FAMILIES if program not in missing]


def examples() -> st.SearchStrategy[Example]:
    return st.one_of([family for _, family in families()])
