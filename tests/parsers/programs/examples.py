"""The examples of table rows and of fixtures/programs/checks.toml, and the sample files that they work on.

The tests compare each with what is predicted, and confirm.py with what the real program does.
"""

import os
import shlex
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from parsers.analysis import analyse_command
from parsers.machine import Machine
from parsers.programs.tables.row import Row, built_in_rows
from parsers.text import holes

DATA = Path(__file__).parents[3] / "fixtures/programs"
SAMPLES = tomllib.loads((DATA / "samples.toml").read_text())
CHECKS = tomllib.loads((DATA / "checks.toml").read_text())
PACKAGES = tomllib.loads((DATA / "packages.toml").read_text())
# A sweep puts its sample in each of these folders. Git ignores the last two, by the files below.
PLACES = "plain build dist venv .venv node_modules vendor testdata _under .hidden ignored sub/nested".split()
IGNORE_FILES = {".gitignore": "ignored/\n", "sub/.gitignore": "nested/\n"}


@dataclass
class Example:
    name: str  # of a row, or of a program with a handler
    command: str
    writes: set[str]  # a folder that is filled ends in a slash
    files: dict[str, str] = field(default_factory=dict)  # each path with its text
    is_opaque: bool = False  # it may write more

    def lay_out(self, folder):
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def predicted(self, folder, environment):
        effects = analyse_command(self.command, str(folder), Machine(environment))
        assert effects.unresolved == []
        paths = set()
        for write in effects.writes:
            members = write.members() if write.members else [(write.path, write.is_folder)]
            paths.update(path for path, is_folder in members if not is_folder)
        return {holes.display(os.path.relpath(path, folder)).removesuffix("**") for path in paths}


def examples_by_name():
    rows = built_in_rows(None)
    examples = {name: list(_row_examples(Row(name, fields))) for name, fields in rows.items()}
    for name, checks in CHECKS.items():
        examples.setdefault(name, []).extend(_checked_example(name, check) for check in checks)
    return examples


def package_of(name):
    return PACKAGES.get(name, PACKAGES.get(name.split()[0]))


def _samples_for(name, command):
    needed = (package_of(name) or {}).get("needs", "").split()
    return {word: SAMPLES[word] for word in [*shlex.split(command), *needed] if word in SAMPLES}


def _row_examples(row):
    for arguments, written in row.examples.items():
        command = f"{row.name.replace('*', 'any')} {arguments}".strip()
        yield Example(row.name, command, set(written.split()), _samples_for(row.name, command), row.opaque)


def _checked_example(name, check):
    files = _samples_for(name, check["command"])
    writes = set(check.get("writes", "").split())
    if sample := check.get("sweeps"):
        files |= IGNORE_FILES | {f"{place}/{sample}": SAMPLES[sample] for place in PLACES}
        writes |= {f"{place}/{sample}" for place in PLACES if place not in check["leaves"].split()}
    files |= {path: SAMPLES.get(text, text) for path, text in check.get("files", {}).items()}
    return Example(name, check["command"], writes, files)
