"""gzip and its kin, which turn one file into another beside it."""

from __future__ import annotations

from functools import partial

from parsers.machine import FILE
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import gnu

_SYNTAX = (
    "-c|--stdout|--to-stdout -d|--decompress|--uncompress -k|--keep -t|--test -l|--list -r|--recursive "
    "-S|--suffix= -T|--threads= -o|--output= -p|--processes= -D= --rm --output-dir-flat= "
)
_OPTIONS, _BROTLI_OPTIONS = gnu(_SYNTAX), gnu(_SYNTAX + "-q|--quality= -w|--lgwin=")
_SUFFIXES = {"gzip": ".gz", "pigz": ".gz", "bzip2": ".bz2", "xz": ".xz", "lzma": ".lzma", "zstd": ".zst", "lz4": ".lz4"}
_SUFFIXES["brotli"] = ".br"
_TAR_SUFFIXES = (".tgz", ".tbz", ".tbz2", ".txz", ".tzst")


def compress(call: Call) -> Status:
    name, files = call.name.replace("un", ""), call.files
    options = (_BROTLI_OPTIONS if name == "brotli" else _OPTIONS).scan(call.arguments)
    if options.has("-c", "-t", "-l"):
        return UNDECIDED
    expands, suffix = "un" in call.name or options.has("-d"), options.value("-S") or _SUFFIXES[name]
    keeps = options.has("-k") or (name in ("zstd", "lz4", "brotli") and not options.has("--rm"))
    paths, output = [path for path in options.operands if path != "-"], options.value("-o")
    if name == "lz4" and len(paths) == 2 and not options.has("-m"):
        output = paths.pop()
    files.write_if_named(output)
    for folder in [path for path in paths if options.has("-r") and files.is_folder(path)]:
        below = (path for path, kind in files.disk.walk(files.resolve(folder)) if kind == FILE)
        paths += [path for path in below if path.endswith(suffix) == expands]
    for path in paths:
        if files.is_folder(path):
            continue
        if expands and path.endswith(_TAR_SUFFIXES):
            result = path.rpartition(".")[0] + ".tar"
        else:
            result = path.removesuffix(suffix) if expands else path + suffix
        if folder := options.value("--output-dir-flat") or "":
            result = f"{folder}/{result.rpartition('/')[2]}"
        if not output:
            files.replace(result)
        if not keeps:
            # It leaves links, and files that it cannot convert.
            call.world.may_fail(partial(files.remove, path if result != path else path + suffix))
    return UNDECIDED
