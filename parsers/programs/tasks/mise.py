"""The tasks of mise, in its TOML files and in its folders of scripts."""

from __future__ import annotations

import posixpath
import re

from parsers.machine import FILE
from parsers.model.call import Call
from parsers.model.world import OK, UNDECIDED, Status, is_failure
from parsers.programs.options import Syntax
from parsers.programs.runners.scripts import interpreter_of
from parsers.programs.runners.wrappers import subcommand_wrapper
from parsers.programs.tasks import recipes
from parsers.programs.tasks.recipes import Unreadable, table_in, texts_in
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OPTIONS = Syntax(
    "-C|--cd= -E|--env= -j|--jobs= -o|--output= -s|--shell= -t|--tool= --timeout= -n|--dry-run -f|--force "
    "--skip-deps|--no-deps -h|--help",
    stops=True,
)
# The strongest first.
_CONFIG_FILES = (
    "mise.local.toml .mise.local.toml mise.toml .mise.toml mise/config.toml .mise/config.toml .config/mise.toml "
    ".config/mise/config.toml"
).split()
_TASK_FOLDERS = "mise-tasks .mise-tasks mise/tasks .mise/tasks .config/mise/tasks".split()
_OWN_COMMANDS = frozenset(
    """
    activate alias b backends bin-paths cache cfg completion config current deactivate doctor dr e edit en env exec fmt
    generate gen g help i implode install install-into latest link list lock ls ls-remote mcp outdated p plugins prepare
    prune registry remove reshim rm search self-update set settings sh shell shell-alias sync t tasks test-tool tool
    tool-alias tool-stub trust u uninstall unset unuse up upgrade use v version w watch where which x
    """.split()
)
_TAKES_ARGUMENTS = r"\{\{-?\s*(?:arg|option|flag)\("


class Task:
    def __init__(self, name: str, root: str, settings: dict[str, Any]) -> None:
        self.name = name
        self.root = root  # of the project whose file defines it
        self.settings = settings


class Project:
    """All that the files in the working folder and above it define. The nearer one wins."""

    def __init__(self, call: Call, cwd: str) -> None:
        self.call = call
        self.cwd = cwd
        self.tasks: dict[str, Task] = {}
        self.variables: dict[str, object] = {}
        self.environment: dict[str, object] = {}
        self.default_folder: str | None = None
        self.runs_dependencies = True
        self.is_forced = False
        self._done: set[tuple[str, ...]] = set()
        for folder in recipes.folders_upwards(cwd):
            for name in _CONFIG_FILES:
                if call.files.node(f"{folder}/{name}").exists:
                    self._read_config(folder, f"{folder}/{name}")
            for name in _TASK_FOLDERS:
                self._read_scripts(folder, f"{folder}/{name}")

    def _read_config(self, root: str, path: str) -> None:
        config = _toml(recipes.read_recipes(self.call.files, path))
        self.variables = table_in(config, "vars") | self.variables
        self.environment = table_in(config, "env") | self.environment
        self.default_folder = self.default_folder or table_in(config, "task_config").get("dir")
        self._add_tasks(root, table_in(config, "tasks"))
        for included in texts_in(table_in(config, "task_config").get("includes")):
            if included.endswith(".toml"):
                self._add_tasks(root, _toml(recipes.read_recipes(self.call.files.inside(root), included)))
            else:
                self._read_scripts(root, posixpath.join(root, included))

    def _add_tasks(self, root: str, tasks: dict[str, Any]) -> None:
        for name, task in tasks.items():
            self.tasks.setdefault(name, Task(name, root, task if isinstance(task, dict) else {"run": task}))

    def _read_scripts(self, root: str, folder: str) -> None:
        files = self.call.files
        if not files.is_folder(folder):
            return
        folder = files.resolve(folder)
        for path, kind in files.disk.walk(folder):
            if kind == FILE:
                name = posixpath.splitext(path[len(folder) + 1 :])[0].replace("/", ":").removesuffix(":_default")
                header = re.findall(r"(?m)^(?:#|//) ?(?:MISE|\[MISE\]) (.*)", files.read(path) or "")
                self.tasks.setdefault(name, Task(name, root, _toml("\n".join(header)) | {"file": path}))

    def matching(self, pattern: str) -> list[Task]:
        if pattern in self.tasks:
            return [self.tasks[pattern]]
        found = [task for task in self.tasks.values() if pattern in texts_in(task.settings.get("alias"))]
        found = found or [task for task in self.tasks.values() if globbing.matches(pattern, task.name)]
        if not found:
            raise Unreadable  # it may be one of the user's own, or of another project in a monorepo
        return found

    def run(self, words: list[str]) -> Status:
        """A task's name or a pattern, and its arguments."""
        statuses = []
        for task in self.matching(words[0]):
            if (task.name, *words[1:]) not in self._done:
                self._done.add((task.name, *words[1:]))
                statuses.append(self.call.world.nested(lambda: self._run_in_order(task, words[1:])))  # noqa: B023
        return next(filter(is_failure, statuses), UNDECIDED)

    def _run_in_order(self, task: Task, arguments: list[str]) -> Status:
        world = self.call.world
        if self.runs_dependencies and is_failure(status := self._run_others(task, task.settings.get("depends"))):
            return status
        is_undecided = "confirm" in task.settings or self._may_be_fresh(task)
        status = world.reading_recipe(
            f"mise run {task.name}",
            lambda: world.under_condition(is_undecided, lambda: self._run_body(task, arguments)),
        )
        if self.runs_dependencies:
            self._run_others(task, task.settings.get("depends_post"))
        return status

    def _run_others(self, task: Task, listed: object) -> Status:
        for item in listed if isinstance(listed, list) else texts_in(listed):
            if isinstance(item, dict):
                words = texts_in(item.get("task")) + texts_in(item.get("args"))
            else:
                words = " ".join(texts_in(item)).split()
            if words and is_failure(status := self.run([self._rendered(task, word) for word in words])):
                return status
        return OK

    def _may_be_fresh(self, task: Task) -> bool:
        """With `sources`, a task is skipped while its outputs are newer."""
        if self.is_forced or "sources" not in task.settings:
            return False
        outputs = [path for path in texts_in(task.settings.get("outputs")) if not globbing.has_wildcards(path)]
        return not any(self.call.files.inside(task.root).node(path).exists is False for path in outputs)

    def _run_body(self, task: Task, arguments: list[str]) -> Status:
        folder = "".join(texts_in(task.settings.get("dir") or self.default_folder))
        cwd = posixpath.join(task.root, self._rendered(task, folder))
        if path := "".join(texts_in(task.settings.get("file"))):
            path = posixpath.join(task.root, self._rendered(task, path))
            return self.call.run([path, *arguments], cwd, self._environment(task, self.call.files.read(path) or ""))
        run = task.settings.get("run")
        steps = run if isinstance(run, list) else texts_in(run)
        status: Status = OK
        for number, step in enumerate(steps, start=1):
            if isinstance(step, str):
                status = self._run_code(task, step, arguments if number == len(steps) else [], cwd)
            elif isinstance(step, dict):
                status = self._run_others(task, step.get("tasks", [step]))
            if is_failure(status):
                break
        return status

    def _run_code(self, task: Task, code: str, arguments: list[str], cwd: str) -> Status:
        if "{%" in code:
            return self.call.opaque(f"mise run {task.name}")
        if "usage" in task.settings or re.search(_TAKES_ARGUMENTS, code):
            arguments = []
        environment = self._environment(task, code)
        code = self._rendered(task, code).lstrip()
        if interpreter := interpreter_of(code):
            return recipes.run_as_file(self.call, interpreter, code, arguments, cwd, environment)
        shell = "".join(texts_in(task.settings.get("shell"))).split() or ["sh", "-e", "-c"]
        return self.call.run([*shell, recipes.with_arguments(code, arguments)], cwd, environment)

    def _environment(self, task: Task, code: str) -> dict[str, str]:
        unknown = self.call.world.unknown
        settings = self.environment | table_in(task.settings, "env")
        # `_` loads variables from elsewhere, and a usage text makes some from the arguments.
        unseen = r"\$\{?(\w+)" if "_" in settings else r"\$\{?(usage_\w+)"
        environment = {name: unknown(f"${name}") for name in re.findall(unseen, code)}
        for name, value in settings.items():
            environment[name] = self._value(task, value)
        roots = dict.fromkeys(("MISE_PROJECT_ROOT", "MISE_CONFIG_ROOT"), task.root)
        return environment | roots | {"MISE_TASK_NAME": task.name, "MISE_ORIGINAL_CWD": self.cwd}

    def _value(self, task: Task, value: object) -> str:
        if isinstance(value, str):
            return self.call.world.nested(lambda: self._rendered(task, value))
        return str(value) if type(value) is int else self.call.world.unknown("a setting of mise")

    def _rendered(self, task: Task, text: str) -> str:
        """A template that does more than name a value is unknown."""

        def value_of(found: re.Match[str]) -> str:
            name = found[1].strip()
            table, _, key = name.partition(".")
            environment = self.environment | table_in(task.settings, "env")
            variables = self.variables | table_in(task.settings, "vars")
            if name in ("config_root", "cwd"):
                return task.root if name == "config_root" else self.cwd
            if table == "vars" and key in variables:
                return self._value(task, variables[key])
            if table == "env" and key in environment and environment[key] != text:
                return self._value(task, environment[key])
            inherited = self.call.variable(key) if table == "env" else None
            return inherited or self.call.world.unknown(found[0])

        return re.sub(r"(?s)\{\{(.*?)\}\}", value_of, text)


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise Unreadable from error


def mise(call: Call) -> Status:
    options = _OPTIONS.scan(call.arguments)
    words = options.operands
    if words[:2] in (["tasks", "run"], ["task", "run"]):
        words = words[1:]
    if words[:1] in (["run"], ["r"]):
        later = _OPTIONS.scan(words[1:])
        options.found += later.found
        words = later.operands or ["default"]
    elif not words or words[0] in _OWN_COMMANDS:
        return subcommand_wrapper(call)
    if options.has("-n", "-h"):
        return UNDECIDED
    if options.has("-E", "-s") or call.variable("MISE_ENV") or not holes.is_known(words[0]):
        return call.opaque("mise run")

    def run_tasks() -> Status:
        project = Project(call, call.files.resolve(options.value("-C") or "."))
        project.runs_dependencies = not options.has("--skip-deps")
        project.is_forced = options.has("-f")
        statuses = [project.run(task) for task in _separate_tasks(words) if task]
        return next(filter(is_failure, statuses), UNDECIDED)

    return recipes.follow(call, "mise run", run_tasks)


def _separate_tasks(words: list[str]) -> list[list[str]]:
    tasks: list[list[str]] = [[]]
    for word in words:
        if word == ":::":
            tasks.append([])
        elif word != "--":
            tasks[-1].append(word)
    return tasks
