"""go: the outputs and manifests that its command line names or implies. The build itself is opaque."""

from __future__ import annotations

import posixpath
import re

from parsers.effects import Formatter
from parsers.machine import FOLDER
from parsers.model.call import Call
from parsers.model.disk import is_within
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.configuration import nearest_folder_with, text_of
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.common import project_folder, write_lock, write_manifest
from parsers.programs.tables.selection import Selection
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
    """Where `go install` puts it is known only from GOBIN."""
    if options.operands[0] == "install":
        if folder := call.variable("GOBIN"):
            files.write(posixpath.join(folder, _binary_name(call, files, options) or holes.NAME))
        return
    output = options.value("-o")
    if output is None:
        files.write_if_named(_binary_name(call, files, options))
    elif output.endswith("/") or files.is_folder(output):
        files.write(posixpath.join(output, _binary_name(call, files, options) or holes.NAME))
    else:
        files.write(output)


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
    files = files.as_formatter(Formatter(files.cwd, ["gofmt", "-w"]))
    for package in packages:
        if package.endswith(".go"):
            files.write(package)
            continue
        selection = Selection(files, [".go"], _NO_PACKAGES, honours_git=False)
        selection.exclusions.append(lambda path, kind: kind == FOLDER and posixpath.dirname(path).endswith("/vendor"))
        if not package.endswith("..."):
            selection.depth = 0
        files.rewrite_below(_folder_of(files, package), selection.files_below)


class _Module:
    def __init__(self, files: Files, folder: str) -> None:
        declared = re.search(r'(?m)^\s*module\s+"?([^\s"]+)', text_of(files, f"{folder}/go.mod") or "")
        self.folder = folder
        self.import_path = declared[1] if declared else folder

    def name_of(self, package_folder: str) -> str:
        """The last part of the package's import path that is no major version."""
        parts = (self.import_path + package_folder.removeprefix(self.folder)).split("/")
        if len(parts) > 1 and re.fullmatch(r"v(?:[2-9]|[1-9][0-9]+)", parts[-1]):
            parts.pop()
        return parts[-1]


def _module_around(files: Files) -> _Module | None:
    folder = nearest_folder_with(files, "go.mod")
    return _Module(files, folder) if folder else None


def _folder_of(files: Files, package: str) -> str:
    """A package is named by its folder or by its import path."""
    path = package.removesuffix("...").rstrip("/") or "."
    module = None if path.startswith((".", "/")) else _module_around(files)
    if module and is_within(path, module.import_path):
        return module.folder + path.removeprefix(module.import_path)
    return files.resolve(path)


def _binary_name(call: Call, files: Files, options: Options) -> str | None:
    """None unless one binary is made, which takes the name of its package."""
    command, *packages = options.operands
    if command in ("build", "install"):
        name = _command_name(files, packages or ["."])
    elif command == "test" and options.has("-c") and not "".join(packages).endswith("..."):
        name = f"{posixpath.basename(_folder_of(files, next(iter(packages), '.')))}.test"
    else:
        return None
    return f"{name}.exe" if name and call.variable("GOOS") == "windows" else name


def _command_name(files: Files, packages: list[str]) -> str | None:
    """None unless the operands name one package, and that is `main`. What a `...` comes to is left opaque."""
    first = packages[0]
    if not holes.is_known(first):
        return holes.NAME if len(packages) == 1 else None
    if first.endswith(".go"):
        return posixpath.basename(first).removesuffix(".go") if _is_main(files, first) else None
    folder = _folder_of(files, first)
    if len(packages) > 1 or first.endswith("...") or not files.is_folder(folder):
        return None
    module = _module_around(files.inside(folder))
    sources = [name for name in files.disk.entries(folder) if name.endswith(".go") and not name.endswith("_test.go")]
    return module.name_of(folder) if module and any(_is_main(files, f"{folder}/{name}") for name in sources) else None


def _is_main(files: Files, source: str) -> bool:
    text = text_of(files, source) or ""
    is_left_out = re.search(r"(?m)^//(?:go:| \+)build ignore\b", text)
    return bool(re.search(r"(?m)^package\s+main\b", text)) and not is_left_out
