"""The narrowest grants that would admit a refused call, as `writeguard grant` takes them."""

from __future__ import annotations

from guard.judging.verdict import Finding
from guard.policy.boundary import Boundary
from guard.policy.patterns import escaped
from parsers.effects import CREATE, METADATA
from parsers.text import holes

MOST_NEW_FILES = 6  # in a new folder; past it, the folder stands for them


def grant_patterns(boundary: Boundary, refused: list[Finding]) -> list[str]:
    writes = {finding.write.path: finding.write for finding in refused}
    chosen: dict[str, str] = {}
    for path in sorted(writes):
        write, whole = writes[path], tuple(f"{folder}/" for folder, ending in chosen.items() if ending == "/")
        if path.startswith(whole):
            continue
        count = sum(other.startswith(f"{path}/") for other in writes) if write.is_folder else 0
        if write.is_folder and write.action == CREATE and 0 < count <= MOST_NEW_FILES:
            continue  # a folder on the way to a granted path may be made
        is_only_folder = write.action == METADATA and not count
        chosen[path] = "" if not write.is_folder else "/." if is_only_folder else "/"
    return [pattern + ending for path, ending in chosen.items() if (pattern := _spelled(boundary, path))]


def _spelled(boundary: Boundary, path: str) -> str:
    """Nothing for a pattern that would open the whole project."""
    inside = boundary.relative(path)
    pattern = holes.display(escaped(path if inside is None else inside)).removesuffix("**")
    if not pattern.strip("*/"):
        return ""
    return f"/{pattern}" if pattern.startswith(("-", "!", "~", "#")) else pattern
