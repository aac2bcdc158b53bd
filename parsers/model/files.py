"""File operations, shared by every program and language: each records its writes and updates the simulated disk."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from parsers.effects import CREATE, DELETE, METADATA, MODIFY, Formatter, Sieve, Write
from parsers.machine import ABSENT, FILE, FOLDER, LINK, SPECIAL, UNSURE, child
from parsers.model import Stream, as_optional_lines
from parsers.model.disk import PER_PROCESS, Node
from parsers.model.world import World
from parsers.text import holes

# The paths below a folder, each with whether it is a folder: those that the sieve wants, or all without one.
Listing = Callable[[Sieve | None], Iterable[tuple[str, bool]]]
MOST_CLIMBS = 32  # each `..` in a path costs a look at all that comes before it
_STANDARD_STREAMS = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}


class Files:
    """Takes paths as a process in `cwd` spells them."""

    __slots__ = ("cwd", "descriptors", "discards", "disk", "formatter", "via", "world")

    def __init__(self, world: World, cwd: str, via: str, descriptors: Mapping[int, Stream] | None = None) -> None:
        self.world = world
        self.disk = world.disk
        self.cwd = cwd
        self.via = via
        self.descriptors = descriptors or {}
        self.formatter: Formatter | None = None
        self.discards: bool | None = None  # None leaves it to the action: only a removal discards

    def _copy(self) -> Files:
        files = Files(self.world, self.cwd, self.via, self.descriptors)
        files.formatter, files.discards = self.formatter, self.discards
        return files

    def inside(self, folder: str) -> Files:
        files = self._copy()
        files.cwd = self.resolve(folder)
        return files

    def named(self, via: str) -> Files:
        files = self._copy()
        files.via = via
        return files

    def as_formatter(self, formatter: Formatter) -> Files:
        """For writes that may well leave their file as it is."""
        files = self._copy()
        files.formatter = formatter
        return files

    def discarding(self, discards: bool = True) -> Files:
        """For writes that replace a file's contents with unrelated ones; or, given False, removals that keep them."""
        files = self._copy()
        files.discards = discards
        return files

    def resolve(self, path: str, follow: bool = True) -> str:
        absolute = path if path[:1] == "/" else f"{self.cwd}/{path}"
        if absolute in self.disk.link_free and not (absolute.startswith("/proc/") or self.disk.uncertain_links):
            return absolute
        path = holes.assume_present(path)
        resolved = self.disk.resolve(path if path.startswith("/") else f"{self.cwd}/{path}", follow)
        if not resolved.startswith(("/proc/", "/dev/")):
            return resolved
        if resolved.startswith("/proc/") and (own := re.match(r"/proc/[^/]+/(cwd|root)(/.*|$)", resolved)):
            return self.disk.resolve((self.cwd if own[1] == "cwd" else "/") + own[2], follow)
        if resolved.startswith(PER_PROCESS) and (below := re.fullmatch(r"(.*?/fd/\d+)(/.+)", resolved)):
            stream = self.stream_at(below[1])  # a descriptor may be that of a folder
            folder = stream and stream.path
            return self.disk.resolve(folder + below[2], follow) if folder else self.world.unknown(below[1])
        return resolved

    def stream_at(self, path: str) -> Stream | None:
        """The open descriptor that a path such as /dev/stdin names."""
        if not path.startswith(PER_PROCESS):
            return None
        if numbered := re.fullmatch(r"/(?:dev|proc/[\w-]+)/fd/(\d{1,9})", path):
            return self.descriptors.get(int(numbered[1]))
        return self.descriptors.get(_STANDARD_STREAMS[path]) if path in _STANDARD_STREAMS else None

    def node(self, path: str, follow: bool = True) -> Node:
        if (absolute := path if path[:1] == "/" else f"{self.cwd}/{path}") in self.disk.link_free:
            return self.disk.node(absolute)
        resolved = self.resolve(path, follow)
        if holes.open_hole(resolved) or resolved.startswith(PER_PROCESS):
            return Node(UNSURE)
        node = self.disk.node(resolved) if path else Node(ABSENT)
        if node.kind == ABSENT and self.disk.uncertain_links:
            return Node(UNSURE)  # a write may have landed where the link was thought to be
        if not node.exists:
            return node
        is_loop_or_doubtful = follow and (node.kind == LINK or self.disk.uncertain_links)
        if is_loop_or_doubtful or not self._is_spelled_through_folders(path, node):
            node = node.copy()
            node.is_certain = False
        return node

    def _is_spelled_through_folders(self, path: str, node: Node) -> bool:
        """`resolve` passes over `a/..` and `a/.`, which the kernel refuses unless `a` is a folder."""
        if node.kind != FOLDER and path.endswith(("/", "/.")):
            return False
        if "/.." not in path:
            return True
        return path.count("/..") <= MOST_CLIMBS and self._is_sure_folder(path.rpartition("/..")[0] or "/")

    def _is_sure_folder(self, path: str) -> bool:
        node = self.node(path)
        return node.kind == FOLDER and node.is_certain

    def is_folder(self, path: str) -> bool:
        return self.node(path).kind == FOLDER

    def is_in_doubt(self, path: str) -> bool:
        """Whether a path that a listing found depends on an undecided step. Cheap while there has been none."""
        if not self.disk.has_undecided_changes or not holes.is_definite(path):
            return False
        place = self.resolve(path, follow=False)
        return bool(self.disk.uncertain_links) or self.disk.is_in_doubt(self.disk.node(place))

    def can_hold(self, path: str) -> bool:
        """Whether the folder that the path names is surely there, each step of the way."""
        folder, slash, _ = holes.assume_present(path).rstrip("/").rpartition("/")
        return self._is_sure_folder(folder or slash or ".")

    def read(self, path: str) -> str | None:
        """The file's text as it stands, even if an opaque step may have changed it. Lines that may be absent count."""
        text = self._marked_text(path)
        return text and text.replace(holes.MAYBE, "")

    def _marked_text(self, path: str) -> str | None:
        resolved = self.resolve(path)
        if stream := self.stream_at(resolved):
            return stream.text()
        if resolved == "/proc/sys/kernel/random/uuid":
            return self.world.fresh_name() * 36 + "\n"
        if resolved == "/dev/null":
            return ""
        return None if holes.open_hole(resolved) else self.disk.text(resolved)

    def contents(self, path: str) -> str:
        """The file's text if it is there, or a hole unless that is sure."""
        node = self.node(path)
        is_stale = self.disk.is_disturbed and node.kind not in (UNSURE, SPECIAL) and not node.content
        text = None if is_stale else self._marked_text(path)
        return self.world.unknown(f"the contents of {self.world.describe(path)}") if text is None else text

    def contents_or_nothing(self, path: str) -> str:
        """For a reader that goes on without a missing file. If the file may be absent, so may each line."""
        node, text = self.node(path), self.contents(path)
        return as_optional_lines(text) if node.kind == FILE and self.disk.is_in_doubt(node) else text

    def locate(self, path: str, follow: bool = True) -> str | None:
        """Where a write to the path lands. None if nowhere, or if that is unknown, which is recorded."""
        if not path or "\0" in path:
            return None
        resolved = self.resolve(path, follow)
        if holes.open_hole(resolved):
            self.world.unresolved(resolved, self.via)
            return None
        if resolved.startswith(PER_PROCESS):
            stream = self.stream_at(resolved)
            return stream.path if stream else None
        for link in self.disk.uncertain_links:  # without the link, the write lands in its place
            self.record(link, CREATE)
            self.record_contents(link, CREATE)
        return resolved

    def settle(self, path: str, place: str, node: Node, copied_from: str = "", may_fail: bool = False) -> None:
        """Put the node where the path leads. If the step may be refused, later steps cannot count on it."""
        old = self.disk.node(place)
        kind = old.kind if node.kind == ABSENT else node.kind
        is_clash = old.kind != ABSENT and (old.kind == FOLDER) != (kind == FOLDER)
        # Most programs will not write through a dangling link.
        may_dangle = not old.exists and self.resolve(path.rstrip("/") or path, follow=False) != place
        is_misspelled = kind != FOLDER and path.endswith(("/", "/."))
        if is_clash or may_dangle or is_misspelled or not self.can_hold(path):
            self.world.likely_to_fail(lambda: self.disk.put(place, node, copied_from))
        elif may_fail:
            self.world.may_fail(lambda: self.disk.put(place, node, copied_from))
        else:
            self.disk.put(place, node, copied_from)

    def _new_write(self, path: str, action: str, is_folder: bool = False) -> Write:
        write = Write(path, action, self.via, is_folder)
        write.formatter = self.formatter
        if self.discards is not None and action in (MODIFY, DELETE):
            write.discards = self.discards
        return write

    def record(self, path: str, action: str, is_folder: bool = False, added: Stream | None = None) -> Write:
        write = self._new_write(path, action, is_folder)
        write.additions = [added.text] if added else None
        self.world.write(write)
        if action != DELETE and (pattern := self.world.unmatched_patterns.get(path)):
            self.world.write(Write(pattern, CREATE, self.via))
        if action != DELETE and not holes.is_definite(path):
            folder, _, name = path.rpartition("/")
            if holes.is_definite(folder) and holes.is_name(name):
                self.disk.put(path, Node(UNSURE))  # so that a later listing of the folder has it
        return write

    def record_contents(self, folder: str, action: str) -> None:
        """Record writes to unknown names below the folder."""
        self._record_listed(folder, action, None)

    def _record_listed(self, folder: str, action: str, listing: Listing | None) -> None:
        write = self._new_write(child(folder, holes.DEEP), action)
        if listing:
            write.members = self.world.as_of_now(lambda: list(listing(None)))
            write.sifted = self.world.listed_as_of_now(listing)
        self.world.write(write)

    def record_tree(self, folder: str, action: str, names_from: str = "") -> None:
        """All that is below the folder, or that will be once `names_from` is copied there."""
        source = names_from or folder

        def landed(path: str) -> str:
            return folder + path[len(source) :]

        def members(sieve: Sieve | None) -> Iterator[tuple[str, bool]]:
            at_source: Sieve | None = None if sieve is None else lambda below: sieve(landed(below))
            for path, kind in self.disk.walk(source, sieve=at_source):
                yield landed(path), kind == FOLDER

        node = self.disk.node(source)
        self._record_listed(folder, action, None if node.is_unlisted or node.kind == UNSURE else members)

    def write(self, path: str, appends: bool = False, follow: bool = True, content: Stream | None = None) -> Stream:
        """Open for writing. Returns the stream that the file's new text is taken from."""
        stream = content or Stream(lambda: self.world.unknown(f"what `{self.via}` writes"), self.disk.branch)
        place = self.locate(path, follow)
        if place is None:
            return stream
        node = self.disk.node(place)
        is_loop = follow and node.kind == LINK
        if (node.kind == FOLDER and node.is_certain) or is_loop:
            self.world.likely_failures += 1
            return stream
        write = self.record(place, CREATE if node.kind == ABSENT else MODIFY, added=stream if appends else None)
        if node.kind == FILE and not appends:
            self.world.truncations.append((write, stream))
        stream.path = place
        if not holes.is_definite(place):
            if not self.can_hold(path):
                self.world.likely_failures += 1
            self._write_through_links(place, follow)
        elif node.kind != SPECIAL:
            whole = stream
            if appends and node.kind != ABSENT:
                whole = Stream(stream.text, earlier=self._earlier_text(place, node))
            made = Node(FILE, content=whole)
            if content is None and not node.exists:  # a program such as `curl -o` may fail before it makes the file
                made.is_certain, made.is_expected = False, True
            self.settle(path, place, made, may_fail=not made.is_certain and node.kind != ABSENT)
        return stream

    def _earlier_text(self, place: str, node: Node) -> Stream:
        if node.content and not self.disk.is_in_doubt(node):
            return node.content
        return Stream(self.world.as_of_now(lambda: self.contents_or_nothing(place)))

    def write_if_named(self, path: str | None) -> None:
        """An optional output, such as the value of `-o`."""
        if path:
            self.write(path)

    def record_edit(self, path: str) -> None:
        """A tool says that it writes this file, so it is judged even where the write would fail."""
        if place := self.locate(path):
            kind = self.disk.node(place).kind
            self.record(place, CREATE if kind == ABSENT else MODIFY, kind == FOLDER)

    def _write_through_links(self, place: str, follow: bool) -> None:
        """A partly known name may be that of a link, which leads elsewhere."""
        folder, _, name = place.rpartition("/")
        if follow and holes.is_known(folder) and holes.DEEP not in name:
            pattern = holes.to_pattern(name)
            for entry, kind in self.disk.entries(folder or "/").items():
                if kind == LINK and pattern.fullmatch(entry) and not self.is_folder(f"{folder}/{entry}"):
                    self.write(f"{folder}/{entry}")

    def replace(self, path: str) -> None:
        """Rename a new file over the path, as in-place editors do. A link is replaced, not followed."""
        if not self.is_folder(path):
            self.write(path, follow=False)

    def touch(self, path: str, creates: bool = True, follow: bool = True) -> None:
        is_new = self.disk.node(self.resolve(path, follow)).kind == ABSENT  # also behind a link that may be gone
        if is_new and creates:
            self.write(path, content=Stream())
        else:
            self.change_metadata(path, follow=follow)

    def change_metadata(self, path: str, recursive: bool = False, follow: bool = True) -> None:
        place = self.locate(path, follow)
        if place is None:
            return
        node = self.disk.node(place)
        if not node.exists:
            self.world.likely_failures += 1
        if node.kind == ABSENT and not self.disk.is_disturbed:
            return
        self.record(place, METADATA, node.kind == FOLDER)
        if recursive and node.kind in (FOLDER, UNSURE):
            self.record_tree(place, METADATA)

    def remove(self, path: str, recursive: bool = False, folders: bool = False) -> None:
        """A file that is not there now is no loss, whatever an earlier step may make of it."""
        place = self.locate(path, follow=False)
        if place is None:
            return
        node = self.disk.node(place)
        if node.kind == ABSENT or (node.kind == FOLDER and not (recursive or folders)):
            return
        if recursive and node.kind in (FOLDER, UNSURE):
            self.record_tree(place, DELETE)
        if node.kind == FOLDER and self.node(path.rstrip("/") or "/", follow=False).kind == LINK:
            self.world.likely_failures += 1
            if recursive:
                self._empty(place)  # `rm -r link/` empties the target and keeps it
            return
        may_be_refused = False
        if node.kind == FOLDER and not recursive and not (is_empty := self.is_empty(place)):
            may_be_refused = True
            self.world.likely_failures += 1
            if is_empty is False and not self.disk.is_disturbed:
                return
        self.record(place, DELETE, node.kind == FOLDER)
        if holes.is_definite(place):
            self.settle(path, place, Node(ABSENT), may_fail=may_be_refused)

    def _empty(self, folder: str) -> None:
        for name in self.disk.entries(folder):
            self.disk.put(child(folder, name), Node(ABSENT))

    def is_empty(self, folder: str) -> bool | None:
        """Whether a resolved folder is empty. None if that depends on an undecided step."""
        names = self.disk.entries(folder)
        if any(self.disk.node(child(folder, name)).exists for name in names):
            return False
        return None if names else True

    def make_folder(self, path: str, parents: bool = True) -> None:
        path = holes.assume_present(path)
        parent = posixpath.dirname(path.rstrip("/"))
        has_parent = parents and parent not in ("", "/") and not holes.open_hole(path)
        if has_parent and (self.node(parent).exists is not True or ".." in parent.split("/")):
            self.make_folder(parent)
        place = self.locate(path)
        if place is None or (node := self.disk.node(place)).exists:
            return
        self.record(place, CREATE, is_folder=True)
        if holes.is_definite(place):
            made = Node(FOLDER)
            made.is_unlisted = node.kind == UNSURE or node.is_unlisted
            self.settle(path, place, made, copied_from=place if node.kind == FOLDER else "")

    def make_link(self, target: str, path: str) -> None:
        if place := self.locate(path, follow=False):
            self.record(place, CREATE if self.disk.node(place).kind == ABSENT else MODIFY)
            if holes.is_definite(place):
                self.settle(path, place, Node(LINK, target=holes.assume_present(target)))

    def fill(self, folder: str, action: str = CREATE) -> None:
        """Write files of unknown names below the folder."""
        self.make_folder(folder)
        if place := self.locate(folder):
            self.record_contents(place, action)
            self.disk.add_unknown_names(place)

    def rewrite_below(self, folder: str, members: Callable[[str, Sieve | None], Iterable[str]]) -> None:
        """Rewrite the files below the folder that `members` lists, should anyone need their names."""
        place = self.locate(folder)
        if place is None:
            return

        def listing(sieve: Sieve | None) -> Iterator[tuple[str, bool]]:
            return ((path, False) for path in members(place, sieve))

        is_listed = holes.is_definite(place) and not self.disk.node(place).is_unlisted
        self._record_listed(place, MODIFY, listing if is_listed else None)
        self.disk.is_disturbed = True
