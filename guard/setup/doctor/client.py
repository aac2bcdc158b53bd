"""What `doctor` says about one client: its entries, where they reach, and all in its settings that silences them."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.entries import LOCAL, MANAGED, SHARED, USER, our_entries, unmatched
from guard.clients.event import PROMPT, STOP
from guard.clients.registry import DEFAULT, installer_of
from guard.common import GuardError
from guard.common.text import counted
from guard.setup import worktrees
from guard.setup.doctor.check import FAIL, NOTE, OK, Check
from guard.setup.doctor.entry import fault_in_running, fault_in_text
from guard.setup.fence_choice import other_way_to_fence
from guard.setup.installation import command_for, remedy_for_gaps
from guard.setup.settings import SettingsFile, all_settings_paths
from guard.state import conversation_file

_PROOF = "blocks a write to the policy, and lets a read pass"


class ClientSetup:
    def __init__(self, adapter: Adapter, root: str) -> None:
        self.adapter = adapter
        self.root = root
        self.unreadable: list[Check] = []
        self._installer = installer_of(adapter)
        self._files: list[SettingsFile] = []  # what the client loads when it is started in the root
        for path in dict.fromkeys(entries.loaded_paths(adapter, root)):
            self._read(Path(path))
        self._has_plugin = entries.enables_plugin(adapter, [file.settings for file in self._files])
        is_in_repository = entries.is_in_repository(adapter, root)
        self._with_ours = [
            file
            for file in self._files
            if file.has_ours and (is_in_repository or not entries.has_worktree_entry(file.settings))
        ]
        self.is_installed = is_in_repository or bool(self._with_ours) or self._has_plugin

    def _read(self, path: Path) -> None:
        try:
            self._files.append(SettingsFile(self.adapter, path))
        except GuardError as error:
            if self.adapter.name == DEFAULT.name or _mentions_us(path):
                fix = "correct the file: a client drops all the hooks in one that it cannot read"
                self.unreadable.append(Check(FAIL, str(error), fix))

    @property
    def has_diff_events(self) -> bool:
        kinds = {kind for name, kind in self.adapter.EVENTS.items() if self._has_entry(name)}
        return self._has_plugin or {PROMPT, STOP} <= kinds

    def _has_entry(self, event_name: str) -> bool:
        return any(any(our_entries(file.settings, event_name)) for file in self._with_ours)

    def reach_of(self, file: SettingsFile) -> str:
        if str(file.path) in entries.managed_paths(self.adapter):
            return MANAGED
        if str(file.path) == entries.settings_path(self.adapter, USER, ""):
            return LOCAL if entries.has_worktree_entry(file.settings) else USER
        return SHARED if file.is_teams else LOCAL

    @property
    def fence_reach(self) -> str:
        """Where the fence is installed, or else would be."""
        files = (file for file in reversed(self._files) if entries.launcher_in(self.adapter, file.settings))
        return next(map(self.reach_of, files), LOCAL)

    def _reinstall(self, reach: str) -> str:
        return f"run `{command_for('install', self.adapter, reach)}`"

    def examine(self, can_probe: bool, is_asking: bool) -> Iterator[Check]:
        adapter = self.adapter
        if self._has_plugin:  # which has every event and tool
            if can_probe:
                yield self._examine_plugin()
        elif self._with_ours:
            yield from self._examine_coverage()
        yield from self._examine_entries(can_probe)
        yield from self._examine_reach()
        yield from self._examine_silencers()
        yield from (Check(NOTE, limit) for limit in self._installer.LIMITS)
        if not adapter.CAN_FENCE:
            message = f"{adapter.name}: the fence cannot be installed in its settings"
            yield Check(NOTE, message, other_way_to_fence(adapter))
        if not adapter.CAN_ASK and is_asking:
            yield Check(NOTE, f'{adapter.name}: it cannot ask the user, so mode = "ask" blocks')
        yield from self._unseen_conversations()

    def _examine_coverage(self) -> Iterator[Check]:
        adapter, fix = self.adapter, self._reinstall(self.reach_of(self._with_ours[-1]))
        groups = [group for file in self._with_ours for group, _ in our_entries(file.settings, adapter.EVENT)]
        usual_tools = [tool for tool in adapter.TOOLS if tool not in adapter.OPTIONAL_TOOLS]
        if missed := unmatched(usual_tools, groups):
            yield Check(FAIL, f"{adapter.name}: the hook's matcher misses {', '.join(missed)}", fix)
        if missed := unmatched(adapter.OPTIONAL_TOOLS, groups):
            tools = ", ".join(missed)
            yield Check(NOTE, f"{adapter.name}: if you switch on the tool {tools}, no hook sees its calls", fix)
        if missed := unmatched(adapter.PROMPTING_TOOLS, groups):
            tools = ", ".join(missed)
            yield Check(NOTE, f"{adapter.name}: no hook keeps the agent's own @grant: out of {tools}", fix)
        teams = [file for file in self._with_ours if file.is_teams and "--shared" not in (file.text or "")]
        if adapter.SHARED_FILE and teams and LOCAL in map(self.reach_of, self._with_ours):
            message = f"{adapter.name}: the team's entry is an older one, so it and yours both judge each call"
            yield Check(NOTE, message, self._reinstall(SHARED))
        absent = [name for name in adapter.EVENTS if name != adapter.EVENT and not self._has_entry(name)]
        if absent:
            message = f"{adapter.name}: no entry for {', '.join(absent)}, which scopes and the diff check need"
            yield Check(NOTE, message, fix)

    def _examine_reach(self) -> Iterator[Check]:
        """A gap that exists now fails. One in a personal installation that a new worktree would open is a note."""
        adapter, gaps = self.adapter, worktrees.gaps_of(self.adapter, self.root)
        if not (described := gaps.described(adapter.client.title)):
            yield Check(OK, f"{adapter.name}: every worktree and subfolder is guarded")
            return
        is_only_shared = all(file.is_teams for file in self._with_ours)
        level = FAIL if gaps.checkouts or (gaps.in_subfolders and is_only_shared) else NOTE
        yield Check(level, described, f"run `{remedy_for_gaps(adapter, self.root)}`")

    def _examine_silencers(self) -> Iterator[Check]:
        is_managed = any(self.reach_of(file) == MANAGED for file in self._with_ours)
        managed = entries.managed_paths(self.adapter)
        for path in all_settings_paths(self._installer, self.root):
            settings = self._installer.settings_in(path)
            if is_managed:  # only the organisation's own settings can silence its hook
                settings = settings | {"allowManagedHooksOnly": False} if path in managed else {}
            for problem, fix in self._installer.silencers(settings):
                yield Check(FAIL, f"{path} {problem}", fix)

    def _examine_plugin(self) -> Check:
        name = self.adapter.name
        if shutil.which("writeguard-hook") is None:
            level = NOTE if self._with_ours else FAIL
            return Check(level, f"{name}: the plugin needs writeguard-hook on PATH", "add its folder to PATH")
        if fault := fault_in_running(self._installer, {"command": "writeguard-hook", "args": ["--user"]}, self.root):
            return Check(FAIL, f"{name}: the plugin's hook {fault}", "install writeguard again")
        return Check(OK, f"hook layer, {name}: the plugin is enabled, and its hook {_PROOF}")

    def _examine_entries(self, can_probe: bool) -> Iterator[Check]:
        name = self.adapter.name
        for file in self._with_ours:
            if self._installer.rejects_encoding((file.text or "").encode()):
                message = f"{name}: it cannot read {file.path}, which begins with a byte order mark"
                yield Check(FAIL, message, self._reinstall(self.reach_of(file)))
                continue
            if flaw := self._installer.flaw_in(file.settings):
                yield Check(FAIL, f"{name}: it drops {file.path}, with the hook, because {flaw}", "correct the file")
                continue
            for _, entry in our_entries(file.settings, self.adapter.EVENT):
                fault = fault_in_text(self._installer, entry)
                if can_probe and not fault:
                    fault = fault_in_running(self._installer, entry, self.root)
                if fault:
                    is_off_path = self.reach_of(file) == entries.SHARED and not shutil.which("writeguard-hook")
                    fix = "put writeguard-hook on PATH" if is_off_path else self._reinstall(self.reach_of(file))
                    yield Check(FAIL, f"{name}: the hook in {file.path} {fault}", fix)
                elif can_probe:
                    yield Check(OK, f"hook layer, {name}: {file.path} {_PROOF}")

    def _unseen_conversations(self) -> Iterator[Check]:
        files = self._with_ours or [file for file in self._files if file.text is not None]
        installed_at = min((file.path.stat().st_mtime for file in files), default=float("inf"))
        unseen = [
            session
            for session, transcript in self.adapter.transcripts(self.root).items()
            if os.path.getmtime(transcript) > installed_at and not os.path.exists(conversation_file(session, "root"))
        ]
        if unseen:
            how_many = counted(len(unseen), "conversation")
            message = f"the guard saw nothing of {how_many} since it was installed, such as {unseen[-1]}"
            yield Check(NOTE, message, "`writeguard replay` shows what they did; some options of the client skip hooks")


def _mentions_us(path: Path) -> bool:
    try:
        return b"writeguard" in path.read_bytes()
    except OSError:
        return False
