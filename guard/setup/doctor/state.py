"""What `doctor` says about the state folder: whether it can be written, and which of its files are damaged."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from guard.audit.logfile import Reader, log_path
from guard.clients.adapter import TIMEOUT
from guard.clients.registry import DEFAULT, adapter_named, installer_of
from guard.common import environment
from guard.common.checkouts import project_of
from guard.common.text import counted
from guard.fence.proof import guard_command
from guard.setup.doctor.check import FAIL, Check
from guard.state import LAUNCH_VARIABLE, conversation_file, launches, project_file, state_folder, store

MOST_TRIED = 3  # conversations, the latest first
_NOT_DOCUMENTS = (".lock", ".draft", ".jsonl")


def examine_state(root: str) -> Iterator[Check]:
    try:
        with store.Lock(log_path()):
            pass
    except OSError as error:
        message = f"the state folder cannot be written, so nothing is logged or remembered: {error}"
        yield Check(FAIL, message, f"make {state_folder()} writable, or set XDG_STATE_HOME")
        return
    damaged = dict(_damaged(root))
    kept_policies = Path(project_file(root, "kept-policies"))
    if cause := damaged.pop(kept_policies, ""):
        message = f"the state file {kept_policies} is damaged: {cause}"
        yield Check(FAIL, message, "look over the policy file, and run `writeguard adopt`")
    if damaged:
        yield damage_check(damaged)


def damage_check(causes: Mapping[Path, str]) -> Check:
    """One check for all these files, since a power cut can empty dozens."""
    (first, cause), *others = causes.items()
    more = f", and {counted(len(others), 'other')} too" if others else ""
    fix = f"run `{shlex.join(['rm', '-r', *map(str, causes)])}`; then give again any pin or grant that is gone"
    return Check(FAIL, f"the state file {first} is damaged: {cause}{more}", fix)


def _damaged(root: str) -> Iterator[tuple[Path, str]]:
    project, conversations = Path(project_file(root, "")), Path(state_folder(), "conversations")
    for folder in (project.parent, project, conversations):
        if folder.exists() and not folder.is_dir():
            yield folder, "it should be a folder"
    own = sorted((folder for folder in conversations.glob("*/") if _may_belong(folder, root)), key=os.path.getmtime)
    launch = environment.variable(LAUNCH_VARIABLE)
    readable: dict[Path, list[Path]] = {}
    for folder in (project, *own, *([Path(launches.launch_folder(launch))] if launch else [])):
        readable[folder] = []
        for path in sorted(folder.glob("*")):
            if path.is_file() and not path.name.endswith(_NOT_DOCUMENTS):
                try:
                    store.read(str(path))
                    readable[folder].append(path)
                except store.DamagedState as error:
                    yield path, error.cause
    latest = [readable[folder] for folder in own if (folder / "root").exists()]
    yield from _misshapen(root, readable[project], latest[-MOST_TRIED:])


def _may_belong(conversation: Path, root: str) -> bool:
    """A conversation whose project cannot be told may be this one's."""
    stored = store.read_or_forget(str(conversation / "root")).get("root")
    return not isinstance(stored, str) or project_of(stored) == project_of(root)


def _misshapen(root: str, of_project: list[Path], of_conversations: list[list[Path]]) -> Iterator[tuple[Path, str]]:
    """Documents that are JSON, and still make the hook fail. Each suspect is tried alone, on a copy."""
    for group in filter(None, [of_project, *of_conversations]):
        if _failure_with(root, group) and not _failure_with(root, []):
            yield from (
                (path, f"the hook fails on it: {cause}") for path in group if (cause := _failure_with(root, [path]))
            )


def _failure_with(root: str, documents: list[Path]) -> str:
    """Why the hook cannot check a write when the state holds just these documents, or "" if it can."""
    call = installer_of(adapter_named(DEFAULT.name)).probe("echo probe > writeguard-probe", root)
    with tempfile.TemporaryDirectory() as scratch:
        variables = {name: value for name, value in os.environ.items() if not name.startswith("WRITEGUARD_")}
        variables["XDG_STATE_HOME"] = scratch
        conversation = environment.within(variables, lambda: conversation_file("probe", ""))
        for path in documents:
            copy = Path(conversation, path.name)
            if path.parent.parent.name == "projects":
                copy = Path(scratch, "writeguard", path.relative_to(state_folder()))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        payload = json.dumps(call | {"session_id": "probe"}).encode()
        subprocess.run([*guard_command(), "hook"], input=payload, capture_output=True, env=variables, timeout=TIMEOUT)
        records = environment.within(variables, lambda: list(Reader()))
        cause = next((str(record.get("reason")) for record in records if record["decision"] == "error"), "")
        return cause.replace(f"{scratch}/writeguard", state_folder())
