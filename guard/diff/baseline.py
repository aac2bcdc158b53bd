"""How the out-of-scope files stood when the user last spoke, and what has changed since."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterable

from guard.diff import vault
from guard.diff.worktree import ABSENT, SUBMODULE_MODE, Worktree
from guard.policy.boundary import Boundary
from guard.policy.protected import INSTALLATION, STATE
from parsers.disk import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

MOST_KEPT_BYTES = 200_000_000
LARGEST_KEPT_FILE = 20_000_000
_BRANCH_MOVE = r"(?:checkout|pull|merge|rebase)\b"  # as the reflog names them
_CLIENT_WRITTEN = ".claude/settings.local.json"


class Baseline:
    """`document` holds the commit, and under `files` each watched path that is not as the commit has it."""

    def __init__(self, document: Document, boundary: Boundary) -> None:
        self.document = document
        self.boundary = boundary
        self.worktree = Worktree(boundary.home)

    def is_watched(self, path: str) -> bool:
        place = f"{self.worktree.top}/{path}"
        is_own = self.boundary.relative(place) is None or place not in self.boundary.roots  # not a worktree within
        return is_own and not path.startswith(".claude/worktrees/") and not self.boundary.rule(place).is_allowed

    def take(self) -> None:
        worktree, budget = self.worktree, MOST_KEPT_BYTES
        earlier = self.document.get("files", {}) if self.document.get("home") == self.boundary.home else {}
        self.document.clear()
        self.document |= {
            "home": self.boundary.home,
            "time": time.time(),
            "commit": worktree.commit_of("HEAD"),
            "files": {},
        }
        self.document |= {
            "policy": os.fsdecode(self.boundary.policy.source),
            "moves_seen": self._reflog_size(),
            "reported": {},
        }
        self.document |= {"stashes": (worktree.ask("rev-list", "-g", "refs/stash") or "").split()[:20], "accepted": {}}
        for path in filter(self.is_watched, {*worktree.status(), *self._protected_files()}):
            signature = worktree.signature(path)
            size = signature[1] if signature else 0
            if earlier.get(path, {}).get("signature") == signature and vault.has(
                self.boundary.policy.root, earlier[path]["version"]
            ):
                self.document["files"][path] = earlier[path]
            else:
                self.note_as_is(path, keeps_copy=size <= min(LARGEST_KEPT_FILE, budget))
                budget -= size + 20_000  # so that a great many small files do not hold up the prompt either

    def note_as_is(self, path: str, keeps_copy: bool = True) -> None:
        worktree = self.worktree
        version = self._version(path) if keeps_copy else "not kept"
        self.document["files"][path] = {"version": version, "signature": worktree.signature(path)}
        if keeps_copy:
            vault.keep(self.boundary.policy.root, version, worktree.contents(path))

    def _version(self, path: str) -> str:
        return self.worktree.version(path, len(self.document["commit"]))

    def _protected_files(self) -> Iterable[str]:
        """Those that `git status` does not show. Git's own config is left out, since `push -u` changes it."""
        top, boundary = self.worktree.top, self.boundary
        places = [place for place, reason in boundary.protected.places.items() if reason not in (INSTALLATION, STATE)]
        places = [place for place in places if is_within(place, top) and not place.endswith("/.git/config")]
        if boundary.policy.protect.rules:
            ignored = [
                f"{top}/{path}"
                for path in self.worktree.listing("ls-files", "-z", "-oi", "--exclude-standard", "--directory")
            ]
            ignored += [
                f"{boundary.home}/{rule.literal_prefix}"
                for rule in boundary.policy.protect.rules
                if rule.literal_prefix
            ]
            places += [
                p.rstrip("/")
                for p in ignored
                if boundary.policy.protect.includes(
                    (boundary.relative(p) or "") + "/" * (os.path.isdir(p) and p[-1] != "/")
                )
            ]
        for place in places:
            below = (f"{folder}/{name}" for folder, _, names in os.walk(place) for name in names)
            yield from (
                path[len(top) + 1 :] for path in (below if os.path.isdir(place) else [place] * os.path.lexists(place))
            )

    def original(self, path: str) -> str:
        entry = self.document["files"].get(path)
        return str(entry["version"]) if entry else self.worktree.tree(self.document["commit"]).get(path, ABSENT)

    def changes(self) -> dict[str, str]:
        """Each watched path that differs from the baseline, with its version now."""
        worktree, document, changes = self.worktree, self.document, {}
        status = worktree.status()
        head = worktree.commit_of("HEAD")
        for path in filter(
            self.is_watched,
            sorted(
                {*status, *document["files"], *worktree.between(document["commit"], head), *self._protected_files()}
            ),
        ):
            entry = document["files"].get(path)
            if entry and entry["signature"] == worktree.signature(path):
                continue
            # Git's word for an unchanged file allows for line-end conversion, which a hash of our own would not.
            version = (path not in status and not entry and worktree.tree(head).get(path)) or self._version(path)
            is_submodule = version.startswith(SUBMODULE_MODE) and self.original(path).startswith(SUBMODULE_MODE)
            if (
                version not in (self.original(path), *document["accepted"].get(path, ()))
                and not is_submodule
                and not self._is_clients_own(path)
            ):
                changes[path] = version
        return changes

    def _is_clients_own(self, path: str) -> bool:
        """Claude Code notes there each permission that the user gives."""
        if not path.endswith(_CLIENT_WRITTEN):
            return False
        try:
            before = json.loads(vault.read(self.boundary.policy.root, self.original(path)) or b"{}")
            now = json.loads(b"".join(self.worktree.contents(path)))
            return all(before.get(key) == now.get(key) for key in ("hooks", "env", "disableAllHooks"))
        except (OSError, ValueError, AttributeError):
            return False

    def _reflog_size(self) -> int:
        return int(self.worktree.ask("rev-list", "-g", "--count", "HEAD") or 0)

    def accept_branch_moves(self, has_stashed: bool) -> None:
        """What the moves since the last look brought in becomes part of the baseline."""
        worktree, document = self.worktree, self.document
        count = self._reflog_size() - document["moves_seen"]
        entries = [
            line.partition(" ")
            for line in (worktree.ask("log", "-g", f"-{count + 1}", "--format=%H %gs", "HEAD") or "").splitlines()
        ]
        document["moves_seen"] += count
        status = worktree.status() if count > 0 else {}
        for (new, _, subject), (old, _, _) in reversed(list(zip(entries, entries[1:], strict=False))):
            for path in filter(self.is_watched, worktree.between(old, new) if re.match(_BRANCH_MOVE, subject) else ()):
                is_as_moved = path not in status and worktree.tree(entries[0][0]).get(path) == worktree.tree(new).get(
                    path
                )
                document["files"][path] = {
                    "version": worktree.tree(new).get(path, ABSENT),
                    "signature": worktree.signature(path) if is_as_moved else None,
                }
        for stash in document["stashes"] if has_stashed else ():
            for commit in (stash, worktree.commit_of(f"{stash}^3")):
                for path in filter(
                    self.is_watched,
                    worktree.between(worktree.commit_of(f"{stash}^1") if commit == stash else "", commit),
                ):
                    document["accepted"].setdefault(path, []).append(worktree.tree(commit).get(path, ABSENT))
        if has_stashed and worktree.commit_of("refs/stash") not in ("", *document["stashes"]):
            for path in document["files"]:  # the user's edits are put away, not lost
                document["accepted"].setdefault(path, []).append(
                    worktree.tree(worktree.commit_of("HEAD")).get(path, ABSENT)
                )
        for path, letters in worktree.status().items():
            if "U" in letters and self.is_watched(path):
                self.note_as_is(path)  # a conflict, as the merge left it
