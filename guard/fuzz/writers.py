"""Strategies for single commands that write: programs, inline Python and git."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable
from functools import cache

from hypothesis import strategies as st

from guard.fuzz import sandbox
from guard.fuzz.example import Example, History

_NEW = ("new.txt", "d/new", "n w", "ñ", "-new", "s p/new", "to-folder/new", "to-folder/../new", "../outside")
_FILES = (*sandbox.FILES, "to-file", "to-folder/g.py", "d/../a.txt", "d//f/./g.py", "to-folder/../e.txt")
_FOLDERS = (*sandbox.FOLDERS, "d/f/", "to-folder/")
# F is a file that exists, N a new name, D a folder, and T any of those or a link.
_POOLS = {
    "F": _FILES,
    "N": _NEW,
    "D": _FOLDERS,
    "W": _FILES + _NEW + ("dangling",),
    "T": _FILES + _NEW + _FOLDERS + ("to-folder", "dangling"),
}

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
perl: perl -pi -e s/old/new/ %F | perl -e 'unlink $ARGV[0]' %F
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
find: find %D -empty -delete
mktemp: mktemp -p %D | t=$(mktemp -d); cp %F "$t"; mv "$t"/* %D
tar: tar cf ../t.tar d && tar xf ../t.tar -C %D | tar cf - d/f |tar xf - -C %D --strip-components=1
split: split -l 1 %F %N
awk: awk -v o=%N '{print > o}' a.txt
names: touch "$(dirname %F)/x" | touch "$(basename %F).y" | rm "$(realpath %F)" | touch "$(readlink -f %T)"
names: touch "x$(date +%Y)" | touch "$(cat none 2> /dev/null || echo %N)"
names: v=$(cmp -s a.txt %F && echo %N || echo %F); touch "$v"
"""
_PYTHON = """
open(%W, 'w').write('x') | open(%W, mode='a').write('x') | print(open(%F).read()) | Path(%W).write_text('x')
Path(%T).touch() | os.remove(%F) | Path(%F).unlink() | shutil.rmtree(%D) | os.makedirs(%N + '/x', exist_ok=True)
shutil.copy(%F, %T) | shutil.move(%F, %T) | os.rename(%F, %W) | shutil.copytree(%D, %N) | os.symlink('d', %N)
(Path(%D) / 'x').write_bytes(b'x') | Path(%F).with_suffix('.z').touch() | os.chmod(%F, 0o750)
os.chdir(%D); open('x', 'w')
[p.unlink() for p in Path(%D).rglob('*.*')] | [os.remove(os.path.join(d, n)) for d, _, ns in os.walk(%D) for n in ns]
subprocess.run(['touch', %N]) | (lambda p: open(f'{p}.x', 'w'))(%F)
[open(p, 'a').write('x') for p in glob.glob('d/*.txt')]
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


def _choices(text: str) -> list[str]:
    return [choice.strip() for line in text.strip().split("\n") for choice in line.split(" | ")]


@cache
def _by_program(text: str) -> list[tuple[str, str]]:
    return [
        (line.partition(": ")[0], choice)
        for line in text.strip().split("\n")
        for choice in _choices(line.partition(": ")[2])
    ]


def _backslashed(path: str) -> str:
    return "".join(c if c.isalnum() or c in "./" else "$'\\n'" if c == "\n" else f"\\{c}" for c in path)


_QUOTINGS: list[Callable[[str], str]] = [
    shlex.quote,
    lambda path: f'"{path}"',
    _backslashed,
    lambda path: (
        "$'"
        + "".join(c if c.isalnum() and c.isascii() else "".join(f"\\x{b:02x}" for b in c.encode()) for c in path)
        + "'"
    ),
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


def _filled(draw: st.DrawFn, template: str, spell: Callable[[str], str]) -> str:
    first, *rest = template.split("%")
    for piece in rest:
        if piece[:1] in _POOLS:
            path = draw(st.sampled_from(_POOLS[piece[0]]))
            first += spell(f"./{path}" if path.startswith("-") else path) + piece[1:]
        else:
            first += f"%{piece}"
    return first


@st.composite
def programs(draw: st.DrawFn) -> Example:
    is_literal = draw(st.integers(0, 3)) < 3
    program, template = draw(st.sampled_from(_by_program(_LITERAL if is_literal else _LOOSE)))
    is_expanded = draw(st.integers(0, 3)) == 3
    command = _filled(
        draw, template, lambda path: draw(st.sampled_from(_EXPANSIONS if is_expanded else _QUOTINGS))(path)
    )
    return Example(command, frozenset({program, *["expansion"] * is_expanded}), is_literal)


@st.composite
def inline_python(draw: st.DrawFn) -> Example:
    code = _filled(draw, draw(st.sampled_from(_choices(_PYTHON))), repr)
    used = [name for name in ("os", "shutil", "subprocess", "glob") if f"{name}." in code]
    code = "".join(f"import {name}\n" for name in used) + "from pathlib import Path\n" * ("Path" in code) + code
    python = f"{shlex.quote(sys.executable)} -IS"
    forms = [
        f"{python} -c {shlex.quote(code)}",
        f"{python} - <<'PY'\n{code}\nPY\n:",
        f"printf %s {shlex.quote(code)} | {python}",
    ]
    return Example(draw(st.sampled_from(forms)), frozenset({"python"}), is_literal=True)


@st.composite
def git_operations(draw: st.DrawFn) -> Example:
    def some(*names: str) -> tuple[str, ...]:
        return tuple(draw(st.lists(st.sampled_from(names), max_size=3, unique_by=lambda name: name.lstrip("-"))))

    changes = (*sandbox.TRACKED, "n/ew.txt", "-a.txt", "-d/f/g.py")
    history = History(some(*changes), some(*changes), some(*sandbox.TRACKED), some(*sandbox.TRACKED[:2], "it's"))
    steps = draw(st.lists(st.sampled_from(_choices(_GIT)), min_size=1, max_size=3))
    specs = st.sampled_from(["a.txt", "'b c.txt'", "d", ".", "'*.txt'", "d/f/", "':!d'", ":/é.txt"])
    command = draw(st.sampled_from([" && ", "; "])).join(f"git {step}".replace("%P", draw(specs)) for step in steps)
    return Example(command, frozenset(f"git {step.removeprefix('-C d ').split()[0]}" for step in steps), False, history)
