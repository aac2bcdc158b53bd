"""Qwen Code's payloads and settings."""

from __future__ import annotations

import json
import sys

from guard.clients import event as kinds
from guard.clients.adapter import Adapter
from guard.clients.event import Event
from guard.clients.qwen import CLIENT
from guard.common.environment import variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload
    from guard.clients.hook_command import Run, Wiring

_SHELL_TOOLS = ("run_shell_command", "monitor")
_EDIT_TOOLS = ("write_file", "edit", "replace", "notebook_edit")
_SYSTEM_SETTINGS_VARIABLE = "QWEN_CODE_SYSTEM_SETTINGS_PATH"


class Qwen(Adapter):
    PROJECT_FILE = ".qwen/settings.json"
    USER_FILE = "settings.json"
    EVENTS = {
        "PreToolUse": kinds.BEFORE_TOOL,
        "PostToolUse": kinds.AFTER_TOOL,
        "PostToolUseFailure": kinds.AFTER_TOOL,
        "UserPromptSubmit": kinds.PROMPT,
        "SessionStart": kinds.START,
        "Stop": kinds.STOP,
        "SessionEnd": kinds.END,
    }
    TOOLS = (*_SHELL_TOOLS, *_EDIT_TOOLS, "enter_worktree", "mcp__.*")
    PROMPTING_TOOLS = ("agent", "task", "workflow", "send_message", "cron_create", "loop_wakeup")
    SHELL_TOOL = "run_shell_command"
    TRACES = (".qwen", "QWEN.md")
    ACCEPTS_COMMENTS = True
    CAN_ASK = True
    CAN_LAUNCH = True
    RUN_OVERRIDES = {"disableAllHooks": False}
    SILENCING_VARIABLES = ("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE")
    LIMITS = ("Qwen Code loads a project's hooks only when it is started in the project's root, and trusts it",)

    def recognises(self, payload: Payload) -> bool:
        has_own_tool = payload.get("tool_name") in (*_SHELL_TOOLS, *_EDIT_TOOLS) and "toolName" not in payload
        return has_own_tool or "/.qwen/" in str(payload.get("transcript_path"))

    def read_tool(self, event: Event) -> None:
        if event.tool in _SHELL_TOOLS:
            event.runs(folder_field="directory")
            event.is_background = event.tool == "monitor" or event.argument("is_background") is True
        elif event.tool in _EDIT_TOOLS:
            event.writes(event.field("notebook_path" if event.tool == "notebook_edit" else "file_path"))
        elif event.tool in self.PROMPTING_TOOLS:
            event.passes_on()
        elif event.tool == "enter_worktree":
            event.enters_worktree = True
        elif event.tool.startswith("mcp__"):
            event.mcp_tool = event.tool.removeprefix("mcp__")
        else:
            event.may_run_commands()

    def read_prompt(self, event: Event) -> None:
        """The event comes before each request to the model. Only some of the user's own prompts are marked as such."""
        super().read_prompt(event)
        if "submitted_prompt" in event.payload:
            event.prompt = str(event.payload["submitted_prompt"])
        else:
            if not event.prompt.strip():
                event.is_from_user = False
            event.is_of_doubtful_origin = True

    def merged(self, settings: Payload, wiring: Wiring, source: str) -> Payload:
        """It would rewrite a new file to add the version."""
        return super().merged(settings or {"$version": 4}, wiring, source)

    def guard_run(self, run: Run) -> None:
        on_linux, on_macos = self.client.managed_settings
        folder = on_macos if sys.platform == "darwin" else on_linux
        present = variable(_SYSTEM_SETTINGS_VARIABLE) or f"{folder}/settings.json"
        settings = self.merged(self.load_settings(present), run.wiring, present) | self.RUN_OVERRIDES
        run.variables[_SYSTEM_SETTINGS_VARIABLE] = run.write("settings.json", json.dumps(settings))
        # The defaults are looked for beside the settings.
        defaults = variable("QWEN_CODE_SYSTEM_DEFAULTS_PATH") or f"{present.rpartition('/')[0]}/system-defaults.json"
        run.variables["QWEN_CODE_SYSTEM_DEFAULTS_PATH"] = defaults


ADAPTER = Qwen(CLIENT)
