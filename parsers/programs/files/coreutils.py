"""The small programs that remove, create and mark files."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from parsers.machine import FOLDER, UNSURE
from parsers.model import Stream
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs import as_operands, status_after_reading
from parsers.programs.options import Options, gnu
from parsers.text import holes

_RM = gnu(
    "-r|-R|--recursive -d|--dir -f|--force -i -I --interactive=? --preserve-root=? --no-preserve-root -v|--verbose "
    "-x|--one-file-system -P"
)
_OTHER_REMOVERS = gnu("-r|-R|--recursive -d -f|--force -v|--verbose -g|--glob -G|--no-glob -F -s|--silent")
_EXPAND_GLOBS = ("rimraf", "del-cli")  # rimraf has needed `--glob` for it since its version 4
_FOLDERS = gnu("-p|--parents -m|--mode= -v|--verbose -Z --context=? --ignore-fail-on-non-empty")
_TOUCH = gnu("-d|--date= -r|--reference= -t= -A= --time= -c|--no-create -h|--no-dereference -a -f -m")
# `-L`, which follows the links in a tree, is not modelled.
_CHMOD = gnu(
    "-R|--recursive -h|--no-dereference --dereference --reference= --from= -c|--changes -f|--silent|--quiet "
    "-v|--verbose -H -P --preserve-root --no-preserve-root -N -E -C -i -I -V -n -x"
)
# A mode such as -x looks like an option.
_DASHED_MODES = {"chmod": r"-[rwxXstugoa0-7][-+=,rwxXstugoa0-7]*|-a#|-ai", "chattr": r"-[a-z]+"}
# Only BSD's chmod has these, which edit access lists and take no mode.
_WITHOUT_MODE = ("-N", "-E", "-C", "-i", "-I")
_MKTEMP = gnu("-d|--directory -u|--dry-run -p= --tmpdir=? -t --suffix= -q|--quiet")
_SPLIT = gnu(
    "-a|--suffix-length= -b|--bytes= -C|--line-bytes= -l|--lines= -n|--number= -t|--separator= -p= --filter= "
    "--additional-suffix= --numeric-suffixes=? --hex-suffixes=? -d -x -e|--elide-empty-files -u|--unbuffered --verbose"
)
_CSPLIT = gnu(
    "-f|--prefix= -b|--suffix-format= -n|--digits= -k|--keep-files -s|--quiet|--silent -z|--elide-empty-files "
    "--suppress-matched"
)


def rm(call: Call) -> Status:
    files, is_plain = call.files, call.name in ("rm", "unlink")
    options = (_RM if is_plain else _OTHER_REMOVERS).scan_strictly(files, call.arguments)
    recursive = options.has("-r") or not is_plain
    status: Status = LIKELY
    for path in _removed_paths(call, options.operands):
        node = files.node(path, follow=False)
        if (node.kind == FOLDER and not recursive) or not (node.exists or options.has("-f")):
            status = UNDECIDED
        if posixpath.basename(path.rstrip("/")) not in (".", ".."):  # rm refuses those
            files.remove(path, recursive, folders=options.has("-d"))
    return status


def _removed_paths(call: Call, operands: list[str]) -> list[str]:
    if call.name not in _EXPAND_GLOBS:
        return operands
    paths: list[str] = []
    for pattern in operands:
        if call.name == "del-cli" and pattern.startswith("!"):  # it spares what the earlier patterns found
            spared = set(_globbed(call.files, pattern[1:]))
            paths = [path for path in paths if path not in spared]
        else:
            paths += _globbed(call.files, pattern)
    return paths


def _globbed(files: Files, pattern: str) -> list[str]:
    from parsers.model.globs import expand
    from parsers.text.braces import brace_choices

    is_glob = holes.is_known(pattern) and re.search(r"[*?\[{]", pattern)
    if not is_glob or files.node(pattern, follow=False).exists:
        return [pattern]
    return [path for choice in brace_choices(pattern) for path in expand(files, choice, ["globstar"])]


def rmdir(call: Call) -> Status:
    options = _FOLDERS.scan_strictly(call.files, call.arguments)
    for path in options.operands:
        while path.strip("/"):
            if call.files.node(path, follow=False).kind in (FOLDER, UNSURE):
                call.files.remove(path, folders=True)
            if not options.has("-p"):
                break
            path = posixpath.dirname(path.rstrip("/"))
    return UNDECIDED


def mkdir(call: Call) -> Status:
    options, files = _FOLDERS.scan_strictly(call.files, call.arguments), call.files
    makes_parents = options.has("-p") or call.name == "mkdirp"
    status: Status = LIKELY
    for path in options.operands:
        has_parent = files.node(posixpath.dirname(path.rstrip("/")) or ".").exists
        if not makes_parents and (files.node(path).exists or not has_parent):
            status = UNDECIDED
        if makes_parents or has_parent:
            files.make_folder(path, makes_parents)
        else:
            call.world.may_fail(partial(files.make_folder, path, parents=False))
    return status


def touch(call: Call) -> None:
    options = _TOUCH.scan_strictly(call.files, call.arguments)
    for path in options.operands:
        if path != "-":
            call.files.touch(path, creates=not options.has("-c", "-h"), follow=not options.has("-h"))


def chmod(call: Call) -> None:
    """chmod and the other programs whose first operand says what to set."""
    arguments = call.arguments
    if call.name in _DASHED_MODES:
        arguments = as_operands(arguments, _DASHED_MODES[call.name])
    options = _CHMOD.scan_strictly(call.files, arguments)
    for path in options.operands[_words_before_files(call, options) :]:
        call.files.change_metadata(path, options.has("-R"), follow=not options.has("-h"))


def _words_before_files(call: Call, options: Options) -> int:
    operands = options.operands
    if options.has("--reference") or (len(operands) == 1 and holes.open_hole(operands[0])):
        return 0
    return 0 if call.name == "chmod" and options.has(*_WITHOUT_MODE) else 1


def mktemp(call: Call) -> None:
    options = _MKTEMP.scan_strictly(call.files, call.arguments)
    path = _temporary_path(call, options)
    call.print(path + "\n")
    if options.has("-u"):
        return
    if options.has("-d"):
        call.files.make_folder(path, parents=False)
    else:
        call.files.write(path, content=Stream())


def _temporary_path(call: Call, options: Options) -> str:
    template = options.operands[0] if options.operands else "tmp.XXX"
    name = call.world.fresh_name()
    path = re.sub(r"X{3,}(?=[^X/]*$)", name, template) if "XXX" in template else f"{template}.{name}"
    if not options.operands or options.has("-p", "--tmpdir", "-t"):
        path = posixpath.join(options.value("-p", "--tmpdir") or call.variable("TMPDIR") or "/tmp", path)
    return path + (options.value("--suffix") or "")


def dd(call: Call) -> Status:
    status = status_after_reading(call.files, [word[3:] for word in call.arguments if word.startswith("if=")])
    keeps_contents = any(word.startswith("conv=") and "notrunc" in word for word in call.arguments)
    for argument in call.arguments:
        if argument.startswith("of="):
            call.files.discarding(not keeps_contents).write(argument.removeprefix("of="))
    return status


def csplit(call: Call) -> None:
    options = _CSPLIT.scan_strictly(call.files, call.arguments)
    suffix = re.sub(r"%[^a-zA-Z]*[a-zA-Z]", holes.NAME, options.value("-b") or holes.NAME)
    call.files.write((options.value("-f") or "xx") + suffix)


def split(call: Call) -> Status:
    options = _SPLIT.scan_strictly(call.files, call.arguments)
    prefix = options.operands[1] if len(options.operands) > 1 else "x"
    path = prefix + holes.NAME + (options.value("--additional-suffix") or "")
    prints_one_piece = "/" in (options.value("-n") or "").removeprefix("l/").removeprefix("r/")
    if command := options.value("--filter"):
        call.run(["sh", "-c", command], environment={"FILE": path})
    elif not prints_one_piece:
        call.files.write(path)
    return status_after_reading(call.files, options.operands[:1])
