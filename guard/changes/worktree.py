"""What git and the disk say about one checkout. Paths are relative to its top."""

from __future__ import annotations

import os

from guard.changes import states
from guard.changes.states import ABSENT, UNMERGED, FileState, Signature
from guard.common import GuardError, environment
from guard.common.checkouts import nearest_holding
from parsers.machine import GitFailure, Machine, gitquery

MOST_STASHES = 20
MOST_NAMED_PATHS = 100  # on one command line
_NO = 1  # as an exit status
_STATUS = ("status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty")


class Status:
    """`files` has each changed or untracked path, with what git knows of it; the work tree's side is not filled in.

    In `ignored`, a folder that is ignored as a whole stands for its contents, and ends in a slash.
    """

    def __init__(self, lines: list[str]) -> None:
        self.commit = ""
        self.files: dict[str, FileState] = {}
        self.ignored: list[str] = []
        self.untracked: list[str] = []
        for line in lines:
            self._take(line)

    def _take(self, line: str) -> None:
        kind, _, rest = line.partition(" ")
        if kind == "1":
            letters, _, head_mode, staged_mode, _, head, staged, path = rest.split(" ", 7)
            staged, head = states.version_in_git(staged_mode, staged), states.version_in_git(head_mode, head)
            self.files[path] = FileState(ABSENT, [], staged, head, is_staged=letters[1] == ".")
        elif kind == "u":
            _, _, _, our_mode, _, _, _, ours, _, path = rest.split(" ", 9)
            self.files[path] = FileState(ABSENT, [], UNMERGED, states.version_in_git(our_mode, ours))
        elif kind == "?":
            self.files.setdefault(rest.rstrip("/"), FileState(ABSENT, [], ABSENT, ABSENT)).is_staged = False
            self.untracked.append(rest.rstrip("/"))
        elif kind == "!":
            self.ignored.append(rest)
        elif rest.startswith("branch.oid ") and not rest.endswith("(initial)"):
            self.commit = rest.partition(" ")[2]


class Worktree:
    """With `git_folder`, that stands in for the checkout's own, and `folder` is the top."""

    def __init__(self, folder: str, git_folder: str = "") -> None:
        top = folder if git_folder else nearest_holding(folder, ".git")
        if top is None:
            raise GuardError(f"{folder} is not in a git repository")
        self.top = top
        self._location = (f"--git-dir={git_folder}", f"--work-tree={top}") if git_folder else ()
        self._signatures = states.Signatures()

    def ask(self, *arguments: str) -> str | None:
        """None if git's answer is no, as for a name that it does not know. A git that fails is an error."""
        try:
            reply = self._reply(arguments)
            return None if reply.status == _NO else reply.required()
        except GitFailure as failure:
            raise GuardError(f"the diff check cannot look at {self.top}: {failure}") from failure

    def output(self, *arguments: str, index_file: str = "") -> str:
        try:
            return self._reply(arguments, index_file).required()
        except GitFailure as failure:
            raise GuardError(f"the diff check cannot look at {self.top}: {failure}") from failure

    def _reply(self, arguments: tuple[str, ...], index_file: str = "") -> gitquery.Reply:
        return gitquery.ask(self.top, self._location + arguments, environment.variables(), index_file=index_file)

    def listing(self, *arguments: str, index_file: str = "") -> list[str]:
        return self.output(*arguments, index_file=index_file).split("\0")[:-1]

    def commit_of(self, revision: str) -> str:
        """Empty if the revision names no commit."""
        return (self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}") or "").strip()

    def name_length(self) -> int:
        return 64 if self.output("rev-parse", "--show-object-format").strip() == "sha256" else 40

    def status(self) -> Status:
        return Status(self.listing(*_STATUS, "--branch", "--no-ahead-behind", "--ignored=matching"))

    def overlooked(self) -> dict[str, str]:
        """The files that are marked skip-worktree or assume-unchanged, with their staged versions."""
        marked = {line[2:] for line in self.listing("ls-files", "-z", "-v") if line[0] == "S" or line[0].islower()}
        if not marked:
            return {}
        versions = {}
        for line in self.listing("ls-files", "-z", "-s"):
            head, _, path = line.partition("\t")
            if path in marked and self.signature(path):
                versions[path] = states.version_in_git(*head.split()[:2])
        return versions

    def unchanged_in_lfs(self, paths: list[str], largest: float = float("inf")) -> list[str]:
        """Without its filter, which no query runs, git takes such a file for changed once it is touched."""
        import hashlib

        unchanged = []
        wanted = paths if 0 < len(paths) <= MOST_NAMED_PATHS else ["."]
        in_lfs = self.listing("ls-files", "-z", *(f":(attr:filter=lfs,literal){path}" for path in wanted))
        for path in set(in_lfs).intersection(paths):
            place = f"{self.top}/{path}"
            if os.path.isfile(place) and os.path.getsize(place) <= largest:
                with open(place, "rb") as file:
                    name = hashlib.file_digest(file, "sha256").hexdigest()
                if f"oid sha256:{name}".encode() in (self.blob(f":0:{path}") or b""):
                    unchanged.append(path)
        return unchanged

    def submodules(self) -> list[str]:
        """The submodules that are checked out."""
        if not os.path.exists(f"{self.top}/.gitmodules"):
            return []
        settings = self.ask("config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$") or ""
        paths = (setting.partition("\n")[2] for setting in settings.split("\0")[:-1])
        return [path for path in paths if path and self.is_repository(path) and ".." not in path.split("/")]

    def is_repository(self, path: str) -> bool:
        return os.path.lexists(f"{self.top}/{path}/.git") and self._signatures.is_real_folder(f"{self.top}/{path}")

    def is_linked_worktree(self, path: str) -> bool:
        return is_linked_worktree(f"{self.top}/{path}")

    def reflog_size(self) -> int:
        return int(self.output("rev-list", "-g", "--count", "--ignore-missing", "HEAD", "--"))

    def stashes(self) -> list[str]:
        return self.output("rev-list", "-g", f"-{MOST_STASHES}", "--ignore-missing", "refs/stash", "--").split()

    def blob(self, name: str) -> bytes | None:
        """None if git does not have the object."""
        if self.ask("rev-parse", "-q", "--verify", name) is None or self.ask("cat-file", "-e", name) is None:
            return None
        return os.fsencode(self.output("cat-file", "blob", name))

    def stashed_files(self, stash: str) -> dict[str, str]:
        files = {path: new for path, (_, new) in self.between(f"{stash}^1", stash).items()}
        return files | self.tree(self.commit_of(f"{stash}^3"))

    def tree(self, commit: str) -> dict[str, str]:
        return versions_in_tree(self.listing("ls-tree", "-r", "-z", commit)) if commit else {}

    def between(self, old: str, new: str) -> dict[str, tuple[str, str]]:
        """Each path that differs, with its two versions. An empty commit stands for none."""
        if old == new:
            return {}
        if not old:
            return {path: (ABSENT, version) for path, version in self.tree(new).items()}
        if not new:
            return {path: (version, ABSENT) for path, version in self.tree(old).items()}
        fields = self.listing("diff-tree", "-r", "-z", "--no-renames", old, new)
        versions = {}
        for head, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_name, new_name, _ = head[1:].split()
            versions[path] = states.version_in_git(old_mode, old_name), states.version_in_git(new_mode, new_name)
        return versions

    def signature(self, path: str) -> Signature:
        return self._signatures.of(f"{self.top}/{path}")


def is_linked_worktree(folder: str) -> bool:
    marker = Machine(environment.variables()).read(f"{folder}/.git") or b""
    return b"/worktrees/" in marker and b"/modules/" not in marker.rpartition(b"/worktrees/")[2]


def versions_in_tree(lines: list[str]) -> dict[str, str]:
    """From the output of `git ls-tree -r -z`."""
    versions = {}
    for line in lines:
        head, _, path = line.partition("\t")
        mode, _, name = head.split()
        versions[path] = states.version_in_git(mode, name)
    return versions


def committed_versions(folder: str) -> set[str]:
    """The versions in the current commit of the checkout around the folder. Empty if git cannot tell."""
    try:
        worktree = Worktree(folder)
        return set(worktree.tree(worktree.commit_of("HEAD")).values())
    except GuardError:
        return set()
