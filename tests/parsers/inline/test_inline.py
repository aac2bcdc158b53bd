"""Inline code that uses what is not installed, or whose target is unknown."""

import shlex

import pytest


def python(code):
    return f"python3 -c {shlex.quote(code)}"


def node(code):
    return f"node -e {shlex.quote(code)}"


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        (python("import pandas as pd; pd.read_csv('a').rename(columns={}).to_csv('b.csv'); df.to_json()"), {"b.csv"}),
        (
            python("import matplotlib.pyplot as plt; plt.savefig('a.png'); import numpy as np; np.save('b.npy', 1)"),
            {"a.png", "b.npy"},
        ),
        (
            python("from PIL import Image; Image.open('a.png').save('b.png'); user.save(); form.save('draft')"),
            {"b.png"},
        ),
        (python("import sys; df.to_csv(sys.stdout); 'a'.replace('a', 'b'); unknown().replace('a', 'b')"), set()),
        (python("p = 'a' if input() else 'b'\nopen(p, 'w')"), {"a", "b"}),
        (python("def f(p='a'):\n  global q\n  q = 'b'\n  return p\nopen(f(), 'w'); open(q, 'w')"), {"a", "b"}),
        (python("open('a', input())"), {"a"}),
        (python("import atexit, os; atexit.register(lambda: os.remove('README.md'))"), {"README.md"}),
        (python("import contextlib\nwith contextlib.chdir('docs'): open('a', 'w')\nopen('b', 'w')"), {"docs/a", "b"}),
        (
            python("import json\nfor i, x in enumerate(json.load(open('f'))): open(f'docs/{i}.txt', 'w')"),
            {"docs/*.txt"},
        ),
        (
            node("const fs = require('fs'); let p = 'a'; if (Math.random()) p = 'b'; fs.writeFileSync(p, '')"),
            {"a", "b"},
        ),
        (
            node("const {promises: {rm}} = require('fs'); for (const [k] of Object.entries({'README.md': 1})) rm(k)"),
            {"README.md"},
        ),
        (node("console.log('fs.writeFileSync(\"a\")'); /* fs.rmSync('b') */ process.stdout.write('c')"), set()),
        ("bun -e \"await Bun.write('a', 'x')\"", {"a"}),
        ("deno eval \"Deno.writeTextFileSync('a', 'x')\"", {"a"}),
    ],
)
def test_writes(shared, command, paths):
    assert shared.written(command) == paths


@pytest.mark.parametrize(
    "command",
    [
        python("thing().write_text('x')"),
        python("import os\np = 'src'\nwhile input(): p = os.path.join(p, '..')\nopen(p + '/x', 'w')"),
        python("df.to_csv(where())"),
        python("open('a', 'w' print"),
        node("require('fs').writeFileSync(JSON.parse(x).path, '')"),
        "make | awk '{print > $1}'",
    ],
)
def test_unknown_targets_are_unresolved(shared, command):
    assert shared.judge(command).unresolved


@pytest.mark.parametrize(
    ("command", "is_opaque"),
    [
        (python("import json, re"), False),
        (python("import app"), True),
        (python("exec(input())"), True),
        (node("require('x')"), True),
    ],
)
def test_code_from_elsewhere_is_opaque(shared, command, is_opaque):
    assert bool(shared.judge(command).opaque) == is_opaque


def test_a_script_on_disk_follows_its_arguments(project):
    script = "import argparse, pathlib\np = argparse.ArgumentParser()\np.add_argument('--write', action='store_true')\n"
    project.write(
        "tests/gen.py",
        script + "if p.parse_args().write:\n    (pathlib.Path(__file__).parent.parent / 'README.md').write_text('')\n",
    )
    assert [project.decision(f"python3 tests/gen.py {flag}") for flag in ("", "--write")] == ["allow", "deny"]


@pytest.mark.parametrize(
    ("name", "source", "command"),
    [
        ("h.py", "def go(p): open(p, 'w')", python("import h; h.go('a')")),
        (
            "lib/h.py",
            "def go(p): open(p, 'w')",
            python("import sys; sys.path.insert(0, 'lib'); from h import *; go('a')"),
        ),
        ("h.js", "exports.go = p => require('fs').writeFileSync(p, '')", node("require('./h').go('a')")),
        ("h.js", "module.exports = {go(p) {require('fs').writeFileSync(p, '')}}", node("require('./h.js').go('a')")),
        (
            "h.mjs",
            "import {mkdirSync as m} from 'fs'; export function go(p) {m(p)}",
            node("import {go} from './h.mjs'; go('a')"),
        ),
        ("h.ts", "import {mkdirSync} from 'fs'; function go(p: string = 'a'): void {mkdirSync(p!)}; go()", "tsx h.ts"),
        ("h.js", "const {mkdirSync} = require('fs'); go(); function go() {mkdirSync('a')}", "node h.js"),
        ("h.js", "module.exports = () => fs.mkdirSync('b'); fs.mkdirSync('a')", "node h.js"),
        ("lib/h.mjs", "import fs from 'fs'; fs.mkdirSync(new URL('../a', import.meta.url))", "node lib/h.mjs"),
    ],
)
def test_a_file_of_the_projects_own_is_read(project, name, source, command):
    project.write(name, source)
    assert project.written(command) == {"a"}


def test_only_the_definite_writes_of_an_imported_module_count(project):
    project.write("h.py", "def go():\n  open(unknown(), 'w')\n  if unknown(): open('a', 'w')")
    assert project.written(python("import h; h.go()")) == set()
