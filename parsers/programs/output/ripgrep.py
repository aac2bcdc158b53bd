"""Which files ripgrep reads."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from parsers.machine import FILE
from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs.options import Options, Syntax
from parsers.programs.output.searching import SHARED_OPTIONS, Search

_RIPGREP = Syntax(
    SHARED_OPTIONS + "-g|--glob= --iglob= -t|--type= -T|--type-not= -0|--null -S|--smart-case --hidden|-. "
    "--replace|-r= -d|--max-depth= -j|--threads= -M|--max-columns= --encoding|-E= --color= --sort= --pre= --type-add= "
    "--max-filesize= --follow|-L"
)
_TYPES = {
    "css": ["css", "scss"],
    "go": ["go"],
    "js": ["js", "jsx", "mjs", "cjs", "vue"],
    "json": ["json"],
    "markdown": ["md", "markdown", "mdx"],
    "md": ["md", "markdown", "mdx"],
    "py": ["py", "pyi"],
    "rust": ["rs"],
    "toml": ["toml"],
    "ts": ["ts", "tsx", "mts", "cts"],
    "yaml": ["yaml", "yml"],
}


def ripgrep(call: Call) -> Status:
    options = _RIPGREP.scan(call.arguments)
    search = Search(call, options)
    search.is_ordered = False
    if not all(name in _TYPES for name in options.values("-t")):
        search.is_understood = False
    for program in options.values("--pre"):
        call.opaque(program)
    return search.finish(_candidates(search) if search.paths or search.lists_files else None)


def _candidates(search: Search) -> Iterator[str]:
    for operand in search.paths or [""]:
        if search.call.files.is_folder(operand or "."):
            yield from search.files_below(operand, _walk(search, operand or "."))
        else:
            yield operand


def _walk(search: Search, path: str) -> Iterator[tuple[str, str]]:
    from parsers.programs.ignoring import glob_filter, walk_unignored

    call, options, folder = search.call, search.options, search.call.files.resolve(path)
    globs = _globs(options)
    wanted = [glob for glob in globs if not glob.startswith("!")]
    is_included = glob_filter(wanted)
    is_excluded = glob_filter([glob[1:] for glob in globs if glob.startswith("!")])
    depth = options.number("-d")

    def skips(place: str, kind: str) -> bool:
        relative = posixpath.relpath(place, call.cwd)
        is_too_deep = depth is not None and place.count("/") > folder.count("/") + depth
        if is_too_deep or is_excluded(relative):
            return True
        if wanted and kind == FILE:
            return not is_included(relative)
        return posixpath.basename(place).startswith(".") and not options.has("--hidden", "-u")

    return walk_unignored(call.world, folder, skips, honours_git=not options.has("--no-ignore", "-u"))


def _globs(options: Options) -> list[str]:
    globs = options.values("-g") + [_in_any_case(glob) for glob in options.values("--iglob")]
    globs += [f"!*.{suffix}" for name in options.values("-T") for suffix in _TYPES.get(name, ())]
    types = options.values("-t")
    if all(name in _TYPES for name in types):
        globs += [f"*.{suffix}" for name in types for suffix in _TYPES[name]]
    return globs


def _in_any_case(glob: str) -> str:
    if "[" in glob:
        return "*"
    return re.sub(r"[A-Za-z]", lambda letter: f"[{letter[0].lower()}{letter[0].upper()}]", glob)
