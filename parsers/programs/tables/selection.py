"""Which files a tool takes when it is given a folder."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from parsers.effects import Sieve
from parsers.machine import FILE, FOLDER
from parsers.machine.ignore_files import ruling_of
from parsers.model.files import Files
from parsers.programs.walks import Skips, ignore_files, name_filter, walk
from parsers.text import holes


class Selection:
    """One run's choice of files. Paths are absolute."""

    def __init__(self, files: Files, kinds: Sequence[str], skipped_names: Sequence[str], honours_git: bool) -> None:
        self.files = files
        self.kinds = tuple(kind.removeprefix("*") for kind in kinds or ["*"])  # endings
        self.kinds_by_text: Mapping[str, str] = {}
        self.skipped_names = list(skipped_names)  # patterns; that of a folder ends in a slash
        self.honours_git = honours_git
        self.depth: int | None = None  # how many folders deep it looks
        self.inclusions: list[Callable[[str], object]] = []  # files that it takes whatever their kind
        self.exclusions: list[Skips] = []

    def files_below(self, folder: str, sieve: Sieve | None = None) -> Iterator[str]:
        skips_folder = name_filter([".git", *(name.rstrip("/") for name in self.skipped_names)])
        skips_file = name_filter(name for name in self.skipped_names if not name.endswith("/"))
        ignored = ignore_files(self.files)
        deepest = None if self.depth is None else folder.rstrip("/").count("/") + self.depth

        def skips(path: str, kind: str) -> bool:
            name = path.rpartition("/")[2]
            if kind == FOLDER:
                is_passed_over = skips_folder(name) or (deepest is not None and path.count("/") > deepest)
            else:
                is_passed_over = not self.may_be_of_its_kinds(path) or skips_file(name)
            if is_passed_over or self._is_excluded(path, kind):
                return True
            return self.honours_git and bool(ruling_of(ignored.of_git(path.rpartition("/")[0]), path, kind == FOLDER))

        for path, kind in walk(self.files, folder, skips, sieve):
            if kind == FILE and self.has_its_text(path):
                yield path

    def excludes_named(self, path: str) -> bool:
        """Whether a walk from the working folder would meet an exclusion on its way to the file."""
        if self._is_excluded(path, FILE):
            return True
        folder = posixpath.dirname(path)
        while len(folder) > len(self.files.cwd):
            if self._is_excluded(folder, FOLDER):
                return True
            folder = posixpath.dirname(folder)
        return False

    def has_its_text(self, path: str) -> bool:
        """Only some files of an ending concern the tool, such as Markdown with code in it."""
        if not self.kinds_by_text or path.endswith(self.kinds):
            return True
        pattern = self.kinds_by_text.get(posixpath.splitext(path)[1])
        if pattern is None or self._is_included(path):
            return True
        text = self.files.read(path)
        return text is None or not holes.is_known(text) or re.search(pattern, text) is not None

    def may_be_of_its_kinds(self, path: str) -> bool:
        if path.endswith(self.kinds) or self._is_included(path):
            return True
        return bool(self.kinds_by_text) and posixpath.splitext(path)[1] in self.kinds_by_text

    def _is_included(self, path: str) -> bool:
        return bool(self.inclusions) and any(includes(path) for includes in self.inclusions)

    def _is_excluded(self, path: str, kind: str) -> bool:
        return bool(self.exclusions) and any(skips(path, kind) for skips in self.exclusions)
