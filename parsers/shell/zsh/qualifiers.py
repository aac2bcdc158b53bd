"""The qualifiers that end a glob, as in `*(.N)`. Tests of a file's kind are followed; any other may pick any match."""

from __future__ import annotations

import re

from parsers.machine import FILE, FOLDER, LINK, UNSURE
from parsers.model.answers import Answer, both, negated
from parsers.model.files import Files
from parsers.shell.zsh.modifiers import modified
from parsers.shell.zsh.patterns import Unmodelled
from parsers.text import holes

_QUALIFIER = (
    r"(?s)(?P<kind>[./@])|(?P<switch>[-^ND])|(?P<modifiers>:.*)|"
    r"[F*rwx]|[amc][Mwhmsd]?[-+]?\d+|L[kKmMgG]?[-+]?\d+|[oO][nLamc]|\[-?\d+(?:,-?\d+)?\]"
)
_KINDS = {".": FILE, "/": FOLDER, "@": LINK}


class _KindTest:
    def __init__(self, kind: str, is_negated: bool, follows_links: bool) -> None:
        self._kind = kind
        self._is_negated = is_negated
        self._follows_links = follows_links

    def answer(self, files: Files, path: str) -> Answer:
        node = files.node(path, follow=self._follows_links)
        if node.exists is False:  # a broken link, which counts as itself
            node = files.node(path, follow=False)
        answer = None if node.kind == UNSURE else node.kind == self._kind
        return negated(answer) if self._is_negated else answer


class Qualifiers:
    def __init__(self, text: str) -> None:
        """In the text, a backslash quotes a character. Raises Unmodelled."""
        self.switches = ""
        self._tests: list[_KindTest] = []
        self._is_exact = True  # nothing selects or sorts by time, size, permission or place
        self._modifiers = ""
        position = 0
        while position < len(text):
            match = re.compile(_QUALIFIER).match(text, position)
            if match is None:
                raise Unmodelled
            self._add(match)
            position = match.end()

    def _add(self, match: re.Match[str]) -> None:
        is_negated, follows_links = (self.switches.count(switch) % 2 == 1 for switch in "^-")
        if match["kind"]:
            self._tests.append(_KindTest(_KINDS[match["kind"]], is_negated, follows_links))
        elif match["switch"] in ("N", "D") and is_negated:
            raise Unmodelled
        elif match["switch"]:
            self.switches += match["switch"]
        elif match["modifiers"]:
            self._modifiers = match["modifiers"]
        else:
            self._is_exact = False

    def selected(self, files: Files, paths: list[str]) -> list[str]:
        """The paths that pass the tests. A path that only may starts with `holes.MAYBE`."""
        answers = {path: self._passes(files, path) for path in paths}
        return [path if answer else holes.MAYBE + path for path, answer in answers.items() if answer is not False]

    def _passes(self, files: Files, path: str) -> Answer:
        answer: Answer = self._is_exact or None
        for test in self._tests:
            answer = both(answer, test.answer(files, path))
        return answer

    def modified(self, files: Files, paths: list[str]) -> list[str]:
        """Apply the modifiers. zsh sorts the names that come of them."""
        if not self._modifiers:
            return paths
        marks = [holes.MAYBE if path.startswith(holes.MAYBE) else "" for path in paths]
        return sorted(mark + modified(files, self._modifiers, path) for mark, path in zip(marks, paths, strict=True))
