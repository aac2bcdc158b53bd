"""What each process that writes is doing for git, worked out once."""

from __future__ import annotations

from guard.fence.exact.caller import Caller
from guard.fence.exact.git_commands import GitCommand, Task, git_commands, is_jj_move
from guard.judging import Finding
from parsers.machine import Machine

MOST_REMEMBERED = 200  # processes
# Besides git, its extensions and what it starts, these keep files in its folder.
_GIT_TOOLS = frozenset("gh glab jj lint-staged lefthook pre-commit prek cargo".split())


class Role:
    """`leader` is the command that gave the process its task: itself, or one that started it."""

    def __init__(self, task: Task, leader: GitCommand | None, is_foreseeable: bool = False) -> None:
        self.task = task
        self.leader = leader
        self.is_foreseeable = is_foreseeable
        self.foreseen: list[Finding] | None = None  # the refusals, once the judge has been asked
        self.passed: set[str] = set()  # protected files that the judge lets this command change
        self.was_stopped = False


class Roles:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._known: dict[tuple[int, str], Role] = {}

    def of(self, caller: Caller) -> Role:
        key = (caller.thread, caller.command_line())
        role = self._known.get(key)
        if role is None:
            if len(self._known) > MOST_REMEMBERED:
                del self._known[next(iter(self._known))]
            role = self._known[key] = self._find(caller)
        return role

    def is_git_tool(self, caller: Caller) -> bool:
        if self.of(caller).leader or any(name in _GIT_TOOLS or name[:4] == "git-" for name in caller.tool_names()):
            return True
        return any(process.executable() == "git" for process in caller.lineage())

    def _find(self, caller: Caller) -> Role:
        commands = git_commands(caller)
        if not commands:
            return Role(Task.MOVE if is_jj_move(caller) else Task.OTHER, None)
        own, task = commands[0], commands[0].task(self._machine)
        for above in commands[1:]:
            if above.line.subcommand in ("rebase", "bisect"):
                return Role(task, own)  # perhaps a line of `exec` or `run`, which gains nothing from it
            inherited = above.task(self._machine)
            if inherited is not Task.OTHER and above.line.subcommand != "pull":
                return Role(inherited, above)
        return Role(task, own, own.is_foreseeable(task))
