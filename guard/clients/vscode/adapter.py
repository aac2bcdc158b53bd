"""VS Code's Copilot agent, from its documentation and its sources alone. It runs the entries of Copilot CLI."""

from __future__ import annotations

import os
import re

from guard.clients import event as kinds
from guard.clients.adapter import Adapter
from guard.clients.copilot import adapter as copilot
from guard.clients.event import Event, Reply
from guard.clients.registry import VSCODE
from guard.common import GuardError
from guard.common.environment import variable, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_TERMINAL_TOOLS = ("run_in_terminal", "send_to_terminal")
_FILE_TOOLS = ("create_file", "replace_string_in_file", "insert_edit_into_file", "edit_notebook_file")
_LIST_TOOLS = ("multi_replace_string_in_file", "edit_files", "editFiles")
_RENAME_TOOL = "vscode_renameSymbol"
_OWN_TOOLS = (*_TERMINAL_TOOLS, *_FILE_TOOLS, *_LIST_TOOLS, "create_directory", "create_and_run_task", _RENAME_TOOL)
_PROMPTING_TOOLS = ("runSubagent", "execution_subagent", "search_subagent")
_COMMON_NAMES = {"hookEventName": "hook_event_name", "sessionId": "session_id"}
# Languages whose files refer to each other's symbols, by their endings. Any other language stands alone.
_RELATED_ENDINGS = (
    ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro",
    ".py .pyi .ipynb",
    ".c .h .cc .cpp .cxx .hh .hpp .m .mm",
    ".java .kt .kts .scala",
    ".cs .razor .cshtml .xaml",
)
# VS Code sends each event under Claude Code's name for it, whatever the entry calls it.
_SENT_EVENTS = {
    "PreToolUse": kinds.BEFORE_TOOL,
    "PostToolUse": kinds.AFTER_TOOL,
    "UserPromptSubmit": kinds.PROMPT,
    "SessionStart": kinds.START,
    "Stop": kinds.STOP,
}


class VsCode(Adapter):
    ENTRY_NAME = copilot.ADAPTER.name
    PROJECT_FILE = copilot.ADAPTER.PROJECT_FILE
    USER_FILE = copilot.ADAPTER.USER_FILE
    EVENT = copilot.ADAPTER.EVENT
    EVENTS = copilot.ADAPTER.EVENTS
    TOOLS = (*_OWN_TOOLS, "apply_patch")
    SHELL_TOOL = "run_in_terminal"
    CAN_ASK = True

    def recognises(self, payload: Payload) -> bool:
        if "hookEventName" in payload or payload.get("tool_name") in _OWN_TOOLS:
            return True
        transcript = str(payload.get("transcript_path")).lower()
        return "copilot-chat" in transcript or "/workspacestorage/" in transcript

    def kind_of(self, payload: Payload) -> str:
        name = payload.get("hookEventName", payload.get("hook_event_name"))
        return _SENT_EVENTS.get(str(name)) or super().kind_of(payload | {"hook_event_name": name})

    def read(self, payload: Payload) -> Event:
        return super().read({_COMMON_NAMES.get(key, key): value for key, value in payload.items()})

    def read_tool(self, event: Event) -> None:
        if event.tool in _TERMINAL_TOOLS:
            event.runs()
            event.is_background = event.argument("isBackground") is True or event.argument("mode") == "async"
        elif event.tool in _FILE_TOOLS:
            event.writes(_as_path(event.field("filePath")))
        elif event.tool in _LIST_TOOLS:
            event.writes(*map(_as_path, _listed_files(event)))
        elif event.tool == "create_directory":
            event.paths = [_as_path(event.field("dirPath"))]
            event.edit = lambda files: files.make_folder(event.paths[0])
        elif event.tool == "apply_patch":
            event.patches(event.field("input"))
        elif event.tool in _READERS:
            _READERS[event.tool](event)
        elif event.tool in _PROMPTING_TOOLS:
            event.passes_on()
        elif event.tool.startswith("mcp_"):
            event.mcp_tool = event.tool.removeprefix("mcp_")
        elif event.tool != "memory":  # whose `command` is a verb, and whose notes lie in the editor's own storage
            event.may_run_commands()

    def obstacle_to_asking(self, event: Event) -> str:
        return "VS Code does not say whether it approves calls by itself"

    def shell_path(self, event: Event) -> str:
        return variable("SHELL")

    def notice(self, event: Event, for_user: str, for_model: str) -> Reply:
        if event.kind == kinds.STOP and for_model:
            refusal = {"hookEventName": "Stop", "decision": "block", "reason": self.own_prompt(for_model)}
            return Reply(0, {"systemMessage": for_user, "hookSpecificOutput": refusal})
        return super().notice(event, for_user, for_model)

    def refuse_prompt(self, event: Event, reason: str) -> Reply:
        return Reply(0, {"continue": False, "stopReason": reason})


def _as_path(text: str) -> str:
    """VS Code's tools also take a URI, such as that of a notebook's cell or of a file on the remote host."""
    if not re.match(r"(?:file|vscode-[\w-]+):", text):
        return text
    from urllib.parse import unquote, urlsplit

    return unquote(urlsplit(text).path)


def _listed_files(event: Event) -> list[str]:
    items = event.argument("replacements") or event.argument("files")
    if not isinstance(items, list):
        raise GuardError(f"the {event.tool} call lists no files")
    paths = [item.get("filePath") if isinstance(item, dict) else item for item in items]
    if not all(isinstance(path, str) for path in paths):
        raise GuardError(f"the {event.tool} call has an item without `filePath`")
    return [kinds.encodable(str(path)) for path in paths]


def _read_rename(event: Event) -> None:
    """The language server edits every reference, which can be in any file of that language that holds the name."""
    from parsers.machine import Machine

    path = _as_path(event.field("uri" if event.argument("uri") else "filePath"))
    ending = os.path.splitext(path)[1]
    endings = next((group for group in map(str.split, _RELATED_ENDINGS) if ending in group), [ending])
    search = ["grep", "--no-index", "--exclude-standard", "-lzIwF", "-e", event.field("symbol"), "--"]
    found = Machine(variables()).git(event.cwd, *search, *(f"*{each}" for each in endings))
    event.writes(path, *(os.path.join(event.cwd, name) for name in (found or "").split("\0")[:-1]))


def _read_task(event: Event) -> None:
    """The tool adds the task to the folder's tasks.json, and then runs it there."""
    import shlex

    task = event.argument("task")
    if not isinstance(task, dict) or not isinstance(task.get("command"), str):
        raise GuardError(f"the {event.tool} call has no text in `task.command`")
    if event.argument("workspaceFolder"):
        event.cwd = _as_path(event.field("workspaceFolder"))
    # VS Code quotes only an argument that holds a space.
    arguments = [shlex.quote(word) if " " in word else word for word in kinds.texts_in(task.get("args"))]
    event.command = kinds.encodable(": >> .vscode/tasks.json\n" + " ".join([task["command"], *arguments]))


_READERS = {"create_and_run_task": _read_task, _RENAME_TOOL: _read_rename}
ADAPTER = VsCode(VSCODE)
