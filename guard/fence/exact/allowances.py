"""What is writable inside the fence though no pattern says so, since programs cannot run without it."""

from __future__ import annotations

import os
import re
import stat
from functools import cached_property

from guard.clients.registry import client_named
from guard.common.environment import expand_home
from guard.fence import toolchains
from guard.fence.exact.caller import Caller
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.paths import mode_of
from guard.fence.job import Origin
from guard.fence.toolchains import Place
from guard.policy import scratch
from guard.policy.patterns import ALWAYS_PROTECTED, SCRATCH, Ruling
from guard.policy.pin import LOCK_FILES
from guard.policy.protected import STATE
from parsers.effects import CREATE, METADATA, MODIFY
from parsers.machine import is_within

SYSTEM_PREFIXES = ("/dev/", "/proc/")
_DEVICE = Ruling(True, SCRATCH)
_SYSTEM_FILE = Ruling(False, None, "it is one of the system's own files")
_MEMORY_DEVICES = ("/dev/mem", "/dev/kmem", "/dev/port")
_DEPENDENCIES = r".*/(?:node_modules|site-packages)/[^/]+"
_DRAFT_NAME = r"(?i)(?:^|[._-])te?mp"
MOST_REMEMBERED = 2000  # folders


def rule_for_system_file(path: str, action: str) -> Ruling | None:
    """Terminals, graphics cards and a process's own settings can be written. None of them can be removed."""
    if path.startswith("/proc/"):
        return _DEVICE if action == MODIFY and path.split("/")[2].isdigit() else _SYSTEM_FILE
    if scratch.is_device(path):
        return _DEVICE if action in (MODIFY, METADATA) else _SYSTEM_FILE
    if action == MODIFY and stat.S_ISCHR(mode_of(path)) and path not in _MEMORY_DEVICES:
        return _DEVICE
    return None


class Allowances:
    """`outputs` are the files to which the command's output was sent."""

    def __init__(self, live: LiveBoundary, origin: Origin, outputs: list[str]) -> None:
        self._live = live
        self._origin = origin
        self._outputs = outputs
        self._places_by_folder: dict[str, list[Place]] = {}

    def admits(self, caller: Caller, path: str, action: str, is_folder: bool, ruling: Ruling) -> bool:
        """For a path that the policy refuses."""
        if self._origin.is_whole_client and client_named(self._origin.client).keeps_file(caller.executable(), path):
            return True
        if ruling.is_protected:
            return self.is_hook(caller) if ruling.reason.endswith(STATE) else self._is_part_of_dependency(path, ruling)
        if action == MODIFY and path in self._outputs:
            return True
        if any(is_within(path, place) and self._may_open(path, place) for place in self._origin.places):
            return True
        is_lock_file = path.rpartition("/")[2] in LOCK_FILES
        if is_lock_file and self._live.boundary.rule(path, programs=caller.tool_names()).is_allowed:
            return True
        is_excluded = (ruling.rule or "").startswith("!")
        return not is_excluded and self._is_in_tool_folder(caller, path, is_folder and action == CREATE)

    def is_tools_draft(self, path: str) -> bool:
        """Whether a new file may be the draft of an open entry beside it, in a tool's folder that is partly closed."""
        folder, _, name = path.rpartition("/")
        beside = (place for place in self._places_near(folder) if place.is_open and not place.programs)
        names = [place.path.rpartition("/")[2] for place in beside if place.path.rpartition("/")[0] == folder]
        is_in_tool_folder = not is_within(expand_home("~"), folder)
        return is_in_tool_folder and any(other in name or re.search(_DRAFT_NAME, name) for other in names)

    def is_hook(self, caller: Caller) -> bool:
        """True for the guard's hook and its children, which run inside the fence only when their whole client does."""
        return self._origin.is_whole_client and any(_runs_hook(process) for process in caller.lineage())

    def _is_part_of_dependency(self, path: str, ruling: Ruling) -> bool:
        """Many packages ship their authors' settings for a client, which no client reads there."""
        boundary = self._live.boundary
        package = re.match(_DEPENDENCIES, path)
        if not package or ruling.rule != ALWAYS_PROTECTED or boundary.protected.reason_for(path):
            return False
        return self._live.rule(package[0], is_folder=True, is_new=False).is_allowed

    @cached_property
    def _places(self) -> list[Place]:
        return toolchains.places() if self._live.boundary.policy.has_scratch else []

    def _is_in_tool_folder(self, caller: Caller, path: str, is_new_folder: bool) -> bool:
        for place in reversed(self._places_near(path.rpartition("/")[0])):
            if place.covers(path):
                is_for_caller = not place.programs or caller.executable() in place.programs
                return place.is_open and is_for_caller and self._may_open(path, place.path)
        if is_new_folder and any(self._leads_to_open_place(folder) for folder in (path, _own_home_of_tool(path))):
            return True
        return self._live.boundary.policy.has_scratch and self._is_programs_own(caller, path)

    def _leads_to_open_place(self, folder: str) -> bool:
        return bool(folder) and any(place.is_open and place.path.startswith(f"{folder}/") for place in self._places)

    def _is_programs_own(self, caller: Caller, path: str) -> bool:
        """True in the data folder that is named for the caller, or for a program that started it."""
        if self._live.boundary.relative(path) is not None:
            return False
        programs = [name for process in caller.lineage() for name in (*process.tool_names(), process.shell_script())]
        for place in toolchains.named_places(programs):
            has_row = any(is_within(other.path, place.path) and other.is_open for other in self._places)
            if place.covers(path) and not has_row:
                return self._may_open(path, place.path)
        return False

    def _places_near(self, folder: str) -> list[Place]:
        """The places that can cover an entry of the folder."""
        if folder not in self._places_by_folder:
            if len(self._places_by_folder) > MOST_REMEMBERED:
                self._places_by_folder.clear()
            near = [place for place in self._places if folder.startswith(place.path.rpartition("/")[0])]
            self._places_by_folder[folder] = near
        return self._places_by_folder[folder]

    def _may_open(self, path: str, place: str) -> bool:
        """A project that lies in a cache folder is no cache."""
        boundary = self._live.boundary
        for root in (*boundary.roots, boundary.policy.root, boundary.checkouts.main):
            if is_within(path, root) and is_within(root, place):
                return False
        return True


def _own_home_of_tool(path: str) -> str:
    """The dotted folder of one tool that directly holds the path, or "". Yarn makes an empty `bin` there."""
    folder = os.path.dirname(path)
    above, name = os.path.split(folder)
    is_dotted = above == os.path.realpath(expand_home("~")) and name.startswith(".")
    return folder if is_dotted and name not in (".config", ".local") else ""


def _runs_hook(process: Caller) -> bool:
    program = process.program()
    if program == "writeguard":
        words = [os.path.basename(word) for word in process.arguments()]
        return words[words.index(program) + 1 :][:1] == ["hook"]
    return program == "writeguard-hook"
