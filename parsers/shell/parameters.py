"""Parameter expansion: `$name` and all that `${...}` can do."""

from __future__ import annotations

import re

from parsers import limits
from parsers.model.transfer import base_name
from parsers.shell import variables
from parsers.shell.state import Value
from parsers.shell.syntax.tree import Parameter, Word
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.expansion import Expander

_LONGEST_SEARCHED = 4096  # trimming and replacing try every cut, so longer text counts as unknown


def expand_parameter(expander: Expander, parameter: Parameter) -> str | list[str] | Word:
    """A text, the elements of `$@` or `${a[@]}`, or the operand that stands in for the value."""
    world, state, name, operator = expander.world, expander.state, parameter.name, parameter.operator
    index = parameter.index.text if parameter.index else name if name in "@*" else ""
    is_whole = index in ("@", "*")
    value = variables.lookup(world, state, name)
    if operator in ("unknown", "*") or (parameter.prefix == "!" and operator == "@"):
        return _unknown(expander, parameter)
    if parameter.prefix == "!" and not is_whole:
        target = variables.scalar(value) or ""
        if not (target.isidentifier() or target.isdigit()):
            return _unknown(expander, parameter)
        value = variables.lookup(world, state, target)
    items = _select(expander, parameter, value, is_whole)
    if parameter.prefix == "#":
        if not all(map(holes.is_known, items)):
            return holes.DIGITS
        return str(len(items) if is_whole else len("".join(items)))
    if operator and operator[-1] in "-=?+":
        chosen = _default(expander, parameter, items)
        if chosen is not None:
            return chosen
    elif operator == ":" and is_whole:
        whole = [state.parameters[0], *items] if name in "@*" else items
        span = _span(expander, parameter, len(whole))
        items = [_unknown(expander, parameter)] if span is None else whole[span]
    elif operator:
        items = _transform(expander, parameter, items)
    if index == "@" or (is_whole and not parameter.quoted):
        return items
    return variables.text_of(world, state, "IFS")[:1].join(items) if is_whole else "".join(items)


def _unknown(expander: Expander, parameter: Parameter) -> str:
    for operand in parameter.operands:
        expander.text(operand)  # for the commands in it
    return expander.world.unknown(parameter.text)


def _select(expander: Expander, parameter: Parameter, value: Value, is_whole: bool) -> list[str]:
    """No item if the parameter is not set."""
    array = value if isinstance(value, dict) else {} if value is None else {"0": value}
    if is_whole:
        return list(array if parameter.prefix == "!" else array.values())
    key = expander.key(parameter.name, parameter.index, array) if parameter.index else "0"
    is_exact = all(map(holes.is_known, array)) and not any(len(v) == 1 and holes.open_hole(v) for v in array.values())
    if parameter.index and not (is_exact and holes.is_known(key)):
        return [holes.DIGITS if value == holes.DIGITS else expander.world.unknown(parameter.text)]
    return [array[key]] if key in array else []


def _default(expander: Expander, parameter: Parameter, items: list[str]) -> str | Word | None:
    """None when the parameter's own value is used."""
    text, operator, operand = "".join(items), parameter.operator, parameter.operands[0]
    if operator[-1] == "?":
        return None
    if text and (all(map(holes.open_hole, text)) or text.startswith(holes.MAYBE)):
        return _unknown(expander, parameter)
    is_set = bool(text) if operator[0] == ":" else bool(items)
    if operator[-1] == "+":
        return operand if is_set else ""
    if is_set:
        return None
    if operator[-1] == "-":
        return operand
    value = expander.text(operand)
    variables.assign(expander.world, expander.state, parameter.name, value)
    return value


def _span(expander: Expander, parameter: Parameter, size: int) -> slice | None:
    start, *length = (expander.number(operand) for operand in parameter.operands)
    if start is None or None in length:
        return None
    start = start if start >= 0 else size + start if size + start >= 0 else size
    count = length[0] if length else None
    return slice(start, count if count is None or count < 0 else start + count)


def _transform(expander: Expander, parameter: Parameter, items: list[str]) -> list[str]:
    operator = parameter.operator
    pattern = "" if operator in (":", "@") else expander.pattern(parameter.operands[0])
    replacement = expander.pieces(parameter.operands[1]) if operator[0] == "/" and parameter.operands[1:] else []
    results = []
    for item in map(holes.assume_present, items):
        result: str | None = None
        if operator in ("#", "##", "%", "%%"):
            result = _trim(item, operator, pattern)
        elif operator == "//" and pattern in ("/", "\\/") and not holes.is_known(item):
            result = None if any("/" in text for text, _ in replacement) else holes.NAME
        elif not holes.is_known(item + pattern):
            result = holes.NAME if holes.is_name(item) and operator[0] != "/" else None
        elif operator == ":":
            span = _span(expander, parameter, len(item))
            result = None if span is None else item[span]
        elif operator[0] == "/":
            result = _replace(item, operator, pattern, replacement)
        elif not pattern:
            result = _change_case(item, operator + parameter.operands[0].text)
        results.append(expander.world.unknown(parameter.text) if result is None else result)
    return results


def _trim(text: str, operator: str, pattern: str) -> str | None:
    if not holes.is_definite(pattern) or len(text) > _LONGEST_SEARCHED:
        return None
    if operator == "##" and pattern in ("*/", "*\\/") and not text.endswith("/"):
        return base_name(text)
    accepts = globbing.matcher(pattern).fullmatch
    from_start = operator[0] == "#"
    cuts = range(len(text) + 1) if operator in ("#", "%%") else range(len(text), -1, -1)
    for cut in cuts:
        removed, kept = (text[:cut], text[cut:]) if from_start else (text[cut:], text[:cut])
        is_unsure = holes.open_hole(removed) or holes.DEEP in removed or holes.NAME in removed
        if is_unsure:
            # The cut may fall anywhere within the unknown piece, which then keeps its bounds.
            return text if operator == "%" and "*" not in pattern.removeprefix(".*") and "/" not in pattern else None
        if accepts(removed):
            return kept
    return text


def _replace(text: str, operator: str, pattern: str, replacement: list[tuple[str, int]]) -> str | None:
    from parsers.shell.expansion import QUOTED

    if not pattern and operator in ("/", "//"):
        return text
    if len(text) > _LONGEST_SEARCHED and globbing.has_wildcards(pattern):
        return None
    limits.SIZE.check(sum(len(piece) for piece, _ in replacement) * (len(text) if operator == "//" else 1))
    regex = {"/#": r"\A(?:%s)", "/%": r"(?:%s)\Z"}.get(operator, r"(?!\Z)(?:%s)") % globbing.to_regex(pattern)

    def substitute(match: re.Match[str]) -> str:
        return "".join(piece if kind == QUOTED else piece.replace("&", match[0]) for piece, kind in replacement)

    return re.sub(regex, substitute, text, count=0 if operator == "//" else 1, flags=re.DOTALL)


def _change_case(text: str, operator: str) -> str | None:
    upper, lower, capitalised = text.upper(), text.lower(), text[:1].upper() + text[1:]
    quoted = "'" + text.replace("'", "'\\''") + "'"
    changed = {"^^": upper, "@U": upper, ",,": lower, "@L": lower, "^": capitalised, "@u": capitalised, "@Q": quoted}
    return text[:1].lower() + text[1:] if operator == "," else changed.get(operator)
