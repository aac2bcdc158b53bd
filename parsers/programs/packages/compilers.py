"""Toolchains: the outputs and manifests that their command lines name. The build itself is opaque."""

from __future__ import annotations

import posixpath
import re

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.common import nearest_folder_with, write_manifests
from parsers.text import holes

_GO = Syntax(
    "-C= -o= -tags= -ldflags= -gcflags= -asmflags= -mod= -modfile= -p= -buildmode= -overlay= -pgo= -run= "
    "-bench= -count= "
    "-timeout= -coverprofile= -cpuprofile= -memprofile= -blockprofile= -mutexprofile= -trace= -outputdir= -coverpkg= "
    "-covermode= -parallel= -skip= -exec= -html= -func=",
    clusters=False,
)
_CARGO = Syntax(
    "--manifest-path= -p|--package= --target= --target-dir= -F|--features= --config= -Z= -C= --name= --edition= --vcs= "
    "--rename= --path= --git= --color= --message-format= --emit="
)
_CC = Syntax(
    "-o= -MF= -MT= -MQ= -I= -L= -l= -D= -U= -x= -include= -isystem= -framework= -arch= -target= -Xlinker=",
    clusters=False,
)
_TSC = Syntax("-p|-project= -outdir= -outfile= -declarationdir= -t|-target= -m|-module= -lib= -types=", clusters=False)


def go(call: Call) -> Status:
    options = _GO.scan(call.arguments)
    files = call.files.inside(options.value("-C") or ".")
    command, *operands = options.operands or [""]
    subcommand = "".join(operands[:1])
    if command == "run":
        return call.opaque("go run")
    if options.has("-n"):
        return UNDECIDED
    if command in ("build", "test", "tool"):
        _go_outputs(files.named(f"go {command}"), options)
    elif command in ("fmt", "fix") and not options.has("-diff"):
        for package in operands or ["."]:
            folder = package.removesuffix("...").rstrip("/") or "."
            call.run(
                ["sh", "-c", 'gofmt -w "$0"' + ("" if package.endswith(("...", ".go")) else "/*.go"), folder], files.cwd
            )
        return UNDECIDED
    elif command == "get" or (
        command == "mod" and subcommand in ("tidy", "edit") and not options.has("-diff", "-json", "-print")
    ):
        write_manifests(files.named(f"go {command}"), "go.mod", [] if subcommand == "edit" else ["go.sum"])
    elif (command, subcommand) == ("mod", "init"):
        files.write("go.mod")
    elif (command, subcommand) == ("mod", "vendor"):
        files.fill(options.value("-o") or f"{nearest_folder_with(files, 'go.mod')}/vendor")
    elif command == "work" and subcommand in ("init", "use", "edit"):
        write_manifests(files, "go.work", [])
    is_query = command in ("version", "list", "doc", "vet", "help") or (
        command == "env" and not options.has("-w", "-u")
    )
    return UNDECIDED if is_query else call.opaque(f"go {command}")


def _go_outputs(files: Files, options: Options) -> None:
    for output in options.values("-o"):
        files.write(posixpath.join(output, holes.NAME) if output.endswith("/") or files.is_folder(output) else output)
    for profile in options.values(
        "-coverprofile", "-cpuprofile", "-memprofile", "-blockprofile", "-mutexprofile", "-trace"
    ):
        files.write(posixpath.join(options.value("-outputdir") or "", profile))


def cargo(call: Call) -> Status:
    options = _CARGO.scan([argument for argument in call.arguments if not argument.startswith("+")])
    command, *operands = options.operands or [""]
    files = call.files.named(f"cargo {command}").inside(
        posixpath.dirname(options.value("--manifest-path") or "") or "."
    )
    if options.has("--dry-run", "--check") or "--check" in operands:
        return UNDECIDED
    if command in ("fmt", "fix") or (command == "clippy" and options.has("--fix")):
        from parsers.programs.tables.rows import rewrite_kinds

        rewrite_kinds(files, nearest_folder_with(files, "Cargo.toml"), (".rs",), lambda path: path.endswith("/target"))
        return UNDECIDED if command == "fmt" else call.opaque(f"cargo {command}")
    if command in ("add", "remove", "rm"):
        write_manifests(files, "Cargo.toml", ["Cargo.lock"])
    elif command in ("update", "generate-lockfile"):
        write_manifests(files, "Cargo.toml", ["Cargo.lock"], changes_manifest=False)
    elif command in ("new", "init", "vendor"):
        files.fill(operands[0] if operands else "vendor" if command == "vendor" else ".")
    return call.opaque(f"cargo {command}")


def cc(call: Call) -> Status:
    options = _CC.scan([part for a in call.arguments for part in (("-o", a[2:]) if re.match(r"-o[^b]", a) else (a,))])
    outputs = options.values("-o")
    if not outputs and options.operands and not options.has("-E", "-M", "-MM", "-fsyntax-only"):
        suffix = ".s" if options.has("-S") else ".o" if options.has("-c") else ""
        stems = (posixpath.splitext(posixpath.basename(source))[0] for source in options.operands)
        outputs = [stem + suffix for stem in stems] if suffix else ["a.out"]
    for path in outputs + options.values("-MF"):
        call.files.write("" if path == "-" else path)
    return UNDECIDED


def tsc(call: Call) -> Status:
    options = _TSC.scan([argument.lower() if argument.startswith("-") else argument for argument in call.arguments])
    if options.has("-noemit"):
        return UNDECIDED
    for folder in options.values("-outdir", "-declarationdir"):
        call.files.fill(folder)
    call.files.write_if_named("tsconfig.json" if options.has("-init") else options.value("-outfile"))
    return call.opaque()
