"""Strategies for single commands that write: programs and git."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable

from hypothesis import strategies as st

from guard.fuzz import sandbox, templates
from guard.fuzz.example import Example, History

# Each of these does exactly what it says, if it succeeds.
_LITERAL = """
redirect: echo x > %W | echo x >> %W | echo x >| %W | echo x &> %W | echo x 2> %W 1>&2 | { echo x; } 3> %W | : > %N
redirect: exec 4> %W; echo x >&4 | cat <<< x > %W
tee: echo x |tee %W | echo x |tee -a %W %W
touch: touch %T | touch -c %T | touch -d 2001-01-01 %W
rm: rm %T | rm -f %T %T | rm -rf %T | rm -r -- %D | unlink %F | rmdir %D | rm -d %T
mkdir: mkdir %N | mkdir -p %N/x/y | mkdir -p %D | install -d %N/x
cp: cp %F %T | cp -r %D %T | cp -a %T %N | cp -t %D %F | cp -T %F %W | cp -b %F %W | cp -n %F %W | cp -R %D/. %D
mv: mv %F %T | mv %D %N | mv -t %D %F | mv -f %T %T | mv -n %F %W | mv -T %F %W
ln: ln -s a.txt %N | ln -sf d %T | ln -sfn d %T
chmod: chmod 0750 %F | chmod -R 0750 %D | chmod g+s %D
sed: sed -i s/old/new/ %F | sed -i.bak -e s/a/b/ %F | sed -n -E --in-place=~ p %F | sed -i --follow-symlinks s/o/n/ %F
truncate: truncate -s 1 %W
dd: dd if=/dev/null of=%W status=none
sort: sort -o %W %F | uniq a.txt %N
install: install -m 644 %F %T | install -D %F %N/x
gzip: gzip -f ./a.txt | gzip -k d/e.txt
tar: tar cf %N d | tar -czf %N -C d .
find: find %D -type f -delete | find . -name '*.txt' -type f -exec rm {} + | find d -name '*.py' -exec touch {} ';'
perl: perl -pi -e s/old/new/ %F
"""
_LOOSE = """
redirect: echo x >& %W | echo x 1<> %W
ln: ln %F %N | cp -l %F %N | ln -sr %T %N | cp -s a.txt %N
glob: rm -f ./*.txt | touch d/* | rm -rf ./?/* | chmod 0750 ./[a-d]* | sed -i s/old/new/ ./*/*.txt | cp ./*.txt %D
glob: rm -rf %D/*
braces: touch %D/{x,y}{1..2} | rm -f {a,d/e}.txt | cp %F{,.orig}
xargs: find %D -type f -print0 |xargs -0 rm | printf '%s\\0' %F %N |xargs -0 touch | ls d |xargs -I{} touch d/{}.x
grep: grep -rlZ old %D |xargs -0 sed -i s/old/new/ | sed -i s/old/new/ $(grep -rl old d)
find: find %D -depth -delete | find . -path ./d -prune -o -type f -name '*.txt' -exec truncate -s0 {} +
find: find %D -empty -delete | echo $(find d -type f ! -fstype none) |xargs rm | rm -f $(find a.txt -fstype none) %F
mktemp: mktemp -p %D | t=$(mktemp -d); cp %F "$t"; mv "$t"/* %D
tar: tar cf ../t.tar d && tar xf ../t.tar -C %D | tar cf - d/f |tar xf - -C %D --strip-components=1
split: split -l 1 %F %N
awk: awk -v o=%N '{print > o}' a.txt
names: touch "$(dirname %F)/x" | touch -- "$(basename %F).y" | rm "$(realpath %F)" | touch "$(readlink -f %T)"
names: touch "x$(date +%Y)" | touch "$(cat none 2> /dev/null || echo %N)"
names: v=$(cmp -s a.txt %F && echo %N || echo %F); touch "$v"
"""
_GIT = """
checkout -q side | switch -q side | checkout -qf side | checkout -q -b topic side | checkout -q -- %P
checkout -q side -- %P
checkout -q base %P | restore %P | restore --source=side %P | restore --staged --worktree %P | reset -q --hard
reset -q --hard side
reset -q base | reset -q --soft base | reset -q --keep base | stash -q | stash -qu | stash push -q -- %P
stash pop -q | clean -fdq
clean -fq %P | merge -q side | rebase -q side | cherry-pick side | revert --no-edit HEAD | rm -qrf %P
rm -qr --cached %P
mv a.txt d | add -A | add %P | commit -qam x | checkout -q - | checkout -q main | diff main side |git apply
-C d checkout -q -- .
"""


def _by_program(text: str) -> st.SearchStrategy[tuple[str, str]]:
    groups: dict[str, list[str]] = {}
    for line in text.strip().split("\n"):
        program, _, listed = line.partition(": ")
        groups.setdefault(program, []).extend(templates.choices(listed))
    return templates.tagged(groups)


def _backslashed(path: str) -> str:
    return re.sub(r"[^\w./\n]", r"\\\g<0>", path).replace("\n", "$'\\n'")


def _as_bytes(path: str) -> str:
    spelled = (chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}" for byte in path.encode())
    return f"$'{''.join(spelled)}'"


_QUOTINGS: list[Callable[[str], str]] = [
    shlex.quote,
    lambda path: f'"{path}"',
    _backslashed,
    _as_bytes,
    lambda path: shlex.quote(path[:2]) + f'"{path[2:]}"',
    lambda path: f'"$PWD/"{shlex.quote(path)}',
]
_EXPANSIONS: list[Callable[[str], str]] = [
    lambda path: f'"$(printf %s {shlex.quote(path)})"',
    lambda path: f'"$(echo {shlex.quote(path)})"',
    lambda path: f"${{unset_name:-{shlex.quote(path)}}}",
    lambda path: f'"$(v={shlex.quote(f"x:{path}.y")}; v=${{v#*:}}; echo "${{v%.y}}")"',
    lambda path: f'"$(a=(x {shlex.quote(path)}); echo "${{a[1]}}")"',
    lambda path: f'"$(pwd)"/{shlex.quote(path)}',
]


_LITERAL_WRITERS, _LOOSE_WRITERS = _by_program(_LITERAL), _by_program(_LOOSE)
_QUOTED, _EXPANDED = st.sampled_from(_QUOTINGS), st.sampled_from(_EXPANSIONS)
_ONE_IN_FOUR = st.sampled_from([False, False, False, True])


@st.composite
def programs(draw: st.DrawFn) -> Example:
    is_loose, is_expanded = draw(_ONE_IN_FOUR), draw(_ONE_IN_FOUR)
    program, template = draw(_LOOSE_WRITERS if is_loose else _LITERAL_WRITERS)
    spellings = _EXPANDED if is_expanded else _QUOTED
    command, paths = templates.filled(draw, template, lambda path: draw(spellings)(path))
    tags = {program, "expansion"} if is_expanded else {program}
    return Example(command, frozenset(tags), is_literal=not is_loose, paths=paths)


@st.composite
def git_operations(draw: st.DrawFn) -> Example:
    def some(*names: str) -> tuple[str, ...]:
        return tuple(draw(st.lists(st.sampled_from(names), max_size=3, unique_by=lambda name: name.lstrip("-"))))

    changes = (*sandbox.TRACKED, "n/ew.txt", "-a.txt", "-d/f/g.py")
    history = History(some(*changes), some(*changes), some(*sandbox.TRACKED), some(*sandbox.TRACKED[:2], "it's"))
    steps = draw(st.lists(st.sampled_from(templates.choices(_GIT)), min_size=1, max_size=3))
    specs = st.sampled_from(["a.txt", "'b c.txt'", "d", ".", "'*.txt'", "d/f/", "':!d'", ":/é.txt"])
    command = draw(st.sampled_from([" && ", "; "])).join(f"git {step}".replace("%P", draw(specs)) for step in steps)
    return Example(command, frozenset(f"git {step.removeprefix('-C d ').split()[0]}" for step in steps), False, history)
