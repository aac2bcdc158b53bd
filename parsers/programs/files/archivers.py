"""zip, unzip, 7z, cpio and ar."""

from __future__ import annotations

import posixpath

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs import as_operands, split_at
from parsers.programs.files.archives import extract, is_selected, members_of
from parsers.programs.options import DIGIT_OPTIONS, Options, Syntax, gnu

_UNZIP = Syntax("-d= -P= -O= -I= -l -t -p -c -v -z -Z -o -q -n -j -u -f -a -b -x -D -K -U -X -C -M -V")
_ZIP = gnu(
    DIGIT_OPTIONS + "-b|--temp-path= -n|--suffixes= -t|--from-date= -tt= -P|--password= -O|--out|--output-file= "
    "-Z|--compression-method= -m|--move -sf|--show-files -r|--recurse-paths -j|--junk-paths -@|--names-stdin "
    "-q|--quiet -v|--verbose -u|--update -f|--freshen -g|--grow -d|--delete -FS|--filesync -D|--no-dir-entries -X "
    "-y|--symlinks -e|--encrypt -T|--test -l -ll -o -z -c -UN|--unicode= -o|--latest-time -X|--no-extra|--strip-extra "
    "-l|--to-crlf -ll|--from-crlf -A -J -k -p|--paths -nw|--no-wild -MM|--must-match -fz -dc -db -dd "
    "-lf|--logfile-path= -la|--log-append -li|--log-info"
)
_ZIP_LISTS = ("-x", "-i", "--exclude", "--include")  # each takes all the words after it
_SEVEN_ZIP = Syntax("-o=? -p=? -t=? -m=? -x=? -i=? -so -sdel -y -r=? -a=? -b=? -slt -ssw -snl")
_AR = gnu("--output= --plugin= --target= --record-libdeps= --thin")
_CPIO = gnu(
    "-i|--extract -o|--create -p|--pass-through -t|--list -O= -F|--file= -I= -D|--directory= -H|--format= --to-stdout "
    "-0|--null -a|--reset-access-time -c -B -d|--make-directories -m|--preserve-modification-time -u|--unconditional "
    "-v|--verbose -l|--link -L|--dereference -R|--owner= --quiet --no-absolute-filenames --block-size= -C|--io-size= "
    "--reproducible|--device-independent --ignore-devno --renumber-inodes -A|--append -V|--dot -n|--numeric-uid-gid "
    "-f|--nonmatching -E|--pattern-file= --no-preserve-owner --sparse --force-local -W|--warning="
)


def unzip(call: Call) -> Status:
    options, files = _UNZIP.scan(call.arguments), call.files
    if options.has("-l", "-t", "-p", "-c", "-v", "-z", "-Z") or not options.operands:
        return call.opaque() if options.unknown else UNDECIDED
    archive = options.operands[0]
    options.refuse_unknown(files)
    if not files.node(archive).exists:
        archive += ".zip"
    wanted, excluded = ([], []) if options.has("-C") else _unzip_patterns(call.arguments, options)  # in any case
    folder = options.value("-d") or "."
    files.make_folder(folder)
    inside = files.inside(folder)

    def rename(name: str) -> str | None:
        parts = [part for part in name.split("/") if part not in ("", "..")]
        path = posixpath.basename(name) if options.has("-j") else "/".join(parts)
        is_kept = options.has("-n") and inside.node(path).exists
        return path if is_selected(name, wanted, excluded) and not is_kept else None

    extract(inside, members_of(files, archive), rename)
    return UNDECIDED


def _unzip_patterns(arguments: list[str], options: Options) -> tuple[list[str], list[str]]:
    """The patterns after the archive, and those after `-x`."""
    before, _ = split_at(arguments, "-x")
    wanted = [arguments[position] for position in options.positions[1:] if position < len(before)]
    excluded = [arguments[position] for position in options.positions[1:] if position > len(before)]
    return wanted, excluded


def zip_(call: Call) -> Status:
    arguments, files = call.arguments, call.files
    end = next((at for at, word in enumerate(arguments) if word in _ZIP_LISTS and at > 1), len(arguments))
    options = _ZIP.scan_strictly(files, arguments[:end])
    for path in options.values("-lf"):
        files.write(_with_usual_suffix(path, ".log"))
    if options.has("-sf") or not options.operands:
        return UNDECIDED
    archive, paths = options.value("-O") or options.operands[0], options.operands[1:]
    if archive != "-":
        files.write(_with_usual_suffix(archive, ".zip"))
    if options.has("-m"):
        for path in paths:
            files.discarding(False).remove(path, recursive=options.has("-r"))
    return UNDECIDED


def _with_usual_suffix(archive: str, suffix: str) -> str:
    return archive if "." in posixpath.basename(archive) else archive + suffix


def seven_zip(call: Call) -> Status:
    options, files = _SEVEN_ZIP.scan_strictly(call.files, call.arguments), call.files
    if not options.operands or options.has("-so"):
        return UNDECIDED
    command, *names = options.operands
    archive, *paths = names or ["-"]
    if command in ("a", "u", "d", "rn"):
        files.write(_with_usual_suffix(archive, ".7z"))
        if options.has("-sdel"):
            for path in paths:
                files.discarding(False).remove(path, recursive=True)
    elif command in ("x", "e"):
        folder = options.value("-o") or "."
        files.make_folder(folder)
        extract(files.inside(folder), members_of(files, archive) if command == "x" else None)
    return UNDECIDED


def cpio(call: Call) -> Status:
    options = _CPIO.scan_strictly(call.files, call.arguments)
    if options.has("-o"):
        call.files.write_if_named(options.value("-O", "-F"))
    elif options.has("-p") and options.operands:
        call.files.fill(options.operands[0])
    elif options.has("-p") or (options.has("-i") and not options.has("-t", "--to-stdout")):
        call.files.fill(options.value("-D") or ".")
    return UNDECIDED


def ar(call: Call) -> Status:
    # ar's letters are an operand, with or without a dash.
    options = _AR.scan_strictly(call.files, as_operands(call.arguments, r"-[a-zA-Z]+"))
    words = options.operands
    if not words:
        return UNDECIDED
    letters, operands = set(words[0]), words[1:]
    if letters & set("abi"):
        operands = operands[1:]  # the member that gives the position
    if "x" in letters:
        call.files.fill(options.value("--output") or ".")
    elif operands and letters & set("dmqrs") and not letters & set("tp"):
        call.files.write(operands[0])
    return UNDECIDED
