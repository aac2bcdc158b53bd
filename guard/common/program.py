"""How to start this installation's `writeguard` from an agent's shell."""

import os
import shlex
import sys

from guard.common.environment import variable

_NAME = "writeguard"


def own_command() -> str:
    """The bare name, unless the program is off PATH, as in a virtual environment that is not active."""
    if any(os.access(f"{folder}/{_NAME}", os.X_OK) for folder in variable("PATH").split(":")):
        return _NAME
    beside = os.path.join(os.path.dirname(os.path.abspath(sys.argv[0])), _NAME)
    return shlex.quote(beside) if os.path.isfile(beside) else _NAME
