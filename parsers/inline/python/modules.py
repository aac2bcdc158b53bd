"""The modules that Python runs with `-m`."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax
from parsers.programs.tables.rows import has_row

_SCRIPT_RUNNERS = ("cProfile", "profile", "timeit")
_SCRIPT_RUNNER = Syntax("-o|--outfile= -s|--sort|--setup= -n|--number= -r|--repeat= -u|--unit= -m -p -v", stops=True)
_QUIET_MODULES = set("py_compile compileall http.server site platform this calendar tokenize ast dis base64".split())
_SAME_AS_PROGRAMS = set("coverage pip uv poetry pdm pipx sqlite3".split())
_LIKE_PROGRAMS = {"build": ["pyproject-build"], "gzip": ["gzip", "-k"]}


def run_module(call: Call, module: str, arguments: list[str]) -> Status:
    if _is_writeguard(call, module, arguments):
        return call.run(["writeguard", *arguments])
    call.world.effects.imports.append(module)
    if module in ("tarfile", "zipfile") and len(arguments) > 1:
        return _archive(call, *arguments)
    if module in _SCRIPT_RUNNERS:
        return _measure(call, module, arguments)
    if module in _SAME_AS_PROGRAMS or has_row(call.world, module):
        return call.run([module, *arguments])
    if module in _LIKE_PROGRAMS:
        return call.run([*_LIKE_PROGRAMS[module], *arguments])
    stem = module.replace(".", "/")
    for script in (f"{stem}.py", f"{stem}/__main__.py"):
        if call.files.node(script).exists:
            return call.run(["python", script, *arguments])
    return UNDECIDED if module in _QUIET_MODULES else call.opaque(f"python -m {module}")


def _is_writeguard(call: Call, module: str, arguments: list[str]) -> bool:
    """Only our subcommands that run a program or write a file, since a project may have a `guard` of its own."""
    is_named = module in ("guard", "guard.__main__") and arguments[:1] in (["run"], ["report"])
    return is_named and not call.files.node("guard").exists


def _archive(call: Call, action: str, archive: str, folder: str = ".", *others: str) -> Status:
    if action in ("-e", "--extract"):
        call.files.make_folder(folder)
        return call.run(["tar", "-xf", archive, "-C", folder])
    if action in ("-c", "--create"):
        call.files.write(archive)
    return UNDECIDED


def _measure(call: Call, module: str, arguments: list[str]) -> Status:
    options = _SCRIPT_RUNNER.scan(arguments)
    call.files.write_if_named(options.value("-o"))
    if module == "timeit":
        return call.run(["python", "-c", "\n".join(options.values("-s") + options.operands)])
    if options.has("-m"):
        return call.run(["python", "-m", *options.operands])
    return call.run(["python", *options.operands])
