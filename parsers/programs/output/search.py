"""What grep and ripgrep print, once it is known which files they read."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from parsers.machine import FILE, LINK, UNSURE
from parsers.model import as_optional_lines, lines_of
from parsers.model.answers import Answer, negated
from parsers.model.call import Call
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.programs import anything_below
from parsers.programs.options import Options, Syntax, note_unknown_option
from parsers.programs.output.lines import LONGEST_LINE, NOT_AS_IN_PYTHON, search
from parsers.text import holes

SHARED_OPTIONS = (
    "-e|--regexp= -f|--file= -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= "
    "-i|--ignore-case -v|--invert-match -w|--word-regexp -x|--line-regexp -F|--fixed-strings -q|--quiet "
    "-l|--files-with-matches -n|--line-number -H|--with-filename -c|--count -o|--only-matching -b|--byte-offset "
    "-a|--text --line-buffered "
)
# With any other option, no file or line is sure to be printed.
_UNDERSTOOD = """
    -e -f -n -H -i -v -w -x -F -E -P -G -q -l -r -R -Z -0 -s -S -I -g -t --include --exclude --exclude-dir --files
    --hidden --color --files-without-match --no-ignore --sort --no-filename --line-buffered
    """.split()
# Options after which what is matched is not the lines of the file as they stand.
_OTHER_TEXT = "--null-data --search-zip --pre --encoding --crlf --no-unicode".split()
# Options after which the output is not the matching lines after their names and numbers.
_OTHER_LINES = """
    -o -A -B -C -9 --replace --json --passthru --heading --pretty --trim --max-columns --stats --label --initial-tab
    --multiline --null --field-match-separator
    """.split()
_MODES = ("-l", "--files", "--files-without-match", "-c", "--count-matches", "--json")
_UTF_16_MARKS = ("\udcff\udcfe", "\udcfe\udcff")
_KEPT = "kept"  # an empty group in the place of Perl's `\K`, where the printed part of a match starts
_ONLY_MATCHING = ("-o", "-e", "-E", "-P", "-F", "-i", "-w")


def run_search(call: Call, syntax: Syntax, arguments: list[str], run: Callable[[Search], Status]) -> Status:
    """After an unknown option a search may list any file below its roots, and its other output is unknown."""
    searches = [Search(call, options) for options in syntax.readings(arguments)]
    if not searches[0].options.unknown:
        return run(searches[0])

    def output() -> list[str] | None:
        note_unknown_option(call.files, searches[0].options.unknown[0])
        if not searches[0].lists_files or searches[0].has_several_modes:
            return None
        return anything_below(call.files, [root for search in searches for root in search.paths or [""]])

    call.print_lines(output, searches[0].ending)
    return UNDECIDED


class Search:
    def __init__(self, call: Call, options: Options) -> None:
        self.call = call
        self.options = options
        if options.has("-e", "-f", "--files"):
            self.patterns = options.values("-e")
            self.paths = options.operands
        else:
            self.patterns = options.operands[:1]
            self.paths = options.operands[1:]
        for path in options.values("-f"):
            self.patterns += lines_of(call.input(path))
        self.is_understood = all(name in _UNDERSTOOD for name, _ in options.found)
        self.lists_files = options.has("-l", "--files", "--files-without-match")
        self.has_several_modes = sum(map(options.has, _MODES)) > 1  # versions differ on which of them counts
        self.ending = "\0" if options.has("--null") else "\n"  # of each name in a list of files
        self.ignores_case = False
        self.is_ordered = True  # whether the program reads the files in the order of a walk
        self.skips_binary = False

    def finish(self, candidates: Iterable[str] | None) -> Status:
        """Say what is printed. `candidates` is None when the program reads standard input."""
        call, options = self.call, self.options
        source = self.paths[0] if self.paths else "-"

        def is_one_input() -> bool:
            return candidates is None or (len(self.paths) == 1 and call.files.node(source).kind == FILE)

        def matching_lines() -> list[str]:
            shows_names = options.has("-H", "--vimgrep") or not (is_one_input() or options.has("--no-filename"))
            return list(self._printed(candidates or [source], shows_names))

        if options.has("-q"):
            call.print("")
            is_readable = self.is_understood and is_one_input()
            return _status(self._has_match(source, self._regex())) if is_readable else UNDECIDED
        if self.has_several_modes:
            return UNDECIDED
        if self.lists_files and candidates is not None:
            call.print_lines(partial(self._listed, candidates), self.ending)
        elif options.has("-c") and is_one_input() and not options.has("-H"):
            call.print(holes.DIGITS + "\n")
        elif options.has("-c", "--count-matches") and candidates is not None and not options.has("--no-filename"):
            call.print_lines(partial(self._counts, candidates))
        elif options.has("-o") and is_one_input() and options.has_only(*_ONLY_MATCHING):
            call.print_lines(partial(self._matched_parts, source))
        elif not (self.lists_files or options.has(*_MODES, *_OTHER_LINES, *_OTHER_TEXT)):
            call.print_lines(matching_lines)
        return UNDECIDED

    def files_below(self, path: str, walk: Iterable[tuple[str, str]]) -> Iterator[str]:
        """Yield the files of a walk as the program spells them. `path` is "" for the working folder."""
        files = self.call.files
        folder = files.resolve(path or ".")
        if not holes.is_definite(folder) or files.disk.node(folder).is_unlisted:
            yield posixpath.join(path, holes.DEEP)
            return
        for place, kind in walk:
            spelled = posixpath.join(path, place[len(folder) :].lstrip("/"))
            if kind in (FILE, UNSURE):
                yield spelled
            elif kind == LINK and self.options.has("-R", "--follow"):
                yield posixpath.join(spelled, holes.DEEP) if files.is_folder(spelled) else spelled

    def _regex(self) -> re.Pattern[str] | None:
        options = self.options
        patterns = [line for pattern in self.patterns for line in pattern.split("\n")]
        compiled = [self._compiled(pattern) for pattern in patterns]
        if not compiled or None in compiled or options.has(*_OTHER_TEXT):
            return None
        choices = "|".join(regex.pattern for regex in compiled if regex)
        if options.has("-x") and options.has("-w"):
            return None  # programs differ on which of them counts
        if options.has("-x"):
            choices = f"^(?:{choices})$"
        elif options.has("-w"):
            choices = rf"(?<!\w)(?:{choices})(?!\w)"
        flags = re.MULTILINE | (re.IGNORECASE if self.ignores_case else re.NOFLAG)
        try:
            return re.compile(choices, (flags | re.DOTALL) if options.has("--multiline-dotall") else flags)
        except re.error:
            return None

    def _compiled(self, pattern: str) -> re.Pattern[str] | None:
        from parsers.text.posix_regex import compile_posix, compile_safely

        options, name = self.options, self.call.name
        if options.last_of("-F", "--no-fixed-strings") == "-F" or name == "fgrep":
            return compile_safely(re.escape(pattern))
        if name == "rg" and re.search(NOT_AS_IN_PYTHON, pattern):
            return None
        if options.has("-P") or name == "rg":
            return compile_safely(pattern.replace("\\K", f"(?P<{_KEPT}>)", 1))
        return compile_posix(pattern, is_extended=options.has("-E") or name == "egrep")

    def _selected_lines(self, text: str, regex: re.Pattern[str] | None) -> Iterator[tuple[int, str, bool]]:
        """Yield each line that may be selected, with its number and whether that is sure."""
        inverts = self.options.has("-v")
        for number, line in enumerate(lines_of(text), start=1):
            plain = line.removeprefix(holes.MAYBE)
            answer = search(regex, plain)
            if inverts:
                answer = negated(answer)
            if answer is not False:
                yield number, plain, answer is True and plain == line

    def _printed(self, paths: Iterable[str], shows_names: bool) -> Iterator[str]:
        regex, options = self._regex(), self.options
        shows_column = options.has("--column", "--vimgrep")
        shows_numbers = options.last_of("-n", "-N") == "-n" or (shows_column and not options.has("-N"))
        offsets = f"{holes.DIGITS}:" * (shows_column + options.has("-b"))
        for path in paths:
            for number, line, is_sure in self._selected_lines(self._text_of(path), regex):
                line = offsets + line
                if shows_numbers:
                    line = f"{number}:{line}"
                if shows_names:
                    line = f"{path}:{line}"
                yield line if is_sure and self.is_understood else holes.MAYBE + line

    def _counts(self, candidates: Iterable[str]) -> list[str]:
        """grep counts in every file, and ripgrep in those with a match."""
        shows_all = self.call.name != "rg" or self.options.has("--include-zero")
        paths = map(holes.assume_present, candidates if shows_all else self._listed(candidates))
        return [f"{holes.MAYBE}{path}:{holes.DIGITS}" for path in paths]

    def _text_of(self, path: str) -> str:
        text = self.call.input(path)
        if text.startswith(_UTF_16_MARKS):  # ripgrep and ugrep decode UTF-16
            return self.call.unknown_output()
        if "\0" not in text or self.options.has("-a"):
            return text
        if self.skips_binary and path != "-" and "\0" in text[:1024]:
            return ""
        return as_optional_lines(text.replace("\0", "\n")) + "\n" + text  # in a binary file, a NUL may end a line

    def _has_match(self, path: str, regex: re.Pattern[str] | None) -> Answer:
        if self.options.has("--multiline"):
            return None if self.options.has("-v") else search(regex, self._text_of(path))
        answer: Answer = False
        for _, _, is_sure in self._selected_lines(self._text_of(path), regex):
            if is_sure:
                return True
            answer = None
        return answer

    def _listed(self, candidates: Iterable[str]) -> list[str]:
        regex = self._regex()
        answers = {path: self._is_listed(path, regex) for path in candidates}
        found = [path for path, answer in answers.items() if answer is not False]
        is_exact = self.is_understood and (self.is_ordered or len(found) == 1)
        return [path if is_exact and answers[path] else holes.MAYBE + path for path in found]

    def _is_listed(self, path: str, regex: re.Pattern[str] | None) -> Answer:
        if self.options.has("--files"):
            return True
        answer = self._has_match(path, regex)
        if not self.options.has("--files-without-match"):
            return answer
        # Options such as `-m 0` take matches away, and so does a binary file.
        return negated(answer) if self.is_understood and "\0" not in self._text_of(path) else None

    def _matched_parts(self, source: str) -> list[str] | None:
        from parsers.programs.output.filters import map_lines

        regex = self._regex()
        if regex is None:
            return None

        def parts(line: str) -> list[str] | None:
            return _parts_of(regex, line) if holes.is_known(line) and len(line) <= LONGEST_LINE else None

        return map_lines(self.call.input(source), parts, "")


def _parts_of(regex: re.Pattern[str], line: str) -> list[str]:
    parts = []
    for match in regex.finditer(line):
        start = match.start() if match.groupdict().get(_KEPT) is None else match.start(_KEPT)
        if start < match.end():
            parts.append(line[start : match.end()])
    return parts


def _status(has_match: Answer) -> Status:
    if has_match is None:
        return UNDECIDED
    return OK if has_match else FAILED
