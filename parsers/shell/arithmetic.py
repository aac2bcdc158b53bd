"""The shell's arithmetic. A number that is not known is None."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import cache

from parsers.shell import elements, variables
from parsers.shell.state import Attribute
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding

Number = int | None
_TOKEN = re.compile(r"(?:[\w#]|[^\x00-\x7f])+|\*\*|<<=|>>=|\+\+|--|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|\S")
_ASSIGNMENTS = "= += -= *= /= %= &= |= ^= <<= >>=".split()


def _divide(a: int, b: int) -> int:
    """Towards zero."""
    quotient = abs(a) // abs(b)
    return quotient if (a < 0) == (b < 0) else -quotient


_BINARY: dict[str, Callable[[int, int], int]] = {
    "||": lambda a, b: bool(a or b), "&&": lambda a, b: bool(a and b),
    "|": operator.or_, "^": operator.xor, "&": operator.and_, "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
    "<<": lambda a, b: a << (b & 63), ">>": lambda a, b: a >> (b & 63),
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": _divide, "%": lambda a, b: a - b * _divide(a, b),
    "**": lambda a, b: pow(a, abs(b), 2**64),
}  # fmt: skip
_UNARY: dict[str, Callable[[int], int]] = {"+": operator.pos, "-": operator.neg, "!": operator.not_, "~": operator.inv}


def calculate(expander: Expanding, expression: str) -> Number:
    calculator = _Calculator(expander, _tokens(expression)[::-1])
    if not calculator.pending:
        return 0
    try:
        value = expander.world.nested(calculator.sequence)
    except _Incomplete:
        return None
    return None if calculator.pending else value


def _tokens(expression: str) -> list[str]:
    """A name and its subscript are one token."""
    tokens, position = [], 0
    while token := _TOKEN.search(expression, position):
        position = token.end()
        if token[0].isidentifier() and expression.startswith("[", position):
            position = _end_of_subscript(expression, position)
        tokens.append(expression[token.start() : position])
    return tokens


def _end_of_subscript(expression: str, start: int) -> int:
    depth = 0
    for bracket in re.compile(r"[][]").finditer(expression, start):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return bracket.end()
    return len(expression)


@cache
def _precedence(levels: tuple[str, ...]) -> dict[str, int]:
    return {symbol: level for level, symbols in enumerate(levels) for symbol in symbols.split()}


def _apply(symbol: str, left: Number, right: Number) -> Number:
    if left is None or right is None or (symbol in ("/", "%") and right == 0):
        return None
    return (int(_BINARY[symbol](left, right)) + 2**63) % 2**64 - 2**63


class _Incomplete(Exception):
    """The expression ends where an operand is due."""


class _Calculator:
    def __init__(self, expander: Expanding, pending: list[str]) -> None:
        self.expander = expander
        self.dialect = expander.evaluator.dialect
        self.precedence = _precedence(self.dialect.arithmetic_levels)
        self.pending = pending
        self.is_conditional = False  # within an operand that may be skipped

    def _take(self, *symbols: str) -> str | None:
        return self.pending.pop() if self.pending and self.pending[-1] in symbols else None

    def _next(self) -> str:
        if not self.pending:
            raise _Incomplete
        return self.pending.pop()

    def sequence(self) -> Number:
        value = self._assignment()
        while self._take(","):
            value = self._assignment()
        return value

    def _assignment(self) -> Number:
        if len(self.pending) < 2 or self.pending[-2] not in _ASSIGNMENTS:
            return self._choice()
        name, key = elements.locate(self.expander, self.pending.pop())
        symbol, value = self.pending.pop(), self._assignment()
        if symbol != "=":
            value = _apply(symbol[:-1], self._load(name, key), value)
        return self._store(name, key, value)

    def _choice(self) -> Number:
        condition = self._binary(0)
        if not self._take("?"):
            return condition
        self.is_conditional = True
        then = self.sequence()
        self._take(":")
        otherwise = self._assignment()
        if condition is None:
            return None
        return then if condition else otherwise

    def _binary(self, lowest: int) -> Number:
        left = self._unary()
        while self.pending and (level := self.precedence.get(self.pending[-1])) is not None and level >= lowest:
            symbol = self.pending.pop()
            if symbol in ("&&", "||"):
                self.is_conditional = True
            groups_to_the_right = symbol == "**"
            right = self._binary(level if groups_to_the_right else level + 1)
            if symbol in ("/", "%") and not right:
                self.expander.world.likely_failures += 1
            left = _apply(symbol, left, right)
        return left

    def _unary(self) -> Number:
        token = self._next()
        if token in ("++", "--"):
            name, key = elements.locate(self.expander, self._next())
            return self._store(name, key, _apply(token[0], self._load(name, key), 1))
        if token in _UNARY:
            value = self._unary()
            return None if value is None else int(_UNARY[token](value))
        if token == "(":
            value = self.sequence()
            return value if self._take(")") else None
        return self._constant(token) if token[0].isdigit() else self._variable(token)

    def _constant(self, token: str) -> Number:
        base, _, digits = token.rpartition("#")
        if token.startswith(("0x", "0X")):
            base = "16"
        elif not base:
            base = "8" if token[0] == "0" and self.dialect.reads_octal else "10"
        try:
            return int(digits, int(base))
        except ValueError:
            return None

    def _variable(self, token: str) -> Number:
        name, key = elements.locate(self.expander, token)
        value = self._load(name, key)
        if step := self._take("++", "--"):
            self._store(name, key, _apply(step[0], value, 1))
        return value

    def _load(self, name: str, key: str | None) -> Number:
        """A variable's text is an expression too."""
        if not name.isidentifier():
            return None
        value = self.expander.lookup(name) if key is None else elements.element(self.expander, name, key)
        text = variables.scalar(value) or ""
        return None if text == name else calculate(self.expander, text)

    def _store(self, name: str, key: str | None, value: Number) -> Number:
        expander = self.expander
        if self.dialect.declares_integers and key is None and expander.lookup(name) is None:
            variables.change_attributes(expander.world, expander.state, name, {Attribute.INTEGER}, set())
        is_sure = value is not None and not self.is_conditional
        expander.assign(name, str(value) if is_sure else holes.DIGITS, key)
        return value
