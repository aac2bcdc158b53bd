"""Tell a path that is still to be made from a misspelt one, and find what a misspelt one may have meant."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from difflib import get_close_matches

from guard.policy.scratch import CACHE_FOLDERS

WILDCARD = r"(?<!\\)[*?\[]"
# How alike two names must be for the new one to pass for a typo. Files in one folder differ less than folders do.
_LIKE_A_FILE, _LIKE_A_FOLDER = 0.85, 0.66
_NOT_SEARCHED = CACHE_FOLDERS | {"node_modules", "vendor", "target"}
MOST_SEARCHED = 20_000  # entries


def split_at_missing(home: str, path: str) -> tuple[str, list[str]]:
    """The leading folders of the path that exist, and the names that follow."""
    names = path.split("/")
    count = 0
    while count < len(names) - 1 and os.path.isdir(os.path.join(home, *names[: count + 1])):
        count += 1
    return "/".join(names[:count]), names[count:]


def lookalikes(home: str, path: str, is_folder: bool) -> list[str]:
    """The paths that a missing one may be a slip for: near names beside it, or a bare name's namesakes elsewhere."""
    folder, (name, *rest) = split_at_missing(home, path)
    is_file = not (rest or is_folder) and has_extension(name)
    beside = [other for other in os.listdir(f"{home}/{folder}") if not _is_next_in_series(name, other)]
    near = get_close_matches(name, beside, cutoff=_LIKE_A_FILE if is_file else _LIKE_A_FOLDER)
    near += [other for other in beside if other.casefold() == name.casefold()]
    found = [os.path.join(folder, other, *rest) for other in dict.fromkeys(near)]
    return found if folder else [*found, *(os.path.join(other, *rest) for other in paths_named(home, name))]


def misspelt_last_name(home: str, pattern: str) -> list[str]:
    """For a pattern such as `**/READEM.md`, whose last name no file has: the same pattern with each near name."""
    folder, name = os.path.split(pattern)
    if not name or re.search(WILDCARD, name):
        return []
    names = {os.path.basename(path) for path, _ in _entries(home)}
    near = [] if name in names else get_close_matches(name, names, cutoff=_LIKE_A_FILE)
    return [os.path.join(folder, other) for other in near if not _is_next_in_series(name, other)]


def has_extension(path: str) -> bool:
    return "." in os.path.basename(path).rstrip(".")


def _is_next_in_series(name: str, other: str) -> bool:
    return name != other and re.sub(r"\d+", "", name) == re.sub(r"\d+", "", other)


def paths_named(home: str, name: str) -> list[str]:
    """The paths that end in this name, the shallowest first."""
    return [path for path, _ in _entries(home) if os.path.basename(path).casefold() == name.casefold()]


def folders_in(home: str) -> list[str]:
    return [path for path, is_folder in _entries(home) if is_folder]


def _entries(home: str) -> Iterator[tuple[str, bool]]:
    """Yield (path, is a folder), breadth first and within a bound."""
    pending, count = deque([""]), 0
    while pending and count < MOST_SEARCHED:
        folder = pending.popleft()
        try:
            listing = sorted(os.scandir(f"{home}/{folder}"), key=lambda entry: entry.name)
        except OSError:
            continue
        count += len(listing)
        for entry in listing:
            is_folder = entry.is_dir(follow_symlinks=False)
            if entry.name != ".git":
                yield folder + entry.name, is_folder
            if is_folder and not entry.name.startswith(".") and entry.name not in _NOT_SEARCHED:
                pending.append(f"{folder}{entry.name}/")
