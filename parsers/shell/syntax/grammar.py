"""Our tree-building actions, one for each rule of bashlex's grammar.

An action gets the rule's symbol names and their values. Lists of commands stay flat, with their separators between
them, until `compound_list` groups them.
"""

from __future__ import annotations

from collections.abc import Callable

from parsers.shell.syntax import tree
from parsers.shell.syntax.tokenizer import ALWAYS, NO_COMMAND, REDIRECTS_OF_NEXT
from parsers.shell.syntax.tree import NOTHING, Command, Literal, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Symbols = tuple[str, ...]
    Values = list[Any]

# Where these rules have one symbol, their action is skipped and they take that symbol's value.
RENAMINGS = (
    "simple_command_element", "simple_command", "shell_command", "pipeline", "pipeline_command", "list1",
    "newline_list", "list_terminator", "word_list", "redirection_list",
)  # fmt: skip
_CONJUNCTIONS = ("&&", "||")


def _named(symbols: Symbols, values: Values, *names: str) -> Any:
    return next((value for symbol, value in zip(symbols, values, strict=True) if symbol in names), None)


def _listed(value: Any) -> Values:
    """A list of one arrives as its item; see `RENAMINGS`."""
    return value if type(value) is list else [value]


def _collect(symbols: Symbols, values: Values) -> Values:
    if len(values) == 1:
        return values
    collected = _listed(values[0])
    collected.append(values[-1])
    return collected


def _redirection(symbols: Symbols, values: Values) -> tree.Redirect:
    if symbols[-1] != "WORD":
        raise tree.ShellSyntaxError("a redirect has no target")
    descriptor = values[0] if len(values) == 3 else None
    return tree.Redirect(descriptor, values[-2], values[-1])


def _simple(elements: Values) -> Command:
    if elements[0] is NO_COMMAND:
        return NOTHING
    simple = tree.Simple([], [], [])
    for element in elements:
        if isinstance(element, tree.Redirect):
            simple.redirects.append(element)
        elif element.assignment and not simple.words:
            simple.assignments.append(element.assignment)
        else:
            simple.words.append(element)
            simple.words += element.following or ()
    return simple


def _command(symbols: Symbols, values: Values) -> Command:
    if symbols[0] == "simple_command":
        return _simple(_listed(values[0]))
    command: Command = values[0]
    return tree.Redirected(command, _listed(values[1])) if len(values) == 2 else command


def _while(symbols: Symbols, values: Values) -> Command:
    condition = values[1] if symbols[0] == "WHILE" else tree.Negation(values[1])
    return tree.While(condition, values[3])


def _for(symbols: Symbols, values: Values) -> Command:
    keyword, name = values[:2]
    body = _group(values[-2]) if symbols[-2] == "list" else values[-2]
    if keyword.text == "repeat":
        return tree.Repeat(name, body)
    names = [word.text for word in (name, *(name.following or ()))]
    words = None
    if "IN" in symbols:
        words = _listed(_named(symbols, values, "word_list") or [])
    return tree.For(names, words, body, is_menu=symbols[0] == "SELECT")


def _arithmetic_for(symbols: Symbols, values: Values) -> Command:
    clauses = [Word([], values[1].text)]
    for part in values[1].parts:
        if isinstance(part, Literal) and part.text == ";":
            clauses.append(Word([], values[1].text))
        elif not isinstance(part, Literal) or part.text.strip():
            clauses[-1].parts.append(part)
    if len(clauses) != 3:
        raise tree.ShellSyntaxError("`for (( ))` needs three expressions")
    clauses[1].parts = clauses[1].parts or [Literal("1", True)]
    start, condition, step = map(tree.Calculation, clauses)
    return tree.Sequence([start, tree.While(condition, values[-2], step)])


def _case(symbols: Symbols, values: Values) -> Command:
    return tree.Case(values[1], _named(symbols, values, "case_clause_sequence", "case_clause") or [])


def _case_clause(symbols: Symbols, values: Values) -> tree.CaseClause:
    return tree.CaseClause(_named(symbols, values, "pattern"), _named(symbols, values, "compound_list") or NOTHING)


def _terminated_clauses(symbols: Symbols, values: Values) -> Values:
    values[-2].terminator = values[-1]
    return _collect(symbols, values[:-1])


def _function(symbols: Symbols, values: Values) -> Command:
    """zsh gives one body to several names."""
    name = _named(symbols, values, "WORD")
    functions: list[Command] = [tree.Function(word.text, values[-1]) for word in (name, *(name.following or ()))]
    return functions[0] if len(functions) == 1 else tree.Sequence(functions)


def _coprocess(symbols: Symbols, values: Values) -> Command:
    start = 2 if symbols[1] == "WORD" else 1
    return tree.Subshell(_command(symbols[start:], values[start:]), in_background=True)


def _if(symbols: Symbols, values: Values) -> Command:
    return tree.If(values[1], values[3], _named(symbols[4:], values[4:], "compound_list", "elif_clause"))


def _chain(symbols: Symbols, values: Values) -> Values:
    """A separator takes on the line break after it, unless the command goes on past that."""
    chain, separator = _listed(values[0]), values[1]
    if separator in (";", "&") and values[2]:
        separator += "\n"
    chain.append(separator)
    if len(values) == 4:
        chain += _listed(values[3])
    return chain


def _group(chain: Values) -> Command:
    commands: list[Command] = []
    line_starts = set()
    before = ";"
    for command, after in zip(chain[::2], [*chain[1::2], ";"], strict=False):
        if before in _CONJUNCTIONS:
            last = commands[-1]
            assert isinstance(last, tree.AndOr)
            last.rest.append((before, command))
        elif after in _CONJUNCTIONS:
            commands.append(tree.AndOr(command, []))
        elif command is not NOTHING:
            commands.append(command)
        if after in ("&", "&\n") and commands:
            commands[-1] = tree.Subshell(commands[-1], in_background=True)
        if after[-1] == "\n":
            line_starts.add(len(commands))
        before = after
    return commands[0] if len(commands) == 1 else tree.Sequence(commands, frozenset(line_starts))


def _braces(symbols: Symbols, values: Values) -> Command:
    body = values[1]
    if isinstance(body, tree.Sequence) and ALWAYS in body.commands:
        cut = body.commands.index(ALWAYS)
        return tree.Always(tree.Sequence(body.commands[:cut]), tree.Sequence(body.commands[cut + 1 :]))
    return tree.Sequence([body])


def _pipeline(symbols: Symbols, values: Values) -> Command:
    earlier, later = (side.commands if isinstance(side, tree.Pipeline) else [side] for side in (values[0], values[3]))
    if isinstance(last := earlier[-1], tree.Simple) and REDIRECTS_OF_NEXT in last.words:
        later[0] = tree.Redirected(later[0], last.redirects)
        earlier.pop()
    later[:0] = earlier
    return tree.Pipeline(later) if len(later) > 1 else later[0]


def _pipeline_command(symbols: Symbols, values: Values) -> Command:
    """A pipeline after `!` or `time`."""
    body: Command = values[1] if symbols[1] == "pipeline_command" else NOTHING
    return tree.Negation(body) if symbols[0] == "BANG" else body


# A rule that is not listed passes on its first value.
ACTIONS: dict[str, Callable[[Symbols, Values], Any]] = {
    "word_list": _collect,
    "redirection": _redirection,
    "redirection_list": _collect,
    "simple_command": _collect,
    "command": _command,
    "shell_command": _while,
    "for_command": _for,
    "select_command": _for,
    "arith_for_command": _arithmetic_for,
    "case_command": _case,
    "case_clause": _collect,
    "case_clause_sequence": _terminated_clauses,
    "pattern_list": _case_clause,
    "pattern": _collect,
    "function_def": _function,
    "function_body": _command,
    "subshell": lambda symbols, values: tree.Subshell(values[1]),
    "coproc": _coprocess,
    "if_command": _if,
    "elif_clause": _if,
    "group_command": _braces,
    "newline_list": lambda symbols, values: values[-1],
    "cond_command": lambda symbols, values: tree.Condition(values[1]),
    "list": lambda symbols, values: values[1],
    "compound_list": lambda symbols, values: _group(_listed(values[-1])),
    "list0": _chain,
    "list1": _chain,
    "pipeline": _pipeline,
    "pipeline_command": _pipeline_command,
}
