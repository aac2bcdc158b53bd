"""The arguments that a task declares: in a usage text, or by `arg()`, `option()` and `flag()` in its templates."""

from __future__ import annotations

import re

from parsers.programs.options import Options, Syntax
from parsers.programs.tasks.recipes import Unreadable, quoted

_USAGE_ITEM = r'(?ms)^\s*(arg|flag)\s+"([^"]*)"(.*?)(?=^\s*(?:arg|flag)\s+"|\Z)'
_NOT_FOLLOWED = r"(?m)^\s*cmd\s|\b(?:env|count|negate)="
TEMPLATE_CALL = r"""(?P<kind>arg|option|flag)\(\s*name\s*=\s*["'](?P<name>[\w-]+)["'](?P<settings>[^)]*)\)"""


class Parameter:
    def __init__(self, name: str, option: str, settings: str) -> None:
        default = re.search(r"""\bdefault[=\s]+(?:"([^"]*)"|'([^']*)'|#?([\w.]+))""", settings)
        self.name = name.replace("-", "_")
        self.option = option  # as a `Syntax` takes it; empty for an operand
        self.default = "".join(default.groups("")) if default else None
        self.takes_many = re.search(r"\bvar\s*=\s*#?true", settings) is not None


def parameters_in_usage(usage: str) -> list[Parameter]:
    if re.search(_NOT_FOLLOWED, usage):
        raise Unreadable
    items = re.findall(_USAGE_ITEM, usage)
    return [_flag(text, settings) if kind == "flag" else _operand(text, settings) for kind, text, settings in items]


def _operand(text: str, settings: str) -> Parameter:
    parameter = Parameter(text.strip("<>[].…"), "", settings)
    parameter.takes_many |= "..." in text or "…" in text
    return parameter


def _flag(text: str, settings: str) -> Parameter:
    """Such as `-o --out <folder>`. It goes by its long spelling."""
    spellings = re.findall(r"(?<![\w<-])--?[\w-]+", text)
    if not spellings:
        raise Unreadable
    option = "|".join(spellings)
    return Parameter(max(spellings, key=len).lstrip("-"), f"{option}=" if "<" in text else option, settings)


def parameters_in_templates(code: str) -> list[Parameter]:
    parameters: dict[str, Parameter] = {}
    for kind, name, settings in re.findall(r"\{\{-?\s*" + TEMPLATE_CALL, code):
        option = {"arg": "", "option": f"--{name}=", "flag": f"--{name}"}[kind]
        parameters.setdefault(name, Parameter(name, option, settings))
    return list(parameters.values())


def bind(parameters: list[Parameter], arguments: list[str]) -> dict[str, str]:
    """The value of each parameter that has one."""
    options = Syntax(" ".join(parameter.option for parameter in parameters)).scan(arguments)
    operands = list(options.operands)
    values = {}
    for parameter in parameters:
        words = _given_to_option(parameter, options) if parameter.option else _take_operands(parameter, operands)
        if words:
            values[parameter.name] = quoted(words) if parameter.takes_many else words[-1]
        elif parameter.default is not None:
            values[parameter.name] = parameter.default
    return values


def _given_to_option(parameter: Parameter, options: Options) -> list[str]:
    spelling = parameter.option.rstrip("=").partition("|")[0]
    if not options.has(spelling):
        return []
    return options.values(spelling) or ["true"]


def _take_operands(parameter: Parameter, operands: list[str]) -> list[str]:
    taken = operands[:] if parameter.takes_many else operands[:1]
    del operands[: len(taken)]
    return taken
