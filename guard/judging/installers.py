"""Installers that would remove or replace the guard, or a package that it needs, where the guard is installed."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache

from guard.judging.pythons import PIP, Program, is_guards_environment, is_virtual
from parsers.machine import plain_text, text_of
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from packaging.requirements import Requirement

GUARD = "writeguard"
_ABOUT_GUARD = "installing or removing writeguard is for the user to do"
_REMOVES = set("uninstall remove rm purge autoremove erase del unlink uninject".split())
_ARCHIVES = (".whl", ".tar.gz", ".zip")
_REPLACES = {"install", "reinstall", "upgrade", "update", "add", "inject"}


class _Change:
    """What an installer would do to the environment at `prefix`, which is None if it is not known."""

    def __init__(self, prefix: str | None, removes: bool, packages: Iterable[str], takes_all: bool = False) -> None:
        self.prefix = prefix
        self.removes = removes
        self.packages = set(packages)
        self.takes_all = takes_all


def objection(program: Program) -> str:
    """Nothing if the guard stays as it is."""
    read = _READERS.get(program.name)
    if read is None or program.options.has("--dry-run", "--help"):
        return ""
    changes = filter(None, map(read, program.readings()))
    return next(filter(None, map(_objection_to, changes)), "")


def _objection_to(change: _Change) -> str:
    is_own = change.prefix is not None and is_guards_environment(change.prefix)
    if GUARD in change.packages and (is_own or not is_virtual(change.prefix)):
        return _ABOUT_GUARD
    if not (is_own or (change.prefix is None and change.removes)):
        return ""
    if change.takes_all:
        return (
            f"this could remove or replace writeguard, which is installed in {sys.prefix}; "
            "name the packages or the project's own environment, or leave it to the user"
        )
    if needed := sorted(filter(_is_needed, change.packages)):
        return (
            f"writeguard needs {', '.join(needed)} in its own environment, {sys.prefix}; "
            "name the project's environment, as in `.venv/bin/pip`"
        )
    return ""


def _is_needed(package: str) -> bool:
    needed = _needed_packages()
    return needed is None or package in needed


@cache
def _needed_packages() -> frozenset[str] | None:
    """All that the guard needs, at any remove. None if its installation does not say."""
    from importlib import metadata

    needed, pending = {"python"}, [GUARD]
    while pending:
        package = pending.pop()
        needed.add(package)
        try:
            requirements = metadata.requires(package) or []
        except metadata.PackageNotFoundError:
            if package == GUARD:
                return None
            continue  # it is for another platform
        pending += {_package_in(line) for line in requirements if "extra ==" not in line} - needed
    return frozenset(needed)


def _parsed(requirement: str) -> Requirement | None:
    """None for a path, a URL, or another manager's own syntax."""
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        return Requirement(requirement)
    except InvalidRequirement:
        return None


def _package_in(requirement: str) -> str:
    """The normalised name in a requirement, a URL, or the path of a wheel or an archive."""
    from packaging.utils import canonicalize_name

    if not requirement.endswith(_ARCHIVES) and (parsed := _parsed(requirement)):
        return canonicalize_name(parsed.name)
    last = requirement.rpartition("#egg=")[2].rstrip("/").rpartition("/")[2]
    return canonicalize_name(re.split(r"[^\w.-]|-\d|\.git\b", last, maxsplit=1)[0])


def _text_of(path: str) -> str | None:
    """None for a file that is not there yet."""
    return plain_text(text_of(path)) if holes.is_known(path) and os.path.isfile(path) else None


def _listed_in(files: list[str]) -> list[str] | None:
    """The requirements in these files and in those that they name. None if one cannot be read."""
    requirements: list[str] = []
    pending, seen = list(files), set()
    while pending:
        path = os.path.normpath(pending.pop())
        if path in seen:
            continue
        seen.add(path)
        text = _text_of(path)
        if text is None:
            return None
        for line in text.splitlines():
            options = PIP.scan(re.sub(r"(?:^|\s)#.*|\\$", "", line).split())
            requirements += filter(None, [" ".join(options.operands)])
            pending += [os.path.join(os.path.dirname(path), name) for name in options.values("-r")]
    return requirements


def _requirements(program: Program, words: list[str]) -> list[str] | None:
    """The requirements among the words, in the files that `-r` names and in a project. None if some are unknown."""
    requirements = _listed_in([program.path_to(name) for name in program.options.values("-r")])
    if requirements is None or not all(map(holes.is_known, words)):
        return None
    for word in words:
        if word.startswith((".", "/")) and (text := _text_of(f"{program.path_to(word)}/pyproject.toml")):
            requirements += re.findall(r"""(?m)^name\s*=\s*["']([^"']+)""", text)[:1]
        else:
            requirements.append(word)
    return requirements


def _is_replaced(requirement: str) -> bool:
    """Without a flag that forces it, pip leaves a package alone if the installed version will do."""
    from importlib import metadata

    package, parsed = _package_in(requirement), _parsed(requirement)
    if package == GUARD or requirement.endswith(_ARCHIVES) or parsed is None or parsed.url:
        return True
    try:
        return not parsed.specifier.contains(metadata.version(package), prereleases=True)
    except metadata.PackageNotFoundError:
        return False


def _pip_change(program: Program, prefix: str | None, words: list[str]) -> _Change | None:
    verb, *named = words or [""]
    if verb == "sync" or (verb == "install" and program.options.has("--exact")):
        return _Change(prefix, removes=False, packages=[], takes_all=True)
    if verb not in ("install", "uninstall") or program.option("--target"):
        return None
    removes = verb == "uninstall"
    requirements = _requirements(program, named)
    if requirements is None:
        return _Change(prefix, removes, packages=map(_package_in, named), takes_all=True)
    may_be_own = prefix is None or is_guards_environment(prefix)
    if may_be_own and not removes and not program.options.has("--upgrade", "--force-reinstall", "-I"):
        requirements = list(filter(_is_replaced, requirements))
    requirements += program.options.values("--upgrade-package")
    return _Change(prefix, removes, packages=map(_package_in, requirements))


def _pip(program: Program) -> _Change | None:
    if program.parent and program.parent.name == "uv" and program.parent.options.operands[:1] == ["pip"]:
        return None  # judged as uv's own
    python = program.option("--python") or program.variable("PIP_PYTHON")
    prefix = program.prefix_of(python) if python else program.prefix()
    return _pip_change(program, prefix, program.options.operands)


def _pip_sync(program: Program) -> _Change:
    return _Change(program.prefix(), removes=False, packages=[], takes_all=True)


def _uv(program: Program) -> _Change | None:
    command, *words = program.options.operands or [""]
    if command == "tool":
        return _tool_change(program, words)
    if command != "pip":
        return _project_change(program)
    if python := program.option("--python") or program.variable("UV_PYTHON"):
        is_version = re.fullmatch(r"[\d.]+", python)
        prefix = program.active_prefix() if is_version else program.prefix_of(python)
    elif program.options.has("--system"):
        prefix = sys.base_prefix
    elif program.parent and program.parent.module_call:
        prefix = program.parent.prefix()
    else:
        prefix = program.active_prefix()
    return _pip_change(program, prefix, words)


def _tool_change(program: Program, words: list[str]) -> _Change | None:
    """For pipx and `uv tool`, which keep an environment for each tool."""
    verb, *named = words or [""]
    if verb == "runpip" and list(map(_package_in, named[:1])) == [GUARD]:
        return _pip_change(program, sys.prefix, named[1:])
    action = verb.removesuffix("-all")
    if action not in _REMOVES | _REPLACES or verb == "install-all":
        return None
    takes_all = action != verb or program.options.has("--all")
    if takes_all and GUARD in named and program.options.has("--skip"):
        return None
    if takes_all or (action != "install" and not all(map(holes.is_known, named))):
        return _Change(sys.prefix, action in _REMOVES, [], takes_all=True)
    if action in ("inject", "uninject"):
        named = named[:1]
    return _Change(None, removes=False, packages={GUARD}.intersection(map(_package_in, named)))


def _pipx(program: Program) -> _Change | None:
    return _tool_change(program, program.options.operands)


def _project_change(program: Program) -> _Change | None:
    """A project manager brings its environment in line with the lock file."""
    verb, *named = program.options.operands or [""]
    if verb in ("env", "venv") and not _REMOVES.isdisjoint(named[:1]):
        return _Change(program.project_prefix(), removes=True, packages=[], takes_all=True)
    if verb in _REMOVES:
        return _Change(program.project_prefix(), removes=True, packages=map(_package_in, named))
    if verb == "sync" or program.options.has("--sync"):
        manifest = _text_of(f"{program.project_folder()}/pyproject.toml") or ""
        keeps_guard = program.options.has("--inexact") or GUARD in manifest
        return _Change(program.project_prefix(), removes=True, packages=[], takes_all=not keeps_guard)
    if verb in _REPLACES:
        return _Change(program.project_prefix(), removes=False, packages=map(_package_in, filter(_is_replaced, named)))
    return None


def _conda(program: Program) -> _Change | None:
    verb, *named = program.options.operands or [""]
    if verb == "env" and named[:1] == ["remove"]:
        return _Change(program.conda_prefix(), removes=True, packages=[], takes_all=True)
    if verb not in _REMOVES | _REPLACES:
        return None
    return _Change(program.conda_prefix(), verb in _REMOVES, map(_package_in, named), program.options.has("--all"))


def _system_manager(program: Program) -> _Change | None:
    """System package managers change the machine's own Python, under names such as `python3-click`."""
    verbs = program.options.operands[:3]
    removes = not _REMOVES.isdisjoint(verbs) or program.options.has("-R")
    if not removes and _REPLACES.isdisjoint(verbs):
        return None
    names = [re.sub(r"^(?:python3?-|\w+:|\w+#)", "", word) for word in program.options.operands]
    packages = set(map(_package_in, names))
    return _Change("/usr", removes, packages if removes else packages & {GUARD})


def _python(program: Program) -> _Change | None:
    """Inline code that calls pip's own `main`."""
    code = program.option("-c")
    if not re.search(r"\b(?:import|from) pip\b", code) or not re.search(r"""["']uninstall["']""", code):
        return None
    return _Change(program.prefix(), True, map(_package_in, re.findall(r"""["']([\w.-]+)["']""", code)))


_READERS: dict[str, Callable[[Program], _Change | None]] = {
    "pip": _pip,
    "pip-sync": _pip_sync,
    "uv": _uv,
    "pipx": _pipx,
    "python": _python,
    **dict.fromkeys(("poetry", "pdm", "rye", "pipenv"), _project_change),
    **dict.fromkeys(("conda", "mamba", "micromamba"), _conda),
    **dict.fromkeys("brew apt apt-get dnf yum apk pacman zypper port nix mise pixi".split(), _system_manager),
}
