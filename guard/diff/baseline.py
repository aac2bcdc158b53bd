"""How the out-of-scope files of one checkout stood when the user last spoke, and what has changed since."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable

from guard.diff import vault
from guard.diff.worktree import ABSENT, SUBMODULE_MODE, Worktree
from guard.policy.boundary import Boundary
from guard.policy.protected import INSTALLATION, STATE
from parsers.model.disk import is_within
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

MOST_KEPT_BYTES = 200_000_000
LARGEST_KEPT_FILE = 20_000_000
MOST_CHECKOUTS = 20
NOT_KEPT = "not kept"  # in place of a version
_CLIENT_WRITTEN = ".claude/settings.local.json"


def take_baselines(boundary: Boundary, earlier: Document, is_new: bool = False) -> Document:
    """Of the agent's checkout and the repositories nested in it, by their top folders.

    A worktree that `is_new` is taken as it was when it was made.
    """
    documents: Document = {}
    pending = [Worktree(boundary.home).top]
    while pending and len(documents) < MOST_CHECKOUTS:
        top = pending.pop(0)
        baseline = Baseline(documents.setdefault(top, {}), boundary, top)
        status = baseline.worktree.status()
        baseline.take(status, earlier.get(top, {}).get("files", {}), is_new and len(documents) == 1)
        pending += [f"{top}/{path}" for path in baseline.worktree.nested(status) if baseline.may_hold_watched(path)]
    return documents


class Baseline:
    """`document` holds the commit, and under `files` each watched path that is not as the commit has it."""

    def __init__(self, document: Document, boundary: Boundary, top: str) -> None:
        self.document = document
        self.boundary = boundary
        self.worktree = Worktree(top)

    def is_watched(self, path: str) -> bool:
        place = f"{self.worktree.top}/{path}"
        is_worktree = place in self.boundary.roots or path.startswith(".claude/worktrees/")
        return not is_worktree and not self.boundary.rule(place).is_allowed

    def may_hold_watched(self, folder: str) -> bool:
        return f"{self.worktree.top}/{folder}" not in self.boundary.roots and self.is_watched(f"{folder}/{holes.DEEP}")

    def take(self, status: dict[str, str], earlier: Document, is_new: bool) -> None:
        worktree, budget = self.worktree, MOST_KEPT_BYTES
        moves_seen = min(worktree.reflog_size(), 1) if is_new else worktree.reflog_size()
        first = worktree.commit_of(f"HEAD@{{{worktree.reflog_size() - 1}}}") if is_new else ""
        self.document |= {
            "home": self.boundary.home,
            "time": time.time(),
            "commit": first or worktree.commit_of("HEAD"),
            "files": {},
            "ignored": worktree.ignored(),
            "reported": {},
            # For branch moves:
            "moves_seen": moves_seen,
            "authored": [],  # paths that the agent has committed changes to
            "stashes": worktree.stashes(),
            "accepted": {},  # each path's versions in those stashes
            "put_away": {},  # the later stash that holds each of the user's edits
        }
        protected = self._protected_files(self.document["ignored"])
        for path in filter(self.is_watched, {*(() if is_new else status), *protected}):
            signature, entry = worktree.signature(path), earlier.get(path, {})
            size = signature[1] if signature else 0
            if entry.get("signature") == signature and vault.has(self.boundary.policy.root, entry["version"]):
                self.document["files"][path] = entry
            else:
                self.note_as_is(path, keeps_copy=size <= min(LARGEST_KEPT_FILE, budget))
                budget -= size + 20_000  # so that a great many small files do not hold up the prompt either

    def note_as_is(self, path: str, keeps_copy: bool = True) -> None:
        worktree = self.worktree
        version = self._version(path) if keeps_copy else NOT_KEPT
        self.document["files"][path] = {"version": version, "signature": worktree.signature(path)}
        if keeps_copy:
            vault.keep(self.boundary.policy.root, version, worktree.contents(path))

    def _version(self, path: str) -> str:
        return self.worktree.version(path, len(self.document["commit"]))

    def _protected_files(self, ignored: list[str]) -> Iterable[str]:
        """Those that `git status` does not show. Git's own config is left out, since `push -u` changes it."""
        top, boundary, protect = self.worktree.top, self.boundary, self.boundary.policy.protect
        places = [place for place, reason in boundary.protected.places.items() if reason not in (INSTALLATION, STATE)]
        hidden = [f"{top}/{path.rstrip('/')}" for path in ignored]
        hidden += [f"{boundary.home}/{rule.literal_prefix}" for rule in protect.rules if rule.literal_prefix]
        places += [p for p in hidden if protect.includes((boundary.relative(p) or "") + "/" * os.path.isdir(p))]
        for place in places:
            if is_within(place, top) and not place.endswith("/.git/config") and os.path.lexists(place):
                below = (f"{folder}/{name}" for folder, _, names in os.walk(place) for name in names)
                yield from (path[len(top) + 1 :] for path in (below if os.path.isdir(place) else [place]))

    def original(self, path: str) -> str:
        entry = self.document["files"].get(path)
        return str(entry["version"]) if entry else self.worktree.tree(self.document["commit"]).get(path, ABSENT)

    def candidates(self, status: dict[str, str]) -> list[str]:
        """All that may have changed."""
        worktree, document = self.worktree, self.document
        committed = worktree.between(document["commit"], worktree.commit_of("HEAD"))
        protected = self._protected_files(worktree.ignored() if self.boundary.policy.protect.rules else [])
        return sorted({*status, *document["files"], *committed, *protected})

    def changes(self) -> dict[str, str]:
        """Each watched path that differs from the baseline, with its version now."""
        worktree, document, changes = self.worktree, self.document, {}
        status, head = worktree.status(), worktree.commit_of("HEAD")
        self._note_no_longer_ignored(status)
        for path in filter(self.is_watched, self.candidates(status)):
            entry = document["files"].get(path)
            if entry and entry["signature"] == worktree.signature(path):
                continue
            if path not in status and path in document["put_away"] and worktree.is_stashed(document["put_away"][path]):
                continue
            # Git's word for an unchanged file allows for line-end conversion, which a hash of our own would not.
            version = (path not in status and not entry and worktree.tree(head).get(path)) or self._version(path)
            is_submodule = version.startswith(SUBMODULE_MODE) and self.original(path).startswith(SUBMODULE_MODE)
            is_known = version in (self.original(path), *document["accepted"].get(path, ()))
            if not (is_known or is_submodule or self._is_clients_own(path)):
                changes[path] = version
        return changes

    def _note_no_longer_ignored(self, status: dict[str, str]) -> None:
        """Such a file may have been there all along, so it must not pass for a new one, which `restore` removes."""
        ignored = tuple(f"{path.rstrip('/')}/" for path in self.document["ignored"])
        for path in status:
            if f"{path}/".startswith(ignored) and self.is_watched(path) and self.original(path) == ABSENT:
                signature = self.worktree.signature(path)
                is_untouched = signature and signature[-1] < self.document["time"] * 1e9
                self.document["files"][path] = {"version": NOT_KEPT, "signature": signature if is_untouched else None}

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
