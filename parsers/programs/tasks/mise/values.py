"""The variables that mise sets, and the `{{...}}` templates that use them."""

from __future__ import annotations

import posixpath
import re

from parsers.model.call import Call
from parsers.programs.configuration import Table, items_in, table_in, text_in
from parsers.programs.tasks.dotenv import read_dotenv
from parsers.programs.tasks.mise.project import Project
from parsers.programs.tasks.mise.usage import TEMPLATE_CALL
from parsers.programs.tasks.recipes import quoted

_DIRECTIVES = "_"  # the key of an `env` table under which it loads variables from elsewhere
_FOLLOWED_DIRECTIVES = {"file", "path", "python"}


class Values:
    """What the project sets, and then a task."""

    def __init__(self, call: Call, project: Project) -> None:
        self._call = call
        self._cwd = project.files.cwd
        self._root = self._cwd  # of the file that was added last
        self._variables = project.variables
        self._environment: dict[str, str | None] = {}
        self._may_lack_variables = False
        self.arguments: dict[str, str] = {}  # the task's, by the names that it declares
        for root, config in reversed(project.configs):
            self.add_environment(root, table_in(config, "env"))

    def add_task(self, root: str, settings: Table) -> None:
        self._variables |= table_in(settings, "vars")
        self.add_environment(root, table_in(settings, "env"))

    def add_environment(self, root: str, table: Table) -> None:
        self._root = root
        for name, value in table.items():
            if name == _DIRECTIVES:
                self._load(table_in(table, _DIRECTIVES))
            else:
                self._environment[name] = None if value is False else self._text_of(value)

    def environment_for(self, code: str) -> dict[str, str | None]:
        """Where a script or a plugin may set any variable, those that the code mentions are unknown."""
        mentioned = re.findall(r"\$\{?([A-Za-z_]\w*)", code) if self._may_lack_variables else []
        unknown = {name: self._call.world.unknown(f"${name}") for name in mentioned}
        return unknown | self._environment | {f"usage_{name}": value for name, value in self.arguments.items()}

    def rendered(self, text: str) -> str:
        """A template that does more than name a value is unknown."""

        def filled(template: re.Match[str]) -> str:
            value = self._named(template[1].strip("- "))
            return self._call.world.unknown(template[0]) if value is None else value

        return re.sub(r"(?s)\{\{(.*?)\}\}", filled, text)

    def _named(self, expression: str) -> str | None:
        table, _, key = expression.partition(".")
        if table == "vars" and key in self._variables:
            return self._text_of(self._variables[key])
        if table == "env":
            return self._environment.get(key, self._call.variable(key))
        if table == "usage":
            return self.arguments.get(key)
        if call := re.fullmatch(TEMPLATE_CALL, expression):
            return self._argument(call["name"].replace("-", "_"), is_quoted="var" not in call["settings"])
        return {"config_root": self._root, "cwd": self._cwd}.get(expression)

    def _argument(self, name: str, is_quoted: bool) -> str | None:
        value = self.arguments.get(name)
        return quoted([value]) if value and is_quoted else value

    def _load(self, directives: Table) -> None:
        self._may_lack_variables |= not _FOLLOWED_DIRECTIVES.issuperset(directives)
        for item in items_in(directives, "file"):
            path = self.rendered(text_in(item, "path") if isinstance(item, dict) else str(item))
            if path.endswith((".json", ".yaml", ".toml")):
                self._may_lack_variables = True
            else:
                self._environment |= read_dotenv(self._call, posixpath.join(self._root, path))

    def _text_of(self, value: object) -> str:
        if isinstance(value, dict):
            value = value.get("value")
        if isinstance(value, str):
            return self._call.world.nested(lambda: self.rendered(value))
        return str(value).lower() if isinstance(value, int) else self._call.world.unknown("a setting of mise")
