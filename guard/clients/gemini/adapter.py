"""Gemini CLI's payloads. Gemini rewrites a path after the hook has seen it, so every reading is checked."""

from __future__ import annotations

import os

from guard.clients import event as kinds
from guard.clients.adapter import Adapter
from guard.clients.event import Event, Reply
from guard.clients.registry import GEMINI
from parsers.model.files import Files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload


class Gemini(Adapter):
    PROJECT_FILE = ".gemini/settings.json"
    USER_FILE = "settings.json"
    EVENT = "BeforeTool"
    EVENTS = {
        "BeforeTool": kinds.BEFORE_TOOL,
        "AfterTool": kinds.AFTER_TOOL,
        "BeforeAgent": kinds.PROMPT,
        "SessionStart": kinds.START,
        "AfterAgent": kinds.STOP,
        "SessionEnd": kinds.END,
    }
    TOOLS = ("run_shell_command", "write_file", "replace", "mcp_.*")
    PROMPTING_TOOLS = ("invoke_agent",)
    SHELL_TOOL = "run_shell_command"
    ACCEPTS_COMMENTS = True

    def recognises(self, payload: Payload) -> bool:
        name = payload.get("hook_event_name")
        return name in tuple(self.EVENTS) and (not str(name).startswith("Session") or "/.gemini/" in str(payload))

    def read_tool(self, event: Event) -> None:
        if event.tool == self.SHELL_TOOL:
            event.runs(folder_field="dir_path")
            event.is_background = event.argument("is_background") is True
        elif event.tool in ("write_file", "replace"):
            _read_edit(event, event.field("file_path"))
        elif event.tool in self.PROMPTING_TOOLS:
            event.passes_on()
        elif event.tool.startswith("mcp_"):
            event.mcp_tool = event.tool.removeprefix("mcp_")
        else:
            event.may_run_commands()

    def read_result(self, event: Event) -> None:
        super().read_result(event)
        event.has_failed = "\nExit Code: " in event.result  # Gemini leaves the line out for 0

    def read_prompt(self, event: Event) -> None:
        """Around the user's words Gemini puts what hooks have said, and the text of each file that an @ names."""
        super().read_prompt(event)
        typed = event.prompt.partition("\n--- Content from referenced files ---")[0]
        event.prompt = typed.rpartition("</hook_context>")[2] if typed.startswith("<hook_context>") else typed

    def refuse_prompt(self, event: Event, reason: str) -> Reply:
        return Reply(0, {"decision": "deny", "reason": reason})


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


ADAPTER = Gemini(GEMINI)
