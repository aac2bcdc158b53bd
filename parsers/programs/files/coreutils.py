"""The small programs that remove, create and mark files."""

from __future__ import annotations

import posixpath
import re

from parsers.machine import FOLDER, UNSURE
from parsers.model.call import Call
from parsers.model.streams import Stream
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs.options import gnu
from parsers.text import holes

_RM = gnu("-r|-R|--recursive -d|--dir -f|--force --interactive=? --preserve-root=?")
_FOLDERS = gnu("-p|--parents -m|--mode= --context=?")
_TOUCH = gnu("-d|--date= -r|--reference= -t= -A= --time= -c|--no-create -h|--no-dereference")
_CHMOD = gnu("-R|--recursive -h|--no-dereference --reference= --from=")
# A mode such as -x looks like an option.
_DASHED_MODES = {"chmod": r"-[rwxXstugoa0-7][-+=,rwxXstugoa0-7]*", "chattr": r"-[a-z]+"}
_MKTEMP = gnu("-d|--directory -u|--dry-run -p= --tmpdir=? -t --suffix=")
_SPLIT = gnu(
    "-a|--suffix-length= -b|--bytes= -C|--line-bytes= -l|--lines= -n|--number= -t|--separator= -p= --filter= "
    "--additional-suffix= --numeric-suffixes=? --hex-suffixes=?"
)
_CSPLIT = gnu("-f|--prefix= -b|--suffix-format= -n|--digits=")


def rm(call: Call) -> Status:
    options, files = _RM.scan(call.arguments), call.files
    recursive = options.has("-r") or call.name not in ("rm", "unlink")
    status: Status = LIKELY
    for path in options.operands:
        node = files.node(path, follow=False)
        if (node.kind == FOLDER and not recursive) or not (node.exists or options.has("-f")):
            status = UNDECIDED
        if posixpath.basename(path.rstrip("/")) not in (".", ".."):  # rm refuses those
            files.remove(path, recursive, folders=options.has("-d"))
    return status


def rmdir(call: Call) -> Status:
    options = _FOLDERS.scan(call.arguments)
    for path in options.operands:
        while path.strip("/"):
            if call.files.node(path, follow=False).kind in (FOLDER, UNSURE):
                call.files.remove(path, folders=True)
            path = posixpath.dirname(path.rstrip("/")) if options.has("-p") else ""
    return UNDECIDED


def mkdir(call: Call) -> Status:
    options, files, status = _FOLDERS.scan(call.arguments), call.files, LIKELY
    makes_parents = options.has("-p") or call.name == "mkdirp"
    for path in options.operands:
        has_parent = files.node(posixpath.dirname(path.rstrip("/")) or ".").exists
        if not makes_parents and (files.node(path).exists or not has_parent):
            status = UNDECIDED
        if makes_parents or has_parent:
            files.make_folder(path, makes_parents)
        else:
            call.world.may_fail(lambda: files.make_folder(path, parents=False))  # noqa: B023
    return status


def touch(call: Call) -> None:
    options = _TOUCH.scan(call.arguments)
    for path in options.operands:
        if path != "-":
            call.files.touch(path, creates=not options.has("-c", "-h"), follow=not options.has("-h"))


def chmod(call: Call) -> None:
    is_mode = re.compile(_DASHED_MODES.get(call.name, "$^"))
    options = _CHMOD.scan([f"a{argument}" if is_mode.fullmatch(argument) else argument for argument in call.arguments])
    operands = options.operands
    for path in (
        operands
        if options.has("--reference") or (len(operands) == 1 and holes.open_hole(operands[0]))
        else operands[1:]
    ):
        call.files.change_metadata(path, options.has("-R"), follow=not options.has("-h"))


def mktemp(call: Call) -> None:
    options = _MKTEMP.scan(call.arguments)
    template = options.operands[0] if options.operands else "tmp.XXX"
    name = call.world.fresh_name()
    path = re.sub(r"X{3,}(?=[^X/]*$)", name, template) if "XXX" in template else f"{template}.{name}"
    if not options.operands or options.has("-p", "--tmpdir", "-t"):
        path = posixpath.join(options.value("-p", "--tmpdir") or call.variable("TMPDIR") or "/tmp", path)
    path += options.value("--suffix") or ""
    if not options.has("-u"):
        if options.has("-d"):
            call.files.make_folder(path, parents=False)
        else:
            call.files.write(path, content=Stream())
    call.print(path + "\n")


def dd(call: Call) -> None:
    for argument in call.arguments:
        if argument.startswith("of="):
            call.files.write(argument[3:])


def split(call: Call) -> None:
    if call.name == "csplit":
        call.files.write((_CSPLIT.scan(call.arguments).value("-f") or "xx") + holes.NAME)
        return
    options = _SPLIT.scan(call.arguments)
    prefix = options.operands[1] if options.operands[1:] else "x"
    path = prefix + holes.NAME + (options.value("--additional-suffix") or "")
    if command := options.value("--filter"):
        call.run(["sh", "-c", command], environment={"FILE": path})
    elif "/" not in (options.value("-n") or "").removeprefix("l/").removeprefix("r/"):
        call.files.write(path)
