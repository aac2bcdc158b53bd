"""Which files ripgrep reads."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator

from parsers.machine import FOLDER, LINK
from parsers.model.answers import Answer
from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs.options import Options, Syntax
from parsers.programs.output.search import SHARED_OPTIONS, Search, run_search
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.machine.ignore_files import IgnoreList

_RIPGREP = Syntax(
    SHARED_OPTIONS
    + "-g|--glob= --iglob= --glob-case-insensitive -t|--type= -T|--type-not= --type-add= -0|--null -s|--case-sensitive "
    "-S|--smart-case --hidden|-. --replace|-r= -d|--max-depth|--maxdepth= -j|--threads= -M|--max-columns= "
    "--encoding|-E= --color= --colors= --sort= --sortr= --sort-files --pre= --pre-glob= --max-filesize= --follow|-L "
    "--files --files-without-match --count-matches --json -u|--unrestricted --no-ignore --no-ignore-vcs "
    "--no-ignore-dot --no-ignore-parent --no-ignore-exclude --no-ignore-global --no-ignore-files --ignore-file= "
    "--no-fixed-strings -P|--pcre2 --engine= --auto-hybrid-regex --multiline|-U --multiline-dotall --crlf "
    "--no-unicode --search-zip|-z --binary --no-filename|-I -N|--no-line-number --column --heading --no-heading "
    "--vimgrep -p|--pretty --trim --passthru --max-columns-preview --context-separator= --no-messages "
    "--no-ignore-messages --no-config --mmap --no-mmap --one-file-system --no-hidden --no-follow --block-buffered "
    "--dfa-size-limit= --regex-size-limit= --type-clear= --stats --field-match-separator= --field-context-separator= "
    "--include-zero --no-text --no-binary --no-multiline --no-pcre2 --no-column "
    "--no-trim --no-stats --stop-on-nonmatch"
)
# The names that each type stands for in some version. The first is in every version.
_TYPES = {
    "c": "*.[chH] *.[chH].in *.cats",
    "css": "*.css *.scss",
    "go": "*.go",
    "html": "*.html *.htm *.ejs",
    "java": "*.java *.jsp *.jspx *.properties",
    "js": "*.js *.jsx *.mjs *.cjs *.vue",
    "json": "*.json *.sarif composer.lock",
    "md": "*.md *.markdown *.mdown *.mdwn *.mdx *.mkd *.mkdn",
    "py": "*.py *.pyi",
    "rust": "*.rs",
    "sql": "*.sql *.psql",
    "swift": "*.swift",
    "toml": "*.toml Cargo.lock",
    "ts": "*.ts *.tsx *.mts *.cts",
    "txt": "*.txt",
    "yaml": "*.yaml *.yml",
}
_TYPES |= {"markdown": _TYPES["md"], "python": _TYPES["py"], "typescript": _TYPES["ts"]}


def ripgrep(call: Call) -> Status:
    return run_search(call, _RIPGREP, _configured_arguments(call) + call.arguments, _run)


def _configured_arguments(call: Call) -> list[str]:
    path = call.variable("RIPGREP_CONFIG_PATH")
    if not path or "--no-config" in call.arguments:
        return []
    lines = (line.strip() for line in (call.files.read(path) or "").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _run(search: Search) -> Status:
    call, options = search.call, search.options
    search.is_ordered = False
    case, letters = options.last_of("-i", "-s", "-S"), re.sub(r"\\.", "", "".join(search.patterns))
    search.ignores_case = case == "-i" or (case == "-S" and letters == letters.lower())
    has_known_globs = holes.is_known("".join(options.values("-g")))
    search.is_understood &= has_known_globs and all(name in _TYPES for name in options.values("-t"))
    for program in options.values("--pre"):
        call.opaque(program)
    reads_input = not search.paths and not search.lists_files and 0 in call.descriptors
    return search.finish(None if reads_input else _candidates(search))


def _candidates(search: Search) -> Iterator[str]:
    for operand in search.paths or [""]:
        if search.call.files.is_folder(operand or "."):
            yield from search.files_below(operand, _walk(search, operand))
        else:
            yield operand


def _walk(search: Search, operand: str) -> Iterator[tuple[str, str]]:
    """A glob decides first, then the ignore files, then the types. A hidden entry needs one of them to let it in."""
    from parsers.programs.walks import SearchIgnores, walk

    files, options = search.call.files, search.options
    folder, depth = files.resolve(operand or "."), options.number("-d")
    ignores, is_of_its_types = SearchIgnores(files, options, ".rgignore", folder), _type_filter(options)
    globs = _globs(options)
    needs_glob = any(line.startswith("!") for patterns in globs for line in patterns.lines)
    shows_hidden = options.has("--hidden") or sum(name == "-u" for name, _ in options.found) > 1

    def skips(place: str, kind: str) -> bool:
        if depth is not None and place.count("/") > folder.rstrip("/").count("/") + depth:
            return True
        if not holes.is_known(place):
            return False
        if kind == LINK and files.is_folder(place):
            kind = FOLDER
        spelled = posixpath.join(operand, place[len(folder) :].lstrip("/"))
        for patterns in globs:
            ruling = patterns.relative_ruling(spelled.removeprefix("./").removeprefix(f"{files.cwd}/"), kind == FOLDER)
            if ruling is not None:
                return ruling
        name, ruling = posixpath.basename(place), ignores.ruling(place, kind)
        is_wanted = None if kind == FOLDER else not needs_glob and is_of_its_types(name)
        if ruling or is_wanted is False:
            return True
        return name.startswith(".") and not (shows_hidden or ruling is False or is_wanted)

    return walk(files, folder, skips)


def _globs(options: Options) -> list[IgnoreList]:
    """The globs as lists of what to ignore, the strongest first. An unknown glob may let anything in."""
    from parsers.machine.ignore_files import IgnoreList
    from parsers.text.braces import brace_choices

    def as_list(globs: list[str], ignores_case: bool) -> IgnoreList:
        choices = [choice for glob in globs for choice in (brace_choices(glob) if holes.is_known(glob) else ["*"])]
        return IgnoreList("", [glob[1:] if glob.startswith("!") else f"!{glob}" for glob in choices], ignores_case)

    return [
        as_list(options.values("--iglob"), ignores_case=True),
        as_list(options.values("-g"), ignores_case=options.has("--glob-case-insensitive")),
    ]


def _type_filter(options: Options) -> Callable[[str], Answer]:
    """Whether a file's name may be of a wanted type. None if no type is asked for, and the name is of no other."""
    from parsers.programs.walks import name_filter

    wanted = options.values("-t")
    is_listed = all(name in _TYPES for name in wanted) and not options.has("--type-add", "--type-clear")
    is_wanted = name_filter([glob for name in wanted for glob in _TYPES[name].split()] if is_listed else ["*"])
    is_unwanted = name_filter(_TYPES[name].split()[0] for name in options.values("-T") if name in _TYPES)
    if wanted:
        return lambda name: bool(is_wanted(name))
    return lambda name: False if is_listed and is_unwanted(name) else None
