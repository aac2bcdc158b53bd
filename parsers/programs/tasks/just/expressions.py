"""The expressions of a justfile. Each is parsed into a function that works out its text in a scope."""

from __future__ import annotations

import re
from collections.abc import Callable

from parsers.programs.tasks.recipes import Unreadable
from parsers.text import holes

STRING = r"""(?:'''.*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|```.*?```|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`)"""
_TOKEN = rf"(?s)#[^\n]*|[xf]?{STRING}|[A-Za-z_][\w-]*|:=|==|!=|=~|!~|&&|\|\||::|\S"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}


class Scope:
    """What an expression needs from outside."""

    def __init__(
        self,
        variable: Callable[[str], str],
        function: Callable[[str, list[str]], str],
        output_of: Callable[[str], str],
        unknown: Callable[[str], str],
    ) -> None:
        self.variable = variable
        self.function = function
        self.output_of = output_of
        self.unknown = unknown


Expression = Callable[[Scope], str]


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


class Tokens:
    def __init__(self, text: str) -> None:
        self.all: list[str] = [token for token in re.findall(_TOKEN, text) if not token.startswith("#")]
        self._pending = self.all[::-1]

    def peek(self) -> str:
        return self._pending[-1] if self._pending else ""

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
        operator = self.accept("&&", "||")
        if not operator:
            return left
        right = self.expression()

        def logical(scope: Scope) -> str:
            first = left(scope)
            if not holes.is_known(first):
                return scope.unknown("a value in the justfile")
            return (first and right(scope)) if operator == "&&" else (first or right(scope))

        return logical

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
            one, other = left(scope), right(scope)
            if operator not in ("==", "!=") or not holes.is_known(one + other):
                return scope.unknown("a condition in the justfile")
            return then(scope) if (one == other) == (operator == "==") else otherwise(scope)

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
        if token[0] in "'\"":
            return lambda scope: string_value(token)
        if token[-1] in "'\"":  # a string that is expanded as by a shell, or formatted
            return lambda scope: scope.unknown(token)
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
