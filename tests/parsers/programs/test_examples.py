"""Each example writes just the paths that it names."""

import subprocess

import pytest

from parsers.programs.tables.row import Row, built_in_rows
from tests.parsers.programs.examples import examples_by_name

EXAMPLES = examples_by_name()


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples(shared, tmp_path, name):
    only_reads = set(built_in_rows(None).get(name, ())) == {"examples"}
    assert only_reads or any(example.writes for example in EXAMPLES[name])
    for number, example in enumerate(EXAMPLES[name]):
        folder = tmp_path.resolve() / str(number)
        folder.mkdir()
        example.lay_out(folder)
        if ".gitignore" in example.files:
            subprocess.run(["git", "init", "-q", "--template=", folder], check=True)
        assert (example.command, example.predicted(folder, shared.environment)) == (example.command, example.writes)


def test_no_row_has_a_misspelled_field():
    known = {"like", *vars(Row("", {}))}
    assert {field for fields in built_in_rows(None).values() for field in fields} - known == set()
