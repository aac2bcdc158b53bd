"""`ifeq`, `ifdef` and their kin: which lines of a makefile count."""

from __future__ import annotations

import re

from parsers.model.answers import Answer, both, either, negated
from parsers.programs.tasks.make.expansion import Expander
from parsers.programs.tasks.make.syntax import Stop, split_arguments
from parsers.text import holes

_TEST = r"(?P<otherwise>else\s+)?(?P<keyword>ifn?eq|ifn?def)(?=[\s(])\s*(?P<text>.*)"


class _Conditional:
    def __init__(self) -> None:
        self.is_taken: Answer = False  # the present branch
        self.was_taken: Answer = False  # whether this branch or an earlier one was


class Conditionals:
    """The conditionals that are open at the line that is being read."""

    def __init__(self, expander: Expander) -> None:
        self.expander = expander
        self._open: list[_Conditional] = []
        self.is_active: Answer = True  # whether that line counts

    def read(self, line: str) -> bool:
        """Whether the line is one of a conditional's."""
        test = re.fullmatch(_TEST, line)
        if test and not test["otherwise"]:
            self._start_branch(_Conditional(), test)
        elif test or line == "else":
            self._start_branch(self._close(), test)
        elif line == "endif":
            self._close()
        else:
            return False
        return True

    def _start_branch(self, conditional: _Conditional, test: re.Match[str] | None) -> None:
        conditional.is_taken = negated(conditional.was_taken)
        if test and both(self.is_active, conditional.is_taken) is not False:
            conditional.is_taken = both(conditional.is_taken, self._test(test["keyword"], test["text"]))
        conditional.was_taken = either(conditional.was_taken, conditional.is_taken)
        self._open.append(conditional)
        self.is_active = both(self.is_active, conditional.is_taken)

    def _close(self) -> _Conditional:
        if not self._open:
            raise Stop
        innermost = self._open.pop()
        self.is_active = True
        for conditional in self._open:
            self.is_active = both(self.is_active, conditional.is_taken)
        return innermost

    def _test(self, keyword: str, text: str) -> Answer:
        answer = self._is_defined(text) if keyword.endswith("def") else self._are_equal(text)
        return negated(answer) if keyword.startswith("ifn") else answer

    def _is_defined(self, text: str) -> Answer:
        variable = self.expander.find(self.expander.expand(text).strip())
        if variable is None:
            return False
        value = variable.text if variable.is_recursive else self.expander.value_of(variable)
        return bool(value) if holes.is_known(value) else None

    def _are_equal(self, text: str) -> Answer:
        if quoted := re.fullmatch(r"""(["'])(.*?)\1\s+(["'])(.*)\3""", text):
            sides = [quoted[2], quoted[4]]
        else:
            sides = split_arguments(text[1:-1], 2)
            if len(sides) < 2:
                raise Stop
            sides = [sides[0].rstrip(), sides[1].lstrip()]
        left, right = map(self.expander.expand, sides)
        return left == right if holes.is_known(left + right) else None
