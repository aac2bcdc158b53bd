"""Installers that would remove or replace the guard, or a package that it needs, where the guard is installed."""

from __future__ import annotations

import re
import sys
from functools import cache

from guard.judging.pythons import is_guards_environment, may_hold_guard, prefix_of
from parsers.effects import SYSTEM, TOOL, Effects, PackageChange, Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from packaging.requirements import Requirement

GUARD = "writeguard"
_ARCHIVES = (".whl", ".tar.gz", ".zip")


def objection(change: PackageChange, run: Run, found: Effects) -> str:
    """Nothing if the guard stays as it is."""
    prefix = _prefix_of(change, run, found)
    if prefix == "" or not may_hold_guard(prefix):
        return ""
    if GUARD in map(_package_in, change.requirements):
        return "installing or removing writeguard is for the user to do"
    if not (is_guards_environment(prefix) or (prefix is None and change.removes)):
        return ""
    if change.environment.kind == SYSTEM and not change.removes:
        return ""  # the system's manager keeps its own packages in step
    if change.takes_all and GUARD not in change.spared:
        return (
            f"this could remove or replace writeguard, which is installed in {sys.prefix}; "
            "name the packages or the project's own environment, or leave it to the user"
        )
    changed = filter(_is_replaced, change.requirements) if change.keeps_satisfied else change.requirements
    if needed := sorted(set(filter(_is_needed, map(_package_in, changed)))):
        return (
            f"writeguard needs {', '.join(needed)} in its own environment, {sys.prefix}; "
            "name the project's environment, as in `.venv/bin/pip`"
        )
    return ""


def _prefix_of(change: PackageChange, run: Run, found: Effects) -> str | None:
    """As `prefix_of`, and empty for the environment of another tool than the guard."""
    named = change.environment
    if named.kind != TOOL:
        return prefix_of(named, run, found)
    return sys.prefix if not named.name or _package_in(named.name) == GUARD else ""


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
            continue  # the package is for another platform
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


def _is_replaced(requirement: str) -> bool:
    """Without a flag that forces it, pip leaves a package alone if the installed version will do."""
    from importlib import metadata

    package, parsed = _package_in(requirement), _parsed(requirement)
    if requirement.endswith(_ARCHIVES) or parsed is None or parsed.url:
        return True
    try:
        return not parsed.specifier.contains(metadata.version(package), prereleases=True)
    except metadata.PackageNotFoundError:
        return False
