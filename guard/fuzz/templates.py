"""The paths that fill a template's blanks."""

from __future__ import annotations

import re
from collections.abc import Callable

from hypothesis import strategies as st

from guard.fuzz import sandbox

_NEW = ("new.txt", "d/new", "n w", "ñ", "-new", "s p/new", "to-folder/new", "to-folder/../new", "../outside")
_FILES = (*sandbox.FILES, "to-file", "to-folder/g.py", "d/../a.txt", "d//f/./g.py", "to-folder/../e.txt")
_FOLDERS = (*sandbox.FOLDERS, "d/f/", "to-folder/")
# %F is a file that exists, %N a new name, %D a folder, %W what can be opened for writing, and %T any of those.
_POOLS = {
    "F": st.sampled_from(_FILES),
    "N": st.sampled_from(_NEW),
    "D": st.sampled_from(_FOLDERS),
    "W": st.sampled_from((*_FILES, *_NEW, "dangling")),
    "T": st.sampled_from((*_FILES, *_NEW, *_FOLDERS, "to-folder", "dangling")),
}


def filled(draw: st.DrawFn, template: str, spell: Callable[[str], str]) -> tuple[str, tuple[str, ...]]:
    """The text, and the paths that were drawn for it."""
    paths = []

    def fill(blank: re.Match[str]) -> str:
        path = draw(_POOLS[blank[1]])
        paths.append(f"./{path}" if path.startswith("-") else path)
        return spell(paths[-1])

    text = re.sub(r"%([FNDWT])", fill, template)
    return text, tuple(paths)


def choices(text: str) -> list[str]:
    """Templates that are written one to a line, or with ` | ` between them."""
    return [choice.strip() for line in text.strip().split("\n") for choice in line.split(" | ")]


def tagged(groups: dict[str, list[str]]) -> st.SearchStrategy[tuple[str, str]]:
    """A template and the name of its group."""
    return st.sampled_from([(tag, template) for tag, templates in groups.items() for template in templates])
