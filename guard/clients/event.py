"""What a client tells the hook, and what it is told, in terms common to all clients."""

from __future__ import annotations

import json
import os
from collections.abc import Callable

from guard.common import GuardError
from guard.common.environment import expand_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from parsers.model.files import Files

    Payload = dict[str, Any]

BEFORE_TOOL, AFTER_TOOL, PROMPT, START, STOP, END = "before tool", "after tool", "prompt", "start", "stop", "end"
SUBAGENT_START, SUBAGENT_STOP, OTHER = "subagent start", "subagent stop", "other"


class Reply:
    def __init__(self, status: int = 0, output: Payload | None = None, error: str = "") -> None:
        self.status = status
        self.output = json.dumps(output) if output else ""
        self.error = error


class Launch:
    """A call that starts subagents."""

    def __init__(self, subagent_kind: str, is_counted: bool = True) -> None:
        self.subagent_kind = subagent_kind
        self.is_counted = is_counted  # false if it may start any number, of any kind, with no further call
        # Known after the call.
        self.subagent = ""
        self.is_still_running = False


class Predecessor:
    """The conversation that a new one continues: by a fork, or after its context was cleared.

    An empty `session` stands for the conversation that the same process of the client served last.
    """

    def __init__(self, session: str = "", is_cleared: bool = False) -> None:
        self.session = session
        self.is_cleared = is_cleared


class NamedFiles:
    """The edit of a tool that writes just the files which it names."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths

    def __call__(self, files: Files) -> None:
        for path in self.paths:
            files.record_edit(path)


class Event:
    """Only adapters read `payload` and `arguments`. A field that a client does not give keeps its default."""

    def __init__(self, kind: str, payload: Payload, session: object, cwd: object, launch_folder: str = "") -> None:
        self.kind = kind
        self.payload = payload
        self.session = session if isinstance(session, str) else ""
        self.launch_folder = launch_folder
        if cwd is not None and not (isinstance(cwd, str) and cwd.startswith("/") and "\0" not in cwd):
            raise GuardError("the payload's `cwd` is not an absolute path")
        self.cwd: str = encodable(cwd or launch_folder or os.getcwd())
        self.subagent = str(payload.get("agent_id") or "")

        # A tool call.
        self.tool = ""
        self.arguments: object = None
        self.call_id = ""  # the same before and after the call
        self.paths: list[str] = []  # those that an edit names
        self.passed_on: list[str] = []  # the agent's words that will reach some conversation as a prompt
        self.is_background = False  # whether a command goes on after its call has returned
        self.enters_worktree = False
        self.follows_block = False  # set by the hook: it has blocked another shell call in this turn
        # What the call does: at most one of these is set.
        self.command: str | None = None
        self.edit: Callable[[Files], object] | None = None
        self.mcp_tool = ""
        self.launch: Launch | None = None
        self.unread_language = ""  # it runs commands in this language, which the guard does not read

        # After a tool call.
        self.result = ""
        self.has_failed = False
        self.seconds: float | None = None  # how long it ran, if the client says

        # A prompt.
        self.prompt = ""
        self.is_from_user = False  # not so for a task's notice, a subagent's prompt or the guard's own report
        self.is_of_doubtful_origin = False  # it passes for the user's, but the client does not vouch for that

        # A start.
        self.is_continuation = False  # the same run goes on, as after its context was compacted

        # A stop.
        self.has_background_tasks: bool | None = None  # None if the client does not say
        self.scheduled_prompts: list[str] = []  # those that will come later, looking like the user's
        self.is_repeated_stop = False  # a hook has already sent the agent back once

    def set_tool(self, name: object, arguments: object) -> None:
        if not isinstance(name, str) or not name:
            raise GuardError("the payload names no tool")
        self.tool, self.arguments = name, arguments

    def argument(self, name: str) -> object:
        """None if the call has no such argument."""
        return self.arguments.get(name) if isinstance(self.arguments, dict) else None

    def field(self, *names: str) -> str:
        """The first of these arguments that the call has, which must be text."""
        value = next((value for value in map(self.argument, names) if value is not None), None)
        if not isinstance(value, str):
            raise GuardError(f"the {self.tool} call has no text in `{names[0]}`")
        return encodable(value)

    def runs(self, folder_field: str = "") -> None:
        self.command = self.field("command")
        if self.argument(folder_field):
            self.cwd = os.path.join(self.cwd, self.field(folder_field))

    def writes(self, *paths: str) -> None:
        """Clients differ on whether `..` is collapsed before links are followed, so both readings count."""
        if not all(paths) or "\0" in "".join(paths):
            raise GuardError(f"the {self.tool} call's path is empty or holds a NUL byte")
        self.paths = list(paths)
        collapsed = [os.path.normpath(expand_home(path)) for path in paths]
        self.edit = NamedFiles(list(dict.fromkeys([*paths, *collapsed])))

    def patches(self, text: str) -> None:
        from parsers.programs.files.patches import apply_agent_patch

        if "*** Begin Patch" not in text:
            raise GuardError(f"the {self.tool} call holds no patch that can be read")
        self.edit = lambda files: apply_agent_patch(files, encodable(text))

    def may_run_commands(self) -> None:
        """For a tool that the adapter does not know. If it takes a command, that is in no language known to be read."""
        if isinstance(self.argument("command"), str):
            self.unread_language = f"the commands of the {self.tool} tool"

    def passes_on(self) -> None:
        """For a tool that prompts an agent. Any of its arguments may end up in that prompt."""
        self.passed_on = texts_in(self.arguments)


def texts_in(value: object) -> list[str]:
    """All the strings in a JSON value."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in texts_in(item)]
    return [value] if isinstance(value, str) else []


def encodable(text: str) -> str:
    """As the client will pass it on: a lone surrogate becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
