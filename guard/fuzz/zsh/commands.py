"""Strategies for whole zsh commands: writers, the forms that wrap them, and options."""

from __future__ import annotations

import shlex

from hypothesis import strategies as st

from guard.fuzz.example import Example
from guard.fuzz.writers import programs
from guard.fuzz.zsh.words import targets

# %W is a word that expands to paths. Only those under "print" split it again.
_WRITERS = {
    "touch": ["touch -- %W", "noglob touch -- %W", "touch -- d/first %W"],
    "rm": ["rm -f -- %W", "rm -rf -- %W", "rm -f -- a.txt %W"],
    "cp": ["cp -- %W empty", "cp -- a.txt %W", "mv -- %W empty"],
    "multios": [
        "echo x > %W",
        "echo x >! %W",
        "echo x >>| one > %W",
        "echo x &>! %W",
        "echo x >>& %W",
        "< a.txt > %W",
        "echo two > %W | xargs touch",
        "echo two > list > other; touch $(<list) %W",
    ],
    "short loop": [
        'for f (%W) touch -- "$f"',
        'for f in %W; echo x >> "$f"',
        'for f g in %W; do touch -- "$f.1" "$g.2"; done',
        'foreach f (%W) rm -f -- "$f"; end',
        'list=(%W); touch -- "$list[1]" "$list[-1]"',
    ],
    "print": [
        "print -rl -- %W | while IFS= read -r f; do rm -f -- $f; done",
        "print -rN -- %W | xargs -0 touch --",
        "print -r -- %W | read -r f; touch -- $f",
        "echo -E %W | read -rA list; touch -- $list",
        "echo 'one\\ntwo' | xargs touch -- %W",
    ],
    "condition": [
        "[[ a.txt = %W ]] && touch yes || touch no",
        "case d in (%W) touch yes ;| *) touch any; esac",
        "true %W && touch yes; touch after",
        "ls -d -- %W > /dev/null || touch no; touch after",
    ],
}
_OPTIONS = """
nullglob extendedglob globdots shwordsplit globsubst rcexpandparam ksharrays markdirs NO_NOMATCH no_multios noglob
nobareglobqual nocaseglob errexit pipefail
""".split()
# %C is the command, and %Q the same as one quoted word. These run it exactly once, where it stands.
_STRAIGHT = {
    "group": ["{ %C\n}", "( %C\n)", "{%C\n}", "{ %C\n} always { : }", "{ : } always { %C\n}"],
    "zsh -c": ["zsh -c %Q", "zsh -fc -- %Q", "print -r -- %Q | zsh", "env A=1 zsh -o pipefail -c %Q"],
    "eval": ["eval %Q", "c=%Q; eval $c", "source =(print -r -- %Q)", "emulate zsh -c %Q"],
    "substitution": ["x=$( %C\n)", ': "${nope:-$( %C\n)}"', ": ${#${(f)$( %C\n)}}", "cat =( %C\n)"],
    "function": ["f() { %C\n}; f", "() { %C\n} x", "function { emulate -L zsh; %C\n}", "g() ( %C\n); g"],
    "trap": ["(trap %Q EXIT; :)", "() { trap %Q EXIT }"],
    "pipeline": ["{ %C\n} | cat", ": | { %C\n}", "{ %C\n} & wait"],
}
_BRANCHING = {
    "if": [
        "if [[ -f a.txt ]] { %C\n}",
        "if [[ -e new.txt ]] { : } elif (( 1 )) { %C\n} else { : }",
        "if (( $+nope )) { } else { %C\n}",
        "if grep -q new a.txt; then else %C\nfi",
    ],
    "and-or": ["[[ -e d/new ]] || { %C\n}", "cmp -s a.txt d/e.txt && { %C\n}"],
    "case": ["case a.txt { *.(py|md)) ;; (a|b)*) %C\n}", "case $RANDOM in (<->) %C\n;; esac"],
    "for": ["for i (1 2) { %C\n}", "repeat 2 { %C\n}", "repeat 1; do %C\ndone", "for p (d 's p') (cd $p; %C\n)"],
    "while": ["(k=0; while (( k++ < 2 )) { %C\n})", "print -l 1 2 | while read -r line; do %C\ndone"],
    "cd": ["(cd d; %C\n)", "(: | cd d; %C\n)", "(cd d/f; cd /f ''; %C\n)", "(cdpath=(d); cd f; %C\n)"],
    "script": ["print -r -- %Q > ~/s.zsh; zsh ~/s.zsh"],
}


@st.composite
def _writers(draw: st.DrawFn) -> Example:
    target = draw(targets())
    tag = draw(st.sampled_from([tag for tag in _WRITERS if target.may_be_split or tag != "print"]))
    command = target.setup + draw(st.sampled_from(_WRITERS[tag])).replace("%W", target.word)
    example = Example(command, frozenset({tag, target.tag}))
    options = draw(st.lists(st.sampled_from(_OPTIONS), max_size=2)) if draw(st.booleans()) else []
    return example.around(f"setopt {' '.join(options)}; {command}", "setopt") if options else example


@st.composite
def _wrapped(draw: st.DrawFn) -> Example:
    example = draw(draw(st.sampled_from([*(_writers() for _ in range(7)), programs(), programs()])))
    for _ in range(draw(st.integers(0, 2))):
        name = draw(st.sampled_from([*_STRAIGHT, *_BRANCHING]))
        template = draw(st.sampled_from((_STRAIGHT | _BRANCHING)[name]))
        before, mark, after = template.partition("%C" if "%C" in template else "%Q")
        command = before + (example.command if mark == "%C" else shlex.quote(example.command)) + after
        is_trap_in_trap = name == "trap" and "trap" in example.tags  # which zsh may not run
        example = example.around(command, name, stays_literal=name in _STRAIGHT and not is_trap_in_trap)
    return example


def examples() -> st.SearchStrategy[Example]:
    """A plain function, since a long run sends it to other processes."""
    return _examples()


@st.composite
def _examples(draw: st.DrawFn) -> Example:
    first = draw(_wrapped())
    if draw(st.integers(0, 3)) < 3:
        return first
    second, joint = draw(_wrapped()), draw(st.sampled_from(["\n", " && ", " || "]))
    return Example(f"{{ {first.command}\n}}{joint}{{ {second.command}\n}}", first.tags | second.tags | {"list"})
