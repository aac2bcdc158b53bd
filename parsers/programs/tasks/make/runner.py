"""Hand the lines of a recipe to the shell."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from parsers.model.world import OK, Status, is_failure
from parsers.programs.options import Options
from parsers.programs.tasks.make.expansion import Variable
from parsers.programs.tasks.make.makefile import Makefile
from parsers.programs.tasks.make.syntax import Origin, logical_lines
from parsers.programs.tasks.recipes import until_failure

_PREFIX = " \t@+-"
_STARTS_MAKE_OR_SCRIPT = r"\bmake\b|\.(?:sh|py|js)\b|\./"


class _Line:
    def __init__(self, written: str, expanded: str) -> None:
        self.code = expanded.lstrip(_PREFIX)
        prefix = expanded.removesuffix(self.code)
        self.ignores_failure = "-" in prefix
        self.is_recursive = "+" in prefix or "$(MAKE)" in written or "${MAKE}" in written  # run even in a dry run


class RecipeRunner:
    def __init__(self, makefile: Makefile, options: Options) -> None:
        self.makefile = makefile
        self.expander = makefile.expander
        self.call = makefile.expander.call
        self.options = options
        self.is_dry_run = options.has("-n", "-q", "-t")

    def run(self, recipe: list[str], automatic: Mapping[str, Variable]) -> Status:
        """Make expands the whole recipe before it runs the first line."""
        expanded = [self.expander.expand_with(automatic, line) for line in recipe]
        return until_failure(map(self._run_line, self._lines(recipe, expanded)))

    def _lines(self, recipe: list[str], expanded: list[str]) -> Iterator[_Line]:
        if self.makefile.has_target(".ONESHELL"):
            yield _Line("\n".join(recipe), "\n".join([*expanded[:1], *(text.lstrip(_PREFIX) for text in expanded[1:])]))
            return
        for written, text in zip(recipe, expanded, strict=True):
            prefix = text.removesuffix(text.lstrip(_PREFIX))  # the prefix holds for each line that a variable gives
            for line in logical_lines(text):
                yield _Line(written, prefix + line)

    def _run_line(self, line: _Line) -> Status:
        if not line.code or (self.is_dry_run and not line.is_recursive):
            return OK
        argv = [*self.expander.shell(), line.code]
        status = self.call.run(argv, self.expander.files.cwd, self._environment(line.code))
        ignores_failure = line.ignores_failure or self.options.has("-i") or self.makefile.has_target(".IGNORE")
        return OK if ignores_failure and is_failure(status) else status

    def _environment(self, code: str) -> dict[str, str]:
        environment = {}
        for name, variable in {**self.expander.variables, **self.expander.local}.items():
            if not self._is_exported(name, variable):
                continue
            if _is_worth_working_out(name, variable, code):
                environment[name] = self.expander.value_of(variable)
            elif name != "PATH":
                environment[name] = self.call.world.unknown(f"$({name})")
        level = self.call.variable("MAKELEVEL") or ""
        environment["MAKELEVEL"] = str(int(level) + 1) if re.fullmatch("[0-9]{1,9}", level) else "1"
        environment["MAKEFLAGS"] = self.expander.value("MAKEFLAGS")
        return environment

    def _is_exported(self, name: str, variable: Variable) -> bool:
        makefile = self.makefile
        if not name.isidentifier() or name == "SHELL":
            return False
        if makefile.exports_all or makefile.has_target(".EXPORT_ALL_VARIABLES") or name in makefile.exported:
            return True
        return variable.origin is Origin.COMMAND_LINE or self.call.variable(name) is not None


def _is_worth_working_out(name: str, variable: Variable, code: str) -> bool:
    """A makefile may export hundreds of variables, some of which take a walk or a query."""
    if name in code:
        return True
    if variable.exact or "$(shell" in variable.text:
        return False
    return "$" not in variable.text or re.search(_STARTS_MAKE_OR_SCRIPT, code) is not None
