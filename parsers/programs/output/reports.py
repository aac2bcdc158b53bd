"""stat and file, whose reports hold the paths that they were given."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.machine import FILE, FOLDER, LINK
from parsers.model.call import Call
from parsers.model.streams import lines_of
from parsers.model.world import UNDECIDED, Status
from parsers.programs.flavour import FlavouredSyntax, is_bsd
from parsers.programs.options import Options, Syntax
from parsers.programs.output.facts import Facts, facts_of, is_status_stale
from parsers.programs.output.printing import date_text
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_STAT = FlavouredSyntax(
    "-c|--format= --printf= -L|--dereference -f|--file-system -t|--terse", bsd="--like|-f= --time|-t="
)
_FILE = Syntax(
    "-C|--compile -m|--magic-file= -b|--brief -i|-I|--mime --mime-type --mime-encoding -L|--dereference "
    "-h|--no-dereference -N|--no-pad -F|--separator= -0|--print0 -f|--files-from= -e|--exclude= "
    "-k|--keep-going -z|--uncompress -s|--special-files -p|--preserve-date"
)
_UNDERSTOOD_BY_FILE = "-b -i --mime-type --mime-encoding -L -h -N -F -0 -f -k -z -s -p".split()
_NUMBERS = {
    "s": "st_size",
    "b": "st_blocks",
    "o": "st_blksize",
    "h": "st_nlink",
    "i": "st_ino",
    "u": "st_uid",
    "g": "st_gid",
    "X": "st_atime",
    "Y": "st_mtime",
    "Z": "st_ctime",
}
_MOMENTS = {"x": "st_atime_ns", "y": "st_mtime_ns", "z": "st_ctime_ns"}
# BSD's letters, each with GNU's for the same thing.
_BSD_LETTERS = dict(
    pair.split("=") for pair in "N=n SN=n z=s b=b k=o l=h i=i u=u g=g Su=U Sg=G a=X m=Y c=Z B=W".split()
)
_BSD_LETTERS |= {"Sp": "A", "Lp": "a", "OLp": "a", "A": "a", "%": "%"}
_KIND_NAMES = {FILE: "regular file", FOLDER: "directory", LINK: "symbolic link"}
_USUAL_STAT = (
    "  File: %n\n  Size: %s\tBlocks: %b IO Block: %o %F\nDevice: %d,%d\tInode: %i Links: %h\n"
    "Access: (%a/%A)  Uid: ( %u/ %U)   Gid: ( %g/ %G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n"
)
_TERSE_STAT = "%n %s %b %f %u %g %D %i %h %d %d %X %Y %Z %W %o\n"


def stat(call: Call) -> Status:
    options = _STAT.scan(call.arguments, is_bsd(call))

    def output() -> str | None:
        text = ""
        for facts in facts_of(call.files, options.operands, follows=options.has("-L")):
            report = _status_report(call, options, facts)
            if report is None:
                return None
            text += report
        return text

    call.print(output)
    return UNDECIDED


def _status_report(call: Call, options: Options, facts: Facts) -> str | None:
    if (template := options.value("--like")) is not None:
        ending = "" if options.has("-n") else "\n"
        return _filled(template + ending, r"[SOD]?[HLM]?", lambda letters: _bsd_field(facts, letters, options))
    if not options.has_only("-c", "--printf", "-L", "-t") or (is_bsd(call) and not options.has("-c", "--printf")):
        return None
    return _filled(_gnu_template(options), r"(?:\.\d*)?", lambda directive: _field(facts, directive))


def _gnu_template(options: Options) -> str:
    if (template := options.value("--printf")) is not None:
        return decode_escapes(template)
    if (template := options.value("-c")) is not None:
        return template + "\n"
    return _TERSE_STAT if options.has("-t") else _USUAL_STAT


def _filled(template: str, modifiers: str, field: Callable[[str], str | None]) -> str | None:
    """`modifiers` matches what may stand between a directive's width and its letter."""
    text = ""
    for plain, flags, width, letters in re.findall(rf"(?s)([^%]+)|%([-+#0 ]*)(\d{{0,3}})({modifiers}.)", template):
        value = plain or field(letters)
        if value is None:
            return None
        text += value.ljust(int(width or 0)) if "-" in flags else value.rjust(int(width or 0))
    return text


def _field(facts: Facts, letter: str) -> str | None:
    if re.fullmatch(r"\.\d*[WXYZ]", letter):  # seconds with their fraction
        return holes.DIGITS
    if letter in _NUMBERS:
        return facts.number(_NUMBERS[letter])
    if letter in _MOMENTS:
        return facts.moment(_MOMENTS[letter])
    fields: dict[str, Callable[[], str | None]] = {
        "%": lambda: "%",
        "n": lambda: facts.path,
        "N": lambda: _quoted_name(facts),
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


def _quoted_name(facts: Facts) -> str | None:
    names = [facts.path, facts.node.target] if facts.node.kind == LINK else [facts.path]
    if any("'" in name for name in names):
        return None
    return " -> ".join(f"'{name}'" for name in names)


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
    paths = [path for source in options.values("-f") for path in lines_of(call.input(source))] + options.operands
    if not options.has_only(*_UNDERSTOOD_BY_FILE) or (options.has("-f") and holes.open_hole("".join(paths))):
        return None
    ending = options.value("-F") or ":"
    if options.has("-0"):
        ending = "\0" + ending
    width = 0 if options.has("-N") else max(map(len, paths), default=0) + len(ending)
    is_stale = is_status_stale(call.files)
    lines = []
    for path in paths:
        description = _description(call, Facts(call.files, path, options.has("-L"), is_stale), options)
        lines.append(description if options.has("-b") else f"{(path + ending).ljust(width)} {description}")
    return lines


def _description(call: Call, facts: Facts, options: Options) -> str:
    if options.has("-i", "--mime-type"):
        return "inode/directory" if facts.node.kind == FOLDER else f"{facts.unknown_word()}/{facts.unknown_word()}"
    if options.has("--mime-encoding"):
        return facts.unknown_word()
    if facts.node.kind == FOLDER:
        return "directory"
    follows_by_default = is_bsd(call) or call.variable("POSIXLY_CORRECT") is not None
    if facts.node.kind == LINK and not follows_by_default and call.files.node(facts.path).exists:
        return f"symbolic link to {facts.node.target}"
    return facts.unknown_word()
