"""Walking a folder as the tools that honour `.gitignore` do."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from parsers.machine import FOLDER
from parsers.model.disk import child
from parsers.model.world import World
from parsers.text import globbing
from parsers.text.braces import brace_choices


def walk_unignored(
    world: World, folder: str, skips: Callable[[str, str], bool], honours_git: bool = True
) -> Iterator[tuple[str, str]]:
    """Path and kind of each entry. `skips` gets an entry's path and kind, and leaves out all below it too."""
    listing = honours_git and world.machine.git(
        folder, "ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory"
    )
    ignored = {child(folder, name.rstrip("/")) for name in (listing or "").split("\0")}
    for path, kind in world.disk.walk(folder, lambda path: path not in ignored and not skips(path, FOLDER)):
        if path not in ignored and not skips(path, kind):
            yield path, kind


def glob_filter(patterns: list[str]) -> Callable[[str], bool]:
    """Whether a relative path matches: by its name for a pattern without a slash, else as a whole."""
    choices = [choice.removeprefix("./").strip("/") for pattern in patterns for choice in brace_choices(pattern)]
    choices += [choice.replace("**/", "") for choice in choices if "**/" in choice]
    matchers = [("/" in choice, globbing.matcher(choice).fullmatch) for choice in choices]
    return lambda path: any(accepts(path if is_path else path.rpartition("/")[2]) for is_path, accepts in matchers)
