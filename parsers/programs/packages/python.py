"""uv, poetry and their kin, pip and virtual environments."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax
from parsers.programs.packages.common import write_manifests

_UV_OPTIONS = (
    "--directory= --project= -p|--python= -w|--with= --with-requirements= --with-editable= --extra= "
    "--group= --package= "
    "--env-file= --index= --index-url= --default-index= --cache-dir= --config-file= --color= --optional= --name= "
    "--only-group= --no-group= --from= -o|--output-file|--out-dir= --script=? -r|--requirements= --format= --prompt="
)
_UV, _UV_REST = Syntax(_UV_OPTIONS, stops=True), Syntax(_UV_OPTIONS.replace("--script=?", "--script="))
_PYTHON_PROJECT = Syntax("-C|--directory= -P|--project= -o|--output= -G|--group= -f|--format=", stops=True)
_PYTHON_MANIFESTS = {
    "poetry": ("pyproject.toml", "poetry.lock"),
    "pdm": ("pyproject.toml", "pdm.lock"),
    "rye": ("pyproject.toml", "requirements.lock"),
    "pipenv": ("Pipfile", "Pipfile.lock"),
}
_PIP = Syntax("-t|--target= --prefix= --root= -d|--dest= -w|--wheel-dir= --log= --report= -r= -c= -e= -i= -f=")
_VENV = Syntax("-p|--python= --prompt=")


def uv(call: Call) -> Status:
    leading = _UV.scan(call.arguments)
    command, *rest = leading.operands or [""]
    if command == "run" or (command, rest[:1]) == ("tool", ["run"]):
        options = _UV.scan(rest[command == "tool" :])
        argv = options.operands
        if options.has("-m", "--module") or (argv and (argv[0].endswith(".py") or argv[0] == "-")):
            argv = ["python", *["-m"] * options.has("-m", "--module"), *argv]
        argv[:1] = [program.partition("@")[0] for program in argv[:1]]
        return call.run(argv, options.value("--directory") or leading.value("--directory"))
    options = _UV_REST.scan(call.arguments)
    files = call.files.named(f"uv {command}").inside(options.value("--directory", "--project") or ".")
    operands = options.operands[1:]
    if options.has("--dry-run", "--check"):
        return UNDECIDED
    if command in ("add", "remove") and options.has("--script"):
        files.write_if_named(options.value("--script"))
    elif command in ("add", "remove", "lock") or (command == "version" and (operands or options.has("--bump"))):
        write_manifests(files, "pyproject.toml", [] if options.has("--frozen") else ["uv.lock"], command != "lock")
    elif command in ("venv", "init"):
        files.fill(operands[0] if operands else ".venv" if command == "venv" else ".")
    elif output := options.value("-o"):
        if command == "build":
            files.fill(output)
        else:
            files.write(output)
    elif command == "python" and operands[:1] == ["pin"] and operands[1:] and not options.has("--global"):
        files.write(".python-version")
    elif command == "format":
        return call.run(["ruff", "format"], files.cwd)
    elif command == "pip":
        return call.run(["pip", *rest], files.cwd)
    return call.opaque(f"uv {command}")


def python_projects(call: Call) -> Status:
    leading = _PYTHON_PROJECT.scan(call.arguments)
    command, *rest = leading.operands or [""]
    if command == "run" and rest:
        return call.run(rest[rest[0] == "--" :], leading.value("-C"))
    options = _PYTHON_PROJECT.scan_through(call.arguments)
    files = call.files.named(f"{call.name} {command}").inside(options.value("-C", "-P") or ".")
    if call.name in _PYTHON_MANIFESTS and not options.has("--dry-run", "--check"):
        manifest, lock = _PYTHON_MANIFESTS[call.name]
        is_change = command in ("add", "remove", "uninstall") or (command == "install" and options.operands[1:])
        if is_change or command in ("lock", "update"):
            write_manifests(files, manifest, [lock], bool(is_change))
        elif command == "init" or (command == "version" and options.operands[1:]):
            write_manifests(files, manifest, [])
        if command == "export":
            files.write_if_named(options.value("-o"))
    return call.opaque(f"{call.name} {command}")


def pip(call: Call) -> Status:
    options = _PIP.scan(call.arguments)
    command = "".join(options.operands[:1])
    for path in options.values("--log", "--report"):
        call.files.write("" if path == "-" else path)
    if command in ("list", "show", "freeze", "check", "index", "help") or options.has("--dry-run"):
        return UNDECIDED
    for folder in options.values("-t", "--prefix", "--root", "-d", "-w") or ["."] * (command in ("download", "wheel")):
        call.files.fill(folder)
    return call.opaque(f"pip {command}")


def virtualenv(call: Call) -> None:
    for folder in _VENV.scan(call.arguments).operands:
        call.files.fill(folder)
