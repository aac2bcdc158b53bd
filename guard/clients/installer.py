"""How the hook gets into a client's settings, for good or for one run. The defaults follow Claude Code's format."""

from __future__ import annotations

import codecs
import tomllib
from collections.abc import Iterator, Mapping, Sequence

from guard.clients import entries
from guard.clients import event as kinds
from guard.clients.adapter import TIMEOUT, Adapter
from guard.clients.hook_command import HookCommand, Run
from guard.common import GuardError
from parsers.text.comments import as_plain_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload


class Installer:
    TRACES: tuple[str, ...] = ()  # the files by which to tell that a project is worked on with the client
    CAN_LAUNCH = False  # whether `guard_run` is implemented
    RUN_OVERRIDES: Mapping[str, object] = {}  # settings that a guarded run can force
    HARMLESS_IN_A_RUN: tuple[str, ...] = ()  # options that silence an installed hook, and not a run's
    SILENCING_VARIABLES: tuple[str, ...] = ()  # variables that silence a run's hook too
    TIMEOUT_UNIT = 1.0  # in seconds
    NEXT_STEP = "Start a new session to be sure that it is loaded."
    LIMITS: tuple[str, ...] = ()  # what `doctor` says that the client cannot do
    BORROWS_FROM: tuple[str, ...] = ()  # the clients whose entries this one runs too
    FINDS_MAIN_CHECKOUT = False  # whether every worktree and subfolder loads the main checkout's file
    TAKES_WORKTREE_ENTRY = True  # whether an entry in the user's settings can stand in for the project's
    HAS_STATUS_LINE = False
    ACCEPTS_BYTE_ORDER_MARK = True  # in the file that holds its hooks
    SANDBOX_SWITCH = ""  # how the user turns its own sandbox off

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.client = adapter.client

    def settings_paths(self, folder: str) -> list[str]:
        """All the files that the client takes settings from when it is started in `folder`. The last one wins."""
        client, loaded = self.client, entries.loaded_paths(self.adapter, folder)
        others = [f"{client.home()}/{name}" for name in client.user_settings]
        others += [f"{folder}/{name}" for name in client.project_settings]
        return [*(path for path in others if path not in loaded), *loaded]

    def settings_in(self, path: str) -> Payload:
        """What the client takes from one of its settings files: nothing, if it cannot read the file."""
        try:
            with open(path, "rb") as file:
                return self.settings_from(path, file.read())
        except OSError:
            return {}

    def settings_from(self, path: str, data: bytes) -> Payload:
        """What the client would take from the file if it held these contents."""
        hook_files = tuple(filter(None, (self.adapter.PROJECT_FILE, self.adapter.SHARED_FILE, self.adapter.USER_FILE)))
        if path.endswith(hook_files) and self.rejects_encoding(data):
            return {}
        try:
            text = data.decode("utf-8-sig")
            if path.endswith(".toml"):
                return {"config": tomllib.loads(text)}
            return self.adapter.parse_settings(text if path.endswith(hook_files) else as_plain_json(text))
        except (ValueError, RecursionError):
            return {}

    def rejects_encoding(self, data: bytes) -> bool:
        return data.startswith(codecs.BOM_UTF8) and not self.ACCEPTS_BYTE_ORDER_MARK

    def file_text(self, settings_text: str) -> str:
        return settings_text

    def merged(self, settings: Payload, hook: HookCommand, source: str) -> Payload:
        """A copy of the settings with our entries in it."""
        additions = self.additions(hook)
        hooks = dict(settings.get("hooks", {}))
        for name, groups in additions.pop("hooks").items():
            hooks[name] = [*hooks.get(name, []), *groups]
        result = settings | {key: value for key, value in additions.items() if key not in settings}
        for name, value in additions.get("env", {}).items():
            if taken := settings.get("env", {}).get(name):
                raise GuardError(f"{source} already sets {name} to {taken}, and there can be only one")
            result["env"] = result["env"] | {name: value}
        return result | {"hooks": hooks}

    def remove_extras(self, settings: Payload) -> None:
        """Take out what `merged` has added besides the hooks and the variables."""

    def has_our_status_line(self, settings: Payload) -> bool:
        return False

    def has_sandbox(self, files: list[Payload], arguments: Sequence[str]) -> bool:
        """Whether these settings and arguments have the client run commands in a sandbox of its own."""
        return False

    def sandbox_opens_state(self, files: list[Payload]) -> bool:
        """Whether the fence, started inside the client's sandbox, can write the guard's state."""
        return False

    def additions(self, hook: HookCommand) -> Payload:
        """What to merge into the client's settings."""
        return {"hooks": {name: [self.group(name, hook)] for name in self.adapter.EVENTS}}

    def group(self, event_name: str, hook: HookCommand) -> Payload:
        hooks = [self.entry(event_name, hook)]
        if self.adapter.EVENTS[event_name] in (kinds.BEFORE_TOOL, kinds.AFTER_TOOL):
            return {"matcher": self.matcher(event_name), "hooks": hooks}
        return {"hooks": hooks}

    def matcher(self, event_name: str) -> str:
        return "|".join([*self.adapter.TOOLS, *self.adapter.PROMPTING_TOOLS])

    def entry(self, event_name: str, hook: HookCommand) -> Payload:
        command = hook.shell_line(self.adapter.EVENTS[event_name])
        return {"type": "command", "command": command, "timeout": round(TIMEOUT / self.TIMEOUT_UNIT)}

    def probe(self, command: str, cwd: str) -> Payload:
        """The payload that the client sends before running a shell command."""
        call = {"tool_name": self.adapter.SHELL_TOOL, "tool_input": {"command": command}}
        return {"hook_event_name": self.adapter.EVENT, "cwd": cwd, **call}

    def guard_run(self, run: Run) -> None:
        """Add to the run's arguments and variables what has the client call the hook."""
        raise GuardError(
            f"{self.client.title} takes no hooks for one run; use `writeguard install --agent {self.adapter.name}`"
        )

    def flaw_in(self, settings: Payload) -> str:
        """Why the client would drop the whole file that holds these settings, or ""."""
        return ""

    def silencers(self, settings: Payload) -> Iterator[tuple[str, str]]:
        """What in one settings file keeps the hook from running, each with its fix."""
        if settings.get("disableAllHooks"):
            yield "sets disableAllHooks, which silences the hook", "remove disableAllHooks from that file"


def setting(files: Sequence[Payload], *keys: str) -> object:
    """A nested setting, from the last of these files that has it. None if none has."""
    for settings in reversed(files):
        value: object = settings
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def flag(arguments: Sequence[str], name: str, short: str = "") -> bool | None:
    """The last word on a command-line switch that has a `--no-` form. None if it is not given."""
    for argument in reversed(arguments):
        option, _, value = argument.partition("=")
        if option in (f"--{name}", short or None):
            return value != "false"
        if option == f"--no-{name}":
            return False
    return None
