"""Programs declared as data: in the `.toml` files here, and in the policy's `[programs.NAME]`.

A row is named after its program, with a subcommand if it has one. Its lists are strings of words, and the spellings
of one option are joined with `|`. `Row` says what each field means.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from enum import Enum
from functools import cache, cached_property

from parsers.machine.cache import cached
from parsers.programs.options import Syntax

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The values of `writes`.
OPERANDS = {
    "none": slice(0),
    "all": slice(None),
    "first": slice(1),
    "second": slice(1, 2),
    "rest": slice(1, None),
    "after two": slice(2, None),
    "last": slice(-1, None),
}
# The lists that a policy's row may have, besides `writes` and `opaque`.
LIST_FIELDS = ("values", "output", "output_folder", "when", "unless", "kinds", "default", "files", "exclude")
TABLES = ("formatters", "editors", "utilities", "media", "builders", "macos")
_USUAL_SKIPS = ".hg/ node_modules/ .venv/ venv/ .tox/ .nox/ site-packages/ __pycache__/"


class OperandKind(Enum):
    """The values of `operands`."""

    FILE = "file"  # a folder stands for the files in it
    EXISTING_FILE = "existing file"  # a word that names no file is something else, such as an expression
    TYPED_FILE = "typed file"  # the path may start with `FORMAT:`
    FOLDER = "folder"  # a folder that is filled
    FILE_OR_FOLDER = "file or folder"  # a folder is filled
    DESTINATION = "destination"  # a folder takes one new file
    METADATA = "metadata"


class Row:
    """Each attribute is the field of that name."""

    def __init__(self, name: str, fields: Mapping[str, Any]) -> None:
        def words(field: str, default: str = "") -> list[str]:
            return str(fields.get(field, default)).split()

        self.name = name
        self.opaque = bool(fields.get("opaque"))  # the program also does things that cannot be read

        # How its arguments are read.
        self.values = words("values")  # options that take a value; `==` after one that takes two
        # Options that take none, and change nothing about what is written. After an option that is in none of the
        # row's lists, each reading of the arguments counts, nothing is ignored, and the rest is opaque.
        self.flags = words("flags")
        self.abbreviates = bool(fields.get("abbreviates"))  # a unique prefix stands for a long option
        self.single_dash = bool(fields.get("single_dash"))  # `-abc` is one option
        self.subcommands = words("subcommands")  # words that may stand among its operands
        self.argument_files = bool(fields.get("argument_files"))  # `@FILE` stands for the lines of that file
        self.cross_tool = bool(fields.get("cross_tool"))  # also known by names such as `arm-none-eabi-NAME`
        # After an option that is not listed, a word is a file only if it is spelled like one.
        self.needs_suffix = bool(fields.get("needs_suffix"))

        # Options that name what is written.
        self.output = words("output")  # a file
        self.output_variable: str = fields.get("output_variable", "")  # names that file where no option does
        self.output_unless = words("output_unless")  # options that turn that file into an input
        self.output_folder = words("output_folder")  # a folder that is filled
        self.typed_output = words("typed_output")  # `FORMAT:PATH`
        self.keyed_output = words("keyed_output")  # `KEY=PATH`

        # Whether its operands and `files` are written. `=` after an option here says that it takes a value.
        self.when = words("when")  # only with one of these options
        self.when_set: str = fields.get("when_set", "")  # or with this setting: a key of `settings.SWITCHES`
        self.turned_off_by = words("turned_off_by")  # options that undo an earlier one of `when`
        self.unless = words("unless")  # never with one of these
        self.unless_value = words("unless_value")  # nor with `OPTION=VALUE`

        # What is then written.
        self.writes: str = fields.get("writes", "none")  # which operands: a key of OPERANDS
        self.operands = OperandKind(fields.get("operands", "file"))
        self.default = words("default")  # the operands, when none is given
        self.in_place = bool(fields.get("in_place"))  # with no operand to write, it writes the first
        self.derived: str = fields.get("derived", "")  # or else the first with this suffix in place of its own
        self.suffix_from = words("suffix_from")  # the first of these options gives each written operand a new suffix
        self.backup: str = fields.get("backup", "")  # the suffix of a copy that it leaves beside each
        self.backup_unless = words("backup_unless")
        self.discards = bool(fields.get("discards"))  # what an operand held is lost
        self.remote = bool(fields.get("remote"))  # `host:path` is elsewhere
        self.files = words("files")  # paths that it writes without being told; a folder ends in a slash

        # Which files it takes in a folder. A row with `kinds` is a formatter.
        self.kinds = words("kinds")  # the files' endings, or `*`
        # Further endings, "" for none, each with a regular expression that the file's text must hold.
        self.kinds_by_text: Mapping[str, str] = fields.get("kinds_by_text", {})
        self.other_kinds = words("other_kinds")  # endings that it leaves alone even in a file that it is given by name
        self.recurses_with = words("recurses_with")  # options without which it enters no subfolder
        self.skips = words("skips", _USUAL_SKIPS)  # patterns of names that it leaves out; a folder ends in a slash
        self.skips_unless = words("skips_unless")  # options that turn `skips` off
        self.sees_ignored = bool(fields.get("sees_ignored"))  # the tool does not go by git's ignored files
        self.ignore_file = words("ignore_file")  # files of patterns to leave out, in the working folder
        self.ignore_file_from = words("ignore_file_from")  # options that name such files in their place
        self.ignores_unless = words("ignores_unless")  # options that turn git's ignored files and `ignore_file` off
        self.exclude = words("exclude")  # options whose value is a pattern to leave out
        self.settings: str = fields.get("settings", "")  # what reads its configuration: a key of `settings.READERS`
        self.filters_named = bool(fields.get("filters_named"))  # files that are given by name are filtered too
        self.excludes_named: str = fields.get("excludes_named", "")  # or only with this key of `settings.SWITCHES`

        # `like` names a row to take missing fields from. `examples` maps arguments to the paths that they write.
        self.examples: Mapping[str, str] = fields.get("examples", {})

    def listed_options(self) -> list[str]:
        """All of the row's options, as a `Syntax` takes them."""
        switches = self.flags + self.when + self.turned_off_by + self.unless + self.output_unless + self.backup_unless
        switches += self.recurses_with + self.skips_unless + self.ignores_unless
        valued = self.values + self.output + self.output_folder + self.typed_output + self.keyed_output
        valued += self.suffix_from + self.ignore_file_from + self.exclude
        return switches + [option if "=" in option else f"{option}=" for option in valued]

    @cached_property
    def syntax(self) -> Syntax:
        return Syntax(" ".join(self.listed_options()), self.abbreviates, clusters=not self.single_dash)


def spellings(options: list[str]) -> list[str]:
    """Each way to spell the options in one of a row's lists."""
    return [spelling for option in options for spelling in option.rstrip("=?").split("|")]


@cache
def built_in_rows(cache_folder: str | None) -> dict[str, dict[str, Any]]:
    source = b""
    for name in TABLES:
        with open(f"{os.path.dirname(__file__)}/{name}.toml", "rb") as file:
            source += file.read()
    return cached(cache_folder, "programs", source, lambda: _parse(source))


@cache
def built_in_row(cache_folder: str | None, name: str) -> Row:
    return Row(name, built_in_rows(cache_folder)[name])


@cache
def built_in_programs(cache_folder: str | None) -> frozenset[str]:
    return frozenset(name.partition(" ")[0] for name in built_in_rows(cache_folder))


def _parse(source: bytes) -> dict[str, dict[str, Any]]:
    import tomllib

    rows = tomllib.loads(source.decode())
    for name, fields in rows.items():
        if "like" in fields:
            rows[name] = rows[fields["like"]] | fields
    return rows
