"""Places where a write harms nothing."""

from __future__ import annotations

import os
from functools import cached_property

from guard.clients.registry import CLIENTS
from guard.common.environment import expand_home, variable
from parsers.machine import is_within

# What tools keep in a project only to save time, and make anew when it is gone. Files and folders alike.
CACHE_FOLDERS = frozenset(
    """
    __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .pytype .dmypy.json .import_linter_cache .grimp_cache
    .coverage .testmondata .ipynb_checkpoints .eslintcache .stylelintcache .cspellcache .prettiercache .nyc_output
    .parcel-cache .rollup.cache .rpt2_cache .sass-cache .jekyll-cache .jekyll-metadata .phpunit.cache
    .phpunit.result.cache .php-cs-fixer.cache .php_cs.cache .rspec_status .zig-cache .DS_Store
    """.split()
)
CACHE_ENDINGS = (".tsbuildinfo",)
COVERAGE_PART = ".coverage."  # then the host, process and a random word, for a run in parallel
SETTINGS_ENDINGS = (".toml", ".ini", ".cfg", ".json", ".yml", ".yaml", ".rc", ".xml", ".md", ".py", ".js", ".sh")
DEVICES = frozenset(f"/dev/{name}" for name in "null zero full random urandom tty stdout stderr".split())
PROJECT_NOTES = tuple(name for client in CLIENTS for name in client.project_notes)


def is_device(path: str) -> bool:
    return path in DEVICES or path.startswith(("/dev/pts/", "/dev/ttys"))


def temporary_folders() -> list[str]:
    chosen = [variable("TMPDIR"), *(variable(client.temporary_variable) for client in CLIENTS)]
    named = filter(os.path.isabs, ("/tmp", "/private/tmp", "/var/tmp", "/dev/shm", *chosen))
    folders = dict.fromkeys(map(os.path.realpath, named))
    return [folder for folder in folders if folder not in ("/", expand_home("~"))]


def branch_holding(root: str, folder: str) -> str | None:
    """The entry of the folder that the root lies in."""
    if not is_within(root, folder):
        return None
    name = root[len(folder) + 1 :].partition("/")[0]
    return f"{folder}/{name}".rstrip("/")


def is_cache(path: str) -> bool:
    names = path.split("/")
    if not CACHE_FOLDERS.isdisjoint(names) or path.endswith(CACHE_ENDINGS):
        return True
    return names[-1].startswith(COVERAGE_PART) and not path.endswith(SETTINGS_ENDINGS)


def is_in_project(path: str) -> bool:
    """Whether a path, given from the project's root, is scratch space."""
    return is_cache(path) or f"{path}/".startswith(PROJECT_NOTES)


class Scratch:
    """For paths outside the project."""

    def __init__(self, roots: list[str]) -> None:
        self._closed_branches = {
            folder: [branch for root in roots if (branch := branch_holding(root, folder))]
            for folder in temporary_folders()
        }

    def holds(self, path: str) -> bool:
        for folder, branches in self._closed_branches.items():
            if path.startswith(f"{folder}/") and not any(is_within(path, branch) for branch in branches):
                return True
        return self._is_agent_note(path)

    @cached_property
    def _notes_by_home(self) -> dict[str, list[str]]:
        """Two clients may share a folder."""
        notes: dict[str, list[str]] = {}
        for client in CLIENTS:
            notes.setdefault(os.path.realpath(client.home()), []).extend(client.user_notes)
        return notes

    def _is_agent_note(self, path: str) -> bool:
        for home, notes in self._notes_by_home.items():
            if is_within(path, home):
                names = path[len(home) + 1 :].split("/")
                return any(_starts_with(names, note.split("/")) for note in notes)
        return False


def _starts_with(names: list[str], pattern: list[str]) -> bool:
    return len(names) >= len(pattern) and all(part in ("*", name) for part, name in zip(pattern, names, strict=False))
