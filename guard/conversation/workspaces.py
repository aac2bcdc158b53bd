"""The workspace packages that a scope can name."""

from __future__ import annotations

from guard.common import GuardError, environment
from parsers.machine import Machine
from parsers.machine.workspaces import listing
from parsers.machine.workspaces.listing import Package
from parsers.machine.workspaces.tree import Malformed

__all__ = ["Package", "packages_in", "packages_to_guess_from"]
_MOST_FOLDERS_FOR_GUESS = 500  # a guess is made with every prompt


def packages_in(root: str, most_folders: int | None = None) -> list[Package]:
    try:
        return listing.packages_in(Machine(environment.variables()), root, most_folders)
    except (Malformed, OSError) as error:
        raise GuardError(f"the workspace's packages cannot be listed, because {error}") from error


def packages_to_guess_from(root: str) -> list[Package]:
    try:
        return packages_in(root, _MOST_FOLDERS_FOR_GUESS)
    except GuardError:
        return []  # a guess can do without them, and mending the manifest may be the very task
