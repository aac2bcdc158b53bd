"""What `doctor` says about one client: its entries, and all in its settings that would silence them."""

from __future__ import annotations

import contextlib
import copy
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from guard.clients.adapter import Adapter
from guard.clients.entries import LOCAL, SHARED, USER, matches, our_entries, settings_path
from guard.clients.event import PROMPT, STOP
from guard.clients.registry import DEFAULT, installer_of
from guard.common.errors import GuardError
from guard.common.text import counted
from guard.setup.checks import FAIL, NOTE, OK, Check
from guard.setup.entry_checks import fault_in_running, fault_in_text
from guard.setup.hook_entries import other_way_to_fence, subfolder_gap
from guard.setup.settings import Settings, SettingsFile
from guard.state.places import conversation_file
from parsers.machine import Machine

_PROOF = "blocks a write to the policy, and lets a read pass"


class ClientSetup:
    def __init__(self, adapter: Adapter, root: str) -> None:
        self.adapter = adapter
        self.root = root
        self.files: dict[str, SettingsFile] = {}  # by reach
        self.unreadable: list[Check] = []
        for reach in (LOCAL, SHARED, USER) if adapter.SHARED_FILE else (LOCAL, USER):
            self._read(reach)
        self._with_ours = {reach: file for reach, file in self.files.items() if file.has_ours}
        self._has_plugin = any(adapter.has_plugin(file.settings) for file in self.files.values())
        self.is_installed = bool(self._with_ours) or self._has_plugin

    def _read(self, reach: str) -> None:
        path = Path(settings_path(self.adapter, reach, self.root))
        try:
            self.files[reach] = SettingsFile(self.adapter, path)
        except GuardError as error:
            if self.adapter.client is DEFAULT or "writeguard" in path.read_text(errors="replace"):
                fix = "correct the file: a client drops all the hooks in one that it cannot read"
                self.unreadable.append(Check(FAIL, str(error), fix))

    @property
    def has_diff_events(self) -> bool:
        kinds = {kind for name, kind in self.adapter.EVENTS.items() if self._has_entry(name)}
        return self._has_plugin or {PROMPT, STOP} <= kinds

    def _has_entry(self, event_name: str) -> bool:
        return any(any(our_entries(file.settings, event_name)) for file in self.files.values())

    def _reinstall(self, reach: str) -> str:
        words = ["writeguard", "install"]
        if self.adapter.client is not DEFAULT:
            words += ["--agent", self.adapter.name]
        if reach != LOCAL:
            words.append(f"--{reach}")
        return f"run `{' '.join(words)}`"

    def examine(self, can_probe: bool, is_asking: bool) -> Iterator[Check]:
        if not self._has_plugin:  # which has every event and tool
            yield from self._examine_coverage()
        elif can_probe:
            yield self._examine_plugin()
        yield from self._examine_entries(can_probe)
        for file in self.all_files():
            for problem, fix in installer_of(self.adapter).silencers(file.settings, file.has_ours):
                yield Check(FAIL, f"{file.path} {problem}", fix)
        yield from (Check(NOTE, limit) for limit in installer_of(self.adapter).LIMITS)
        if not self.adapter.CAN_FENCE:
            message = f"{self.adapter.name}: the fence cannot be installed in its settings"
            yield Check(NOTE, message, other_way_to_fence(self.adapter))
        if not self.adapter.CAN_ASK and is_asking:
            yield Check(NOTE, f'{self.adapter.name}: it cannot ask the user, so mode = "ask" blocks')
        yield from self._unseen_conversations()

    def _examine_coverage(self) -> Iterator[Check]:
        adapter, fix = self.adapter, self._reinstall(next(iter(self._with_ours)))
        groups = [group for file in self.files.values() for group, _ in our_entries(file.settings, adapter.EVENT)]
        usual_tools = tuple(tool for tool in adapter.TOOLS if tool not in adapter.OPTIONAL_TOOLS)
        if missed := _unmatched(usual_tools, groups):
            yield Check(FAIL, f"{adapter.name}: the hook's matcher misses {', '.join(missed)}", fix)
        if missed := _unmatched(adapter.OPTIONAL_TOOLS, groups):
            tools = ", ".join(missed)
            yield Check(NOTE, f"{adapter.name}: if you switch on the tool {tools}, no hook sees its calls", fix)
        if missed := _unmatched(adapter.PROMPTING_TOOLS, groups):
            tools = ", ".join(missed)
            yield Check(NOTE, f"{adapter.name}: no hook keeps the agent's own @grant: out of {tools}", fix)
        if set(self._with_ours) == {SHARED}:
            yield Check(NOTE, *subfolder_gap(adapter))
        absent = [name for name in adapter.EVENTS if name != adapter.EVENT and not self._has_entry(name)]
        if absent:
            message = f"{adapter.name}: no entry for {', '.join(absent)}, which scopes and the diff check need"
            yield Check(NOTE, message, fix)

    def _examine_plugin(self) -> Check:
        name = self.adapter.name
        if shutil.which("writeguard-hook") is None:
            level = NOTE if self._with_ours else FAIL
            return Check(level, f"{name}: the plugin needs writeguard-hook on PATH", "add its folder to PATH")
        if fault := fault_in_running(self.adapter, {"command": "writeguard-hook", "args": ["--user"]}, self.root):
            return Check(FAIL, f"{name}: the plugin's hook {fault}", "install writeguard again")
        return Check(OK, f"hook layer, {name}: the plugin is enabled, and its hook {_PROOF}")

    def _examine_entries(self, can_probe: bool) -> Iterator[Check]:
        adapter = self.adapter
        for reach, file in self._with_ours.items():
            for _, entry in our_entries(file.settings, adapter.EVENT):
                fault = fault_in_text(adapter, entry)
                if can_probe and not fault:
                    fault = fault_in_running(adapter, entry, self.root)
                if fault:
                    yield Check(FAIL, f"{adapter.name}: the hook in {file.path} {fault}", self._reinstall(reach))
                elif can_probe:
                    yield Check(OK, f"hook layer, {adapter.name}: {file.path} {_PROOF}")

    def all_files(self) -> list[SettingsFile]:
        return [*self.files.values(), *self._further_files()]

    def _further_files(self) -> Iterator[SettingsFile]:
        """The client's other settings: the managed ones, and those of the subfolders that it may be launched in."""
        client = self.adapter.client
        paths = [path for folder in client.managed_settings for path in sorted(Path(folder).glob("*.json"))]
        paths += [Path(client.home(), name) for name in client.user_settings]
        paths += [Path(folder, name) for folder in (self.root, os.getcwd()) for name in client.project_settings]
        below = [f"*/{name}" for name in client.project_settings]
        listing = Machine(os.environ).git(self.root, "ls-files", "-z", "-co", "--exclude-standard", *below)
        paths += [Path(self.root, name) for name in (listing or "").split("\0")[:-1]]
        lenient = copy.copy(self.adapter)
        lenient.ACCEPTS_COMMENTS = True  # a client may allow them in files other than its hooks'
        known = {file.path for file in self.files.values()}
        for path in dict.fromkeys(paths):
            if path.is_file() and path not in known:
                with contextlib.suppress(GuardError):  # the client drops a file that it cannot read
                    yield SettingsFile(lenient, path)

    def _unseen_conversations(self) -> Iterator[Check]:
        files = self._with_ours.values() or [file for file in self.files.values() if file.text is not None]
        installed_at = min(file.path.stat().st_mtime for file in files)
        unseen = [
            session
            for session, transcript in self.adapter.transcripts(self.root).items()
            if os.path.getmtime(transcript) > installed_at and not os.path.exists(conversation_file(session, "root"))
        ]
        if unseen:
            how_many = counted(len(unseen), "conversation")
            message = f"the guard saw nothing of {how_many} since it was installed, such as {unseen[-1]}"
            yield Check(NOTE, message, "`writeguard replay` shows what they did; some options of the client skip hooks")


def _unmatched(tools: tuple[str, ...], groups: list[Settings]) -> list[str]:
    """A tool that is itself a pattern, as for MCP, is tried with an example."""
    examples = {tool: tool.replace(".*", "server__tool") for tool in tools}
    return [tool for tool in tools if not any(matches(group, examples[tool]) for group in groups)]
