"""Python's command line, and the modules that it runs with `-m`."""

from __future__ import annotations

from functools import partial

from parsers.inline.launching import run_source
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax

_PYTHON = Syntax("-c= -m= -W= -X= --check-hash-based-pycs= -V|--version", stops=True)
_MOST_LEADING_OPTIONS = 8
_SCRIPT_RUNNERS = ("cProfile", "profile", "timeit")
_SCRIPT_RUNNER = Syntax("-o|--outfile= -s|--sort|--setup= -n|--number= -r|--repeat= -u|--unit=", stops=True)
_QUIET_MODULES = set("py_compile compileall http.server site platform this calendar tokenize ast dis base64".split())
_SAME_AS_PROGRAMS = set("coverage pip venv virtualenv uv poetry pdm pipx sqlite3".split())
_LIKE_PROGRAMS = {"build": ["pyproject-build"], "gzip": ["gzip", "-k"]}


def python(call: Call) -> Status:
    options = _scan(call.arguments)
    if module := options.value("-m"):
        return _run_module(call, module, options.operands)
    if options.operands and not options.has("-c") and "/bin/writeguard" in options.operands[0]:
        return call.run(options.operands)
    from parsers.inline.python.language import run_python

    return run_source(call, options, options.values("-c"), partial(run_python, call))


def _scan(arguments: list[str]) -> Options:
    """After -c or -m, all the rest belongs to the program."""
    for end in range(1, min(len(arguments), _MOST_LEADING_OPTIONS) + 1):
        options = _PYTHON.scan(arguments[:end])
        if options.values("-c", "-m") and not options.operands:
            options.operands = arguments[end:]
            return options
    return _PYTHON.scan(arguments)


def _run_module(call: Call, module: str, arguments: list[str]) -> Status:
    from parsers.programs.tables.rows import has_row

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
    if options.has("-m", "--module"):
        return call.run(["python", "-m", *options.operands])
    return call.run(["python", *options.operands])
