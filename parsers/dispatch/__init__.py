"""Find what is known about a program, and apply it to one call."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache

from parsers.dispatch.registry import DETACHING, HANDLERS, INSTALLERS, PRINTERS, READERS, SILENT
from parsers.machine import LINK
from parsers.model.call import Call
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.text import holes

Handler = Callable[[Call], Status | None]
_VERSION_OR_EXE = r"(?<=python)[\d.]+t?$|(?:(?<=pip)|(?<=perl)|(?<=ruby)|(?<=pypy))[\d.]+$|-\d+$|\.exe$"


def run_program(call: Call) -> Status:
    call.world.step()
    call.world.effects.runs.append(call.record)
    call.world.effects.runs_in_background |= call.name in DETACHING
    if call.name.startswith(INSTALLERS) and call.record.bare_name in INSTALLERS:  # whatever then reads the call
        from parsers.programs.packages.installs import record_changes

        record_changes(call)
    status = _run(call)
    if not call.has_printed and 1 in call.descriptors and _may_print(call):
        call.print(lambda: None)
    return status


def _may_print(call: Call) -> bool:
    if call.name not in SILENT:
        return True
    return any(re.match(r"-\w*v|--verb", argument) for argument in call.arguments if "v" in argument)


def only_reads(program: str) -> bool:
    return "/" not in program and (program in READERS or program in PRINTERS)


@lru_cache(1024)
def canonical_name(name: str) -> str:
    """Without a version, `.exe`, or the `g` that GNU programs get on BSD systems."""
    if name in HANDLERS or name in READERS:
        return name
    if name == "python3":
        return "python"  # the commonest case is spared the compiling of a pattern
    if not name.isalpha():
        name = re.sub(_VERSION_OR_EXE, "", name)
    is_gnu_tool = name[:1] == "g" and (name[1:] in READERS or (name[1:] in HANDLERS and name not in HANDLERS))
    return name[1:] if is_gnu_tool else name


def _run(call: Call) -> Status:
    if not holes.is_definite(call.name):
        return call.opaque(call.path)
    declared = call.world.declared_programs
    is_declared = bool(declared) and any(name.partition(" ")[0] == call.name for name in declared)
    is_installed = "/" not in call.path or re.search(r"(?:^|[/.])(?:s?bin|shims)/[^/]+$", call.path)
    if is_declared or not is_installed:
        if canonical_name(call.name) in ("python", "py", "pypy"):
            _handler("inline.python.command", "record_start")(call)
        if (status := _run_row(call) if is_declared else _run_script(call)) is not None:
            return status
    call.name = canonical_name(call.name)
    if (status := _run_known(call)) is not None:
        return status
    if is_installed and (status := _run_script(call)) is not None:
        return status
    if call.name.startswith("git-"):  # git's own programs, such as `git-checkout`, and its extensions
        return call.run(["git", call.name.removeprefix("git-"), *call.arguments])
    node = call.files.node(call.path, follow=False) if "/" in call.path else None
    if node and node.kind == LINK and call.files.node(call.path).kind != LINK:
        return call.run([call.files.resolve(call.path), *call.arguments])
    return call.opaque()


def _run_known(call: Call) -> Status | None:
    if call.name in READERS or (call.arguments in (["--help"], ["--version"]) and call.name != "echo"):
        return UNDECIDED
    if call.name not in HANDLERS:
        return _run_row(call)
    status = _handler(*HANDLERS[call.name])(call)
    return LIKELY if status is None else status


def _run_row(call: Call) -> Status | None:
    from parsers.programs.tables.rows import run_row

    return run_row(call)


@cache
def _handler(module: str, function: str) -> Handler:
    handler: Handler = getattr(__import__(f"parsers.{module}", fromlist=[function]), function)
    return handler


def _run_script(call: Call) -> Status | None:
    if "/" not in call.path and "PATH" not in call.environment:
        return None
    from parsers.programs.runners.scripts import run_executable

    return run_executable(call)
