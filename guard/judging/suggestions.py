"""The narrowest grants that would admit a refused call, as `writeguard grant` takes them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from itertools import islice

from guard.judging import Finding
from guard.policy.boundary import Boundary
from guard.policy.pattern_syntax import compile_rule
from guard.policy.patterns import Patterns, escaped
from parsers.effects import CREATE, DELETE, METADATA, Write
from parsers.text import holes

MOST_NEW_FILES = 6  # in a new folder; past it, the folder stands for them
MOST_SEARCHED = 5000  # files, when looking for what a wide pattern would open besides


def grant_patterns(boundary: Boundary, refused: list[Finding]) -> list[str]:
    writes = {finding.write.path: finding.write for finding in refused}
    whole_folders: list[str] = []
    patterns = []
    for path in sorted(writes):
        if path.startswith(tuple(whole_folders)):
            continue
        ending = _ending(writes[path], writes)
        if ending == "/":
            whole_folders.append(f"{path}/")
        pattern = _spelled(boundary, path)
        if ending is not None and pattern and not _opens_unwanted(boundary, writes, path, ending):
            patterns.append(pattern + ending)
    return patterns


def _opens_unwanted(boundary: Boundary, writes: dict[str, Write], path: str, ending: str) -> bool:
    """Whether a folder or wildcard would also open a closed file that the call does not name, like a secret."""
    inside = boundary.relative(path)
    is_wide = ending == "/" or not holes.is_known(path)
    if inside is None or not is_wide or (ending == "/" and writes[path].action == DELETE):
        return False
    closed = closed_files_in(boundary, f"/{holes.display(escaped(inside))}{ending}")
    return any(file not in writes for file in closed)


def closed_files_in(boundary: Boundary, pattern: str) -> list[str]:
    """The files that the policy excludes or freezes, and that a grant of this wider pattern would open."""
    policy = boundary.policy
    granted = Patterns([compile_rule(pattern.removesuffix("/."))], policy.ignores_case)
    top = os.path.join(boundary.home, granted.rules[0].literal_prefix)
    found = []
    for path in islice(_files_below(boundary, top), MOST_SEARCHED):
        inside = boundary.relative(path) or ""
        rule = policy.allow.deciding(inside)
        is_closed = (rule and not rule.includes) or policy.frozen.includes(inside)
        if is_closed and granted.includes(inside) and not boundary.is_protected(path):
            found.append(path)
    return sorted(found, key=lambda path: (path.count("/"), path))


def _files_below(boundary: Boundary, top: str) -> Iterator[str]:
    for folder, folders, files in os.walk(top):
        folders[:] = [
            name for name in folders if name != ".git" and not boundary.is_tool_output(f"{folder}/{name}", True)
        ]
        yield from (os.path.join(folder, name) for name in files)


def _ending(write: Write, all_paths: Collection[str]) -> str | None:
    """What follows the path in its grant, or None if it needs none."""
    if not write.is_folder:
        return ""
    below = [path for path in all_paths if path.startswith(f"{write.path}/")]
    if write.action == CREATE and 0 < len(below) <= MOST_NEW_FILES:
        return None  # a folder on the way to a granted path may be made
    if write.action == METADATA and not below:
        return "/."
    return "/"


def _spelled(boundary: Boundary, path: str) -> str:
    """The path as a pattern, or "" if that would open the whole project."""
    inside = boundary.relative(path)
    pattern = holes.display(escaped(path if inside is None else inside)).removesuffix("**")
    if not pattern.strip("*/"):
        return ""
    if inside is not None and boundary.policy.is_visited:  # the user's prompt starts from outside this project
        return f"{escaped(boundary.home)}/{pattern}"
    return f"/{pattern}" if pattern.startswith(("-", "!", "~", "#")) else pattern


def prompt_words(patterns: list[str]) -> str:
    """The same grants, as the user would write them in a prompt."""
    words = []
    for pattern in patterns:
        needs_quotes = pattern[-1] in ".,;:!?" or any(c.isspace() or c in ",'\"`" for c in pattern)
        words.append(f'@grant:"{pattern}"' if needs_quotes else f"@grant:{pattern}")
    return " ".join(words)
