"""cargo, C compilers and tsc: the outputs and manifests that their command lines name. The build itself is opaque."""

from __future__ import annotations

import posixpath
import re

from parsers.effects import Formatter
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.configuration import parse_toml, table_in, text_of, texts_in
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.common import project_folder, write_lock, write_manifest
from parsers.text import globbing

_CARGO = Syntax(
    "--manifest-path= -p|--package= --target= --target-dir= -F|--features= --config= -Z= -C= --name= --edition= --vcs= "
    "--rename= --path= --git= --color= --message-format= --emit="
)
_CC = Syntax(
    "-o= -MF= -MT= -MQ= -I= -L= -l= -D= -U= -x= -include= -isystem= -framework= -arch= -target= -Xlinker=",
    clusters=False,
)
_TSC = Syntax("-p|-project= -outdir= -outfile= -declarationdir= -t|-target= -m|-module= -lib= -types=", clusters=False)


def cargo(call: Call) -> Status:
    options = _CARGO.scan([argument for argument in call.arguments if not argument.startswith("+")])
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
        _start_crate(files, options, operands[0] if operands else ".")
    elif command == "vendor":
        files.fill(operands[0] if operands else "vendor")
    return UNDECIDED if command == "fmt" else call.opaque(f"cargo {command}")


def _start_crate(files: Files, options: Options, folder: str) -> None:
    has_parent = files.can_hold(folder)
    files.make_folder(folder)
    crate = files.inside(folder)
    if crate.node("Cargo.toml").exists:
        return
    if workspace := _workspace_above(crate):
        files.write(workspace)  # it joins the members
    crate.write("Cargo.toml")
    sources = _possible_roots(options)
    if not any(crate.node(source).exists for source in sources):
        crate.make_folder("src")
        crate.write(sources[0])
    is_own_repository = not has_parent or project_folder(crate, ".git") == crate.cwd
    if options.value("--vcs") == "git" or (is_own_repository and not options.has("--vcs")):
        crate.write(".gitignore")


def _possible_roots(options: Options) -> list[str]:
    """The sources that a new crate may start from. The first is made if there is none."""
    if options.has("--bin"):
        return ["src/main.rs", "main.rs"]
    if options.has("--lib"):
        return ["src/lib.rs"]
    return ["src/main.rs", "src/lib.rs", "main.rs", "lib.rs"]


def _workspace_above(crate: Files) -> str | None:
    """Its manifest, unless a pattern among its members already covers the crate."""
    root = project_folder(crate.inside(".."), "Cargo.toml")
    manifest = text_of(crate, f"{root}/Cargo.toml") or ""
    if "[workspace]" not in manifest:
        return None
    patterns = texts_in(table_in(parse_toml(manifest), "workspace"), "members", "exclude")
    path = crate.cwd.removeprefix(f"{root}/")
    is_listed = any(globbing.matches(pattern.rstrip("/"), path) for pattern in patterns)
    return None if is_listed else f"{root}/Cargo.toml"


def _rewrite_crate(files: Files) -> None:
    """It follows the crate's modules, which are taken to be all the sources that are neither built nor fetched."""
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
    for path in outputs + options.values("-MF"):
        if path != "-":
            call.files.write(path)
    return UNDECIDED


def _implied_outputs(options: Options) -> list[str]:
    if not options.operands or options.has("-E", "-M", "-MM", "-fsyntax-only"):
        return []
    if not options.has("-S", "-c"):
        return ["a.out"]
    suffix = ".s" if options.has("-S") else ".o"
    return [posixpath.splitext(posixpath.basename(source))[0] + suffix for source in options.operands]


def tsc(call: Call) -> Status:
    options = _TSC.scan([argument.lower() if argument.startswith("-") else argument for argument in call.arguments])
    if options.has("-noemit"):
        return UNDECIDED
    for folder in options.values("-outdir", "-declarationdir"):
        call.files.fill(folder)
    call.files.write_if_named("tsconfig.json" if options.has("-init") else options.value("-outfile"))
    return call.opaque()
