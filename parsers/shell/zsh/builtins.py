"""The builtins that only zsh has, and those whose arguments it reads in another way than bash."""

from __future__ import annotations

import re

from parsers import effects
from parsers.model.files import Files
from parsers.model.world import FAILED, LIKELY, OK, UNDECIDED
from parsers.programs.options import Syntax
from parsers.shell import elements, variables
from parsers.shell.builtins import control, folders, settings
from parsers.shell.builtins.read import read as bash_read
from parsers.shell.simple import run_program
from parsers.shell.state import Attribute, Jump, State
from parsers.shell.syntax import tree
from parsers.shell.zsh import options
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

NOT_FOUND = 127
_READ = Syntax("-d= -u= -k=? -t=?", stops=True)


def setopt(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    is_on, pending = argv[0] == "setopt", argv[:0:-1]
    while pending:
        if not pending[-1].startswith(("-", "+")):
            options.set_option(state, pending.pop(), is_on)
            continue
        if not is_on:
            pending[-1] = ("+" if pending[-1][0] == "-" else "-") + pending[-1][1:]
        settings.take_options(evaluator.dialect, state, pending)
    return state.with_status(OK)


def emulate(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    pending, flags, earlier = argv[:0:-1], "", state.options
    while pending and pending[-1].startswith("-"):
        flags += pending.pop()
    if not pending or "l" in flags:
        state.print(evaluator.world.unknown("the output of `emulate`") + "\n")
        return state.with_status(OK)
    options.emulate(state, pending.pop())
    if "L" in flags:
        state.switch_option("localoptions", True)
    while pending and pending[-1].startswith(("-", "+")):
        flags += settings.take_options(evaluator.dialect, state, pending)
    if "c" not in flags or not pending:
        return state.with_status(OK)
    states = control.evaluate(evaluator, ["eval", pending[-1]], state)
    for after in states:
        after.options = earlier
    return states


def set_(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """`set -A` assigns an array."""
    assigns_array = argv[1:2] in (["-A"], ["+A"])
    return set_unknown_variables(evaluator, argv[:3], state) if assigns_array else settings.set_(evaluator, argv, state)


def shift(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """zsh's `shift` also takes arrays and `-p`, after which their values are unknown."""
    if all(argument.isdigit() for argument in argv[1:]):
        return settings.shift(evaluator, argv, state)
    state.parameters = (state.parameters[0], evaluator.world.unknown("$@"))
    return set_unknown_variables(evaluator, argv, state)


def unset(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """An array keeps the place of an element, and a local variable stays local."""
    if "-f" in argv or argv[0] == "unfunction":
        return settings.unset(evaluator, ["unset", "-f", *argv[1:]], state)
    world, expander = evaluator.world, evaluator.expander(state)
    spellings = [argument for argument in argv[1:] if not argument.startswith("-")]
    if "-m" in argv:
        from parsers.text.globbing import matches

        spellings = [name for name in state.variables if any(matches(pattern, name) for pattern in spellings)]
    for spelled in spellings:
        name, key = elements.locate(expander, spelled)
        if key is None:
            expander.assign(name, None)  # which stops at a read-only variable
            variables.unset(state, name)
        elif Attribute.ASSOCIATIVE in variables.attributes_of(world, state, name):
            table = variables.as_array(expander.lookup(name))
            expander.assign(name, {other: value for other, value in table.items() if other != key})
        elif name == "mapfile":
            Files(world, state.cwd, "mapfile").remove(key)
        else:
            expander.assign(name, "", key)
    return state.with_status(OK)


def read(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    found = _READ.scan(argv[1:])
    if found.has("-a", "-N", "-i"):  # bash's, which zsh refuses
        return state.with_status(FAILED)
    names = [name.partition("?")[0] for name in found.operands if not re.fullmatch(r"[0-9.]+|\?.*", name)]
    arguments = [text for flag in ("-d", "-u") for value in found.values(flag) for text in (flag, value)]
    if found.has("-r"):
        arguments.append("-r")
    if found.has("-k", "-q", "-p", "-z"):
        arguments += ["-n", "1"]
    if found.has("-e", "-E"):
        state.print(evaluator.world.unknown("the input of `read`") + "\n")
    if found.has("-A"):
        names = ["-a", names[0] if names else "reply"]
    return bash_read(evaluator, ["read", *arguments, *(names or ["REPLY"])], state)


def cd(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """`cd`, `pushd` and `popd`. After each, zsh runs the function `chpwd`."""
    flags = [argument for argument in argv[1:] if re.fullmatch("-[qsLP]+|--", argument)]
    operands = [argument for argument in argv[1:] if argument not in flags]
    states = _change_folder(evaluator, argv[0], flags, operands, state)
    if "chpwd" not in state.functions or any("q" in flag for flag in flags):
        return states
    hook = tree.Simple([], [tree.Word([tree.Literal("chpwd", True)], "chpwd")], [])
    stayed = [after for after in states if after.status == FAILED]
    return evaluator.run(hook, [after for after in states if after.status != FAILED]) + stayed


def _change_folder(
    evaluator: Evaluating, name: str, flags: list[str], operands: list[str], state: State
) -> list[State]:
    world = evaluator.world
    if name == "popd":
        return folders.popd(evaluator, [name, *operands], state)
    if len(operands) == 1 and re.fullmatch(r"[-+][0-9]+", operands[0]):
        return folders.lose_track(world, state)
    if len(operands) == 2 and all(map(holes.is_known, operands)):  # `cd old new` edits the folder's path
        if holes.is_known(state.cwd) and operands[0] not in state.cwd:
            return state.with_status(FAILED)
        operands = [state.cwd.replace(operands[0], operands[1], 1)]
    if len(operands) == 1 and operands[0] != "-":
        is_here = Files(world, state.cwd, "").is_folder(operands[0])
        if not is_here and "cdablevars" in state.options:
            return folders.lose_track(world, state)
        searched = variables.text_of(world, state, "CDPATH").split(":")
        if is_here and not operands[0].startswith("/") and not {"", "."} & set(searched):
            operands = [f"./{operands[0]}"]  # this folder comes first, unless the list names it
    if name == "pushd" or ("autopushd" in state.options and operands and operands != ["-"]):
        return folders.pushd(evaluator, [name, *operands], state)
    return folders.cd(evaluator, [name, *(flag for flag in flags if "P" in flag or flag == "--"), *operands], state)


def leave(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """Outside a function, `return` ends the script."""
    is_return = argv[0] == "return"
    if is_return and not evaluator.return_depth:
        state.jump = Jump.ERROR  # a client runs its command in an `eval`, which is all that this is sure to end
        return state.with_status(UNDECIDED)
    return control.leave(evaluator, ["return" if is_return else "exit", *argv[1:]], state)


def whence(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    return run_program(evaluator, ["which", *argv[1:]], state)


def file_builtin(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """`zf_rm` and its like from zsh/files, and `- command`."""
    argv = argv[1:] if argv[0] == "-" else [argv[0].removeprefix("zf_"), *argv[1:]]
    return run_program(evaluator, argv, state) if argv else state.with_status(OK)


def not_read(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """`zmv` and `zargs`, which write wherever their patterns and commands lead."""
    evaluator.world.unresolved(f"what `{argv[0]}` writes is not worked out", argv[0], effects.UNSUPPORTED)
    return state.with_status(UNDECIDED)


def change_nothing(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """The builtins that concern only completion, key bindings, modules or limits."""
    if argv[0] in ("functions", "bindkey", "limit"):
        state.print(evaluator.world.unknown(f"the output of `{argv[0]}`") + "\n")
    return state.with_status(LIKELY)


def set_unknown_variables(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """The builtins that assign to variables named somewhere among their arguments."""
    world = evaluator.world
    for name in {*re.findall(r"[A-Za-z_]\w*", " ".join(argv[1:])), "REPLY", "reply"}:
        variables.store(world, state, name, world.unknown(f"${name}, which `{argv[0]}` may set"))
    if argv[0] == "zparseopts":
        state.parameters = (state.parameters[0], world.unknown("$@"))
    state.print(world.unknown(f"the output of `{argv[0]}`") + "\n")
    return state.with_status(UNDECIDED)


def missing(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    """A builtin of bash's that zsh lacks."""
    return state.with_status(NOT_FOUND)
