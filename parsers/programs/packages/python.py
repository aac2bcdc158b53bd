"""uv, poetry and their kin, and pip."""

from __future__ import annotations

from functools import partial

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs import write_outputs
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.common import start_project, write_lock, write_manifest
from parsers.programs.runners.wrappers import as_python, without_separator

_UV_OPTIONS = (
    "--directory= --project= -p|--python= -w|--with= --with-requirements= --with-editable= --extra= "
    "--group= --package= "
    "--env-file= --index= --index-url= --default-index= --cache-dir= --config-file= --color= --optional= --name= "
    "--only-group= --no-group= --from= -o|--output-file|--out-dir= -r|--requirements|--requirement= --format= "
    "--prompt= -t|--target= -P|--upgrade-package|--reinstall-package= "
    "--python-preference= --link-mode= --extra-index-url= --build-backend= --vcs= --description= -m|--module --dev "
    "-q|--quiet -v|--verbose --frozen --locked --offline --isolated --active --all-extras --all-groups --all-packages "
    "--no-sync --no-project --no-dev --no-cache --refresh --exact --seed --clear --lib --app --bare --dry-run --check"
)
_UV_RUN = Syntax(_UV_OPTIONS + " -s|--script", stops=True)
UV = Syntax(_UV_OPTIONS + " --script=")  # `--script` takes no value after `run`, but one elsewhere
_PROJECT_OPTIONS = "-C|--directory= -P|--project= -o|--output= -G|--group= -f|--format= -q|--quiet -n|--no-interaction"
_PYTHON_PROJECT = Syntax(_PROJECT_OPTIONS, stops=True)
PROJECT_MANAGER = Syntax(_PROJECT_OPTIONS)
_PYTHON_MANIFESTS = {
    "poetry": ("pyproject.toml", "poetry.lock"),
    "pdm": ("pyproject.toml", "pdm.lock"),
    "rye": ("pyproject.toml", "requirements.lock"),
    "pipenv": ("Pipfile", "Pipfile.lock"),
}
PIP = Syntax(
    "-t|--target= --prefix= --root= -d|--dest= -w|--wheel-dir= --log= --report= -r|--requirement= -c|--constraint= "
    "-e|--editable= -i|--index-url= -f|--find-links= --python= --upgrade-strategy= -U|--upgrade --force-reinstall "
    "-I|--ignore-installed --pre --dry-run -h|--help -q -v -y|--yes",
    abbreviates=True,
)


@_UV_RUN.for_each_reading
def uv(call: Call, leading: Options) -> Status:
    command, *rest = leading.operands or [""]
    if command == "run" or (command == "tool" and rest[:1] == ["run"]):
        return _UV_RUN.run_each_reading(call, rest if command == "run" else rest[1:], partial(_uv_run, call, leading))
    if command == "pip" and not UV.scan(rest).has("-o"):
        return pip(call.child(["pip", *rest], UV.scan(call.arguments).value("--directory")))
    return UV.run_each_reading(call, call.arguments, partial(_uv_manage, call, command))


def _uv_manage(call: Call, command: str, options: Options) -> Status:
    files = call.files.named(f"uv {command}").inside(options.value("--directory", "--project") or ".")
    if options.has("--dry-run", "--check"):
        return UNDECIDED
    if command == "format":
        return call.run(["ruff", "format"], files.cwd)
    _uv_writes(files, command, options)
    return call.world.opaque(files.via, cwd=files.cwd)


def _uv_run(call: Call, leading: Options, options: Options) -> Status:
    program, *arguments = options.operands or [""]
    if options.has("-m", "-s") or program.endswith(".py") or program == "-":
        argv = as_python(options)
    elif program:
        argv = [program.partition("@")[0], *arguments]
    else:
        return UNDECIDED  # uv lists the commands
    return call.run(argv, options.value("--directory") or leading.value("--directory"))


def _uv_writes(files: Files, command: str, options: Options) -> None:
    operands = options.operands[1:]
    if command in ("add", "remove", "lock") or (command == "version" and (operands or options.has("--bump"))):
        _uv_change_project(files, command, options)
    elif command == "venv":
        files.fill(operands[0] if operands else ".venv")
    elif command == "init" and options.has("--script"):
        files.write_if_named(options.value("--script"))
    elif command == "init":
        start_project(files, operands[0] if operands else ".", "pyproject.toml")
    elif command == "python" and operands[:1] == ["pin"] and operands[1:] and not options.has("--global"):
        files.write(".python-version")
    elif command == "build" and (folder := options.value("-o")):
        files.fill(folder)
    else:
        files.write_if_named(options.value("-o"))


def _uv_change_project(files: Files, command: str, options: Options) -> None:
    if script := options.value("--script"):
        files.write(f"{script}.lock" if command == "lock" else script)
        return
    if command != "lock":
        write_manifest(files, "pyproject.toml")
    if not options.has("--frozen", "--locked"):
        write_lock(files, "pyproject.toml", "uv.lock")


@_PYTHON_PROJECT.for_each_reading
def python_projects(call: Call, leading: Options) -> Status:
    command, *rest = leading.operands or [""]
    if command == "run" and rest:
        return call.run(without_separator(rest), leading.value("-C"))
    options = PROJECT_MANAGER.scan(call.arguments)
    files = call.files.named(f"{call.name} {command}").inside(options.value("-C", "-P") or ".")
    if call.name in _PYTHON_MANIFESTS and not options.has("--dry-run", "--check"):
        _write_project_files(files, options, *_PYTHON_MANIFESTS[call.name])
    return call.world.opaque(files.via, cwd=files.cwd)


def _write_project_files(files: Files, options: Options, manifest: str, lock: str) -> None:
    command, *operands = options.operands or [""]
    if command in ("add", "remove", "uninstall") or (command == "install" and operands):
        write_manifest(files, manifest)
        write_lock(files, manifest, lock)
    elif command in ("lock", "update"):
        write_lock(files, manifest, lock)
    elif command == "init" or (command == "version" and operands):
        write_manifest(files, manifest)
    elif command == "export":
        files.write_if_named(options.value("-o"))


@PIP.for_each_reading
def pip(call: Call, options: Options) -> Status:
    command, *_ = options.operands or [""]
    write_outputs(call.files, options.values("--log", "--report"))
    if command in ("list", "show", "freeze", "check", "index", "help") or options.has("--dry-run"):
        return UNDECIDED
    folders = options.values("-t", "--prefix", "--root", "-d", "-w")
    if not folders and command in ("download", "wheel"):
        folders = ["."]
    for folder in folders:
        call.files.fill(folder)
    return call.opaque(f"pip {command}")
