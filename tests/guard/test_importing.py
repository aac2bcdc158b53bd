"""The short cut for imports runs what the ordinary import would, and nothing outdated."""

import os
import shutil
import subprocess
import sys

import pytest

from guard import importing

PROGRAM = """
from guard import importing
importing.take_short_cut()
import guard.part.leaf as leaf
print(leaf.VALUE, isinstance(leaf.__loader__, importing._Loader), leaf.__file__)
"""


@pytest.fixture
def leaf(tmp_path):
    """A module in a stand-in for the package."""
    (tmp_path / "guard/part").mkdir(parents=True)
    shutil.copy(importing.__file__, tmp_path / "guard")
    for name in ("__init__.py", "part/__init__.py", "part/leaf.py"):
        (tmp_path / "guard" / name).write_text("VALUE = 1\n")
    assert imported(tmp_path) == (1, False)
    return tmp_path / "guard/part/leaf.py"


def run(folder, *options):
    return subprocess.run([sys.executable, "-ES", *options, "-c", PROGRAM], cwd=folder, capture_output=True, text=True)


def imported(folder, *options):
    """The module's value, and whether it came by the short cut."""
    value, is_short_cut, path = run(folder, *options).stdout.split(maxsplit=2)
    assert os.path.isfile(path.strip())
    return int(value), is_short_cut == "True"


@pytest.mark.parametrize(("value", "seconds_later"), [(2, 1), (2, -1), (22, 0)])
def test_a_changed_source_is_compiled_anew(tmp_path, leaf, value, seconds_later):
    assert imported(tmp_path) == (1, True)
    changed = leaf.stat().st_mtime + seconds_later
    leaf.write_text(f"VALUE = {value}\n")
    os.utime(leaf, (changed, changed))
    assert [imported(tmp_path), imported(tmp_path)] == [(value, False), (value, True)]


def test_a_removed_source_leaves_nothing_to_run(tmp_path, leaf):
    leaf.unlink()
    assert "ModuleNotFoundError" in run(tmp_path).stderr


def test_a_package_goes_before_a_module_that_an_upgrade_left_behind(tmp_path, leaf):
    leaf.with_suffix("").mkdir()
    (leaf.with_suffix("") / "__init__.py").write_text("VALUE = 2\n")
    assert [imported(tmp_path), imported(tmp_path)] == [(2, False), (2, True)]


def test_compiled_files_of_another_kind_are_left_to_python(tmp_path, leaf):
    assert imported(tmp_path, "-O") == (1, False)
    assert imported(tmp_path, "-X", f"pycache_prefix={tmp_path}/elsewhere") == (1, False)
