"""What du prints."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from parsers import limits
from parsers.machine import FILE, FOLDER, LINK
from parsers.model.call import Call
from parsers.model.streams import lines_of
from parsers.model.world import UNDECIDED, Status
from parsers.programs.flavour import is_bsd
from parsers.programs.options import Options, gnu
from parsers.programs.output.facts import Facts, facts_of, is_status_stale
from parsers.programs.output.filters import optional
from parsers.text import holes

_DU = gnu(
    "-a|--all -s|--summarize -d|--max-depth= -c|--total -h|--human-readable -0|--null -b|--bytes -B|--block-size= "
    "-t|--threshold= --exclude= -I= -x|--one-file-system --apparent-size -L|--dereference -H|-D|--dereference-args "
    "-P|--no-dereference -S|--separate-dirs -l|--count-links --inodes --si --time=? --time-style= --files0-from="
)
_FILTERS = ("-t", "--exclude", "-I", "-x", "-L")  # with which any line may be absent
_OTHER_MEASURES = ("-m", "-g", "-B", "-A", "--apparent-size", "--inodes", "--si")
_UNDERSTOOD = "-a -s -d -c -h -0 -b -k -H -P -S -l --time --files0-from".split()


def du(call: Call) -> Status:
    options = _DU.scan(call.arguments)
    call.print_lines(lambda: _report(call, options), "\0" if options.has("-0") else "\n")
    return UNDECIDED


def _report(call: Call, options: Options) -> list[str] | None:
    if not options.has_only(*_UNDERSTOOD, *_FILTERS, *_OTHER_MEASURES):
        return None
    paths = options.operands or ["."]
    if source := options.value("--files0-from"):
        paths = lines_of(call.input(source), "\0")
        if holes.open_hole("".join(paths)):
            return None
    usage = _Usage(call, options)
    lines: list[str] = []
    for facts in facts_of(call.files, paths, follows=options.has("-L", "-H")):
        lines += usage.lines(facts, above=())
    if options.has("-c"):
        lines.append(usage.line(holes.DIGITS, "total"))
    return optional(lines) if options.has(*_FILTERS) else lines


class _Usage:
    """A folder's size is left unknown, since it would take a walk."""

    def __init__(self, call: Call, options: Options) -> None:
        self.files = call.files
        self.options = options
        self.is_stale = is_status_stale(call.files)
        self.most_depth = 0 if options.has("-s") else options.number("-d")
        self.unit = 512 if is_bsd(call) and not options.has("-k") else 1024

    def line(self, size: str, path: str) -> str:
        if self.options.has("--time"):
            day, hour = self.files.world.fresh_name(), f"{holes.DIGITS}:{holes.DIGITS}"
            return f"{size}\t{day} {hour}\t{path}"
        return f"{size}\t{path}"

    def lines(self, facts: Facts, above: tuple[str, ...]) -> Iterator[str]:
        """`above` are the places of the folders on the way to it."""
        limits.NESTING.check(len(above))
        if self.most_depth is None or len(above) < self.most_depth:
            yield from self._lines_below(facts, above)
        yield self.line(self._size(facts), facts.path)

    def _lines_below(self, folder: Facts, above: tuple[str, ...]) -> Iterator[str]:
        if folder.node.is_unlisted or folder.node.kind not in (FILE, FOLDER, LINK):
            yield holes.MAYBE + self.line(holes.DIGITS, posixpath.join(folder.path, holes.DEEP))
        if folder.node.kind != FOLDER:
            return
        follows, place = self.options.has("-L"), self.files.resolve(folder.path)
        above = (*above, place)
        for name, kind in self.files.disk.entries(place).items():
            path = posixpath.join(folder.path, name)
            if follows and kind == LINK and self.files.resolve(path) in above:
                continue  # du leaves a loop out
            is_folder = kind == FOLDER or (follows and self.files.is_folder(path))
            if is_folder or self.options.has("-a"):
                yield from self.lines(Facts(self.files, path, follows, self.is_stale), above)

    def _size(self, facts: Facts) -> str:
        options = self.options
        is_for_people = options.has("-h", "--si")
        if not facts.status or facts.node.kind == FOLDER or options.has(*_OTHER_MEASURES):
            return facts.amount(None, is_for_people)
        if options.has("-b"):
            return facts.size(is_for_people)
        return facts.usage(is_for_people, self.unit)
