"""Parameter expansion as zsh does it, in the order of the rules in its manual."""

from __future__ import annotations

import re
from collections.abc import Callable

from parsers.model.files import Files
from parsers.shell import parameters, pattern_edits, pieces, variables
from parsers.shell.pieces import QUOTED
from parsers.shell.state import Attribute, ShellError
from parsers.shell.syntax import tree
from parsers.shell.syntax.zsh.words import ZshParameter
from parsers.shell.zsh import modifiers, values
from parsers.shell.zsh.patterns import Unmodelled
from parsers.shell.zsh.values import Unknown, Words, countable, listed
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding

_MODELLED_FLAGS = frozenset("@FLMOPUfjkosuv")
_WHOLE = ("@", "*")
_FIXED_SEPARATORS = {"f": "\n", "F": "\n"}


class Expansion:
    """The expansion of one parameter. Raises Unknown or Unmodelled where its value cannot be worked out."""

    def __init__(self, expander: Expanding, parameter: ZshParameter, splits: bool = True) -> None:
        self.expander = expander
        self.options = expander.state.options
        self.parameter = parameter
        self.flags = "".join(letter for letter, _ in parameter.flags)
        self.splits = splits  # not in the value of an assignment
        asks_for_each = parameter.name == "@" or any(subscript.text == "@" for subscript in parameter.subscripts)
        self.keeps_elements = asks_for_each or "@" in self.flags

    def is_on(self, switch: str, option: str) -> bool:
        """A switch that is doubled turns its option off."""
        count = self.parameter.switches.count(switch)
        return option in self.options if count == 0 else count == 1

    def result(self) -> str | list[str] | tree.Word:
        """A word is the operand that stands in for the value, where nothing more is done to it."""
        parameter = self.parameter
        if parameter.is_bash_only:
            raise ShellError(f"bad substitution {parameter.text}")
        words = self._subject()
        if "e" in self.flags:
            self.expander.expand_again(" ".join(listed(words)))  # for the commands in it
        if not parameter.is_understood or not _MODELLED_FLAGS.issuperset(self.flags):
            raise Unmodelled
        if parameter.prefix == "+":
            return self._whether_set(words)
        changed = self._operated_on(words)
        if isinstance(changed, tree.Word):
            if not (self.flags or parameter.switches or parameter.prefix or "shwordsplit" in self.options):
                return changed
            changed = self._operand_words(changed)
        if parameter.prefix == "#":
            return _length(changed)
        return self._arranged(self._in_case(self._split(changed)))

    def words(self) -> str | list[str]:
        result = self.result()
        return self._operand_words(result) if isinstance(result, tree.Word) else result

    def _operand_words(self, operand: tree.Word) -> str | list[str]:
        found = self.expander.pieces(operand)
        if any(treatment == pieces.BARE and globbing.has_wildcards(text) for text, treatment in found):
            raise Unmodelled
        texts = [pieces.text_of(field) for field in pieces.cut_at_boundaries(found)]
        return texts if len(texts) > 1 else "".join(texts)

    def _subject(self) -> Words:
        """The value, after its subscripts."""
        parameter = self.parameter
        subscripts = list(parameter.subscripts)
        if (subscripts or parameter.modifiers) and "ksharrays" in self.options and parameter.text[1] != "{":
            raise Unmodelled
        words = self._inner(parameter.inner) if parameter.inner else self._named(parameter.name, subscripts)
        for subscript in subscripts:
            if subscript.text not in _WHOLE:
                words = self._picked(words, subscript)
        if "P" not in self.flags:
            return words
        name = "".join(listed(words))
        if not (name.isidentifier() or name.isdigit()):
            raise Unknown
        return self._named(name, [])

    def _picked(self, words: Words, subscript: tree.Word) -> Words:
        """In some combinations zsh still treats an array's element as the array that it came from."""
        parameter = self.parameter
        picked = values.picked(self.expander, words, subscript)
        asks_for_keys_or_values = "k" in self.flags or "v" in self.flags
        is_cut_from_inner = parameter.inner is not None and parameter.operator == ":"
        is_missing_and_modified = picked is None and parameter.modifiers is not None
        if isinstance(words, list) and (asks_for_keys_or_values or is_cut_from_inner or is_missing_and_modified):
            raise Unmodelled
        if subscript.text == "0" and (parameter.inner or self.is_on("^", "rcexpandparam")):
            raise Unmodelled
        return picked

    def _named(self, name: str, subscripts: list[tree.Word]) -> Words:
        """Takes the subscript that is an associative array's key."""
        value = self.expander.lookup(name) if name else None
        attributes = variables.attributes_of(self.expander.world, self.expander.state, name)
        if isinstance(value, dict) and Attribute.ASSOCIATIVE in attributes:
            has_key = bool(subscripts) and subscripts[0].text not in _WHOLE
            if "ksharrays" in self.options and not subscripts:
                raise Unmodelled
            return self._entry(value, subscripts.pop(0)) if has_key else self._entries(value)
        if isinstance(value, dict) and not all(map(holes.is_known, value)):
            raise Unknown
        if "ksharrays" in self.options and not subscripts and name not in _WHOLE:
            return variables.scalar(value)
        return values.words_of(value)

    def _entry(self, table: dict[str, str], subscript: tree.Word) -> str | None:
        key = values.key_of(self.expander, subscript)
        if subscript.text.startswith("("):
            raise Unmodelled
        if not (holes.is_known(key) and variables.has_exact_keys(table)):
            raise Unknown
        return key if "k" in self.flags and key in table else table.get(key)

    def _entries(self, table: dict[str, str]) -> list[str]:
        if "k" in self.flags and "v" in self.flags:
            return [text for entry in table.items() for text in entry]
        return list(table if "k" in self.flags else table.values())

    def _inner(self, word: tree.Word) -> Words:
        if "ksharrays" in self.options:
            raise Unmodelled
        only = word.parts[0] if len(word.parts) == 1 else None
        if isinstance(only, ZshParameter):
            words = Expansion(self.expander, only).words()
            if "~" in only.switches and any(map(globbing.has_wildcards, listed(words))):
                raise Unmodelled
            letters = {letter for letter, _ in only.flags}
            drops_empty = not only.quoted or ("@" not in letters and not letters.isdisjoint("sf"))
            return [item for item in words if item] if isinstance(words, list) and drops_empty else words
        text = self.expander.text(word)
        if isinstance(only, tree.Substitution) and not only.quoted:
            return [field for field in self.expander.separated(text)[::2] if field]
        return text

    def _whether_set(self, words: Words) -> str:
        if any(map(holes.may_be_empty, listed(words))):
            return holes.DIGITS
        return "0" if words is None else "1"

    def _operated_on(self, words: Words) -> str | list[str] | tree.Word:
        parameter, operator = self.parameter, self.parameter.operator
        if operator.endswith(("-", "=", "?", "+")):
            chosen = self._default(words)
            return self._quoted_whole(words) if chosen is None else chosen
        if operator == ":":
            return self._quoted_whole(self._offset(words))
        joined = self._quoted_whole(words)
        if operator in (":|", ":*"):
            raise Unmodelled
        if operator == ":#":
            kept = self._filtered(listed(joined))
            return kept if isinstance(joined, list) else "".join(kept)
        if operator:
            return _each(joined, self._edit())
        return _each(joined, self._modify(parameter.modifiers)) if parameter.modifiers else joined

    def _quoted_whole(self, words: Words) -> str | list[str]:
        """Inside double quotes an array is one string, unless its elements were asked for."""
        if words is None:
            return ""
        if self.parameter.quoted and not self.keeps_elements and self.parameter.prefix != "#":
            return self._join(listed(words))
        return words

    def _default(self, words: Words) -> str | tree.Word | None:
        parameter = self.parameter
        if parameter.operator == "::=":
            text = self.expander.text(parameter.operands[0])
            self.expander.assign(parameter.name, text)
            return text
        if parameter.operator.endswith("=") and (parameter.subscripts or not parameter.name):
            raise Unmodelled
        if words is not None:
            words = self._quoted_whole(words)
        if isinstance(words, list):  # an array counts as empty only if it has no element
            words = [item or " " for item in words] or [""]
        return parameters.default(self.expander, parameter, listed(words))

    def _offset(self, words: Words) -> Words:
        if isinstance(words, list):
            return parameters.slice_of(self.expander, self.parameter, words)
        text = parameters.substring(self.expander, self.parameter, holes.assume_present(words or ""))
        if text is None:
            raise Unknown
        return text

    def _filtered(self, items: list[str]) -> list[str]:
        """`:#` drops the items that match a pattern. With `(M)` it keeps only those."""
        pattern = self.expander.pattern(self.parameter.operands[0])
        kept = []
        for item in items:
            text = holes.assume_present(item)
            if not holes.is_known(text + pattern):
                kept.append(holes.MAYBE + text)
            elif globbing.matches(pattern, text) == ("M" in self.flags):
                kept.append(item)
        return kept

    def _edit(self) -> Callable[[str], str | None]:
        operator, operands = self.parameter.operator, self.parameter.operands
        if "M" in self.flags or (operator == "/#" and operands[0].text.startswith("%")):
            raise Unmodelled
        if operator == "//" and operands[0].text.startswith(("#", "%")):
            raise Unmodelled
        pattern = self.expander.pattern(operands[0])
        if operator[0] in "#%":
            return lambda text: pattern_edits.trimmed(text, operator, pattern)
        replacement = self.expander.text(operands[1]) if len(operands) > 1 else ""
        if not pattern and operator in ("/", "//"):
            raise Unmodelled
        return lambda text: pattern_edits.replaced(text, operator, pattern, [(replacement, QUOTED)])

    def _modify(self, word: tree.Word) -> Callable[[str], str]:
        if "&" in word.text and "$" in word.text:  # the `&` is replaced before the expansion
            raise Unmodelled
        spelled = ""
        for text, treatment in self.expander.pieces(word):
            spelled += re.sub(r"\W", r"\\\g<0>", text) if treatment == QUOTED else text
        files = Files(self.expander.world, self.expander.state.cwd, "")
        return lambda text: modifiers.modified(files, spelled, text)

    def _separator(self, letters: str) -> str | None:
        """What the last of these flags joins or splits at."""
        for letter, argument in reversed(self.parameter.flags):
            if letter in letters:
                return _FIXED_SEPARATORS.get(letter) or argument
        return None

    def _join(self, items: list[str]) -> str:
        separator = self._separator("jF")
        if separator is None:
            separators = variables.scalar(self.expander.lookup("IFS"))
            separator = " " if separators is None else separators[:1]
        return separator.join(items)

    def _split(self, words: str | list[str]) -> str | list[str]:
        """An array is joined before it is split."""
        separator = self._separator("sf") if self.splits else None
        is_quoted_plainly = self.parameter.quoted and "=" not in self.parameter.switches
        at_blanks = self.splits and self.is_on("=", "shwordsplit") and not is_quoted_plainly
        if self._separator("jF") is not None:
            words = self._join(listed(words))
        if separator is not None:
            text = separator.join(listed(words)) if "@" in self.flags else self._join(listed(words))
            return _one_or_several(self._at_separator(text, separator))
        if at_blanks:
            return _one_or_several(self.expander.separated(self._join(listed(words)))[::2])
        return words

    def _at_separator(self, text: str, separator: str) -> list[str]:
        if not holes.is_known(separator) or (not separator and not holes.is_definite(text)):
            raise Unknown
        fields = text.split(separator) if separator else list(text)
        if "@" in self.flags or self.is_on("^", "rcexpandparam") or len(fields) < 3:
            return fields
        return [fields[0], *filter(None, fields[1:-1]), fields[-1]]

    def _in_case(self, words: str | list[str]) -> str | list[str]:
        cases = [_CASES[letter] for letter in self.flags if letter in _CASES]
        return _each(words, cases[-1]) if cases else words

    def _arranged(self, words: str | list[str]) -> str | list[str]:
        if isinstance(words, str):
            return words
        if "u" in self.flags:
            words = list(dict.fromkeys(words))
        if "o" not in self.flags.lower():
            return words
        return sorted(words, key=holes.assume_present, reverse="O" in self.flags)


def _each(words: str | list[str], change: Callable[[str], str | None]) -> str | list[str]:
    """An item that may be absent stays so."""
    changed = []
    for item in listed(words):
        text = holes.assume_present(item)
        result = change(text)
        if result is None:
            raise Unknown
        changed.append(result if text == item or isinstance(words, str) else holes.MAYBE + result)
    return changed if isinstance(words, list) else changed[0]


def _one_or_several(fields: list[str]) -> str | list[str]:
    """A single field that is sure to be one is a string again."""
    is_one = len(fields) == 1 and not holes.open_hole(fields[0]) and holes.DEEP not in fields[0]
    return "".join(fields) if is_one or not fields else fields


def _length(words: str | list[str]) -> str:
    if isinstance(words, str):
        return str(len(words)) if holes.is_known(words) else holes.DIGITS
    try:
        return str(len(countable(words)))
    except Unknown:
        return holes.DIGITS


_CASES: dict[str, Callable[[str], str]] = {"L": str.lower, "U": str.upper}
