"""Run the recipes of one justfile."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.model.call import Call
from parsers.model.world import OK, Status, is_failure
from parsers.programs.runners.scripts import interpreter_of
from parsers.programs.tasks import recipes
from parsers.programs.tasks.just.expressions import STRING, Scope, Tokens
from parsers.programs.tasks.just.justfile import Dependency, Justfile, Recipe
from parsers.programs.tasks.recipes import Captures, Unreadable
from parsers.text import holes

_INTERPOLATION = rf"(?s)\{{\{{\{{\{{|\{{\{{((?:{STRING}|[^'\"`])*?)\}}\}}"
_TEXT_FUNCTIONS: dict[str, Callable[..., str]] = {
    "join": posixpath.join,
    "clean": posixpath.normpath,
    "file_name": posixpath.basename,
    "parent_directory": posixpath.dirname,
    "parent_dir": posixpath.dirname,
    "file_stem": lambda path: posixpath.splitext(posixpath.basename(path))[0],
    "without_extension": lambda path: posixpath.splitext(path)[0],
    "extension": lambda path: posixpath.splitext(path)[1][1:],
    "replace": str.replace,
    "trim": str.strip,
    "trim_start_match": str.removeprefix,
    "trim_end_match": str.removesuffix,
    "lowercase": str.lower,
    "uppercase": str.upper,
    "quote": lambda text: "'" + text.replace("'", "'\\''") + "'",
    "append": lambda suffix, text: " ".join(word + suffix for word in text.split()),
    "prepend": lambda prefix, text: " ".join(prefix + word for word in text.split()),
}


class Runner:
    def __init__(self, call: Call, justfile: Justfile, folder: str, overrides: dict[str, str]) -> None:
        self.call = call
        self.world = call.world
        self.justfile = justfile
        self.folder = posixpath.join(folder, *justfile.settings.get("working-directory", ())[:1])
        self.shell = justfile.settings.get("shell") or ["sh", "-c"]
        self.runs_dependencies = True
        self.is_confirmed = False
        self._values = dict(overrides)
        self._captures = Captures(call)
        self._done: set[tuple[str, ...]] = set()
        self._loads_variables = any(name.startswith("dotenv") and justfile.is_set(name) for name in justfile.settings)
        for code in justfile.commands:
            self._captures.start(self.shell, code, self.folder)

    def run(self, words: list[str]) -> Status:
        """Recipes, each followed by as many arguments as it takes."""
        words = words or [self.justfile.default_recipe()]
        status: Status = OK
        while words and not is_failure(status):
            name = self.justfile.aliases.get(words[0], words[0])
            module, _, inner = name.partition("::")
            if module in self.justfile.modules:
                return self._module(module).run([inner, *words[1:]] if inner else words[1:])
            if name not in self.justfile.recipes:
                raise Unreadable
            recipe = self.justfile.recipes[name]
            takes_rest = any(parameter.takes_rest for parameter in recipe.parameters)
            count = len(words) if takes_rest else len(recipe.parameters) + 1
            status = self._run_once(recipe, words[1:count])
            words = words[count:]
        return status

    def _module(self, name: str) -> Runner:
        justfile = self.justfile.module(name)
        runner = Runner(self.call, justfile, posixpath.dirname(justfile.path), {})
        runner.runs_dependencies, runner.is_confirmed = self.runs_dependencies, self.is_confirmed
        return runner

    def _run_once(self, recipe: Recipe, arguments: list[str]) -> Status:
        if (recipe.name, *arguments) in self._done:
            return OK
        self._done.add((recipe.name, *arguments))
        if "arg" in recipe.attributes:
            raise Unreadable  # its arguments may be options
        may_be_declined = "confirm" in recipe.attributes and not self.is_confirmed
        return self.world.under_condition(
            may_be_declined, lambda: self.world.nested(lambda: self._run_in_order(recipe, arguments))
        )

    def _run_in_order(self, recipe: Recipe, arguments: list[str]) -> Status:
        bound = self._bind(recipe, arguments)
        status = self._run_dependencies(recipe.before, bound)
        if not is_failure(status):
            status = self.world.reading_recipe(f"just {recipe.name}", lambda: self._run_body(recipe, arguments, bound))
        if not is_failure(status):
            self._run_dependencies(recipe.after, bound)
        return status

    def _bind(self, recipe: Recipe, arguments: list[str]) -> dict[str, str]:
        bound: dict[str, str] = {}
        for index, parameter in enumerate(recipe.parameters):
            if index < len(arguments):
                bound[parameter.name] = " ".join(arguments[index:]) if parameter.takes_rest else arguments[index]
            elif parameter.is_required:
                raise Unreadable
            else:
                bound[parameter.name] = parameter.default(self._scope(bound)) if parameter.default else ""
        return bound

    def _run_dependencies(self, dependencies: list[Dependency], bound: dict[str, str]) -> Status:
        if not self.runs_dependencies:
            return OK
        for dependency in dependencies:
            status = self.run([dependency.name, *(argument(self._scope(bound)) for argument in dependency.arguments)])
            if is_failure(status):
                return status
        return OK

    def _run_body(self, recipe: Recipe, arguments: list[str], bound: dict[str, str]) -> Status:
        cwd = self.call.cwd if "no-cd" in recipe.attributes else self.folder
        cwd = posixpath.join(cwd, *recipe.attributes.get("working-directory", ())[:1])
        text = "\n".join(recipe.body)
        environment = self._environment(recipe, bound, text)
        if not self.justfile.is_set("positional-arguments") and "positional-arguments" not in recipe.attributes:
            arguments = []
        if interpreter := self._interpreter(recipe, text):
            return recipes.run_as_file(self.call, interpreter, self._filled(text, bound), arguments, cwd, environment)
        status: Status = OK
        for line in re.sub(r"\\\n[ \t]*", "", text).split("\n"):
            code = re.sub(r"^(?:@-?|-@?)", "", line)
            if code.strip():
                argv = [*self.shell, self._filled(code, bound), recipe.name, *arguments]
                outcome = self.call.run(argv, cwd, environment)
                status = OK if "-" in line[: len(line) - len(code)] else outcome
            if is_failure(status):
                break
        return status

    def _interpreter(self, recipe: Recipe, text: str) -> list[str]:
        if "script" in recipe.attributes:
            return recipe.attributes["script"] or self.justfile.settings.get("script-interpreter") or ["sh", "-e"]
        return interpreter_of(text)

    def _environment(self, recipe: Recipe, bound: dict[str, str], text: str) -> dict[str, str]:
        """An exported variable is worked out only if the recipe mentions it."""
        environment = {}
        if self._loads_variables:
            environment = {name: self._inherited(name) or "" for name in re.findall(r"\$\{?([A-Za-z_]\w*)", text)}
        exports_all = self.justfile.is_set("export")
        for name in self.justfile.variables if exports_all else self.justfile.exported:
            if name in text:
                environment[name] = self._variable(name)
            elif name != "PATH":
                environment[name] = self.world.unknown(f"${name}")
        environment |= {p.name: bound[p.name] for p in recipe.parameters if p.is_exported or exports_all}
        if len(pair := recipe.attributes.get("env", [])) == 2:
            environment[pair[0]] = pair[1]
        return environment

    def _inherited(self, name: str) -> str | None:
        value = self.call.variable(name)
        if value is None and self._loads_variables:
            return self.world.unknown(f"${name}")  # `.env` may set it
        return value

    def _filled(self, text: str, bound: dict[str, str]) -> str:
        def value_of(found: re.Match[str]) -> str:
            return "{{" if found[1] is None else Tokens(found[1]).expression()(self._scope(bound))

        return re.sub(_INTERPOLATION, value_of, text)

    def _scope(self, bound: dict[str, str]) -> Scope:
        return Scope(
            variable=lambda name: bound[name] if name in bound else self._variable(name),
            function=self._function,
            output_of=lambda code: self._captures.text(self.shell, code, self.folder),
            unknown=self.world.unknown,
        )

    def _variable(self, name: str) -> str:
        if name not in self._values:
            self._values[name] = self.world.unknown(name)  # a constant, or one that is defined by itself
            if expression := self.justfile.variables.get(name):
                self._values[name] = self.world.nested(lambda: expression(self._scope({})))
        return self._values[name]

    def _function(self, name: str, arguments: list[str]) -> str:
        value = None
        if not arguments:
            value = self._fact(name.removesuffix("_native").replace("_directory", "_dir"))
        elif holes.is_known("".join(arguments)):
            value = self._computed(name, arguments)
        return self.world.unknown(f"{name}(...)") if value is None else value

    def _fact(self, name: str) -> str | None:
        folder = posixpath.dirname(self.justfile.path)
        return {
            "justfile": self.justfile.path,
            "justfile_dir": folder,
            "source_dir": folder,
            "invocation_dir": self.call.cwd,
            "home_dir": self.call.variable("HOME"),
            "just_executable": "just",
            "os": self.world.machine.platform.value,
            "os_family": "unix",
        }.get(name)

    def _computed(self, name: str, arguments: list[str]) -> str | None:
        first = arguments[0]
        if name in ("env", "env_var", "env_var_or_default"):
            value = self._inherited(first)
            return arguments[1] if value is None and arguments[1:] else value
        if name == "absolute_path":
            return posixpath.normpath(posixpath.join(self.folder, first))
        if name == "path_exists":
            exists = self.call.files.inside(self.folder).node(first).exists
            return None if exists is None else str(exists).lower()
        if name == "shell" and len(arguments) == 1:
            return self._captures.text(self.shell, first, self.folder)
        try:
            return _TEXT_FUNCTIONS[name](*arguments) if name in _TEXT_FUNCTIONS else None
        except TypeError:
            return None  # just refuses a wrong number of arguments
