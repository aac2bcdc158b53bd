"""GNU tar and bsdtar."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.streams import lines_of
from parsers.model.world import UNDECIDED, Status
from parsers.programs.files.archives import Member, extract, is_selected, members_of, members_on_disk, note_packing
from parsers.programs.files.tar_names import transformation_of
from parsers.programs.flavour import is_bsd
from parsers.programs.operands import write_outputs
from parsers.programs.options import Options, gnu
from parsers.text import globbing, holes

# `-s` is bsdtar's. GNU's, which takes no value, is not seen in use.
_TAR = gnu(
    "-f|--file= -C|--directory= -c|--create -x|--extract|--get -r|--append -u|--update -A|--concatenate|--catenate "
    "-t|--list --delete -O|--to-stdout -T|--files-from= -X|--exclude-from= --exclude= --strip-components= "
    "--transform|--xform= -s= -P|--absolute-names -I|--use-compress-program= -b|--blocking-factor= -H|--format= "
    "-g|--listed-incremental= -N|--newer= -K= -L= -V|--label= --owner= --group= --mode= --mtime= --sort= --index-file= "
    "--remove-files --to-command= --one-top-level=? --checkpoint=? --checkpoint-action= "
    "-k|--keep-old-files|--skip-old-files"
)
_LETTERS_WITH_VALUES = "fCTXIbHgNKLVs"


def tar(call: Call) -> Status:
    options, files = _TAR.scan(_standing_options(call) + _with_dashes(call.arguments)), call.files
    archive = options.value("-f") or "-"
    inside = files.inside(posixpath.join(".", *options.values("-C")))
    for path in options.values("-g", "--index-file"):
        files.write(path)
    if options.has("--to-command", "--checkpoint-action"):
        call.opaque()
    if options.has("-c", "-r", "-u", "-A", "--delete"):
        _pack(call, options, archive, inside)
    elif options.has("-x") and not options.has("-O", "--to-command"):
        _unpack(inside, options, members_of(files, archive))
    return UNDECIDED


def _standing_options(call: Call) -> list[str]:
    """Those in TAR_OPTIONS, which only GNU's reads."""
    text = call.variable("TAR_OPTIONS")
    if not text or is_bsd(call):
        return []
    import shlex

    try:
        return shlex.split(text)
    except ValueError:
        return []  # tar stops at an open quote


def _with_dashes(arguments: list[str]) -> list[str]:
    """tar's old style, where the letters come first and their values after."""
    if not arguments or arguments[0].startswith("-"):
        return arguments
    letters, *rest = arguments
    spelled = []
    for letter in letters:
        spelled.append(f"-{letter}")
        if letter in _LETTERS_WITH_VALUES and rest:
            spelled.append(rest.pop(0))
    return spelled + rest


def _pack(call: Call, options: Options, archive: str, source: Files) -> None:
    write_outputs(call.files, [archive])
    paths = options.operands + [line for path in options.values("-T") for line in lines_of(call.instructions(path))]

    def listing() -> list[Member] | None:
        members = members_on_disk(source, paths, options.values("--exclude"))
        transformation = transformation_of(options)
        if members is None or transformation is None:
            return None
        return [transformation.apply(member) for member in members]

    if options.has("-c") and not options.has("--null") and len(options.values("-C")) < 2:
        note_packing(call.files, archive, listing)
    if options.has("--remove-files"):
        for path in paths:
            source.remove(path, recursive=True)


def _unpack(files: Files, options: Options, members: list[Member] | None) -> None:
    if options.has("--one-top-level"):
        files, members = files.inside(options.value("--one-top-level") or holes.NAME), None
    if members is None and _writes_its_operands(options):
        _write_operands(files, options.operands)
        return
    transformation = transformation_of(options)
    if members is None or transformation is None:
        files.fill(".")
        return
    chosen = [transformation.apply(member) for member in members if _is_extracted(options, member.name)]
    extract(files, chosen, partial(_destination, files, options))


def _is_extracted(options: Options, name: str) -> bool:
    if ".." in name.split("/") and not options.has("-P"):
        return False
    return is_selected(name, options.operands, options.values("--exclude"))


def _destination(files: Files, options: Options, name: str) -> str | None:
    path = _stripped(name, options.number("--strip-components") or 0)
    if not options.has("-P"):
        path = _kept_inside(path)
    return None if options.has("-k") and files.node(path).exists else path


def _writes_its_operands(options: Options) -> bool:
    renames = options.has("--transform", "-s") or options.number("--strip-components")
    return bool(options.operands) and not renames and not any(map(globbing.has_wildcards, options.operands))


def _write_operands(files: Files, names: list[str]) -> None:
    for name in names:
        if files.is_folder(name) or name.endswith("/"):
            files.fill(name)
        else:
            files.replace(name)


def _stripped(name: str, count: int) -> str:
    if not count:
        return name
    return "/".join([part for part in name.split("/") if part][count:])


def _kept_inside(name: str) -> str:
    """Without a leading slash, and without all up to the last `..`."""
    return re.sub(r"(?s)^(?:.*/)?\.\.(?:/|$)", "", name).strip("/")
