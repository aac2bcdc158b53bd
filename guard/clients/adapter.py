"""What every adapter offers. The defaults follow the protocol that most clients share."""

from __future__ import annotations

import json
from collections.abc import Mapping

from guard.clients import Client
from guard.clients import event as kinds
from guard.clients.event import Event, Predecessor, Reply, texts_in
from guard.common import GuardError
from guard.common.environment import variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload
    from guard.clients.script import Script
    from guard.clients.transcripts import Reader
    from guard.common.checkouts import Checkouts
    from parsers.shell import Shell

DEADLINE = 10  # seconds for the hook to answer in
TIMEOUT = 30  # seconds for the client to wait; one that gave up first would let the call run
BLOCK = 2  # the exit status that stops a call
_OWN_TAG = "writeguard-report"
# Clients send these to the prompt's event, though an agent or a program wrote them.
_NOT_THE_USERS = tuple(
    f"<{tag}"
    for tag in "task-notification agent-message teammate-message cross-session-message channel subagent".split()
)


class Adapter:
    """One client's protocol. In the comments below, "it" is the client."""

    ENTRY_NAME = ""  # the client that its entries name, if it shares another's
    PROJECT_FILE: str  # where its hooks are set, from the project's root
    SHARED_FILE = ""  # the same for a team, if it keeps those apart
    USER_FILE: str  # the same for all projects, from its own folder in the home
    EVENT = "PreToolUse"  # its name for the moment before a tool call
    EVENTS: Mapping[str, str]  # the kind of each event that the hook is installed for
    TOOLS: tuple[str, ...]  # the tools that may write, as its matchers spell them
    OPTIONAL_TOOLS: tuple[str, ...] = ()  # the TOOLS that it has only where the user switches them on
    PROMPTING_TOOLS: tuple[str, ...] = ()  # the tools that hand the agent's words to some conversation
    SUBAGENT_FOLDER = ""  # where a project defines its own subagents
    SUBAGENT_TOOL = ""  # the tool that starts a single subagent
    SHELL_TOOL = "Bash"
    BUNDLED_PROGRAMS: frozenset[str] = frozenset()  # the programs that its shell has a build of its own for
    PROCESS_VARIABLE = ""  # tells a hook which process of the client is calling
    ACCEPTS_COMMENTS = False  # in the file that holds its hooks
    CAN_ASK = False  # whether it can put a call to the user; if not, `ask` blocks
    BRIEFS_SUBAGENTS = False  # whether a notice at a subagent's start reaches that subagent
    CAN_FENCE = False  # whether it has `read_script`, so that `install --fence` works
    HAS_MANAGED_HOOKS = False  # whether an organisation's settings can hold the hook
    IS_BORROWED = False  # whether other clients also run the entries in its settings

    def __init__(self, client: Client) -> None:
        self.client = client
        self.name = client.name

    # Payloads

    def recognises(self, payload: Payload) -> bool:
        """Whether a payload has this client's marks, for an entry that does not settle who sent it."""
        raise NotImplementedError

    def is_borrowing(self, payload: Payload, named: str) -> bool:
        """Whether this client is running an entry from another client's settings."""
        return named not in ("", self.name, self.ENTRY_NAME)

    def kind_of(self, payload: Payload) -> str:
        name = payload.get("hook_event_name")
        if name is None and "tool_name" in payload:
            return kinds.BEFORE_TOOL
        if not isinstance(name, str):
            raise GuardError("the payload names no event")
        if name.lower().replace("_", "") in (self.EVENT.lower(), Adapter.EVENT.lower()):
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
            self.read_prompt(event)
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

    def read_prompt(self, event: Event) -> None:
        event.prompt = str(event.payload.get("prompt", ""))
        is_relayed = event.prompt.lstrip().startswith(_NOT_THE_USERS) or f"<{_OWN_TAG}>" in event.prompt
        event.is_from_user = not (event.subagent or is_relayed)

    def predecessor(self, event: Event) -> Predecessor | None:
        """Asked once, at the first event of a conversation that the guard has not seen, so it may read files."""
        return Predecessor(is_cleared=True) if event.payload.get("source") == "clear" else None

    def parent_of_fork(self, event: Event) -> str:
        """For a fork whose `predecessor` was not named. Asked at each later event, up to its first tool call."""
        return ""

    def parent_of_subagent(self, event: Event) -> str | None:
        """The subagent that launched the event's, or "" for the main agent. None if the client has not yet said."""
        return ""

    def process(self, event: Event) -> str:
        """Names the running client, the same for all of its conversations. Empty if that cannot be told."""
        return variable(self.PROCESS_VARIABLE)

    def obstacle_to_asking(self, event: Event) -> str:
        """Why `ask` might be answered by something other than a person. Empty if a person is sure to decide."""
        return "" if self.CAN_ASK else f"{self.client.title} has no dialog that a hook can open"

    def shells(self, event: Event) -> tuple[Shell, ...]:
        """The shells that may run the event's command."""
        return self.shells_at(self.shell_path(event))

    def shell_path(self, event: Event) -> str:
        """The path or the name of the shell that the client runs commands with."""
        return "bash"

    def shells_at(self, path: str) -> tuple[Shell, ...]:
        """Where the shell is not known, both readings count."""
        from parsers.shell import EITHER, shell_at

        shell = shell_at(path)
        return (shell,) if shell else EITHER

    def mark_commands(self, event: Event) -> None:
        """At a start, see to it that the agent's commands can be told from the user's, if the client does not."""

    def read_script(self, script: str) -> Script:
        """Take apart the script that the client hands to the program in its `prefix_variable`."""
        raise GuardError(f"{self.client.title} runs no command through a launcher")

    # Replies

    def let_pass(self, event: Event) -> Reply:
        """Say nothing, so that the user's own permission rules still apply."""
        return Reply()

    def warn(self, event: Event, message: str) -> Reply:
        return self.notice(event, message, message)

    def ask(self, event: Event, message: str) -> Reply:
        question = {"hookEventName": Adapter.EVENT, "permissionDecision": "ask", "permissionDecisionReason": message}
        return Reply(0, {"hookSpecificOutput": question})

    def block(self, event: Event, message: str) -> Reply:
        return Reply(BLOCK, error=message)

    def notice(self, event: Event, for_user: str, for_model: str) -> Reply:
        """Either text may be empty. At a stop, a text for the model makes it go on."""
        output: Payload = {"systemMessage": for_user} if for_user else {}
        if for_model and event.kind == kinds.STOP:
            output |= {"decision": "block", "reason": self.own_prompt(for_model)}
        elif for_model:
            name = event.payload.get("hook_event_name", self.EVENT)
            output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": for_model}
        return Reply(0, output)

    def own_prompt(self, text: str) -> str:
        """Some clients send the reason for going on to the prompt's event, as if the user had typed it."""
        return f"<{_OWN_TAG}>\n{text}\n</{_OWN_TAG}>"

    def refuse_prompt(self, event: Event, reason: str) -> Reply:
        """The JSON holds where an entry changes the status."""
        return Reply(BLOCK, {"decision": "block", "reason": reason}, reason)

    # Settings

    def settings_folders(self, start: Checkouts) -> list[str]:
        """The folders whose `PROJECT_FILE` the client loads when it is started in `start.root`."""
        return [start.root]

    def settings_text(self, text: str) -> str:
        """The part of its settings file that holds the settings."""
        return text

    def parse_settings(self, text: str) -> Payload:
        """Raises ValueError with the cause."""
        text = self.settings_text(text).removeprefix("\ufeff")
        try:
            settings = json.loads(text.strip() or "{}")
        except ValueError:
            from guard.common.commented_json import comments_in
            from parsers.text.comments import without_comments

            if comments_in(text) and not self.ACCEPTS_COMMENTS:
                raise ValueError(f"it holds comments, which {self.client.title} does not accept there") from None
            settings = json.loads(without_comments(text).rstrip() or "{}")
        _check_shape(settings)
        return dict(settings)

    def load_settings(self, path: str) -> Payload:
        try:
            with open(path, encoding="utf-8") as file:
                return self.parse_settings(file.read())
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            raise GuardError(f"{path} cannot be read as settings: {error}") from error

    def has_plugin(self, settings: Payload) -> bool:
        """Whether one settings file enables our plugin."""
        return False

    def subagent_kinds(self, root: str) -> set[str]:
        """The kinds of subagent that a scope's `agents` may name."""
        return set()

    # Transcripts

    def transcript_reader(self) -> type[Reader] | None:
        """None if `replay` cannot read its transcripts."""
        return None

    def transcripts(self, root: str) -> dict[str, str]:
        """The file of each conversation that was started in the project's root, by the conversation's id."""
        return {}


def _check_shape(settings: object) -> None:
    if not isinstance(settings, dict) or not all(isinstance(settings.get(key, {}), dict) for key in ("hooks", "env")):
        raise ValueError("it, its `hooks` and its `env` must be objects")
    for groups in settings.get("hooks", {}).values():
        if not isinstance(groups, list):
            raise ValueError("each event's hooks must be a list")
        if any(isinstance(group, dict) and not isinstance(group.get("hooks", []), list) for group in groups):
            raise ValueError("each group's hooks must be a list")
