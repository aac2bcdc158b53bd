"""Gemini CLI. It rewrites a path after the hook has seen it, so every reading is checked."""

from __future__ import annotations

import os
from collections.abc import Iterator

from guard.agents import event as kinds
from guard.agents.adapter import Adapter
from guard.agents.event import Event
from parsers.model.files import Files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload
    from guard.agents.wiring import Wiring


class Gemini(Adapter):
    NAME = "gemini"
    PROJECT_FILE = ".gemini/settings.json"
    USER_FILE = "settings.json"
    EVENT = "BeforeTool"
    EVENTS = {"BeforeTool": kinds.BEFORE_TOOL}
    TOOLS = ("run_shell_command", "write_file", "replace", "mcp_.*")
    SHELL_TOOL = "run_shell_command"
    TIMEOUT_UNIT = 0.001

    def recognises(self, payload: Payload) -> bool:
        return payload.get("hook_event_name") in tuple(self.EVENTS)

    def read_tool(self, event: Event) -> None:
        if event.tool == self.SHELL_TOOL:
            event.runs(folder_field="dir_path")
        elif event.tool in ("write_file", "replace"):
            _read_edit(event, event.field("file_path"))
        elif event.tool.startswith("mcp_"):
            event.mcp_tool = event.tool.removeprefix("mcp_")

    def entry(self, event_name: str, wiring: Wiring) -> Payload:
        return {"name": "writeguard"} | super().entry(event_name, wiring)

    def silencers(self, settings: Payload, has_ours: bool) -> Iterator[tuple[str, str]]:
        switches = settings.get("hooksConfig")
        if isinstance(switches, dict) and (
            switches.get("enabled") is False or "writeguard" in switches.get("disabled", ())
        ):
            yield "switches the hook off in hooksConfig", "remove that setting"


def _read_edit(event: Event, path: str) -> None:
    from urllib.parse import unquote

    bare = [path, path.lstrip("@"), path.lstrip("@").removeprefix("file://")]
    readings = list(dict.fromkeys(reading for text in bare for reading in (text, unquote(text))))
    event.writes(*readings)
    edit_named = event.edit

    def edit(files: Files) -> None:
        assert edit_named is not None
        edit_named(files)
        if event.tool == "replace":
            _edit_namesakes(files, readings)

    event.edit = edit


def _edit_namesakes(files: Files, paths: list[str]) -> None:
    """`replace` searches the project for a relative path that does not exist."""
    missing = tuple(path for path in paths if not os.path.isabs(path) and not files.node(path).exists)
    if not missing:
        return
    names = set(map(os.path.basename, missing))
    for found, _ in files.disk.walk(files.cwd, lambda folder: os.path.basename(folder) not in (".git", "node_modules")):
        if found.endswith(missing) and os.path.basename(found) in names:
            files.record_edit(found)


ADAPTER = Gemini()
