"""What grep and ripgrep print, once it is known which files they read."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial

from parsers.machine import FILE, LINK, UNSURE
from parsers.model.answers import Answer, negated
from parsers.model.call import Call
from parsers.model.streams import lines_of
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.programs.options import Options
from parsers.programs.output.filters import map_lines
from parsers.programs.output.lines import LONGEST_LINE, search, with_numbers
from parsers.text import holes

SHARED_OPTIONS = (
    "-e|--regexp= -f|--file= -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= "
    "-i|--ignore-case -v|--invert-match -w|--word-regexp -x|--line-regexp -F|--fixed-strings -q|--quiet "
    "-l|--files-with-matches "
)
# With any other option, the lines that are printed are not simply those that match.
_UNDERSTOOD = """
    -e -f -n -H -h -i -v -w -x -F -E -P -q -l -r -R -Z -0 -s -S -I -g -t --include --exclude --exclude-dir --files
    --hidden --color --files-without-match --no-ignore --sort
    """.split()
_KEPT = "kept"  # an empty group in the place of Perl's `\K`, where the printed part of a match starts
_ONLY_MATCHING = ("-o", "-e", "-E", "-P", "-F", "-i", "-w")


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
        self.is_ordered = True  # whether it reads the files in the order of a walk
        self.skips_binary = False

    def finish(self, candidates: Iterable[str] | None) -> Status:
        """`candidates` is None when it reads standard input."""
        call, options = self.call, self.options
        source = self.paths[0] if self.paths else "-"

        def is_one_input() -> bool:
            return candidates is None or (len(self.paths) == 1 and call.files.node(source).kind == FILE)

        def matching_lines() -> list[str]:
            shows_names = options.has("-H") or not (is_one_input() or options.has("-h"))
            return list(self._printed(candidates or [source], shows_names))

        if options.has("-q"):
            call.print("")
            is_readable = self.is_understood and is_one_input()
            return _status(self._has_match(source, self._regex())) if is_readable else UNDECIDED
        if self.lists_files and candidates is not None:
            call.print_lines(partial(self._listed, candidates), "\0" if options.has("-Z", "-0") else "\n")
        elif options.has("-c", "--count") and is_one_input() and not options.has("-H"):
            call.print(holes.DIGITS + "\n")
        elif options.has("-o") and is_one_input() and options.has_only(*_ONLY_MATCHING):
            call.print_lines(partial(self._matched_parts, source))
        elif self.is_understood:
            call.print_lines(matching_lines)
        return UNDECIDED

    def files_below(self, path: str, walk: Iterable[tuple[str, str]]) -> Iterator[str]:
        """As it spells them. `path` is "" for the working folder, where none is named."""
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
        if not compiled or None in compiled or options.has("-U", "--multiline", "-z"):
            return None
        choices = "|".join(regex.pattern for regex in compiled if regex)
        if options.has("-x"):
            choices = f"^(?:{choices})$"
        elif options.has("-w"):
            choices = rf"(?<!\w)(?:{choices})(?!\w)"
        ignores_case = options.has("-i") or (options.has("-S") and "".join(patterns).islower())
        try:
            return re.compile(choices, re.IGNORECASE if ignores_case else re.NOFLAG)
        except re.error:
            return None

    def _compiled(self, pattern: str) -> re.Pattern[str] | None:
        from parsers.text.posix_regex import compile_posix, compile_safely

        options, name = self.options, self.call.name
        if options.has("-F") or name == "fgrep":
            return compile_safely(re.escape(pattern))
        if options.has("-P") or name == "rg":
            return compile_safely(pattern.replace("\\K", f"(?P<{_KEPT}>)", 1))
        return compile_posix(pattern, is_extended=options.has("-E") or name == "egrep")

    def _selected_lines(self, text: str, regex: re.Pattern[str] | None) -> Iterator[tuple[int, str, bool]]:
        """Each with its number, and whether it surely is."""
        inverts = self.options.has("-v")
        for number, line in enumerate(lines_of(text), start=1):
            plain = line.removeprefix(holes.MAYBE)
            answer = search(regex, plain)
            if inverts:
                answer = negated(answer)
            if answer is not False:
                yield number, plain, answer is True and plain == line

    def _printed(self, paths: Iterable[str], shows_names: bool) -> Iterator[str]:
        regex, shows_numbers = self._regex(), self.options.has("-n")
        for path in paths:
            for number, line, is_sure in self._selected_lines(self._text_of(path), regex):
                if shows_numbers:
                    line = f"{number}:{line}"
                if shows_names:
                    line = f"{path}:{line}"
                yield line if is_sure else holes.MAYBE + line

    def _text_of(self, path: str) -> str:
        text = self.call.input(path)
        return "" if self.skips_binary and path != "-" and "\0" in text[:1024] else text

    def _has_match(self, path: str, regex: re.Pattern[str] | None) -> Answer:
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
        return negated(answer) if self.options.has("--files-without-match") else answer

    def _matched_parts(self, source: str) -> list[str] | None:
        regex = self._regex()
        if regex is None:
            return None

        def parts(line: str) -> list[str] | None:
            samples = with_numbers(line, regex.pattern)
            if samples is None or not holes.is_known(samples[0]) or len(line) > LONGEST_LINE:
                return None
            first, *others = (_parts_of(regex, sample) for sample in samples)
            return first if all(other == first for other in others) else None

        text = self.call.input(source)
        # A blank cannot be in a number, so the first try sees each line whose only holes are numbers.
        exact = map_lines(text, parts, " ")
        return map_lines(text, parts, "") if exact is None else exact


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
