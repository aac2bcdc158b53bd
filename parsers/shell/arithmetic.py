"""Bash arithmetic. A number that is not known is None."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from parsers.model.world import World
from parsers.shell import variables
from parsers.shell.state import State
from parsers.text import holes

Number = int | None
_TOKEN = r"[\w#\U0010e000-\U0010ffff]+(?:\[[^\]]*\])?|\*\*|<<=|>>=|\+\+|--|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|\S"
_LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %", "**"]
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}
_ASSIGNMENTS = "= += -= *= /= %= &= |= ^= <<= >>=".split()


def _divide(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_BINARY: dict[str, Callable[[int, int], int]] = {
    "||": lambda a, b: bool(a or b), "&&": lambda a, b: bool(a and b),
    "|": operator.or_, "^": operator.xor, "&": operator.and_, "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
    "<<": lambda a, b: a << (b & 63), ">>": lambda a, b: a >> (b & 63),
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": _divide, "%": lambda a, b: a - b * _divide(a, b),
    "**": lambda a, b: pow(a, abs(b), 2**64),
}  # fmt: skip


def calculate(world: World, state: State, expression: str) -> Number:
    calculator = _Calculator(world, state, re.findall(_TOKEN, expression)[::-1])
    if not calculator.pending:
        return 0
    try:
        value = world.nested(calculator.sequence)
    except IndexError:
        return None
    return None if calculator.pending else value


def as_text(number: Number) -> str:
    return holes.DIGITS if number is None else str(number)


def _apply(symbol: str, left: Number, right: Number) -> Number:
    if left is None or right is None or (symbol in "/%" and right == 0):
        return None
    return (int(_BINARY[symbol](left, right)) + 2**63) % 2**64 - 2**63


class _Calculator:
    def __init__(self, world: World, state: State, pending: list[str]) -> None:
        self.world = world
        self.state = state
        self.pending = pending
        self.is_conditional = False  # within an operand that may be skipped

    def _take(self, *symbols: str) -> str:
        return self.pending.pop() if self.pending and self.pending[-1] in symbols else ""

    def sequence(self) -> Number:
        value = self._assignment()
        while self._take(","):
            value = self._assignment()
        return value

    def _assignment(self) -> Number:
        if len(self.pending) > 1 and self.pending[-2] in _ASSIGNMENTS:
            name, symbol = self.pending.pop(), self.pending.pop()
            value = self._assignment()
            return self._store(name, value if symbol == "=" else _apply(symbol[:-1], self._load(name), value))
        condition = self._binary(0)
        if not self._take("?"):
            return condition
        self.is_conditional = True
        then, _, otherwise = self.sequence(), self._take(":"), self._assignment()
        return None if condition is None else then if condition else otherwise

    def _binary(self, lowest: int) -> Number:
        left = self._unary()
        while self.pending and (level := _PRECEDENCE.get(self.pending[-1], -1)) >= lowest:
            symbol = self.pending.pop()
            self.is_conditional |= symbol in ("&&", "||")
            left = _apply(symbol, left, self._binary(level + (symbol != "**")))
        return left

    def _unary(self) -> Number:
        token = self.pending.pop()
        if token in ("++", "--"):
            name = self.pending.pop()
            return self._store(name, _apply(token[0], self._load(name), 1))
        if token in ("+", "-", "!", "~"):
            value = self._unary()
            return None if value is None else {"+": value, "-": -value, "!": int(not value), "~": ~value}[token]
        if token == "(":
            value = self.sequence()
            return value if self._take(")") else None
        value = self._load(token)
        if step := self._take("++", "--"):
            self._store(token, _apply(step[0], value, 1))
        return value

    def _load(self, token: str) -> Number:
        if token[0].isdigit():
            base, _, digits = token.rpartition("#")
            try:
                return int(
                    digits, int(base) if base else 16 if token[:2] in ("0x", "0X") else 8 if token[0] == "0" else 10
                )
            except ValueError:
                return None
        name, _, index = token.removesuffix("]").partition("[")
        if not name.isidentifier():
            return None
        value = variables.lookup(self.world, self.state, name)
        if index:
            key = calculate(self.world, self.state, index)
            return calculate(self.world, self.state, value.get(str(key), "?")) if isinstance(value, dict) else None
        text = variables.scalar(value) or ""
        return calculate(self.world, self.state, text) if holes.is_known(text) and text != name else None

    def _store(self, token: str, value: Number) -> Number:
        name, _, index = token.partition("[")
        stored = as_text(None if self.is_conditional or index else value)
        variables.assign(self.world, self.state, name, {holes.DIGITS: stored} if index else stored)
        return value
