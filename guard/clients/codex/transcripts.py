"""Codex's rollout files: the model's calls, and events for what then ran.

A call that a script makes shows only as such an event, so both are read. They share the call's id.
"""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from guard.clients.event import texts_in
from guard.clients.registry import CODEX
from guard.clients.transcripts import Entry, PastCall, Reader, begins_within

_SHELL_TOOLS = ("exec_command", "shell_command", "shell", "container.exec")
_PATCHED_PATH = r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$"


class CodexReader(Reader):
    def __init__(self) -> None:
        self._session = self._start = self._cwd = self._shell = ""

    def calls_in(self, entry: Entry) -> Iterator[PastCall]:
        item = entry.get("payload", entry)  # the earliest versions wrote the bare item
        if not isinstance(item, dict):
            return
        if entry.get("type") in ("session_meta", "turn_context"):
            self._session = self._session or item.get("id", "")
            self._cwd = item.get("cwd") or self._cwd
            self._start = self._start or self._cwd
        elif item.get("type") == "message" and item.get("role") == "user":
            self._note_shell(item)
        elif call := self._call_in(item["item"] if item.get("type") == "item_completed" else item):
            yield call

    def _note_shell(self, message: Entry) -> None:
        """Codex describes the machine to the model in the user's name."""
        for text in texts_in(message.get("content")):
            if described := re.match(r"(?s)<environment_context>.*?<shell>([^<]+)</shell>", text):
                self._shell = described[1]

    def _call_in(self, item: Entry) -> PastCall | None:
        kind, identity = item.get("type"), item.get("call_id") or item.get("id", "")
        if kind == "function_call":
            return self._function_call(identity, item)
        if kind == "custom_tool_call" and item["name"] == "apply_patch":
            return self._patch(identity, item["input"])
        if kind == "local_shell_call":
            return self._command(identity, item["action"]["command"], item["action"].get("working_directory"))
        if kind in ("exec_command_end", "CommandExecution") and _is_agents_own(item):
            return self._command(identity, item["command"], _path_in(item.get("cwd") or ""))
        if kind in ("patch_apply_end", "FileChange") and item.get("changes"):
            return self._patch(identity, _as_patch(item["changes"]))
        return None

    def _function_call(self, identity: str, item: Entry) -> PastCall | None:
        name = f"{item['namespace'].rstrip('_')}__{item['name']}" if item.get("namespace") else item["name"]
        if name not in (*_SHELL_TOOLS, "apply_patch") and not name.startswith("mcp__"):
            return None
        arguments = json.loads(item["arguments"])
        if name == "apply_patch":
            return self._patch(identity, arguments["input"])
        if name in _SHELL_TOOLS:
            command = arguments.get("cmd") or arguments["command"]
            return self._command(identity, command, arguments.get("workdir"), arguments.get("shell") or "")
        return PastCall(CODEX.name, self._session, identity, self._start, self._cwd, name, arguments, [])

    def _command(self, identity: str, command: str | list[str], folder: str | None, shell: str = "") -> PastCall:
        if isinstance(command, str):
            text = command
        elif command[:1] == ["apply_patch"]:
            return self._patch(identity, command[-1], folder)
        elif len(command) == 3 and command[0].endswith("sh") and command[1] in ("-c", "-lc"):
            shell, _, text = command
        else:
            text = shlex.join(command)
        cwd, shell = self._at(folder), str(shell or self._shell)
        return PastCall(CODEX.name, self._session, identity, self._start, cwd, "Bash", {"command": text}, [], shell)

    def _patch(self, identity: str, text: str, folder: str | None = None) -> PastCall:
        cwd = self._at(folder)
        paths = [os.path.join(cwd, path.strip()) for path in re.findall(_PATCHED_PATH, text)]
        return PastCall(CODEX.name, self._session, identity, self._start, cwd, "apply_patch", {"command": text}, paths)

    def _at(self, folder: str | None) -> str:
        return os.path.join(self._cwd, folder) if folder else self._cwd

    @classmethod
    def files_of(cls, root: str) -> list[Path]:
        home = CODEX.home()
        files = [file for name in ("sessions", "archived_sessions") for file in Path(home, name).rglob("*.jsonl")]
        return sorted(file for file in files if begins_within(file, root))


def _is_agents_own(item: Entry) -> bool:
    """False for the user's own command, and for more input to a running one."""
    return "command" in item and not re.search("user|interaction", str(item.get("source")).lower())


def _path_in(folder: str) -> str:
    return unquote(folder.removeprefix("file://")) if folder.startswith("file://") else folder


def _as_patch(changes: dict[str, Any]) -> str:
    lines = ["*** Begin Patch"]
    for path, change in changes.items():
        lines.append(f"*** {change.get('type', 'update').capitalize()} File: {path}")
        if change.get("move_path"):
            lines.append(f"*** Move to: {change['move_path']}")
    return "\n".join([*lines, "*** End Patch\n"])
