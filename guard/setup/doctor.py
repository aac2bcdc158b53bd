"""Prove that the guard is on: run the hook as the settings spell it, and look for all that would silence it."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from guard.agents import claude
from guard.agents.adapters import NAMES, adapter_named
from guard.audit.logfile import log_path
from guard.audit.replay import transcripts_of
from guard.errors import GuardError
from guard.fence.coverage import describe_fence
from guard.hook.run import DEADLINE
from guard.policy.boundary import Boundary
from guard.policy.model import POLICY_FILE, load_policy
from guard.policy.protected import MANAGED_SETTINGS
from guard.scopes.pins import pinned_scopes
from guard.setup.installing import LOCAL, SHARED, USER, settings_path
from guard.setup.settings import PREFIX_VARIABLE, Settings, SettingsFile, command_of, our_entries
from guard.setup.validation import ERROR, validate
from guard.state import store
from guard.state.places import conversation_file, state_folder
from guard.text import counted
from parsers.machine import Machine

if TYPE_CHECKING:
    from guard.agents.adapters import Adapter

OK, NOTE, FAIL = "ok", "note", "FAIL"
_CLIENT_NOTES = {
    "codex": "Codex silently skips a hook until you have approved it with /hooks, and again after each change to it",
    "copilot": "Copilot silently skips a project's hooks until you have trusted the folder",
    "cursor": "the Cursor adapter is untested against the real client",
}


@dataclass(frozen=True)
class Check:
    level: str
    message: str
    fix: str = ""


def examine(root: str, agent: str | None) -> Iterator[Check]:
    boundary = None
    try:
        policy = load_policy(root)
        boundary = Boundary(policy, root, pinned_scopes(policy))
        errors = [f"{policy.path}:{p.line}: {p.message}" for p in validate(policy) if p.level == ERROR]
    except GuardError as error:
        errors = str(error).split("\n")
    yield from (Check(FAIL, message, "correct it, and run `writeguard validate`") for message in errors)
    if boundary and not errors:
        yield Check(OK, f"policy: {boundary.policy.path}, in {boundary.policy.mode} mode")
    yield from _state_problems()
    files: dict[str, list[SettingsFile]] = {}
    for name in [agent] if agent else NAMES:
        for path in dict.fromkeys(settings_path(adapter_named(name), reach, root) for reach in (LOCAL, SHARED, USER)):
            try:
                files.setdefault(name, []).append(SettingsFile(path))
            except GuardError as error:
                is_ours = name == "claude" or "writeguard" in path.read_text(errors="replace")
                yield from [
                    Check(FAIL, str(error), "correct the file: a client drops all the hooks in one that it cannot read")
                ] * is_ours
    installed = [name for name, found in files.items() if any(file.has_ours for file in found)]
    if not installed:
        yield Check(
            FAIL, "the hook is not installed", f"run `writeguard install{f' --agent {agent}' if agent else ''}`"
        )
    for name in installed:
        yield from _examine_client(adapter_named(name), files[name], root, can_probe=boundary is not None)
    if boundary:
        yield from _layers(boundary, files.get("claude", []) if "claude" in installed else [])


def _state_problems() -> Iterator[Check]:
    try:
        with store.Lock(log_path()):
            pass
    except OSError as error:
        message = f"the state folder cannot be written, so nothing is logged or remembered: {error}"
        yield Check(FAIL, message, f"make {state_folder()} writable, or set XDG_STATE_HOME")


def _examine_client(adapter: Adapter, files: list[SettingsFile], root: str, can_probe: bool) -> Iterator[Check]:
    entries = [(file, *found) for file in files for found in our_entries(file.settings, adapter.EVENT)]
    reinstall = "writeguard install" + f" --agent {adapter.NAME}" * (adapter.NAME != "claude")
    missed = [
        tool for tool in adapter.TOOLS if not any(_matches(group.get("matcher"), tool) for _, group, _ in entries)
    ]
    if missed:
        yield Check(FAIL, f"{adapter.NAME}: the hook's matcher misses {', '.join(missed)}", f"run `{reinstall}`")
    for file, _, entry in entries:
        flag = {settings_path(adapter, reach, root): f" --{reach}" for reach in (USER, SHARED)}.get(file.path, "")
        flag = "" if file.path == settings_path(adapter, LOCAL, root) else flag
        if problem := _entry_problem(adapter, entry) or (can_probe and _probe(adapter, entry, root)):
            yield Check(FAIL, f"{adapter.NAME}: the hook in {file.path} {problem}", f"run `{reinstall}{flag}`")
        elif can_probe:
            yield Check(
                OK, f"hook layer, {adapter.NAME}: {file.path} blocks a write to the policy, and lets a read pass"
            )
    yield from _switches(files + (_further_claude_files(root) if adapter.NAME == "claude" else []))
    if adapter.NAME in _CLIENT_NOTES:
        yield Check(NOTE, _CLIENT_NOTES[adapter.NAME])
    if adapter.NAME == "claude" and entries:
        yield from _claude_extras(files, root, min(file.path.stat().st_mtime for file, _, _ in entries))


def _matches(matcher: object, tool: str) -> bool:
    try:
        return matcher in (None, "", "*") or re.fullmatch(str(matcher), tool) is not None
    except re.error:
        return False


def _entry_problem(adapter: Adapter, entry: Settings) -> str:
    words = [command_of(entry)] if "args" in entry else command_of(entry).split(" || ")[0:1]
    try:
        paths = [word for word in (words if "args" in entry else shlex.split(words[0])) if word.startswith("/")]
    except ValueError:
        return "is not a valid shell command"
    if gone := next((path for path in paths if not os.path.exists(path)), None):
        return f"runs {gone}, which has been moved or deleted"
    timeout = entry.get("timeout", entry.get("timeoutSec"))
    if isinstance(timeout, int | float) and timeout / (1000 if adapter.NAME == "gemini" else 1) <= DEADLINE:
        return f"times out before the guard's own deadline of {DEADLINE} s, and the client would then let the call run"
    if not (command_of(entry).endswith("|| exit 2") or entry.get("onFailure") == "block" or entry.get("failClosed")):
        return "would let calls run if the program were ever gone"
    return "runs in the background, so it cannot block" if entry.get("async") else ""


def _probe(adapter: Adapter, entry: Settings, root: str) -> str:
    argv = [command_of(entry), *entry["args"]] if "args" in entry else ["/bin/sh", "-c", command_of(entry)]
    with tempfile.TemporaryDirectory() as state:  # so that the probes stay out of the log
        environment = os.environ | {"CLAUDE_PROJECT_DIR": root, "GEMINI_PROJECT_DIR": root, "XDG_STATE_HOME": state}
        for command, expected in (("echo probe", 0), (f"echo probe > {POLICY_FILE}", 2)):
            try:
                payload = json.dumps(adapter.probe(command, root))
                done = subprocess.run(
                    argv,
                    input=payload,
                    text=True,
                    capture_output=True,
                    cwd=root,
                    env=environment,
                    timeout=claude.TIMEOUT,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                return f"does not run: {error}"
            if done.returncode != expected:
                return (
                    f"did not {'block' if expected else 'pass'} `{command}` (status {done.returncode}) "
                    f"{done.stderr.strip()[:300]}"
                )
    return ""


def _further_claude_files(root: str) -> list[SettingsFile]:
    """The managed settings, and those of the subfolders that the client may be launched in."""
    paths = [Path(folder, "managed-settings.json") for folder in MANAGED_SETTINGS[:2]]
    listing = Machine(os.environ).git(root, "ls-files", "-z", "-co", "--exclude-standard", "*/.claude/settings*.json")
    paths += [Path(root, name) for name in (listing or "").split("\0")[:-1]]
    paths += [Path.cwd() / name for name in (claude.PROJECT_FILE, claude.SHARED_FILE) if os.getcwd() != root]
    files = []
    for path in filter(Path.is_file, dict.fromkeys(paths)):
        with contextlib.suppress(GuardError):  # the client drops a file that it cannot read
            files.append(SettingsFile(path))
    return files


def _switches(files: list[SettingsFile]) -> Iterator[Check]:
    for file in files:
        settings = file.settings
        for key in ("disableAllHooks", "allowManagedHooksOnly"):
            if settings.get(key):
                yield Check(FAIL, f"{file.path} sets {key}, which silences the hook", f"remove {key} from that file")
        gemini = settings.get("hooksConfig")
        if isinstance(gemini, dict) and (gemini.get("enabled") is False or "writeguard" in gemini.get("disabled", ())):
            yield Check(FAIL, f"{file.path} switches the hook off in hooksConfig", "remove that setting")
        permissions = settings.get("permissions", {})
        is_well_typed = isinstance(permissions, dict) and all(
            isinstance(permissions.get(k, []), list) for k in ("allow", "deny", "ask")
        )
        if file.has_ours and not is_well_typed:
            yield Check(
                FAIL,
                f"{file.path} has a wrongly typed `permissions`, so its hooks are dropped",
                "make it an object of lists",
            )


def _claude_extras(files: list[SettingsFile], root: str, installed_at: float) -> Iterator[Check]:
    absent = [
        event for event in claude.LIFECYCLE_EVENTS if not any(any(our_entries(file.settings, event)) for file in files)
    ]
    if absent:
        yield Check(
            NOTE,
            f"claude: no entry for {', '.join(absent)}, which scopes and the diff check need",
            "run `writeguard install`",
        )
    recent = [
        path
        for path in transcripts_of(root)
        if path.parent.parent.name == "projects" and path.stat().st_mtime > installed_at
    ]
    if unseen := [path.stem for path in recent if not os.path.exists(conversation_file(path.stem, "root"))]:
        message = (
            f"the guard saw nothing of {counted(len(unseen), 'conversation')} since it was installed, such "
            f"as {unseen[-1]}"
        )
        yield Check(NOTE, message, "`writeguard replay` shows what they did; --bare and --setting-sources skip hooks")


def _layers(boundary: Boundary, claude_files: list[SettingsFile]) -> Iterator[Check]:
    prefix = next(
        (
            file.settings["env"][PREFIX_VARIABLE]
            for file in claude_files
            if PREFIX_VARIABLE in file.settings.get("env", {})
        ),
        "",
    )
    is_on = str(prefix).endswith("writeguard-shell")
    is_available, summary, gaps = describe_fence(boundary)
    if is_on and not shutil.which(prefix):
        yield Check(FAIL, f"fence layer: {prefix} has been moved or deleted", "run `writeguard install --fence`")
    elif is_on:
        yield Check(
            OK if is_available else FAIL,
            f"fence layer: on; {summary}",
            "" if is_available else "run `writeguard uninstall --fence`",
        )
    else:
        yield Check(NOTE, f"fence layer: off; {summary}", "`writeguard install --fence` turns it on" * is_available)
    yield from (Check(NOTE, f"the fence cannot hold {gap}") for gap in gaps)
    if is_on and boundary.policy.mode != "deny":
        message = f"the fence cannot {boundary.policy.mode}, so it refuses out-of-scope shell writes in this mode too"
        yield Check(NOTE, message, "`writeguard grant` opens a path; `writeguard uninstall --fence` lifts it")
    has_commit_check = boundary.checkouts.has_commit_check()
    if boundary.checkouts.top and boundary.policy.checks_diff and claude_files:
        yield Check(OK, "diff layer: on" + ", and before each commit" * has_commit_check)
    else:
        cause = "the policy says diff = false" if claude_files else "it needs Claude Code's events"
        cause = cause if boundary.checkouts.top else "this is no git repository"
        yield Check(NOTE, f"diff layer: {'only before each commit' if has_commit_check else 'off'}, because {cause}")
