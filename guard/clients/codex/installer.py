"""How the hook gets into Codex's settings."""

from __future__ import annotations

import json
import os
import subprocess
import threading
from collections.abc import Iterator, Sequence

from guard.clients.adapter import TIMEOUT
from guard.clients.codex.adapter import ADAPTER
from guard.clients.hook_command import HookCommand, Run
from guard.clients.installer import Installer, setting
from guard.common import GuardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_SECONDS_AT_END = 3  # Codex waits no longer at a session's end, and warns of an entry that asks for more
_WITHOUT_SANDBOX = ("danger-full-access", "--dangerously-bypass-approvals-and-sandbox", "--yolo")
_SANDBOX_OPTIONS = ("-s", "--sandbox", "sandbox_mode", "--full-auto", "--approve-for-me", "-p", "--profile")


class CodexInstaller(Installer):
    TRACES = (".codex",)
    CAN_LAUNCH = True
    ACCEPTS_BYTE_ORDER_MARK = False
    NEXT_STEP = "Codex skips each entry until you approve it: start Codex, and run /hooks."
    LIMITS = (
        "Codex silently skips a hook until you have approved it with /hooks, and again after each change to it",
        "Codex shows no hook what is typed into a running command, nor which shell a call has asked for",
    )
    SANDBOX_SWITCH = "give it `--sandbox danger-full-access`"

    def has_sandbox(self, files: list[Payload], arguments: Sequence[str]) -> bool:
        """The sandbox is on unless it is turned off. An argument that names it overrides config.toml."""
        if any(word.rstrip("'\"").endswith(_WITHOUT_SANDBOX) for word in arguments):
            return False
        is_named = any(word.startswith(_SANDBOX_OPTIONS) for word in arguments)
        return is_named or setting(files, "config", "sandbox_mode") != _WITHOUT_SANDBOX[0]

    def entry(self, event_name: str, hook: HookCommand) -> Payload:
        entry = super().entry(event_name, hook)
        if event_name == self.adapter.EVENT:
            entry["onFailure"] = "block"
        elif event_name == "SessionEnd":
            entry["timeout"] = _SECONDS_AT_END
        return entry

    def probe(self, command: str, cwd: str) -> Payload:
        return super().probe(command, cwd) | {"turn_id": "probe"}

    def silencers(self, settings: Payload) -> Iterator[tuple[str, str]]:
        if any(setting([settings], "config", "features", name) is False for name in ("hooks", "codex_hooks")):
            yield "switches hooks off in [features]", "remove that setting"

    def guard_run(self, run: Run) -> None:
        """The entries come as options, each with its approval, so that no other hook is trusted with them."""
        options = []
        for name, groups in self.additions(run.hook)["hooks"].items():
            options += ["-c", f"hooks.{name}={_as_toml(groups)}"]
        approvals = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in _our_hooks(run, options)}
        options += ["-c", f"hooks.state={_as_toml(approvals)}"]
        working = [hook for hook in _our_hooks(run, options) if hook["enabled"] and hook["trustStatus"] == "trusted"]
        if len(working) != len(self.adapter.EVENTS):
            raise GuardError("Codex does not accept the guard's hooks for one run; are hooks off in its config.toml?")
        run.arguments = ["--no-daemon", *options, *run.arguments]


def _as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_as_toml(key)}={_as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_as_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _our_hooks(run: Run, options: list[str]) -> list[Payload]:
    """The run's hooks, as Codex itself lists them when it is given these options."""
    requests = (
        {"id": "start", "method": "initialize", "params": {"clientInfo": {"name": "writeguard", "version": "1"}}},
        {"method": "initialized"},
        {"id": "list", "method": "hooks/list", "params": {"cwds": [os.getcwd()]}},
    )
    argv = [*run.program, "app-server", *options]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdin is not None and server.stdout is not None
        deadline = threading.Timer(TIMEOUT, server.terminate)
        deadline.start()
        try:
            os.write(server.stdin.fileno(), "".join(f"{json.dumps(request)}\n" for request in requests).encode())
            answer = next(message for message in map(json.loads, server.stdout) if message.get("id") == "list")
            return [hook for hook in answer["result"]["data"][0]["hooks"] if hook["source"] == "sessionFlags"]
        except (OSError, ValueError, LookupError, StopIteration) as error:
            raise GuardError("Codex did not list its hooks, so it cannot be guarded; it may be too old") from error
        finally:
            deadline.cancel()


INSTALLER = CodexInstaller(ADAPTER)
