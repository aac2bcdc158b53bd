"""Claude Code's payloads, shell and settings."""

from __future__ import annotations

import json
import os
import re

from guard.clients import CONVERSATION_VARIABLE
from guard.clients import event as kinds
from guard.clients.adapter import BLOCK, Adapter
from guard.clients.claude import START_MARK
from guard.clients.event import Event, Launch, Predecessor, Reply, encodable, texts_in
from guard.clients.registry import CLAUDE
from guard.common.environment import variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload
    from guard.clients.script import Script
    from guard.clients.transcripts import Reader
    from guard.common.checkouts import Checkouts
    from parsers.shell import Shell

_SHELL_TOOLS = ("Bash", "Monitor")
_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SAVING_TOOLS = ("Artifact", "ArtifactData")  # save what they read into `out_dir`, if it is given
_SUBAGENT_TOOLS = ("Agent", "Task", "Workflow")
_PROMPTING_TOOLS = ("CronCreate", "ScheduleWakeup", "SendMessage")
_BUILT_IN_SUBAGENTS = ("general-purpose", "Explore", "Plan", "statusline-setup", "claude-code-guide")
PLUGIN = "writeguard@writeguard"
# The client sets these options for each call.
_ZSH_OPTIONS = (
    "NO_EXTENDED_GLOB",
    "NO_BARE_GLOB_QUAL",
    "NO_BRACE_CCL",
    "NO_MAGIC_EQUAL_SUBST",
    "NO_RC_QUOTES",
    "NO_EQUALS",
)
# The fields that other clients' payloads are told by.
_FOREIGN_FIELDS = frozenset(
    "timestamp turn_id toolName sessionId hookEventName workspace_roots cursor_version opencode".split()
)


class Claude(Adapter):
    PROJECT_FILE = ".claude/settings.local.json"
    SHARED_FILE = ".claude/settings.json"
    USER_FILE = "settings.json"
    EVENTS = {
        "PreToolUse": kinds.BEFORE_TOOL,
        "PostToolUse": kinds.AFTER_TOOL,
        "PostToolUseFailure": kinds.AFTER_TOOL,
        "UserPromptSubmit": kinds.PROMPT,
        "SessionStart": kinds.START,
        "Stop": kinds.STOP,
        "SessionEnd": kinds.END,
        "SubagentStart": kinds.SUBAGENT_START,
        "SubagentStop": kinds.SUBAGENT_STOP,
    }
    TOOLS = (*_SHELL_TOOLS, "PowerShell", *_EDIT_TOOLS, *_SAVING_TOOLS, *_SUBAGENT_TOOLS, "mcp__.*")
    OPTIONAL_TOOLS = ("PowerShell", *_SAVING_TOOLS)
    PROMPTING_TOOLS = _PROMPTING_TOOLS
    SUBAGENT_FOLDER = ".claude/agents"
    SUBAGENT_TOOL = "Agent"
    BUNDLED_PROGRAMS = frozenset({"grep", "find"})
    PROCESS_VARIABLE = "CLAUDE_PID"
    CAN_ASK = True
    BRIEFS_SUBAGENTS = True
    CAN_FENCE = True
    HAS_MANAGED_HOOKS = True
    IS_BORROWED = True

    def recognises(self, payload: Payload) -> bool:
        session = variable(self.client.session_variable)
        if session and session == payload.get("session_id"):
            return True
        if "/.claude/projects/" in str(payload.get("transcript_path")):
            return True
        if payload.get("hook_event_name", self.EVENT) not in tuple(self.EVENTS):
            return False
        tool = str(payload.get("tool_name", "Bash"))
        return _FOREIGN_FIELDS.isdisjoint(payload) and (tool[:1].isupper() or tool.startswith("mcp__"))

    def read(self, payload: Payload) -> Event:
        event = super().read(payload)
        if isinstance(payload.get("session_crons"), list):
            tasks = [task for task in payload["session_crons"] if isinstance(task, dict)]
            event.scheduled_prompts = [str(task.get("prompt", "")) for task in tasks]
        return event

    def read_tool(self, event: Event) -> None:
        if event.tool in _SUBAGENT_TOOLS:
            subagent_kind = str(event.argument("subagent_type") or "general-purpose")
            event.launch = Launch(subagent_kind, is_counted=event.tool != "Workflow")
        if event.tool in _SAVING_TOOLS:
            _read_saving_tool(event)
        else:
            read_common_tool(event)

    def read_result(self, event: Event) -> None:
        super().read_result(event)
        response = event.payload.get("tool_response")
        if not isinstance(response, dict):
            return
        if response.get("backgroundTaskId"):
            event.is_background = True
        if event.launch:
            event.launch.subagent = str(response.get("agentId", ""))
            event.launch.is_still_running = response.get("status") == "async_launched"

    def predecessor(self, event: Event) -> Predecessor | None:
        source = event.payload.get("source")
        if source not in ("fork", "resume"):  # older versions call a fork a resume
            return super().predecessor(event)
        from guard.clients.claude import forks, process

        if parent := self.parent_of_fork(event):
            return Predecessor(parent)
        arguments = process.arguments_of(self.process(event))
        if "--fork-session" in arguments:
            return Predecessor(forks.resumed_by(arguments))
        return Predecessor() if source == "fork" else None

    def parent_of_fork(self, event: Event) -> str:
        from guard.clients.claude import forks, process

        transcript = str(event.payload.get("transcript_path") or "")
        parent = forks.parent_in_transcript(transcript, event.session, waits=event.kind == kinds.BEFORE_TOOL)
        is_needed_now = event.kind in (kinds.BEFORE_TOOL, kinds.END)  # the end may be a clearing, which takes the pin
        if not parent and is_needed_now:
            return forks.continued_by(process.arguments_of(self.process(event)), transcript)
        return parent

    def parent_of_subagent(self, event: Event) -> str | None:
        """No payload says so, but a file beside the conversation's transcript does."""
        folder = str(event.payload.get("transcript_path")).removesuffix(".jsonl")
        try:
            with open(f"{folder}/subagents/agent-{event.subagent}.meta.json", "rb") as file:
                return str(json.load(file).get("parentAgentId") or "")
        except (OSError, ValueError, AttributeError):
            return None

    def obstacle_to_asking(self, event: Event) -> str:
        from guard.clients.claude import dialog

        return dialog.obstacle(self, event)

    def block(self, event: Event, message: str) -> Reply:
        """Given the reason as JSON too, the client does not put the entry's whole command before it.

        The terminal shows a blocked shell call's first line, but folds several such calls into a bare count.
        """
        denial = {"hookEventName": self.EVENT, "permissionDecision": "deny", "permissionDecisionReason": message}
        output: Payload = {"hookSpecificOutput": denial}
        headline, *rest = message.split("\n")
        shown = [headline] if event.follows_block else []
        shown += [line for line in rest if line.startswith("writeguard")]  # notices for the user
        if shown:
            output["systemMessage"] = "\n".join(shown)
        return Reply(BLOCK, output, message)

    def notice(self, event: Event, for_user: str, for_model: str) -> Reply:
        reply = super().notice(event, for_user, for_model)
        if event.kind == kinds.START and reply.output:
            return Reply(0, json.loads(reply.output) | {START_MARK: event.session})
        return reply

    def shell_path(self, event: Event) -> str:
        return _chosen_shell()

    def shells_at(self, path: str) -> tuple[Shell, ...]:
        """The client runs only bash or zsh, whichever shell the user has."""
        from parsers.shell import BASH, Shell

        name, zsh = os.path.basename(path), Shell("zsh", _ZSH_OPTIONS)
        if "zsh" in name:
            return (zsh,)
        return (BASH,) if "bash" in name else (BASH, zsh)

    def read_script(self, script: str) -> Script:
        from guard.clients.claude import wrapper
        from guard.clients.script import Script

        return Script([_chosen_shell(), "-c", script], wrapper.command_in(script), wrapper.cwd_files_in(script))

    def mark_commands(self, event: Event) -> None:
        """The client's own variables will not do, since a client started beneath it sets them anew."""
        import shlex

        if path := variable("CLAUDE_ENV_FILE"):
            with open(path, "a", encoding="utf-8") as file:
                file.write(f"export {CONVERSATION_VARIABLE}={shlex.quote(event.session)}\n")

    def settings_folders(self, start: Checkouts) -> list[str]:
        """In a linked worktree the main checkout's file counts. A bare repository has no main checkout."""
        has_main = start.common_folder == f"{start.main_top}/.git"
        return list(dict.fromkeys(filter(None, (start.root, start.main_top if has_main else ""))))

    def has_plugin(self, settings: Payload) -> bool:
        plugins = settings.get("enabledPlugins")
        return isinstance(plugins, dict) and plugins.get(PLUGIN) is True

    def subagent_kinds(self, root: str) -> set[str]:
        from pathlib import Path

        names = set(_BUILT_IN_SUBAGENTS)
        for folder in (Path(root, self.SUBAGENT_FOLDER), Path(self.client.home(), "agents")):
            for file in folder.rglob("*.md"):
                names.add(file.stem)
                names.update(re.findall(r"""(?m)^name:\s*["']?([^\s"']+)""", file.read_text(errors="replace"))[:1])
        return names

    def transcript_reader(self) -> type[Reader]:
        from guard.clients.claude.transcripts import ClaudeReader

        return ClaudeReader

    def transcripts(self, root: str) -> dict[str, str]:
        from guard.clients.claude.transcripts import folder_of

        return {file.stem: str(file) for file in sorted(folder_of(root).glob("*.jsonl"))}


def _chosen_shell() -> str:
    for path in (variable("CLAUDE_CODE_SHELL"), variable("SHELL")):
        if "bash" in os.path.basename(path) or "zsh" in os.path.basename(path):
            return path
    # Left to itself the client prefers zsh. Another program that speaks its protocol makes no such choice.
    folders = variable("PATH").split(":") if variable("CLAUDECODE") else []
    return next((f"{folder}/zsh" for folder in folders if os.access(f"{folder}/zsh", os.X_OK)), "bash")


def _read_saving_tool(event: Event) -> None:
    """A published file keeps its path below the folder. An asset is named by its id, and a document by the server."""
    if not event.argument("out_dir"):
        return
    folder = event.field("out_dir")
    paths = texts_in([event.argument("path"), event.argument("paths")])
    if event.argument("asset_id"):
        paths = [event.field("asset_id")]
    elif event.argument("collection"):
        paths = [f"{event.field('collection')}/{event.argument('doc_id') or 'document'}.json"]
    event.writes(*(f"{folder}/{encodable(path)}" for path in paths or ["artifact"]))


def read_common_tool(event: Event) -> None:
    """Claude Code's tools, whose names and fields other clients use too."""
    if event.tool in _SHELL_TOOLS:
        only_listens = event.argument("ws") is not None and event.argument("command") is None
        if not only_listens:
            event.runs()
        event.is_background = event.tool == "Monitor" or event.argument("run_in_background") is True
    elif event.tool == "PowerShell":
        event.unread_language = "PowerShell"
    elif event.tool == "NotebookEdit":
        event.writes(event.field("notebook_path", "file_path"))
    elif event.tool in _EDIT_TOOLS:
        event.writes(event.field("file_path", "path"))
    elif event.tool in (*_SUBAGENT_TOOLS, *_PROMPTING_TOOLS):
        event.passes_on()
    elif event.tool == "EnterWorktree":
        event.enters_worktree = True
    elif event.tool.startswith("mcp__"):
        event.mcp_tool = event.tool.removeprefix("mcp__")
    else:
        event.may_run_commands()


ADAPTER = Claude(CLAUDE)
