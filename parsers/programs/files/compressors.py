"""gzip and its kin, which turn one file into another beside it."""

from __future__ import annotations

import posixpath
from functools import partial

from parsers.machine import FILE
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import DIGIT_OPTIONS, Options, gnu

# Options that change the name of the result in another way, such as `gunzip -N` and `xz -F`, are not modelled.
_SYNTAX = DIGIT_OPTIONS + (
    "-c|--stdout|--to-stdout -d|--decompress|--uncompress -k|--keep -t|--test -l|--list -r|--recursive -S|--suffix= "
    "-T|--threads= -o|--output= -p|--processes= -D= --rm --output-dir-flat= -f|--force -q|--quiet -v|--verbose "
    "-n|--no-name --fast=? --best --rsyncable -e|--extreme -s|--small -m -C|--check= -M|--memlimit= --block-size= "
    "--ultra --long=? --adapt --single-thread --no-progress --no-check --synchronous --no-sparse --single-stream "
    "--ignore-check --no-adjust --no-warn|-Q --memlimit-compress= --memlimit-decompress= --lzma2=? --x86=? --no-dictID "
    "--exclude-compressed --size-hint= --stream-size= --patch-from= --progress --no-copy-stat --content-size "
    "--no-frame-crc"
)
_OPTIONS = gnu(_SYNTAX)
_BROTLI_OPTIONS = gnu(_SYNTAX + " -q|--quality= -w|--lgwin= --rm|-j -Z")
_SUFFIXES = {
    "gzip": ".gz",
    "pigz": ".gz",
    "bzip2": ".bz2",
    "xz": ".xz",
    "lzma": ".lzma",
    "zstd": ".zst",
    "lz4": ".lz4",
    "brotli": ".br",
}
_KEEP_THEIR_INPUT = ("zstd", "lz4", "brotli")
_TAR_SUFFIXES = (".tgz", ".tbz", ".tbz2", ".txz", ".tzst")


def compress(call: Call) -> Status:
    name = call.name.replace("un", "")
    options = (_BROTLI_OPTIONS if name == "brotli" else _OPTIONS).scan(call.arguments)
    if not options.has("-t", "-l", "-c") and (options.operands or options.has("-o") or options.unknown):
        options.refuse_unknown(call.files)
        _convert(call, name, options)
    elif options.unknown:
        call.opaque()
    return UNDECIDED


def _convert(call: Call, name: str, options: Options) -> None:
    """`name` is that of the program which compresses, also where the call expands."""
    files = call.files
    expands = "un" in call.name or options.has("-d")
    suffix = options.value("-S") or _SUFFIXES[name]
    keeps_input = options.has("-k") or (name in _KEEP_THEIR_INPUT and not options.has("--rm"))
    paths, output = _inputs_and_output(name, options)
    files.write_if_named(output)
    if options.has("-r"):
        paths += [path for path in _files_below(files, paths) if path.endswith(suffix) == expands]
    for path in paths:
        if files.is_folder(path):
            continue
        result = _expanded(path, suffix) if expands else path + suffix
        if folder := options.value("--output-dir-flat"):
            result = f"{folder}/{posixpath.basename(result)}"
        if not output:
            files.replace(result)
        if not keeps_input:
            source = path + suffix if result == path else path  # `gunzip a` reads a.gz
            # The program leaves links, and files that it cannot convert.
            call.world.may_fail(partial(files.discarding(False).remove, source))


def _inputs_and_output(name: str, options: Options) -> tuple[list[str], str | None]:
    paths = [path for path in options.operands if path != "-"]
    if name == "lz4" and len(paths) == 2 and not options.has("-m"):
        return paths[:1], paths[1]
    return paths, options.value("-o")


def _files_below(files: Files, paths: list[str]) -> list[str]:
    folders = [files.resolve(path) for path in paths if files.is_folder(path)]
    return [path for folder in folders for path, kind in files.disk.walk(folder) if kind == FILE]


def _expanded(path: str, suffix: str) -> str:
    if path.endswith(_TAR_SUFFIXES):
        return path.rpartition(".")[0] + ".tar"
    return path.removesuffix(suffix)
