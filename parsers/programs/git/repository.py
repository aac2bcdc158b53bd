"""One repository, as git reports it and as the command's earlier steps have changed it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial

from parsers import limits
from parsers.effects import CREATE, DELETE, MODIFY, Write
from parsers.machine import ABSENT, FILE, FOLDER, LINK, GitFailure, child, gitquery, is_within
from parsers.machine.gitquery import Reply, Setting, tree_in
from parsers.model.disk import Node
from parsers.model.world import World
from parsers.programs.git.trees import (
    Cause,
    Tree,
    differences,
    edited_entry,
    every_path,
    file_entry,
    is_submodule,
    link_blob,
    take,
)
from parsers.text import holes


def _generations(suffix: str) -> int:
    """How far back a suffix such as `~2^` leads."""
    steps = 0
    for mark, count in re.findall(r"([~^])(\d{0,6})", suffix):
        if mark == "~":
            steps += int(count or 1)
        elif count != "0":
            steps += 1
    return steps


class Stash:
    def __init__(self, base: Tree, saved: Tree, taken: list[str]) -> None:
        self.base = base
        self.saved = saved
        self.taken = taken  # the files whose only copy it holds


class Repositories:
    """The repositories that one command meets, each once."""

    def __init__(self) -> None:
        self.queries = 0
        self._by_place: dict[tuple[object, ...], Repository | None] = {}
        self._by_identity: dict[tuple[str, str], Repository] = {}

    def find(self, world: World, folder: str, location: list[str], trust: list[Setting]) -> Repository | None:
        key = (folder, *location, *trust)
        if key not in self._by_place:
            self._by_place[key] = self._discover(world, folder, location, trust)
        return self._by_place[key]

    def _discover(self, world: World, folder: str, location: list[str], trust: list[Setting]) -> Repository | None:
        question = [*location, "rev-parse", "--show-toplevel", "--git-common-dir", "--absolute-git-dir"]
        reply = gitquery.ask(folder, question, world.machine.environment, trust)
        if reply.finds_no_work_tree:
            return None
        lines = holes.literal(reply.required()).split("\n")
        if len(lines) != 4:
            raise GitFailure("git's answer on where the repository lies cannot be read")
        gitquery.require_recent_git(world.machine.environment)
        root, common, own, _ = lines
        pinned = [f"--git-dir={own}", f"--work-tree={root}"] if location else []
        repository = Repository(world, root, posixpath.normpath(posixpath.join(folder, common)), pinned, trust)
        return self._by_identity.setdefault((root, own), repository)


class Repository:
    """Each query raises GitFailure if git cannot answer it."""

    def __init__(self, world: World, root: str, common_folder: str, location: list[str], trust: list[Setting]) -> None:
        self.world = world
        self.root = root
        self.common_folder = common_folder
        self.refs: dict[str, str] = {}  # made or moved by earlier steps
        self.moved_head: str | None = None
        self.branch: str | None = None  # once an earlier step has switched; "" when detached
        self.previous: list[str] = []  # what `-` means
        self.stashes: list[Stash] = []
        self.popped = 0  # how many of the stashes on the disk are gone
        self.has_fetched = False
        self.may_have_failed = False  # an earlier step met edits or a conflict, so this model may be off
        self._location = location
        self._trust = trust
        self._trees: dict[str, Tree] = {"": {}}
        self._parents: dict[str, str] = {}  # of the commits that earlier steps make

    def _query(self, arguments: Iterable[str], folder: str = "") -> Reply:
        repositories = self.world.state(Repositories)
        repositories.queries += 1
        limits.QUERIES.check(repositories.queries)
        environment = self.world.machine.environment
        return gitquery.ask(folder or self.root, [*self._location, *arguments], environment, self._trust)

    def ask(self, *arguments: str, folder: str = "") -> str | None:
        """For output that is simply unknown, None, if git refuses the question."""
        reply = self._query(arguments, folder)
        return holes.literal(reply.output) if reply.status == 0 else None

    def search(self, *arguments: str, folder: str = "") -> str | None:
        """Like `ask`, for a question to which git's status 1 means only that it found nothing."""
        reply = self._query(arguments, folder)
        return holes.literal(reply.output) if reply.status in (0, 1) else None

    def status_of(self, *arguments: str, folder: str = "") -> int:
        return self._query(arguments, folder).status

    def require(self, *arguments: str, folder: str = "") -> str:
        return holes.literal(self._query(arguments, folder).required())

    def _look_up(self, *arguments: str) -> str:
        """The name of an object, or nothing where git says by its status 1 that there is none."""
        reply = self._query(arguments)
        return "" if reply.status == 1 else reply.required().strip()

    def _listing(self, *arguments: str) -> list[str]:
        return self.require(*arguments).split("\0")[:-1]

    @cached_property
    def _head_on_disk(self) -> str:
        return self._look_up("rev-parse", "-q", "--verify", "HEAD")

    @property
    def head(self) -> str:
        return self._head_on_disk if self.moved_head is None else self.moved_head

    @cached_property
    def _branch_on_disk(self) -> str:
        return self.require("branch", "--show-current").strip()

    @property
    def branch_name(self) -> str:
        return self._branch_on_disk if self.branch is None else self.branch

    @property
    def position(self) -> str:
        """The branch, or the commit when it is on none."""
        return self.branch_name or self.head

    def move_head(self, commit: str) -> None:
        self.refs["ORIG_HEAD"], self.moved_head = self.head, commit
        if self.branch_name:
            self.refs[self.branch_name] = commit

    def commit_of(self, revision: str) -> str | None:
        if revision in ("-", "@{-1}"):
            return self.commit_of(self.previous[-1]) if self.previous else self._verify("@{-1}")
        name, suffix = re.split(r"(?=[~^]|$)", revision, maxsplit=1)
        commit = self._set_by_earlier_step(name)
        if commit is None:
            is_upstream = revision.startswith(("@{u}", "@{upstream}"))  # of the branch that it has switched to
            return self._verify((self.branch or "") + revision if is_upstream else revision)
        if commit not in self._parents:
            return self._verify(commit + suffix) if suffix else commit
        steps = _generations(suffix)
        while steps and commit in self._parents:
            commit = self._parents[commit]
            steps -= 1
        return self._verify(f"{commit}~{steps}") if steps else commit

    def _set_by_earlier_step(self, name: str) -> str | None:
        if name in ("HEAD", "@") and self.moved_head is not None:
            return self.moved_head
        return name if name in self._parents else self.refs.get(name)

    def _verify(self, revision: str) -> str | None:
        question = ["rev-parse", "-q", "--verify", "--end-of-options"]
        question.append(revision if ":" in revision else f"{revision}^{{}}")
        if "@{" in revision or ":" in revision:  # git dies of a missing upstream or entry of a reflog
            return (self.ask(*question) or "").strip() or None
        return self._look_up(*question) or None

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
        ends = self.on_disk(one), self.on_disk(other)
        return self._look_up("merge-base", *ends) if all(ends) else ""

    def tree(self, commit: str | None) -> Tree:
        commit = commit or ""
        if commit not in self._trees:
            self._trees[commit] = tree_in(self._listing("ls-tree", "-r", "-z", "--full-tree", commit))
        return self._trees[commit]

    @cached_property
    def index_on_disk(self) -> Tree:
        rows = (line.partition("\t") for line in self._listing("ls-files", "-s", "-z"))
        # The last column before the path is the stage, which is 0 unless there is a conflict.
        return {path: columns[:-2] if columns[-1] == "0" else file_entry("conflict") for columns, _, path in rows}

    @cached_property
    def index(self) -> Tree:
        return dict(self.index_on_disk)

    @cached_property
    def work(self) -> Tree:
        """Untracked files too, but not the ignored ones."""
        work = dict(self.index_on_disk)
        for line in self._listing("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules"):
            staged, unstaged, path = line[0], line[1], line[3:]
            if unstaged == "D" and staged != "U":
                work.pop(path, None)
            elif unstaged != " ":
                work[path.rstrip("/")] = edited_entry(path)
        return work

    def edited_files(self) -> set[str]:
        """The tracked files that differ from the commit, in the index or in the work tree."""
        unstaged = (path for path in differences(self.index, self.work) if path in self.index)
        return {*differences(self.tree(self.head), self.index), *unstaged}

    def is_in_the_way(self, paths: Iterable[str]) -> bool:
        """Whether uncommitted work would make git refuse to change these paths."""
        head = self.tree(self.head)
        for path in paths:
            committed = head.get(path)
            if self.index.get(path) != committed or self.work.get(path, committed) != committed:
                return True
        return False

    def removable(self, folder: str, *arguments: str) -> list[str]:
        """What `git clean` with these arguments would remove, as absolute paths."""
        from parsers.text.escapes import decode_escapes

        if self.world.machine.kind(folder) != FOLDER:
            return []  # an earlier step makes it
        spellings = re.findall(
            r"(?m)^Would remove (.*)$", self.require("clean", "--dry-run", *arguments, folder=folder)
        )
        names = (decode_escapes(name[1:-1]) if name.startswith('"') else name for name in spellings)
        return [posixpath.normpath(f"{folder}/{name}") for name in names]

    @cached_property
    def ignored(self) -> list[str]:
        """The ignored files, with a wholly ignored folder in place of its contents."""
        listing = self._listing("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
        return [path.rstrip("/") for path in listing]

    def include_ignored(self, selects: Callable[[str], bool] = every_path) -> None:
        """For a step that treats ignored files as untracked ones."""
        for path in filter(selects, self._listing("ls-files", "-z", "-o", "-i", "--exclude-standard")):
            self.work[path] = edited_entry(path)

    def check_out_and_stage(self, source: Tree, paths: list[str], cause: Cause) -> None:
        self.check_out(source, paths, cause)
        take(self.index, source, paths)

    def check_out(self, source: Tree, paths: Iterable[str], cause: Cause) -> None:
        """Make these files of the work tree as they are in the source."""
        emptied = set()
        for path in paths:
            entry = source.get(path)
            if entry and not is_submodule(entry) and path not in self.work and path not in self.index:
                self._discard_ignored(path, cause.via)
            write = self._write_for(path, entry, cause)
            if write is None:
                continue
            write.versions.append(partial(self._text_of, path, entry))
            self.world.write(write)
            self._change_disk(partial(self._simulate, write.path, entry))
            take(self.work, source, [path])
            if write.action == DELETE:
                emptied.add(posixpath.dirname(write.path))
        for folder in emptied:
            self._change_disk(partial(self._remove_if_empty, folder))

    def _text_of(self, path: str, entry: str | None) -> str | None:
        """A hole for a link, and for contents that git has no name for yet."""
        if entry is None:
            return None
        if entry == edited_entry(path) and (data := self.world.machine.read(child(self.root, path))) is not None:
            return holes.literal(data.decode(errors="surrogateescape"))
        blob = None if link_blob(entry) else self.ask("cat-file", "blob", entry.partition(" ")[2])
        return self.world.unknown(f"the new {path}") if blob is None else blob

    def _discard_ignored(self, path: str, via: str) -> None:
        """Git overwrites whatever ignored files stand where a tracked one arrives, and without a word."""
        disk, cause = self.world.disk, Cause(via, discards=True)
        while disk.node(child(self.root, path)).kind == ABSENT and "/" in path:
            path = posixpath.dirname(path)
            if disk.node(child(self.root, path)).kind == FOLDER or path in self.work:
                return
        place = child(self.root, path)
        if disk.node(place).kind in (FILE, LINK):
            if any(is_within(path, ignored) for ignored in self.ignored):
                self.world.write(cause.write(place, MODIFY))
        elif disk.node(place).kind == FOLDER:
            for inner in self._listing("ls-files", "-z", "-o", "-i", "--exclude-standard", "--", f":(literal){path}"):
                self.world.write(cause.write(child(self.root, inner), DELETE))

    def _change_disk(self, change: Callable[[], None]) -> None:
        if self.may_have_failed:
            self.world.may_fail(change)
        else:
            change()

    def _remove_if_empty(self, folder: str) -> None:
        """A folder goes with its last file, and so may the one above it."""
        disk = self.world.disk
        while len(folder) > len(self.root) and disk.node(folder).kind == FOLDER:
            if disk.is_unlisted(folder) or disk.entries(folder):
                return
            disk.put(folder, Node(ABSENT))
            folder = posixpath.dirname(folder)

    def _write_for(self, path: str, entry: str | None, cause: Cause) -> Write | None:
        disk, place = self.world.disk, child(self.root, path)
        if is_submodule(entry or self.work.get(path, "")):
            return None
        kind = disk.node(place).kind
        if entry is not None:
            return cause.write(place, CREATE if kind == ABSENT else MODIFY)
        if kind != ABSENT:
            return cause.write(place, DELETE, is_folder=kind == FOLDER)
        folder = place.rpartition("/")[0]
        if "/" in path and disk.node(folder).kind == FOLDER and not disk.entries(folder):
            return cause.write(folder, DELETE, is_folder=True)  # the file is gone, and its empty folder goes now
        return None

    def _simulate(self, place: str, entry: str | None) -> None:
        disk = self.world.disk
        if entry is None:
            disk.put(place, Node(ABSENT))
            return
        self._simulate_folders_above(place)
        if blob := link_blob(entry):
            target = self.ask("cat-file", "blob", blob) or self.world.unknown(f"the link {place}")
            disk.put(place, Node(LINK, target=target))
        else:
            disk.put(place, Node(FILE))

    def _simulate_folders_above(self, place: str) -> None:
        disk = self.world.disk
        missing, folder = [], place.rpartition("/")[0]
        while len(folder) > len(self.root) and disk.node(folder).kind != FOLDER:
            missing.append(folder)
            folder = folder.rpartition("/")[0]
        for folder in reversed(missing):
            disk.put(folder, Node(FOLDER))
