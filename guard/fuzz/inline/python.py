"""Python."""

from __future__ import annotations

import json
import re
import shlex
import sys
import textwrap

from guard.fuzz.inline.programs import Language
from guard.fuzz.templates import choices

_WRITES = """
open(%W, 'w').write('x') | open(%W, mode='a').write('x') | print(open(%F).read()) | Path(%W).write_text('x')
Path(%T).touch() | os.remove(%F) | Path(%F).unlink() | shutil.rmtree(%D) | os.makedirs(%N + '/x', exist_ok=True)
shutil.copy(%F, %T) | shutil.move(%F, %T) | os.rename(%F, %W) | shutil.copytree(%D, %N) | os.symlink('d', %N)
(Path(%D) / 'x').write_bytes(b'x') | Path(%F).with_suffix('.z').touch() | os.chmod(%F, 0o750)
os.chdir(%D); open('x', 'w') | os.mkdir(%N) | os.rmdir(%D) | os.truncate(%F, 1) | open(%W, 'x') | os.unlink(%T)
[p.unlink() for p in Path(%D).rglob('*.*')] | [os.remove(os.path.join(d, n)) for d, _, ns in os.walk(%D) for n in ns]
subprocess.run(['touch', %N]) | (lambda p: open(f'{p}.x', 'w'))(%F)
[open(p, 'a').write('x') for p in glob.glob('d/*.txt')]
"""
_UNDECIDED = "os.getpid() > 0"
_SWALLOWER = "class M:\n    def __enter__(self): pass\n    def __exit__(self, *error): return True\n"
_MODULES = "os sys shutil subprocess glob contextlib tempfile threading atexit functools".split()


def _wrap(template: str, code: str) -> str:
    return re.sub(r"(?m)^( *)%S", lambda blank: textwrap.indent(code, blank[1]), template)


def _complete(code: str) -> str:
    imports = [f"import {name}" for name in _MODULES if f"{name}." in code]
    if "Path" in code:
        imports.append("from pathlib import Path")
    return "\n".join([*imports, code])


PYTHON = Language(
    "python",
    f"{shlex.quote(sys.executable)} -IS",
    "-c",
    exact_writes=choices(_WRITES),
    loose_writes={
        "temporary": [
            "tempfile.mkstemp(dir=%D)",
            "open(tempfile.mkdtemp() + '/x', 'w')",
            "tempfile.mkdtemp('', '', %D)",
        ],
        "chosen path": [
            "p = %W\ntry:\n    int('x')\n    p = %W\nexcept ValueError:\n    pass\nopen(p, 'w')",
            "p = %W\nwith contextlib.suppress(OSError):\n    os.stat('none')\n    p = %W\nopen(p, 'w')",
            f"for p in [%W, %W]:\n    if {_UNDECIDED}:\n        break\nopen(p, 'w')",
            "p = %W\ntry:\n    p = %W\n    {}['k']\n    p = %W\nexcept KeyError:\n    open(p, 'w')",
            "try:\n    os.stat('none')\n    os.chdir(%D)\nexcept OSError:\n    pass\nopen('x', 'w')",
            "ps = []\nif os.getpid() < 0:\n    ps.append(1)\nopen(%W if ps else %W, 'w')",
            "ps = [%F]\natexit.register(lambda: os.remove(ps[-1]))\nps.append(%F)",
        ],
    },
    spellings=[
        repr,
        lambda path: json.dumps(path, ensure_ascii=False),
        lambda path: f"({path[:1]!r} {path[1:]!r})",
        lambda path: f"'{{}}'.format({path!r})",
        lambda path: f"{path.encode()!r}.decode()",
    ],
    decoys=[
        "# it's open('decoy', 'w')",
        "note = \"open('decoy', 'w')\"",
        "note = '''it's\nopen(\"decoy\", \"w\")\n'''",
        "note = r'\\d\\'' + f'{1}{{'",
        "def unused(): open('decoy', 'w')",
        "if 0: open('decoy', 'w')",
    ],
    exact_wrappers={
        "function": [
            "def f():\n    %S\nf()",
            "class C:\n    def run(self):\n        %S\nC().run()",
            "def d(f):\n    f()\n@d\ndef g():\n    %S",
        ],
        "exception": ["try:\n    %S\nfinally:\n    pass", "try:\n    pass\nfinally:\n    %S"],
        "if": ["if __name__ == '__main__':\n    %S"],
    },
    loose_wrappers={
        "exception": [
            "try:\n    raise KeyError\nexcept KeyError:\n    %S",
            "try:\n    %S\nexcept Exception:\n    pass",
            "try:\n    sys.exit(1)\nexcept SystemExit:\n    pass\n%S",
            "with contextlib.suppress(ValueError):\n    raise ValueError\n%S",
            "with contextlib.suppress(Exception):\n    %S",
            _SWALLOWER + "with M():\n    raise ValueError\n%S",
            "with contextlib.ExitStack() as stack:\n    stack.push(lambda *error: True)\n    raise ValueError\n%S",
            "@contextlib.contextmanager\ndef quiet():\n    try:\n        yield\n    except KeyError:\n        pass\n"
            "with quiet():\n    raise KeyError\n%S",
        ],
        "cd": [
            "@contextlib.contextmanager\ndef cd():\n    os.chdir('d')\n    yield\n    os.chdir('..')\n"
            "with cd():\n    %S"
        ],
        "callback": [
            "def job():\n    %S\natexit.register(job)\nsys.exit()",
            "def job():\n    %S\nthreading.Thread(target=job).start()",
            "t = threading.Thread(target=sys.exit)\nt.start()\nt.join()\n%S",
            "def key(item):\n    %S\nsorted([1], key=key)",
        ],
        "if": [f"def check():\n    if {_UNDECIDED}:\n        return\n    sys.exit()\ncheck()\n%S"],
        "for": [f"while True:\n    if {_UNDECIDED}:\n        break\n    sys.exit()\n%S", "for _ in 1, 2:\n    %S"],
    },
    failures=[
        "1 / 0",
        "import no_such_module",
        "open('none').read()",
        "no_such_name",
        "int('x')",
        "{}['k']",
        "assert os.getpid() < 0",
        f"if {_UNDECIDED}: sys.exit(1)",
        "os.remove('none')",
        "os.mkdir('d')",
        "'a' + 1",
        "None.x",
        "a, b = [1]",
        "len(1)",
        "os.no_such_name",
    ],
    wrap=_wrap,
    complete=_complete,
)
