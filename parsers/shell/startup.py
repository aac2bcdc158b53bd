"""What a new shell runs besides its own code: the start-up files that the command chose, and its prompts.

Those of the user's own profile are not read.
"""

from __future__ import annotations

from parsers.model.call import Call
from parsers.shell import variables
from parsers.shell.builtins.control import source
from parsers.shell.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

_PROMPTS = ("PS0", "PS1", "PS2")


def chosen_file(call: Call, is_interactive: bool, rc_file: str) -> str:
    """The start-up file as the command spells it, or nothing. `rc_file` is the one that an option named."""
    if call.name == "zsh":
        folder = call.environment.get("ZDOTDIR")
        return f"{folder}/.zshenv" if folder else ""
    if call.name == "bash":
        return rc_file if is_interactive else (call.environment.get("BASH_ENV") or "")
    if is_interactive:
        return call.environment.get("ENV") or ""
    return ""


def run_file(evaluator: Evaluating, call: Call, state: State, spelled: str) -> list[State]:
    path = evaluator.expander(state).expand_again(spelled)
    if not path or call.files.node(path).exists is False:
        return [state]
    return source(evaluator, ["source", path], state)


def show_prompts(evaluator: Evaluating, state: State) -> None:
    """Only the commands in them count. What those do to the shell's own state is not kept."""
    expander = evaluator.expander(state.copy())
    for name in _PROMPTS:
        if name in state.variables:
            expander.expand_again(variables.text_of(evaluator.world, state, name))
    if "PROMPT_COMMAND" in state.variables:
        for code in variables.as_array(expander.lookup("PROMPT_COMMAND")).values():
            evaluator.run_code(code, state.copy())
