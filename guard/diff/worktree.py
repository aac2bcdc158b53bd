"""What git and the disk say about one checkout. Paths are relative to its top."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Iterator

from guard.errors import GuardError
from guard.policy.model import nearest_holding
from parsers.machine import Machine
from parsers.machine.gitquery import tree_in

ABSENT = ""  # in place of a version: a file's mode and the name that git gives its contents
LINK_MODE, SUBMODULE_MODE = "120000", "160000"
MOST_STASHES = 20


class Worktree:
    def __init__(self, folder: str) -> None:
        top = nearest_holding(folder, ".git")
        if top is None:
            raise GuardError(f"{folder} is not in a git repository")
        self.top = top
        self._trees: dict[str, dict[str, str]] = {"": {}}

    def ask(self, *arguments: str) -> str | None:
        return Machine(os.environ).git(self.top, *arguments)

    def listing(self, *arguments: str) -> list[str]:
        answer = self.ask(*arguments)
        if answer is None:
            raise GuardError(f"`git {' '.join(arguments)}` failed in {self.top}")
        return answer.split("\0")[:-1]

    def commit_of(self, revision: str) -> str:
        """Empty if there is none."""
        return (self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}") or "").strip()

    def status(self) -> dict[str, str]:
        """Each changed or untracked path, with git's two letters for it."""
        lines = self.listing("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty")
        status = {line[3:].rstrip("/"): line[:2] for line in lines}
        for path in self._unchanged_in_lfs([path for path, letters in status.items() if letters == " M"]):
            del status[path]
        return dict.fromkeys(self._changed_unseen(), " M") | status

    def _unchanged_in_lfs(self, paths: list[str]) -> Iterator[str]:
        """Without its filter, which no query runs, git takes such a file for changed once it is touched."""
        for path in set(paths).intersection(self.listing("ls-files", "-z", ":(attr:filter=lfs)") if paths else ()):
            with open(f"{self.top}/{path}", "rb") as file:
                name = hashlib.file_digest(file, "sha256").hexdigest()
            if f"oid sha256:{name}" in (self.ask("cat-file", "blob", f":0:{path}") or ""):
                yield path

    def _changed_unseen(self) -> Iterator[str]:
        """The changed files that are marked skip-worktree or assume-unchanged."""
        for line in self.listing("ls-files", "-z", "-v", "-s"):
            if line[0] == "S" or line[0].islower():
                head, _, path = line.partition("\t")
                name = head.split()[2]
                if self.signature(path) and not self.version(path, len(name)).endswith(name):
                    yield path

    def ignored(self) -> list[str]:
        """A folder that is ignored as a whole stands for its contents, and ends in a slash."""
        return self.listing("ls-files", "-z", "-oi", "--exclude-standard", "--directory")

    def nested(self, status: dict[str, str]) -> list[str]:
        """The submodules and the untracked repositories within it, which `status` does not look into."""
        settings = self.ask("config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$") or ""
        paths = {*status, *(setting.partition("\n")[2] for setting in settings.split("\0")[:-1])}
        return sorted(path for path in paths if os.path.lexists(f"{self.top}/{path}/.git") and ".." not in path)

    def reflog_size(self) -> int:
        return int(self.ask("rev-list", "-g", "--count", "HEAD") or 0)

    def stashes(self) -> list[str]:
        return (self.ask("rev-list", "-g", f"-{MOST_STASHES}", "refs/stash") or "").split()

    def is_stashed(self, stash: str) -> bool:
        return stash in self.stashes()

    def stashed_files(self, stash: str) -> dict[str, str]:
        edited = self.between(self.commit_of(f"{stash}^1"), stash)
        return {path: self.tree(stash).get(path, ABSENT) for path in edited} | self.tree(self.commit_of(f"{stash}^3"))

    def tree(self, commit: str) -> dict[str, str]:
        if commit not in self._trees:
            self._trees[commit] = tree_in(self.listing("ls-tree", "-r", "-z", commit))
        return self._trees[commit]

    def between(self, old: str, new: str) -> list[str]:
        if not (old and new):
            return list(self.tree(old or new))
        return self.listing("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new) if old != new else []

    def contents(self, path: str) -> Iterator[bytes]:
        place = f"{self.top}/{path}"
        if os.path.islink(place):
            yield os.fsencode(os.readlink(place))
        else:
            with open(place, "rb") as file:
                yield from iter(lambda: file.read(1 << 20), b"")

    def signature(self, path: str) -> list[int]:
        """Changes whenever the file does, and is cheap."""
        status = Machine(os.environ).status(f"{self.top}/{path}")
        return [status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns] if status else []

    def version(self, path: str, name_length: int = 40) -> str:
        mode, size, *_ = self.signature(path) or [0, 0]
        if not (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
            return SUBMODULE_MODE if os.path.lexists(f"{self.top}/{path}/.git") else ABSENT
        digest = hashlib.new("sha256" if name_length == 64 else "sha1", b"blob %d\0" % size, usedforsecurity=False)
        try:
            for chunk in self.contents(path):
                digest.update(chunk)
        except PermissionError:
            return f"unreadable {self.signature(path)}"
        return f"{LINK_MODE if stat.S_ISLNK(mode) else '100755' if mode & 0o100 else '100644'} {digest.hexdigest()}"
