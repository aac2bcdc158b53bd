"""MCP tools that write files: the reference filesystem server's, and those that the policy maps."""

from __future__ import annotations

import json
import re

from guard.clients.event import Event, encodable
from guard.common import GuardError
from guard.common.environment import expand_home
from parsers.model import transfer


def _is_named(called: str, name: str) -> bool:
    """Each client joins the server's name to the tool's in its own way, and Cursor leaves the server out."""
    called, name = (re.sub(r"[-_:]+", "_", text.removeprefix("mcp__")) for text in (called, name))
    return f"_{called}".endswith(f"_{name}") or name.endswith(f"_{called}")


def read_mcp_call(event: Event, mapped_tools: dict[str, list[str]]) -> None:
    """`mapped_tools` has the fields that hold paths, for each tool that the policy names."""
    if isinstance(event.arguments, str) and event.arguments.startswith("{"):
        event.arguments = json.loads(event.arguments)
    arguments = event.arguments if isinstance(event.arguments, dict) else {}
    fields = next((fields for name, fields in mapped_tools.items() if _is_named(event.mcp_tool, name)), None)
    if fields is not None:
        paths = [path for field in fields for path in _values(arguments, field.split("."))]
        if fields and not paths:
            raise GuardError(
                f"the {event.tool} call has no path in {', '.join(fields)}, where the policy's [mcp] expects one"
            )
        event.writes(*paths)
    elif _is_named(event.mcp_tool, "move_file") and "source" in arguments:
        source, destination = expand_home(event.field("source")), expand_home(event.field("destination"))
        event.paths = [source, destination]
        event.edit = lambda files: transfer.move(files, source, destination)
    elif _is_named(event.mcp_tool, "create_directory") and "path" in arguments:
        event.paths = [expand_home(event.field("path"))]
        event.edit = lambda files: files.make_folder(event.paths[0])
    elif any(_is_named(event.mcp_tool, name) for name in ("write_file", "edit_file")) and "path" in arguments:
        is_preview = arguments.get("dryRun") is True and _is_named(event.mcp_tool, "edit_file")
        if not is_preview:
            event.writes(event.field("path"))


def _values(value: object, keys: list[str]) -> list[str]:
    if isinstance(value, list):
        return [path for item in value for path in _values(item, keys)]
    if keys:
        return _values(value.get(keys[0]), keys[1:]) if isinstance(value, dict) else []
    return [encodable(value)] if isinstance(value, str) else []
