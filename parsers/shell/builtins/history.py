"""The history file."""

from __future__ import annotations

from parsers.machine import FILE
from parsers.model.files import Files
from parsers.model.world import LIKELY, World
from parsers.programs.options import Syntax
from parsers.shell import variables
from parsers.shell.state import State, Variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

_HISTORY = Syntax("-d=", stops=True)


def history(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    world, options = evaluator.world, _HISTORY.scan(argv[1:])
    if options.has("-c"):
        state.has_history = False
    if options.has("-s", "-r", "-n"):
        state.has_history = True
    elif options.has("-w") or (options.has("-a") and state.has_history):
        path = options.operands[0] if options.operands else _history_file(world, state)
        if path is None:
            path = variables.text_of(world, state, "HOME") + "/.history"
        Files(world, state.cwd, "history", state.descriptors).write(path, appends=options.has("-a"))
    elif state.has_history:
        state.print(world.unknown("the output of `history`") + "\n")
    return state.with_status(LIKELY)


def _history_file(world: World, state: State) -> str | None:
    return variables.scalar(variables.value_of(world, state, "HISTFILE"))


def cut_history_file(world: World, state: State) -> None:
    """Bash shortens the file as soon as HISTFILESIZE is set."""
    path, most = _history_file(world, state), variables.text_of(world, state, "HISTFILESIZE")
    files = Files(world, state.cwd, "HISTFILESIZE")
    if not path or not most or most.startswith("-") or files.node(path).exists is False:
        return
    text = files.read(path) if files.node(path).kind == FILE else None
    is_short_enough = text is not None and most.isascii() and most.isdigit() and text.count("\n") <= int(most[:18])
    if not is_short_enough:
        files.write(path)


def start_interactive(world: World, state: State, shell: str, has_lines: bool) -> None:
    """An interactive shell keeps the lines that it reads, and expands aliases. Only bash has a file by default."""
    if shell == "bash" and _history_file(world, state) is None:
        state.variables["HISTFILE"] = Variable(variables.text_of(world, state, "HOME") + "/.bash_history")
    state.switch_option("expand_aliases", True)
    state.has_history = has_lines and shell in ("bash", "zsh")


def save_at_exit(world: World, state: State, shell: str) -> None:
    if state.has_history and (shell == "bash" or _zsh_saves_lines(world, state)):
        world.disk.branch = state.branch
        Files(world, state.cwd, f"{shell} -i").write_if_named(_history_file(world, state))


def _zsh_saves_lines(world: World, state: State) -> bool:
    return variables.text_of(world, state, "SAVEHIST") not in ("", "0")


def zsh_history(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """`fc`, which writes a file only in an interactive shell."""
    world, options = evaluator.world, _HISTORY.scan(argv[1:])
    if options.has("-W", "-A") and state.has_history and _zsh_saves_lines(world, state):
        path = options.operands[0] if options.operands else _history_file(world, state)
        Files(world, state.cwd, argv[0]).write_if_named(path)
    state.print(world.unknown(f"the output of `{argv[0]}`") + "\n")
    return state.with_status(LIKELY)
