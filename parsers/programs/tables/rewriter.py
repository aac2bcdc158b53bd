"""A tool that rewrites files, and may be given folders and globs of its own."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator

from parsers.effects import Sieve
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.programs.configuration import text_of
from parsers.programs.options import Options
from parsers.programs.tables.row import Row, spellings
from parsers.programs.tables.selection import Selection
from parsers.programs.walks import excluding
from parsers.text import globbing, holes
from parsers.text.braces import brace_choices

Glob = list[str]  # a pattern for each folder on the way, and one for the name


class Rewriter:
    def __init__(self, call: Call, files: Files, row: Row, options: Options, backup: str) -> None:
        self.call = call
        self.files = files
        self.row = row
        self.options = options
        self.backup = backup
        self._negations: list[str] = []  # operands such as `!docs/**`

    def apply(self, operands: list[str], excludes_named: bool) -> None:
        """`excludes_named` says that the tool's exclusions also hold for files that it is given by name."""
        if self.row.kinds:
            self._negations = [operand[1:] for operand in operands if self._is_negation(operand)]
            operands = [operand.removesuffix("...") or "." for operand in operands if not self._is_negation(operand)]
        named = []
        for operand in operands:
            if self.files.is_folder(operand):
                self.files.rewrite_below(operand, self._members)
            elif self._is_glob(operand):
                named += self._rewrite_matches(operand)
            else:
                named.append(operand)
        self._rewrite_named(named, excludes_named)

    def _is_negation(self, operand: str) -> bool:
        return operand.startswith("!") and self.files.node(operand).exists is False

    def _is_glob(self, operand: str) -> bool:
        has_pattern = globbing.has_wildcards(operand) or "{" in operand
        return has_pattern and bool(self.row.kinds) and self.files.node(operand).exists is False

    def _rewrite_named(self, paths: list[str], excludes_named: bool) -> None:
        selection = self._selection() if paths and excludes_named else self._plain_selection()
        for path in paths:
            if not holes.is_known(path) or self._takes_named(selection, self.files.resolve(path, follow=False)):
                for written in self._with_backup(path):
                    self.files.write(written)

    def _takes_named(self, selection: Selection, place: str) -> bool:
        if place.endswith(tuple(self.row.other_kinds)) or selection.excludes_named(place):
            return False
        if self.row.filters_named and not selection.may_be_of_its_kinds(place):
            return False
        if not self.row.filters_named and not posixpath.splitext(place)[1]:
            return True  # the tool takes a script on the caller's word
        return self.files.disk.is_disturbed or selection.has_its_text(place)

    def _with_backup(self, path: str) -> list[str]:
        return [path, path + self.backup] if self.backup else [path]

    def _members(self, folder: str, sieve: Sieve | None) -> Iterator[str]:
        selection = self._selection()
        if self.row.recurses_with and not (
            self.options.has(*spellings(self.row.recurses_with)) or self.options.unknown
        ):
            selection.depth = 0
        # The sieve knows nothing of the backups' names.
        for path in selection.files_below(folder, None if self.backup else sieve):
            yield from self._with_backup(path)

    def _rewrite_matches(self, pattern: str) -> list[str]:
        """Returns the choices in its braces that are plain names."""
        globs: dict[str, list[Glob]] = {}
        named = []
        for choice in brace_choices(pattern):
            folder, glob = _split_at_first_wildcard(choice)
            if glob:
                globs.setdefault(folder, []).append(glob)
            elif self.files.node(choice).exists is not False:
                named.append(choice)
        for folder, choices in globs.items():
            self.files.rewrite_below(folder, self._matching_members(choices))
        return named

    def _matching_members(self, globs: list[Glob]) -> Callable[[str, Sieve | None], Iterator[str]]:
        def members(folder: str, sieve: Sieve | None) -> Iterator[str]:
            selection = self._selection()
            if not self.row.filters_named:
                selection.kinds = ("",)
            if not any("**" in glob for glob in globs):
                selection.depth = max(map(len, globs)) - 1
            if any(part.startswith(".") for glob in globs for part in glob):
                selection.skipped_names = [name for name in selection.skipped_names if not name.startswith(".*")]
            for path in selection.files_below(folder, sieve):
                names = path[len(folder) :].lstrip("/").split("/")
                if any(_matches(glob, names) for glob in globs):
                    yield path

        return members

    def _plain_selection(self) -> Selection:
        selection = Selection(self.files, self.row.kinds, self.row.skips, honours_git=not self.row.sees_ignored)
        selection.kinds_by_text = self.row.kinds_by_text
        return selection

    def _selection(self) -> Selection:
        """The selection as the tool's options, ignore files and configuration shape it."""
        row, options, selection = self.row, self.options, self._plain_selection()
        patterns = [piece for value in options.values(*spellings(row.exclude)) for piece in _listed_patterns(value)]
        selection.exclusions.append(excluding(self.files.cwd, patterns + self._negations))
        if options.has(*spellings(row.skips_unless)):
            selection.skipped_names = []
        if options.has(*spellings(row.ignores_unless)):
            selection.honours_git = False
        else:
            for name in options.values(*spellings(row.ignore_file_from)) or row.ignore_file:
                folder = self.files.resolve(posixpath.dirname(name) or ".")
                lines = (text_of(self.files, name) or "").splitlines()
                selection.exclusions.append(excluding(folder, lines))
        if row.settings:
            from parsers.programs.tables.settings import READERS

            READERS[row.settings](self.call, options, selection)
        if options.unknown:  # an unknown option may turn any exclusion off
            selection.honours_git, selection.skipped_names, selection.exclusions = False, [], []
        return selection


def _listed_patterns(value: str) -> list[str]:
    return [piece for choice in brace_choices(value) for piece in choice.replace("|", ",").split(",")]


def _split_at_first_wildcard(pattern: str) -> tuple[str, Glob]:
    parts = pattern.split("/")
    for index, part in enumerate(parts):
        if globbing.has_wildcards(part):
            folder = "".join(f"{globbing.unquote(name)}/" for name in parts[:index])
            return folder or ".", [part for part in parts[index:] if part not in ("", ".")]
    return pattern, []


def _matches(glob: Glob, names: list[str]) -> bool:
    """`**` stands for any number of names."""
    reached = {0}  # how many names the parts so far can have used
    for part in glob:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {count + 1 for count in reached if count < len(names) and globbing.matches(part, names[count])}
        if not reached:
            return False
    return len(names) in reached
