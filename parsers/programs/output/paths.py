"""Programs that print paths."""

from __future__ import annotations

import posixpath

from parsers.machine import LINK
from parsers.model.call import Call
from parsers.model.transfer import base_name, parent_of
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs import are_all_there
from parsers.programs.options import Options, gnu
from parsers.text import holes

_BASENAME = gnu("-a|--multiple -s|--suffix=")
_FILE = gnu("-C|--compile -m|--magic-file= -f= -F= -e= -P= -b|--brief -i|--mime --mime-type -I -L -k -N -s -z")
_REALPATH = gnu("--relative-to= -s|--strip|--no-symlinks -f|--canonicalize -e -m -q|--quiet -P")


def basename(call: Call) -> None:
    options = _BASENAME.scan(call.arguments)
    paths, suffix = options.operands, options.value("-s") or ""
    if len(paths) == 2 and not options.has("-a", "-s"):
        paths, suffix = paths[:1], paths[1]
    if not options.unknown:
        call.print_lines(lambda: [_without_suffix(base_name(path) or path[:1], suffix) for path in paths])


def _without_suffix(name: str, suffix: str) -> str:
    return name.removesuffix(suffix) or name


def dirname(call: Call) -> None:
    options = _BASENAME.scan(call.arguments)
    if not options.found:
        call.print_lines(lambda: [parent_of(path.rstrip("/") or path) or "." for path in options.operands])


def realpath(call: Call) -> Status:
    """realpath and readlink."""
    options = _REALPATH.scan(call.arguments)
    resolves = call.name == "realpath" or options.has("-f", "-e", "-m")

    def is_printed(path: str) -> bool:
        return options.has("-m") or not holes.is_definite(path) or call.files.can_hold(path)

    def line_for(path: str) -> str:
        place = _resolved(call, options, path)
        return place if is_printed(path) else holes.MAYBE + place

    def output() -> list[str] | None:
        if options.unknown:
            return None
        if resolves:
            return [line_for(path) for path in options.operands]
        return [target for path in options.operands if (target := _link_target(call, path))]

    call.print_lines(output)
    takes_any_file = call.name == "realpath" or options.has("-f", "-m")
    return LIKELY if takes_any_file and all(map(is_printed, options.operands)) else UNDECIDED


def _resolved(call: Call, options: Options, path: str) -> str:
    if hole := holes.open_hole(path):
        return hole
    place = posixpath.normpath(posixpath.join(call.cwd, path)) if options.has("-s") else call.files.resolve(path)
    base = options.value("--relative-to")
    return posixpath.relpath(place, call.files.resolve(base)) if base and place.startswith("/") else place


def _link_target(call: Call, path: str) -> str | None:
    node = call.files.node(path, follow=False)
    if node.kind == LINK:
        return node.target
    return call.unknown_output() if node.exists is None else None


def file(call: Call) -> Status:
    """What file says about a path is unknown. With `-C` it compiles a list of rules into the working folder."""
    options = _FILE.scan(call.arguments)
    if options.has("-C"):
        call.files.write(base_name(options.value("-m") or "magic") + ".mgc")
    return call.opaque() if options.unknown else UNDECIDED


def ls(call: Call) -> Status:
    def output() -> list[str] | None:
        from parsers.programs.output.ls import listing  # most calls' output leads to no path

        return listing(call)

    call.print_lines(output)
    paths = [word for word in call.arguments if not word.startswith("-")]
    is_there = not call.world.disk.is_disturbed and are_all_there(call.files, paths)
    return LIKELY if is_there else UNDECIDED
