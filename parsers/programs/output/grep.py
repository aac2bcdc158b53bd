"""Which files grep reads: the system's, or the ugrep that Claude Code puts in its place."""

from __future__ import annotations

from collections.abc import Iterator

from parsers.machine import FOLDER
from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs.options import Options, gnu
from parsers.programs.output.searching import SHARED_OPTIONS, Search
from parsers.text import holes

_GREP = gnu(
    SHARED_OPTIONS + "-E|--extended-regexp -P|--perl-regexp --files-without-match|-L -r|--recursive "
    "-R|--dereference-recursive -Z|--null -z|--null-data -s|--no-messages -a|--text --include= --exclude= "
    "--exclude-dir= --color=? -d|--directories= -D|--devices= --binary --binary-files="
)
_VERSION_CONTROL = [".git", ".svn", ".hg", ".bzr", ".jj", ".sl"]


def grep(call: Call) -> Status:
    options = _GREP.scan(call.arguments)
    search = Search(call, options)
    recurses = options.has("-r", "-R") or options.value("-d") == "recurse"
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
    from parsers.programs.ignoring import glob_filter

    options = search.options
    is_included = glob_filter(options.values("--include") or ["*"])
    is_excluded = glob_filter(options.values("--exclude"))
    for operand in search.paths or [""]:
        for path in _files_at(search, operand, recurses, is_ugrep):
            if not holes.is_known(path) or (is_included(path) and not is_excluded(path)):
                yield path


def _files_at(search: Search, operand: str, recurses: bool, is_ugrep: bool) -> Iterator[str]:
    if not search.call.files.is_folder(operand or "."):
        yield operand
    elif recurses:
        spelled = "" if is_ugrep and operand == "." else operand  # ugrep prints no `./`
        yield from search.files_below(spelled, _walk(search, operand or ".", is_ugrep))


def _walk(search: Search, path: str, is_ugrep: bool) -> Iterator[tuple[str, str]]:
    from parsers.programs.ignoring import NestedIgnoreFiles, glob_filter, walk_unignored

    world, options, folder = search.call.world, search.options, search.call.files.resolve(path)
    skipped_folders = options.values("--exclude-dir")
    if is_ugrep:
        skipped_folders += _VERSION_CONTROL
    is_skipped_folder = glob_filter(skipped_folders)
    ignore_files = NestedIgnoreFiles(world, folder) if is_ugrep and not options.has("--no-ignore-files") else None

    def skips(place: str, kind: str) -> bool:
        if kind == FOLDER and is_skipped_folder(place):
            return True
        return ignore_files is not None and ignore_files.skips(place, kind)

    return walk_unignored(world, folder, skips, honours_git=False)
