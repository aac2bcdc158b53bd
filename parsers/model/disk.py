"""The disk as a command sees it at each step: the machine's, under the changes of the steps before."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate
from time import monotonic

from parsers import limits
from parsers.effects import Sieve
from parsers.machine import ABSENT, FILE, FOLDER, LINK, UNSURE, Machine, child, is_within
from parsers.model import Branch, Stream, leads_to
from parsers.text import holes

MOST_LINKS = 40  # the kernel's bound
MOST_UNDECIDED_CHANGES = 8
MOST_COPIES = 16  # that one lookup goes back through. Undecided copies of copies would take exponential time
_KEPT_LISTINGS = 16
_NO_NAMES = frozenset(("", ".", ".."))
PER_PROCESS = ("/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc/self", "/proc/thread-self")


class Node:
    """What is at a path."""

    __slots__ = ("alternatives", "content", "is_certain", "is_expected", "is_unlisted", "kind", "source", "target")

    def __init__(self, kind: str, *, target: str = "", content: Stream | None = None, source: str = "") -> None:
        self.kind = kind
        self.target = target  # of a link
        self.content = content
        self.source = source  # the machine's path that holds its text or its entries
        self.is_certain = True  # False if it may also be absent
        self.is_expected = False  # absent only if the program that makes it fails for no visible reason
        self.alternatives: tuple[Node, ...] = ()  # where undecided steps leave things of several kinds
        self.is_unlisted = False  # a folder that may hold names we do not know

    def copy(self) -> Node:
        node = Node(self.kind, target=self.target, content=self.content, source=self.source)
        node.is_certain, node.is_expected, node.is_unlisted = self.is_certain, self.is_expected, self.is_unlisted
        node.alternatives = self.alternatives
        return node

    @property
    def exists(self) -> bool | None:
        if self.kind == ABSENT:
            return False
        if self.is_certain and self.kind != UNSURE:
            return True
        return None


class _Change:
    __slots__ = ("branch", "copied_from", "node", "time")

    def __init__(self, time: int, branch: Branch, node: Node, copied_from: str) -> None:
        self.time = time
        self.branch = branch
        self.node = node
        self.copied_from = copied_from


@lru_cache(1)
def _way_to(folder: str) -> tuple[str, ...]:
    """From the root, which is the empty text."""
    return tuple(accumulate(holes.literal(folder).rstrip("/").split("/"), "{}/{}".format))


class Disk:
    """Paths are absolute, with the links in their folders resolved, except where `resolve` takes them."""

    def __init__(self, machine: Machine, unknown: Callable[[str], str]) -> None:
        self.machine = machine
        self.branch: Branch = ()
        self.time = 0  # may be set back, to see the disk as an earlier step did
        self.is_disturbed = False  # an opaque program has run, so anything may have changed
        self.has_undecided_changes = False
        self._unknown = unknown
        self._latest = 0
        self._changes: dict[str, list[_Change]] = {}
        self._changes_below: dict[str, list[_Change]] = {}  # the changes that also replace all below their path
        self._copies_in: dict[str, int] = {}  # how many copied folders each folder holds, copies of copies included
        self._copies_followed = 0  # by the current lookup
        self._shortest_changed = sys.maxsize  # no shorter folder above a path needs a look
        self._changed_names: dict[str, dict[str, None]] = {}
        self._unlisted: set[str] = set()
        self._on_machine: dict[str, Node] = {}
        self._current: dict[str, Node] = {}  # what has been looked up on `_current_branch`, and not changed since
        self._current_branch: Branch = ()
        self._listing = lru_cache(_KEPT_LISTINGS)(self._real_entries)
        self._has_new_links = False
        self.uncertain_links: tuple[str, ...] = ()  # which the latest `resolve` followed, though they may be gone
        # Paths that are known to resolve to themselves. Empty once a step has made a link.
        self.link_free = set(_way_to(machine.working_folder()))
        self._spellings: dict[str, dict[str, str] | None] = {}
        self.walking = limits.WalkBudget()
        self.listings = 0
        self.bytes_read = 0

    def put(self, path: str, node: Node, copied_from: str = "") -> None:
        """Replace what is at the path, and all below it. A folder that is copied from itself keeps its contents."""
        is_copied_folder = node.kind == FOLDER and copied_from not in ("", path)
        if is_copied_folder:
            self._count_copies(path, copied_from)
        self.time = self._latest = self._latest + 1
        old = self._current.pop(path, None)
        if node.kind != FILE or node.is_unlisted or copied_from or old is None or old.kind not in (FILE, ABSENT):
            self._current.clear()  # what is below the path may change too
        if node.kind == LINK or is_copied_folder:
            self._has_new_links = True
            self.link_free.clear()
        if self.branch or node.kind == UNSURE:
            self.has_undecided_changes = True
        change = _Change(self.time, self.branch, node, copied_from)
        self._changes.setdefault(path, []).append(change)
        if copied_from != path:
            self._changes_below.setdefault(path, []).append(change)
        self._shortest_changed = min(self._shortest_changed, len(path) or 1)
        folder, _, name = path.rpartition("/")
        self._changed_names.setdefault(folder or "/", {})[name] = None
        if (spellings := self._spellings_in(folder)) is not None:
            spellings.setdefault(name.casefold(), name)

    def _count_copies(self, path: str, source: str) -> None:
        """Each copy of a folder into itself doubles it. Stop that here, before anything tries to list the result."""
        copies = self._copies_in.get(source, 0) + 1
        limits.COPIES.check(copies)
        added = copies - self._copies_in.get(path, 0)
        while path:
            self._copies_in[path] = self._copies_in.get(path, 0) + added
            path = path.rpartition("/")[0]

    def add_unknown_names(self, folder: str) -> None:
        self._unlisted.add(folder)
        self._current.clear()

    def node(self, path: str) -> Node:
        """What is at the path. One step asks this many times, so the answers for the latest time are kept."""
        if self.time != self._latest:
            return self._node_among_unknown_names(path)
        if self.branch is not self._current_branch:
            self._current, self._current_branch = {}, self.branch
        if path not in self._current:
            self._current[path] = self._node_among_unknown_names(path)
        return self._current[path]

    def _node_among_unknown_names(self, path: str) -> Node:
        node = self._node(path, self.time)
        if self._unlisted and node.kind in (ABSENT, FOLDER, FILE) and any(is_within(path, f) for f in self._unlisted):
            node = Node(UNSURE) if node.kind == ABSENT else node.copy()
            node.is_unlisted = True
        return node

    def is_in_doubt(self, node: Node) -> bool:
        """Whether a listing may lack it. Where unseen files may have been made, none is sure, so none is marked."""
        return node.exists is None and not (node.is_expected or self.may_differ_unseen(node))

    def may_differ_unseen(self, node: Node) -> bool:
        return self.is_disturbed or node.is_unlisted

    def is_unlisted(self, folder: str) -> bool:
        """Whether the folder may hold names that are not known. Cheap while no step has changed anything."""
        return bool(self._changes or self._unlisted) and self.node(folder).is_unlisted

    def _node(self, path: str, time: int) -> Node:
        self._copies_followed = 0
        return self._look_up(path, time) if self._changes else self._real(path)

    def _look_up(self, path: str, time: int) -> Node:
        """Go back through the changes to the path and the folders above it, until one has surely happened."""
        possible: list[Node] = []
        while found := self._last_change(path, time, self._changes):
            place, change = found
            possible.append(change.node if place == path else self._below(change, path[len(place) :]))
            if leads_to(change.branch, self.branch):
                return self._either(possible, path)
            time = change.time - 1 if len(possible) < MOST_UNDECIDED_CHANGES else 0
        return self._either([*possible, self._real(path)], path) if possible else self._real(path)

    def _last_change(self, path: str, time: int, changes: dict[str, list[_Change]]) -> tuple[str, _Change] | None:
        """The latest change up to that time, among the path's own `changes` and those of the folders above it."""
        latest = None
        while len(path) >= self._shortest_changed:
            for change in reversed(changes.get(path, ())):
                if change.time <= time:
                    if latest is None or change.time > latest[1].time:
                        latest = path, change
                    break
            path, changes = path.rpartition("/")[0], self._changes_below
        return latest

    def _below(self, change: _Change, rest: str) -> Node:
        """What a change leaves below its path."""
        if not change.copied_from:
            return Node(UNSURE if change.node.is_unlisted or change.node.kind == UNSURE else ABSENT)
        if self._copies_followed >= MOST_COPIES:
            return Node(UNSURE)
        self._copies_followed += 1
        return self._look_up(change.copied_from + rest, change.time - 1)

    def _either(self, possible: list[Node], path: str) -> Node:
        if len(possible) == 1:
            return possible[0]
        present = [node for node in possible if node.kind != ABSENT]
        if not present:
            return possible[0]
        node = present[0].copy()
        node.is_certain = all(other.exists for other in possible)
        node.is_expected = all(other.exists or other.is_expected for other in possible)
        node.is_unlisted = any(other.is_unlisted for other in present)
        if any((other.kind, other.target) != (node.kind, node.target) for other in present):
            is_link = any(other.kind == LINK for other in present)
            node = Node(LINK, target=self._unknown(f"where the link {path} points")) if is_link else Node(UNSURE)
            node.is_certain = False
            node.alternatives = tuple(dict.fromkeys(one for other in present for one in other.alternatives or [other]))
        if len(present) > 1 and node.kind == FILE:
            node.content, node.source = None, ""
        return node

    def _real(self, path: str) -> Node:
        node = self._on_machine.get(path)
        if node is None:
            kind = self.machine.kind(path) if holes.is_definite(path) else UNSURE
            target = ""
            if kind == LINK:
                target = holes.literal(self.machine.link_target(path) or "") or self._unknown(f"the link {path}")
            node = self._on_machine[path] = Node(kind, target=target, source=path)
        return node

    def resolve(self, path: str, follow: bool = True) -> str:
        """Walk an absolute path as the kernel would. The result holds an open hole if the walk meets one."""
        self.uncertain_links = ()
        if path and path in self.link_free:
            return path
        follow = follow or path.endswith(("/", "/."))
        if self._has_new_links:
            return self._resolve_from("", path.split("/")[::-1], follow, path)
        folder, pending = path, []
        while folder not in self.link_free:
            folder, _, name = folder.rpartition("/")
            pending.append(name)
        return self._resolve_from(folder, pending, follow, path)

    def _resolve_from(self, resolved: str, pending: list[str], follow: bool, whole: str) -> str:
        """`pending` holds the names that are still to be walked, the next one last."""
        links = 0
        while pending:
            name = pending.pop()
            if name in ("", "."):
                continue
            if name == "..":
                if holes.DEEP in resolved:
                    return self._unknown(holes.display(whole))
                resolved = resolved.rpartition("/")[0]
                continue
            if holes.open_hole(name) or f"{resolved}/{name}" in PER_PROCESS:
                return "/".join([resolved, name, *pending[::-1]])
            step = f"{resolved}/{self._spelling(resolved, name)}"
            link = self._link_at(step) if (pending or follow) and links < MOST_LINKS else None
            if link is None:
                if pending and self._has_nothing_below(step) and _NO_NAMES.isdisjoint(pending):
                    return self._as_link_free("/".join([step, *pending[::-1]]))
                resolved = step
                continue
            links += 1
            if not link.is_certain:
                self.uncertain_links += (step,)
            pending += link.target.split("/")[::-1]
            if link.target.startswith("/"):
                resolved = ""
        return resolved or "/"

    def _as_link_free(self, path: str) -> str:
        if holes.is_known(path):
            self.link_free.add(path)
        return path

    def _has_nothing_below(self, path: str) -> bool:
        """Nothing, that is, to lead a walk elsewhere: no link, and no name in another spelling."""
        return not self._has_new_links and self._real(path).kind == ABSENT and self._spellings_in(path) is None

    def _spelling(self, folder: str, name: str) -> str:
        """The name as the folder has it, where the file system takes `a` and `A` for one name."""
        spellings = self._spellings_in(folder)
        if spellings is None:
            return name
        if name.casefold() in spellings:
            return spellings[name.casefold()]
        found = self._last_change(folder, self.time, self._changes_below)
        if found and found[1].copied_from:
            place, change = found
            return (self._spellings_in(change.copied_from + folder[len(place) :]) or {}).get(name.casefold(), name)
        return name

    def _spellings_in(self, folder: str) -> dict[str, str] | None:
        """Each name that the folder has or had, by its folded form. None if case matters there."""
        if folder not in self._spellings:
            spellings = None
            if self._folds_case(folder):
                spellings = {name.casefold(): name for name in self._real_entries(folder or "/")}
            self._spellings[folder] = spellings
        return self._spellings[folder]

    def _folds_case(self, folder: str) -> bool:
        parent = folder.rpartition("/")[0]
        if parent in self._spellings and self._real(folder).kind != FOLDER:
            return self._spellings[parent] is not None
        return self.machine.folds_case(folder)

    def _link_at(self, path: str) -> Node | None:
        if not self._has_new_links and (kind := self._real(path).kind) != LINK:
            folder = path.rpartition("/")[0]
            may_be_respelled = kind == ABSENT and self._spellings_in(folder) is not None
            if folder in self.link_free and not may_be_respelled:
                self.link_free.add(path)
            return None
        node = self._node(path, self.time)
        return node if node.kind == LINK else None

    def _real_entries(self, folder: str) -> dict[str, str]:
        names = self.machine.entries(folder)
        if not names and self.machine.is_unreadable(folder):
            return {holes.NAME: UNSURE}
        if holes.is_known("".join(names)):
            return names
        return {holes.literal(name): kind for name, kind in names.items()}

    def entries(self, folder: str) -> dict[str, str]:
        """Each known name in the folder, with its kind."""
        started = monotonic()
        self.listings += 1
        names = self._names(folder, self.time)
        self.walking.spend(len(names) + 1, monotonic() - started)
        return names

    def _names(self, folder: str, time: int, copies: int = 0) -> dict[str, str]:
        found = self._last_change(folder, time, self._changes_below) if self._changes else None
        names = dict(self._listing(folder))
        changed = [*self._changed_names.get(folder, ())]
        if found:
            place, change = found
            changed += names
            if change.copied_from and copies < MOST_COPIES:
                changed += self._names(change.copied_from + folder[len(place) :], change.time - 1, copies + 1)
            elif change.copied_from:
                names[holes.NAME] = UNSURE
        for name in dict.fromkeys(changed):
            path = child(folder, name)
            names[name] = (self.node(path) if time == self.time and not self._unlisted else self._node(path, time)).kind
        return {name: kind for name, kind in names.items() if kind != ABSENT} if changed else names

    def walk(
        self, folder: str, enters: Callable[[str], bool] | None = None, sieve: Sieve | None = None
    ) -> Iterator[tuple[str, str]]:
        """Path and kind of all below the folder, without following links. Unknown names come as one `holes.DEEP`."""
        pending = [folder]
        while pending:
            folder = pending.pop()
            wants = sieve(folder) if sieve else None
            if sieve and wants is None:
                continue
            entries = self.entries(folder)
            if wants and holes.is_known("".join(entries)):
                entries = {name: kind for name, kind in entries.items() if kind != FILE or wants(name)}
            for name, kind in entries.items():
                path = child(folder, name)
                if kind == FOLDER and (enters is None or enters(path)):
                    pending.append(path)
                if wants is None or kind in (FILE, UNSURE) or wants(name):
                    yield path, kind
                if kind == UNSURE or (kind == FOLDER and self.is_unlisted(path)):
                    yield child(path, holes.DEEP), UNSURE

    def text(self, path: str) -> str | None:
        """The file's text, which may hold holes. None if it cannot be read."""
        node = self.node(path)
        if node.content:
            return node.content.text()
        data = self.data(path)
        return None if data is None else holes.literal(os.fsdecode(data))

    def data(self, path: str) -> bytes | None:
        """The bytes of a file that no earlier step has rewritten."""
        node = self.node(path)
        if node.kind != FILE or not node.source or node.is_unlisted:
            return None
        data = self.machine.read(node.source)
        self.bytes_read += len(data or b"") + 2000  # opening a file costs about as much as reading that many
        limits.READ.check(self.bytes_read)
        return data
