"""go: the outputs and manifests that its command line names. The build itself is opaque."""

from __future__ import annotations

import posixpath

from parsers.effects import Formatter
from parsers.machine import FOLDER
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.common import project_folder, write_lock, write_manifest
from parsers.text import holes

_GO = Syntax(
    "-C= -o= -tags= -ldflags= -gcflags= -asmflags= -mod= -modfile= -p= -buildmode= -overlay= -pgo= -run= -bench= "
    "-count= -timeout= -coverprofile= -cpuprofile= -memprofile= -blockprofile= -mutexprofile= -trace= -outputdir= "
    "-coverpkg= -covermode= -parallel= -skip= -exec= -html= -func= -toolexec= -compiler= -pkgdir= -installsuffix= "
    "-a -n -v -x -c -w -u -race -cover -short -json -diff -print -trimpath -failfast -benchmem "
    "-m -f= -all -src -deps -versions",
    clusters=False,
)
_PROFILES = ("-coverprofile", "-cpuprofile", "-memprofile", "-blockprofile", "-mutexprofile", "-trace")
_QUERIES = ("version", "list", "doc", "vet", "help")
_NO_PACKAGES = (".*", "_*", "testdata/")  # names that `./...` passes over


def go(call: Call) -> Status:
    default_flags = [word for word in (call.variable("GOFLAGS") or "").split() if word.startswith("-")]
    return _GO.run_each_reading(call, [*default_flags, *call.arguments], lambda options: _run(call, options))


def _run(call: Call, options: Options) -> Status:
    command, *operands = options.operands or [""]
    if command == "run":
        return call.opaque("go run")
    if options.has("-n") or command in _QUERIES or (command == "env" and not options.has("-w", "-u")):
        return UNDECIDED
    files = call.files.named(f"go {command}")
    if folder := options.value("-C"):
        files = files.inside(folder)
    if command in ("fmt", "fix") and not options.has("-diff"):
        _format(files, operands or ["."])
        return UNDECIDED
    if command in ("build", "install", "test", "tool"):
        _write_binary(call, files, options)
        for profile in options.values(*_PROFILES):
            files.write(posixpath.join(options.value("-outputdir") or "", profile))
    elif not options.has("-diff", "-json", "-print"):
        _write_module_files(files, options)
    return call.world.opaque(files.via, cwd=files.cwd)


def _write_binary(call: Call, files: Files, options: Options) -> None:
    """Only a place that the command gives counts. The name that go picks for a binary is not worked out."""
    if options.operands[0] == "install" and (folder := call.variable("GOBIN")):
        files.write(posixpath.join(folder, holes.NAME))
    elif output := options.value("-o"):
        files.write(posixpath.join(output, holes.NAME) if output.endswith("/") or files.is_folder(output) else output)


def _write_module_files(files: Files, options: Options) -> None:
    words = options.operands[:2]
    if words[:1] == ["get"]:
        _write_requirements(files)
    elif words == ["mod", "tidy"]:
        # A project's own `lint` task runs it to see that nothing changes, so in a script its writes are not definite.
        files.world.under_condition(True, lambda: _write_requirements(files))
    elif words == ["mod", "edit"]:
        write_manifest(files, "go.mod")
    elif words == ["mod", "init"]:
        files.write("go.mod")
    elif words == ["mod", "vendor"]:
        files.fill(options.value("-o") or f"{project_folder(files, 'go.mod')}/vendor")
    elif words in (["work", "init"], ["work", "use"], ["work", "edit"]):
        write_manifest(files, "go.work")


def _write_requirements(files: Files) -> None:
    write_manifest(files, "go.mod")
    write_lock(files, "go.mod", "go.sum")


def _format(files: Files, packages: list[str]) -> None:
    from parsers.programs.tables.selection import Selection

    files = files.as_formatter(Formatter(files.cwd, ["gofmt", "-w"]))
    for package in packages:
        if package.endswith(".go"):
            files.write(package)
            continue
        selection = Selection(files, [".go"], _NO_PACKAGES, honours_git=False)
        selection.exclusions.append(lambda path, kind: kind == FOLDER and posixpath.dirname(path).endswith("/vendor"))
        if not package.startswith((".", "/")):  # an import path, which may be any package of the module
            package = f"{project_folder(files, 'go.mod')}/..."
        if not package.endswith("..."):
            selection.depth = 0
        files.rewrite_below(files.resolve(package.removesuffix("...").rstrip("/") or "."), selection.files_below)
