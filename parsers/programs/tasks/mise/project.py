"""What mise's TOML files and folders of scripts define."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from parsers.machine import FILE, child
from parsers.model.files import Files
from parsers.programs.configuration import Table, folders_upwards, parse_toml, table_in, text_in, text_of, texts_in
from parsers.programs.tasks.recipes import Unreadable, read_table
from parsers.text import globbing
from parsers.text.braces import brace_choices

# Without `.toml`, the strongest first.
_CONFIG_STEMS = ("mise", ".mise", "mise/config", ".mise/config", ".config/mise", ".config/mise/config")
_FRAGMENTS = ".config/mise/conf.d"
_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")


class Task:
    def __init__(self, name: str, root: str, read_settings: Callable[[], Table]) -> None:
        self.name = name
        self.root = root  # of the project whose file defines it
        self._read_settings = read_settings

    @cached_property
    def settings(self) -> Table:
        """A script's settings are in its file, which is read only now."""
        return self._read_settings()


def _settings_of_script(files: Files, path: str) -> Table:
    text = text_of(files, path) or ""
    header = parse_toml(_comments(text, "MISE"))
    if header is None:
        raise Unreadable
    return header | {"usage": _comments(text, "USAGE"), "file": path}


def _settings_of_entry(entry: object) -> Table:
    return entry if isinstance(entry, dict) else {"run": entry}


def _comments(text: str, mark: str) -> str:
    return "\n".join(re.findall(rf"(?m)^(?:#|//) ?(?:{mark}|\[{mark}\]) (.*)", text))


class Folder:
    """A folder that may hold files of mise. A listing spares most folders a look for each of the many names."""

    def __init__(self, files: Files, path: str) -> None:
        self.files = files
        self.path = path
        entries = files.disk.entries(path)
        self._own_names = {name for name in entries if "mise" in name}
        if ".config" in entries and any("mise" in name for name in self._entries_of(".config")):
            self._own_names.add(".config")

    def config_files(self, environments: Sequence[str] = ()) -> list[str]:
        """The strongest first."""
        if not self._own_names:
            return []
        suffixes = [f".{name}" for name in reversed(environments)]
        endings = [*(f"{suffix}.local" for suffix in suffixes), ".local", *suffixes, ""]
        names = [f"{stem}{ending}.toml" for ending in endings for stem in _CONFIG_STEMS]
        if ".config" in self._own_names:
            fragments = sorted(self._entries_of(_FRAGMENTS), reverse=True)
            names += [f"{_FRAGMENTS}/{name}" for name in fragments if name.endswith(".toml")]
        return self._existing(names)

    def task_folders(self) -> list[str]:
        return self._existing(_TASK_FOLDERS)

    def _entries_of(self, name: str) -> dict[str, str]:
        return self.files.disk.entries(self.files.resolve(child(self.path, name)))

    def _existing(self, names: Sequence[str]) -> list[str]:
        paths = [child(self.path, name) for name in names if name.partition("/")[0] in self._own_names]
        return [path for path in paths if self.files.node(path).exists]


class Project:
    """All that the working folder and those above it define. The nearer one wins."""

    def __init__(self, files: Files, environments: Sequence[str]) -> None:
        self.files = files
        self.tasks: dict[str, Task] = {}
        self.configs: list[tuple[str, Table]] = []  # each with its project's root, the strongest first
        for folder in folders_upwards(files.cwd):
            self._read_folder(Folder(files, folder), environments)

    @property
    def variables(self) -> Table:
        return {name: value for _, config in reversed(self.configs) for name, value in table_in(config, "vars").items()}

    @property
    def default_folder(self) -> str:
        folders = (text_in(table_in(config, "task_config"), "dir") for _, config in self.configs)
        return next(filter(None, folders), "")

    def matching(self, pattern: str) -> list[Task]:
        if pattern in self.tasks:
            return [self.tasks[pattern]]
        tasks = self.tasks.values()
        choices = brace_choices(pattern)
        found = [task for task in tasks if any(globbing.matches(choice, task.name) for choice in choices)]
        found = found or [task for task in tasks if pattern in texts_in(task.settings, "alias")]
        if not found:
            raise Unreadable  # the task may be the user's own, or another project's in a monorepo
        return found

    def _read_folder(self, folder: Folder, environments: Sequence[str]) -> None:
        root = folder.path
        sources = []
        for path in folder.config_files(environments):
            config = read_table(self.files, path, parse_toml)
            self.configs.append((root, config))
            self._add(_tasks_in(table_in(config, "tasks"), root))
            sources += texts_in(table_in(config, "task_config"), "includes")
        for source in sources or folder.task_folders():
            self._add(self._tasks_from(self.files.resolve(posixpath.join(root, source)), root))

    def _add(self, tasks: Iterator[Task]) -> None:
        for task in tasks:
            self.tasks.setdefault(task.name, task)

    def _tasks_from(self, source: str, root: str) -> Iterator[Task]:
        if source.endswith(".toml") and self.files.node(source).exists:
            yield from _tasks_in(read_table(self.files, source, parse_toml), root)
        elif self.files.is_folder(source):
            for path, kind in self.files.disk.walk(source):
                if kind == FILE:
                    stem = posixpath.splitext(path.removeprefix(f"{source}/"))[0]
                    name = stem.replace("/", ":").removesuffix(":_default")
                    yield Task(name, root, partial(_settings_of_script, self.files, path))


def _tasks_in(table: Table, root: str) -> Iterator[Task]:
    for name, entry in table.items():
        yield Task(name, root, partial(_settings_of_entry, entry))
