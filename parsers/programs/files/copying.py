"""cp, mv, ln, install and rename."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from parsers.machine import FOLDER, LINK
from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs.options import Options, gnu
from parsers.text import holes

_SHARED = "-t|--target-directory= -T|--no-target-directory -S|--suffix= -b --backup=? -f|--force -v|--verbose "
_CP = gnu(
    _SHARED + "-r|-R|--recursive -a|--archive -L|--dereference -P|--no-dereference -l|--link -s|--symbolic-link "
    "-n|--no-clobber --parents --remove-destination --preserve=? --no-preserve= --reflink=? --sparse= --update=?"
)
_MV = gnu(_SHARED + "-n|--no-clobber --update=? --exchange")
_LN = gnu(_SHARED + "-s|--symbolic -n|-h|--no-dereference -r|--relative")
_INSTALL = gnu(_SHARED + "-d|--directory -D -m|--mode= -o|--owner= -g|--group= --strip --strip-program=")
_RENAME = gnu("-n|--no-act|--nono|--dry-run -e= -E=")


def _transfers(call: Call, options: Options, into_folders: bool = True) -> Iterator[tuple[str, str]]:
    """Each source with the exact path that it goes to, after making the backup that was asked for."""
    files, operands, folder = call.files, options.operands, options.value("-t")
    if folder is None and len(operands) == 1 and holes.open_hole(operands[0]):
        files.locate(operands[0])  # one unknown word may hold both source and destination
    sources = operands if folder is not None else operands[:-1]
    for source in sources:
        destination = operands[-1] if folder is None else folder
        if options.has("--parents"):
            destination = f"{destination}/{source}"
            files.make_folder(posixpath.dirname(destination))
        elif folder is not None or len(sources) > 1:
            destination = transfer.landing(files, source, destination.rstrip("/") + "/", is_folder=True)
        elif into_folders and not options.has("-T"):
            destination = transfer.landing(files, source, destination)
        exists = files.node(destination, follow=False).exists
        if (
            exists
            and (options.last_of("-n", "-f") == "-n" or options.value("--update") == "none")
            and call.name in ("cp", "mv")
        ):
            continue
        control = options.value("--backup") or call.variable("VERSION_CONTROL")
        if exists is not False and options.has("-b", "--backup", "-S") and control not in ("none", "off"):
            suffix = options.value("-S") or call.variable("SIMPLE_BACKUP_SUFFIX") or "~"
            backup = destination + (f".~{holes.DIGITS}~" if control in ("t", "numbered") else suffix)
            if not files.is_folder(destination) or call.name == "mv" or files.node(destination, False).kind == LINK:
                transfer.move(files, destination, backup)
        yield source, destination


def _status(call: Call, sources: list[str]) -> Status:
    return LIKELY if all(call.files.node(source, follow=False).exists for source in sources[:20]) else UNDECIDED


def cp(call: Call) -> Status:
    options, files = _CP.scan(call.arguments), call.files
    follows = True if options.has("-L", "-H") else False if options.has("-P", "-d", "-a") else None
    for source, destination in _transfers(call, options):
        if options.has("--remove-destination"):
            files.remove(destination)
        if options.has("-s"):
            # It refuses a missing source, and a relative link outside the working folder.
            call.world.may_fail(partial(files.make_link, source, destination))
        elif options.has("-l"):
            transfer.hard_link(files, source, destination)
        else:
            transfer.copy(files, source, destination, options.has("-r", "-a"), follows)
    return _status(call, options.operands[:-1])


def mv(call: Call) -> Status:
    options = _MV.scan(call.arguments)
    status = _status(call, options.operands[:-1])
    for source, destination in _transfers(call, options):
        transfer.move(call.files, source, destination)
    return status


def ln(call: Call) -> Status:
    options, files = _LN.scan(call.arguments), call.files
    if len(options.operands) == 1 and not options.has("-t"):
        options.operands.append(".")
    keeps_link = options.has("-n") and options.operands and files.node(options.operands[-1], follow=False).kind == LINK
    status: Status = LIKELY
    for source, destination in _transfers(call, options, into_folders=not keeps_link):
        if files.node(destination, follow=False).exists and not options.has("-f", "-b", "--backup", "-i"):
            status = UNDECIDED
        elif options.has("-s"):
            files.make_link(files.resolve(source) if options.has("-r") else source, destination)
        else:
            transfer.hard_link(files, source, destination)
    return status


def install(call: Call) -> None:
    options, files = _INSTALL.scan(call.arguments), call.files
    if options.has("-d"):
        for folder in options.operands:
            if options.has("-m", "-o", "-g") and files.node(folder).kind == FOLDER:
                files.change_metadata(folder)
            files.make_folder(folder)
        return
    for source, destination in _transfers(call, options):
        if options.has("-D"):
            files.make_folder(posixpath.dirname(destination))
        files.remove(destination)
        transfer.copy(files, source, destination)


def rename(call: Call) -> None:
    """Both util-linux's `rename FROM TO FILE...` and Perl's `rename s/FROM/TO/ FILE...`."""
    from parsers.text.posix_regex import compile_safely

    options = _RENAME.scan(call.arguments)
    words = [*options.values("-e", "-E"), *options.operands]
    if options.has("-n") or len(words) < 2:
        return
    is_perl = re.match(r"(?:s|y|tr)[^\w\s.]|\$_", words[0])
    edit = re.fullmatch(r"s(\W)((?:\\.|(?!\1).)*)\1((?:\\\W|(?!\1)[^$\\])*)\1(g?)", words[0])
    regex = compile_safely(edit[2]) if edit else None
    for path in words[1 if is_perl else 2 :]:
        if not is_perl:
            renamed = path.replace(words[0], words[1], 1)
        elif edit and regex:
            renamed = regex.sub(
                re.sub(r"\\(\W)", r"\1", edit[3]).replace("\\", "\\\\"), path, count=0 if edit[4] else 1
            )
        else:
            renamed = call.world.unknown(f"the name that {words[0]} gives")
        transfer.move(
            call.files, path, renamed if holes.is_known(path) else call.world.unknown(f"the name that {words[0]} gives")
        )
