"""Read code that is only a row of known calls, on paths that it spells out. Any other token refuses the whole."""

from __future__ import annotations

import re

from parsers.inline.one_liners.calls import Handle, NotPlain, Perl, Plan, Ruby, Value
from parsers.model.call import Call

# To Perl, an apostrophe after a name continues that name, as `::` does.
_STRING = r"""(?<!\w)'[^'\\]*'|"(?:[^"\\$@#]|\\[nt]|\$(?:!|\w++)(?![-\[{]|::|'\w))*\""""
_LITERAL = r"""'[^']*'|"[^"\\$]*\""""
_ENDS = (";", "}", ")", ",", "or", "")  # of a call's arguments


def apply_plain_calls(call: Call, language: str, code: str) -> bool:
    """Record the changes, any of which may fail. False, with nothing recorded, if the code is more than plain calls."""
    plan = Plan(call, Perl() if language == "Perl" else Ruby())
    try:
        _Reader(plan, code).statements(until="")
    except NotPlain:
        return False
    for change in plan.changes:
        call.world.may_fail(change)
    return True


class _Reader:
    def __init__(self, plan: Plan, code: str) -> None:
        self._plan = plan
        self._library = library = plan.library
        word = rf"\$?\w+(?:(?:::|{re.escape(library.arrow)})\w+\??)*"
        tokens = re.findall(rf"(?a){library.loading}|{_STRING}|{word}|{library.own_tokens}|\S", code)
        self._tokens = [";" if token == "\n" else token for token in reversed(tokens)]
        self._variables: dict[str, Value] = {}

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[-1 - ahead] if ahead < len(self._tokens) else ""

    def _next(self) -> str:
        if not self._tokens:
            raise NotPlain
        return self._tokens.pop()

    def _takes(self, token: str) -> bool:
        return self._peek() == token and bool(self._next())

    def _expect(self, token: str) -> None:
        if self._next() != token:
            raise NotPlain

    def _bind(self, name: str, value: Value) -> None:
        """A name is given a value only once, so no use of it can see another."""
        if name in self._variables or not re.fullmatch(self._library.variable, name):
            raise NotPlain
        self._variables[name] = value

    def statements(self, until: str) -> None:
        while self._peek() != until:
            if not self._takes(";"):
                self._statement()
                if self._peek() != until:
                    self._expect(";")

    def _statement(self) -> None:
        if re.fullmatch(self._library.loading, self._peek()):
            self._next()
        elif self._peek(1) == "=" or self._takes("my"):
            self._assignment()
        else:
            self._value()
        if self._peek(1) == "die" and self._takes("or"):
            self._value()

    def _assignment(self) -> None:
        """Perl's `tempfile` gives a handle and a path to a list of two, and only the handle to one name."""
        names = [self._next()]
        if names == ["("]:
            names = [self._next()]
            self._expect(",")
            names.append(self._next())
            self._expect(")")
        self._expect("=")
        value = self._value()
        values = value if isinstance(value, tuple) else (value,)
        if len(values) < len(names):
            raise NotPlain
        for name, item in zip(names, values, strict=False):
            self._bind(name, item)

    def _value(self) -> Value:
        token = self._next()
        if re.fullmatch(_STRING, token) or token.isdigit():
            return token[1:-1] if re.fullmatch(_LITERAL, token) else None
        if token in self._variables:
            return self._variables[token]
        if token == "my":  # as in `open my $file`
            self._bind(self._next(), None)
            return None
        if re.fullmatch(self._library.bare_word, token):
            return token
        owner, _, method = token.partition(self._library.arrow)
        if isinstance(handle := self._variables.get(owner), Handle):
            return self._plan.call(f".{method}", [handle, *self._arguments(token)])
        return self._with_block(self._plan.call(token, self._arguments(token)))

    def _arguments(self, name: str) -> list[Value]:
        is_enclosed, arguments = self._takes("("), []
        if self._peek() not in (*_ENDS, "{"):
            arguments.append(self._value())
            if name in self._library.take_handle_first and self._peek() not in _ENDS:
                arguments.append(self._value())
            while self._takes(",") or self._takes("=>"):  # a call before `=>` is refused, since Perl quotes it
                arguments.append(self._value())
        if is_enclosed:
            self._expect(")")
        return arguments

    def _with_block(self, value: Value) -> Value:
        """Ruby's `{ |name| ... }`, after a call that hands it what was opened or made."""
        if self._peek(1) != "|" or value is None or not self._takes("{"):
            return value
        outer = dict(self._variables)
        self._expect("|")
        self._bind(self._next(), value)
        self._expect("|")
        self.statements(until="}")
        self._expect("}")
        self._variables = outer
        return None
