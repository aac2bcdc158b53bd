"""Which files grep reads: the system's, or the ugrep that Claude Code puts in its place."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from parsers.machine import FOLDER
from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs.options import DIGIT_OPTIONS, Options, gnu
from parsers.programs.output.search import SHARED_OPTIONS, Search, run_search
from parsers.text import holes

_GREP = gnu(
    SHARED_OPTIONS
    + DIGIT_OPTIONS
    + "-E|--extended-regexp -P|--perl-regexp -G|--basic-regexp --files-without-match|-L -r|--recursive "
    "-R|--dereference-recursive -Z|--null --null-data|-z -s|--no-messages --no-filename|-h -i|-y|--ignore-case "
    "--no-ignore-case -q|--quiet|--silent --include= --exclude= --exclude-from= --exclude-dir= --color|--colour=? "
    "-d|--directories= -D|--devices= --binary|-U --binary-files= -I -T|--initial-tab --label= --group-separator= "
    "--no-group-separator --no-ignore-files"
)
_VERSION_CONTROL = [".git", ".svn", ".hg", ".bzr", ".jj", ".sl"]


def grep(call: Call) -> Status:
    return run_search(call, _GREP, call.arguments, _run)


def _run(search: Search) -> Status:
    call, options = search.call, search.options
    search.ignores_case = options.last_of("-i", "--no-ignore-case") == "-i"
    recurses = options.has("-r", "-R") or any(value.startswith("rec") for value in options.values("-d"))
    is_ugrep = recurses and _is_ugrep(call, options)
    search.is_ordered = not is_ugrep
    search.skips_binary = (is_ugrep or options.has("-I")) and not options.has("-a", "--binary-files")
    if not search.paths and not recurses:
        return search.finish(None)
    return search.finish(_candidates(search, recurses, is_ugrep))


def _is_ugrep(call: Call, options: Options) -> bool:
    """The client's function hands a call to the system's grep if any word looks like `-z`, `-Z` or `--null`."""
    clusters = [word for word in call.arguments if word.startswith("-") and not word.startswith("--")]
    is_handed_on = options.has("-Z", "-z") or any("z" in word.lower() for word in clusters)
    return call.is_bundled and not is_handed_on


def _candidates(search: Search, recurses: bool, is_ugrep: bool) -> Iterator[str]:
    is_wanted = _file_filter(search.options)
    for operand in search.paths or [""]:
        for path in _files_at(search, operand, recurses, is_ugrep):
            if not holes.is_known(path) or is_wanted(path):
                yield path


def _file_filter(options: Options) -> Callable[[str], bool]:
    """The last option that matches decides. Where none does, a file is read unless the first is `--include`."""
    from parsers.programs.walks import name_filter

    given = [(name, glob) for name, glob in options.found if name in ("--include", "--exclude") and glob]
    # Programs differ on a glob with a slash. Such a glob, or an unknown one, may let any file in and keeps none out.
    globs = [
        (name == "--include", name_filter([glob.rpartition("/")[2] or "*"] if holes.is_known(glob) else ["*"]))
        for name, glob in reversed(given)
        if name == "--include" or (holes.is_known(glob) and "/" not in glob)
    ]
    otherwise = not given or given[0][0] == "--exclude" or options.has("--exclude-from")
    return lambda path: next((includes for includes, matches in globs if matches(path.rpartition("/")[2])), otherwise)


def _files_at(search: Search, operand: str, recurses: bool, is_ugrep: bool) -> Iterator[str]:
    if not search.call.files.is_folder(operand or "."):
        yield operand
    elif recurses:
        spelled = "" if is_ugrep and operand == "." else operand  # ugrep prints no `./`
        yield from search.files_below(spelled, _walk(search, operand or ".", is_ugrep))


def _walk(search: Search, path: str, is_ugrep: bool) -> Iterator[tuple[str, str]]:
    from parsers.machine.ignore_files import GITIGNORE, ruling_of
    from parsers.programs.walks import ignore_files, name_filter, walk

    files, options = search.call.files, search.options
    folder, ignored = files.resolve(path), ignore_files(files)
    globs = [glob.rstrip("/") for glob in options.values("--exclude-dir")]
    is_skipped_name = name_filter(globs + _VERSION_CONTROL if is_ugrep else globs)
    reads_ignore_files = is_ugrep and not options.has("--no-ignore-files")

    def skips(place: str, kind: str) -> bool:
        above, _, name = place.rpartition("/")
        if kind == FOLDER and is_skipped_name(name):
            return True
        return reads_ignore_files and bool(ruling_of(ignored.named(GITIGNORE, above, folder), place, kind == FOLDER))

    return walk(files, folder, skips)
