"""Gemini CLI. It rewrites a path after the hook has seen it, so every reading is checked."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from guard.clients import event as kinds
from guard.clients.adapter import Adapter
from guard.clients.client import LENT_HOME
from guard.clients.event import Event, Reply
from guard.clients.gemini import CLIENT
from parsers.model.files import Files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload
    from guard.clients.hook_command import Run, Wiring

_MADE_AT_SIGN_IN = ("oauth_creds.json", "google_accounts.json", "installation_id")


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
    TRACES = (".gemini", "GEMINI.md")
    ACCEPTS_COMMENTS = True
    CAN_LAUNCH = True
    TIMEOUT_UNIT = 0.001
    LIMITS = ("Gemini CLI loads a project's hooks only when it is started in the project's root, and trusts it",)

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
        event.has_failed = "\nExit Code: " in event.result  # it leaves the line out for 0

    def read_prompt(self, event: Event) -> None:
        """Around the user's words it puts what hooks have said, and the text of each file that an @ names."""
        super().read_prompt(event)
        typed = event.prompt.partition("\n--- Content from referenced files ---")[0]
        event.prompt = typed.rpartition("</hook_context>")[2] if typed.startswith("<hook_context>") else typed

    def refuse_prompt(self, event: Event, reason: str) -> Reply:
        return Reply(0, {"decision": "deny", "reason": reason})

    def guard_run(self, run: Run) -> None:
        """It takes further settings only from a file of root's. So it gets a home of links to all but its settings."""
        import tempfile

        home = self.client.home()
        present = f"{home}/{self.USER_FILE}"
        settings = run.write(self.USER_FILE, json.dumps(self.merged(self.load_settings(present), run.wiring, present)))
        for name in ("tmp", "history"):
            os.makedirs(f"{home}/{name}", exist_ok=True)
        parent = tempfile.mkdtemp(prefix=f"{home}/{LENT_HOME}")
        run.temporary_folders.append(parent)
        os.mkdir(f"{parent}/.gemini")
        targets = {name: f"{home}/{name}" for name in (*os.listdir(home), *_MADE_AT_SIGN_IN)}
        for name, target in (targets | {self.USER_FILE: settings}).items():
            os.symlink(target, f"{parent}/.gemini/{name}")
        run.variables[self.client.home_parent_variable] = parent

    def entry(self, event_name: str, wiring: Wiring) -> Payload:
        return {"name": "writeguard"} | super().entry(event_name, wiring)

    def silencers(self, settings: Payload, has_ours: bool) -> Iterator[tuple[str, str]]:
        switches = settings.get("hooksConfig")
        if not isinstance(switches, dict):
            return
        if switches.get("enabled") is False or "writeguard" in switches.get("disabled", ()):
            yield "switches the hook off in hooksConfig", "remove that setting"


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


ADAPTER = Gemini(CLIENT)
