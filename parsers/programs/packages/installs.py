"""Which Python packages an installer changes, and in which environment."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator

from parsers.effects import BASE, CONDA, FOLDER, PROGRAM, SYSTEM, TOOL, PackageChange, PythonEnvironment
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.programs.configuration import nearest_folder_with, text_of
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.python import PIP, PROJECT_MANAGER, UV
from parsers.text import holes

_REMOVES = set("uninstall remove rm purge autoremove erase del unlink uninject".split())
_REPLACES = {"install", "reinstall", "upgrade", "update", "add", "inject"}
_FORCES = ("-U", "--upgrade", "--force-reinstall", "--reinstall", "-I")
_CONDA = Syntax("-p|--prefix= -n|--name= -c|--channel= --all --dry-run -y", abbreviates=True)
_PIPX = Syntax("--python= -r|--requirement= -t|--target= -U|--upgrade --force-reinstall -e -f -q", abbreviates=True)
_SYSTEM_MANAGER = Syntax("-y -q")

Changes = Iterator[PackageChange]


def record_changes(call: Call) -> None:
    """Record what each reading of the command line changes, and where the installer would start a program."""
    run = call.record
    syntax, changes_of, provided = _INSTALLERS.get(run.bare_name, (_SYSTEM_MANAGER, _system_manager, None))
    readings = list(syntax.readings(call.arguments))
    if provided:
        run.provides = provided(call, readings[0])
    if not readings[0].has("--dry-run", "-h", "--help"):
        run.package_changes += [change for options in readings for change in changes_of(call, options)]


def record_inline_pip(call: Call, code: str) -> None:
    """For code that imports pip to call its `main`. Any quoted word may be a package."""
    words = re.findall(r"""["']([\w.-]+)["']""", code)
    if "uninstall" in words and re.search(r"\b(?:import|from) pip\b", code):
        call.record.package_changes.append(PackageChange(call.record.python_environment, words, removes=True))


def _pip(call: Call, options: Options) -> Changes:
    python = options.value("--python") or call.variable("PIP_PYTHON")
    environment = PythonEnvironment(PROGRAM, python) if python else call.record.python_environment
    return _pip_changes(call.files, options, environment, options.operands)


def _pip_changes(files: Files, options: Options, environment: PythonEnvironment, words: list[str]) -> Changes:
    verb, *named = words or [""]
    if verb == "sync" or (verb == "install" and options.has("--exact")):
        yield PackageChange(environment, [], takes_all=True)
    elif verb in ("install", "uninstall") and not options.values("-t", "--root"):
        named += options.values("-e")
        listed = _listed_in(files, options.values("-r"))
        is_unknown = listed is None or not all(map(holes.is_known, named))
        requirements = [*(_requirement_for(files, word) for word in named), *(listed or ())]
        change = PackageChange(environment, requirements, verb == "uninstall", takes_all=is_unknown)
        change.keeps_satisfied = verb == "install" and not options.has(*_FORCES)
        yield change
        yield PackageChange(environment, options.values("--upgrade-package"))


def _listed_in(files: Files, paths: list[str]) -> list[str] | None:
    """The requirements in these files and in those that they name. None if one cannot be read."""
    requirements: list[str] = []
    pending = list(dict.fromkeys(map(files.resolve, paths)))
    for path in pending:
        text = text_of(files, path)
        if text is None or not holes.is_known(text):
            return None
        for line in text.splitlines():
            options = PIP.scan(re.sub(r"(?:^|\s)#.*|\\$", "", line).split())
            requirements += filter(None, [" ".join(options.operands), *options.values("-e")])
            nested = {files.inside(posixpath.dirname(path)).resolve(name) for name in options.values("-r")}
            pending += nested.difference(pending)
    return requirements


def _requirement_for(files: Files, word: str) -> str:
    """A project's folder stands for the name in its manifest."""
    manifest = text_of(files, f"{word}/pyproject.toml") if word.startswith((".", "/")) else None
    name = re.search(r"""(?m)^name\s*=\s*["']([^"']+)""", manifest or "")
    return name[1] if name else word


def _pip_sync(call: Call, options: Options) -> Changes:
    yield PackageChange(call.record.python_environment, [], takes_all=True)


def _uv(call: Call, options: Options) -> Changes:
    command, *words = options.operands or [""]
    if command == "pip":
        return _pip_changes(call.files, options, _uv_pip_environment(call, options), words)
    return _tool_changes(call, options, words) if command == "tool" else _project_changes(call, options)


def _uv_pip_environment(call: Call, options: Options) -> PythonEnvironment:
    python, parent = options.value("--python") or call.variable("UV_PYTHON"), call.record.parent
    if python and not re.fullmatch(r"[\d.]+", python):
        return PythonEnvironment(PROGRAM, python)
    if not python and options.has("--system"):
        return PythonEnvironment(BASE)
    if not python and parent and parent.python:
        return parent.python_environment
    active = call.variable("VIRTUAL_ENV") or call.variable("CONDA_PREFIX")
    return PythonEnvironment(FOLDER, active or f"{nearest_folder_with(call.files, '.venv') or '.'}/.venv")


def _pipx(call: Call, options: Options) -> Changes:
    return _tool_changes(call, options, options.operands)


def _tool_changes(call: Call, options: Options, words: list[str]) -> Changes:
    """For pipx and `uv tool`, which keep an environment for each tool."""
    verb, *named = words or [""]
    action = verb.removesuffix("-all")
    if verb == "runpip" and named:
        yield from _pip_changes(call.files, options, PythonEnvironment(TOOL, named[0]), named[1:])
    if action not in _REMOVES | _REPLACES or verb == "install-all":
        return
    is_for_all = action != verb or options.has("--all")
    if is_for_all or (action != "install" and not all(map(holes.is_known, named))):
        change = PackageChange(PythonEnvironment(TOOL), [], action in _REMOVES, takes_all=True)
        change.spared = [*named, *options.values("--skip")] if is_for_all and options.has("--skip") else []
        yield change
    else:
        for tool in named[:1] if action in ("inject", "uninject") else named + options.values("--from"):
            yield PackageChange(PythonEnvironment(TOOL, tool), [tool], action in _REMOVES)


def _project_changes(call: Call, options: Options) -> Changes:
    """A project manager brings its environment in line with the lock file."""
    verb, *named = options.operands or [""]
    environment = _project_environment(call, options)
    if verb in ("env", "venv") and not _REMOVES.isdisjoint(named[:1]):
        yield PackageChange(environment, [], removes=True, takes_all=True)
    elif verb not in _REMOVES and (verb == "sync" or options.has("--sync")):
        change = PackageChange(environment, [], removes=True, takes_all=not options.has("--inexact"))
        change.spared = re.findall(r"\w+", text_of(call.files, f"{_project(call, options)}/pyproject.toml") or "")
        yield change
    elif verb in _REMOVES | _REPLACES:
        change = PackageChange(environment, named, verb in _REMOVES)
        change.keeps_satisfied = verb in _REPLACES
        yield change


def _project(call: Call, options: Options) -> str:
    files = call.files.inside(options.value("--project", "--directory") or ".")
    return nearest_folder_with(files, "uv.lock") or nearest_folder_with(files, "pyproject.toml") or files.cwd


def _project_environment(call: Call, options: Options) -> PythonEnvironment:
    """All project managers but uv take an active environment."""
    active = call.variable("VIRTUAL_ENV") if call.record.bare_name != "uv" or options.has("--active") else None
    own = call.variable("UV_PROJECT_ENVIRONMENT") or ".venv"
    return PythonEnvironment(FOLDER, active or posixpath.join(_project(call, options), own))


def _conda(call: Call, options: Options) -> Changes:
    verb, *named = options.operands or [""]
    if verb == "env" and named[:1] == ["remove"]:
        yield PackageChange(_conda_environment(call, options), [], removes=True, takes_all=True)
    elif verb in _REMOVES | _REPLACES:
        yield PackageChange(_conda_environment(call, options), named, verb in _REMOVES, options.has("--all"))


def _conda_environment(call: Call, options: Options) -> PythonEnvironment:
    name = options.value("-n")
    folder = options.value("-p") or (None if name else call.variable("CONDA_PREFIX"))
    return PythonEnvironment(FOLDER, folder) if folder else PythonEnvironment(CONDA, name or "base")


def _system_manager(call: Call, options: Options) -> Changes:
    """System package managers change the machine's own Python, under names such as `python3-click`."""
    verbs = options.operands[:3]
    removes = not _REMOVES.isdisjoint(verbs) or options.has("-R")
    if removes or not _REPLACES.isdisjoint(verbs):
        names = [re.sub(r"^(?:python3?-|\w+:|\w+#)", "", word) for word in options.operands]
        yield PackageChange(PythonEnvironment(SYSTEM), names, removes)


# Each installer's options, what it changes, and the environment in which it starts programs.
_INSTALLERS: dict[
    str, tuple[Syntax, Callable[[Call, Options], Changes], Callable[[Call, Options], PythonEnvironment] | None]
] = {
    "pip": (PIP, _pip, None),
    "pip-sync": (PIP, _pip_sync, None),
    "pipx": (_PIPX, _pipx, None),
    "uv": (UV, _uv, _project_environment),
    "pixi": (_SYSTEM_MANAGER, _system_manager, _project_environment),
    "hatch": (PROJECT_MANAGER, lambda call, options: iter(()), _project_environment),
    **dict.fromkeys(("poetry", "pdm", "rye", "pipenv"), (PROJECT_MANAGER, _project_changes, _project_environment)),
    **dict.fromkeys(("conda", "mamba", "micromamba"), (_CONDA, _conda, _conda_environment)),
}
