"""Strategies that wrap a command in other commands and in control flow."""

from __future__ import annotations

import shlex

from hypothesis import strategies as st

from guard.fuzz.example import Example
from guard.fuzz.writers import git_operations, inline_python, programs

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
    "script": ["printf '%s\\n' %Q > ~/s.sh; bash ~/s.sh"],
}


@st.composite
def _wrapped(draw: st.DrawFn, inner: st.SearchStrategy[Example]) -> Example:
    example = draw(inner)
    for _ in range(draw(st.integers(0, 2))):
        name = draw(st.sampled_from([*_STRAIGHT, *_BRANCHING]))
        template = draw(st.sampled_from((_STRAIGHT | _BRANCHING)[name]))
        template = template.replace("END", f"END{len(example.command)}")
        before, mark, after = template.partition("%C" if "%C" in template else "%Q")
        command = before + (example.command if mark == "%C" else shlex.quote(example.command)) + after
        example = example.around(command, name, stays_literal=name in _STRAIGHT)
    return example


@st.composite
def examples(draw: st.DrawFn) -> Example:
    kind = draw(st.integers(0, 9))
    if kind == 9:
        return draw(git_operations())
    if kind == 8:
        return draw(_wrapped(inline_python()))
    steps = draw(st.lists(_wrapped(programs()), min_size=1, max_size=1 if kind < 4 else 3))
    if len(steps) == 1:
        return steps[0]
    joint = draw(st.sampled_from(["\n", " && ", " || "]))
    return Example(
        joint.join(f"{{ {step.command}\n}}" for step in steps),
        frozenset({"list"}).union(*(step.tags for step in steps)),
    )
