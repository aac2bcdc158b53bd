"""What a running git process is doing, from its command line and from those of the git processes above it."""

from __future__ import annotations

from enum import Enum, auto

from guard.fence.exact.caller import Caller
from parsers.machine import Machine

# The moves and other rewrites of many files that the hook's judge can work out before they start.
_FORESEEABLE = ("switch", "merge", "rebase", "cherry-pick", "revert")
_PLACES_FILES = ("restore", "fix", "resolve", "diffedit", "file")  # jj's commands that are no move


class Task(Enum):
    MOVE = auto()  # brings the work tree to another commit
    CHECKOUT = auto()  # makes, moves or removes a whole worktree
    FORCED_REMOVAL = auto()  # of a worktree, with its uncommitted work
    CLONE = auto()
    RECEIVE = auto()  # is the far end of a push
    OTHER = auto()


class GitCommand:
    def __init__(self, process: Caller, words: list[str]) -> None:
        from parsers.programs.git.commandline import CommandLine  # slow to load, and most commands run no git

        self.process = process
        self.line = CommandLine(words)

    def task(self, machine: Machine) -> Task:
        line = self.line
        if line.is_branch_move(lambda name: self._is_revision(machine, name)):
            return Task.MOVE
        if line.subcommand == "worktree":
            return Task.FORCED_REMOVAL if line.action == "remove" and line.is_forced else Task.CHECKOUT
        return {"clone": Task.CLONE, "receive-pack": Task.RECEIVE}.get(line.subcommand, Task.OTHER)

    def _is_revision(self, machine: Machine, name: str) -> bool:
        """True for a commit, and for a remote's branch, of which `checkout` makes a local one."""
        folder = self.process.link("cwd")
        if machine.git(folder, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}"):
            return True
        is_pattern = any(character in name for character in "*?[")
        return not is_pattern and bool(machine.git(folder, "for-each-ref", f"refs/remotes/*/{name}"))

    def is_foreseeable(self, task: Task) -> bool:
        """Whether git rewrites many files, and takes no path: git has left the folder that a path would start from."""
        line = self.line
        if line.subcommand == "stash":
            return not line.names_paths
        if line.subcommand == "reset":
            return line.options.has("--hard", "--merge", "--keep")
        return line.subcommand in _FORESEEABLE or (line.subcommand == "checkout" and task is Task.MOVE)


def git_commands(caller: Caller) -> list[GitCommand]:
    """The caller and its ancestors, for as long as they are git's own programs."""
    commands = []
    for process in caller.lineage():
        executable, words = process.executable(), process.arguments()
        if process.shell_script().startswith("git-"):
            words = words[1:]
        elif executable != "git" and not executable.startswith("git-"):
            break
        commands.append(GitCommand(process, words))
    return commands


def is_jj_move(caller: Caller) -> bool:
    """Nearly every jj command brings the work tree to the commit that it leaves current."""
    return caller.executable() == "jj" and not set(_PLACES_FILES).intersection(caller.arguments()[1:])
