"""Run mise's tasks, each after those that it depends on."""

from __future__ import annotations

import posixpath
from functools import partial

from parsers.model.call import Call, Environment
from parsers.model.world import OK, Status, is_failure
from parsers.programs.configuration import Table, items_in, table_in, text_in, text_of, texts_in
from parsers.programs.options import Options
from parsers.programs.runners.scripts import interpreter_of
from parsers.programs.tasks.mise import usage
from parsers.programs.tasks.mise.project import Project, Task
from parsers.programs.tasks.mise.values import Values
from parsers.programs.tasks.recipes import run_as_file, split_assignments, split_words, until_failure, with_arguments
from parsers.text import globbing

_SHELL = "sh -e -c"


class Runner:
    def __init__(self, call: Call, project: Project, options: Options) -> None:
        self.call = call
        self.project = project
        self.options = options
        self._done: set[str] = set()

    def run(self, words: list[str], variables: Table) -> Status:
        """A task's name or a pattern with its arguments, and the variables that another task hands it."""
        pattern, *arguments = words
        statuses = [self._run_once(task, arguments, variables) for task in self.project.matching(pattern)]
        return until_failure(statuses)  # tasks run side by side, so a failure keeps no other from starting

    def _run_once(self, task: Task, arguments: list[str], variables: Table) -> Status:
        key = f"{task.name} {arguments} {variables}"
        if key in self._done:
            return OK
        self._done.add(key)
        return self.call.world.nested(_TaskRun(self, task, arguments, variables).with_dependencies)


class _TaskRun:
    def __init__(self, runner: Runner, task: Task, arguments: list[str], variables: Table) -> None:
        self.runner = runner
        self.call = runner.call
        self.task = task
        self.label = f"mise run {task.name}"
        self.steps = items_in(task.settings, "run")
        self.values = Values(runner.call, runner.project)
        self.values.add_task(task.root, task.settings)
        self.values.add_environment(task.root, variables)
        parameters = usage.parameters_in_usage(text_in(task.settings, "usage"))
        parameters = parameters or usage.parameters_in_templates("\n".join(texts_in(task.settings, "run")))
        self.values.arguments = usage.bind(parameters, arguments)
        is_script = "file" in task.settings
        self.appended = arguments if is_script or not parameters else []
        folder = text_in(task.settings, "dir") or runner.project.default_folder
        self.cwd = posixpath.join(task.root, self.values.rendered(folder))

    def with_dependencies(self) -> Status:
        world = self.call.world
        status = self._run_dependencies("depends")
        if is_failure(status):
            return status
        may_be_skipped = "confirm" in self.task.settings or self._may_be_fresh()
        status = world.reading_recipe(self.label, partial(world.under_condition, may_be_skipped, self._run_body))
        self._run_dependencies("depends_post")
        return status

    def _run_dependencies(self, key: str) -> Status:
        if self.runner.options.has("--skip-deps"):
            return OK
        return until_failure(map(self._run_other_task, items_in(self.task.settings, key)))

    def _run_other_task(self, item: object) -> Status:
        """`"A=1 build --release"`, or `{ task = "build", args = ["--release"], env = { A = "1" } }`."""
        if isinstance(item, dict):
            words = [self.values.rendered(word) for word in texts_in(item, "task", "args")]
            variables = table_in(item, "env")
        else:
            variables, words = split_assignments(split_words(self.values.rendered(str(item))))
        return self.runner.run(words, variables) if words else OK

    def _may_be_fresh(self) -> bool:
        """With `sources`, a task is skipped while its outputs are newer."""
        if self.runner.options.has("-f") or "sources" not in self.task.settings:
            return False
        outputs = [path for path in texts_in(self.task.settings, "outputs") if not globbing.has_wildcards(path)]
        return not any(self.call.files.inside(self.cwd).node(path).exists is False for path in outputs)

    def _run_body(self) -> Status:
        if script := text_in(self.task.settings, "file"):
            path = posixpath.join(self.task.root, self.values.rendered(script))
            environment = self._environment(text_of(self.call.files, path) or "")
            return self.call.run([path, *self.appended], self.cwd, environment)
        return until_failure(map(self._run_step, range(len(self.steps))))

    def _run_step(self, index: int) -> Status:
        step = self.steps[index]
        if isinstance(step, dict):
            return until_failure(map(self._run_other_task, items_in(step, "tasks") or [step]))
        is_last = index == len(self.steps) - 1
        return self._run_code(str(step), self.appended if is_last else [])

    def _run_code(self, template: str, arguments: list[str]) -> Status:
        if "{%" in template:
            return self.call.opaque(self.label)
        code = self.values.rendered(template).lstrip()
        environment = self._environment(code)
        if interpreter := interpreter_of(code):
            return run_as_file(self.call, interpreter, code, arguments, self.cwd, environment)
        shell = self.runner.options.value("--shell") or text_in(self.task.settings, "shell") or _SHELL
        return self.call.run([*shell.split(), with_arguments(code, arguments)], self.cwd, environment)

    def _environment(self, code: str) -> Environment:
        return self.values.environment_for(code) | {
            "MISE_PROJECT_ROOT": self.task.root,
            "MISE_CONFIG_ROOT": self.task.root,
            "MISE_TASK_NAME": self.task.name,
            "MISE_ORIGINAL_CWD": self.runner.project.files.cwd,
        }
