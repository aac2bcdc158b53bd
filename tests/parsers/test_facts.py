"""The typed facts that the guard reads from `Effects`."""

import os

import pytest

from parsers.analysis import analyse_command
from parsers.machine import Machine
from parsers.shell import BASH, ZSH

GUIDE = "docs/guide.md"


def effects_of(project, command, shell=BASH):
    return analyse_command(command, str(project.root), Machine(project.environment), shells=[shell])


def write_to_guide(project, command, shell):
    path = str(project.root / GUIDE)
    writes = effects_of(project, command, shell).writes
    members = [write.member(*member) for write in writes if write.members for member in write.members()]
    (write,) = (write for write in writes + members if write.path == path)
    return write


@pytest.mark.parametrize("shell", [BASH, ZSH], ids=["bash", "zsh"])
@pytest.mark.parametrize(
    ("command", "is_bulk"),
    [
        ("rm docs/guide.md notes.txt", False),
        ("rm docs/{guide,other}.md", False),
        ("n=guide; rm docs/$n.md", False),
        ("for f in docs/guide.md notes.txt; do rm $f; done", False),
        ("echo docs/guide.md | xargs rm", False),
        ("wc -l docs/*.md; rm docs/guide.md", False),
        ('rm src/*.py; d=docs; rm "$d/guide.md"', False),
        ('f=docs/guide.md; rm src/*.py "$f"', False),
        ("rm src/*.py docs/{guide,other}.md", False),
        ("""python3 -c "import os; os.listdir('.'); os.remove('docs/guide.md')" """, False),
        ("rm docs/*", True),
        ("cat docs/guide.md; rm docs/*.md", True),
        ("rm */guide.md", True),
        ("rm -r docs", True),
        ('for f in docs/*; do rm "$f"; done', True),
        ("find docs -name guide.md | xargs rm", True),
        ("rm $(git diff --name-only)", True),
        ('ls docs | while read f; do rm "docs/$f"; done', True),
        ("""python3 -c "import glob, os; [os.remove(p) for p in glob.glob('docs/*')]" """, True),
        ("""node -e "for (const n of fs.readdirSync('docs')) fs.unlinkSync('docs/' + n)" """, True),
    ],
)
def test_a_file_is_named_by_itself_or_reached_in_bulk(shared, shell, command, is_bulk):
    assert write_to_guide(shared, command, shell).is_bulk == is_bulk


@pytest.mark.parametrize(
    ("command", "discards"),
    [
        ("rm docs/guide.md", True),
        ("rm -r docs", True),
        ("cp README.md docs/guide.md", True),
        ("mv README.md docs/guide.md", True),
        ("cp /dev/null docs/guide.md", True),
        (": > docs/guide.md", True),
        ("> docs/guide.md", True),
        ("echo > docs/guide.md", True),
        ("""python3 -c "open('docs/guide.md', 'w').close()" """, True),
        ("mv docs/guide.md docs/other.md", False),
        ("mv docs manual", False),
        ("sed s/a/b/ docs/guide.md > tmp && mv tmp docs/guide.md", False),
        ("convert-it docs/guide.md tmp && cp tmp docs/guide.md", False),
        ("sed -i s/a/b/ docs/guide.md", False),
        (": >> docs/guide.md", False),
        ("generate > docs/guide.md", False),
        ("""python3 -c "import json; json.dump({}, open('docs/guide.md', 'w'))" """, False),
        ("""python3 -c "import yaml; f = open('docs/guide.md', 'w'); yaml.dump({}, f)" """, False),
        ("""python3 -c "import csv; csv.writer(open('docs/guide.md', 'w')).writerow([1])" """, False),
        ("""python3 -c "print(1, file=open('docs/guide.md', 'w'))" """, False),
    ],
)
def test_a_write_discards_or_keeps_the_contents(shared, command, discards):
    assert write_to_guide(shared, command, BASH).discards == discards


@pytest.mark.parametrize(
    ("command", "shell", "runs_in_background"),
    [
        ("cat <<EOF > src/a\ntext\nEOF\nserve &", BASH, True),
        ("bash -c 'serve &'", BASH, True),
        ("coproc serve", BASH, True),
        ("serve &!", ZSH, True),
        ("""python3 -c "import subprocess; subprocess.Popen(['serve'])" """, BASH, True),
        ("serve 2>&1 && echo 'a & b' &> /dev/null", BASH, False),
    ],
)
def test_work_in_the_background(shared, command, shell, runs_in_background):
    assert effects_of(shared, command, shell).runs_in_background == runs_in_background


def test_the_folders_of_opaque_programs(shared):
    found = effects_of(shared, "(cd docs; build); (cd src; ls); cd ../other; python3 -c 'import numpy'")
    assert {os.path.relpath(folder, shared.root) for folder in found.opaque_folders} == {"docs", "../other"}


@pytest.mark.parametrize(
    ("command", "parents"),
    [
        ("timeout 5 uv run probe a", [None, "timeout", "uv"]),
        ("echo probe a; probe a", [None, None]),
        ("sh -c 'probe a'", [None, None]),
    ],
)
def test_the_wrapper_that_starts_a_run(shared, command, parents):
    assert [run.parent and run.parent.name for run in effects_of(shared, command).runs] == parents


def test_commands_lists_each_runs_words_and_variables(shared):
    ((argv, variables),) = effects_of(shared, "A=1 /bin/probe a").commands
    assert (argv, variables["A"]) == (["probe", "a"], "1")


def test_what_a_python_is_told_to_run(shared):
    python = effects_of(shared, "python3.12 -Im tool -m other").runs[0].python
    assert (python.module, python.arguments, python.is_isolated) == ("tool", ["-m", "other"], True)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("env/bin/python -m pip uninstall -y a", ("program", "env/bin/python", ["a"], True)),
        ("VIRTUAL_ENV=/env uv pip install -qU 'a>1'", ("folder", "/env", ["a>1"], False)),
        ("conda run -n lab pip install a", ("conda", "lab", ["a"], False)),
        ("pipx runpip black uninstall a", ("tool", "black", ["a"], True)),
    ],
)
def test_the_packages_that_an_installer_changes(shared, command, expected):
    changes = [change for run in effects_of(shared, command).runs for change in run.package_changes]
    (change,) = (change for change in changes if change.requirements)
    assert (change.environment.kind, change.environment.name, change.requirements, change.removes) == expected
