"""Programs declared as data: in `tables/`, and in the policy's `[programs.NAME]`.

A row is named after its program, with a subcommand if it has one. Its lists are strings of words, and the spellings
of one option are joined with `|`.

    writes          which operands are written: a key of OPERANDS
    values          options that take a value; `==` after one that takes two
    output          options whose value is a file that is written
    output_folder   options whose value is a folder that is filled
    when, unless    operands and `files` are written only with one of the first, and never with one of the second
    kinds           the endings of the files that it rewrites in a folder
    default         the operands, when none is given
    files           paths that it writes without being told; a folder ends in a slash
    exclude         options whose value is a pattern of files to leave out
    opaque          it also does things that cannot be read

Only in `tables/`:

    examples        its arguments in a call that writes, and in one that does not
    single_dash     `-abc` is one option
    metadata, fills an operand has its metadata changed, or is a folder that is filled
    sees_ignored    it does not read .gitignore
    ignore_file     files of patterns that it leaves out
    skips_remote    `host:path` is elsewhere
    subcommands     words that may stand among its operands
    needs_suffix    after an option that is not listed, a word is a file only if it is spelled like one
    typed_operands  an operand may start with `FORMAT:`
    typed_output    options whose value is `FORMAT:PATH`
    derived         with no operand to write, the suffix of the file that it makes beside the first
    output_unless   options that turn its output into an input
"""

from __future__ import annotations

import os
from functools import cache

from parsers.machine.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

OPERANDS = {
    "none": slice(0),
    "all": slice(None),
    "first": slice(1),
    "second": slice(1, 2),
    "rest": slice(1, None),
    "after two": slice(2, None),
    "last": slice(-1, None),
}
LIST_FIELDS = ("values", "output", "output_folder", "when", "unless", "kinds", "default", "files", "exclude")
TABLES = ("formatters", "editors", "utilities", "media", "builders")


class Row:
    def __init__(self, name: str, fields: Mapping[str, Any]) -> None:
        self.name = name
        self.writes: str = fields.get("writes", "none")
        self._fields = fields

    def words(self, field: str) -> list[str]:
        return str(self._fields.get(field, "")).split()

    def flag(self, field: str) -> bool:
        return self._fields.get(field) is True


@cache
def built_in_rows(cache_folder: str | None) -> dict[str, dict[str, Any]]:
    source = b""
    for name in TABLES:
        with open(f"{os.path.dirname(__file__)}/{name}.toml", "rb") as file:
            source += file.read()

    def parse() -> dict[str, dict[str, Any]]:
        import tomllib

        return tomllib.loads(source.decode())

    return cached(cache_folder, "programs", source, parse)
