"""A program declared as data. The policy's `[programs.NAME]` tables have the same fields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

# Which operands are written.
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


class Row:
    """Lists may be given as one string of words. Spellings of one option are joined with `|`."""

    def __init__(self, name: str, writing: str = "", harmless: str = "", **fields: str | bool | Sequence[str]) -> None:
        self.name = name  # with its subcommand, if it has one
        self.examples = writing, harmless  # its arguments in a call that writes, and in one that does not
        self._fields = fields
        self.writes = str(fields.get("writes", "none"))
        self.is_opaque = fields.get("opaque", False) is True  # it also does things that cannot be read

    def words(self, field: str) -> list[str]:
        """One of LIST_FIELDS, or `ignore_file`.

        values         options that take a value
        output         options whose value is a file that is written
        output_folder  options whose value is a folder that is filled
        when, unless   operands and `files` are written only with one of the first, and never with one of the second
        kinds          the endings of the files that it rewrites in a folder
        default        the operands, when none is given
        files          paths that it writes without being told
        exclude        options whose value is a pattern of files to leave out
        """
        value = self._fields.get(field, "")
        return value.split() if isinstance(value, str) else [] if isinstance(value, bool) else list(value)

    def flag(self, field: str) -> bool:
        return self._fields.get(field) is True


def declared_rows(programs: Mapping[str, Mapping[str, str | bool | Sequence[str]]]) -> dict[str, Row]:
    return {name: Row(name, "", "", **fields) for name, fields in programs.items()}
