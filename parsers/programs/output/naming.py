"""Programs that print paths."""

from __future__ import annotations

import posixpath

from parsers.machine import ABSENT, FOLDER, LINK
from parsers.model.call import Call
from parsers.model.streams import as_optional_lines
from parsers.model.transfer import base_name, parent_of
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs.options import gnu
from parsers.text import holes

_BASENAME = gnu("-a|--multiple -s|--suffix= -z|--zero")
_REALPATH = gnu("--relative-to= --relative-base= -s|--strip|--no-symlinks -f|--canonicalize -e -m")
_LS = gnu("-a|--all -A|--almost-all -d|--directory -r|--reverse")


def basename(call: Call) -> None:
    options = _BASENAME.scan(call.arguments)
    paths, suffix = options.operands, options.value("-s") or ""
    if len(paths) == 2 and not options.has("-a", "-s"):
        paths, suffix = paths[:1], paths[1]
    call.print_lines(lambda: [(name := base_name(path) or path[:1]).removesuffix(suffix) or name for path in paths])


def dirname(call: Call) -> None:
    paths = _BASENAME.scan(call.arguments).operands
    call.print_lines(lambda: [parent_of(path.rstrip("/") or path) or "." for path in paths])


def realpath(call: Call) -> Status:
    options, files = _REALPATH.scan(call.arguments), call.files

    def target(path: str) -> str:
        if call.name == "readlink" and not options.has("-f", "-e", "-m"):
            node = files.node(path, follow=False)
            return node.target if node.kind == LINK else "" if node.exists is not None else call.unknown_output()
        place = posixpath.normpath(posixpath.join(call.cwd, path)) if options.has("-s") else files.resolve(path)
        base = options.value("--relative-to")
        return holes.open_hole(path) or (
            posixpath.relpath(place, files.resolve(base)) if base and place[0] == "/" else place
        )

    call.print_lines(
        lambda: None if options.has("--relative-base") else list(filter(None, map(target, options.operands)))
    )
    return LIKELY if call.name == "realpath" or options.has("-f", "-m") else UNDECIDED


def ls(call: Call) -> Status:
    def output() -> str | None:
        options, files = _LS.scan(call.arguments), call.files
        paths = options.operands or ["."]
        nodes = [files.node(path) for path in paths]
        if any(name not in ("-1", "-a", "-A", "-d", "-r", "-t", "-S") for name, _ in options.found):
            return None
        if any(node.exists is None or node.is_unlisted for node in nodes):
            return None
        if options.has("-d") or all(node.kind != FOLDER for node in nodes):
            names = [path for path in paths if files.node(path, follow=False).kind != ABSENT]
        elif len(paths) == 1:
            names = [n for n in files.disk.entries(files.resolve(paths[0])) if n[0] != "." or options.has("-a", "-A")]
            names += [".", ".."] if options.has("-a") else []
        else:
            return None
        text = "".join(f"{name}\n" for name in sorted(names, reverse=options.has("-r")))
        return as_optional_lines(text) if options.has("-t", "-S") and len(names) > 1 else text

    call.print(output)
    operands = [argument for argument in call.arguments if not argument.startswith("-")]
    is_there = not call.world.disk.is_disturbed and all(call.files.node(path).exists for path in operands[:20])
    return LIKELY if is_there else UNDECIDED
