"""What every adapter offers. The defaults follow the protocol that most clients share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from guard.agents import event as kinds
from guard.agents.event import Event, Reply, texts_in
from guard.clients import client_named
from guard.environment import variable
from guard.errors import GuardError
from guard.judging.verdict import ALLOW, ASK, WARN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload
    from guard.agents.wiring import Wiring

TIMEOUT = 30  # seconds; the hook's own deadline comes first
BLOCK = 2  # the exit status that stops a call


class Adapter:
    NAME: str  # as in guard/clients.py
    PROJECT_FILE: str  # where its hooks are set, from the project's root
    SHARED_FILE = ""  # the same for a team, if it keeps those apart
    USER_FILE: str  # the same for all projects, from its own folder in the home
    EVENT = "PreToolUse"  # its name for the moment before a tool call
    EVENTS: Mapping[str, str]  # the kind of each event that the hook is installed for
    TOOLS: tuple[str, ...]  # those that the hook must see
    TRACES: tuple[str, ...] = ()  # the files by which to tell that a project is worked on with it
    SHELL_TOOL = "Bash"
    CAN_ASK = False  # whether it can put a call to the user; if not, `ask` blocks
    CAN_FENCE = False  # whether `install --fence` works
    IS_BORROWED = False  # whether other clients also run the entries in its settings
    TIMEOUT_UNIT = 1.0  # in seconds
    NEXT_STEP = "Start a new session to be sure that it is loaded."
    LIMITS: tuple[str, ...] = ()  # what `doctor` says that it cannot do

    def __init__(self) -> None:
        self.client = client_named(self.NAME)

    # Payloads

    def recognises(self, payload: Payload) -> bool:
        """Whether a payload has this client's marks, for an entry that does not settle who sent it."""
        raise NotImplementedError

    def kind_of(self, payload: Payload) -> str:
        name = payload.get("hook_event_name")
        if name is None and "tool_name" in payload:
            return kinds.BEFORE_TOOL
        if not isinstance(name, str):
            raise GuardError("the payload names no event")
        if name.lower() in (self.EVENT.lower(), Adapter.EVENT.lower()):
            return kinds.BEFORE_TOOL
        return self.EVENTS.get(name, kinds.OTHER)

    def read(self, payload: Payload) -> Event:
        launch_folder = variable(self.client.launch_variable)
        event = Event(self.kind_of(payload), payload, payload.get("session_id"), payload.get("cwd"), launch_folder)
        if event.kind in (kinds.BEFORE_TOOL, kinds.AFTER_TOOL):
            event.set_tool(payload.get("tool_name"), payload.get("tool_input"))
            event.call_id = str(payload.get("tool_use_id") or "")
            self.read_tool(event)
        if event.kind == kinds.AFTER_TOOL:
            self.read_result(event)
        elif event.kind == kinds.PROMPT:
            event.prompt = str(payload.get("prompt", ""))
            event.is_from_user = self.is_from_user(event)
        elif event.kind == kinds.START:
            event.is_continuation = payload.get("source") == "compact"
        elif event.kind == kinds.STOP:
            event.is_repeated_stop = bool(payload.get("stop_hook_active"))
            if isinstance(payload.get("background_tasks"), list):
                event.has_background_tasks = bool(payload["background_tasks"])
        return event

    def read_tool(self, event: Event) -> None:
        """Say on the event what its call does."""
        raise NotImplementedError

    def read_result(self, event: Event) -> None:
        payload = event.payload
        event.result = "\n".join(texts_in([payload.get("error"), payload.get("tool_response")]))
        event.has_failed = payload.get("hook_event_name") == "PostToolUseFailure"
        if isinstance(payload.get("duration_ms"), int | float):
            event.seconds = payload["duration_ms"] / 1000

    def is_from_user(self, event: Event) -> bool:
        return not event.subagent

    # Replies

    def answer(self, event: Event, decision: int, message: str) -> Reply:
        """Before a tool call. A pass says nothing, so that the user's own permission rules still apply."""
        if decision == ALLOW:
            return Reply()
        if decision == WARN:
            return self.notice(event, message, message)
        if decision == ASK and self.CAN_ASK:
            question = {"hookEventName": self.EVENT, "permissionDecision": "ask", "permissionDecisionReason": message}
            return Reply(0, {"hookSpecificOutput": question})
        return Reply(BLOCK, error=message)

    def notice(self, event: Event, for_user: str, for_model: str) -> Reply:
        """Either text may be empty. At a stop, a text for the model makes it go on."""
        output: Payload = {"systemMessage": for_user} if for_user else {}
        if for_model and event.kind == kinds.STOP:
            output |= {"decision": "block", "reason": for_model}
        elif for_model:
            name = event.payload.get("hook_event_name", self.EVENT)
            output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": for_model}
        return Reply(0, output)

    def refuse_prompt(self, event: Event, reason: str) -> Reply:
        return Reply(BLOCK, error=reason)

    # Settings

    def additions(self, wiring: Wiring) -> Payload:
        """What to merge into its settings."""
        return {"hooks": {name: [self.group(name, wiring)] for name in self.EVENTS}}

    def group(self, event_name: str, wiring: Wiring) -> Payload:
        hooks = [self.entry(event_name, wiring)]
        if self.EVENTS[event_name] in (kinds.BEFORE_TOOL, kinds.AFTER_TOOL):
            return {"matcher": self.matcher(event_name), "hooks": hooks}
        return {"hooks": hooks}

    def matcher(self, event_name: str) -> str:
        return "|".join(self.TOOLS)

    def entry(self, event_name: str, wiring: Wiring) -> Payload:
        command = wiring.shell_line(must_block=event_name == self.EVENT)
        return {"type": "command", "command": command, "timeout": round(TIMEOUT / self.TIMEOUT_UNIT)}

    def probe(self, command: str, cwd: str) -> Payload:
        """The payload that it sends before running a shell command."""
        call = {"tool_name": self.SHELL_TOOL, "tool_input": {"command": command}}
        return {"hook_event_name": self.EVENT, "cwd": cwd, **call}

    def silencers(self, settings: Payload, has_ours: bool) -> Iterator[tuple[str, str]]:
        """What in one settings file keeps the hook from running, each with its fix."""
        if settings.get("disableAllHooks"):
            yield "sets disableAllHooks, which silences the hook", "remove disableAllHooks from that file"

    def subagent_kinds(self, root: str) -> set[str]:
        """Those that a scope's `agents` may name."""
        return set()

    def transcripts(self, root: str) -> dict[str, str]:
        """The file of each conversation that was started in the project's root, by the conversation's id."""
        return {}
