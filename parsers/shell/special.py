"""The variables that make bash act when they are assigned."""

from __future__ import annotations

from parsers.shell import variables
from parsers.shell.builtins.history import cut_history_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding


def after_assignment(expander: Expanding, name: str) -> None:
    """For a name among `variables.ACTING`."""
    world, state = expander.world, expander.state
    text = variables.text_of(world, state, name)
    if name == "HISTFILESIZE":
        cut_history_file(world, state)
    elif name == "PS4":
        if "xtrace" in state.options:
            expander.expand_again(text)
    elif name in ("BASH_CMDS", "BASH_ALIASES"):
        world.opaque(name)  # any name may run another program from here on
    else:
        if name != "SECONDS" and not text.isdigit():
            expander.calculate(text)
        if name != "OPTIND":
            del state.variables[name]  # it goes on counting from there
