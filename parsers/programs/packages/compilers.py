"""cargo, C compilers and tsc: the outputs and manifests that their command lines name. The build itself is opaque."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from parsers.effects import Formatter
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs import write_outputs
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.common import project_folder, start_project, write_lock, write_manifest

_CARGO = Syntax(
    "--manifest-path= -p|--package= --target= --target-dir= -F|--features= --config= -Z= -C= --name= --edition= --vcs= "
    "--rename= --path= --git= --color= --message-format= --emit= --bin=? --lib -q|--quiet -v|--verbose --all "
    "--workspace --all-targets --all-features --locked --offline --frozen -r|--release --dry-run --check --fix"
)
_CC = Syntax(
    "-o= -MF= -MT= -MQ= -I= -L= -l= -D= -U= -x= -include= -isystem= -framework= -arch= -target= -Xlinker= "
    "-c -S -E -M -MM -fsyntax-only",
    clusters=False,
)
_TSC = Syntax(
    "-p|-project= -outdir= -outfile= -declarationdir= -t|-target= -m|-module= -lib= -types= "
    "-noemit -pretty -skiplibcheck",
    clusters=False,
)


def cargo(call: Call) -> Status:
    arguments = [argument for argument in call.arguments if not argument.startswith("+")]
    return _CARGO.run_each_reading(call, arguments, partial(_run_cargo, call))


def _run_cargo(call: Call, options: Options) -> Status:
    command, *operands = options.operands or [""]
    folder = posixpath.dirname(options.value("--manifest-path") or "") or "."
    files = call.files.named(f"cargo {command}").inside(folder)
    if options.has("--dry-run", "--check") or "--check" in operands:
        return UNDECIDED
    if command in ("fmt", "fix") or (command == "clippy" and options.has("--fix")):
        _rewrite_crate(files)
    elif command in ("add", "remove", "rm"):
        write_manifest(files, "Cargo.toml")
        write_lock(files, "Cargo.toml", "Cargo.lock")
    elif command in ("update", "generate-lockfile"):
        write_lock(files, "Cargo.toml", "Cargo.lock")
    elif command in ("new", "init"):
        start_project(files, operands[0] if operands else ".", "Cargo.toml")
    elif command == "vendor":
        files.fill(operands[0] if operands else "vendor")
    return UNDECIDED if command == "fmt" else call.world.opaque(files.via, cwd=files.cwd)


def _rewrite_crate(files: Files) -> None:
    """Cargo follows the crate's modules, which are taken to be all sources that are neither built nor fetched."""
    from parsers.programs.tables.selection import Selection

    selection = Selection(files, [".rs"], ["target/", ".*/", "node_modules/"], honours_git=True)
    formatting = files.as_formatter(Formatter(files.cwd, words=None))
    formatting.rewrite_below(project_folder(files, "Cargo.toml"), selection.files_below)


def cc(call: Call) -> Status:
    arguments = []
    for word in call.arguments:
        arguments += ["-o", word[2:]] if re.match(r"-o[^b]", word) else [word]  # but not -objc...
    options = _CC.scan(arguments)
    outputs = options.values("-o") or _implied_outputs(options)
    write_outputs(call.files, outputs + options.values("-MF"))
    return call.opaque() if options.unknown else UNDECIDED


def _implied_outputs(options: Options) -> list[str]:
    if not options.operands or options.has("-E", "-M", "-MM", "-fsyntax-only"):
        return []
    if not options.has("-S", "-c"):
        return ["a.out"]
    suffix = ".s" if options.has("-S") else ".o"
    return [posixpath.splitext(posixpath.basename(source))[0] + suffix for source in options.operands]


def tsc(call: Call) -> Status:
    options = _TSC.scan([argument.lower() if argument.startswith("-") else argument for argument in call.arguments])
    if options.has("-noemit") and "false" not in options.operands + options.values("-noemit"):
        return call.opaque() if options.unknown else UNDECIDED
    for folder in options.values("-outdir", "-declarationdir"):
        call.files.fill(folder)
    call.files.write_if_named("tsconfig.json" if options.has("-init") else options.value("-outfile"))
    return call.opaque()
