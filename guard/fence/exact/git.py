"""What git may write beyond the policy's patterns: its own folder, and the files of a branch move or a worktree."""

from __future__ import annotations

import errno
import os

from guard.common import environment
from guard.fence.exact import git_folder, pids
from guard.fence.exact.caller import Caller
from guard.fence.exact.git_commands import GitCommand, Task, git_commands
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.paths import failure
from guard.judging.verdict import Finding
from guard.policy.boundary import BRANCH_MOVES, Ruling
from guard.policy.kept_policy import Keeper
from guard.policy.problems import POLICY_FILE
from parsers.effects import CREATE, DELETE, METADATA
from parsers.model.disk import is_within

OWN_FILE = Ruling(True, "git's own file")
BRANCH_MOVE = Ruling(True, BRANCH_MOVES)
MOST_REMEMBERED = 200  # processes
# Besides git and what it starts, these keep their books in its folder.
_GIT_TOOLS = frozenset("gh glab jj lint-staged lefthook pre-commit prek cargo".split())


class Role:
    """`leader` is the command that gave the process its task: itself, or one that started it."""

    def __init__(self, task: Task, leader: GitCommand | None, is_foreseeable: bool = False) -> None:
        self.task = task
        self.leader = leader
        self.is_foreseeable = is_foreseeable
        self.foreseen: list[Finding] | None = None
        self.was_stopped = False


class GitRules:
    def __init__(self, live: LiveBoundary) -> None:
        self._live = live
        self._roles: dict[tuple[int, str], Role] = {}
        self._checkouts: set[str] = set()  # whole ones that a command was let make or remove
        self._remotes: dict[str, bool] = {}
        self._is_keeping_policy = False
        self.cleared: set[int] = set()  # processes whose every file has been judged beforehand

    def role(self, caller: Caller) -> Role:
        key = (caller.thread, caller.command_line())
        role = self._roles.get(key)
        if role is None:
            if len(self._roles) > MOST_REMEMBERED:
                del self._roles[next(iter(self._roles))]
            role = self._roles[key] = self._find_role(git_commands(caller))
        return role

    def _find_role(self, commands: list[GitCommand]) -> Role:
        if not commands:
            return Role(Task.OTHER, None)
        machine = self._live.boundary.machine
        own, task = commands[0], commands[0].task(machine)
        for above in commands[1:]:
            if above.subcommand == "rebase":
                return Role(task, own)  # perhaps one of its `exec` lines, which gains nothing from it
            inherited = above.task(machine)
            if inherited is not Task.OTHER and above.subcommand != "pull":
                return Role(inherited, above)
        return Role(task, own, own.is_foreseeable(task))

    def foreseen_refusals(self, caller: Caller) -> list[Finding]:
        """Git takes a lock in its own folder before it changes any file, and that is when to ask."""
        role = self.role(caller)
        if role.foreseen is None and role.leader and role.is_foreseeable:
            from guard.fence.exact import preflight

            self._live.catch_up()
            if preflight.is_plain_and_allowed(self._live.boundary, role.leader):
                role.foreseen = []
                self.cleared.add(caller.thread)
            else:
                role.foreseen = preflight.foreseen_refusals(self._live.boundary, role.leader)
        return role.foreseen or []

    def forget_ended_processes(self) -> None:
        """Long before their numbers can be given to others."""
        self.cleared -= {process for process in self.cleared if not os.path.exists(f"/proc/{process}")}

    def _keep_policy(self, command: GitCommand) -> None:
        """Git is about to replace the policy's file, and that must not change which policy is in force."""
        boundary = self._live.boundary
        verbs = [command.subcommand, *command.operands()[:1]]
        Keeper(boundary.checkouts).watch(boundary.policy.root, boundary.policy.source, _watcher(), verbs)
        self._is_keeping_policy = True

    def settle(self) -> None:
        """So that the user's own moves take effect again."""
        if self._is_keeping_policy:
            self._is_keeping_policy = False
            boundary = self._live.boundary
            Keeper(boundary.checkouts).stop_watching(boundary.policy.root, _watcher())

    def rule_in_own_folder(self, caller: Caller, path: str, action: str, source: str) -> Ruling | None:
        """None if it is for the policy to say. `source` is what is renamed to the path."""
        boundary = self._live.boundary
        if git_folder.is_hook(path):
            return git_folder.HOOKS
        role = self.role(caller)
        if role.was_stopped and action == DELETE:
            raise failure(errno.EACCES)  # or git would forget a worktree that it could not remove
        is_git_tool = role.leader is not None or _is_git_tool(caller)
        if git_folder.is_config(path):
            if source:
                return git_folder.refusal_of_new_config(boundary.machine, path, source) or OWN_FILE
            is_of_removed_worktree = action == DELETE and not boundary.protected.reason_for(path)
            return OWN_FILE if is_git_tool and (action == METADATA or is_of_removed_worktree) else git_folder.CONFIG
        if path.endswith("/gitdir"):
            self._live.expire()  # a worktree comes or goes
        is_stale_lock = action == DELETE and path.endswith(".lock") and boundary.policy.has_scratch
        return OWN_FILE if (is_git_tool or is_stale_lock) and not boundary.protected.reason_for(path) else None

    def admits(self, caller: Caller, path: str, action: str, is_folder: bool, ruling: Ruling) -> bool:
        """For a path that the policy refuses."""
        if "/.git-rewrite" in path and self._is_rewriting_history(caller, path):
            return True
        role = self.role(caller)
        is_admitted = self._admits(role, path, action, is_folder, ruling)
        if is_admitted and role.leader and role.task is not Task.CLONE and path.endswith(f"/{POLICY_FILE}"):
            self._keep_policy(role.leader)
        return is_admitted

    def _admits(self, role: Role, path: str, action: str, is_folder: bool, ruling: Ruling) -> bool:
        if role.task is Task.MOVE:
            return self._admits_move(path, ruling)
        if role.task in (Task.CHECKOUT, Task.FORCED_REMOVAL):
            is_admitted = self._admits_checkout(role.task, path, action, is_folder)
            if not is_admitted and action == DELETE and self._live.boundary.policy.mode != "warn":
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

    def _admits_move(self, path: str, ruling: Ruling) -> bool:
        boundary = self._live.boundary
        if not boundary.policy.allows_branch_moves or boundary.relative(path) is None:
            return False
        return not ruling.is_protected or path.endswith(f"/{POLICY_FILE}")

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


def _is_git_tool(caller: Caller) -> bool:
    if not _GIT_TOOLS.isdisjoint(caller.tool_names()):
        return True
    return any(process.executable() == "git" for process in caller.lineage())
