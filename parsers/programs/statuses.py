"""The size, times, owner and mode of a path. The simulated disk keeps none, so they come from the real one."""

from __future__ import annotations

import os
import posixpath

from parsers.model.files import Files
from parsers.text import holes


class Statuses:
    """What one program finds when it starts."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._changed = {_known_part(path) for path in files.world.written}  # each with all that is below it
        self._holders = set(map(posixpath.dirname, self._changed))  # folders whose times may be new

    def of(self, path: str, follow: bool) -> os.stat_result | None:
        """None if a step of the command may have changed the status."""
        files = self._files
        place = files.resolve(path, follow)
        if files.disk.is_disturbed or place in files.world.written or place in self._holders:
            return None
        if self._lies_in_changed(place) or files.node(path, follow).source != place:
            return None
        return files.world.machine.status(place)

    def _lies_in_changed(self, place: str) -> bool:
        while self._changed and place:
            place = place.rpartition("/")[0]
            if place in self._changed:
                return True
        return False


def _known_part(path: str) -> str:
    while not holes.is_known(path):
        path = path.rpartition("/")[0]
    return path
