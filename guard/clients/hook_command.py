"""How a client's settings are to start the hook: for good, or for one run."""

from __future__ import annotations

import json
import os
import shlex

from guard.clients.event import BEFORE_TOOL, PROMPT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

HOW_TO_INSTALL = (
    "This project is guarded by writeguard, which is not on PATH. Ask the user to install it: "
    "in a clone of writeguard, run pipx install . and then start the session again."
)


class HookCommand:
    def __init__(self, reach: str, interpreter: list[str], program: str, arguments: list[str], launcher: str) -> None:
        self.reach = reach
        self.interpreter = interpreter  # with its options; empty if the program is to be found on PATH
        self.program = program
        self.arguments = arguments
        self.launcher = launcher  # the fence's; empty if there is to be no fence
        self.variables: dict[str, str] = {}  # spelled out, since a client may filter a hook's environment

    def shell_line(self, kind: str, answer_if_missing: Payload | None = None) -> str:
        """Before a call every failure must block. At a prompt only the hook's own refusal may, and elsewhere none."""
        assignments = [f"{name}={shlex.quote(value)}" for name, value in self.variables.items()]
        if not self.interpreter:
            assignments.append("PYTHONPATH=")
        line = " ".join([*assignments, shlex.join([*self.interpreter, self.program, *self.arguments])])
        if kind == PROMPT:
            return line
        if kind != BEFORE_TOOL:
            return f"{line} || exit 1"
        if self.interpreter:
            return f"{line} || exit 2"
        hint = f"echo {shlex.quote(HOW_TO_INSTALL)} >&2;"
        if answer_if_missing:
            hint += f" echo {shlex.quote(json.dumps(answer_if_missing))};"
        return f"command -v {self.program} >/dev/null || {{ {hint} exit 2; }}; {line} || exit 2"


class Run:
    """One run of a client, to which its adapter adds what guards it."""

    def __init__(self, client: str, program: list[str], arguments: list[str], folder: str, hook: HookCommand) -> None:
        self.client = client
        self.program = program  # with what starts it, such as npx
        self.arguments = arguments
        self.folder = folder  # private, and gone after the run
        self.hook = hook
        self.variables = dict(hook.variables)
        self.needs_outer_fence = False  # the whole client is to be started inside the fence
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
