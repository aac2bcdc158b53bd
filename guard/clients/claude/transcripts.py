"""Claude Code's transcripts: one message a line, each with its conversation and its folder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from guard.clients.registry import CLAUDE
from guard.clients.transcripts import Entry, PastCall, Reader, begins_within

_CONTENTS = ("content", "old_string", "new_string", "edits", "new_source")  # large, and of no weight in a verdict


def folder_of(root: str) -> Path:
    return Path(CLAUDE.home(), "projects", re.sub(r"[^A-Za-z0-9]", "-", root))


class ClaudeReader(Reader):
    def __init__(self) -> None:
        self._starts: dict[str, str] = {}
        self._shell = ""

    def calls_in(self, entry: Entry) -> Iterator[PastCall]:
        session, cwd = str(entry.get("sessionId") or ""), str(entry.get("cwd") or "")
        if cwd:
            self._starts.setdefault(session, cwd)
        attachment = entry.get("attachment")
        if isinstance(attachment, dict) and attachment.get("type") == "environment":
            self._shell = str(attachment.get("snapshot", {}).get("shell") or self._shell)
        message = entry.get("message")
        content = message.get("content") if isinstance(message, dict) else None
        if not isinstance(content, list):
            return
        for block in content:
            if block.get("type") == "tool_use":
                arguments = {name: value for name, value in block["input"].items() if name not in _CONTENTS}
                paths = [str(arguments[name]) for name in ("file_path", "notebook_path") if name in arguments]
                start, identity = self._starts.get(session, ""), block.get("id", "")
                yield PastCall(CLAUDE.name, session, identity, start, cwd, block["name"], arguments, paths, self._shell)

    @classmethod
    def files_of(cls, root: str) -> list[Path]:
        """A folder's name cannot tell `app/web` from `app-web`; a transcript can."""
        own = folder_of(root)
        files: list[Path] = []
        for folder in own.parent.glob(f"{own.name}*"):
            if folder == own or any(begins_within(file, root) for file in folder.glob("*.jsonl")):
                files += folder.rglob("*.jsonl")
        return sorted(files)
