"""The variables that make bash act when they are assigned."""

from __future__ import annotations

from parsers.shell import variables
from parsers.shell.builtins.history import cut_history_file
from parsers.text import holes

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
        _set_counter(expander, name, text)


def _set_counter(expander: Expanding, name: str, text: str) -> None:
    """A counter goes on from the assigned number. In dash, or once unset or local, it keeps any text."""
    world, state = expander.world, expander.state
    is_number = text.replace(holes.DIGITS, "0").isdigit()
    if name != "SECONDS" and not is_number:
        expander.calculate(text)
    if name == "OPTIND":
        return
    if is_number:
        del state.variables[name]
    else:
        variables.store(world, state, name, world.unknown(f"${name}, which may be a number or the text assigned"))
