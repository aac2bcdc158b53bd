"""What formatters' own configuration says about the files that they write. A file that cannot be read says nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator

from parsers.machine import FILE, FOLDER
from parsers.model.disk import child
from parsers.model.files import Files
from parsers.programs.ignoring import IgnoreList, glob_filter
from parsers.programs.options import Options
from parsers.programs.tables.selection import Selection
from parsers.text import holes
from parsers.text.braces import brace_choices
from parsers.text.posix_regex import compile_safely

_MOST_EXTENDED_FILES = 8


class Settings:
    """One table of a configuration file, whose patterns start from `folder`."""

    __slots__ = ("_table", "folder")

    def __init__(self, folder: str, table: object) -> None:
        self.folder = folder
        self._table = table if isinstance(table, dict) else {}

    def get(self, key: str) -> object:
        return self._table.get(key)

    def section(self, name: str) -> Settings:
        return Settings(self.folder, self.get(name))

    def strings(self, *keys: str) -> list[str]:
        found = []
        for value in map(self.get, keys):
            items = value if isinstance(value, list) else [value]
            found += [item for item in items if isinstance(item, str)]
        return found


def _folders_up(folder: str) -> Iterator[str]:
    while holes.is_known(folder) and folder != "/":
        yield folder
        folder = posixpath.dirname(folder)


def _toml(text: str) -> object:
    import tomllib

    try:
        return tomllib.loads(text)
    except ValueError:
        return None


def _read_toml(files: Files, path: str, tool: str) -> Settings:
    settings = Settings(posixpath.dirname(path), _toml(files.read(path) or ""))
    return settings.section("tool").section(tool) if path.endswith("/pyproject.toml") else settings


def _nearest(files: Files, tool: str, names: tuple[str, ...]) -> str | None:
    """A pyproject.toml counts only if it speaks of the tool."""
    for folder in _folders_up(files.cwd):
        for name in names:
            text = files.read(child(folder, name))
            if text is not None and (name != "pyproject.toml" or f"tool.{tool}" in text):
                return child(folder, name)
    return None


def _exclude(selection: Selection, settings: Settings, *keys: str) -> None:
    patterns = [choice for pattern in settings.strings(*keys) for choice in brace_choices(pattern)]
    selection.exclusions.append(IgnoreList(settings.folder, patterns).skips)


def _ruff_file(files: Files, options: Options) -> str | None:
    if options.has("--isolated"):
        return None
    named = [value for value in options.values("--config") if "=" not in value]
    return files.resolve(named[-1]) if named else _nearest(files, "ruff", (".ruff.toml", "ruff.toml", "pyproject.toml"))


def _ruff_layers(files: Files, options: Options) -> list[Settings]:
    """The strongest first: `--config KEY=VALUE`, the file, and those that it extends."""
    layers = [Settings(files.cwd, _toml(value)) for value in reversed(options.values("--config")) if "=" in value]
    path = _ruff_file(files, options)
    for _ in range(_MOST_EXTENDED_FILES):
        if path is None:
            break
        layers.append(_read_toml(files, path, "ruff"))
        extended = layers[-1].strings("extend")
        path = files.inside(layers[-1].folder).resolve(extended[0]) if extended else None
    return layers


def _strongest(layers: list[Settings], key: str) -> Settings | None:
    return next((layer for layer in layers if layer.get(key) is not None), None)


def _ruff_fixes(files: Files, options: Options) -> bool:
    path = _ruff_file(files, options)
    texts = [*options.values("--config"), (path and files.read(path)) or ""]
    if not re.search(r"""\b(?:fix|fix-only|extend)["']?\s*=""", "\n".join(texts)):
        return False  # which spares most calls the TOML parser
    layers = _ruff_layers(files, options)
    keys = [key for key in ("fix", "fix-only") if not options.has(f"--no-{key}")]
    return any((layer := _strongest(layers, key)) and layer.get(key) is True for key in keys)


def _read_ruff(selection: Selection, options: Options, section: str) -> None:
    layers = _ruff_layers(selection.files, options)
    if (layer := _strongest(layers, "exclude")) and not options.has("--exclude"):
        selection.skipped_names = []
        _exclude(selection, layer, "exclude")
    if (layer := _strongest(layers, "respect-gitignore")) and layer.get("respect-gitignore") is False:
        selection.honours_git = False
    if layer := _strongest([layer.section(section) for layer in layers], "exclude"):
        _exclude(selection, layer, "exclude")
    for layer in layers:
        _exclude(selection, layer, "extend-exclude")
        if patterns := layer.strings("include", "extend-include"):
            selection.inclusions.append(_relative_filter(layer.folder, patterns))


def _relative_filter(folder: str, patterns: list[str]) -> Callable[[str], bool]:
    matches, prefix = glob_filter(patterns), child(folder, "")
    return lambda path: matches(path.removeprefix(prefix))


def _read_black(selection: Selection, options: Options) -> None:
    """Its patterns are regular expressions, and an option replaces the setting of its name."""
    files = selection.files
    path = options.value("--config") or _nearest(files, "black", ("pyproject.toml",))
    settings = _read_toml(files, files.resolve(path), "black") if path else Settings(files.cwd, None)

    def searches(key: str) -> list[Callable[[str, str], bool]]:
        patterns = options.values(f"--{key}")[-1:] or settings.strings(key, key.replace("-", "_"))
        return [_black_search(settings.folder, pattern) for pattern in patterns]

    if searches("exclude"):
        selection.skipped_names = []
        selection.honours_git = False
    selection.exclusions += searches("exclude") + searches("extend-exclude") + searches("force-exclude")
    if searches("include"):
        includes = searches("include")[0]
        selection.inclusions.append(lambda path: includes(path, FILE))


def _black_search(root: str, pattern: str) -> Callable[[str, str], bool]:
    flags = re.VERBOSE if "\n" in pattern else re.NOFLAG
    regex = compile_safely(pattern, flags) if pattern else None

    def search(path: str, kind: str) -> bool:
        relative = path.removeprefix(root.rstrip("/"))
        return regex is not None and regex.search(f"{relative}/" if kind == FOLDER else relative) is not None

    return search


def _read_isort(selection: Selection, options: Options) -> None:
    path = _nearest(selection.files, "isort", ("pyproject.toml",))
    settings = _read_toml(selection.files, path, "isort") if path else Settings(selection.files.cwd, None)
    if settings.get("skip") is not None:
        selection.skipped_names = []
    selection.honours_git = settings.get("skip_gitignore") is True or options.has("--skip-gitignore", "--gitignore")
    _exclude(selection, settings, "skip", "extend_skip", "skip_glob", "extend_skip_glob")


def _read_biome(selection: Selection, options: Options) -> None:
    import json

    path = _nearest(selection.files, "biome", ("biome.json", "biome.jsonc"))
    if path is None or options.has("--config-path"):
        return
    text = selection.files.read(path) or ""
    selection.honours_git = re.search(r'"useIgnoreFile"\s*:\s*true', text) is not None
    try:
        listed = Settings(posixpath.dirname(path), json.loads(text)).section("files")
    except ValueError:
        return
    _exclude(selection, listed, "ignore")
    selection.exclusions.append(IgnoreList(listed.folder, _biome_exclusions(listed.strings("includes"))).skips)


def _biome_exclusions(includes: list[str]) -> list[str]:
    """The negated patterns at the end of the list, which no later one can take back."""
    exclusions = []
    for pattern in reversed(includes):
        if not pattern.startswith("!"):
            break
        exclusions += brace_choices("/" + pattern.lstrip("!").removeprefix("./"))
    return exclusions


def _read_swiftlint(selection: Selection, options: Options) -> None:
    import yaml

    path = selection.files.resolve(options.value("--config") or ".swiftlint.yml")
    try:
        settings = Settings(posixpath.dirname(path), yaml.safe_load(selection.files.read(path) or ""))
    except yaml.YAMLError:
        return
    patterns = [f"/{pattern.removeprefix('./')}" for pattern in settings.strings("excluded")]
    selection.exclusions.append(IgnoreList(settings.folder, patterns).skips)


# For a row's `settings`.
READERS: dict[str, Callable[[Selection, Options], None]] = {
    "ruff format": lambda selection, options: _read_ruff(selection, options, "format"),
    "ruff check": lambda selection, options: _read_ruff(selection, options, "lint"),
    "black": _read_black,
    "isort": _read_isort,
    "biome": _read_biome,
    "swiftlint": _read_swiftlint,
}
# For a row's `when_set`.
SWITCHES: dict[str, Callable[[Files, Options], bool]] = {"ruff fix": _ruff_fixes}
