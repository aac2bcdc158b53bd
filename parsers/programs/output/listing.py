"""The names that ls prints. Its long formats are unknown output."""

from __future__ import annotations

import posixpath

from parsers import limits
from parsers.machine import ABSENT, FOLDER, LINK
from parsers.model.call import Call
from parsers.programs.options import gnu
from parsers.programs.output.filters import optional
from parsers.text import holes

_OTHER_ORDERS = "-S -u -c -U -v -X --sort --group-directories-first".split()  # which are not worked out
_LS = gnu(
    "-1 -a|--all -A|--almost-all -d|--directory -r|--reverse -R|--recursive -t -p -N|--literal --color=? "
    "-S -u -c -U -v -X --sort= --group-directories-first"
)


class _Unknown(Exception):
    """The output cannot be worked out."""


def listing(call: Call) -> list[str] | None:
    try:
        return _Listing(call).lines()
    except _Unknown:
        return None


class _Listing:
    def __init__(self, call: Call) -> None:
        self.files = call.files
        self.options = options = _LS.scan(call.arguments)
        self.is_ordered = not options.has(*_OTHER_ORDERS)
        if options.unknown or (options.has("--color") and options.value("--color") not in ("auto", "never", "none")):
            raise _Unknown

    def lines(self) -> list[str]:
        options, paths = self.options, self.options.operands or ["."]
        for node in map(self.files.node, paths):
            if node.is_unlisted or (node.exists is None and not node.is_expected):
                raise _Unknown
        present = self._sorted("", [path for path in paths if self.files.node(path, follow=False).kind != ABSENT])
        folders = [] if options.has("-d") else list(filter(self.files.is_folder, present))
        lines = [self._shown(path, path) for path in present if path not in folders]
        for folder in folders:
            self._add_folder(lines, folder, has_heading=len(paths) > 1 or options.has("-R"))
        return lines if self.is_ordered or len(lines) < 2 else optional(lines)

    def _sorted(self, folder: str, names: list[str]) -> list[str]:
        names = sorted(names)
        if self.options.has("-t"):
            names.sort(key=lambda name: -self._modification_time(posixpath.join(folder, name)))
        return names[::-1] if self.options.has("-r") else names

    def _modification_time(self, path: str) -> int:
        """The simulated disk keeps no times, so after any change the order is not known."""
        world, node = self.files.world, self.files.node(path, follow=False)
        status = world.machine.status(node.source)
        if status is None or node.kind == LINK or world.disk.is_disturbed or world.written:
            self.is_ordered = False
        return status.st_mtime_ns if status else 0

    def _add_folder(self, lines: list[str], folder: str, has_heading: bool) -> None:
        options = self.options
        limits.NESTING.check(folder.count("/"))
        if self.files.node(folder).is_unlisted:
            raise _Unknown
        kinds = self.files.disk.entries(self.files.resolve(folder))
        names = [name for name in kinds if not name.startswith(".") or options.has("-a", "-A")]
        names = self._sorted(folder, [*names, ".", ".."] if options.has("-a") else names)
        if lines:
            lines.append("")
        if has_heading:
            lines.append(f"{folder}:")
        for name in names:
            path = posixpath.join(folder, name)
            lines.append((holes.MAYBE if self.files.is_in_doubt(path) else "") + self._shown(name, path))
        for name in names:
            if options.has("-R") and kinds.get(name) == FOLDER:
                self._add_folder(lines, posixpath.join(folder, name), has_heading)

    def _shown(self, name: str, path: str) -> str:
        return f"{name}/" if self.options.has("-p") and self.files.node(path, follow=False).kind == FOLDER else name
