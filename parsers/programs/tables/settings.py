"""What formatters' own configuration says about the files that they write. A file that cannot be read says nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from functools import partial

from parsers.machine import FILE, FOLDER, child
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.programs.configuration import (
    Table,
    folders_upwards,
    parse_json,
    parse_toml,
    table_in,
    text_of,
    texts_in,
)
from parsers.programs.options import Options
from parsers.programs.tables.selection import Selection
from parsers.programs.walks import Skips, excluding, glob_filter
from parsers.text.braces import brace_choices
from parsers.text.comments import as_plain_json
from parsers.text.posix_regex import compile_safely

_MOST_EXTENDED_FILES = 8
_RUFF_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml")


class Settings:
    """One table of a configuration file, whose patterns start from `folder`."""

    __slots__ = ("folder", "table")

    def __init__(self, folder: str, table: Table | None) -> None:
        self.folder = folder
        self.table = table or {}

    def section(self, name: str) -> Settings:
        return Settings(self.folder, table_in(self.table, name))

    def texts(self, *keys: str) -> list[str]:
        return texts_in(self.table, *keys)

    def excluding(self, *keys: str) -> Skips:
        """What the patterns under these keys leave out."""
        patterns = [choice for pattern in self.texts(*keys) for choice in brace_choices(pattern)]
        return excluding(self.folder, patterns)


def _read_toml(files: Files, path: str | None, tool: str) -> Settings:
    if path is None:
        return Settings(files.cwd, None)
    path = files.resolve(path)
    settings = Settings(posixpath.dirname(path), parse_toml(text_of(files, path) or ""))
    return settings.section("tool").section(tool) if path.endswith("/pyproject.toml") else settings


def _nearest(files: Files, tool: str, names: tuple[str, ...]) -> str | None:
    return next(filter(None, (_file_in(files, folder, tool, names) for folder in folders_upwards(files.cwd))), None)


def _file_in(files: Files, folder: str, tool: str, names: tuple[str, ...]) -> str | None:
    """A pyproject.toml counts only if it speaks of the tool."""
    for name in names:
        text = text_of(files, child(folder, name))
        if text is None:
            continue
        if name != "pyproject.toml" or re.search(rf"(?ms)tool\.\"?{tool}\b|^\[tool\].*^{tool}\s*[.=]", text):
            return child(folder, name)
    return None


def _ruff_file(call: Call, options: Options) -> str | None:
    """The configuration file that is named, or the nearest, or the user's own."""
    if options.has("--isolated"):
        return None
    if named := [value for value in options.values("--config") if "=" not in value]:
        return named[-1]
    user_folder = call.variable("XDG_CONFIG_HOME") or f"{call.variable('HOME')}/.config"
    return _nearest(call.files, "ruff", _RUFF_FILES) or _file_in(call.files, f"{user_folder}/ruff", "ruff", _RUFF_FILES)


def _ruff_layers(files: Files, options: Options, path: str | None) -> list[Settings]:
    """The strongest first: `--config KEY=VALUE`, the file, and those that it extends."""
    assignments = [value for value in reversed(options.values("--config")) if "=" in value]
    layers = [Settings(files.cwd, parse_toml(assignment)) for assignment in assignments]
    for _ in range(_MOST_EXTENDED_FILES):
        if path is None:
            break
        layer = _read_toml(files, path, "ruff")
        layers.append(layer)
        path = next((posixpath.join(layer.folder, extended) for extended in layer.texts("extend")), None)
    return layers


def _strongest(layers: list[Settings], key: str) -> Settings | None:
    return next((layer for layer in layers if key in layer.table), None)


def _ruff_turns_on(call: Call, options: Options, *keys: str) -> bool:
    """Whether the configuration turns on any of these, and no `--no-KEY` turns it off again."""
    path = _ruff_file(call, options)
    texts = [*options.values("--config"), text_of(call.files, path) or ""] if path else options.values("--config")
    if not texts or not re.search(rf"""\b(?:{"|".join(keys)}|extend)["']?\s*=""", "\n".join(texts)):
        return False  # most calls are spared the TOML parser
    layers = _ruff_layers(call.files, options, path)
    for key in keys:
        layer = _strongest(layers, key)
        if layer and layer.table[key] is True and not options.has(f"--no-{key}"):
            return True
    return False


def _ruff_fixes(call: Call, options: Options) -> bool:
    return _ruff_turns_on(call, options, "fix", "fix-only")


def _ruff_forces_exclusions(call: Call, options: Options) -> bool:
    return options.has("--force-exclude") or _ruff_turns_on(call, options, "force-exclude")


def _read_ruff(section: str, call: Call, options: Options, selection: Selection) -> None:
    layers = _ruff_layers(call.files, options, _ruff_file(call, options))
    if (layer := _strongest(layers, "exclude")) and not options.has("--exclude"):
        selection.skipped_names = []
        selection.exclusions.append(layer.excluding("exclude"))
    if (layer := _strongest(layers, "respect-gitignore")) and layer.table["respect-gitignore"] is False:
        selection.honours_git = False
    if layer := _strongest([layer.section(section) for layer in layers], "exclude"):
        selection.exclusions.append(layer.excluding("exclude"))
    for layer in layers:
        selection.exclusions.append(layer.excluding("extend-exclude"))
        if patterns := layer.texts("include", "extend-include"):
            selection.inclusions.append(_relative_filter(layer.folder, patterns))


def _relative_filter(folder: str, patterns: list[str]) -> Callable[[str], bool]:
    matches, prefix = glob_filter(patterns), child(folder, "")
    return lambda path: matches(path.removeprefix(prefix))


def _read_black(call: Call, options: Options, selection: Selection) -> None:
    """Black's patterns are regular expressions, and an option replaces the setting of its name."""
    path = options.value("--config") or _nearest(call.files, "black", ("pyproject.toml",))
    settings = _read_toml(call.files, path, "black")

    def searches(key: str) -> list[Skips]:
        patterns = options.values(f"--{key}")[-1:] or settings.texts(key, key.replace("-", "_"))
        return [_black_search(settings.folder, pattern) for pattern in patterns]

    if exclusions := searches("exclude"):
        selection.skipped_names = []
        selection.honours_git = False
    selection.exclusions += exclusions + searches("extend-exclude") + searches("force-exclude")
    if inclusions := searches("include"):
        selection.inclusions.append(lambda path: inclusions[0](path, FILE))


def _black_search(root: str, pattern: str) -> Skips:
    flags = re.VERBOSE if "\n" in pattern else re.NOFLAG
    regex = compile_safely(pattern, flags) if pattern else None

    def search(path: str, kind: str) -> bool:
        relative = path.removeprefix(root.rstrip("/"))
        return regex is not None and regex.search(f"{relative}/" if kind == FOLDER else relative) is not None

    return search


def _read_isort(call: Call, options: Options, selection: Selection) -> None:
    settings = _read_toml(call.files, _nearest(call.files, "isort", ("pyproject.toml",)), "isort")
    if "skip" in settings.table:
        selection.skipped_names = []
    selection.honours_git = settings.table.get("skip_gitignore") is True or options.has(
        "--skip-gitignore", "--gitignore"
    )
    selection.exclusions.append(settings.excluding("skip", "extend_skip", "skip_glob", "extend_skip_glob"))


def _read_biome(call: Call, options: Options, selection: Selection) -> None:
    path = _nearest(call.files, "biome", ("biome.json", "biome.jsonc"))
    if path is None or options.has("--config-path"):
        return
    text = text_of(call.files, path) or ""
    selection.honours_git = re.search(r'"useIgnoreFile"\s*:\s*true', text) is not None
    listed = Settings(posixpath.dirname(path), parse_json(as_plain_json(text))).section("files")
    selection.exclusions.append(listed.excluding("ignore"))
    selection.exclusions.append(excluding(listed.folder, _biome_exclusions(listed.texts("includes"))))


def _biome_exclusions(includes: list[str]) -> list[str]:
    """The negated patterns at the end of the list, which no later one can take back."""
    exclusions = []
    for pattern in reversed(includes):
        if not pattern.startswith("!"):
            break
        exclusions += brace_choices("/" + pattern.lstrip("!").removeprefix("./"))
    return exclusions


# For a row's `settings`.
READERS: dict[str, Callable[[Call, Options, Selection], None]] = {
    "ruff format": partial(_read_ruff, "format"),
    "ruff check": partial(_read_ruff, "lint"),
    "black": _read_black,
    "isort": _read_isort,
    "biome": _read_biome,
}
# For a row's `when_set` and `excludes_named`.
SWITCHES: dict[str, Callable[[Call, Options], bool]] = {
    "ruff fix": _ruff_fixes,
    "ruff force-exclude": _ruff_forces_exclusions,
}
