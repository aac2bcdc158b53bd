"""The files that `frozen` holds: those that its patterns match, and that were there when the conversation began.

A conversation lists them once for each checkout, so a file stays frozen after an editor or git has written it anew.
Where there is no list, a file counts as old if git tracks it, or if it has not changed since the beginning.
"""

from __future__ import annotations

import os
import re
import time
from collections import deque
from collections.abc import Callable

from guard.policy import scratch
from guard.policy.model import Policy
from guard.policy.output_finder import OutputFinder
from guard.policy.patterns import ANY_NAME, Patterns, Rule, known_folder, normalised
from guard.policy.ruling import Ruling, refusal_by
from guard.state import store
from guard.state.beginnings import began_at
from guard.state.places import conversation_file, file_name_for
from parsers.text import holes

WALK_SECONDS = 1.5  # for one listing, after which the remaining folders stay unlisted


class Frozen:
    """The frozen files in all of a project's checkouts."""

    def __init__(self, policy: Policy, conversation: str, output: OutputFinder) -> None:
        self._policy = policy
        self._conversation = conversation
        self._output = output
        self._listings: dict[str, _Listing] = {}

    def note(self, root: str) -> None:
        patterns = self._policy.frozen
        if patterns.rules and self._conversation and not os.path.exists(_list_path(self._conversation, root, patterns)):
            self._listing(root)

    def files_in(self, root: str) -> list[str]:
        names = self._listing(root).fitting(holes.DEEP) if self._policy.frozen.rules else []
        return [f"{root}/{name}" for name in names if not name.endswith("/")]

    def rule(self, root: str, inside: str, existed: Callable[[str], bool] | None) -> Ruling | None:
        """Return the refusal of a frozen file, or None. `existed` is given where the change is already made."""
        patterns = self._policy.frozen
        if not patterns.rules:
            return None
        if holes.is_known(inside):
            rule = patterns.deciding(inside)
            if not (rule and rule.includes and self._holds(root, inside, existed)):
                return None
        elif not (rule := self._rule_for_partly_known(root, inside, existed)):
            return None
        ruling = refusal_by(rule, "frozen")
        ruling.reason += ": it was already there, and only new files may be written"
        ruling.is_frozen = True
        return ruling

    def _holds(self, root: str, inside: str, existed: Callable[[str], bool] | None) -> bool:
        if ANY_NAME not in inside:  # which stands for every file of a folder
            if existed and not existed(f"{root}/{inside}"):
                return False
            if existed is None or began_at(self._conversation):
                return self._listing(root).holds(inside)
        return not _is_thawed_output(root, inside, self._policy.frozen, self._output)

    def _rule_for_partly_known(self, root: str, inside: str, existed: Callable[[str], bool] | None) -> Rule | None:
        if holes.is_definite(inside):
            return None  # a random name, which no file has yet
        for name in self._listing(root).fitting(inside):
            rule = self._policy.frozen.deciding(name + holes.DEEP if name.endswith("/") else name, least=False)
            if rule and rule.includes and (existed is None or existed(f"{root}/{name}")):
                return rule
        return None

    def _listing(self, root: str) -> _Listing:
        if root not in self._listings:
            policy, began = self._policy, began_at(self._conversation)
            conversation = self._conversation if began else ""
            self._listings[root] = _Listing(root, policy.frozen, conversation, began or policy.loaded_at, self._output)
        return self._listings[root]


class _Listing:
    """One checkout's frozen files. Paths are from its root, and folders end in a slash."""

    def __init__(self, root: str, patterns: Patterns, conversation: str, began: float, output: OutputFinder) -> None:
        self._root = root
        self._patterns = patterns
        self._began = began
        self._output = output
        self._files: dict[str, str] = {}  # by the spelling that they are looked up under
        self._unlisted = [""]
        self._walked: list[str] = []
        if conversation:
            self._load_or_list(_list_path(conversation, root, patterns))

    def _load_or_list(self, path: str) -> None:
        if stored := store.read_or_forget(path):
            self._files = {self._key(name): name for name in stored["files"]}
            self._unlisted = stored["unlisted"]
            return
        self._unlisted = self._walk("")
        try:
            store.write(path, {"files": list(self._files.values()), "unlisted": self._unlisted})
        except OSError:
            pass  # the next call lists them again

    def holds(self, path: str) -> bool:
        """For a path that the patterns match."""
        if self._key(path) in self._files:
            return True
        return path.startswith(tuple(self._unlisted)) and self._is_old(path) and not self._is_output(path)

    def fitting(self, template: str) -> list[str]:
        """Return those that a partly known path may stand for, and any folder there that could not be listed."""
        folder = f"{known_folder(template)}/".lstrip("/")
        beyond = []
        if not folder.startswith(tuple(self._walked)):
            is_unlisted = folder.startswith(tuple(self._unlisted))
            for start in [folder] if is_unlisted else [name for name in self._unlisted if name.startswith(folder)]:
                beyond += self._walk(start)
            if not beyond:
                self._walked.append(folder)
        fits = holes.to_pattern(self._key(template)).fullmatch
        return [*(name for key, name in self._files.items() if fits(key)), *beyond]

    def _key(self, path: str) -> str:
        return normalised(path).lower() if self._patterns.ignores_case else normalised(path)

    def _walk(self, start: str) -> list[str]:
        """Add the frozen files below a folder. Returns the folders for which time ran out."""
        if start and self._is_output(start):
            return []
        needles = [re.escape(rule.needle) for rule in self._patterns.rules if rule.includes]
        is_candidate = re.compile("|".join(needles)).search
        deadline, pending = time.monotonic() + WALK_SECONDS, deque([start])
        while pending and time.monotonic() < deadline:
            folder = pending.popleft()
            entries = _entries(f"{self._root}/{folder}")
            if folder != start and self._is_passed_over(folder, {entry.name for entry in entries}):
                continue
            for entry in entries:
                path = holes.literal(folder + entry.name)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{path}/")
                elif is_candidate(path.lower()) and self._is_frozen_file(path):
                    self._files[self._key(path)] = path
        return list(pending)

    def _is_frozen_file(self, path: str) -> bool:
        return self._patterns.includes(normalised(path)) and self._is_old(path) and not self._is_output(path)

    def _is_passed_over(self, folder: str, names: set[str]) -> bool:
        """Git's own files and other checkouts hold none of this one's, and tool output is too large to walk."""
        if folder.endswith("/.git/") or folder == ".git/":
            return True
        if ".git" in names and self._output.is_checkout(f"{self._root}/{folder[:-1]}"):
            return True
        return folder.endswith(("node_modules/", "site-packages/", "target/", "build/")) and self._is_output(folder)

    def _is_old(self, path: str) -> bool:
        try:
            changed = os.lstat(f"{self._root}/{path}").st_ctime
        except (OSError, ValueError):
            return False
        return changed <= self._began or self._output.may_be_tracked(f"{self._root}/{path}")

    def _is_output(self, path: str) -> bool:
        return _is_thawed_output(self._root, path, self._patterns, self._output)


def _is_thawed_output(root: str, path: str, patterns: Patterns, output: OutputFinder) -> bool:
    """Tool output is frozen only by a pattern that names it: `/tests/` leaves `tests/__pycache__` alone."""
    if scratch.is_cache(path):
        return True
    around = output.around(f"{root}/{path}".rstrip("/"), path.endswith("/"))
    named = (name for rule in patterns.rules if not rule.is_secret_name for name in rule.text.split("/"))
    return bool(around) and os.path.basename(around) not in named


def _list_path(conversation: str, root: str, patterns: Patterns) -> str:
    """Other patterns get another list."""
    key = "\0".join([*(rule.text for rule in patterns.rules), root])
    return conversation_file(conversation, f"frozen-{file_name_for(key)}")


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (OSError, ValueError):
        return []
