"""Aliases. One takes effect in the lines that the shell reads after it was defined."""

from __future__ import annotations

from parsers import effects
from parsers.model.world import OK, UNDECIDED
from parsers.shell.state import Alias, State
from parsers.shell.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating


def alias(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    for argument in argv[1:]:
        name, equals, text = argument.partition("=")
        if equals:
            state.aliases = state.aliases | {name: Alias(text, is_global="-g" in argv)}
    return state.with_status(OK)


def unalias(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    removed = state.aliases if "-a" in argv else argv[1:]
    state.aliases = {name: alias for name, alias in state.aliases.items() if name not in removed}
    return state.with_status(UNDECIDED)


def run_aliased(evaluator: Evaluating, command: tree.Simple, state: State) -> list[State] | None:
    """None if the command uses no alias. One that it uses is not replaced again in its own text."""
    aliases = state.active_aliases
    texts, used = _replaced(command.words, aliases)
    if not used:
        return None
    try:
        replacement = evaluator.parse(" ".join(texts))
    except tree.ShellSyntaxError as error:
        evaluator.world.unresolved(f"the alias {used[0]}: {error}", "", effects.SYNTAX)
        return state.with_status(UNDECIDED)
    if isinstance(replacement, tree.Simple):
        replacement.assignments[:0] = command.assignments
    state.active_aliases = {name: alias for name, alias in aliases.items() if name not in used}
    states = evaluator.world.nested(lambda: evaluator.run(tree.Redirected(replacement, command.redirects), [state]))
    for after in states:
        after.active_aliases = aliases
    return states


def _replaced(words: list[tree.Word], aliases: dict[str, Alias]) -> tuple[list[str], list[str]]:
    """The text of each word, and the aliases used. After one that ends in a blank, the next word may be one too."""
    texts, used = [], []
    is_command = True
    for word in words:
        alias = aliases.get(word.text)
        if alias and (is_command or alias.is_global):
            texts.append(alias.text)
            used.append(word.text)
            is_command = alias.text.endswith(" ")
        else:
            texts.append(word.text)
            is_command = False
    return texts, used
