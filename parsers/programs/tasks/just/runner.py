"""Run the recipes of one justfile."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from parsers.model.call import Call
from parsers.model.world import OK, Status, is_failure
from parsers.programs.options import Options
from parsers.programs.runners.scripts import interpreter_of
from parsers.programs.tasks.just.expressions import interpolated
from parsers.programs.tasks.just.recipe import Arguments, Dependency, Recipe
from parsers.programs.tasks.just.values import Values
from parsers.programs.tasks.recipes import Unreadable, run_as_file, until_failure


class Runner:
    def __init__(self, call: Call, values: Values, options: Options) -> None:
        self.call = call
        self.values = values
        self.options = options
        self.justfile = values.justfile
        self._modules: dict[str, Runner] = {}
        self._done: set[str] = set()

    def run(self, words: list[str]) -> Status:
        """Recipes, each followed by as many arguments as it takes."""
        words = words or [self.justfile.default_recipe()]
        status: Status = OK
        while words and not is_failure(status):
            runner, recipe, words = self._find(words)
            arguments, words = recipe.take_arguments(words)
            status = runner._run_once(recipe, arguments)
        return status

    def run_dependency(self, name: str, words: list[str]) -> Status:
        if self.options.has("--no-deps"):
            return OK
        runner, recipe, _ = self._find([name])
        return runner._run_once(recipe, recipe.in_order(words))

    def _find(self, words: list[str]) -> tuple[Runner, Recipe, list[str]]:
        """The recipe that the first words name, with the runner of its module and the words that are left."""
        name, *rest = words or [self.justfile.default_recipe()]
        name = self.justfile.aliases.get(name, name)
        module, _, inner = name.partition("::")
        if module in self.justfile.modules:
            return self.call.world.nested(lambda: self._module(module)._find([inner, *rest] if inner else rest))
        if name not in self.justfile.recipes:
            raise Unreadable
        return self, self.justfile.recipes[name], rest

    def _module(self, name: str) -> Runner:
        if name not in self._modules:
            justfile = self.justfile.module(name)
            values = Values(self.call, justfile, posixpath.dirname(justfile.path), parent=self.values)
            self._modules[name] = Runner(self.call, values, self.options)
        return self._modules[name]

    def _run_once(self, recipe: Recipe, arguments: Arguments) -> Status:
        key = f"{recipe.name} {arguments}"
        if key in self._done:
            return OK
        self._done.add(key)
        world = self.call.world
        may_be_declined = recipe.attributes.has("confirm") and not self.options.has("--yes")
        run = _RecipeRun(self, recipe, arguments)
        return world.under_condition(may_be_declined, partial(world.nested, run.with_dependencies))


class _RecipeRun:
    def __init__(self, runner: Runner, recipe: Recipe, arguments: Arguments) -> None:
        self.runner = runner
        self.call = runner.call
        self.recipe = recipe
        self.parameters: dict[str, str] = {}
        self.positional: list[str] = []
        self.scope = runner.values.scope(recipe.source, self.parameters)
        self._bind(arguments)

    def _bind(self, arguments: Arguments) -> None:
        """A default may use the parameters before it."""
        for parameter in self.recipe.parameters:
            words = arguments.get(parameter.name, [])
            if not words and parameter.is_required:
                raise Unreadable
            if not words and parameter.default:
                words = [parameter.default(self.scope)]
            self.parameters[parameter.name] = " ".join(words)
            if self._is_set("positional-arguments"):
                self.positional += words

    def _is_set(self, name: str) -> bool:
        return self.runner.justfile.is_set(name) or self.recipe.attributes.has(name)

    def with_dependencies(self) -> Status:
        status = until_failure(map(self._run_dependency, self.recipe.before))
        if not is_failure(status):
            status = self.call.world.reading_recipe(f"just {self.recipe.name}", self._run_body)
        if not is_failure(status):
            until_failure(map(self._run_dependency, self.recipe.after))
        return status

    def _run_dependency(self, dependency: Dependency) -> Status:
        return self.runner.run_dependency(dependency.name, [argument(self.scope) for argument in dependency.arguments])

    def _run_body(self) -> Status:
        text = self.recipe.body
        environment = self._environment()
        if interpreter := self._interpreter():
            code = interpolated(text, self.scope)
            return run_as_file(self.call, interpreter, code, self.positional, self._cwd(), environment)
        lines = re.sub(r"\\\n[ \t]*", "", text).split("\n")
        return until_failure(self._run_line(line, environment) for line in lines if line.strip())

    def _run_line(self, line: str, environment: dict[str, str]) -> Status:
        code = re.sub(r"^(?:@-?|-@?)", "", line)
        ignores_failure = "-" in line.removesuffix(code)
        argv = [*self.runner.values.shell, interpolated(code, self.scope), self.recipe.name, *self.positional]
        status = self.call.run(argv, self._cwd(), environment)
        return OK if ignores_failure else status

    def _cwd(self) -> str:
        folder = self.call.cwd if self._is_set("no-cd") else self.runner.values.folder
        return posixpath.join(folder, *self.recipe.attributes.arguments_of("working-directory"))

    def _interpreter(self) -> list[str]:
        """Empty for a recipe whose lines run one by one."""
        attributes = self.recipe.attributes
        if not attributes.has("script"):
            return interpreter_of(self.recipe.body)
        return attributes.arguments_of("script") or self.runner.justfile.settings.get(
            "script-interpreter", ["sh", "-e"]
        )

    def _environment(self) -> dict[str, str]:
        environment = self.runner.values.environment_for(self.recipe.body)
        for parameter in self.recipe.parameters:
            if parameter.is_exported or self._is_set("export"):
                environment[parameter.name] = self.parameters[parameter.name]
        for attribute in self.recipe.attributes.named("env"):
            if len(attribute.arguments) == 2:
                name, value = attribute.arguments
                environment[name] = value
        return environment
