import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.project import Project

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=300)
settings.load_profile("seeded")
REAL_HOME = Path.home()


@pytest.fixture(scope="session")
def workspace():
    """Outside the temporary folders, since every policy lets the agent write there."""
    with tempfile.TemporaryDirectory(prefix="writeguard-tests-", dir=REAL_HOME) as folder:
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def template(workspace):
    return Project(workspace / "template").build()


def _enter(project, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "WRITEGUARD", "XDG_", "GIT_", "CODEX", "COPILOT", "GEMINI")) or name == "TMPDIR":
            monkeypatch.delenv(name)
    for name, value in project.environment.items():
        monkeypatch.setenv(name, value)
    return project


@pytest.fixture
def project(workspace, template, monkeypatch):
    """A repository and a home folder of the test's own."""
    base = Path(tempfile.mkdtemp(dir=workspace))
    shutil.copytree(template.base, base, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".local"))
    copy = Project(base)
    copy.sh("git status; git -C ../other status")  # refreshes the copied indexes
    yield _enter(copy, monkeypatch)
    shutil.rmtree(base, ignore_errors=True)


@pytest.fixture
def shared(template, monkeypatch):
    """The same repository, for tests that only judge and change nothing."""
    return _enter(template, monkeypatch)
