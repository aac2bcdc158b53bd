"""The names that ls prints. Its long formats are unknown output."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from stat import S_ISLNK

from parsers.machine import ABSENT, FOLDER
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.programs.options import Options, gnu
from parsers.programs.output.filters import optional
from parsers.programs.statuses import Statuses
from parsers.text import holes

_SORT_FIELDS = {"-t": "st_mtime_ns", "-S": "st_size"}
_OTHER_ORDERS = "-u -c -U -v -X --sort --group-directories-first".split()  # orders that are not worked out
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
    order = _Order(files, options)
    present = order.sorted([path for path in paths if files.node(path, False).kind != ABSENT], "")
    folders = [] if options.has("-d") else list(filter(files.is_folder, present))
    lines = [_shown(files, options, path, path) for path in present if path not in folders]
    for folder in folders:
        if lines:
            lines.append("")
        if len(paths) > 1:
            lines.append(f"{folder}:")
        lines += _names_in(files, options, order, folder)
    return lines if order.is_known or len(lines) < 2 else optional(lines)


class _Order:
    def __init__(self, files: Files, options: Options) -> None:
        self.is_known = not options.has(*_OTHER_ORDERS)
        self._files = files
        self._is_reversed = options.has("-r")
        self._field = _SORT_FIELDS.get(options.last_of(*_SORT_FIELDS))

    def sorted(self, names: list[str], folder: str) -> list[str]:
        names = sorted(names)
        if self._field and len(names) > 1:
            keys = self._keys(names, folder, self._field)
            self.is_known &= len(keys) == len(names)
            names.sort(key=lambda name: -keys.get(name, 0))
        return names[::-1] if self._is_reversed else names

    def _keys(self, names: list[str], folder: str, field: str) -> dict[str, int]:
        """A link has no key, since it may count with its own status or with its target's."""
        statuses = Statuses(self._files)
        found = {name: statuses.of(posixpath.join(folder, name), follow=False) for name in names}
        return {
            name: getattr(status, field) for name, status in found.items() if status and not S_ISLNK(status.st_mode)
        }


def _names_in(files: Files, options: Options, order: _Order, folder: str) -> Iterator[str]:
    entries = files.disk.entries(files.resolve(folder))
    names = [name for name in entries if not name.startswith(".") or options.has("-a", "-A")]
    for name in order.sorted([*names, ".", ".."] if options.has("-a") else names, folder):
        path = posixpath.join(folder, name)
        yield (holes.MAYBE if files.is_in_doubt(path) else "") + _shown(files, options, name, path)


def _shown(files: Files, options: Options, name: str, path: str) -> str:
    return f"{name}/" if options.has("-p") and files.node(path, follow=False).kind == FOLDER else name
