"""The narrowest grants that would admit a refused call, as `writeguard grant` takes them."""

from __future__ import annotations

from collections.abc import Collection

from guard.judging.verdict import Finding
from guard.policy.boundary import Boundary
from guard.policy.patterns import escaped
from parsers.effects import CREATE, METADATA, Write
from parsers.text import holes

MOST_NEW_FILES = 6  # in a new folder; past it, the folder stands for them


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
        if ending is not None and (pattern := _spelled(boundary, path)):
            patterns.append(pattern + ending)
    return patterns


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
    """Nothing for a pattern that would open the whole project."""
    inside = boundary.relative(path)
    pattern = holes.display(escaped(path if inside is None else inside)).removesuffix("**")
    if not pattern.strip("*/"):
        return ""
    return f"/{pattern}" if pattern.startswith(("-", "!", "~", "#")) else pattern


def prompt_words(patterns: list[str]) -> str:
    """The same grants, as the user would write them in a prompt."""
    words = []
    for pattern in patterns:
        needs_quotes = pattern[-1] in ".,;:!?" or any(c.isspace() or c in ",'\"`" for c in pattern)
        words.append(f'@grant:"{pattern}"' if needs_quotes else f"@grant:{pattern}")
    return " ".join(words)
