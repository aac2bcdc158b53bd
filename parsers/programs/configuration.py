"""Find and parse the files in which tools keep their settings."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from parsers.machine import plain_text
from parsers.model.files import Files
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Table = dict[str, "Any"]


def folders_upwards(folder: str) -> Iterator[str]:
    while holes.is_definite(folder):
        yield folder
        if folder == "/":
            return
        folder = posixpath.dirname(folder)


def nearest_folder_with(files: Files, name: str) -> str | None:
    return next((folder for folder in folders_upwards(files.cwd) if files.node(f"{folder}/{name}").exists), None)


def text_of(files: Files, path: str) -> str | None:
    """A file's plain text on the simulated disk."""
    text = files.read(path)
    return None if text is None else plain_text(text)


def parse_json(text: str) -> Table | None:
    """None unless the text is a table. The same goes for TOML."""
    import json

    try:
        return _as_table(json.loads(text))
    except ValueError:
        return None


def parse_toml(text: str) -> Table | None:
    import tomllib

    try:
        return tomllib.loads(text)
    except ValueError:
        return None


def _as_table(value: object) -> Table | None:
    return value if isinstance(value, dict) else None


def table_in(table: Table | None, key: str) -> Table:
    """A member that should be a table itself."""
    return _as_table((table or {}).get(key)) or {}


def text_in(table: Table, key: str) -> str:
    """A member that should be a text."""
    value = table.get(key)
    return value if isinstance(value, str) else ""


def items_in(table: Table, key: str) -> list[object]:
    """A member that may be one item or a list of them."""
    value = table.get(key, [])
    return value if isinstance(value, list) else [value]


def texts_in(table: Table, *keys: str) -> list[str]:
    return [item for key in keys for item in items_in(table, key) if isinstance(item, str)]
