"""grep and ripgrep, as sources of file lists and as filters."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial

from parsers.machine import FILE, LINK
from parsers.model.call import Call
from parsers.model.streams import lines_of
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.programs.options import Options, Syntax, gnu
from parsers.programs.output.filters import map_lines
from parsers.text import holes

_SHARED = (
    "-e|--regexp= -f|--file= -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= "
    "-i|--ignore-case -v|--invert-match -w|--word-regexp -x|--line-regexp -F|--fixed-strings -q|--quiet "
    "-l|--files-with-matches "
)
_GREP = gnu(
    _SHARED
    + "-E|--extended-regexp -P|--perl-regexp -L|--files-without-match -r|--recursive -R|--dereference-recursive "
    "-Z|--null -s|--no-messages --include= --exclude= --exclude-dir= --color=? -d|--directories= -D|--devices="
)
_RIPGREP = Syntax(
    _SHARED + "-g|--glob= --iglob= -t|--type= -T|--type-not= -0|--null -S|--smart-case --hidden|-. -r|--replace= "
    "-d|--max-depth= -j|--threads= -M|--max-columns= -E|--encoding= --color= --sort= --pre= --type-add= --max-filesize="
)
# With any other option, the lines that are printed are not simply those that match.
_UNDERSTOOD = set(
    "-e -n -H -h -i -v -w -x -F -E -P -q -l -L -r -R -Z -0 -s -S -I -g -t --include --exclude --exclude-dir".split()
)
_UNDERSTOOD |= {"--files", "--hidden", "--color", "--files-without-match", "--no-ignore", "--sort", "-f"}
_ONLY_MATCHING = {"-o", "-e", "-E", "-P", "-F", "-i", "-w"}
_TYPES = {"py": "py,pyi", "js": "js,jsx,mjs,cjs,vue", "ts": "ts,tsx,mts,cts", "rust": "rs", "go": "go", "json": "json"}
_TYPES |= {
    "md": "md,markdown,mdx",
    "markdown": "md,markdown,mdx",
    "yaml": "yaml,yml",
    "toml": "toml",
    "css": "css,scss",
}


class _Search:
    def __init__(self, call: Call, options: Options) -> None:
        self.call = call
        self.options = options
        takes_pattern = not options.has("-e", "-f", "--files")
        self.patterns = options.operands[:1] if takes_pattern else options.values("-e")
        self.patterns += [line for path in options.values("-f") for line in lines_of(call.input(path))]
        self.paths = options.operands[takes_pattern:]
        self.is_understood = all(name in _UNDERSTOOD for name, _ in options.found)

    def regex(self) -> re.Pattern[str] | None:
        from parsers.text.posix_regex import compile_posix, compile_safely

        options, name = self.options, self.call.name
        patterns = [line for pattern in self.patterns for line in pattern.split("\n")]
        if options.has("-F") or name == "fgrep":
            compiled = [compile_safely(re.escape(pattern)) for pattern in patterns]
        elif options.has("-P") or name == "rg":
            compiled = [compile_safely(pattern) for pattern in patterns]
        else:
            compiled = [compile_posix(pattern, options.has("-E") or name == "egrep") for pattern in patterns]
        if not compiled or not all(compiled) or options.has("-U", "--multiline", "-z"):
            return None
        frame = "^(?:%s)$" if options.has("-x") else r"(?<!\w)(?:%s)(?!\w)" if options.has("-w") else "%s"
        ignores_case = options.has("-i") or (options.has("-S") and "".join(patterns).islower())
        try:
            return re.compile(frame % "|".join(c.pattern for c in compiled if c), re.IGNORECASE if ignores_case else 0)
        except re.error:
            return None

    def matching_lines(self, text: str, regex: re.Pattern[str] | None) -> Iterator[str]:
        inverts = self.options.has("-v")
        for line in lines_of(text):
            plain = line.removeprefix(holes.MAYBE)
            if regex is None or not holes.is_known(plain) or len(plain) > 10_000:
                yield holes.MAYBE + plain
            elif bool(regex.search(plain)) != inverts:
                yield line

    def printed(self, paths: Iterable[str], shows_names: bool) -> Iterator[str]:
        regex = self.regex()
        for path in paths:
            lead = f"{path}:" * shows_names
            for number, line in enumerate(lines_of(self.call.input(path)), start=1):
                for found in self.matching_lines(line + "\n", regex):
                    mark = holes.MAYBE * found.startswith(holes.MAYBE)
                    yield mark + lead + f"{number}:" * self.options.has("-n") + found.removeprefix(holes.MAYBE)

    def has_match(self, path: str, regex: re.Pattern[str] | None) -> bool | None:
        answer: bool | None = False
        for line in self.matching_lines(self.call.input(path), regex):
            if not line.startswith(holes.MAYBE):
                return True
            answer = None
        return answer

    def listed(self, candidates: Iterable[str], is_ordered: bool) -> list[str]:
        options, regex = self.options, self.regex()
        wanted = not options.has("-L" if self.call.name != "rg" else "--files-without-match", "--files-without-match")
        found = []
        for path in candidates:
            answer = wanted if options.has("--files") else self.has_match(path, regex)
            if answer is None or answer == wanted:
                found.append((path, answer is not None and self.is_understood))
        return [path if is_sure and (is_ordered or len(found) == 1) else holes.MAYBE + path for path, is_sure in found]

    def finish(self, candidates: Iterable[str] | None, lists_files: bool, is_ordered: bool) -> Status:
        """`candidates` is None when it reads standard input."""
        call, options = self.call, self.options
        is_one_input = candidates is None or (len(self.paths) == 1 and call.files.node(self.paths[0]).kind == FILE)
        source = self.paths[0] if self.paths else "-"
        if options.has("-q"):
            call.print("")
            answer = self.has_match(source, self.regex()) if is_one_input and self.is_understood else None
            return UNDECIDED if answer is None else OK if answer else FAILED
        if lists_files and candidates is not None:
            call.print_lines(lambda: self.listed(candidates, is_ordered), "\0" if options.has("-Z", "-0") else "\n")
        elif options.has("-c", "--count") and is_one_input and not options.has("-H"):
            call.print(holes.DIGITS + "\n")
        elif options.has("-o") and is_one_input and all(name in _ONLY_MATCHING for name, _ in options.found):
            regex = self.regex()
            call.print_lines(lambda: regex and map_lines(call.input(source), partial(_matches, regex), ""))
        elif self.is_understood:
            shows_names = options.has("-H") or not (is_one_input or options.has("-h"))
            call.print_lines(lambda: list(self.printed(candidates or [source], shows_names)))
        return UNDECIDED

    def files_below(self, path: str, walk: Iterable[tuple[str, str]]) -> Iterator[str]:
        folder = self.call.files.resolve(path or ".")
        if not holes.is_definite(folder) or self.call.files.disk.node(folder).is_unlisted:
            yield posixpath.join(path, holes.DEEP)
            return
        for place, kind in walk:
            spelled = posixpath.join(path, place[len(folder) :].lstrip("/"))
            if kind == FILE:
                yield spelled
            elif self.options.has("-R", "--follow") and kind == LINK:
                yield posixpath.join(spelled, holes.DEEP) if self.call.files.is_folder(spelled) else spelled


def _matches(regex: re.Pattern[str], line: str) -> list[str] | None:
    return (
        [match[0] for match in regex.finditer(line) if match[0]]
        if holes.is_known(line) and len(line) < 10_000
        else None
    )


def grep(call: Call) -> Status:
    search = _Search(call, options := _GREP.scan(call.arguments))
    recurses = options.has("-r", "-R")

    def candidates() -> Iterator[str]:
        from parsers.programs.ignoring import glob_filter

        included, excluded, skipped = (
            glob_filter(options.values(o)) for o in ("--include", "--exclude", "--exclude-dir")
        )
        for path in search.paths or [""]:
            found: Iterable[str] = [path]
            if call.files.is_folder(path or "."):
                walk = call.files.disk.walk(call.files.resolve(path or "."), lambda folder: not skipped(folder))
                found = search.files_below(path, walk) if recurses else []
            for file in found:
                if not holes.is_known(file) or (
                    (included(file) or not options.has("--include")) and not excluded(file)
                ):
                    yield file

    return search.finish(candidates() if search.paths or recurses else None, options.has("-l", "-L"), is_ordered=True)


def ripgrep(call: Call) -> Status:
    search = _Search(call, options := _RIPGREP.scan(call.arguments))
    for program in options.values("--pre"):
        call.opaque(program)

    def candidates() -> Iterator[str]:
        from parsers.programs.ignoring import glob_filter, walk_unignored

        globs, types = options.values("-g"), options.values("-t")
        globs += [
            re.sub(r"[A-Za-z]", lambda m: f"[{m[0].lower()}{m[0].upper()}]", g) if "[" not in g else "*"
            for g in options.values("--iglob")
        ]
        globs += [f"!*.{{{_TYPES[name]}}}" for name in options.values("-T") if name in _TYPES]
        wanted = [glob for glob in globs if not glob.startswith("!")]
        if types and all(name in _TYPES for name in types):
            wanted += [f"*.{{{_TYPES[name]},{name}}}" for name in types]
        search.is_understood &= all(name in _TYPES for name in types)
        included, excluded = glob_filter(wanted), glob_filter([glob[1:] for glob in globs if glob.startswith("!")])

        def skips(place: str, kind: str) -> bool:
            relative = posixpath.relpath(place, call.cwd)
            if wanted and kind == FILE:
                return excluded(relative) or not included(relative)
            return excluded(relative) or ("/." in place[place.rfind("/") :] and not options.has("--hidden", "-u"))

        for path in search.paths or [""]:
            walk = walk_unignored(
                call.world, call.files.resolve(path or "."), skips, not options.has("--no-ignore", "-u")
            )
            if (depth := options.number("-d")) is not None:
                deepest = call.files.resolve(path or ".").count("/") + depth
                walk = iter([entry for entry in walk if entry[0].count("/") <= deepest])
            yield from search.files_below(path, walk) if call.files.is_folder(path or ".") else [path]

    lists_files = options.has("-l", "--files", "--files-without-match")
    return search.finish(candidates() if search.paths or lists_files else None, lists_files, is_ordered=False)
