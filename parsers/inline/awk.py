"""awk: where `print` is redirected to, the commands that it runs, and the output of one-field programs."""

from __future__ import annotations

import re

from parsers import holes
from parsers.call import Call
from parsers.inline.scanning import MARK, WORD, Scanner, Tokens

_STATEMENT_ENDS = frozenset({";", "\n"})


def run_awk(call: Call, code: str, settings: dict[str, str], paths: list[str]) -> None:
    if re.search(r"[>|]|system", code):
        awk = _Awk(call, code)
        awk.given = {name: [value] for name, value in settings.items()} | ({"FILENAME": paths} if paths else {})
        awk.run()


def awk_output(call: Call, code: str, separator: str | None, paths: list[str]) -> list[str] | None:
    from parsers.programs.filters import joined_input, map_lines

    program = re.fullmatch(r"\s*\{\s*print\s*\$(\d{1,3}|NF)\s*;?\s*\}\s*", code)
    if not program or len(separator or "") > 1:
        return None

    def field(line: str) -> list[str]:
        fields = [line, *line.split(separator if separator != " " else None)]
        return fields[-1:] if program[1] == "NF" else fields[int(program[1]) :][:1] or [""]

    return map_lines(joined_input(call, paths), field)


class _Awk(Scanner):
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
        for token in tokens:
            ends_operand = previous[0] != MARK or previous[1] in (")", "]")
            starts_operand = token[0] != MARK or (token[1] == "(" and previous[0] != WORD)
            if not parts or (depth == 0 and ends_operand and starts_operand):
                parts.append([])
            parts[-1].append(token)
            depth += (token[1] in ("(", "[")) - (token[1] in (")", "]")) if token[0] == MARK else 0
            previous = token
        return parts

    def computed(self, tokens: Tokens) -> list[str] | None:
        spelled = "".join(text for _, text in tokens)
        if re.search(r"\+\+|--|^\w+[-+*%]\d+$", spelled) and all(kind != "template" for kind, _ in tokens):
            return [holes.DIGITS]
        if variable := re.fullmatch(r"ENVIRON\[(\w+)\]", spelled):
            return [self.call.variable(variable[1]) or ""]
        if tokens[0] == (WORD, "sprintf") and len(tokens) > 3 and "%s" not in tokens[2][1]:
            return [re.sub(r"%[\d.]*[di]", holes.DIGITS, template) for template in self.values(tokens[2:3])]
        is_counter = len(tokens) == 1 and any(
            self.mark(i) == spelled and "+" in (self.mark(i - 1), self.mark(i + 1)) for i in range(len(self.tokens))
        )
        return [holes.DIGITS] if is_counter and tokens[0][0] == WORD else None
