"""The qualifiers that end a glob, as in `*(.om[1])`."""

from __future__ import annotations

import os
import re

from parsers.machine import FILE, FOLDER, LINK, SPECIAL, UNSURE
from parsers.model.answers import Answer, both, either, negated
from parsers.model.files import Files
from parsers.shell.zsh.modifiers import modified
from parsers.shell.zsh.patterns import Unmodelled
from parsers.text import globbing, holes

_TEST = (
    r"[./@=pF*rwxAIERWXsStUG]|%[bc]?|[amc][Mwhmsd]?[-+]?\d+|L[kKmMpPgGtT]?[-+]?\d+|l[-+]?\d+|[ugd]\d+|f[-+=]?[0-7?]+"
)
_QUALIFIER = (
    rf"(?s)(?P<test>{_TEST}|[ugf](?P<mark>[^\w\\]).*?(?P=mark))|(?P<switch>[-^,NDMn])|(?P<order>[oO][nLlamcdN])"
    r"|\[(?P<first>-?\d{1,9})(?:,(?P<last>-?\d{1,9}))?\]|(?P<modifiers>:.*)"
)
_CODE = r"(?s)(?:e|[oO]e)(?:\{(.*)\}|\[(.*)\]|([^\w\\])(.*?)\3)|\+(\w+)"
_KINDS = {".": FILE, "/": FOLDER, "@": LINK}
_SORTED_BY = {"m": "st_mtime_ns", "a": "st_atime_ns", "c": "st_ctime_ns", "L": "st_size", "l": "st_nlink"}


def code_in(qualifiers: str) -> list[str]:
    """The commands that `e:code:` and `+name` run for each path."""
    return [
        globbing.unquote(match[1] or match[2] or match[4] or match[5] or "") for match in re.finditer(_CODE, qualifiers)
    ]


class _Test:
    def __init__(self, text: str, is_negated: bool, follows_links: bool) -> None:
        self.text = text
        self.is_negated = is_negated
        self.follows_links = follows_links

    def answer(self, files: Files, path: str) -> Answer:
        answer = self._holds(files, path)
        return negated(answer) if self.is_negated else answer

    def _holds(self, files: Files, path: str) -> Answer:
        node = files.node(path, follow=self.follows_links)
        if node.exists is False:  # a broken link, which counts as itself
            node = files.node(path, follow=False)
        if node.kind == UNSURE:
            return None
        if self.text in _KINDS:
            return node.kind == _KINDS[self.text]
        if self.text[0] in "=p%":
            return None if node.kind == SPECIAL else False
        if self.text == "F":
            return node.kind == FOLDER and _may_hold_names(files, path)
        if self.text == "*" and node.kind != FILE:
            return False
        status = _status(files, path, self.follows_links)
        size = re.fullmatch(r"L([-+]?)(\d{1,18})", self.text)
        if status is None or size is None:
            return None
        difference = status.st_size - int(size[2])
        return {"": difference == 0, "+": difference > 0, "-": difference < 0}[size[1]]


def _may_hold_names(files: Files, folder: str) -> Answer:
    names = files.disk.entries(files.resolve(folder))
    if any(files.node(f"{folder}/{name}", follow=False).exists for name in names):
        return None if files.disk.is_disturbed else True
    return None if names or files.disk.is_disturbed or files.node(folder).is_unlisted else False


def _status(files: Files, path: str, follows_links: bool) -> os.stat_result | None:
    """Of a file that no step of the command can have written."""
    node = files.node(path, follow=follows_links)
    is_as_found = node.kind != FOLDER and node.source == files.resolve(path, follows_links)
    return files.world.machine.status(node.source) if is_as_found and not files.disk.is_disturbed else None


class Qualifiers:
    def __init__(self, text: str) -> None:
        """In the text, a backslash quotes a character."""
        self.choices: list[list[_Test]] = [[]]  # a path must pass all the tests of any one
        self.switches = ""
        self.orders: list[str] = []
        self.span: tuple[int, int] | None = None
        self.modifiers = ""
        self._is_negated = self._follows_links = False
        position = 0
        while position < len(text):
            match = re.compile(_QUALIFIER).match(text, position)
            if match is None:
                raise Unmodelled
            self._add(match)
            position = match.end()

    def _add(self, match: re.Match[str]) -> None:
        if match["test"]:
            self.choices[-1].append(_Test(match["test"], self._is_negated, self._follows_links))
        elif match["switch"]:
            self._switch(match["switch"])
        elif match["order"] and not self._is_negated:
            self.orders.append(match["order"])
        elif match["first"]:
            self.span = int(match["first"]), int(match["last"] or match["first"])
        elif match["modifiers"]:
            self.modifiers = match["modifiers"]
        else:
            raise Unmodelled

    def _switch(self, letter: str) -> None:
        if letter == "^":
            self._is_negated = not self._is_negated
        elif letter == "-":
            self._follows_links = not self._follows_links
        elif letter == ",":
            self.choices.append([])
            self._is_negated = self._follows_links = False
        elif self._is_negated:
            raise Unmodelled
        else:
            self.switches += letter

    def selected(self, files: Files, paths: list[str]) -> list[str]:
        """Those that pass the tests. One that only may starts with `holes.MAYBE`."""
        answers = {path: self._passes(files, path) for path in paths}
        return [path if answer else holes.MAYBE + path for path, answer in answers.items() if answer is not False]

    def _passes(self, files: Files, path: str) -> Answer:
        answer: Answer = False
        for tests in self.choices:
            passes_all: Answer = True
            for test in tests:
                passes_all = both(passes_all, test.answer(files, path))
            answer = either(answer, passes_all)
        return answer

    def arranged(self, files: Files, paths: list[str], marks_folders: bool) -> list[str]:
        """Sorted, cut and modified."""
        is_by_name = not self.orders or self.orders[0][1] == "n"
        if self.modifiers and is_by_name and (self.span or self.orders):
            raise Unmodelled  # it is the modified names that are sorted
        ordered = self._sorted(files, paths)
        if ordered is None and self.span:
            paths = [holes.MAYBE + holes.assume_present(path) for path in paths]
        elif ordered is not None:
            paths = span_of(ordered, *self.span) if self.span else ordered
        finished = [self._finished(files, path, marks_folders or "M" in self.switches) for path in paths]
        return sorted(finished) if self.modifiers and is_by_name else finished

    def _finished(self, files: Files, path: str, marks_folders: bool) -> str:
        optional = holes.MAYBE if path.startswith(holes.MAYBE) else ""
        path = path.removeprefix(holes.MAYBE)
        if marks_folders and files.node(path, follow=False).kind == FOLDER:
            path += "/"
        return optional + modified(files, self.modifiers, path)

    def _sorted(self, files: Files, paths: list[str]) -> list[str] | None:
        """None if the order is not known. That of names is not where the locale may have a say in it."""
        if not self.orders and not self.span:
            return paths
        is_sure = all(holes.is_known(path) and files.node(path, follow=False).exists for path in paths)
        if not is_sure or len(self.orders) > 1 or "n" in self.switches or files.disk.is_disturbed:
            return None
        order = self.orders[0] if self.orders else "on"
        direction, key = order[0], order[1]
        if key == "n":
            is_plain = sorted(paths) == sorted(paths, key=lambda path: re.sub(r"[\W_]", "", path).lower())
            return sorted(paths, reverse=direction == "O") if is_plain else None
        statuses = [_status(files, path, follows_links=False) for path in paths]
        if key not in _SORTED_BY or None in statuses:
            return None
        by_key = {getattr(status, _SORTED_BY[key]): path for status, path in zip(statuses, paths, strict=True)}
        is_descending = (direction == "o") == (key in "amc")  # the youngest file comes first
        return [by_key[value] for value in sorted(by_key, reverse=is_descending)] if len(by_key) == len(paths) else None


def span_of(items: list[str], first: int, last: int) -> list[str]:
    """`[first,last]`: both ends count, from 1, or from the end where negative."""
    start = first - 1 if first > 0 else max(len(items) + first, 0)
    end = last if last >= 0 else max(len(items) + last + 1, 0)
    return items[start if first else 0 : end]
