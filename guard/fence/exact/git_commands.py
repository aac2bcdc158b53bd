"""What a running git process is doing, read from its arguments and from those of the git processes above it."""

from __future__ import annotations

import os
from enum import Enum, auto

from guard.fence.exact.caller import Caller
from parsers.machine import Machine

_GLOBALS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--super-prefix", "--config-env")
_OPTIONS_WITH_VALUE = ("-m", "--message", "-b", "-B", "--orphan", "--conflict")
_ALWAYS_MOVES = ("switch", "pull", "merge", "rebase", "stash")
_TAKES_PATHS = ("-p", "--patch", "--ours", "--theirs", "--pathspec-from-file", "--overlay", "--no-overlay")
_NAMES_A_BRANCH = ("-b", "-B", "--orphan", "--detach", "-t", "--track")
_FORESEEABLE = ("switch", "merge", "rebase", "cherry-pick", "revert")
_PLAIN_OPTIONS = {"-q", "--quiet", "--detach", "-b", "--no-edit", "--ff", "--ff-only", "--no-ff", "--no-stat"}
_SHELLS = ("sh", "dash", "bash", "busybox")


class Task(Enum):
    MOVE = auto()  # brings the work tree to another commit
    CHECKOUT = auto()  # makes, moves or removes a whole worktree
    FORCED_REMOVAL = auto()  # of a worktree, with its uncommitted work
    CLONE = auto()
    RECEIVE = auto()  # is the far end of a push
    OTHER = auto()


class GitCommand:
    def __init__(self, process: Caller, words: list[str]) -> None:
        self.process = process
        name, *rest = words
        self.global_options: list[str] = []
        if os.path.basename(name).startswith("git-"):
            rest.insert(0, os.path.basename(name).removeprefix("git-"))
        while rest and rest[0].startswith("-"):
            size = 2 if rest[0] in _GLOBALS_WITH_VALUE else 1
            if rest[0] != "-C":  # it has changed folder already
                self.global_options += rest[:size]
            del rest[:size]
        self.subcommand = rest[0] if rest else ""
        self.arguments = rest[1:]

    def _has(self, *options: str) -> bool:
        return any(argument.partition("=")[0] in options for argument in self.arguments)

    def operands(self) -> list[str]:
        """Those before a `--`."""
        operands = []
        words = iter(self.arguments)
        for word in words:
            if word == "--":
                break
            is_cluster = word.startswith("-") and not word.startswith("--")
            if word in _OPTIONS_WITH_VALUE or (is_cluster and word.endswith(("b", "B"))):
                next(words, None)
            elif word == "-" or not word.startswith("-"):
                operands.append(word)
        return operands

    def _names_paths(self) -> bool:
        return "--" in self.arguments[:-1] or self._has(*_TAKES_PATHS)

    def task(self, machine: Machine) -> Task:
        action = next(iter(self.operands()), "")
        if self.subcommand in _ALWAYS_MOVES or (self.subcommand == "checkout" and self._leaves_branch(machine)):
            return Task.MOVE
        if self.subcommand in ("submodule", "submodule--helper") and action == "update":
            return Task.OTHER if self._has("-f", "--force") else Task.MOVE
        if self.subcommand == "worktree":
            is_forced = action == "remove" and self._has("-f", "-ff", "--force")
            return Task.FORCED_REMOVAL if is_forced else Task.CHECKOUT
        return {"clone": Task.CLONE, "receive-pack": Task.RECEIVE}.get(self.subcommand, Task.OTHER)

    def _leaves_branch(self, machine: Machine) -> bool:
        """Whether `git checkout` was given a branch or commit, and no path."""
        operands = self.operands()
        if self._names_paths() or len(operands) > 1:
            return False
        if self._has(*_NAMES_A_BRANCH) or operands == ["-"]:
            return True
        if not operands:
            return False
        folder, name = self.process.link("cwd"), operands[0]
        if machine.git(folder, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}"):
            return True
        is_pattern = any(character in name for character in "*?[")
        return not is_pattern and bool(machine.git(folder, "for-each-ref", f"refs/remotes/*/{name}"))

    def plain_target(self) -> str:
        """The one revision of a checkout, switch or merge that can change only the files which differ in it."""
        operands = self.operands()
        options = {word for word in self.arguments if word.startswith("-") and word != "-"}
        is_plain = self.subcommand in ("checkout", "switch", "merge") and options <= _PLAIN_OPTIONS
        if not is_plain or self.global_options or len(operands) != 1:
            return ""
        return "@{-1}" if operands == ["-"] else operands[0]

    def is_foreseeable(self, task: Task) -> bool:
        """Whether it rewrites many files, and takes no path: git has left the folder that a path would start from."""
        if self.subcommand == "stash":
            operands = self.operands()
            return not self._names_paths() and not (operands[:1] == ["push"] and operands[1:])
        if self.subcommand == "reset":
            return self._has("--hard", "--merge", "--keep")
        return self.subcommand in _FORESEEABLE or (self.subcommand == "checkout" and task is Task.MOVE)


def git_commands(caller: Caller) -> list[GitCommand]:
    """The caller and its ancestors, for as long as they are git's own programs."""
    commands = []
    for process in caller.lineage():
        executable, words = process.executable(), process.arguments()
        if executable in _SHELLS and words[1:] and os.path.basename(words[1]).startswith("git-"):
            words = words[1:]
        elif executable != "git" and not executable.startswith("git-"):
            break
        commands.append(GitCommand(process, words))
    return commands
