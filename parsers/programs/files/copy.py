"""cp, mv, ln, install and rename."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial

from parsers.machine import ABSENT, FOLDER, LINK
from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.programs.options import FlavouredSyntax, Options, gnu, is_bsd
from parsers.text import holes

_SHARED = (
    "-t|--target-directory= --no-target-directory|-T --suffix|-S= -b --backup=? -f|--force -v|--verbose "
    "-i|--interactive -Z --context=? --strip-trailing-slashes --debug "
)
_CP = FlavouredSyntax(
    _SHARED + "-r|-R|--recursive -a|--archive -L|--dereference -P|--no-dereference -l|--link -s|--symbolic-link "
    "-n|--no-clobber --parents --remove-destination --preserve=? --no-preserve= --reflink=? --sparse= --update=? "
    "-u -p -d -H -x|--one-file-system --attributes-only --copy-contents --keep-directory-symlink -c -X -N",
    bsd="--not-sparse|-S",
)
_MV = gnu(_SHARED + "-n|--no-clobber --update=? -u --exchange --no-copy -h")
_LN = gnu(_SHARED + "-s|--symbolic -n|-h|--no-dereference -r|--relative -L|--logical -P|--physical -w")
_INSTALL = FlavouredSyntax(
    _SHARED + "-d|--directory --make-parents|-D -m|--mode= -o|--owner= -g|--group= -s|--strip --strip-program= "
    "-c -C|--compare -p|--preserve-timestamps --preserve-context -U",
    bsd="--backup-suffix|-B= --safely|-S --log-from|-D= --tags|-T= --flags|-f= -h= -l= --log|-M= -N=",
)
_RENAME = gnu("-n|--no-act|--nono|--dry-run -e= -E= -v|--verbose -f|--force -o|--no-overwrite")
Step = Callable[[Call, Options, str, str], None]  # takes a source and its destination


def _transfers(call: Call, options: Options, into_folders: bool = True) -> Iterator[tuple[str, str]]:
    """Each source with the exact path that it goes to."""
    files, operands, folder = call.files, options.operands, options.value("-t")
    if folder is not None:
        sources, target = operands, folder
    elif len(operands) > 1:
        sources, target = transfer.sources_and_destination(files, operands)
    else:
        if holes.open_hole("".join(operands)):
            files.locate(operands[0])  # one unknown word may hold both source and destination
        return
    sure_sources = [source for source in sources if not isinstance(source, holes.MaybeAbsent)]
    for source in sources:
        may_be_alone = folder is None and len(sources) > 1 and sure_sources in ([], [source])
        if may_be_alone and not files.is_folder(target) and not target.endswith("/"):
            yield source, target
        if options.has("--parents"):
            files.make_folder(posixpath.dirname(f"{target}/{source}"))
            yield source, f"{target}/{source}"
        elif folder is not None or len(sources) > 1:
            yield source, transfer.landing(files, source, target.rstrip("/") + "/", is_folder=True)
        elif into_folders and not options.has("--no-target-directory"):
            yield source, transfer.landing(files, source, target)
        else:
            yield source, target


def _attempt(call: Call, options: Options, source: str, destination: str, step: Step) -> None:
    """Take all the steps for one source, unless an option spares what is at the destination."""
    spares = options.last_of("-n", "-f") == "-n" or options.value("--update") == "none"
    spared = call.files.node(destination, follow=False) if spares else None
    if spared and spared.exists:
        call.world.likely_failures += 1  # versions differ on whether that is an error
    elif (spared and spared.kind != ABSENT) or transfer.may_be_refused(call.files, source, destination):
        call.world.likely_to_fail(partial(step, call, options, source, destination))
    else:
        step(call, options, source, destination)


def _back_up(call: Call, options: Options, destination: str, usual_suffix: str = "~") -> None:
    files = call.files
    control = options.value("--backup") or call.variable("VERSION_CONTROL")
    if not options.has("-b", "--backup", "--suffix") or control in ("none", "off"):
        return
    node = files.node(destination, follow=False)
    if node.exists is False or (node.kind == FOLDER and call.name != "mv"):
        return
    if control in ("t", "numbered"):
        suffix = f".~{holes.DIGITS}~"
    else:
        suffix = options.value("--suffix", "--backup-suffix") or call.variable("SIMPLE_BACKUP_SUFFIX") or usual_suffix
    transfer.move(files, destination, destination + suffix)


def _ends_in_link(files: Files, options: Options) -> bool:
    return bool(options.operands) and files.node(options.operands[-1], follow=False).kind == LINK


def cp(call: Call) -> None:
    bsd = is_bsd(call)
    options = _CP.scan(call.arguments, bsd)
    options.refuse_unknown(call.files)
    if bsd:
        options.operands[:-1] = [_as_bsd_reads(source) for source in options.operands[:-1]]
    for source, destination in _transfers(call, options):
        if options.found:
            _attempt(call, options, source, destination, _copy)
        else:
            transfer.copy(call.files, source, destination)


def _as_bsd_reads(source: str) -> str:
    """To BSD's cp, `dir/` is what is in the folder, as `dir/.` is to any."""
    return f"{source}." if source.endswith("/") else source


def _copy(call: Call, options: Options, source: str, destination: str) -> None:
    files = call.files
    _back_up(call, options, destination)
    if options.has("--remove-destination"):
        files.remove(destination)
    if options.has("-s"):
        # cp refuses a missing source, and a relative link outside the working folder.
        call.world.likely_to_fail(partial(files.make_link, source, destination))
    elif options.has("-l"):
        transfer.hard_link(files, source, destination)
    else:
        transfer.copy(files, source, destination, options.has("-r", "-a"), _follows_links(options))


def _follows_links(options: Options) -> bool | None:
    """None if no option says."""
    if options.has("-L", "-H"):
        return True
    return False if options.has("-P", "-d", "-a") else None


def mv(call: Call) -> None:
    options = _MV.scan_strictly(call.files, call.arguments)
    replaces_link = options.has("-h") and _ends_in_link(call.files, options)
    for source, destination in _transfers(call, options, into_folders=not replaces_link):
        _attempt(call, options, source, destination, _move)


def _move(call: Call, options: Options, source: str, destination: str) -> None:
    _back_up(call, options, destination)
    transfer.move(call.files, source, destination)


def ln(call: Call) -> None:
    options, files = _LN.scan_strictly(call.files, call.arguments), call.files
    if len(options.operands) == 1 and not options.has("-t"):
        options.operands.append(".")
    replaces_link = options.has("-n") and _ends_in_link(files, options)
    replaces = options.has("-f", "-b", "--backup", "-i")
    for source, destination in _transfers(call, options, into_folders=not replaces_link):
        old = files.node(destination, follow=False)
        may_be_in_the_way = old.kind != ABSENT and not replaces
        if may_be_in_the_way and old.exists:
            call.world.likely_failures += 1
        elif may_be_in_the_way or _may_refuse_link(files, options, source, destination):
            call.world.likely_to_fail(partial(_link, call, options, source, destination))
        else:
            _link(call, options, source, destination)


def _may_refuse_link(files: Files, options: Options, source: str, destination: str) -> bool:
    if options.has("-s"):
        return files.resolve(source) == files.resolve(destination, follow=False)
    return transfer.may_be_refused(files, source, destination)


def _link(call: Call, options: Options, source: str, destination: str) -> None:
    files = call.files
    _back_up(call, options, destination)
    if options.has("-s"):
        files.make_link(_relative_target(files, source, destination) if options.has("-r") else source, destination)
    else:
        transfer.hard_link(files, source, destination)


def _relative_target(files: Files, source: str, link: str) -> str:
    target, place = files.resolve(source), files.resolve(link, follow=False)
    return posixpath.relpath(target, posixpath.dirname(place)) if holes.is_definite(target + place) else target


def install(call: Call) -> None:
    bsd, files = is_bsd(call), call.files
    options = _INSTALL.scan(call.arguments, bsd)
    if options.has("--log-from", "--tags") and len(options.operands) < 2:
        options = _INSTALL.scan(call.arguments, is_bsd=False)  # it was written for GNU's `-D` or `-T`
    options.refuse_unknown(files)
    files.write_if_named(options.value("--log"))
    if options.has("-d"):
        _install_folders(files, options)
        return
    for source, destination in _transfers(call, options):
        _attempt(call, options, source, destination, _install)


def _install(call: Call, options: Options, source: str, destination: str) -> None:
    files = call.files
    _back_up(call, options, destination, ".old" if is_bsd(call) else "~")
    if options.has("--make-parents"):
        files.make_folder(posixpath.dirname(destination))
    is_edit = not files.node(source).source  # the command has made the source
    files.discarding(not is_edit).remove(destination)
    transfer.copy(files, source, destination)


def _install_folders(files: Files, options: Options) -> None:
    for folder in options.operands:
        if options.has("-m", "-o", "-g") and files.node(folder).kind == FOLDER:
            files.change_metadata(folder)
        files.make_folder(folder)


def rename(call: Call) -> None:
    """Both util-linux's `rename FROM TO FILE...` and Perl's `rename s/FROM/TO/ FILE...`."""
    options = _RENAME.scan_strictly(call.files, call.arguments)
    words = [*options.values("-e", "-E"), *options.operands]
    if options.has("-n") or len(words) < 2:
        return
    if re.match(r"(?:s|y|tr)[^\w\s.]|\$_", words[0]):
        unknown = call.world.unknown(f"the name that {words[0]} gives")
        names = dict.fromkeys(words[1:], unknown)
    else:
        unknown = call.world.unknown("a partly known name")
        names = {path: path.replace(words[0], words[1], 1) if holes.is_known(path) else unknown for path in words[2:]}
    for path, name in names.items():
        transfer.move(call.files, path, name)
