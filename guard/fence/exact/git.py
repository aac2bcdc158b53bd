"""What git may write beyond the policy's patterns: its own folder, and the files of a branch move or a worktree."""

from __future__ import annotations

import errno
import os

from guard.common import environment
from guard.fence.exact import git_folder, pids
from guard.fence.exact.caller import Caller
from guard.fence.exact.git_commands import GitCommand, Task
from guard.fence.exact.git_roles import Role, Roles
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.paths import failure
from guard.fence.exact.recording import Recording
from guard.fence.exact.refusals import Refusals
from guard.judging import Finding
from guard.policy import POLICY_FILE
from guard.policy.boundary import Boundary
from guard.policy.kept_policy import Keeper
from guard.policy.patterns import BRANCH_MOVES, Ruling, always_protected
from parsers.effects import CREATE, DELETE, METADATA, MODIFY, Write
from parsers.machine import is_within

OWN_FILE = Ruling(True, "git's own file")
BRANCH_MOVE = Ruling(True, BRANCH_MOVES)
_OTHER_CHECKOUT = Ruling(False, None, "it is outside the worktree that this subagent works in")


class GitRules:
    def __init__(self, live: LiveBoundary, refusals: Refusals, recording: Recording, client: str) -> None:
        self.roles = Roles(live.boundary.machine)
        self.cleared: set[int] = set()  # processes whose every file has been judged beforehand
        self._live = live
        self._refusals = refusals
        self._recording = recording
        self._client = client
        self._checkouts: set[str] = set()  # whole ones that a command was let make or remove
        self._remotes: dict[str, bool] = {}
        self._kept_policies: dict[str, Boundary] = {}

    def check_command(self, caller: Caller) -> None:
        """Refuse a command that would stop halfway. Git takes a lock in its own folder before it changes any file."""
        role = self.roles.of(caller)
        if role.foreseen is None and role.leader and role.is_foreseeable:
            self._take_findings(role, self._foresee(caller, role.leader))
        self._refuse_foreseen(role)

    def check_removal(self, caller: Caller, path: str) -> None:
        """Refuse `git worktree remove` whole, at its first file, since it takes no lock and deletes ignored files."""
        top = self._other_worktree_holding(path)
        role = self.roles.of(caller) if top else None
        if role is None or role.leader is None or role.task not in (Task.CHECKOUT, Task.FORCED_REMOVAL):
            return
        if role.foreseen is None and role.leader.line.action == "remove":
            from guard.fence.exact.preflight import foreseen_findings

            arguments = ["remove", *(["--force"] if role.task is Task.FORCED_REMOVAL else []), top]
            self._live.catch_up()
            self._take_findings(role, foreseen_findings(self._live.boundary, role.leader, self._client, arguments))
        self._refuse_foreseen(role)

    def _take_findings(self, role: Role, findings: list[Finding]) -> None:
        role.passed = {finding.write.path for finding in findings if finding.ruling.is_allowed}
        role.foreseen = [finding for finding in findings if self._stays_refused(finding)]

    def _refuse_foreseen(self, role: Role) -> None:
        for finding in role.foreseen or []:
            self._refusals.note(finding.write, finding.ruling)
        if any(self._refusals.stops(finding.ruling) for finding in role.foreseen or []):
            raise failure(errno.EACCES)

    def _stays_refused(self, finding: Finding) -> bool:
        ruling = finding.ruling
        return not ruling.is_allowed and (ruling.is_protected or not self._live.is_approved(finding.write.path))

    def _foresee(self, caller: Caller, command: GitCommand) -> list[Finding]:
        from guard.fence.exact import preflight

        self._live.catch_up()
        paths = preflight.allowed_plain_move(self._live.boundary, command)
        if paths is None:
            return preflight.foreseen_findings(self._live.boundary, command, self._client, command.line.arguments)
        losses = filter(None, [self._recording.before_change(path, is_lost=True) for path in paths])
        findings = [Finding(Write(path, MODIFY, "git"), ruling) for path, ruling in losses]
        if not findings:
            self.cleared.add(caller.thread)
        return findings

    def forget_ended_processes(self) -> None:
        """To be called long before their numbers can be given to other processes."""
        self.cleared -= {process for process in self.cleared if not os.path.exists(f"/proc/{process}")}

    def _keep_policy(self, boundary: Boundary, command: GitCommand | None) -> None:
        """The policy's file is about to be replaced, and that must not change which policy is in force."""
        verbs = list(filter(None, (command.line.subcommand, command.line.action))) if command else ["jj"]
        Keeper(boundary.checkouts).watch(boundary.policy.root, boundary.policy.source, _watcher(), verbs)
        self._kept_policies[boundary.policy.root] = boundary

    def settle(self) -> None:
        """Stop watching the policy's file, so that the user's own moves take effect again."""
        while self._kept_policies:
            root, boundary = self._kept_policies.popitem()
            Keeper(boundary.checkouts).stop_watching(root, _watcher())

    def rule_in_own_folder(self, caller: Caller, path: str, action: str, source: str) -> Ruling | None:
        """The ruling in the project's git folder, or None if the policy decides. `source` is renamed to the path."""
        boundary = self._live.boundary
        if git_folder.is_hook(path):
            return None if boundary.is_among_hooks(path) else git_folder.HOOKS
        if self.roles.of(caller).was_stopped and action == DELETE:
            raise failure(errno.EACCES)  # or git would forget a worktree that it could not remove
        is_git_tool = self.roles.is_git_tool(caller)
        if git_folder.is_config(path):
            if source:
                return self._rule_for_config(boundary, caller, path, source)
            is_of_removed_worktree = action == DELETE and not boundary.protected.reason_for(path)
            return OWN_FILE if is_git_tool and (action == METADATA or is_of_removed_worktree) else git_folder.CONFIG
        if path.endswith("/gitdir"):
            self._live.expire()  # a worktree comes or goes
        if boundary.pins.worktree and path == f"{boundary.checkouts.common_folder}/index.lock":
            return _OTHER_CHECKOUT
        is_stale_lock = action == DELETE and path.endswith(".lock") and boundary.policy.has_scratch
        return OWN_FILE if (is_git_tool or is_stale_lock) and not boundary.protected.reason_for(path) else None

    def rule_in_other_folder(self, caller: Caller, path: str, action: str, source: str) -> Ruling | None:
        """For git's writes to the folder of another repository that has a policy. None for any other write."""
        boundary = self._live.boundary
        other = boundary.governor(path)
        if not (other and is_within(path, other.checkouts.common_folder or "//") and self.roles.is_git_tool(caller)):
            return None
        ruling = boundary.rule(path, programs=["git"])
        if not ruling.is_allowed:
            return None
        self.check_command(caller)
        if git_folder.is_config(path) and action != METADATA:
            return self._rule_for_config(other, caller, path, source) if source else git_folder.CONFIG
        return ruling

    def _rule_for_config(self, boundary: Boundary, caller: Caller, path: str, draft: str) -> Ruling:
        changes = git_folder.risky_changes(boundary.machine, path, draft)
        if changes is None:
            return git_folder.CONFIG
        if folders := changes.get("core.hookspath"):
            from guard.fence.exact import hook_managers

            folder = os.path.realpath(os.path.join(caller.link("cwd"), folders[-1]))
            if hook_managers.admits(boundary, self._refusals, caller, folder, is_folder=True):
                del changes["core.hookspath"]
                self._live.expire()
        if changes:
            return always_protected(f"git's setting {next(iter(changes))} is not known to run nothing")
        return OWN_FILE

    def admits(self, caller: Caller, path: str, action: str, is_folder: bool, ruling: Ruling) -> bool:
        """Whether git, jj or a hook manager may write a path that the policy refuses."""
        if "/.git-rewrite" in path and self._is_rewriting_history(caller, path):
            return True
        boundary = self._boundary_behind(path, ruling)
        if "/.husky" in path or (ruling.is_protected and boundary.is_among_hooks(path)):
            from guard.fence.exact import hook_managers

            if hook_managers.admits(boundary, self._refusals, caller, path, is_folder):
                return True
        if "/.jj/" in f"{path}/":
            is_of_project = boundary.relative(path) is not None or is_within(path, boundary.checkouts.main_top)
            is_settings = path.endswith("config.toml")  # which can run programs
            return is_of_project and caller.executable() == "jj" and not (is_settings or ruling.is_protected)
        role = self.roles.of(caller)
        if role.task is Task.MOVE:
            is_admitted = path in role.passed or _admits_move(boundary, path, ruling)
        else:
            is_admitted = self._admits(role, path, action, is_folder, ruling)
        if is_admitted and role.task is not Task.CLONE and path.endswith(f"/{POLICY_FILE}"):
            self._keep_policy(boundary, role.leader)
        return is_admitted

    def _boundary_behind(self, path: str, ruling: Ruling) -> Boundary:
        """Another repository's, if the refusal is its own and git may work there. Otherwise the project's."""
        boundary = self._live.boundary
        other = boundary.governor(path) if ruling.root else None
        return other if other and boundary.rule_for_repository(other.home).is_allowed else boundary

    def _admits(self, role: Role, path: str, action: str, is_folder: bool, ruling: Ruling) -> bool:
        if role.task in (Task.CHECKOUT, Task.FORCED_REMOVAL):
            is_admitted = self._admits_checkout(role.task, path, action, is_folder)
            if not is_admitted and action == DELETE and self._refusals.stops(ruling):
                role.was_stopped = True
            return is_admitted
        if role.task is Task.CLONE:
            return ruling.is_protected and self._is_in_allowed_clone(path)
        return role.task is Task.RECEIVE and not ruling.is_protected and self._admits_push(role, path)

    def _is_rewriting_history(self, caller: Caller, path: str) -> bool:
        """`git filter-branch` checks each commit out in a folder of its own, and removes that at the end."""
        if not is_within(path, f"{self._live.boundary.checkouts.top}/.git-rewrite"):
            return False
        return any("filter-branch" in process.arguments() for process in caller.lineage())

    def _admits_checkout(self, task: Task, path: str, action: str, is_folder: bool) -> bool:
        """A worktree is judged by where its folder lies. The policy and settings in it are mere copies."""
        if any(is_within(path, folder) for folder in self._checkouts):
            return True
        if action == CREATE and is_folder:
            top = path
        elif action == CREATE and path.endswith("/.git") and not os.listdir(os.path.dirname(path)):
            top = os.path.dirname(path)
        else:
            top = self._other_worktree_holding(path)
        if top and self._may_be_checkout(task, top):
            self._checkouts.add(top)
        return top in self._checkouts

    def _other_worktree_holding(self, path: str) -> str:
        boundary = self._live.boundary
        below_top = boundary.policy.root[len(boundary.checkouts.top) :]
        for root in boundary.roots:
            top = root.removesuffix(below_top)
            if is_within(path, top):
                return "" if root in (boundary.home, boundary.policy.root) else top
        return ""

    def _may_be_checkout(self, task: Task, folder: str) -> bool:
        boundary = self._live.boundary
        ruling = boundary.rule_for_checkout(folder)
        is_move = task is Task.CHECKOUT and boundary.policy.allows_branch_moves
        return ruling.is_allowed or (is_move and not ruling.is_protected)

    def _is_in_allowed_clone(self, path: str) -> bool:
        boundary = self._live.boundary
        top = os.path.dirname(path)
        while top != "/" and not os.path.lexists(f"{top}/.git"):
            top = os.path.dirname(top)
        return bool(boundary.relative(top)) and boundary.rule_for_checkout(top).is_allowed

    def _admits_push(self, role: Role, path: str) -> bool:
        """A remote of the project that is a folder on this machine takes a push as a server would."""
        assert role.leader is not None
        folder = role.leader.process.link("cwd")
        if folder not in self._remotes:
            self._remotes[folder] = folder in self._local_remotes()
        is_plain_file = not git_folder.is_hook(path) and not git_folder.is_config(path)
        return self._remotes[folder] and is_within(path, folder) and is_plain_file

    def _local_remotes(self) -> set[str]:
        boundary = self._live.boundary
        listing = boundary.machine.git(boundary.home, "config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$")
        urls = [entry.partition("\n")[2].removeprefix("file://") for entry in (listing or "").split("\0") if entry]
        places = [os.path.join(boundary.checkouts.top, environment.expand_home(url)) for url in urls]
        return {os.path.realpath(place + ending) for place in places for ending in ("", ".git", "/.git")}


def _watcher() -> str:
    return f"fence-{pids.own_number()}"


def _admits_move(boundary: Boundary, path: str, ruling: Ruling) -> bool:
    if not boundary.policy.allows_branch_moves or boundary.relative(path) is None:
        return False
    return not ruling.is_protected or path.endswith(f"/{POLICY_FILE}")
