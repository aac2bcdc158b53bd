"""Archivers. An archive on the disk is listed, so that extraction is judged by its real members."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from parsers import limits
from parsers.machine import FOLDER, LINK
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.streams import lines_of
from parsers.model.world import UNDECIDED, Status
from parsers.programs.files.members import MadeArchives, Member
from parsers.programs.options import Options, Syntax, gnu
from parsers.text import globbing, holes

# A member's name, whether it is a folder, and its target if it is a link.

_TAR = gnu(
    "-f|--file= -C|--directory= -c|--create -x|--extract|--get -r|--append -u|--update -A|--concatenate|--catenate "
    "-t|--list --delete -O|--to-stdout -T|--files-from= -X|--exclude-from= --exclude= --strip-components= "
    "--transform|--xform= -s= -P|--absolute-names -I|--use-compress-program= -b|--blocking-factor= -H|--format= "
    "-g|--listed-incremental= -N|--newer= -K= -L= -V|--label= --owner= --group= --mode= --mtime= --sort= --index-file= "
    "--remove-files --to-command= --one-top-level=? --checkpoint=? --checkpoint-action= -k|--keep-old-files|"
    "--skip-old-files"
)
_UNZIP = Syntax("-d= -P= -O= -I=")
_ZIP = Syntax("-b= -n= -t= -P= -O|--out|--output-file= -Z= -s= -m|--move -sf|--show-files -lf|--logfile-path=")
_SEVEN_ZIP = Syntax("-o=? -p=? -t=? -m=? -x=? -i=? -so -sdel")
_CPIO = gnu(
    "-i|--extract -o|--create -p|--pass-through -t|--list -O= -F|--file= -I= -D|--directory= -H|--format= --to-stdout"
)


def members_of(files: Files, archive: str) -> list[Member] | None:
    import io
    import tarfile
    import zipfile

    stream = files.descriptors.get(0) if archive == "-" else files.node(archive).content
    if stream and stream.identity in files.world.state(MadeArchives).by_stream:
        return files.world.state(MadeArchives).by_stream[stream.identity]()
    place = ((stream and stream.path) or "/dev/stdin") if archive == "-" else files.resolve(archive)
    data = files.disk.data(place) if holes.is_known(place) and not files.disk.is_disturbed else None
    if data is None:
        return None
    try:
        if data.startswith(b"PK"):
            return [(name, name.endswith("/"), "") for name in zipfile.ZipFile(io.BytesIO(data)).namelist()]
        members = []
        with tarfile.open(fileobj=io.BytesIO(data)) as listing:
            for member in listing:
                members.append((member.name, member.isdir(), member.linkname if member.issym() else ""))
                if len(members) > limits.GLOB.most or member.offset_data + member.size > limits.READ.most:
                    return None
        return members
    except Exception:  # each decompressor has errors of its own, and any of them means the same here
        return None


def extract(files: Files, members: list[Member] | None, rename: Callable[[str], str] = lambda name: name) -> None:
    """Into the folder of `files`. `rename` gives "" for a member that is left out."""
    if members is None:
        files.fill(".")
    for name, is_folder, target in members or ():
        if path := rename(name):
            files.make_folder(path if is_folder else posixpath.dirname(path))
            if not is_folder:
                if target:
                    files.make_link(target, path)
                else:
                    files.replace(path)


def _is_selected(name: str, wanted: list[str], excluded: list[str]) -> bool:
    def covers(pattern: str) -> bool:
        return not holes.is_known(pattern) or any(
            globbing.matches(pattern.rstrip("/") + end, name) for end in ("", "/*")
        )

    is_excluded = any(holes.is_known(p) and (covers(p) or covers(f"*/{p}")) for p in excluded)
    return (not wanted or any(map(covers, wanted))) and not is_excluded


def _note_packing(files: Files, archive: str, source: Files, paths: list[str], excluded: list[str]) -> None:
    """Keep what a new archive holds, for a later step that extracts it."""

    def listing() -> list[Member] | None:
        members: list[Member] = []
        for path in paths:
            place = source.resolve(path, follow=False)
            node = source.disk.node(place)
            if node.exists is None or node.is_unlisted:
                return None
            for inner, kind in [(place, node.kind), *(source.disk.walk(place) if node.kind == FOLDER else ())]:
                target = source.disk.node(inner).target if kind == LINK else ""
                members.append((path.rstrip("/") + inner[len(place) :], kind == FOLDER, target))
        return [member for member in members if _is_selected(member[0], [], excluded)]

    stream = files.descriptors.get(1) if archive == "-" else files.node(archive).content
    if stream:
        files.world.state(MadeArchives).by_stream[stream.identity] = files.world.as_of_now(listing)


def _with_dashes(arguments: list[str]) -> list[str]:
    """tar's old style, where the letters come first and their values after."""
    if not arguments or arguments[0].startswith("-"):
        return arguments
    rest, spelled = arguments[:0:-1], []
    for letter in arguments[0]:
        spelled += [f"-{letter}", rest.pop()] if letter in "fCTXIbHgNKLVs" and rest else [f"-{letter}"]
    return spelled + rest[::-1]


def tar(call: Call) -> Status:
    options, files = _TAR.scan(_with_dashes(call.arguments)), call.files
    archive = options.value("-f") or "-"
    inside = files.inside(posixpath.join(".", *options.values("-C")))
    for path in options.values("-g", "--index-file"):
        files.write(path)
    if options.has("--to-command", "--checkpoint-action"):
        call.opaque()
    if options.has("-c", "-r", "-u", "-A", "--delete"):
        if archive != "-":
            files.write(archive)
        listed = [line for path in options.values("-T") for line in lines_of(call.input(path))]
        if options.has("-c") and not options.has("--null", "--transform", "-s") and len(options.values("-C")) < 2:
            _note_packing(files, archive, inside, options.operands + listed, options.values("--exclude"))
        for path in options.operands + listed if options.has("--remove-files") else ():
            inside.remove(path, recursive=True)
    elif options.has("-x") and not options.has("-O", "--to-command"):
        _untar(inside, options, members_of(files, archive))
    return UNDECIDED


def _untar(files: Files, options: Options, members: list[Member] | None) -> None:
    strip = options.number("--strip-components") or 0
    if options.has("--one-top-level"):
        files, members = files.inside(options.value("--one-top-level") or holes.NAME), None
    if members is None and options.operands and not strip and not any(map(globbing.has_wildcards, options.operands)):
        for name in options.operands:
            if files.is_folder(name) or name.endswith("/"):
                files.fill(name)
            else:
                files.replace(name)
        return

    def rename(name: str) -> str:
        parts = [part for part in name.split("/") if part][strip:]
        if not _is_selected(name, options.operands, options.values("--exclude")):
            return ""
        path = name if options.has("-P") and not strip else "" if ".." in parts else "/".join(parts)
        return "" if options.has("-k") and files.node(path).exists else path

    extract(files, None if options.has("--transform", "-s") else members, rename)


def unzip(call: Call) -> Status:
    options, files = _UNZIP.scan([a if a != "-x" else "\0" for a in call.arguments]), call.files
    if options.has("-l", "-t", "-p", "-c", "-v", "-z", "-Z") or not options.operands:
        return UNDECIDED
    archive, *names = options.operands
    at = names.index("\0") if "\0" in names else len(names)
    folder = options.value("-d") or "."
    files.make_folder(folder)
    inside = files.inside(folder)

    def rename(name: str) -> str:
        path = (
            posixpath.basename(name)
            if options.has("-j")
            else "/".join(p for p in name.split("/") if p not in ("", ".."))
        )
        is_kept = options.has("-n") and inside.node(path).exists
        return path if _is_selected(name, names[:at], names[at + 1 :]) and not is_kept else ""

    extract(inside, members_of(files, archive if files.node(archive).exists else f"{archive}.zip"), rename)
    return UNDECIDED


def zip_(call: Call) -> Status:
    arguments = call.arguments
    end = next(
        (i for i, a in enumerate(arguments) if a in ("-x", "-i", "--exclude", "--include") and i > 1), len(arguments)
    )
    options, files = _ZIP.scan(arguments[:end]), call.files
    if options.has("-sf") or not options.operands:
        return UNDECIDED
    archive, *paths = options.operands
    if (archive := options.value("-O") or archive) != "-":
        archive += "" if "." in posixpath.basename(archive) else ".zip"
        is_new = files.node(archive).exists is False
        files.write(archive)
        if is_new and not options.has("-j", "-@"):
            is_excluding = arguments[end : end + 1] == ["-x"]
            excluded = [word for word in arguments[end + 1 :] if is_excluding and word.startswith("*")]
            _note_packing(files, archive, files, paths, excluded)
    for path in paths if options.has("-m") else ():
        files.remove(path, recursive=options.has("-r"))
    return UNDECIDED


def seven_zip(call: Call) -> Status:
    options, files = _SEVEN_ZIP.scan(call.arguments), call.files
    command, archive, *paths = [*options.operands, "", ""][: max(len(options.operands), 2)]
    if command in ("a", "u", "d", "rn") and not options.has("-so"):
        files.write(archive if "." in posixpath.basename(archive) else f"{archive}.7z")
        for path in paths if options.has("-sdel") else ():
            files.remove(path, recursive=True)
    elif command in ("x", "e") and not options.has("-so"):
        files.make_folder(folder := options.value("-o") or ".")
        extract(files.inside(folder), members_of(files, archive) if command == "x" else None)
    return UNDECIDED


def cpio(call: Call) -> Status:
    options = _CPIO.scan(call.arguments)
    if options.has("-o"):
        call.files.write_if_named(options.value("-O", "-F"))
    elif options.has("-p") or (options.has("-i") and not options.has("-t", "--to-stdout")):
        call.files.fill(options.operands[0] if options.has("-p") and options.operands else options.value("-D") or ".")
    return UNDECIDED


def ar(call: Call) -> Status:
    letters, *operands = [word for word in call.arguments if not word.startswith("--")] or [""]
    if "x" in letters:
        call.files.fill(".")
    elif set(letters) & set("dmqrs") and not set(letters) & set("tp"):
        call.files.write("".join(operands[bool(set(letters) & set("abi")) :][:1]))
    return UNDECIDED
