"""The builtins that set options and positional parameters, and that unset or calculate variables."""

from __future__ import annotations

from parsers.model.world import FAILED, OK, UNDECIDED, World
from parsers.shell import elements, variables
from parsers.shell.builtins.control import count_in
from parsers.shell.state import State
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Dialect, Evaluating, Expanding

_UNMODELLED = frozenset({"keyword", "nobraceexpand", "nopatsub_replacement", "xpg_echo", "autocd", "cdable_vars"})


def take_options(dialect: Dialect, state: State, pending: list[str]) -> str:
    """Apply a word such as `-eo` or `+x`, with the names that it takes. Returns the letters that it turns on."""
    word = pending.pop()
    is_on = word.startswith("-")
    for letter in word[1:]:
        if letter in "oO" and pending:
            dialect.set_option(state, pending.pop(), is_on)
        elif letter in dialect.short_options:
            dialect.set_option(state, dialect.short_options[letter], is_on)
    return word[1:] if is_on else ""


def note_unmodelled_options(world: World, state: State) -> None:
    for name in sorted(state.options & _UNMODELLED):
        world.opaque(f"the shell option {name}")


def set_(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    pending = argv[:0:-1]
    while pending and pending[-1].startswith(("-", "+")) and pending[-1] not in ("--", "-"):
        take_options(evaluator.dialect, state, pending)
    note_unmodelled_options(evaluator.world, state)
    if pending:
        words = pending[::-1]
        state.parameters = (state.parameters[0], *(words[1:] if words[0] in ("--", "-") else words))
    if "xtrace" in state.options and "PS4" in state.variables:
        evaluator.expander(state).expand_again(variables.text_of(evaluator.world, state, "PS4"))
    return state.with_status(OK)


def shopt(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    flags = "".join(argument for argument in argv[1:] if argument.startswith("-"))
    if "s" not in flags and "u" not in flags:
        return state.with_status(UNDECIDED)
    for name in argv[1:]:
        if not name.startswith("-"):
            evaluator.dialect.set_option(state, name, "s" in flags)
    note_unmodelled_options(evaluator.world, state)
    return state.with_status(OK)


def shift(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    count, (name, *parameters) = count_in(argv, 1), state.parameters
    ends_unknown = bool(parameters) and variables.is_wholly_unknown(parameters[-1])
    if count is None or (ends_unknown and count >= len(parameters)):
        state.parameters = (name, evaluator.world.unknown("$@"))
        return state.with_status(UNDECIDED)
    if count > len(parameters):
        return state.with_status(FAILED)
    if holes.any_may_be_absent(parameters[:count]):  # later parameters may then go in their place
        state.parameters = (name, *map(holes.MaybeAbsent, parameters[count:]))
        return state.with_status(UNDECIDED)
    state.parameters = (name, *parameters[count:])
    return state.with_status(OK)


def unset(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    names = [argument for argument in argv[1:] if not argument.startswith("-")]
    if "-f" in argv:
        state.functions = {name: body for name, body in state.functions.items() if name not in names}
        return state.with_status(OK)
    expander = evaluator.expander(state)
    for name in names:
        _unset_one(expander, name if "-n" in argv else variables.referent(state, name))
    return state.with_status(OK)


def _unset_one(expander: Expanding, spelled: str) -> None:
    world, state = expander.world, expander.state
    name, key = (spelled[:-3], None) if spelled.endswith(("[@]", "[*]")) else elements.locate(expander, spelled)
    if variables.READONLY in variables.attributes_of(world, state, name):
        world.likely_failures += 1
    elif key is not None:
        array = variables.as_array(expander.lookup(name))
        kept = {place: item for place, item in array.items() if place != key}
        if not holes.is_known(key):
            kept = {place: holes.MAYBE + item.removeprefix(holes.MAYBE) for place, item in array.items()}
        variables.store(world, state, name, kept)
    elif name.isidentifier() and not variables.uncover(state, name):
        variables.unset(state, name)


def let(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    number = evaluator.expander(state).calculate(",".join(argv[1:]))
    if number is None:
        return state.with_status(UNDECIDED)
    return state.with_status(FAILED if number == 0 else OK)
