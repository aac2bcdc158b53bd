"""go: the outputs and manifests that its command line names or implies. The build itself is opaque."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from parsers.effects import Formatter
from parsers.machine import FOLDER
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.common import nearest_folder_with, write_manifests
from parsers.programs.tables.selection import Selection
from parsers.text import holes

_GO = Syntax(
    "-C= -o= -tags= -ldflags= -gcflags= -asmflags= -mod= -modfile= -p= -buildmode= -overlay= -pgo= -run= -bench= "
    "-count= -timeout= -coverprofile= -cpuprofile= -memprofile= -blockprofile= -mutexprofile= -trace= -outputdir= "
    "-coverpkg= -covermode= -parallel= -skip= -exec= -html= -func= -toolexec= -compiler= -pkgdir= -installsuffix=",
    clusters=False,
)
_PROFILES = ("-coverprofile", "-cpuprofile", "-memprofile", "-blockprofile", "-mutexprofile", "-trace")
_QUERIES = ("version", "list", "doc", "vet", "help")
_NO_PACKAGES = (".*", "_*", "testdata/")  # names that `./...` passes over


def go(call: Call) -> Status:
    options = _GO.scan(call.arguments)
    command, *operands = options.operands or [""]
    files = call.files.inside(options.value("-C") or ".").named(f"go {command}")
    if command == "run":
        return call.opaque("go run")
    if options.has("-n") or command in _QUERIES or (command == "env" and not options.has("-w", "-u")):
        return UNDECIDED
    if command in ("fmt", "fix") and not options.has("-diff"):
        _format(files, operands or ["."])
        return UNDECIDED
    if command in ("build", "test", "tool"):
        _write_named_outputs(files, options)
        if not options.has("-o"):
            files.write_if_named(_implied_output(call, files, options))
    else:
        _write_module_files(files, options)
    return call.opaque(f"go {command}")


def _write_named_outputs(files: Files, options: Options) -> None:
    for output in options.values("-o"):
        is_folder = output.endswith("/") or files.is_folder(output)
        files.write(posixpath.join(output, holes.NAME) if is_folder else output)
    for profile in options.values(*_PROFILES):
        files.write(posixpath.join(options.value("-outputdir") or "", profile))


def _write_module_files(files: Files, options: Options) -> None:
    words = options.operands[:2]
    only_prints = options.has("-diff", "-json", "-print")
    if words[:1] == ["get"] or (words == ["mod", "tidy"] and not only_prints):
        write_manifests(files, "go.mod", ["go.sum"])
    elif words == ["mod", "edit"] and not only_prints:
        write_manifests(files, "go.mod", [])
    elif words == ["mod", "init"]:
        files.write("go.mod")
    elif words == ["mod", "vendor"]:
        files.fill(options.value("-o") or f"{nearest_folder_with(files, 'go.mod')}/vendor")
    elif words in (["work", "init"], ["work", "use"], ["work", "edit"]):
        write_manifests(files, "go.work", [])


def _format(files: Files, packages: list[str]) -> None:
    files = files.as_formatter(Formatter(files.cwd, ["gofmt", "-w"]))
    for package in packages:
        if package.endswith(".go"):
            files.write(package)
            continue
        selection = _selection(files, package)
        files.rewrite_below(_folder_of(files, package), selection.files_below)


def _selection(files: Files, package: str) -> Selection:
    selection = Selection(files, [".go"], _NO_PACKAGES, honours_git=False)
    if package.endswith("..."):
        selection.exclusions.append(lambda path, kind: kind == FOLDER and _is_of_other_module(files, path))
    else:
        selection.depth = 0
    return selection


def _is_of_other_module(files: Files, folder: str) -> bool:
    return posixpath.dirname(folder).endswith("/vendor") or files.node(f"{folder}/go.mod").exists is True


def _folder_of(files: Files, package: str) -> str:
    """A package is named by its folder or by its import path."""
    path = package.removesuffix("...").rstrip("/") or "."
    root, module = _module(files)
    if module and (path == module or path.startswith(f"{module}/")):
        return root + path.removeprefix(module)
    return path


def _module(files: Files) -> tuple[str, str | None]:
    """Its folder and its import path."""
    root = nearest_folder_with(files, "go.mod")
    declared = re.search(r'(?m)^\s*module\s+"?([^\s"]+)', files.read(f"{root}/go.mod") or "")
    return root, declared[1] if declared else None


def _implied_output(call: Call, files: Files, options: Options) -> str | None:
    """What is built from a single package lands in the working folder, under the package's name."""
    command, *packages = options.operands
    if command == "build":
        name = _command_name(files, packages or ["."])
    elif command == "test" and options.has("-c"):
        name = _test_name(files, packages or ["."])
    else:
        return None
    return f"{name}.exe" if name and call.variable("GOOS") == "windows" else name


def _test_name(files: Files, packages: list[str]) -> str | None:
    if len(packages) > 1 or packages[0].endswith(("...", ".go")) or not holes.is_known(packages[0]):
        return f"{holes.NAME}.test"
    folder = files.resolve(_folder_of(files, packages[0]))
    return f"{_name_of(files, folder)}.test" if files.is_folder(folder) else None


def _command_name(files: Files, packages: list[str]) -> str | None:
    """None unless the operands come to one package, and that is `main`."""
    first = packages[0]
    if not holes.is_known(first):
        return holes.NAME if len(packages) == 1 else None
    if first.endswith(".go"):
        return posixpath.basename(first).removesuffix(".go") if _is_main(files, first) else None
    if len(packages) > 1:
        return None
    folder = files.resolve(_folder_of(files, first))
    sources: list[str] = []
    for source in _sources(files, first, folder):
        if sources and posixpath.dirname(source) != posixpath.dirname(sources[0]):
            return None
        sources.append(source)
    if not any(_is_main(files, source) for source in sources):
        return None
    return _name_of(files, posixpath.dirname(sources[0]))


def _sources(files: Files, package: str, folder: str) -> Iterator[str]:
    if holes.is_known(folder):
        yield from (path for path in _selection(files, package).files_below(folder) if not path.endswith("_test.go"))


def _is_main(files: Files, source: str) -> bool:
    text = files.read(source) or ""
    return bool(re.search(r"(?m)^package\s+main\b", text)) and not re.search(r"(?m)^//go:build ignore\b", text)


def _name_of(files: Files, folder: str) -> str:
    """The last part of the import path that is no major version."""
    root, module = _module(files.inside(folder))
    parts = ((module or root) + folder.removeprefix(root)).split("/")
    if len(parts) > 1 and re.fullmatch(r"v(?:[2-9]|[1-9][0-9]+)", parts[-1]):
        parts.pop()
    return parts[-1]
