"""rsync and scp."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.machine import FOLDER, UNSURE
from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.text import holes

_DELETING = "--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded"
_RSYNC = Syntax(
    "-n|--dry-run --list-only -a|--archive -r|--recursive -d|--dirs -R|--relative -L|--copy-links -e|--rsh= "
    "-f|--filter= -F --exclude= --include= --exclude-from= --include-from= --files-from= --log-file= -b|--backup "
    "--backup-dir= --suffix= --link-dest= --compare-dest= --copy-dest= --chmod= --chown= --bwlimit= --timeout= "
    "--contimeout= --port= --max-size= --min-size= --max-delete= -T|--temp-dir= --rsync-path= --write-batch= "
    "-B|--block-size= -M|--remote-option= --ignore-existing --existing --remove-source-files -v|--verbose -q|--quiet "
    "-z|--compress --compress-level= -h|--human-readable -P --progress --partial --partial-dir= --stats --info= "
    "--out-format= --log-file-format= -i|--itemize-changes -c|--checksum -u|--update -I|--ignore-times --size-only "
    "--modify-window= -l|--links -k|--copy-dirlinks -K|--keep-dirlinks --safe-links --copy-unsafe-links "
    "-H|--hard-links -p|--perms -t|--times -o|--owner -g|--group -D -E|--executability -A|--acls -X|--xattrs "
    "-O|--omit-dir-times -S|--sparse -W|--whole-file -x|--one-file-system -m|--prune-empty-dirs -C|--cvs-exclude -s "
    "-0|--from0 -4 -6 --inplace --append --append-verify --mkpath --force --ignore-errors --ignore-missing-args "
    "--delay-updates --numeric-ids --password-file= --no-perms|--no-p --no-owner|--no-o --no-group|--no-g "
    "--no-times|--no-t --no-links --no-implied-dirs --no-motd --only-write-batch= --checksum-choice|--cc= "
    "--checksum-seed= --compress-choice|--zc= --skip-compress= --outbuf= --debug= --stderr= --usermap= --groupmap= "
    "--max-alloc= --address= --sockopts= --protocol= --stop-after= --stop-at= --blocking-io --fsync --preallocate "
    "--devices --specials --super --fake-super --munge-links -U|--atimes -N|--crtimes --open-noatime "
    "-J|--omit-link-times -y|--fuzzy -8 --protect-args|--secluded-args --no-whole-file --no-inc-recursive|--no-i-r "
    "--ignore-non-existing " + _DELETING
)
_SCP = Syntax("-r -P= -i= -o= -F= -l= -c= -S= -J= -D= -X= -p -q -v -C -B -O -T -A -3 -4 -6")


def _is_remote(path: str) -> bool:
    return ":" in path.partition("/")[0]


def rsync(call: Call) -> Status:
    syntax = _RSYNC if call.name == "rsync" else _SCP
    options, files = syntax.scan_strictly(call.files, call.arguments), call.files
    for path in options.values("--log-file"):
        files.write(path)
    for path in options.values("--write-batch", "--only-write-batch"):
        files.write(path)
        files.write(f"{path}.sh")
    if len(options.operands) < 2 or options.has("-n", "--list-only", "--only-write-batch"):
        return UNDECIDED
    sources, destination = transfer.sources_and_destination(files, options.operands)
    if not _is_remote(destination):
        for folder in options.values("--backup-dir"):
            files.inside(destination).fill(folder)
        for source in sources:
            _send(call, options, source, destination)
    if options.has("--remove-source-files"):
        for source in sources:
            _remove_sent_files(files.discarding(False), source)
    return UNDECIDED


def _remove_sent_files(files: Files, source: str) -> None:
    if _is_remote(source):
        return
    if not files.is_folder(source):
        files.remove(source)
        return
    for path, _ in list(files.disk.walk(files.resolve(source))):
        files.remove(path)


def _send(call: Call, options: Options, source: str, destination: str) -> None:
    files, is_tree = call.files, _is_tree(call, options, source)
    target = _target(call, options, source, destination, is_tree)
    if options.has("--files-from"):
        files.fill(destination)
    elif is_tree and (_is_remote(source) or not files.node(source).exists):
        files.fill(target)
    elif is_tree:
        _send_tree(files, options, source, target)
    elif not files.is_folder(source):
        files.make_folder(posixpath.dirname(target))
        _replacing(files, options, target).write(target, follow=call.name == "scp")


def _replacing(files: Files, options: Options, path: str) -> Files:
    """Write the backup of a file that is about to be replaced, if asked to. Without one its contents are lost."""
    if options.has("-b") and not options.has("--backup-dir") and files.node(path).exists is not False:
        files.write(path + (options.value("--suffix") or "~"))
    return files.discarding(not options.has("-b", "--backup-dir"))


def _is_tree(call: Call, options: Options, source: str) -> bool:
    """A remote path is taken for a folder unless it has a suffix."""
    if not (options.has("-r") or (call.name == "rsync" and options.has("-a", "-d"))):
        return False
    if _is_remote(source):
        return not posixpath.splitext(source.partition(":")[2])[1]
    return call.files.node(source).kind in (FOLDER, UNSURE)


def _target(call: Call, options: Options, source: str, destination: str, is_tree: bool) -> str:
    name = source.partition(":")[2] if _is_remote(source) else source
    is_rsync_tree = is_tree and call.name == "rsync"
    if options.has("-R"):
        return f"{destination}/{name.rpartition('/./')[2]}"
    if is_rsync_tree and name.endswith("/"):
        return destination
    if _is_remote(source):
        name = re.sub(r"[*?]", holes.NAME, name)
    has_several_sources = len(options.operands) > 2
    return transfer.landing(call.files, name, destination, is_folder=has_several_sources or is_rsync_tree)


def _send_tree(files: Files, options: Options, source: str, target: str) -> None:
    files.make_folder(posixpath.dirname(target.rstrip("/")))
    exclusions = [] if options.has("--include", "-f", "-F", "--include-from") else options.values("--exclude")
    if not exclusions and not files.is_folder(target):
        transfer.copy(files, files.resolve(source), target, recursive=True)
        return
    is_sent = _sending_filter(exclusions, top="" if source.endswith("/") else transfer.base_name(source))
    sent = _listing(files, source, is_sent)
    if options.has(*_DELETING.split()) and files.is_folder(target):
        for rest in _listing(files, target, lambda rest: options.has("--delete-excluded") or is_sent(rest)):
            if rest not in sent:
                _replacing(files, options, target + rest).remove(target + rest, recursive=True)
    _receive(files, options, target, sent)


def _receive(files: Files, options: Options, target: str, sent: dict[str, str]) -> None:
    files.make_folder(target)
    for rest, kind in sent.items():
        if options.has("--ignore-existing") and files.node(target + rest).exists:
            continue
        if kind == FOLDER:
            files.make_folder(target + rest)
        else:
            _replacing(files, options, target + rest).replace(target + rest)


def _sending_filter(exclusions: list[str], top: str) -> Callable[[str], bool]:
    """Patterns see the paths from `top` on, and one without a leading slash matches at any depth."""
    from parsers.programs.walks import glob_filter

    floating = [pattern for pattern in exclusions if "/" in pattern.strip("/") and not pattern.startswith("/")]
    is_excluded = glob_filter(exclusions + [f"*/{pattern}" for pattern in floating])
    return lambda rest: not is_excluded((top + rest).lstrip("/"))


def _listing(files: Files, path: str, is_sent: Callable[[str], bool]) -> dict[str, str]:
    """The rest of each path below the folder, with its kind."""
    folder = files.resolve(path)
    walk = files.disk.walk(folder, lambda inner: is_sent(inner[len(folder) :]))
    return {inner[len(folder) :]: kind for inner, kind in walk if is_sent(inner[len(folder) :])}
