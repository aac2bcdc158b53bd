"""What ls prints."""

from __future__ import annotations

import posixpath

from parsers import limits
from parsers.machine import ABSENT, FILE, FOLDER, LINK
from parsers.model.call import Call
from parsers.programs.flavour import is_bsd
from parsers.programs.options import gnu
from parsers.programs.output.facts import TIME_STYLES, Facts, is_status_stale
from parsers.programs.output.filters import optional
from parsers.text import holes

_LS = gnu(
    "-a|--all -A|--almost-all -d|--directory -r|--reverse -h|--human-readable -n|--numeric-uid-gid -i|--inode "
    "-R|--recursive -F|--classify --color=? -s|--size --time-style= --full-time --time= --sort= --si "
    "-G|--no-group -L|--dereference -N|--literal -k|--kibibytes --group-directories-first"
)
# With these, the order of the lines is not worked out.
_OTHER_ORDERS = "-u -c -U -v -X --sort --group-directories-first".split()
_ORDER_FIELDS = {"-t": "st_mtime_ns", "-S": "st_size"}
_UNDERSTOOD = "-t -S -1 -a -A -d -r -l -n -h -i -R -p -F -s -g -o -G -L -N -k --color --time-style --full-time".split()
_TIME_FIELDS = {"-u": "st_atime", "-c": "st_ctime"}

# An entry's name as it is printed, and the path that leads to it.
Item = tuple[str, str]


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
        self.is_long = options.has("-l", "-n", "-g", "-o", "--full-time")
        self.is_bsd = is_bsd(call)
        self.is_stale = is_status_stale(call.files)
        self.is_ordered = not options.has(*_OTHER_ORDERS)
        self.block = 512 if self.is_bsd and not options.has("-k") else 1024
        self.time_style = options.value("--time-style") or call.variable("TIME_STYLE")
        if options.has("--full-time"):
            self.time_style = "full-iso"
        is_restyled = self.is_long and self.time_style not in (None, "", *TIME_STYLES)
        is_coloured = options.has("--color") and options.value("--color") not in ("auto", "never", "none")
        if not options.has_only(*_UNDERSTOOD, *_OTHER_ORDERS) or is_restyled or is_coloured:
            raise _Unknown

    def lines(self) -> list[str]:
        options, paths = self.options, self.options.operands or ["."]
        for node in map(self.files.node, paths):
            if node.is_unlisted or (node.exists is None and not node.is_expected):
                raise _Unknown
        present = [path for path in paths if self.files.node(path, follow=False).kind != ABSENT]
        present = [path for _, path in self._sorted([(path, path) for path in present])]
        folders = [path for path in present if self._is_opened(path)]
        lines = self._rows([(path, path) for path in present if path not in folders])
        for folder in folders:
            self._add_folder(lines, folder, has_heading=len(paths) > 1 or options.has("-R"))
        return lines if self.is_ordered or len(lines) < 2 else optional(lines)

    def _sorted(self, items: list[Item]) -> list[Item]:
        items = sorted(items)
        if field := _ORDER_FIELDS.get(self.options.last_of(*_ORDER_FIELDS)):
            facts = {path: self._facts(path) for _, path in items}
            if all(map(_has_sure_place, facts.values())):
                items.sort(key=lambda item: -getattr(facts[item[1]].status, field))
            else:
                self.is_ordered = False
        return items[::-1] if self.options.has("-r") else items

    def _is_opened(self, path: str) -> bool:
        follows = self.options.has("-L") or not (self.is_long or self.options.has("-F"))
        return not self.options.has("-d") and self.files.node(path, follows).kind == FOLDER

    def _add_folder(self, lines: list[str], folder: str, has_heading: bool, above: tuple[str, ...] = ()) -> None:
        """`above` are the places of the folders on the way to it. A link back to one is not entered."""
        options, place = self.options, self.files.resolve(folder)
        if place in above:
            return
        limits.NESTING.check(folder.count("/"))
        if self.files.node(folder).is_unlisted:
            raise _Unknown
        kinds = self.files.disk.entries(place)
        names = [name for name in kinds if not name.startswith(".") or options.has("-a", "-A")]
        if options.has("-a"):
            names += [".", ".."]
        items = self._sorted([(name, posixpath.join(folder, name)) for name in names])
        if lines:
            lines.append("")
        if has_heading:
            lines.append(f"{folder}:")
        if self.is_long or options.has("-s"):
            lines.append(f"total {self._total(items)}")
        for (_, path), row in zip(items, self._rows(items), strict=True):
            lines.append(holes.MAYBE + row if self.files.is_in_doubt(path) else row)
        for name, path in items:
            if options.has("-R") and name in kinds and self.files.node(path, options.has("-L")).kind == FOLDER:
                self._add_folder(lines, path, has_heading, (*above, place))

    def _facts(self, path: str) -> Facts:
        return Facts(self.files, path, follows=self.options.has("-L"), is_stale=self.is_stale)

    def _total(self, items: list[Item]) -> str:
        statuses = [self._facts(path).status for _, path in items]
        size = sum(status.st_blocks * 512 for status in statuses if status) if all(statuses) else None
        is_for_people = self.options.has("-h") and not self.is_bsd
        return self._facts(".").amount(size, is_for_people, self.block)

    def _rows(self, items: list[Item]) -> list[str]:
        if not self.is_long and not self.options.has("-i", "-s", "-p", "-F"):
            return [name for name, _ in items]
        facts = [self._facts(path) for _, path in items]
        columns = []
        if self.options.has("-i"):
            columns.append(_to_the_right([entry.number("st_ino") for entry in facts]))
        if self.options.has("-s"):
            columns.append(_to_the_right([entry.usage(self.options.has("-h"), self.block) for entry in facts]))
        if self.is_long:
            columns += self._long_columns(facts)
        columns.append([self._shown(name, entry) for (name, _), entry in zip(items, facts, strict=True)])
        return [" ".join(cells) for cells in zip(*columns, strict=True)]

    def _long_columns(self, facts: list[Facts]) -> list[list[str]]:
        gap = " " if self.is_bsd else ""
        options = self.options
        columns = [
            [entry.mode() + gap for entry in facts],
            _to_the_right([entry.number("st_nlink") for entry in facts]),
        ]
        if not options.has("-g"):
            owners = [entry.number("st_uid") if options.has("-n") else entry.owner() for entry in facts]
            columns.append(_to_the_left([owner + gap for owner in owners]))
        hides_group = options.has("-o") or (options.has("-G") and not self.is_bsd)  # BSD's `-G` is for colours
        if not hides_group:
            groups = [entry.number("st_gid") if options.has("-n") else entry.group() for entry in facts]
            columns.append(_to_the_left([group + gap for group in groups]))
        columns.append(_to_the_right([entry.size(options.has("-h")) for entry in facts]))
        time_field = _TIME_FIELDS.get(options.last_of(*_TIME_FIELDS), "st_mtime")
        columns.append([entry.date(self.time_style, time_field) for entry in facts])
        return columns

    def _shown(self, name: str, facts: Facts) -> str:
        if self.is_long and facts.node.kind == LINK:
            return f"{name} -> {facts.node.target}"
        return name + self._mark(facts)

    def _mark(self, facts: Facts) -> str:
        if facts.node.kind == FOLDER and self.options.has("-p", "-F"):
            return "/"
        if not self.options.has("-F"):
            return ""
        if facts.node.kind == LINK:
            return "@"
        is_executable = facts.node.kind == FILE and facts.status and facts.status.st_mode & 0o111
        return "*" if is_executable else ""


def _has_sure_place(facts: Facts) -> bool:
    """In an order by time or size. A link may count with its own status or with its target's."""
    return facts.status is not None and not facts.has_new_times and facts.node.kind != LINK


def _to_the_right(cells: list[str]) -> list[str]:
    width = _width(cells)
    return [cell.rjust(width) for cell in cells]


def _to_the_left(cells: list[str]) -> list[str]:
    width = _width(cells)
    return [cell.ljust(width) for cell in cells]


def _width(cells: list[str]) -> int:
    return max(map(len, cells), default=0) if holes.is_known("".join(cells)) else 0
