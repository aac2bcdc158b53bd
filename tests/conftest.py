import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from guard.clients.registry import NAMES
from tests.project import CHECKOUT, Project

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=300)
settings.load_profile("seeded")
REAL_HOME, REAL_ENVIRONMENT = Path.home(), dict(os.environ)
FOREIGN_VARIABLES = (*(name.upper() for name in NAMES), "WRITEGUARD", "XDG_", "GIT_", "TMPDIR", "SHELL")


@pytest.fixture(scope="session")
def workspace():
    """Outside the temporary folders, since every policy lets the agent write there."""
    with tempfile.TemporaryDirectory(prefix="writeguard-tests-", dir=REAL_HOME) as folder:
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def template(workspace):
    built = Project(workspace / "template").build()
    built.cli("check", "prettier --write src/a.js")  # fills the caches that would cost each test's first call 0.3 s
    return built


def _enter(project, monkeypatch):
    for name in list(os.environ):
        if name.startswith(FOREIGN_VARIABLES):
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
    (copy.state / "cache").mkdir(0o700, parents=True)
    copy.state.chmod(0o700)
    for table in (*template.state.glob("cache/grammar.*"), *template.state.glob("cache/programs.*")):
        shutil.copy(table, copy.state / "cache")
    copy.sh("git status; git -C ../other status")  # refreshes the copied indexes
    yield _enter(copy, monkeypatch)
    shutil.rmtree(base, ignore_errors=True)


@pytest.fixture
def shared(template, monkeypatch):
    """The same repository, for tests that only judge and change nothing."""
    return _enter(template, monkeypatch)


@pytest.fixture(scope="session")
def package_source(workspace, template):
    """This checkout as it stands, committed to a repository of its own."""
    folder = workspace / "source"
    for name in ("guard", "parsers", "writeguard"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "writeguard_launcher.py", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, folder)
    template.sh("git init -q; git add .; git commit -qm source", cwd=folder)
    return folder


@pytest.fixture(scope="session")
def installer_settings():
    """What pip needs to reach its index from a throw-away home."""
    settings = {
        k: v
        for k, v in REAL_ENVIRONMENT.items()
        if k.upper().startswith(("PIP_", "SSL_", "REQUESTS_")) or k.upper().endswith("_PROXY")
    }
    return {"XDG_CONFIG_HOME": str(REAL_HOME / ".config")} | settings
