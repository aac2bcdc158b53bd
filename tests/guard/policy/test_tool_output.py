import os
import time

import pytest

from guard.policy import tool_output

IGNORED = "node_modules/\ndist/\nbuild/\n/data/\n*.db\nenv/\nout/\ntarget/\n*.o\nvendor/\nbuilddir/\n"


def is_output(project, path):
    return project.boundary().is_tool_output(os.path.normpath(project.root / path), path.endswith("/"))


def test_names(project):
    project.write(".gitignore", IGNORED)
    project.write("api/composer.json")
    project.write("build/release.sh")
    project.sh("git add -f build")
    output = """
        node_modules/ web/node_modules/a/key.pem dist/cacert.pem src/__pycache__/a.pyc crate/target/debug/app src/a.o
        anything/lib/python3.12/site-packages/certifi/cacert.pem env/lib/certifi/cacert.pem .terraform/providers/a
        api/vendor/a out/app/certifi/cacert.pem out/ssl/ca-bundle.crt
        """
    precious = """
        data/set.csv app.db .env env/prod.key out/results.csv vendor/lib.c build/ build/signing.key data/ca/cacert.pem
        coverage/policy.md .terraform/terraform.tfstate .ipynb_checkpoints/a.ipynb dist ../other/node_modules/a
        """
    assert [path for path in output.split() if not is_output(project, path)] == []
    assert [path for path in precious.split() if is_output(project, path)] == []


def test_an_environment_of_any_name_counts_without_its_editable_checkouts(project):
    project.sh("python -m venv --without-pip tools")
    assert is_output(project, "tools/")
    project.write("tools/src/mine/a.py")
    assert is_output(project, "tools/bin/activate")
    assert not is_output(project, "tools/")
    assert not is_output(project, "tools/src/mine/a.py")


def test_a_build_folder_of_any_name_counts_if_its_marker_came_first(project):
    project.write(".gitignore", IGNORED)
    project.write("builddir/CACHEDIR.TAG")
    project.write("builddir/debug/app")
    assert is_output(project, "builddir/debug/app")


@pytest.mark.parametrize("marker", ["pyvenv.cfg", "conda-meta/history", "CACHEDIR.TAG", "CMakeFiles/a"])
def test_a_marker_among_older_files_vouches_for_none(project, monkeypatch, marker):
    monkeypatch.setattr(tool_output, "_SETUP_TIME", 0)
    project.write(".gitignore", IGNORED)
    paths = ["data/set.csv", "data/lib/model.bin"]
    for path in paths:
        project.write(path)
    time.sleep(0.02)
    project.write(f"data/{marker}")
    assert [path for path in ["data/", *paths] if is_output(project, path)] == []


def test_tracked_packages_are_no_output(project):
    project.write("node_modules/a/index.js")
    project.sh("git add node_modules")
    assert not is_output(project, "node_modules/a/new.js")


def test_require_scope_leaves_only_scratch_space(project):
    project.set_policy("require_scope = true\n")
    assert project.refused("touch src/a.py /tmp/a src/.coverage") == {"src/a.py"}
    project.cli("scope", "use", "src")
    assert project.edit("src/a.py").returncode == 0
