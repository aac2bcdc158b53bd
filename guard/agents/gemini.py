"""Gemini CLI. It rewrites a path after the hook has seen it, so every reading is checked."""

from __future__ import annotations

import os
from urllib.parse import unquote

from guard.agents import claude
from guard.agents.event import BEFORE_TOOL, Event, Reply
from guard.judging.verdict import ALLOW, WARN
from parsers.model.files import Files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload

NAME = "gemini"
PROJECT_FILE = USER_FILE = ".gemini/settings.json"
EVENT = "BeforeTool"
TOOLS = ("run_shell_command", "write_file", "replace", "mcp_server_tool")


def read(payload: Payload) -> Event:
    event = Event(BEFORE_TOOL, payload, payload.get("session_id"), payload.get("cwd"), "GEMINI_PROJECT_DIR")
    event.set_tool(payload.get("tool_name"), payload.get("tool_input"))
    if event.tool == "run_shell_command":
        event.runs(folder_field="dir_path")
    elif event.tool in ("write_file", "replace"):
        _read_edit(event, event.field("file_path"))
    elif event.tool.startswith("mcp_"):
        event.mcp_tool = event.tool[4:]
    return event


def _read_edit(event: Event, path: str) -> None:
    bare = [path, path.lstrip("@"), path.lstrip("@").removeprefix("file://")]
    readings = list(dict.fromkeys(reading for text in bare for reading in (text, unquote(text))))
    event.writes(*readings)
    named = event.edit

    def edit(files: Files) -> None:
        assert named is not None
        named(files)
        # `replace` searches the project for a relative path that does not exist.
        missing = [reading for reading in readings if not os.path.isabs(reading) and not files.node(reading).exists]
        if event.tool == "replace" and missing:
            for found, _ in files.disk.walk(
                files.cwd, lambda folder: os.path.basename(folder) not in (".git", "node_modules")
            ):
                if found.endswith(tuple(missing)) and os.path.basename(found) in map(os.path.basename, missing):
                    files.record_edit(found)

    event.edit = edit


def answer(event: Event, decision: int, message: str) -> Reply:
    if decision <= WARN:
        return Reply() if decision == ALLOW else Reply(0, {"systemMessage": message})
    return Reply(2, error=message)


def hooks(command: str) -> dict[str, Payload]:
    entry = {
        "type": "command",
        "name": "writeguard",
        "command": f"{command} || exit 2",
        "timeout": claude.TIMEOUT * 1000,
    }
    return {EVENT: {"matcher": "run_shell_command|write_file|replace|mcp_.*", "hooks": [entry]}}


def probe(command: str, cwd: str) -> Payload:
    return {"hook_event_name": EVENT, "cwd": cwd, "tool_name": "run_shell_command", "tool_input": {"command": command}}
