"""GNU tar and bsdtar."""

from __future__ import annotations

import posixpath
import re
from functools import partial
from itertools import accumulate

from parsers.model import lines_of
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs import write_outputs
from parsers.programs.files.archives import Member, extract, is_selected, members_of, members_on_disk, note_packing
from parsers.programs.files.tar_names import transformed
from parsers.programs.options import FlavouredSyntax, Options, is_bsd
from parsers.text import globbing, holes

# Options that change which members a name or an exclusion stands for.
_MATCHING = "--anchored --no-anchored --ignore-case --no-wildcards --wildcards-match-slash --no-wildcards-match-slash"
_TAR = FlavouredSyntax(
    "-f|--file= -C|--directory|--cd= -c|--create -x|--extract|--get -r|--append -u|--update "
    "-A|--concatenate|--catenate -t|--list -d|--diff|--compare --delete -O|--to-stdout -T|--files-from= "
    "-X|--exclude-from= --exclude= --strip-components= --transform|--xform= -P|--absolute-names "
    "-I|--use-compress-program= -b|--blocking-factor= -H|--format= -g|--listed-incremental= -N|--newer|--after-date= "
    "-K|--starting-file= -V|--label= --owner= --group= --mode= --mtime= --sort= --index-file= --volno-file= "
    "--remove-files --to-command= --one-top-level=? --checkpoint=? --checkpoint-action= "
    "-k|--keep-old-files|--skip-old-files -z|--gzip|--gunzip -j|-y|--bzip2 -J|--xz -Z|--compress -a|--auto-compress "
    "--zstd --lzma --lzip --lzop -v|--verbose -p|--preserve-permissions|--same-permissions -s -o -m|--touch "
    "-h|--dereference --hard-dereference -S|--sparse -n -i|--ignore-zeros -B -U|--unlink-first -W|--verify --null "
    "--no-null --wildcards --recursion --no-recursion --overwrite --overwrite-dir --no-overwrite-dir "
    "--keep-newer-files --keep-directory-symlink --same-owner --no-same-owner --no-same-permissions --numeric-owner "
    "--owner-map= --group-map= --clamp-mtime --atime-preserve=? --newer-mtime= --acls --no-acls --xattrs --no-xattrs "
    "--xattrs-include= --xattrs-exclude= --selinux --no-selinux --exclude-vcs --exclude-vcs-ignores --exclude-backups "
    "--exclude-caches --exclude-caches-all --exclude-ignore= --exclude-tag= --one-file-system --ignore-failed-read "
    "--force-local --record-size= --posix --pax-option= --occurrence=? --totals=? --utc --full-time --warning= "
    "--quoting-style= --show-transformed-names --verbatim-files-from --delay-directory-restore --no-mac-metadata "
    "--disable-copyfile --no-fflags --uid= --gid= --uname= --gname= --options= --include= --hole-detection= --level= "
    "--sparse-version= -G|--incremental --check-device --no-check-device --seek --no-seek --exclude-caches-under "
    "--exclude-ignore-recursive= --exclude-tag-all= --exclude-tag-under= --unquote --no-verbatim-files-from "
    "--no-ignore-case --ignore-command-error --no-delay-directory-restore --preserve-order|--same-order "
    "--read-full-records --old-archive|--portability --no-auto-compress -l|--check-links -R|--block-number "
    "--quote-chars= --no-quote-chars= --show-stored-names --show-omitted-dirs --test-label --restrict --add-file= "
    + _MATCHING,
    bsd="--substitute|-s= -L",
)
_LETTERS_WITH_VALUES = "fCTXIbHgNKV"


def tar(call: Call) -> Status:
    files, bsd = call.files, call.name == "bsdtar" or is_bsd(call)
    options = _TAR.scan(_standing_options(call) + _with_dashes(call.arguments, bsd), bsd)
    options.refuse_unknown(files)
    archive = options.value("-f") or "-"
    folders = list(accumulate(options.values("-C"), posixpath.join)) or ["."]
    for path in options.values("-g", "--index-file", "--volno-file"):
        files.write(path)
    if options.has("--to-command", "--checkpoint-action"):
        call.opaque()
    if options.has("-c", "-r", "-u", "-A", "--delete"):
        _pack(call, options, archive, folders)
    elif options.has("-x") and not options.has("-O", "--to-command"):
        for folder in folders if options.operands else folders[-1:]:  # each `-C` holds for the names after it
            _unpack(files.inside(folder), options, members_of(files, archive))
    return UNDECIDED


def _standing_options(call: Call) -> list[str]:
    """The options in TAR_OPTIONS, which only GNU's tar reads."""
    text = call.variable("TAR_OPTIONS")
    if not text or is_bsd(call):
        return []
    import shlex

    try:
        return shlex.split(text)
    except ValueError:
        return []  # tar stops at an open quote


def _with_dashes(arguments: list[str], is_bsd: bool) -> list[str]:
    """tar's old style, where the letters come first and their values after."""
    if not arguments or arguments[0].startswith("-"):
        return arguments
    letters, *rest = arguments
    spelled = []
    for letter in letters:
        spelled.append(f"-{letter}")
        if rest and (letter in _LETTERS_WITH_VALUES or (is_bsd and letter == "s")):
            spelled.append(rest.pop(0))
    return spelled + rest


def _pack(call: Call, options: Options, archive: str, folders: list[str]) -> None:
    write_outputs(call.files, [archive])
    ending = "\0" if options.has("--null") else "\n"
    listed = [line for path in options.values("-T") for line in lines_of(call.instructions(path), ending)]
    paths, source = options.operands + options.values("--add-file") + listed, call.files.inside(folders[-1])

    def listing() -> list[Member] | None:
        return transformed(members_on_disk(source, paths, options.values("--exclude")), options)

    if options.has("-c") and len(folders) == 1 and not options.has("-h", "-L", *_MATCHING.split()):
        note_packing(call.files, archive, listing)
    if options.has("--remove-files"):
        for folder in folders:
            for path in paths:
                call.files.inside(folder).discarding(False).remove(path, recursive=True)


def _unpack(files: Files, options: Options, members: list[Member] | None) -> None:
    if options.has("--one-top-level"):
        files, members = files.inside(options.value("--one-top-level") or holes.NAME), None
    has_unknown_depth = options.has("--strip-components") and options.number("--strip-components") is None
    chosen = members and [member for member in members if _is_extracted(options, member.name)]
    if (renamed := transformed(chosen, options)) is not None and not has_unknown_depth:
        extract(files, renamed, partial(_destination, files, options))
    elif _writes_its_operands(options):
        _write_operands(files.discarding(), options.operands)
    elif options.has("-P") and options.has("--transform", "--substitute"):
        files.fill(files.world.unknown("the names that tar gives"))
    else:
        files.fill(".")


def _is_extracted(options: Options, name: str) -> bool:
    if ".." in name.split("/") and not options.has("-P"):
        return False
    may_be_any = options.has("-T", "--add-file", *_MATCHING.split())
    return may_be_any or is_selected(name, options.operands, options.values("--exclude"))


def _destination(files: Files, options: Options, name: str) -> str | None:
    path = _stripped(name, options.number("--strip-components") or 0)
    if not options.has("-P"):
        path = _kept_inside(path)
    return None if options.has("-k") and files.node(path).exists else path


def _writes_its_operands(options: Options) -> bool:
    if options.has("-T", "--add-file", "--transform", "--substitute", *_MATCHING.split(), "--strip-components"):
        return False
    return bool(options.operands) and not any(map(globbing.has_wildcards, options.operands))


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
