"""Which clients a project is worked on with."""

import os
import shutil

from guard.clients.entries import is_installed
from guard.clients.registry import NAMES, adapter_named, installer_of


def advice_for_other_clients(root: str, installed: str) -> list[str]:
    """A line for each client that has left files in the project, or is on PATH, and has no hook."""
    lines = []
    for adapter in map(adapter_named, NAMES):
        if adapter.name == installed:
            continue
        traces = [name for name in installer_of(adapter).TRACES if os.path.lexists(f"{root}/{name}")]
        traces += [f"`{name}` on PATH" for name in adapter.client.programs[:1] if shutil.which(name)]
        if traces and not is_installed(adapter, root):
            command = f"writeguard install --agent {adapter.name}"
            lines.append(f"Found {traces[0]}. To guard {adapter.client.title} too: {command}")
    return lines
