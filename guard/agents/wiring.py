"""How a client's settings are to start the hook."""

from __future__ import annotations

import shlex

LOCAL, SHARED, USER = "local", "shared", "user"
FENCE_VARIABLE = "WRITEGUARD_FENCE"


class Wiring:
    def __init__(self, reach: str, interpreter: list[str], program: str, arguments: list[str], launcher: str) -> None:
        self.reach = reach
        self.interpreter = interpreter  # with its options; empty if the program is to be found on PATH
        self.program = program
        self.arguments = arguments
        self.launcher = launcher  # the fence's; empty if there is to be no fence

    def shell_line(self, must_block: bool) -> str:
        """It ends in a status of its own, which also holds if the program is gone."""
        command = shlex.join([*self.interpreter, self.program, *self.arguments])
        if not self.interpreter:
            command = f"PYTHONPATH= {command}"
        return f"{command} || exit {2 if must_block else 1}"
