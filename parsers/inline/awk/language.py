"""awk: where `print` is redirected to, and the commands that it runs."""

from __future__ import annotations

import re

from parsers.inline.engine.scanning import MARK, TEMPLATE, WORD, Scanner, Tokens
from parsers.model.call import Call
from parsers.text import holes

_MOST_LINES = 500
_STATEMENT_ENDS = frozenset({";", "\n"})


def run_awk(call: Call, code: str, settings: dict[str, str], paths: list[str], separator: str | None) -> None:
    if re.search(r"[>|]|system", code):
        awk = _Awk(call, code)
        awk.paths, awk.separator = paths, separator
        awk.has_plain_fields = len(separator or "") < 2 and not re.search(r"[FR]S|sub|getline|\$\w+\s*=[^=]", code)
        awk.has_plain_fields &= not {"FS", "RS"} & settings.keys()
        awk.given = {name: [value] for name, value in settings.items()} | ({"FILENAME": paths} if paths else {})
        awk.run()


class _Awk(Scanner):
    paths: list[str]
    separator: str | None
    has_plain_fields: bool

    def _field(self, term: str) -> list[str] | None:
        """Its value on each line of the input."""
        from parsers.inline.awk.output import fields_of, term_value
        from parsers.programs.output.filters import joined_input, map_lines

        text = joined_input(self.call, self.paths).replace(holes.MAYBE, "")
        values = map_lines(text, lambda line: [term_value(term, fields_of(line, self.separator))])
        return list(dict.fromkeys(values)) if values is not None and len(values) < _MOST_LINES else None

    def run(self) -> None:
        self.note_assignments()
        for index, token in enumerate(self.tokens):
            if token == (WORD, "system"):
                self.perform("run", self.arguments(index))
            elif token == (WORD, "getline") and self.mark(index - 1) == "|":
                self.perform("run", [self.tokens[index - 2 : index - 1]])
            elif token in ((WORD, "print"), (WORD, "printf")):
                printed = self.until_end(index + 1, _STATEMENT_ENDS | {">", ">>", "|"})
                at = index + 1 + len(printed)
                target = self.until_end(at + 1, _STATEMENT_ENDS)
                if self.mark(at) in (">", ">>"):
                    self.perform("write", [target])
                elif self.mark(at) == "|":
                    self.perform("run", [target])

    def joined_parts(self, tokens: Tokens) -> list[Tokens]:
        """Operands that stand side by side are joined."""
        parts: list[Tokens] = []
        depth, previous = 0, (MARK, "")
        for index, token in enumerate(tokens):
            is_increment = previous[0] == TEMPLATE and tokens[index : index + 2] == [(MARK, "+")] * 2
            ends_operand = (
                previous[0] != MARK or previous[1] in (")", "]") or (token[0] == TEMPLATE and previous[1] == "+")
            )
            starts_operand = is_increment or token[0] != MARK or (token[1] == "(" and previous[0] != WORD)
            if not parts or (depth == 0 and ends_operand and starts_operand):
                parts.append([])
            parts[-1].append(token)
            depth += (token[1] in ("(", "[")) - (token[1] in (")", "]")) if token[0] == MARK else 0
            previous = token
        return parts

    def computed(self, tokens: Tokens) -> list[str] | None:
        spelled = "".join(text for _, text in tokens)
        if len(tokens) == 1 and re.fullmatch(r"\$(?:\d|NF)", spelled) and self.has_plain_fields:
            return self._field(spelled)
        if re.search(r"\+\+|--|^\w+[-+*%]\d+$|^int\(", spelled) and all(kind != TEMPLATE for kind, _ in tokens):
            return [holes.DIGITS]
        if variable := re.fullmatch(r"ENVIRON\[(\w+)\]", spelled):
            return [self.call.variable(variable[1]) or ""]
        if tokens[0] == (WORD, "sprintf") and len(tokens) > 3 and "%s" not in tokens[2][1]:
            return [re.sub(r"%[\d.]*[di]", holes.DIGITS, template) for template in self.values(tokens[2:3])]
        is_counter = len(tokens) == 1 and any(
            self.mark(i) == spelled and "+" in (self.mark(i - 1), self.mark(i + 1)) for i in range(len(self.tokens))
        )
        return [holes.DIGITS] if is_counter and tokens[0][0] == WORD else None
