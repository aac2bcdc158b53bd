"""`test`, `[ ]` and `[[ ]]`. An answer that is not known is None."""

from __future__ import annotations

import operator
import re

from parsers.machine import FILE, FOLDER, LINK
from parsers.model.answers import Answer, both, either, negated
from parsers.model.files import Files
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.shell.state import ShellError, State
from parsers.shell.syntax.tree import Literal, Word
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating, Expanding

_NUMERIC = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_BINARY = {"=", "==", "!=", "=~", "<", ">", "-nt", "-ot", "-ef", *_NUMERIC}
_KINDS = {"-f": FILE, "-d": FOLDER, "-L": LINK, "-h": LINK}


def status_of(answer: Answer) -> Status:
    if answer is None:
        return UNDECIDED
    return OK if answer else FAILED


def match(expander: Expanding, pattern: str, text: str) -> Answer:
    if pattern == "*":
        return True
    if not holes.is_known(pattern + text):
        return None
    return globbing.matches(pattern, text, ignores_case="nocasematch" in expander.state.options)


def match_any(expander: Expanding, patterns: list[Word], text: str) -> Status:
    answer: Answer = False
    for word in patterns:
        answer = either(answer, match(expander, expander.pattern(word), text))
    return status_of(answer)


def test(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    name, *arguments = argv
    if name == "[":
        if arguments[-1:] != ["]"]:
            return state.with_status(UNDECIDED)
        arguments.pop()
    if holes.any_may_be_absent(arguments):
        return state.with_status(UNDECIDED)
    words = [Word([Literal(argument, True)], argument) for argument in arguments]
    return state.with_status(_Test(evaluator.expander(state), words, is_keyword=False).status())


def test_words(expander: Expanding, words: list[Word]) -> Status:
    return _Test(expander, words, is_keyword=True).status()


class _Incomplete(Exception):
    """The expression ends where an operand is due."""


class _Test:
    def __init__(self, expander: Expanding, words: list[Word], is_keyword: bool) -> None:
        self.expander = expander
        self.pending = words[::-1]
        self.is_keyword = is_keyword

    def status(self) -> Status:
        words = self.pending[::-1]
        try:
            answer = self._any() if self.pending else False
        except _Incomplete:
            answer = None
        except ShellError:  # in an operand that the shell may never come to
            self.expander.run_commands_in(words)
            return UNDECIDED
        self.expander.run_commands_in(self.pending)
        return UNDECIDED if self.pending else status_of(answer)

    def _take(self, text: str) -> bool:
        if not self.pending or self.pending[-1].text != text:
            return False
        self.pending.pop()
        return True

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
        if not self.pending:
            raise _Incomplete
        word = self.pending.pop()
        if len(self.pending) > 1 and self.pending[-1].text in _BINARY:
            return self._compare(word, self.pending.pop().text, self.pending.pop())
        if self.pending and word.text == "!":
            return negated(self.expander.world.nested(self._primary))
        if self.pending and word.text == "(":
            answer = self.expander.world.nested(self._any)
            return answer if self._take(")") else None
        if self.pending and re.fullmatch("-[a-zA-Z]", word.text):
            return self._unary(word.text, self.pending.pop())
        return self._unary("-n", word)

    def _unary(self, flag: str, word: Word) -> Answer:
        text = self.expander.text(word)
        if "(#q" in word.text:  # zsh globs such a word, even here
            return None
        if flag in ("-n", "-z"):
            return None if holes.may_be_empty(text) else bool(text) == (flag == "-n")
        if flag == "-v":
            self.expander.lookup(text)  # for the commands in its subscript
        if flag in ("-t", "-o", "-v", "-R") or self.expander.world.disk.is_disturbed or text.startswith(holes.MAYBE):
            return None
        return self._file_test(flag, text)

    def _file_test(self, flag: str, path: str) -> Answer:
        world = self.expander.world
        node = Files(world, self.expander.state.cwd, "").node(path, follow=_KINDS.get(flag) != LINK)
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
        if symbol not in ("=", "==", "!=") or "nocasematch" in expander.state.options:
            return None
        answer = match(expander, right, left)
        return negated(answer) if symbol == "!=" else answer

    def _number(self, word: Word) -> int | None:
        if self.is_keyword:
            return self.expander.number(word)
        return int(word.text) if re.fullmatch(r"\s*[-+]?[0-9]{1,18}\s*", word.text) else None

    def _search(self, text: str, word: Word) -> Answer:
        from parsers.text.posix_regex import compile_posix

        expander = self.expander
        regex = compile_posix(expander.regex(word), is_extended=True)
        if regex is None or not holes.is_known(text):
            expander.evaluator.dialect.note_match(expander, None)
            return None
        found = regex.search(text)
        expander.evaluator.dialect.note_match(expander, [found[0], *found.groups("")] if found else [])
        return found is not None
