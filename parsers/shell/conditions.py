"""`test`, `[ ]` and `[[ ]]`. An answer that is not known is None."""

from __future__ import annotations

import operator
import re

from parsers.machine import FILE, FOLDER, LINK
from parsers.model.answers import Answer, both, either, negated
from parsers.model.files import Files
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.shell import variables
from parsers.shell.expansion import QUOTED, Expander
from parsers.shell.syntax.tree import Literal, Word
from parsers.text import globbing, holes

_NUMERIC = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_BINARY = {"=", "==", "!=", "=~", "<", ">", "-nt", "-ot", "-ef", *_NUMERIC}
_KINDS = {"-f": FILE, "-d": FOLDER, "-L": LINK, "-h": LINK}


def match(pattern: str, text: str) -> Answer:
    if pattern == "*":
        return True
    return globbing.matches(pattern, text) if holes.is_known(pattern + text) else None


def test_arguments(expander: Expander, arguments: list[str]) -> Status:
    return _Test(expander, [Word([Literal(argument, True)], argument) for argument in arguments], False).status()


def test_words(expander: Expander, words: list[Word]) -> Status:
    return _Test(expander, words, True).status()


class _Test:
    def __init__(self, expander: Expander, words: list[Word], is_keyword: bool) -> None:
        self.expander = expander
        self.pending = words[::-1]
        self.is_keyword = is_keyword

    def status(self) -> Status:
        try:
            answer = self._any() if self.pending else False
        except IndexError:
            answer = None
        for word in self.pending:
            self.expander.text(word)  # for the commands in it
        return UNDECIDED if answer is None or self.pending else OK if answer else FAILED

    def _take(self, text: str) -> bool:
        return bool(self.pending and self.pending[-1].text == text and self.pending.pop())

    def _any(self) -> Answer:
        answer = self._all()
        while self._take("||" if self.is_keyword else "-o"):
            answer = either(answer, self._all())
        return answer

    def _all(self) -> Answer:
        answer = self._primary()
        while self._take("&&" if self.is_keyword else "-a"):
            answer = both(answer, self._primary())
        return answer

    def _primary(self) -> Answer:
        word = self.pending.pop()
        if len(self.pending) > 1 and self.pending[-1].text in _BINARY:
            return self._compare(word, self.pending.pop().text, self.pending.pop())
        if self.pending and word.text == "!":
            return negated(self.expander.world.nested(self._primary))
        if self.pending and word.text == "(":
            answer = self.expander.world.nested(self._any)
            return answer if self._take(")") else None
        if self.pending and re.fullmatch("-[a-zA-Z]", word.text):
            return self._unary(word.text, self.expander.text(self.pending.pop()))
        return self._unary("-n", self.expander.text(word))

    def _unary(self, flag: str, text: str) -> Answer:
        world, state = self.expander.world, self.expander.state
        if flag in ("-n", "-z"):
            is_unsure = text and (text[0] == holes.MAYBE or all(map(holes.open_hole, text)))
            return None if is_unsure else bool(text) == (flag == "-n")
        if flag in ("-t", "-o", "-v", "-R") or world.disk.is_disturbed:
            return None
        node = Files(world, state.cwd, "").node(text, follow=_KINDS.get(flag) != LINK)
        if not node.exists or flag in ("-e", "-a"):
            return node.exists
        if flag == "-s" and node.source and (status := world.machine.status(node.source)):
            return status.st_size > 0
        return node.kind == _KINDS[flag] if flag in _KINDS else None

    def _compare(self, left_word: Word, symbol: str, right_word: Word) -> Answer:
        expander = self.expander
        if symbol in _NUMERIC:
            numbers = [self._number(word) for word in (left_word, right_word)]
            return None if None in numbers else bool(_NUMERIC[symbol](*numbers))
        left = expander.text(left_word)
        if symbol == "=~":
            return self._search(left, right_word)
        right = expander.pattern(right_word)
        answer = None if "nocasematch" in expander.state.options else match(right, left)
        return answer if symbol in ("=", "==") else negated(answer) if symbol == "!=" else None

    def _number(self, word: Word) -> int | None:
        if self.is_keyword:
            return self.expander.number(word)
        return int(word.text) if re.fullmatch(r"\s*[-+]?[0-9]{1,18}\s*", word.text) else None

    def _search(self, text: str, word: Word) -> Answer:
        from parsers.text.posix_regex import compile_posix

        world, state = self.expander.world, self.expander.state
        pieces = self.expander.pieces(word)
        regex = compile_posix("".join(re.escape(t) if kind == QUOTED else t for t, kind in pieces), is_extended=True)
        if regex is None or not holes.is_known(text):
            variables.assign(world, state, "BASH_REMATCH", {"0": world.unknown("$BASH_REMATCH")})
            return None
        found = regex.search(text)
        groups = (found[0], *found.groups("")) if found else ()
        variables.assign(world, state, "BASH_REMATCH", {str(number): group for number, group in enumerate(groups)})
        return found is not None
