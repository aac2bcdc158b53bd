"""The supervisor gives the journal each file just before it changes."""

import os

import pytest

from guard.changes.copies import LARGEST_FILE
from tests.guard.fence.fenced import fenced, need_exact_fence, only_on_linux, start
from tests.project import SOURCE

pytestmark = only_on_linux


@pytest.fixture(autouse=True)
def exact_fence():
    need_exact_fence()


def contents(project):
    files = (path for path in project.root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(project.root)): (path.read_text(), path.stat().st_mode) for path in files}


def test_each_kind_of_change_is_undone_and_the_users_edit_meanwhile_stays(project):
    project.set_policy("", base='allow = ["*"]\n')
    project.write(".git/info/exclude", "*.db\n")
    project.write("app.db", "rows")
    before = contents(project)
    script = """echo x >> src/app.py; : > app.db; rm notes.txt; mv config.json docs/guide.md; mv tests spec
        chmod 700 src/util.py; mkdir new; touch new/a; t=$(mktemp); mv archive/* $t; rm $t; echo ready; read"""
    with start(project, script) as process:
        process.stdout.readline()
        project.write("README.md", "the user's")
        assert process.communicate("\n", timeout=30)[1] == ""
    assert project.cli("undo", "--yes").returncode == 0
    assert contents(project) == before | {"README.md": ("the user's", before["README.md"][1])}


def test_a_swept_copy_is_undone_and_a_file_that_the_user_saved_beside_it_stays(project):
    with start(project, "mkdir done; cp src/app.py done/; rm src/app.py; echo ready; read; rm -f done/mine") as process:
        process.stdout.readline()
        project.write("done/mine", "the user's")
        assert "writeguard undo" in process.communicate("\n", timeout=30)[1]
    assert os.listdir(project.root / "done") == ["mine"]
    project.cli("undo", "--yes")
    assert (project.read("src/app.py"), project.read("done/mine")) == (f"{SOURCE}# unsaved\n", "the user's")


def test_what_cannot_be_copied_is_kept_unless_it_is_output_or_granted(project):
    for name in ("src/data.bin", "src/node_modules/big"):
        os.truncate(project.write(name), LARGEST_FILE + 1)
    script = "cd src; rm -r node_modules; : > data.bin; mv util.py data.bin; rm data.bin"
    assert "src/data.bin  modified by `bash`: it could not be undone" in fenced(project, script).stderr
    assert (project.root / "src/data.bin").stat().st_size > LARGEST_FILE
    assert not (project.root / "src/node_modules").exists()
    project.cli("grant", "src/data.bin")
    assert fenced(project, "rm src/data.bin").returncode == 0


def test_a_switch_that_needs_no_second_look_is_recorded_too(project):
    project.sh("git stash -qu")
    assert fenced(project, "git switch -q feature").returncode == 0
    project.cli("undo", "--yes")
    assert project.read("src/util.py") == SOURCE
