"""The command lines of interpreters: where the code comes from, and what its arguments are."""

from __future__ import annotations

import re
from collections.abc import Callable

from parsers.model.call import Call
from parsers.model.transfer import edit_in_place
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.programs.runners.scripts import read_script, run_from_input
from parsers.text import holes

_PYTHON = Syntax("-c= -m= -W= -X= --check-hash-based-pycs= -V|--version", stops=True)
_NODE = Syntax(
    "-e|--eval= -p|--print|-pe= -r|--require= --import= --loader= --input-type= --env-file= -C|"
    "--conditions= -c|--check "
    "-v|--version --cwd=",
    stops=True,
)
_PERL = Syntax("-e|-E= -i=? -I= -M=? -m=? -F=? -x=? -d=? -D=? -V=? -c -v", stops=True)
_RUBY = Syntax("-e= -i=? -I= -r= -C= -E= -F=? -x=? -W=? -c -v", stops=True)
_AWK = Syntax(
    "-F|--field-separator= -v|--assign= -f|--file= -e|--source= -i|--include= -l|--load= -E|--exec= -W=", stops=True
)
_SCRIPT_RUNNERS = ("cProfile", "profile", "timeit")
_SCRIPT_RUNNER = Syntax("-o|--outfile= -s|--sort|--setup= -n|--number= -r|--repeat= -u|--unit=", stops=True)
_QUIET_MODULES = set("py_compile compileall http.server site platform this calendar tokenize ast dis base64".split())


def _run_source(call: Call, options: Options, inline: list[str], run: Callable[[str, list[str]], None]) -> Status:
    """`run` gets the code, and the script's name followed by its arguments."""
    operands = options.operands

    def running(argv: list[str]) -> Callable[[str], Status]:
        def run_code(code: str) -> Status:
            if any(holes.open_hole(line.strip()[:1]) for line in code.replace(holes.MAYBE, "").split("\n")):
                call.opaque()  # a whole statement is unknown
            call.world.nested(lambda: run(code.replace(holes.MAYBE, ""), argv))
            return UNDECIDED

        return run_code

    if inline:
        return running(["-c", *operands])("\n".join(inline))
    if operands and operands[0] != "-":
        return read_script(call.files, operands[0], running(operands), UNDECIDED)
    return UNDECIDED if options.has("-V", "-v") else run_from_input(call, running(operands or [""]))


def python(call: Call) -> Status:
    arguments = call.arguments
    # After -c or -m, all the rest belongs to the program.
    for end in range(1, min(len(arguments), 8) + 1):
        options = _PYTHON.scan(arguments[:end])
        if options.values("-c", "-m") and not options.operands:
            options.operands = arguments[end:]
            break
    else:
        options = _PYTHON.scan(arguments)
    if module := options.value("-m"):
        return _python_module(call, module, options.operands)
    if options.operands and not options.has("-c") and "/bin/writeguard" in options.operands[0]:
        return call.run(options.operands)
    from parsers.inline.python.language import run_python

    return _run_source(call, options, options.values("-c"), lambda code, argv: run_python(call, code, argv))


def _python_module(call: Call, module: str, arguments: list[str]) -> Status:
    from parsers.programs.tables.rows import has_row

    if module in ("guard", "guard.__main__") and not call.files.node("guard").exists:
        return call.run(["writeguard", *arguments])
    call.world.effects.imports.append(module)
    if module in ("tarfile", "zipfile") and len(arguments) > 1:
        action, archive, *rest = arguments
        if action in ("-e", "--extract"):
            call.files.make_folder("".join(rest[:1]))
            return call.run(["tar", "-xf", archive, "-C", *(rest or ["."])])
        if action in ("-c", "--create"):
            call.files.write(archive)
        return UNDECIDED
    if module in _SCRIPT_RUNNERS:
        options = _SCRIPT_RUNNER.scan(arguments)
        call.files.write_if_named(options.value("-o"))
        lines = ["-c", "\n".join(options.values("-s") + options.operands)] if module == "timeit" else options.operands
        return call.run(["python", *["-m"] * options.has("-m", "--module"), *lines])
    if module in ("coverage", "pip", "venv", "virtualenv", "uv", "poetry", "pdm", "pipx", "sqlite3") or has_row(
        call.world, module
    ):
        return call.run([module, *arguments])
    if module == "build":
        return call.run(["pyproject-build", *arguments])
    if module == "gzip":
        return call.run(["gzip", "-k", *arguments])
    path = module.replace(".", "/")
    script = next((name for name in (f"{path}.py", f"{path}/__main__.py") if call.files.node(name).exists), None)
    if script:
        return call.run(["python", script, *arguments])
    return UNDECIDED if module in _QUIET_MODULES else call.opaque(f"python -m {module}")


def node(call: Call) -> Status:
    from parsers.programs.tables.rows import has_row

    options = _NODE.scan(
        [
            "-p" if a == "--print" else a
            for i, a in enumerate(call.arguments)
            if call.arguments[i : i + 2] != ["-p", "-e"]
        ]
    )
    if options.has("-c"):
        return UNDECIDED
    if options.has("-r", "--import", "--loader", "--test", "--run"):
        call.opaque()
        if options.has("--test", "--run"):
            return UNDECIDED

    tool = re.search(r"node_modules/(?:\.bin|[\w-]+/bin)/([\w-]+)(?:\.[cm]?js)?$", "".join(options.operands[:1]))
    if tool and not options.has("-e", "-p") and has_row(call.world, tool[1]):
        return call.run([tool[1], *options.operands[1:]])

    def run(code: str, argv: list[str]) -> None:
        from parsers.inline.javascript.language import run_javascript

        run_javascript(call, code, argv)

    return _run_source(call, options, options.values("-e", "-p"), run)


def bun(call: Call) -> Status:
    from parsers.programs.packages.node import bun_runs_code, node_packages

    return node(call) if bun_runs_code(call.arguments) else node_packages(call)


def deno(call: Call) -> Status:
    command, *rest = call.arguments or [""]
    words = [word for word in rest if not word.startswith("-")]
    if command == "fmt":
        return UNDECIDED if "--check" in rest else call.run(["prettier", "--write", *(words or ["."])])
    if command in ("eval", "run") and words:
        return call.run(["node", *["-e"] * (command == "eval"), *words])
    return call.opaque(f"deno {command}")


def _script_language(call: Call, options: Options, run: Callable[[Call, str, list[str]], None]) -> Status:
    """Perl and Ruby share their -i switch."""
    if options.has("-c"):
        return UNDECIDED
    if options.has("-i"):
        for path in options.operands[not options.has("-e") :]:
            edit_in_place(call.files.named(f"{call.name} -i"), path, options.value("-i") or "")
    return _run_source(call, options, options.values("-e"), lambda code, argv: run(call, code, argv))


def perl(call: Call) -> Status:
    from parsers.inline.perl import run_perl

    return _script_language(call, _PERL.scan(call.arguments), run_perl)


def ruby(call: Call) -> Status:
    from parsers.inline.ruby import run_ruby

    options = _RUBY.scan(call.arguments)
    return _script_language(
        call.child([call.path], options.value("-C") or ".") if options.has("-C") else call, options, run_ruby
    )


def awk(call: Call) -> Status:
    from parsers.inline.awk.language import run_awk

    options = _AWK.scan(call.arguments)
    operands, sources = options.operands, options.values("-e")
    if not options.has("-f", "-e", "-E"):
        sources, operands = operands[:1], operands[1:]
    settings = dict(word.partition("=")[::2] for word in options.values("-v") + operands if "=" in word)
    paths = [word for word in operands if not word.partition("=")[0].isidentifier() or "=" not in word]
    if any(library.startswith("inplace") for library in options.values("-i")):
        for path in paths:
            edit_in_place(
                call.files.named("awk -i inplace"),
                path,
                settings.get("inplace::suffix") or settings.get("INPLACE_SUFFIX", ""),
            )
    for code in sources:
        run_awk(call, code, settings, paths, options.value("-F"))
    for script in options.values("-f", "-E"):
        read_script(call.files, script, lambda code: run_awk(call, code, settings, paths, options.value("-F")), None)

    def output() -> str | None:
        from parsers.inline.awk.output import awk_output
        from parsers.programs.output.filters import joined_input

        is_plain = sources and not {"FS", "OFS", "RS", "ORS"} & settings.keys()
        return awk_output("".join(sources), options.value("-F"), joined_input(call, paths)) if is_plain else None

    call.print(output)
    return UNDECIDED
