"""Where on this machine a Python environment lies, and whether it is the guard's."""

from __future__ import annotations

import os
import sys

from guard.common import environment
from parsers.effects import BASE, CONDA, FOLDER, PROGRAM, SYSTEM, Effects, PythonEnvironment, Run
from parsers.text import holes

_MOST_LINKS = 40  # as in the kernel


def prefix_of(named: PythonEnvironment, run: Run, found: Effects) -> str | None:
    """The folder of an environment that the run names, or None if that is not known."""
    if named.kind == FOLDER:
        return _path_to(run, named.name)
    if named.kind == PROGRAM:
        return _prefix_of_program(named.name, run, found)
    if named.kind == CONDA:
        return None if named.name == "base" else os.path.join(os.path.dirname(sys.prefix), named.name)
    return {BASE: sys.base_prefix, SYSTEM: "/usr"}.get(named.kind)


def is_guards_environment(prefix: str | None) -> bool:
    if prefix is None or not holes.is_known(prefix):
        return False
    if os.path.realpath(prefix) == os.path.realpath(sys.prefix):
        return True
    # Outside a virtual environment, packages lie in several places, and so do the programs.
    return sys.prefix == sys.base_prefix and prefix in ("/usr/local", environment.expand_home("~/.local"))


def may_hold_guard(prefix: str | None) -> bool:
    """False only for another virtual environment. One that is not there yet is about to be made."""
    if prefix is None or is_guards_environment(prefix):
        return True
    return os.path.exists(prefix) and not os.path.isfile(f"{prefix}/pyvenv.cfg")


def may_import_guard(run: Run, found: Effects) -> bool:
    """Whether the run is a Python in which `guard` may be writeguard's package."""
    if run.python is None:
        return False
    folders = [_path_to(run, folder) for folder in _variable(run, "PYTHONPATH").split(":") if folder]
    first = next(filter(_holds_guard_module, [run.cwd, *folders]), None)
    if first and not run.python.is_isolated:
        return os.path.isfile(f"{first}/writeguard_launcher.py")
    return may_hold_guard(prefix_of(run.python_environment, run, found))


def _holds_guard_module(folder: str) -> bool:
    return any(os.path.isfile(f"{folder}/{name}") for name in ("guard.py", "guard/__init__.py"))


def _variable(run: Run, name: str) -> str:
    return (run.environment[name] or "") if name in run.environment else environment.variable(name)


def _path_to(run: Run, spelled: str) -> str:
    return os.path.normpath(os.path.join(run.cwd, spelled))


def _prefix_of_program(spelled: str, run: Run, found: Effects) -> str | None:
    """For a program's name or path, or an environment's folder."""
    if os.path.isfile(f"{_path_to(run, spelled)}/pyvenv.cfg"):
        return _path_to(run, spelled)
    path = _path_to(run, spelled) if "/" in spelled else _on_path(spelled, run, found)
    if not path or not holes.is_known(path):
        return None
    folder = os.path.dirname(_through_links(path))
    return os.path.dirname(folder) if os.path.basename(folder) == "bin" else None


def _on_path(name: str, run: Run, found: Effects) -> str | None:
    # PATH is not known after `conda activate`, or the `activate` of an environment that the same command makes.
    if any(effect.name.endswith("activate") for effect in found.opaque):
        return None
    for folder in _variable(run, "PATH").split(":"):
        if not holes.is_known(folder):
            return None
        path = _path_to(run, os.path.join(folder, name))
        is_still_to_be_made = folder == f"{_variable(run, 'VIRTUAL_ENV')}/bin" and not os.path.exists(folder)
        if is_still_to_be_made or (os.path.isfile(path) and os.access(path, os.X_OK)):
            return path
    return None


def _through_links(path: str) -> str:
    """A virtual environment's `python` is a link to another one's, and still belongs to its own."""
    for _ in range(_MOST_LINKS):
        path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        if not os.path.islink(path) or os.path.isfile(f"{os.path.dirname(os.path.dirname(path))}/pyvenv.cfg"):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return path
