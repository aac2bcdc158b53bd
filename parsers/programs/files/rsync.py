"""rsync and scp."""

from __future__ import annotations

import posixpath
import re

from parsers.machine import FOLDER, UNSURE
from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.text import holes

_RSYNC = Syntax(
    "-n|--dry-run --list-only -a|--archive -r|--recursive -R|--relative -L|--copy-links -e|--rsh= "
    "--exclude= --include= "
    "-f|--filter= --exclude-from= --include-from= --files-from= --log-file= --backup-dir= --suffix= -T|--temp-dir= "
    "--link-dest= --compare-dest= --copy-dest= --chmod= --chown= --bwlimit= --timeout= --port= --max-size= --min-size= "
    "--rsync-path= --write-batch= -B= -M= --ignore-existing --existing"
)
_SCP = Syntax("-r -P= -i= -o= -F= -l= -c= -S= -J=")


def _is_remote(path: str) -> bool:
    return ":" in path.partition("/")[0]


def rsync(call: Call) -> Status:
    options, files = (_RSYNC if call.name == "rsync" else _SCP).scan(call.arguments), call.files
    for path in options.values("--log-file", "--write-batch"):
        files.write(path)
    if len(options.operands) < 2 or options.has("-n", "--list-only"):
        return UNDECIDED
    *sources, destination = options.operands
    recurses = options.has("-a", "-r") if call.name == "rsync" else options.has("-r")
    if not _is_remote(destination):
        for folder in options.values("--backup-dir"):
            files.inside(destination).fill(folder)
        for source in sources:
            _synchronise(call, options, source, destination, recurses, len(sources) > 1)
    for source in sources if options.has("--remove-source-files") else ():
        if not _is_remote(source):
            below = (
                [path for path, _ in files.disk.walk(files.resolve(source))] if files.is_folder(source) else [source]
            )
            for path in below:
                files.remove(path)
    return UNDECIDED


def _synchronise(call: Call, options: Options, source: str, destination: str, recurses: bool, is_many: bool) -> None:
    files, is_remote = call.files, _is_remote(source)
    name = source.partition(":")[2] if is_remote else source
    is_tree = recurses and (
        not posixpath.splitext(name)[1] if is_remote else files.node(source).kind in (FOLDER, UNSURE)
    )
    if options.has("-R"):
        target = f"{destination}/{name.rpartition('/./')[2]}"
    elif is_tree and name.endswith("/") and call.name == "rsync":
        target = destination
    else:
        is_folder = is_many or (is_tree and call.name == "rsync")
        target = transfer.landing(
            files, re.sub(r"[*?]", holes.NAME, name) if is_remote else name, destination, is_folder
        )
    if options.has("--files-from") or (is_tree and (is_remote or not files.node(source).exists)):
        files.fill(destination if options.has("--files-from") else target)
    elif is_tree:
        _synchronise_tree(
            files, options, files.resolve(source), target, "" if name.endswith("/") else transfer.base_name(name)
        )
    elif not files.is_folder(source):
        files.make_folder(posixpath.dirname(target))
        files.write(target, follow=call.name == "scp")


def _synchronise_tree(files: Files, options: Options, source: str, target: str, top: str) -> None:
    from parsers.programs.ignoring import glob_filter

    files.make_folder(posixpath.dirname(target.rstrip("/")))
    deletes = any(name.startswith("--del") for name, _ in options.found)
    patterns = [] if options.has("--include", "-f", "--include-from") else options.values("--exclude")
    if not patterns and not files.is_folder(target):
        transfer.copy(files, source, target, recursive=True)
        return
    excluded, disk = (
        glob_filter([f"{{,*/}}{p}" if "/" in p.strip("/") and p[0] != "/" else p for p in patterns]),
        files.disk,
    )

    def listing(folder: str) -> dict[str, str]:
        def is_wanted(path: str) -> bool:
            return not excluded((top + path[len(folder) :]).lstrip("/"))

        return {path[len(folder) :]: kind for path, kind in disk.walk(folder, is_wanted) if is_wanted(path)}

    sent = listing(source)
    for rest in listing(files.resolve(target)) if deletes and files.is_folder(target) else ():
        if rest not in sent:
            files.remove(target + rest, recursive=True)
    files.make_folder(target)
    for rest, kind in sent.items():
        if not (options.has("--ignore-existing") and files.node(target + rest).exists):
            if kind == FOLDER:
                files.make_folder(target + rest)
            else:
                files.replace(target + rest)
