"""fd, which finds files and may run a command on each."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from parsers.machine import FILE, FOLDER, LINK, UNSURE
from parsers.machine.ignore_files import IgnoreList
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs import anything_below, split_at, without_groups
from parsers.programs.options import Options, Syntax, note_unknown_option
from parsers.programs.output.lines import NOT_AS_IN_PYTHON
from parsers.programs.runners.each import run_each, with_path
from parsers.programs.walks import SearchIgnores, walk
from parsers.text import globbing, holes
from parsers.text.braces import brace_choices
from parsers.text.posix_regex import compile_safely

_FD = Syntax(
    "-e|--extension= -t|--type= -E|--exclude= -d|--max-depth= --min-depth= --exact-depth= -g|--glob --regex "
    "-F|--fixed-strings -p|--full-path -s|--case-sensitive -i|--ignore-case -H|--hidden --no-ignore|-I --no-ignore-vcs "
    "--no-ignore-parent --ignore-file= -u|--unrestricted -L|--follow -a|--absolute-path -0|--print0 "
    "-C|--base-directory= --search-path= --strip-cwd-prefix=? -l|--list-details --format= --and= --prune -S|--size= "
    "--changed-within|--changed-after|--newer= --changed-before|--older= -o|--owner= --max-results= -1 "
    "-q|--quiet -j|--threads= -c|--color= --batch-size= --show-errors --one-file-system --no-hidden --no-follow "
    "--maxdepth= --mindepth= --relative-path --hyperlink=?"
)
_STARTS_COMMAND = r"-([HIusigFalLp01]*)[xX]|--exec|--exec-batch"
_KINDS = {"f": FILE, "d": FOLDER, "l": LINK}


def fd(call: Call) -> Status:
    arguments, commands = _split_off_commands(call.arguments)
    readings = list(_FD.readings(arguments))
    options = readings[0]
    if any(spelling.startswith(("-x", "-X", "--exec")) for spelling in options.unknown):
        options.refuse_unknown(call.files)  # a command that is joined to its option
    if folder := options.value("-C"):
        call = call.child([call.path], folder)

    def paths() -> list[str]:
        if options.unknown:
            note_unknown_option(call.files, options.unknown[0])
            return anything_below(call.files, (start for reading in readings for start in _starts(reading)))
        return [path for start in _starts(options) for path in _Search(call, options, start).paths()]

    def filled(command: list[str]) -> Iterator[list[str]]:
        found = paths()
        call.world.note_listed(found)
        return (with_path(command, path) for path in found)

    for command in commands:
        run_each(call, command[0], partial(filled, command), command)
    if not commands:
        ending = "\0" if options.has("-0") else "\n"
        call.print_lines(lambda: None if options.has("-l", "--format") else paths(), ending)
    return UNDECIDED


def _split_off_commands(words: list[str]) -> tuple[list[str], list[list[str]]]:
    """fd's own arguments, and the commands that it runs."""
    arguments: list[str] = []
    commands = []
    while words and words[0] != "--":
        word, *words = words
        if starts := re.fullmatch(_STARTS_COMMAND, word):
            command, words = split_at(words, ";")
            commands.append(command)
            arguments += [f"-{letter}" for letter in starts[1] or ""]
        else:
            arguments.append(word)
    return arguments + words, list(filter(None, commands))


def _starts(options: Options) -> list[str]:
    return options.operands[1:] + options.values("--search-path") or [""]


class _Search:
    """The paths below one starting folder."""

    def __init__(self, call: Call, options: Options, start: str) -> None:
        self.files = call.files
        self.options = options
        self.folder = call.files.resolve(start or ".")
        self.start = self.folder if options.has("-a") else start
        self.regex = _regex(options)
        self.ignores = SearchIgnores(call.files, options, ".fdignore", self.folder)
        # Where a folder is named, versions differ on a glob with a slash, so it leaves nothing out.
        globs = [glob for value in options.values("-E") for glob in brace_choices(value)]
        self.excluded = IgnoreList(self.folder, [glob for glob in globs if not start or "/" not in glob.rstrip("/")])
        self.suffixes = tuple(f".{ending.lstrip('.').lower()}" for ending in options.values("-e"))
        kinds = [_KINDS.get(name[:1]) for name in options.values("-t")]
        self.kinds = [] if None in kinds else kinds  # a kind that is not modelled may be any

    def paths(self) -> Iterator[str]:
        """Yield each path as possibly absent: the order is not fixed, and rarer filters are not modelled."""
        if not holes.is_definite(self.folder) or self.files.disk.is_unlisted(self.folder):
            yield holes.MAYBE + posixpath.join(self.start, holes.DEEP)
            return
        for place, kind in walk(self.files, self.folder, self._skips):
            spelled = holes.MAYBE + posixpath.join(self.start, place[len(self.folder) :].lstrip("/"))
            if kind == LINK and self.options.has("-L"):
                kind = UNSURE
                if self.files.is_folder(place):
                    yield posixpath.join(spelled, holes.DEEP)
            if self._matches(place, kind):
                yield spelled

    def _depth_of(self, place: str) -> int:
        return place.count("/") - self.folder.rstrip("/").count("/")

    def _skips(self, place: str, kind: str) -> bool:
        options, deepest = self.options, self.options.number("-d", "--exact-depth")
        if self.excluded.skips(place, kind) or (deepest and self._depth_of(place) > deepest):
            return True
        ruling = self.ignores.ruling(place, kind)
        if ruling is not None:
            return ruling
        return posixpath.basename(place).startswith(".") and not options.has("-H", "-u")

    def _matches(self, place: str, kind: str) -> bool:
        if not holes.is_known(place):
            return True
        if self._depth_of(place) < (self.options.number("--min-depth", "--exact-depth") or 0):
            return False
        if self.kinds and kind not in (*self.kinds, UNSURE):
            return False
        if self.suffixes and holes.is_known("".join(self.suffixes)) and not place.lower().endswith(self.suffixes):
            return False
        subject = place if self.options.has("-p") else posixpath.basename(place)
        return self.regex is None or self.regex.search(subject) is not None


def _regex(options: Options) -> re.Pattern[str] | None:
    """None if any name may match."""
    pattern = "".join(options.operands[:1])
    case, letters = options.last_of("-i", "-s"), re.sub(r"\\.", "", pattern)
    flags = re.IGNORECASE if case == "-i" or (not case and letters == letters.lower()) else re.NOFLAG
    if options.has("-F"):
        return compile_safely(re.escape(pattern), flags)
    if options.last_of("-g", "--regex") != "-g":
        return None if re.search(NOT_AS_IN_PYTHON, pattern) else compile_safely(pattern, flags)
    if not pattern:
        return None
    choices = (globbing.to_regex(without_groups(choice.replace("**/", "*"))) for choice in brace_choices(pattern))
    return compile_safely(rf"\A(?:{'|'.join(choices)})\Z", flags)
