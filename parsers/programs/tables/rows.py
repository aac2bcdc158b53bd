"""Apply a table row to a call."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from parsers.machine import FILE
from parsers.model import globs
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status, World
from parsers.programs.options import Syntax
from parsers.programs.tables.row import OPERANDS, Row, built_in_rows
from parsers.text import globbing, holes

_NEVER_FORMATTED = {".git", ".hg", "node_modules", ".venv", "venv", ".tox", ".nox", "site-packages", "__pycache__"}


_VALUED = ("values", "output", "typed_output", "output_folder", "exclude")


def has_row(world: World, program: str) -> bool:
    names = (*built_in_rows(world.machine.cache_folder), *world.declared_programs)
    return any(name.partition(" ")[0] == program for name in names)


def run_row(call: Call) -> Status | None:
    """None if no row covers the call."""
    world, arguments = call.world, call.arguments
    readings = [(" ".join([call.name, *arguments[:2]]), arguments[2:])]
    readings += [(f"{call.name} {word}", arguments[:at] + arguments[at + 1 :]) for at, word in enumerate(arguments[:4])]
    for name, rest in [*readings, (call.name, arguments)]:
        if fields := world.declared_programs.get(name) or built_in_rows(world.machine.cache_folder).get(name):
            return _apply(call, Row(name, fields), rest)
    return None


def _apply(call: Call, row: Row, arguments: list[str]) -> Status:
    valued = [f"{o}=" if "=" not in o else o for f in _VALUED for o in row.words(f)]
    syntax = Syntax(" ".join(row.words("when") + row.words("unless") + valued), clusters=not row.flag("single_dash"))
    options, files = syntax.scan(arguments), call.files.named(row.name)

    def given(field: str) -> list[str]:
        return [option.rstrip("=?").partition("|")[0] for option in row.words(field)]

    def is_on(field: str) -> bool:
        return options.has(*given(field)) and options.value(*given(field)) != "false"

    for path in () if is_on("output_unless") else options.values(*given("output")):
        files.write("" if path == "-" else path)
    for kind, _, path in (value.partition(":") for value in options.values(*given("typed_output"))):
        if path and not kind.startswith("term"):
            (files.write if posixpath.splitext(path)[1] else files.fill)(path)
    for folder in options.values(*given("output_folder")):
        files.fill(folder)
    if (is_on("when") or not row.words("when")) and not is_on("unless"):
        operands = options.operands if len(options.operands) > 1 or row.writes != "last" else []
        if row.writes == "rest" and len(operands) == 1 and holes.open_hole(operands[0]):
            operands = operands * 2
        paths = operands[OPERANDS[row.writes]]
        if row.words("kinds") or row.words("default") or row.flag("needs_suffix"):
            listed = {name for option in row.words("when") + valued for name in option.rstrip("=?").split("|")}
            suspects = {word for before, word in pairwise(arguments) if before[:1] == "-" and before not in listed}
            suspects.update(row.words("subcommands"))
            paths = [path for path in paths if path not in suspects or _may_be_file(files, row, path)]
        if row.flag("typed_operands"):
            paths = [re.sub(r"^\w+:", "", path) for path in paths]
        for path in paths or row.words("default"):
            _write_operand(files, row, path, options.values(*given("exclude")))
        for path in operands[:1] if row.words("derived") and not paths else ():
            files.write(posixpath.splitext(path)[0] + row.words("derived")[0])
        for path in row.words("files"):
            if path.endswith("/"):
                files.fill(path)
            else:
                files.write(path)
    return call.opaque(row.name) if row.flag("opaque") else UNDECIDED


def _may_be_file(files: Files, row: Row, word: str) -> bool:
    """As against a subcommand, or the value of an option that the row does not list."""
    is_spelled_like_one = re.search(r"[/*{]|\.[a-zA-Z]\w*$|^-$", word) or not holes.is_known(word)
    return bool(is_spelled_like_one) or (not row.flag("needs_suffix") and files.node(word).exists is not False)


def _write_operand(files: Files, row: Row, path: str, excluded: list[str]) -> None:
    kinds = tuple(row.words("kinds"))
    path = (path.removesuffix("...") or ".") if kinds else path
    if path == "-" or (row.flag("skips_remote") and ":" in path.partition("/")[0]):
        return
    if row.flag("metadata"):
        files.change_metadata(path, recursive=True)
    elif row.flag("fills"):
        files.fill(path)
    elif row.flag("skips_remote") and files.is_folder(path):
        files.write(posixpath.join(path, holes.NAME))
    elif files.is_folder(path):
        rewrite_kinds(files, path, kinds, _exclusion(files, row, excluded), honours_git=not row.flag("sees_ignored"))
    elif kinds and files.node(path).exists is False and (globbing.has_wildcards(path) or "{" in path):
        from parsers.text.braces import brace_choices

        matches = [m for choice in brace_choices(path) for m in globs.expand(files, choice, ["globstar"])]
        for match in matches:
            if not _NEVER_FORMATTED.intersection(match.split("/")) and not files.is_folder(match):
                _write_operand(files, row, match, excluded)
    elif not (row.words("ignore_file") and holes.is_known(path)):
        files.write(path)
    elif (
        not path.startswith("!") and path.endswith(kinds) and not _exclusion(files, row, excluded)(files.resolve(path))
    ):
        files.write(path)  # tools with an ignore file apply it, and their kinds, to named files too


def _exclusion(files: Files, row: Row, patterns: list[str]) -> Callable[[str], bool]:
    """Whether the tool's own options or configuration leave an absolute path out."""
    lines = [piece for pattern in patterns for piece in pattern.replace("|", ",").split(",")]
    for name in row.words("ignore_file"):
        lines += (files.read(name) or "").splitlines()
    if row.name.startswith("ruff"):
        lines += _ruff_exclusions(files)
    if not lines or not holes.is_known("".join(lines) + files.cwd):
        return lambda path: False
    from pathspec import PathSpec

    try:
        spec = PathSpec.from_lines("gitignore", [line.removeprefix("./") for line in lines], backend="simple")
    except Exception:  # the tool's problem; nothing then counts as excluded
        return lambda path: False
    return lambda path: spec.match_file(posixpath.relpath(path, files.cwd))


def _ruff_exclusions(files: Files) -> list[str]:
    for name in (".ruff.toml", "ruff.toml", "pyproject.toml"):
        if "exclude" in (text := files.read(name) or ""):
            import tomllib

            try:
                settings = tomllib.loads(text)
                settings = settings["tool"]["ruff"] if name == "pyproject.toml" else settings
                return [str(pattern) for key in ("exclude", "extend-exclude") for pattern in settings.get(key, [])]
            except (ValueError, LookupError, TypeError, AttributeError):
                break
    return []


def rewrite_kinds(
    files: Files, folder: str, kinds: tuple[str, ...], is_excluded: Callable[[str], bool], honours_git: bool = True
) -> None:
    def members(place: str) -> Iterator[str]:
        from parsers.programs.ignoring import walk_unignored

        def skips(path: str, kind: str) -> bool:
            return posixpath.basename(path) in _NEVER_FORMATTED or is_excluded(path)

        walk = walk_unignored(files.world, place, skips, honours_git)
        return (path for path, kind in walk if kind == FILE and path.endswith(kinds or ""))

    files.rewrite_each(folder, members)
