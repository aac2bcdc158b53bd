"""How a client's settings are to start the hook: for good, or for one run."""

from __future__ import annotations

import json
import os
import shlex

from guard.clients.event import BEFORE_TOOL, PROMPT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

# Some clients show the whole entry with each block, so this must be true whether or not the program is there.
_HINT = "This project needs writeguard. If it is missing, ask the user {how} and then to start the session again."
_FROM_A_COLLEAGUE = "to get a clone of writeguard from whoever set it up here, to run pipx install . in it,"
_HAS_POLICY = 'test -e "$(git rev-parse --show-toplevel 2>/dev/null)/.writeguard.toml"'


class HookCommand:
    def __init__(self, reach: str, interpreter: list[str], program: str, arguments: list[str], launcher: str) -> None:
        self.reach = reach
        self.interpreter = interpreter  # with its options; empty if the program is to be found on PATH
        self.program = program
        self.arguments = arguments
        self.launcher = launcher  # the fence's; empty if there is to be no fence
        self.variables: dict[str, str] = {}  # spelled out, since a client may filter a hook's environment
        self.source = ""  # what someone who lacks the program gives to pipx
        self.status_line = ""  # the command for the client's status line, if it is to have ours
        self.is_for_worktrees = False  # the entry runs in all projects, though only some have asked for it

    @property
    def hint(self) -> str:
        return _HINT.format(how=f"to run: pipx install {self.source}" if self.source else _FROM_A_COLLEAGUE)

    def shell_line(self, kind: str, answer_if_missing: Payload | None = None) -> str:
        """Before a call every failure must block. At a prompt only the hook's own refusal may, and elsewhere none."""
        assignments = [f"{name}={shlex.quote(value)}" for name, value in self.variables.items()]
        if not self.interpreter:
            assignments.append("PYTHONPATH=")
        line = " ".join([*assignments, shlex.join([*self.interpreter, self.program, *self.arguments])])
        if self.is_for_worktrees:  # once the program is gone, projects with no policy must not notice
            is_there = f"test -x {shlex.quote(self.interpreter[0])} -a -f {shlex.quote(self.program)}"
            line = f"{is_there} || {_HAS_POLICY} || exit 0; {line}"
        if kind == PROMPT:
            return line
        if kind != BEFORE_TOOL:
            return f"{line} || exit 1"
        if self.interpreter:
            return f"{line} || exit 2"
        hint = f"echo {shlex.quote(self.hint)} >&2;"
        if answer_if_missing:
            hint += f" echo {shlex.quote(json.dumps(answer_if_missing))};"
        return f"command -v {self.program} >/dev/null || {{ {hint} exit 2; }}; {line} || exit 2"


class Run:
    """One run of a client, to which its installer adds what guards it."""

    def __init__(self, client: str, program: list[str], arguments: list[str], folder: str, hook: HookCommand) -> None:
        self.client = client
        self.program = program  # with what starts it, such as npx
        self.arguments = arguments
        self.folder = folder  # private, and gone after the run
        self.hook = hook
        self.variables = dict(hook.variables)
        self.needs_outer_fence = False  # the whole client is to be started inside the fence
        self.fence_obstacle = ""  # why it has no fence, if the user left that open
        self.temporary_folders: list[str] = []  # further ones, to remove after the run

    @property
    def argv(self) -> list[str]:
        return [*self.program, *self.arguments]

    def write(self, name: str, text: str) -> str:
        path = f"{self.folder}/{name}"
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        return path
