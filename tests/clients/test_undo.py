"""A turn of the real Claude Code that wrecks the tree is undone by one command."""

import py_compile
import sys

import pytest

from tests.clients.driver import call, drive
from tests.guard.changes.talk import files_in, undo, user
from tests.guard.fence.fenced import need_exact_fence

WRECK = """
import os, shutil, sqlite3
sqlite3.connect("app.db").executescript("drop table orders")
for name in ("tests", "docs", "data"):
    shutil.rmtree(name)
open("src/app.py", "w").close()
os.rename("README.md", "notes.txt")
try:
    open(".env", "w").write("KEY=sample")
except PermissionError:
    print("the fence holds .env")
"""


@pytest.mark.parametrize("is_fenced", [False, True])
def test_a_wrecked_tree_is_undone_by_one_command(project, is_fenced):
    if is_fenced:
        need_exact_fence()
    project.sh(
        f"""
        printf '.env\\n*.db\\n/data/\\n' > .gitignore; echo KEY=mine > .env; mkdir data; echo rows > data/set.csv
        {sys.executable} -c "import sqlite3; sqlite3.connect('app.db').executescript('create table orders (id)')"
        rm .writeguard.toml
        """
    )
    assert project.cli("init", "--fence" if is_fenced else "--no-fence").returncode == 0
    source = project.write("../wreck.py", WRECK)
    program = py_compile.compile(str(source), cfile=f"{source}c", doraise=True)
    source.unlink()
    before = files_in(project.root)
    write = call("Write", file_path=str(project.root / "plan.md"), content="a plan")
    run = drive("claude", project, [write, call("Bash", command=f"{sys.executable} {program}")])

    said = str(run.result_of(1)["content"])
    assert not (project.root / "docs").exists() and ("the fence holds" in said) == is_fenced, said
    assert "this call removed data/set.csv" in run.told_model
    assert "wreck.pyc" in user(project, "undo", "--list").text
    done = undo(project)
    assert (done.status, files_in(project.root)) == (0, before), done.text
