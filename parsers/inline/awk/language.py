"""awk: where `print` is redirected to, and the commands that it runs.

A variable stands for every value that is assigned to it anywhere. An expression that is more than strings, fields and
variables joined together is unknown.
"""

from __future__ import annotations

import re
from itertools import islice, product

from parsers.inline.awk.tokens import Kind, Tokens, is_enclosed, mark, scan, split_at_commas, split_operands, until_end
from parsers.model.call import Call
from parsers.text import holes
from parsers.text.escapes import decode_escapes

MOST_LINES = 500
MOST_VALUES = 2000
_STATEMENT_ENDS = (";", "\n")
_REDIRECTIONS = (">", ">>", "|")
_RESHAPES_FIELDS = r"[FR]S|sub|getline|\$\w+\s*=[^=]"


def run_awk(call: Call, code: str, settings: dict[str, str], paths: list[str], separator: str | None) -> None:
    if re.search(r"[>|]|system", code):
        _Awk(call, code, settings, paths, separator).run()


class _Awk:
    def __init__(
        self, call: Call, code: str, settings: dict[str, str], paths: list[str], separator: str | None
    ) -> None:
        self._call = call
        self._tokens = list(scan(code))
        self._paths = paths
        self._separator = separator
        has_own_separators = len(separator or "") > 1 or "FS" in settings or "RS" in settings
        self._has_plain_fields = not has_own_separators and not re.search(_RESHAPES_FIELDS, code)
        self._given = {name: [value] for name, value in settings.items()}
        if paths:
            self._given["FILENAME"] = paths
        self._resolving: set[str] = set()

    def run(self) -> None:
        tokens = self._tokens
        for index, (kind, text) in enumerate(tokens):
            if kind is not Kind.WORD:
                continue
            if text == "system":
                self._run_commands(until_end(tokens[index + 2 :], ()))
            elif text == "getline" and index > 1 and tokens[index - 1] == mark("|"):
                self._run_commands([tokens[index - 2]])
            elif text in ("print", "printf"):
                self._print(tokens[index + 1 :])

    def _print(self, following: Tokens) -> None:
        rest = following[len(until_end(following, _STATEMENT_ENDS + _REDIRECTIONS)) :]
        if rest[:1] == [mark("|")]:
            self._run_commands(until_end(rest[1:], _STATEMENT_ENDS))
        elif rest[:1] in ([mark(">")], [mark(">>")]):
            for path in self._values(until_end(rest[1:], _STATEMENT_ENDS)):
                self._call.files.write(path)

    def _run_commands(self, expression: Tokens) -> None:
        for code in self._values(expression):
            self._call.run_shell(code)

    def _values(self, tokens: Tokens) -> list[str]:
        """Every string that the expression may give."""
        tokens = [token for token in tokens if token != mark("\n")]
        if len(parts := split_at_commas(tokens)) != 1:
            return [value for part in parts for value in self._values(part)]
        if len(parts := split_operands(tokens)) > 1:
            return self._joined([self._values(part) for part in parts])
        if is_enclosed(tokens):
            return self._values(tokens[1:-1])
        spelled = "".join(text for _, text in tokens)
        found = self._single(*tokens[0]) if len(tokens) == 1 else self._computed(tokens, spelled)
        return [self._call.world.unknown(spelled)] if found is None else found

    def _joined(self, parts: list[list[str]]) -> list[str]:
        combinations = ["".join(pieces) for pieces in islice(product(*parts), MOST_VALUES + 1)]
        if len(combinations) > MOST_VALUES:
            return [self._call.world.unknown("an expression with too many values")]
        return combinations

    def _single(self, kind: Kind, text: str) -> list[str] | None:
        if kind in (Kind.STRING, Kind.NUMBER):
            return [decode_escapes(text)]
        if kind is not Kind.WORD:
            return None
        if re.fullmatch(r"\$(?:\d|NF)", text):
            return self._field(text) if self._has_plain_fields else None
        assignments = self._assignments(text)
        if text not in self._resolving and (assignments or text in self._given):
            return self._variable(text, assignments)
        return [holes.DIGITS] if text in ("NR", "FNR") or self._is_counter(text) else None

    def _places_of(self, name: str) -> list[int]:
        return [index for index, token in enumerate(self._tokens) if token == (Kind.WORD, name)]

    def _assignments(self, name: str) -> list[Tokens]:
        """The value of one that builds on the old value is left unknown."""
        found = []
        for index in self._places_of(name):
            operator = self._tokens[index + 1 : index + 2]
            if operator == [mark("=")]:
                found.append(until_end(self._tokens[index + 2 :], (*_STATEMENT_ENDS, "||", "&&")))
            elif operator == [mark("+=")]:
                found.append([mark(name)])
        return found

    def _variable(self, name: str, assignments: list[Tokens]) -> list[str]:
        self._resolving.add(name)
        try:
            return self._given.get(name, []) + [value for tokens in assignments for value in self._values(tokens)]
        finally:
            self._resolving.remove(name)

    def _is_counter(self, name: str) -> bool:
        return any(mark("+") in self._tokens[max(index - 1, 0) : index + 2] for index in self._places_of(name))

    def _field(self, term: str) -> list[str] | None:
        """The field's value on each line of the input."""
        from parsers.inline.awk.output import fields_of, term_value
        from parsers.programs.output.filters import joined_input, map_lines

        text = joined_input(self._call, self._paths).replace(holes.MAYBE, "")
        values = map_lines(text, lambda line: [term_value(term, fields_of(line, self._separator))])
        return list(dict.fromkeys(values)) if values is not None and len(values) < MOST_LINES else None

    def _computed(self, tokens: Tokens, spelled: str) -> list[str] | None:
        has_strings = any(kind is Kind.STRING for kind, _ in tokens)
        if not has_strings and re.search(r"\+\+|--|^\w+[-+*%]\d+$|^int\(", spelled):
            return [holes.DIGITS]
        if variable := re.fullmatch(r"ENVIRON\[(\w+)\]", spelled):
            return [self._call.variable(variable[1]) or ""]
        if tokens[0] == (Kind.WORD, "sprintf") and len(tokens) > 3 and "%s" not in tokens[2][1]:
            return [re.sub(r"%[\d.]*[di]", holes.DIGITS, template) for template in self._values(tokens[2:3])]
        return None
