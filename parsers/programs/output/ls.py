"""The names that ls prints. Its long formats are unknown output."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from parsers.machine import ABSENT, FOLDER
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.programs.options import Options, gnu
from parsers.programs.output.filters import optional
from parsers.text import holes

_OTHER_ORDERS = "-t -S -u -c -U -v -X --sort --group-directories-first".split()  # which are not worked out
_LS = gnu(
    "-1 -a|--all -A|--almost-all -d|--directory -r|--reverse -p -N|--literal --color=? "
    "-t -S -u -c -U -v -X --sort= --group-directories-first"
)


def listing(call: Call) -> list[str] | None:
    files, options = call.files, _LS.scan(call.arguments)
    paths = options.operands or ["."]
    is_coloured = options.has("--color") and options.value("--color") not in ("auto", "never", "none")
    nodes = map(files.node, paths)
    is_unseen = any(node.is_unlisted or (node.exists is None and not node.is_expected) for node in nodes)
    if options.unknown or is_coloured or is_unseen:
        return None
    present = [path for path in sorted(paths, reverse=options.has("-r")) if files.node(path, False).kind != ABSENT]
    folders = [] if options.has("-d") else list(filter(files.is_folder, present))
    lines = [_shown(files, options, path, path) for path in present if path not in folders]
    for folder in folders:
        if lines:
            lines.append("")
        if len(paths) > 1:
            lines.append(f"{folder}:")
        lines += _names_in(files, options, folder)
    return optional(lines) if options.has(*_OTHER_ORDERS) and len(lines) > 1 else lines


def _names_in(files: Files, options: Options, folder: str) -> Iterator[str]:
    entries = files.disk.entries(files.resolve(folder))
    names = [name for name in entries if not name.startswith(".") or options.has("-a", "-A")]
    for name in sorted([*names, ".", ".."] if options.has("-a") else names, reverse=options.has("-r")):
        path = posixpath.join(folder, name)
        yield (holes.MAYBE if files.is_in_doubt(path) else "") + _shown(files, options, name, path)


def _shown(files: Files, options: Options, name: str, path: str) -> str:
    return f"{name}/" if options.has("-p") and files.node(path, follow=False).kind == FOLDER else name
