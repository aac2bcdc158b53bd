"""Which Python environment a program that a command starts belongs to."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator

from guard.common import environment
from parsers.effects import Effects, Run
from parsers.programs.options import Options, Syntax
from parsers.text import holes

# Tools that run a program in an environment that they keep for the project.
_PROJECT_RUNNERS = ("uv", "poetry", "pdm", "rye", "pipenv", "hatch", "pixi")
_MOST_LINKS = 40  # as in the kernel
_CONDA = ("conda", "mamba", "micromamba")
_PYTHON = Syntax("-c= -m= -W= -X= -I -P", stops=True)
_PROJECT = "--project= --directory|-C= --group|-G= --active --inexact --sync --dry-run -h|--help -q -v -n -y"
# pip's options, with those that uv and pipx add. Of the rest, only whether one takes a value is in doubt.
PIP = Syntax(
    f"{_PROJECT} --python|-p= -r|--requirement|--requirements= -c|--constraint= -i|--index-url= -f|--find-links= "
    "--target|-t|--root= -U|--upgrade --force-reinstall|--reinstall -I|--ignore-installed --upgrade-strategy= "
    "--upgrade-package|-P|--reinstall-package= --exact --system --all --skip -e --yes",
    abbreviates=True,
)
_SYNTAX = {
    **dict.fromkeys(("pip", "pipx", "uv"), PIP),
    **dict.fromkeys(_CONDA, Syntax("-p|--prefix= -n|--name= -c|--channel= --all --dry-run -h|--help -y", True)),
}
_OTHER = Syntax(_PROJECT)


class Program:
    """A run, with the run that started it. `name` has no version and no `.exe`."""

    def __init__(self, run: Run, parent: Program | None, is_path_known: bool) -> None:
        self.run = run
        self.parent = parent
        self._is_path_known = is_path_known
        self.arguments = run.arguments
        self.name = re.sub(r"(?:-?\d[\d.]*t?)?(?:\.exe)?$", "", os.path.basename(run.path), count=1)
        self._syntax = _PYTHON if self.is_python else _SYNTAX.get(self.name, _OTHER)
        self.options: Options = self._syntax.scan(run.arguments)

    def readings(self) -> Iterator[Program]:
        """The program under each reading of its unknown options."""
        for options in self._syntax.readings(self.arguments):
            reading = Program(self.run, self.parent, self._is_path_known)
            reading.options = options
            yield reading

    def variable(self, name: str) -> str:
        if name in self.run.environment:
            return self.run.environment[name] or ""
        return environment.variable(name)

    def option(self, *names: str) -> str:
        """The last value of the option, or nothing."""
        return self.options.value(*names) or ""

    def path_to(self, spelled: str) -> str:
        return os.path.normpath(os.path.join(self.run.cwd, spelled))

    @property
    def is_python(self) -> bool:
        return self.name in ("python", "pypy", "py")

    @property
    def module_call(self) -> list[str]:
        """For `python -m`, the module and its arguments."""
        first = next(((name, value) for name, value in self.options.found if name in ("-c", "-m")), ("", ""))
        return [first[1] or "", *self.options.operands] if self.is_python and first[0] == "-m" else []

    def prefix(self) -> str | None:
        """The folder of the Python environment that it runs in, or None if that is not known."""
        parent = self.parent
        if parent and parent.module_call:
            return parent.prefix()
        if parent and "/" not in self.run.path:
            if parent.name in _PROJECT_RUNNERS:
                return parent.project_prefix()
            if parent.name in _CONDA:
                return parent.conda_prefix()
        return self.prefix_of(self.run.path)

    def prefix_of(self, spelled: str) -> str | None:
        """For a program's name or path, or an environment's folder."""
        path = self.path_to(spelled) if "/" in spelled else self._on_path(spelled)
        if os.path.isfile(f"{self.path_to(spelled)}/pyvenv.cfg"):
            return self.path_to(spelled)
        if not path or not holes.is_known(path):
            return None
        path = _through_links(path)
        folder = os.path.dirname(path)
        return os.path.dirname(folder) if os.path.basename(folder) == "bin" else None

    def _on_path(self, name: str) -> str | None:
        for folder in self.variable("PATH").split(":"):
            if not (self._is_path_known and holes.is_known(folder)):
                return None
            path = self.path_to(os.path.join(folder, name))
            is_still_to_be_made = folder == f"{self.variable('VIRTUAL_ENV')}/bin" and not os.path.exists(folder)
            if is_still_to_be_made or (os.path.isfile(path) and os.access(path, os.X_OK)):
                return path
        return None

    def project_folder(self) -> str:
        start = self.path_to(self.option("--project", "--directory") or ".")
        return _nearest_with(start, "uv.lock") or _nearest_with(start, "pyproject.toml") or start

    def project_prefix(self) -> str:
        """The environment that a project manager works on. All but uv take an active one."""
        active = self.variable("VIRTUAL_ENV")
        if active and (self.name != "uv" or self.options.has("--active")):
            return self.path_to(active)
        return os.path.join(self.project_folder(), self.variable("UV_PROJECT_ENVIRONMENT") or ".venv")

    def active_prefix(self) -> str | None:
        """The environment that `uv pip` takes when it is told of none."""
        if active := self.variable("VIRTUAL_ENV") or self.variable("CONDA_PREFIX"):
            return self.path_to(active)
        folder = _nearest_with(self.run.cwd, ".venv") or self.run.cwd
        return f"{folder}/.venv"

    def conda_prefix(self) -> str | None:
        if folder := self.option("-p", "--prefix"):
            return self.path_to(folder)
        name = self.option("-n", "--name")
        if not name:
            return self.variable("CONDA_PREFIX") or None
        beside = os.path.join(os.path.dirname(sys.prefix), name)
        return None if name == "base" else beside


def _through_links(path: str) -> str:
    """A virtual environment's `python` is a link to another one's, and still belongs to its own."""
    for _ in range(_MOST_LINKS):
        path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        if not os.path.islink(path) or os.path.isfile(f"{os.path.dirname(os.path.dirname(path))}/pyvenv.cfg"):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return path


def _nearest_with(folder: str, name: str) -> str:
    while not os.path.exists(os.path.join(folder, name)):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def programs_in(found: Effects) -> Iterator[Program]:
    """A run was started by the one before it if its arguments are the last of that one's."""
    # As after `conda activate`, or the `activate` of an environment that the same command makes.
    is_path_known = not any(effect.name.endswith("activate") for effect in found.opaque)
    previous = None
    for run in found.runs:
        parent = previous if previous and _hands_on(previous.arguments, run) else None
        previous = Program(run, parent, is_path_known)
        yield previous


def _hands_on(arguments: list[str], run: Run) -> bool:
    own = len(arguments) - len(run.arguments)
    return own > 0 and arguments[own:] == run.arguments


def is_guards_environment(prefix: str) -> bool:
    if not holes.is_known(prefix):
        return False
    if os.path.realpath(prefix) == os.path.realpath(sys.prefix):
        return True
    # Outside a virtual environment, packages lie in several places, and so do the programs.
    return sys.prefix == sys.base_prefix and prefix in ("/usr/local", environment.expand_home("~/.local"))


def is_virtual(prefix: str | None) -> bool:
    """An environment that is not there yet is about to be made."""
    return prefix is not None and (os.path.isfile(f"{prefix}/pyvenv.cfg") or not os.path.exists(prefix))
