"""The expressions of a justfile. Each is parsed into a function that works out its text in a scope."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from parsers.model.answers import Answer
from parsers.model.world import World
from parsers.programs.tasks.recipes import Unreadable
from parsers.text import holes

STRING = r"""(?:'''.*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|```.*?```|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`)"""
_TOKEN = rf"(?s)#[^\n]*|[xf]?{STRING}|[A-Za-z_][\w-]*|:=|==|!=|=~|!~|&&|\|\||::|\S"
_INTERPOLATION = rf"(?s)\{{\{{\{{\{{|\{{\{{((?:{STRING}|[^'\"`])*?)\}}\}}"
_SHELL_VARIABLE = r"^~(?=/|$)|\$(?P<bare>\w+)|\$\{(?P<name>\w+)(?::-(?P<default>[^}]*))?\}"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}


class Scope:
    """What an expression needs from outside."""

    def __init__(
        self,
        variable: Callable[[str], str],
        function: Callable[[str, list[str]], str],
        output_of: Callable[[str], str],
        world: World,
    ) -> None:
        self.variable = variable
        self.function = function
        self.output_of = output_of
        self.world = world

    def one_of(self, what: str, *possible: Expression) -> str:
        """An unknown value. Each expression that may give it may also run a command."""
        for expression in possible:
            self.world.may_be_skipped(partial(expression, self))
        return self.world.unknown(what)


Expression = Callable[[Scope], str]


def is_string(token: str) -> bool:
    return token.startswith(("'", '"'))


def string_value(token: str) -> str:
    quote = token[0]
    if token.startswith(quote * 3) and len(token) >= 6:
        from textwrap import dedent

        text = dedent(token[3:-3].removeprefix("\n"))
    else:
        text = token[1:-1]
    if quote == '"':
        return re.sub(r"(?s)\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
    return text


def interpolated(text: str, scope: Scope) -> str:
    """With each `{{...}}` worked out. Four braces stand for two."""

    def value_of(found: re.Match[str]) -> str:
        return "{{" if found[1] is None else Tokens(found[1]).expression()(scope)

    return re.sub(_INTERPOLATION, value_of, text)


def _expanded_as_by_shell(text: str, scope: Scope) -> str:
    def value_of(found: re.Match[str]) -> str:
        name = found["bare"] or found["name"] or "HOME"
        return scope.function("env", [name] if found["default"] is None else [name, found["default"]])

    return re.sub(_SHELL_VARIABLE, value_of, text)


def _compare(left: str, operator: str, right: str) -> Answer:
    if not holes.is_known(left + right):
        return None
    if operator in ("==", "!="):
        return (left == right) == (operator == "==")
    from parsers.text.posix_regex import compile_safely

    regex = compile_safely(right)
    return None if regex is None else bool(regex.search(left)) == (operator == "=~")


class Tokens:
    def __init__(self, text: str) -> None:
        self.all: list[str] = [token for token in re.findall(_TOKEN, text) if not token.startswith("#")]
        self._pending = self.all[::-1]

    def peek(self) -> str:
        return self._pending[-1] if self._pending else ""

    def remaining(self) -> list[str]:
        return self._pending[::-1]

    def take(self) -> str:
        if not self._pending:
            raise Unreadable
        return self._pending.pop()

    def accept(self, *tokens: str) -> str:
        return self.take() if self._pending and self.peek() in tokens else ""

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise Unreadable

    def expression(self) -> Expression:
        left = self._joined()
        if not self.accept("&&", "||"):
            return left
        right = self.expression()
        return lambda scope: scope.one_of("a value in the justfile", left, right)

    def _joined(self) -> Expression:
        if self.accept("if"):
            return self._conditional()
        left: Expression = (lambda scope: "") if self.peek() == "/" else self.value()
        operator = self.accept("+", "/")
        if not operator:
            return left
        right = self._joined()
        joint = "/" if operator == "/" else ""
        return lambda scope: left(scope) + joint + right(scope)

    def _conditional(self) -> Expression:
        left, operator, right = self.expression(), self.take(), self.expression()
        then = self._block()
        self.expect("else")
        otherwise = self._conditional() if self.accept("if") else self._block()

        def chosen(scope: Scope) -> str:
            holds = _compare(left(scope), operator, right(scope))
            if holds is None:
                return scope.one_of("a condition in the justfile", then, otherwise)
            return then(scope) if holds else otherwise(scope)

        return chosen

    def _block(self) -> Expression:
        self.expect("{")
        inner = self.expression()
        self.expect("}")
        return inner

    def value(self) -> Expression:
        token = self.take()
        if token == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if token[0] == "`":
            return lambda scope: scope.output_of(string_value(token))
        if is_string(token):
            return lambda scope: string_value(token)
        if is_string(token[1:]):
            expand = interpolated if token[0] == "f" else _expanded_as_by_shell
            return lambda scope: expand(string_value(token[1:]), scope)
        if not re.match(r"\w", token):
            raise Unreadable
        if not self.accept("("):
            return lambda scope: scope.variable(token)
        arguments = self.until(")")
        return lambda scope: scope.function(token, [argument(scope) for argument in arguments])

    def until(self, closer: str) -> list[Expression]:
        items = []
        while not self.accept(closer):
            items.append(self.expression())
            self.accept(",")
        return items
