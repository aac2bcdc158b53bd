"""Turn bashlex's grammar and tokens into plain tables. That takes over 100 ms, so `parser` caches the result."""

from __future__ import annotations

import marshal
from collections.abc import Iterable
from typing import Any

from parsers.shell.syntax.grammar import RENAMINGS
from parsers.shell.syntax.tokenizer import Vocabulary

Row = dict[str, int]  # a state's step for each symbol: the next state, or the number of a production, negated
Packed = list[bytes]
Tables = tuple[Packed, Packed, Packed, dict[int, int], Vocabulary]


def build_tables() -> Tables:
    """Productions, the action and goto tables, the states that reduce without looking ahead, and the vocabulary."""
    package = __import__("bashlex.parser")
    built, tokens = package.parser.yaccparser, package.tokenizer
    operators = {kind.value: kind.name for kind in tokens.tokentype if str(kind.value)[0] in "|&;()<>"}
    reserved = {text: kind.name for text, kind in tokens.valid_reserved_first_command.items() if text != "]]"}
    productions = [(p.name, tuple(p.str.split()[2:])) for p in built.productions]
    states = [(dict(built.action[state]), dict(built.goto.get(state, {}))) for state in range(len(built.action))]
    renamings = {
        -number: name for number, (name, symbols) in enumerate(productions) if name in RENAMINGS and len(symbols) == 1
    }
    action, goto = _without_renamings(states, renamings)
    return _packed(productions), _packed(action), _packed(goto), dict(built.defaulted_states), (operators, reserved)


def _without_renamings(states: list[tuple[Row, Row]], renamings: dict[int, str]) -> tuple[list[Row], list[Row]]:
    """Drop each step that would only give one symbol another name, which spares the driver a third of its work.

    A state that has such a step is replaced by a new one, which does at once what would have followed that step.
    """

    def entered(state: int, gotos_before: Row) -> int:
        actions, gotos = map(dict, states[state])
        for name in dict.fromkeys(renamings[step] for step in actions.values() if step in renamings):
            later_actions, later_gotos = states[entered(gotos_before[name], gotos_before)]
            assert gotos.keys().isdisjoint(later_gotos)
            gotos |= later_gotos
            for token in [token for token, step in actions.items() if renamings.get(step) == name]:
                del actions[token]
                if token in later_actions:
                    actions[token] = later_actions[token]
        if (actions, gotos) == states[state]:
            return state
        if (actions, gotos) not in states:
            states.append((actions, gotos))
        return states.index((actions, gotos))

    action, goto = [], []
    for actions, gotos in states:  # which grow meanwhile
        action.append({token: entered(step, gotos) if step > 0 else step for token, step in actions.items()})
        goto.append({symbol: entered(state, gotos) for symbol, state in gotos.items()})
    return action, goto


def _packed(table: Iterable[Any]) -> Packed:
    """Many rows are alike. As one object, they are stored once."""
    distinct: dict[bytes, bytes] = {}
    return [distinct.setdefault(data, data) for data in map(marshal.dumps, table)]
