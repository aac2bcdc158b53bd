"""The workspace packages that a scope can name."""

from __future__ import annotations

from guard.common import environment
from guard.common.errors import GuardError
from parsers.machine import Machine
from parsers.machine.workspaces import listing
from parsers.machine.workspaces.listing import Package
from parsers.machine.workspaces.tree import Malformed

__all__ = ["Package", "packages_in"]


def packages_in(root: str) -> list[Package]:
    try:
        return listing.packages_in(Machine(environment.variables()), root)
    except (Malformed, OSError) as error:
        raise GuardError(f"the workspace's packages cannot be listed, because {error}") from error
