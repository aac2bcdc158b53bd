"""bashlex's grammar and tokens as plain tables, which are cached, since building them takes 100 ms."""

from __future__ import annotations

import marshal
from binascii import crc32

from parsers.machine.cache import cached
from parsers.shell.syntax.library import FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    Table = dict[int, dict[str, int]]
    Packed = dict[int, bytes]
    Vocabulary = tuple[dict[str, str], dict[str, str]]  # the token names of operators and of reserved words
    Tables = tuple[list[tuple[str, tuple[str, ...]]], Packed, Packed, dict[int, int], Vocabulary]

# Where these rules have one symbol, their action is skipped and they take that symbol's value.
RENAMINGS = (
    "simple_command_element", "simple_command", "shell_command", "pipeline", "pipeline_command", "list1",
    "newline_list",
)  # fmt: skip


class Rows(dict[int, dict[str, int]]):
    """Unpacked on first use, since a command visits few of the states."""

    def __init__(self, packed: Packed) -> None:
        self._packed = packed

    def __missing__(self, state: int) -> dict[str, int]:
        self[state] = marshal.loads(self._packed[state])
        return self[state]


def grammar_tables(cache_folder: str | None) -> Tables:
    """Productions, the action and goto tables, the states that reduce without looking ahead, and the vocabulary."""
    with open(f"{FOLDER}/parser.py", "rb") as grammar, open(__file__, "rb") as builder:
        stamp = crc32(grammar.read() + builder.read()).to_bytes(4)
    return cached(cache_folder, "grammar", stamp, _build_tables)


def _build_tables() -> Tables:
    package = __import__("bashlex.parser")
    built, tokens = package.parser.yaccparser, package.tokenizer
    operators = {kind.value: kind.name for kind in tokens.tokentype if str(kind.value)[0] in "|&;()<>"}
    reserved = {text: kind.name for text, kind in tokens.valid_reserved_first_command.items() if text != "]]"}
    productions = [(p.name, tuple(p.str.split()[2:])) for p in built.productions]
    action, goto = ({state: dict(row) for state, row in table.items()} for table in (built.action, built.goto))
    _skip_renamings([name if len(symbols) == 1 else "" for name, symbols in productions], action, goto)
    return productions, _packed(action), _packed(goto), dict(built.defaulted_states), (operators, reserved)


def _skip_renamings(names: list[str], action: Table, goto: Table) -> None:
    """Go straight past each state that would only give one symbol another name, which saves the driver many steps."""
    renamed = {}
    for state, row in action.items():
        steps = set(row.values())
        production = -min(steps, default=0)  # the driver's tables give a reduction as the production's number, negated
        if len(steps) == 1 and production > 0 and names[production] in RENAMINGS:
            renamed[state] = names[production]
    for state, row in (*action.items(), *goto.items()):
        for symbol in row:
            while row[symbol] in renamed:
                row[symbol] = goto[state][renamed[row[symbol]]]


def _packed(table: Table) -> Packed:
    """Many rows are alike. As one object, they are stored once."""
    distinct: dict[bytes, bytes] = {}
    packed = {}
    for state, row in table.items():
        data = marshal.dumps(row)
        packed[state] = distinct.setdefault(data, data)
    return packed
