"""Work out a justfile's variables and functions."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence

from parsers.model.call import Call
from parsers.programs.configuration import nearest_folder_with
from parsers.programs.tasks.dotenv import read_dotenv
from parsers.programs.tasks.just.expressions import Scope
from parsers.programs.tasks.just.justfile import Justfile
from parsers.programs.tasks.recipes import SH, Captures
from parsers.text import holes

_TEXT_FUNCTIONS: dict[str, Callable[..., str]] = {
    "join": posixpath.join,
    "clean": posixpath.normpath,
    "file_name": posixpath.basename,
    "parent_dir": posixpath.dirname,
    "file_stem": lambda path: posixpath.splitext(posixpath.basename(path))[0],
    "without_extension": lambda path: posixpath.splitext(path)[0],
    "extension": lambda path: posixpath.splitext(path)[1][1:],
    "replace": str.replace,
    "trim": str.strip,
    "trim_start": str.lstrip,
    "trim_end": str.rstrip,
    "trim_start_matches": lambda text, part: re.sub(rf"\A(?:{re.escape(part)})+", "", text),
    "trim_end_matches": lambda text, part: re.sub(rf"(?:{re.escape(part)})+\Z", "", text),
    "trim_start_match": str.removeprefix,
    "trim_end_match": str.removesuffix,
    "lowercase": str.lower,
    "uppercase": str.upper,
    "quote": lambda text: "'" + text.replace("'", "'\\''") + "'",
    "append": lambda suffix, text: " ".join(word + suffix for word in text.split()),
    "prepend": lambda prefix, text: " ".join(prefix + word for word in text.split()),
}


class Values:
    """The variables of one justfile. For a module, `parent` holds those of the file which declares it."""

    def __init__(self, call: Call, justfile: Justfile, folder: str, parent: Values | None = None) -> None:
        self._call = call
        self._world = call.world
        self._parent = parent
        self._known: dict[str, str] = {}
        self._captures = Captures(call)
        self.justfile = justfile
        self.folder = posixpath.join(folder, justfile.setting("working-directory"))
        self.shell: Sequence[str] = justfile.settings.get("shell") or SH
        self._root_path: str = parent._root_path if parent else justfile.path
        self._dotenv: dict[str, str] = (parent._dotenv if parent else {}) | self._read_dotenv()
        for code in justfile.commands:
            self._captures.start(self.shell, code, self.folder)

    def override(self, values: Mapping[str, str]) -> None:
        self._known |= values

    def scope(self, source: str, parameters: Mapping[str, str]) -> Scope:
        """For an expression in the file `source`, which may be an imported one."""
        return Scope(
            variable=lambda name: parameters[name] if name in parameters else self._variable(name),
            function=lambda name, arguments: self._function(name, arguments, source),
            output_of=self._output_of,
            world=self._world,
        )

    def environment_for(self, code: str) -> dict[str, str]:
        """An exported variable that holds a command's output is worked out only if the code mentions it."""
        environment = self._dotenv | (self._parent.environment_for(code) if self._parent else {})
        for name, variable in self.justfile.variables.items():
            if not (variable.is_exported or self.justfile.is_set("export")):
                continue
            if name in code or not variable.has_command:
                environment[name] = self._variable(name)
            elif name != "PATH":
                environment[name] = self._world.unknown(f"${name}")
        return environment

    def _read_dotenv(self) -> dict[str, str]:
        justfile, files = self.justfile, self._call.files.inside(self.folder)
        if not any(name.startswith("dotenv") and justfile.is_set(name) for name in justfile.settings):
            return {}
        name = justfile.setting("dotenv-filename") or ".env"
        path = justfile.setting("dotenv-path") or f"{nearest_folder_with(files, name) or '.'}/{name}"
        variables = read_dotenv(self._call, files.resolve(path))
        if justfile.is_set("dotenv-override"):
            return variables
        return {name: value for name, value in variables.items() if self._call.variable(name) is None}

    def _output_of(self, code: str) -> str:
        return self._captures.text(self.shell, code, self.folder)

    def _variable(self, name: str) -> str:
        if name not in self._known:
            self._known[name] = self._world.unknown(name)  # a constant, or one that is defined by itself
            if variable := self.justfile.variables.get(name):
                self._known[name] = self._world.nested(lambda: variable.expression(self.scope(variable.source, {})))
        return self._known[name]

    def _function(self, name: str, arguments: list[str], source: str) -> str:
        short_name = name.removesuffix("_native").replace("_directory", "_dir")
        value = None
        if not arguments:
            value = self._fact(short_name, source)
        elif holes.is_known("".join(arguments)):
            value = self._computed(short_name, arguments)
        return self._world.unknown(f"{name}(...)") if value is None else value

    def _fact(self, name: str, source: str) -> str | None:
        return {
            "justfile": self._root_path,
            "justfile_dir": posixpath.dirname(self._root_path),
            "module_file": self.justfile.path,
            "module_dir": posixpath.dirname(self.justfile.path),
            "source_file": source,
            "source_dir": posixpath.dirname(source),
            "invocation_dir": self._call.cwd,
            "home_dir": self._call.variable("HOME"),
            "just_executable": "just",
            "os": self._world.machine.platform,
            "os_family": "unix",
        }.get(name)

    def _computed(self, name: str, arguments: list[str]) -> str | None:
        first, *others = arguments
        if name in ("env", "env_var", "env_var_or_default"):
            value = self._dotenv.get(first, self._call.variable(first))
            return others[0] if value is None and others else value
        if name == "absolute_path":
            return posixpath.normpath(posixpath.join(self.folder, first))
        if name == "canonicalize":
            return self._call.files.inside(self.folder).resolve(first)
        if name == "shell" and not others:
            return self._output_of(first)
        try:
            return _TEXT_FUNCTIONS[name](*arguments) if name in _TEXT_FUNCTIONS else None
        except TypeError:
            return None  # just refuses a wrong number of arguments
