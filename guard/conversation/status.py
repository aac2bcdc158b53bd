"""`writeguard status`. A client may run the command after every message, so it loads no more than the hook does."""

from __future__ import annotations

import json
import os
import select
import sys

from guard.clients import registry
from guard.clients.entries import fence_launcher, is_installed
from guard.clients.registry import adapter_named
from guard.common import GuardError, environment
from guard.common.checkouts import nearest_holding
from guard.common.text import counted, printable
from guard.conversation.pins import pinned_scopes
from guard.policy import NoPolicy
from guard.policy.model import Policy, find_root, load_policy, remembered_root
from guard.policy.pin import CLAIMED, Pins, listed
from guard.state import LAUNCH_VARIABLE, tally
from guard.state.grants import grants_of
from guard.state.pauses import clock_time, paused_until

INPUT_PATIENCE = 0.2  # seconds; a client writes at once, while a script's idle pipe must not hold us up


def print_status() -> None:
    """A problem is part of the line, since a client shows nothing for a command that fails."""
    try:
        line = " | ".join(_parts(*_asker()))
    except NoPolicy:
        line = "off (no policy here; `writeguard init` makes one)"
    except (GuardError, OSError) as error:
        line = f"blocking all writes: {str(error).splitlines()[0]}"
    print(printable(f"writeguard: {line}"), flush=True)


def _asker() -> tuple[str, str]:
    """The conversation and the working folder, which a client describes on standard input."""
    data = _piped_input()
    try:
        described = json.loads(data)
        session = described["session_id"]
        folder = described.get("cwd") or described.get("workspace", {}).get("current_dir")
    except (ValueError, LookupError, TypeError, AttributeError):
        return registry.session_in_environment(), os.getcwd()
    return str(session), str(folder or os.getcwd())


def _piped_input() -> bytes:
    if sys.stdin is None or os.isatty(0):
        return b""
    data = b""
    while select.select([0], [], [], INPUT_PATIENCE)[0]:
        chunk = os.read(0, 65536)
        if not chunk:
            break
        data += chunk
    return data


def _parts(session: str, cwd: str) -> list[str]:
    policy = load_policy(remembered_root(session) or find_root(cwd))
    pins = pinned_scopes(policy, session)
    mode = f"{policy.mode} mode, policy kept across a branch move" if policy.is_kept else f"{policy.mode} mode"
    if pins.is_paused:
        mode = f"paused until {clock_time(paused_until(policy.root, session))}"
    grants = counted(len(grants_of(policy.root, conversation=session)), "grant")
    if session:
        stops = counted(tally.stops_in(session), "stop")
    else:
        stops = f"{counted(tally.stops_today(policy.root), 'stop')} today"
    return [_scope(policy, pins), mode, _layers(policy), grants, stops]


def _scope(policy: Policy, pins: Pins) -> str:
    if pins.labels is None:
        return "scope to be claimed" if policy.requires_scope else "scope all"
    labels = listed(pins.labels) or "none"
    return f"scope {labels} (claimed)" if pins.layers[-1].kind == CLAIMED else f"scope {labels}"


def _layers(policy: Policy) -> str:
    adapters = (adapter_named(name) for name in registry.NAMES)
    installed = next((adapter for adapter in adapters if is_installed(adapter, policy.root)), None)
    if not (installed or environment.variable(LAUNCH_VARIABLE)):
        return "no hook installed"
    layers = ["hook"]
    if registry.has_fence_prefix() or (installed and fence_launcher(installed, policy.root)):
        layers.append("fence")
    if policy.checks_diff and nearest_holding(policy.root, ".git"):
        layers.append("diff check")
    return ", ".join(layers)
