"""OpenCode has plugins in place of hooks, so its settings file is a plugin: plugin.js, with the entries in it."""

from __future__ import annotations

import re

from guard.clients import event as kinds
from guard.clients.adapter import Adapter
from guard.clients.event import Event, Predecessor
from guard.clients.registry import OPENCODE
from guard.common.environment import variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload
    from guard.common.checkouts import Checkouts

SETTINGS_IN_PLUGIN = r"(?s)(?<=\nconst SETTINGS = ).*?(?=\r?\n// End of the settings\.)"
_EDIT_TOOLS = ("write", "edit", "multiedit")
_PATCH_TOOLS = ("apply_patch", "patch")


class OpenCode(Adapter):
    PROJECT_FILE = ".opencode/plugins/writeguard.js"
    USER_FILE = "plugins/writeguard.js"
    EVENTS = {
        "PreToolUse": kinds.BEFORE_TOOL,
        "PostToolUse": kinds.AFTER_TOOL,
        "UserPromptSubmit": kinds.PROMPT,
        "SessionStart": kinds.START,
        "Stop": kinds.STOP,
    }
    TOOLS = ("bash", *_EDIT_TOOLS, *_PATCH_TOOLS)
    SHELL_TOOL = "bash"

    def recognises(self, payload: Payload) -> bool:
        return "opencode" in payload

    def read(self, payload: Payload) -> Event:
        event = super().read(payload)
        event.launch_folder = str(_context(payload).get("directory") or "")
        return event

    def read_tool(self, event: Event) -> None:
        if event.tool in (self.SHELL_TOOL, "shell"):
            event.runs(folder_field="workdir")
        elif event.tool in _EDIT_TOOLS:
            event.writes(event.field("filePath"))
        elif event.tool in _PATCH_TOOLS:
            event.patches(event.field("patchText"))
        elif event.tool == "task":
            event.passes_on()
        elif "_" in event.tool:  # the server's name, and then the tool's
            event.mcp_tool = event.tool
        else:
            event.may_run_commands()

    def read_prompt(self, event: Event) -> None:
        """`opencode run` puts each argument that holds a space in quotes, which are not the user's."""
        super().read_prompt(event)
        if event.payload.get("is_headless"):
            quoted = r'(?<!\S)"((?:\\"|[^"])* (?:\\"|[^"])*)"(?!\S)'
            event.prompt = re.sub(quoted, lambda match: match[1].replace('\\"', '"'), event.prompt, count=1)

    def predecessor(self, event: Event) -> Predecessor | None:
        """The plugin leaves a conversation's id in its metadata, which a fork copies."""
        parent = _context(event.payload).get("forkedFrom")
        return Predecessor(parent) if isinstance(parent, str) else None

    def shell_path(self, event: Event) -> str:
        return str(_context(event.payload).get("shell") or variable("SHELL"))

    def settings_folders(self, start: Checkouts) -> list[str]:
        return list(dict.fromkeys((start.top or start.root, start.root)))

    def settings_text(self, text: str) -> str:
        found = re.search(SETTINGS_IN_PLUGIN, text)
        if found is None:
            raise ValueError("it is not the plugin that writeguard writes")
        return found[0]


def _context(payload: Payload) -> Payload:
    context = payload.get("opencode")
    return context if isinstance(context, dict) else {}


ADAPTER = OpenCode(OPENCODE)
