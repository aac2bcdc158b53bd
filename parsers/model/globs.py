"""Shell patterns, expanded against the simulated disk."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from parsers import limits
from parsers.machine import ABSENT, FOLDER, LINK
from parsers.model.files import Files
from parsers.text import holes
from parsers.text.globbing import BRACKET, acceptor, has_wildcards, unquote


def expand(files: Files, pattern: str, options: Collection[str] = ()) -> list[str]:
    """The paths that match, sorted. `options` are bash's: dotglob, globstar and nocaseglob."""
    if holes.open_hole(pattern):
        return [unquote(pattern)]
    paths = [""]
    segments = pattern.split("/")
    for index, segment in enumerate(segments):
        ending = "/" if index < len(segments) - 1 else ""
        if has_wildcards(segment):
            found: list[str] = []
            for prefix in paths:
                found += _matches_in(files, prefix, segment, ending, options)
                limits.GLOB.check(len(found))
            paths = found
        else:
            paths = [prefix + unquote(segment) + ending for prefix in paths]
            if not ending:
                paths = [path for path in paths if files.node(path, follow=False).kind != ABSENT]
    files.world.note_listed(paths)
    return sorted(paths)


def with_doubts_marked(files: Files, paths: list[str]) -> list[str]:
    """A match may be absent if its file may be, or if its name is partly unknown."""
    if not files.disk.has_undecided_changes and holes.is_known("".join(paths)):
        return paths
    return [holes.MAYBE + path if _is_doubtful(files, path) else path for path in paths]


def _is_doubtful(files: Files, path: str) -> bool:
    name = path.rstrip("/").rpartition("/")[2]
    return files.is_in_doubt(path) or (holes.is_definite(path) and not holes.is_known(name))


def _matches_in(files: Files, prefix: str, segment: str, ending: str, options: Collection[str]) -> Iterator[str]:
    folder = files.resolve(prefix or ".")
    is_deep = segment == "**" and "globstar" in options
    if not holes.is_definite(folder) or files.disk.node(folder).is_unlisted:
        name = holes.DEEP if is_deep else unquote(re.sub(rf"(?<!\\)(?:[*?]|{BRACKET})+", holes.NAME, segment))
        yield prefix + name + ending
        return
    shows_hidden = "dotglob" in options or segment.startswith((".", "\\."))
    if is_deep:
        if ending or prefix:
            yield prefix
        for path, kind in files.disk.walk(folder, lambda path: shows_hidden or "/." not in path[len(folder) :]):
            if (shows_hidden or "/." not in path[len(folder) :]) and (kind == FOLDER or not ending):
                yield prefix + path[len(folder) :].lstrip("/") + ending
        return
    accepts = acceptor(segment, "nocaseglob" in options)
    for name, kind in files.disk.entries(folder).items():
        is_match = (shows_hidden or name[0] != ".") and (accepts(name) or not holes.is_known(name))
        if is_match and (not ending or kind == FOLDER or (kind == LINK and files.is_folder(prefix + name))):
            yield prefix + name + ending
