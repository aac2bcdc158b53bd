"""Qwen Code's payloads and settings."""

from __future__ import annotations

from guard.clients import event as kinds
from guard.clients.adapter import Adapter
from guard.clients.event import Event, Predecessor
from guard.clients.forks import opening_field
from guard.clients.registry import QWEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_SHELL_TOOLS = ("run_shell_command", "monitor")
_EDIT_TOOLS = ("write_file", "edit", "replace", "notebook_edit")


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
    ACCEPTS_COMMENTS = True
    PROCESS_VARIABLE = "QWEN_CODE_LAUNCHER_PID"
    CAN_ASK = True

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

    def predecessor(self, event: Event) -> Predecessor | None:
        """A fork starts as a resumed conversation does, but each record that it has copied names the parent."""
        if parent := opening_field(event.payload.get("transcript_path"), "forkedFrom", "sessionId"):
            return Predecessor(parent)
        return super().predecessor(event)

    def obstacle_to_asking(self, event: Event) -> str:
        return "Qwen Code does not say whether a person or a program answers its dialog"

    def read_prompt(self, event: Event) -> None:
        """The event comes before each request to the model. Only some of the user's own prompts are marked as such."""
        super().read_prompt(event)
        if "submitted_prompt" in event.payload:
            event.prompt = str(event.payload["submitted_prompt"])
        else:
            if not event.prompt.strip():
                event.is_from_user = False
            event.is_of_doubtful_origin = True


ADAPTER = Qwen(QWEN)
