"""What a client tells the hook, and what it is told, in terms common to all clients."""

from __future__ import annotations

import json
import os
from collections.abc import Callable

from guard.errors import GuardError
from parsers.model.files import Files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]

BEFORE_TOOL, AFTER_TOOL, PROMPT, START, STOP, END = "before tool", "after tool", "prompt", "start", "stop", "end"
SUBAGENT_START, SUBAGENT_STOP, OTHER = "subagent start", "subagent stop", "other"


class Reply:
    def __init__(self, status: int = 0, output: Payload | None = None, error: str = "") -> None:
        self.status = status
        self.output = json.dumps(output) if output else ""
        self.error = error


class Event:
    def __init__(self, kind: str, payload: Payload, session: object, cwd: object, launch_variable: str = "") -> None:
        self.kind = kind
        self.payload = payload
        self.session = session if isinstance(session, str) else ""
        self.launch_folder = os.environ.get(launch_variable, "")
        if cwd is not None and not (isinstance(cwd, str) and cwd.startswith("/") and "\0" not in cwd):
            raise GuardError("the payload's `cwd` is not an absolute path")
        self.cwd: str = encodable(cwd or self.launch_folder or os.getcwd())
        self.subagent = str(payload.get("agent_id") or "")
        self.tool = ""
        self.arguments: object = None
        # What the call does: at most one of these is set.
        self.command: str | None = None
        self.edit: Callable[[Files], object] | None = None
        self.paths: list[str] = []  # those that an edit names
        self.mcp_tool = ""

    def set_tool(self, name: object, arguments: object) -> None:
        if not isinstance(name, str) or not name:
            raise GuardError("the payload names no tool")
        self.tool, self.arguments = name, arguments

    def field(self, *names: str) -> str:
        """The first of these that the call has, which must be text."""
        values = [self.arguments.get(name) for name in names] if isinstance(self.arguments, dict) else []
        value = next((value for value in values if value is not None), None)
        if not isinstance(value, str):
            raise GuardError(f"the {self.tool} call has no text in `{names[0]}`")
        return encodable(value)

    def runs(self, folder_field: str = "") -> None:
        self.command = self.field("command")
        if isinstance(self.arguments, dict) and self.arguments.get(folder_field):
            self.cwd = os.path.join(self.cwd, self.field(folder_field))

    def writes(self, *paths: str) -> None:
        """Clients differ on whether `..` is collapsed before links are followed, so both readings count."""
        if not all(paths) or "\0" in "".join(paths):
            raise GuardError(f"the {self.tool} call's path is empty or holds a NUL byte")
        self.paths = list(paths)
        readings = dict.fromkeys(r for path in paths for r in (path, os.path.normpath(os.path.expanduser(path))))

        def edit(files: Files) -> None:
            for reading in readings:
                files.record_edit(reading)

        self.edit = edit

    def patches(self, text: str) -> None:
        from parsers.programs.files.patches import apply_agent_patch

        if "*** Begin Patch" not in text:
            raise GuardError(f"the {self.tool} call holds no patch that can be read")
        self.edit = lambda files: apply_agent_patch(files, encodable(text))


def encodable(text: str) -> str:
    """As the client will pass it on: a lone surrogate becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
