"""What a repository says about its own files, for the policy that `init` proposes."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from guard.common import GuardError, environment
from guard.common.checkouts import Checkouts, text_of
from guard.policy.pattern_syntax import BadPattern, compile_rule
from guard.policy.patterns import Patterns, escaped
from guard.policy.secrets import SOURCE_CODE
from parsers.machine import Machine, plain_text
from parsers.machine.ignore_files import ignore_lines

RECENT_COMMITS = 300
BUSY_COMMITS = 5  # of the recent ones. What changes in that many is the project's own work, whatever it is called.
_NOT_ENTERED = {"node_modules", ".venv", "__pycache__"}
_SUBMODULE_MODE = "160000 "


class Inventory:
    """Paths are from the root."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.is_in_git = bool(Checkouts(str(root)).top)

    def git(self, *arguments: str) -> str:
        """Return git's output, or "" outside git and where git fails."""
        if not self.is_in_git:
            return ""
        return Machine(environment.variables()).git(str(self.root), *arguments) or ""

    @cached_property
    def files(self) -> list[str]:
        """The files that are tracked or could be. A repository inside the project ends in a slash."""
        if not self.is_in_git:
            return list(self._walk())
        listing = Machine(environment.variables()).git(str(self.root), "ls-files", "-z", "-co", "--exclude-standard")
        if listing is None:
            raise GuardError(f"git could not list the files in {self.root}; `git status` there says why")
        return sorted(set(listing.split("\0")[:-1]))

    def _walk(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self.root):
            folders[:] = sorted(set(folders) - _NOT_ENTERED)
            yield from (os.path.relpath(f"{folder}/{name}", self.root) for name in sorted(files))

    @cached_property
    def folders(self) -> list[str]:
        found: set[str] = set()
        for path in self.files:
            while (path := os.path.dirname(path)) and path not in found:
                found.add(path)
        return sorted(found)

    def files_in(self, folder: str) -> list[str]:
        return [path for path in self.files if path.startswith(f"{folder}/")]

    def submodules(self) -> list[str]:
        entries = self.git("ls-files", "-z", "--stage").split("\0")
        paths = [entry.partition("\t")[2] for entry in entries if entry.startswith(_SUBMODULE_MODE)]
        declared = re.findall(r'(?m)^\s*path\s*=\s*"?([^"\r\n]+?)"?\s*$', self.text(".gitmodules"))
        return sorted({*paths, *declared})

    def subtrees(self) -> list[str]:
        """The folders that `git subtree` has imported."""
        messages = self.git("log", "-5000", "--format=%b", "--grep=^git-subtree-dir:")
        folders = {folder.strip("/") for folder in re.findall(r"(?m)^git-subtree-dir: (.+)$", messages)}
        return sorted(folders.intersection(self.folders))

    @cached_property
    def _recent_changes(self) -> list[list[tuple[str, str]]]:
        """For each commit, git's status letter and path of each change."""
        log = self.git(
            "log", f"-{RECENT_COMMITS}", "--format=%x01", "--name-status", "--no-renames", "--relative", "-z"
        )
        return [re.findall(r"([A-Z])\0([^\0]+)\0", commit) for commit in log.split("\x01")]

    def is_busy(self, pattern: str, only_edits: bool = False) -> bool:
        includes = Patterns([compile_rule(pattern)]).includes
        touching = [
            changes
            for changes in self._recent_changes
            if any(includes(path) for status, path in changes if status == "M" or not only_edits)
        ]
        return len(touching) >= BUSY_COMMITS

    def matches_code(self, pattern: str) -> bool:
        """Whether a secret's pattern also matches code that git tracks, as `*secret*` may."""
        matching = filter(Patterns([compile_rule(pattern)]).includes, self.files)
        return any(path.endswith(SOURCE_CODE) for path in matching)

    @cached_property
    def ignored_entries(self) -> list[str]:
        """The ignored files that are there, and the ignored folders, which end in a slash and are not entered."""
        return self.git("ls-files", "-z", "-oi", "--exclude-standard", "--directory").split("\0")[:-1]

    def has_ignored(self, pattern: str) -> bool:
        return any(map(Patterns([compile_rule(pattern)]).includes, self.ignored_entries))

    def text(self, path: str) -> str:
        return plain_text(text_of(str(self.root / path)))

    def _texts_named(self, name: str) -> Iterator[tuple[str, str]]:
        """Each such file's folder and text, from the top down."""
        paths = [path for path in self.files if os.path.basename(path) == name]
        for path in sorted({name, *paths}, key=lambda path: (path.count("/"), path)):
            yield os.path.dirname(path), self.text(path)

    @cached_property
    def ignore_patterns(self) -> list[str]:
        """The patterns of all ignore files, as seen from the root. A name that several folders repeat is given once."""
        lines = [
            (folder, line)
            for folder, text in self._texts_named(".gitignore")
            for line in ignore_lines(text)
            if not line.startswith(("!", "./"))
        ]
        repeats = Counter(line for _, line in lines)
        at_root = {line for folder, line in lines if not folder}
        patterns = []
        for folder, line in lines:
            is_common = line in at_root or repeats[line] > 2
            is_name = "/" not in line.rstrip("/") and line.strip("*/")
            patterns.append(line if is_common and is_name else _from_root(folder, line))
        return list(filter(_is_valid, dict.fromkeys(patterns)))

    def patterns_with(self, attribute: str) -> list[str]:
        """The patterns that an attributes file gives an attribute which fits this regular expression."""
        patterns = []
        for folder, text in self._texts_named(".gitattributes"):
            for line in ignore_lines(text):
                pattern, *attributes = line.split() or [""]
                if any(re.fullmatch(attribute, word) for word in attributes):
                    patterns.append(_from_root(folder, pattern))
        return list(filter(_is_valid, patterns))


def _from_root(folder: str, line: str) -> str:
    start = f"/{escaped(folder)}" if folder else ""
    if "/" in line.rstrip("/"):
        return f"{start}/{line.lstrip('/')}"
    return f"{start}/**/{line}" if folder else line


def _is_valid(pattern: str) -> bool:
    try:
        compile_rule(pattern)
    except BadPattern:
        return False
    return pattern.isprintable() and not pattern.startswith("!")
