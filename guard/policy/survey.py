"""What a repository says about its own files, for the policy that `init` proposes."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from guard.common import environment
from guard.common.checkouts import Checkouts
from guard.common.errors import GuardError
from guard.policy.patterns import BadPattern, Patterns, compile_rule, escaped, ignore_lines
from parsers.machine import Machine

RECENT_COMMITS = 300
BUSY_COMMITS = 5  # of the recent ones. What changes in that many is the project's own work, whatever it is called.
_NOT_ENTERED = {"node_modules", ".venv", "__pycache__"}
_SUBMODULE_MODE = "160000 "


class Survey:
    """Paths are from the root."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.is_in_git = bool(Checkouts(str(root)).top)

    def git(self, *arguments: str) -> str:
        """Nothing outside git, and where git's answer is no."""
        if not self.is_in_git:
            return ""
        return Machine(environment.variables()).git(str(self.root), *arguments) or ""

    @cached_property
    def files(self) -> list[str]:
        """All that are tracked or could be. A repository inside the project ends in a slash."""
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
    def _recent_changes(self) -> list[list[str]]:
        log = self.git("log", f"-{RECENT_COMMITS}", "--format=%x01", "--name-only", "--no-renames", "--relative", "-z")
        return [[path.strip("\n") for path in commit.split("\0")] for commit in log.split("\x01")]

    def is_busy(self, pattern: str) -> bool:
        patterns = Patterns([compile_rule(pattern)])
        commits = [paths for paths in self._recent_changes if any(map(patterns.includes, filter(None, paths)))]
        return len(commits) >= BUSY_COMMITS

    def text(self, path: str) -> str:
        file = self.root / path
        return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""

    def _texts_named(self, name: str) -> Iterator[tuple[str, str]]:
        """Each such file's folder and text, from the top down."""
        paths = [path for path in self.files if os.path.basename(path) == name]
        for path in sorted({name, *paths}, key=lambda path: (path.count("/"), path)):
            yield os.path.dirname(path), self.text(path)

    @cached_property
    def ignore_patterns(self) -> list[str]:
        """Those of all ignore files, as seen from the root. One that several folders repeat is given once."""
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
        """Those that an attributes file gives an attribute which fits this regular expression."""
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
    return pattern.isprintable() and "\ufffd" not in pattern and not pattern.startswith("!")
