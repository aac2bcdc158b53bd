"""One repository, as git reports it and as the command's earlier steps have changed it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from parsers import limits
from parsers.effects import CREATE, DELETE, MODIFY, Write
from parsers.machine import ABSENT, FILE, FOLDER, LINK
from parsers.machine.gitquery import tree_in
from parsers.model.disk import Node, child
from parsers.model.world import World
from parsers.programs.git.state import GitState
from parsers.text.escapes import decode_escapes

Tree = dict[str, str]  # each file's path from the root, with its mode and the name of its contents
SUBMODULE, _LINK = "160000", "120000"


def differences(one: Tree, other: Tree) -> list[str]:
    return sorted({path for path, _ in one.items() ^ other.items()})


def take(tree: Tree, source: Tree, paths: Iterable[str]) -> None:
    for path in paths:
        if path in source:
            tree[path] = source[path]
        else:
            tree.pop(path, None)


class Stash:
    def __init__(self, base: Tree, saved: Tree, writes: list[Write]) -> None:
        self.base = base
        self.saved = saved
        self.writes = writes  # what putting it away did


class Repository:
    def __init__(self, world: World, root: str, common_folder: str, location: list[str]) -> None:
        self.world = world
        self.root = root
        self.common_folder = common_folder
        self.refs: dict[str, str] = {}  # made or moved by earlier steps
        self.moved_head: str | None = None
        self.branch: str | None = None  # once an earlier step has switched; "" when detached
        self.previous: list[str] = []  # what `-` means
        self.stashes: list[Stash] = []
        self.popped = 0  # of the stashes on the disk
        self.has_fetched = False
        self.may_have_failed = False  # an earlier step met edits or a conflict, so this model may be off
        self._location = location
        self._trees: dict[str, Tree] = {"": {}}
        self._parents: dict[str, str] = {}  # of the commits that earlier steps make

    def ask(self, *arguments: str, folder: str = "") -> str | None:
        self.world.state(GitState).queries += 1
        limits.QUERIES.check(self.world.state(GitState).queries)
        return self.world.machine.git(folder or self.root, *self._location, *arguments)

    def _listing(self, *arguments: str) -> list[str]:
        return (self.ask(*arguments) or "").split("\0")[:-1]

    @cached_property
    def _head_on_disk(self) -> str:
        return (self.ask("rev-parse", "-q", "--verify", "HEAD") or "").strip()

    @property
    def head(self) -> str:
        return self._head_on_disk if self.moved_head is None else self.moved_head

    @cached_property
    def _branch_on_disk(self) -> str:
        return (self.ask("branch", "--show-current") or "").strip()

    @property
    def branch_name(self) -> str:
        return self._branch_on_disk if self.branch is None else self.branch

    def move_head(self, commit: str) -> None:
        self.refs["ORIG_HEAD"], self.moved_head = self.head, commit
        if self.branch_name:
            self.refs[self.branch_name] = commit

    def commit_of(self, revision: str) -> str | None:
        if revision in ("-", "@{-1}"):
            return self.commit_of(self.previous[-1]) if self.previous else self._verify("@{-1}")
        name, suffix = re.split(r"(?=[~^]|$)", revision, maxsplit=1)
        is_moved_head = name in ("HEAD", "@") and self.moved_head is not None
        commit = self.moved_head if is_moved_head else self.refs.get(name, name if name in self._parents else None)
        if commit is None:
            upstream = re.sub(r"^(?=@\{u(?:pstream)?\})", lambda _: self.branch or "", revision)
            return self._verify(upstream)
        steps = sum(
            int(count or 1) if mark == "~" else count != "0" for mark, count in re.findall(r"([~^])(\d{0,6})", suffix)
        )
        if commit not in self._parents:
            return self._verify(commit + suffix) if suffix else commit
        while steps and commit in self._parents:
            commit, steps = self._parents[commit], steps - 1
        return self._verify(f"{commit}~{steps}") if steps else commit

    def _verify(self, revision: str) -> str | None:
        found = self.ask(
            "rev-parse", "-q", "--verify", "--end-of-options", revision if ":" in revision else f"{revision}^{{}}"
        )
        return found.strip() if found else None

    def on_disk(self, commit: str) -> str:
        """The nearest ancestor that git itself knows."""
        while commit in self._parents:
            commit = self._parents[commit]
        return commit

    def new_commit(self, tree: Tree, parent: str) -> str:
        commit = f"commit {self.world.serial()}"
        self._trees[commit], self._parents[commit] = dict(tree), parent
        return commit

    def merge_base(self, one: str, other: str) -> str:
        return (self.ask("merge-base", self.on_disk(one), self.on_disk(other)) or "").strip()

    def tree(self, commit: str | None) -> Tree:
        commit = commit or ""
        if commit not in self._trees:
            self._trees[commit] = tree_in(self._listing("ls-tree", "-r", "-z", "--full-tree", commit))
        return self._trees[commit]

    @cached_property
    def index_on_disk(self) -> Tree:
        entries = (line.partition("\t") for line in self._listing("ls-files", "-s", "-z"))
        return {path: head[:-2] if head.endswith(" 0") else "100644 conflict" for head, _, path in entries}

    @cached_property
    def index(self) -> Tree:
        return dict(self.index_on_disk)

    @cached_property
    def work(self) -> Tree:
        """Untracked files too, but not the ignored ones."""
        work = dict(self.index_on_disk)
        for line in self._listing("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules"):
            if line[1] == "D" and line[0] != "U":
                work.pop(line[3:], None)
            elif line[1] != " ":
                work[line[3:].rstrip("/")] = f"100644 edited {line[3:]}"
        return work

    def edited_files(self) -> set[str]:
        """The tracked files that differ from the commit, in the index or in the work tree."""
        unstaged = (path for path in differences(self.index, self.work) if path in self.index)
        return {*differences(self.tree(self.head), self.index), *unstaged}

    def is_in_the_way(self, paths: Iterable[str]) -> bool:
        """Whether uncommitted work would make git refuse to change these paths."""
        head = self.tree(self.head)
        return any(self.index.get(p) != head.get(p) or self.work.get(p, head.get(p)) != head.get(p) for p in paths)

    def removable(self, folder: str, *arguments: str) -> list[str]:
        """What `git clean` with these arguments would remove, as absolute paths."""
        spellings = re.findall(
            r"(?m)^Would remove (.*)$", self.ask("clean", "--dry-run", *arguments, folder=folder) or ""
        )
        names = (decode_escapes(name[1:-1]) if name.startswith('"') else name for name in spellings)
        return [posixpath.normpath(f"{folder}/{name}") for name in names]

    def ignored_files(self) -> list[str]:
        return self._listing("ls-files", "-z", "-o", "-i", "--exclude-standard")

    def check_out(self, source: Tree, paths: Iterable[str], via: str, is_branch_move: bool = False) -> list[Write]:
        """Make these files of the work tree as they are in the source."""
        writes, disk = [], self.world.disk
        for path in paths:
            entry, place = source.get(path), child(self.root, path)
            node = disk.node(place)
            if entry is None and node.kind == ABSENT and "/" in path:
                place = place.rpartition("/")[0]  # the file is gone already, but its empty folder goes now
                node = disk.node(place) if disk.node(place).kind == FOLDER and not disk.entries(place) else node
            if (entry or self.work.get(path) or "").startswith(SUBMODULE) or (entry is None and node.kind == ABSENT):
                continue
            write = Write(place, DELETE if entry is None else CREATE if node.kind == ABSENT else MODIFY, via)
            write.is_folder = entry is None and node.kind == FOLDER
            write.is_branch_move = is_branch_move
            self.world.write(write)
            writes.append(write)
            self._simulate(place, entry)
            take(self.work, source, [path])
        return writes

    def _simulate(self, place: str, entry: str | None) -> None:
        disk = self.world.disk
        missing, folder = [], place.rpartition("/")[0]
        while entry and len(folder) > len(self.root) and disk.node(folder).kind != FOLDER:
            missing.append(folder)
            folder = folder.rpartition("/")[0]
        for folder in reversed(missing):
            disk.put(folder, Node(FOLDER))
        if entry and entry.startswith(_LINK):
            disk.put(
                place,
                Node(LINK, target=self.ask("cat-file", "blob", entry[7:]) or self.world.unknown(f"the link {place}")),
            )
        else:
            disk.put(place, Node(FILE if entry else ABSENT))
