"""Let `rm` remove a clone that the conversation made, though the clone's own policy closes some of its files."""

from __future__ import annotations

import os

from guard.fence.exact.caller import Caller
from guard.fence.exact.live import LiveBoundary


class OwnClones:
    def __init__(self, live: LiveBoundary) -> None:
        self._live = live
        self._by_process: dict[int, tuple[str, ...]] = {}

    def may_remove(self, caller: Caller, path: str) -> bool:
        """Each clone is judged at the process's first removal, while it is still whole."""
        if caller.thread not in self._by_process:
            self._by_process[caller.thread] = self._removable(caller) if caller.program() == "rm" else ()
        return f"{path}/".startswith(self._by_process[caller.thread])

    def _removable(self, caller: Caller) -> tuple[str, ...]:
        cwd = caller.link("cwd")
        folders = (os.path.realpath(os.path.join(cwd, word)) for word in caller.arguments()[1:])
        rulings = {folder: self._live.boundary.rule_for_own_clone(folder) for folder in folders}
        return tuple(f"{folder}/" for folder, ruling in rulings.items() if ruling and ruling.is_allowed)

    def forget_ended_processes(self) -> None:
        self._by_process = {key: value for key, value in self._by_process.items() if os.path.exists(f"/proc/{key}")}
