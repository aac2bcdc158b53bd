"""Which paths git ignores and does not track. The ignore files are read, since a query for each path is slow."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from functools import cached_property

from guard.common.checkouts import Checkouts, text_of
from guard.policy.model import compiler_stamp
from guard.policy.patterns import Patterns, RuleData, known_folder, normalised
from guard.state import file_name_for
from parsers.machine import Machine
from parsers.machine.cache import cached
from parsers.machine.ignore_files import GITIGNORE, IgnoreFiles, IgnoreList, ruling_of
from parsers.text import holes

# Tools put an ignore file for everything in these folders, so they count as ignored from their first file on.
SELF_IGNORING = (".venv", ".tox", ".nox")


class _Repository:
    """What git tracks. Case is folded on every disk, since that can only close a path."""

    def __init__(self, top: str, machine: Machine) -> None:
        self._top = top
        self._machine = machine
        self._names_by_folder: dict[str, set[str]] = {}

    @cached_property
    def _listing(self) -> str | None:
        """Each path between two NULs, in one text, which takes far less memory than a set. None if git cannot say."""
        in_index = self._machine.git(self._top, "ls-files", "-z")
        if in_index is None:
            return None
        # A file still counts after `git rm --cached`. This query fails only where there is no commit yet.
        removed = self._machine.git(self._top, "diff-index", "--cached", "-z", "--name-only", "--diff-filter=D", "HEAD")
        return normalised(f"\0{in_index}{removed or ''}").lower()

    def may_track(self, path: str) -> bool:
        """Whether git may track the file, or anything in the folder."""
        if self._listing is None:
            return True
        inside = normalised(path[len(self._top) + 1 :]).lower()
        folder = ""
        for name in inside.split("/"):
            if not holes.is_known(name):
                return self._may_track_below(self._listing, folder, inside)
            if name not in self._names_in(self._listing, folder):
                return False
            folder += f"{name}/"
        return True

    def _names_in(self, listing: str, folder: str) -> set[str]:
        if folder not in self._names_by_folder:
            self._names_by_folder[folder] = set(re.findall(f"\0{re.escape(folder)}([^\0/]+)", listing))
        return self._names_by_folder[folder]

    def _may_track_below(self, listing: str, folder: str, template: str) -> bool:
        fits = re.compile(f"{holes.to_pattern(template).pattern}(?:/|$)", re.DOTALL).match
        return any(fits(found[1]) for found in re.finditer(f"\0({re.escape(folder)}[^\0]+)", listing))


class _Folder:
    __slots__ = ("is_ignored", "lists", "repository")

    def __init__(self, repository: _Repository | None, lists: list[IgnoreList], is_ignored: bool = False) -> None:
        self.repository = repository
        self.lists = lists  # those that hold in it, the strongest first
        self.is_ignored = is_ignored


class IgnoredFiles:
    """Paths are absolute, and may be partly known. What is read is remembered for the object's life."""

    def __init__(self, machine: Machine, ignores_case: bool, roots: Collection[str] = ()) -> None:
        """`roots` are the project's, which keep their own rules even inside an ignored folder."""
        self._machine = machine
        self._checkouts = {Checkouts(root).top for root in roots}
        self._ignores_case = ignores_case
        self._reader = IgnoreFiles(machine, text_of, ignores_case)
        self._compiled: dict[IgnoreList, Patterns] = {}
        self._folders: dict[str, _Folder] = {"": _Folder(None, [])}

    def holds(self, path: str, is_folder: bool) -> bool:
        """Outside git nothing is tracked, so all counts as ignored."""
        repository = self._folder(known_folder(path)).repository
        return repository is None or (self.is_listed(path, is_folder) and not repository.may_track(path))

    def may_track(self, path: str) -> bool:
        """Whether git may track the file, or anything in the folder. False outside git."""
        repository = self._folder(known_folder(path)).repository
        return repository is not None and repository.may_track(path)

    def is_listed(self, path: str, is_folder: bool) -> bool:
        """Whether an ignore file covers the path, tracked or not."""
        folder = self._folder(known_folder(path))
        if is_folder and holes.is_known(path):
            return self._folder(path).is_ignored
        if folder.is_ignored:
            return True
        if holes.is_known(path):
            return bool(ruling_of(folder.lists, path, is_folder))
        return self._lists_all(folder.lists, f"{path}/" if is_folder else path)

    def _folder(self, path: str) -> _Folder:
        missing = []
        while path not in self._folders:
            missing.append(path)
            path = path.rpartition("/")[0]
        folder = self._folders[path]
        for path in reversed(missing):
            folder = self._folders[path] = self._entered(folder, path)
        return folder

    def _entered(self, parent: _Folder, path: str) -> _Folder:
        if parent.is_ignored and path not in self._checkouts:
            return parent
        if os.path.lexists(f"{path}/.git"):
            return _Folder(_Repository(path, self._machine), self._reader.at_top(path))
        if parent.repository is None:
            return parent
        if os.path.basename(path) in SELF_IGNORING or ruling_of(parent.lists, path, is_folder=True):
            return _Folder(parent.repository, [], is_ignored=True)
        own = self._reader.in_file(f"{path}/{GITIGNORE}", path)
        return _Folder(parent.repository, own + parent.lists, any(patterns.lines == ["*"] for patterns in own))

    def _lists_all(self, lists: list[IgnoreList], template: str) -> bool:
        """Whether every path is ignored that the partly known one can stand for."""
        for patterns in lists:
            subject = normalised(template[len(patterns.folder) + 1 :])
            if deciding := self._as_policy_patterns(patterns).deciding(subject):
                return deciding.includes
        return False

    def _as_policy_patterns(self, patterns: IgnoreList) -> Patterns:
        """The policy's patterns know how to judge a partly known path."""
        if patterns not in self._compiled:
            text = "\n".join(patterns.lines)
            name, key = f"ignore-{file_name_for(patterns.folder + patterns.lines[0])}", os.fsencode(text)
            rules = cached(self._machine.cache_folder, name, compiler_stamp() + key, lambda: _compiled(text))
            self._compiled[patterns] = Patterns(rules, self._ignores_case)
        return self._compiled[patterns]


def _compiled(text: str) -> list[RuleData]:
    from guard.policy.pattern_syntax import compile_ignore_file

    return compile_ignore_file(text)
