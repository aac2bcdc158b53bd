"""du, stat and file, whose reports hold the paths that they were given."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator

from parsers import limits
from parsers.machine import ABSENT, FILE, FOLDER, LINK
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.flavour import FlavouredSyntax, is_bsd
from parsers.programs.options import Options, Syntax, gnu
from parsers.programs.output.facts import Facts, is_status_stale
from parsers.programs.output.filters import optional
from parsers.programs.output.printing import date_text
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_DU = gnu(
    "-a|--all -s|--summarize -d|--max-depth= -c|--total -h|--human-readable -0|--null -b|--bytes -B|--block-size= "
    "-t|--threshold= --exclude= -I= -x|--one-file-system --apparent-size"
)
_DU_FILTERS = ("-t", "--exclude", "-I", "-x")  # with which any line may be absent
_STAT = FlavouredSyntax(
    "-c|--format= --printf= -L|--dereference -f|--file-system -t|--terse", bsd="--like|-f= --time|-t="
)
_FILE = Syntax(
    "-C|--compile -m|--magic-file= -b|--brief -i|-I|--mime --mime-type --mime-encoding -L|--dereference "
    "-h|--no-dereference -N|--no-pad -F|--separator= -0|--print0 -f|--files-from= -e|--exclude="
)
_NUMBERS = {"s": "st_size", "b": "st_blocks", "o": "st_blksize", "h": "st_nlink", "i": "st_ino", "u": "st_uid"}
_NUMBERS |= {"g": "st_gid", "X": "st_atime", "Y": "st_mtime", "Z": "st_ctime"}
_MOMENTS = {"x": "st_atime_ns", "y": "st_mtime_ns", "z": "st_ctime_ns"}
# BSD's letters, as GNU's for the same thing.
_BSD_LETTERS = {"N": "n", "SN": "n", "z": "s", "b": "b", "k": "o", "l": "h", "i": "i", "u": "u", "g": "g", "Su": "U"}
_BSD_LETTERS |= {
    "Sg": "G",
    "a": "X",
    "m": "Y",
    "c": "Z",
    "B": "W",
    "Sp": "A",
    "Lp": "a",
    "OLp": "a",
    "A": "a",
    "%": "%",
}
_KIND_NAMES = {FILE: "regular file", FOLDER: "directory", LINK: "symbolic link"}
_USUAL_STAT = (
    "  File: %n\n  Size: %s\tBlocks: %b IO Block: %o %F\nDevice: %d,%d\tInode: %i Links: %h\n"
    "Access: (%a/%A)  Uid: ( %u/ %U)   Gid: ( %g/ %G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n"
)
_TERSE_STAT = "%n %s %b %f %u %g %D %i %h %d %d %X %Y %Z %W %o\n"


def _facts_of(call: Call, paths: list[str], follows: bool) -> list[Facts]:
    """Of those that may be there."""
    is_stale = is_status_stale(call.files)
    facts = [Facts(call.files, path, follows, is_stale) for path in paths]
    return [entry for entry in facts if entry.node.kind != ABSENT or call.world.disk.is_disturbed]


def du(call: Call) -> Status:
    options = _DU.scan(call.arguments)
    call.print_lines(lambda: _usage(call, options), "\0" if options.has("-0") else "\n")
    return UNDECIDED


def _usage(call: Call, options: Options) -> list[str] | None:
    if not options.has_only(
        *_DU_FILTERS, "-a", "-s", "-d", "-c", "-h", "-0", "-b", "-k", "-m", "-B", "--apparent-size"
    ):
        return None
    usage = _Usage(call, options)
    lines = [line for facts in _facts_of(call, options.operands or ["."], False) for line in usage.lines(facts, 0)]
    if options.has("-c"):
        lines.append(f"{holes.DIGITS}\ttotal")
    return optional(lines) if options.has(*_DU_FILTERS) else lines


class _Usage:
    """A folder's size is left unknown, since it would take a walk."""

    def __init__(self, call: Call, options: Options) -> None:
        self.files = call.files
        self.options = options
        self.is_stale = is_status_stale(call.files)
        self.most_depth = 0 if options.has("-s") else options.number("-d")
        self.unit = 512 if is_bsd(call) and not options.has("-k") else 1024

    def lines(self, facts: Facts, depth: int) -> Iterator[str]:
        limits.NESTING.check(depth)
        if self.most_depth is None or depth < self.most_depth:
            yield from self._lines_below(facts, depth + 1)
        yield f"{self._size(facts)}\t{facts.path}"

    def _lines_below(self, folder: Facts, depth: int) -> Iterator[str]:
        if folder.node.is_unlisted or folder.node.kind not in (FILE, FOLDER, LINK):
            yield f"{holes.MAYBE}{holes.DIGITS}\t{posixpath.join(folder.path, holes.DEEP)}"
        if folder.node.kind != FOLDER:
            return
        for name, kind in self.files.disk.entries(self.files.resolve(folder.path)).items():
            if kind == FOLDER or self.options.has("-a"):
                yield from self.lines(Facts(self.files, posixpath.join(folder.path, name), False, self.is_stale), depth)

    def _size(self, facts: Facts) -> str:
        options, status = self.options, facts.status
        if not status or facts.node.kind == FOLDER or options.has("-m", "-B", "--apparent-size"):
            return facts.amount(None, options.has("-h"))
        if options.has("-b"):
            return facts.size(options.has("-h"))
        return facts.usage(options.has("-h"), self.unit)


def stat(call: Call) -> Status:
    options = _STAT.scan(call.arguments, is_bsd(call))

    def output() -> str | None:
        reports = [
            _status_report(call, options, facts) for facts in _facts_of(call, options.operands, options.has("-L"))
        ]
        return None if None in reports else "".join(filter(None, reports))

    call.print(output)
    return UNDECIDED


def _status_report(call: Call, options: Options, facts: Facts) -> str | None:
    if (template := options.value("--like")) is not None:
        ending = "" if options.has("-n") else "\n"
        return _filled(template + ending, r"[SOD]?[HLM]?", lambda letters: _bsd_field(facts, letters, options))
    if not options.has_only("-c", "--printf", "-L", "-t") or (is_bsd(call) and not options.has("-c", "--printf")):
        return None
    if (template := options.value("--printf")) is not None:
        template = decode_escapes(template)
    elif (template := options.value("-c")) is not None:
        template += "\n"
    else:
        template = _TERSE_STAT if options.has("-t") else _USUAL_STAT
    return _filled(template, "", lambda letter: _field(facts, letter))


def _filled(template: str, modifiers: str, field: Callable[[str], str | None]) -> str | None:
    text = ""
    for plain, flags, width, letters in re.findall(rf"(?s)([^%]+)|%([-+#0 ]*)(\d{{0,3}})({modifiers}.)", template):
        value = plain or field(letters)
        if value is None:
            return None
        text += value.ljust(int(width or 0)) if "-" in flags else value.rjust(int(width or 0))
    return text


def _field(facts: Facts, letter: str) -> str | None:
    if letter in _NUMBERS:
        return facts.number(_NUMBERS[letter])
    if letter in _MOMENTS:
        return facts.moment(_MOMENTS[letter])
    fields: dict[str, Callable[[], str | None]] = {
        "%": lambda: "%",
        "n": lambda: facts.path,
        "N": lambda: f"'{facts.path}'" if facts.node.kind != LINK and "'" not in facts.path else None,
        "F": lambda: _kind_name(facts),
        "a": facts.permissions,
        "A": facts.mode,
        "U": facts.owner,
        "G": facts.group,
        "w": lambda: date_text("%F %T.%N +%Y"),
        "D": facts.unknown_word,
        "f": facts.unknown_word,
        "d": lambda: holes.DIGITS,
        "W": lambda: holes.DIGITS,
    }
    return fields[letter]() if letter in fields else None


def _kind_name(facts: Facts) -> str | None:
    if facts.node.kind == FILE and facts.status and facts.status.st_size == 0:
        return "regular empty file"
    return _KIND_NAMES.get(facts.node.kind)


def _bsd_field(facts: Facts, letters: str, options: Options) -> str | None:
    if letters in ("n", "t"):
        return decode_escapes(f"\\{letters}")
    if letters in ("Sa", "Sm", "Sc", "SB"):
        return date_text(options.value("--time") or "%b %d %T %Y")
    return _field(facts, _BSD_LETTERS[letters]) if letters in _BSD_LETTERS else None


def file(call: Call) -> Status:
    options = _FILE.scan(call.arguments)
    if options.has("-C"):
        call.files.write(posixpath.basename(options.value("-m") or "magic") + ".mgc")
    else:
        call.print_lines(lambda: _descriptions(call, options))
    return UNDECIDED


def _descriptions(call: Call, options: Options) -> list[str] | None:
    if not options.has_only("-b", "-i", "--mime-type", "--mime-encoding", "-L", "-h", "-N", "-F", "-0"):
        return None
    ending = ("\0" if options.has("-0") else "") + (options.value("-F") or ":")
    width = 0 if options.has("-N") else max(map(len, options.operands), default=0) + len(ending)
    lines = []
    for path in options.operands:
        description = _description(Facts(call.files, path, options.has("-L"), is_status_stale(call.files)), options)
        lines.append(description if options.has("-b") else f"{(path + ending).ljust(width)} {description}")
    return lines


def _description(facts: Facts, options: Options) -> str:
    if options.has("-i", "--mime-type"):
        return "inode/directory" if facts.node.kind == FOLDER else f"{facts.unknown_word()}/{facts.unknown_word()}"
    if facts.node.kind == FOLDER and not options.has("--mime-encoding"):
        return "directory"
    return facts.unknown_word()
