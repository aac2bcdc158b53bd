"""A token scanner for Perl, Ruby and awk, whose write calls are found without a full grammar.

A variable stands for every value that is assigned to it anywhere. An expression that is more than strings and
variables joined together is unknown.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from parsers import limits
from parsers.model import transfer
from parsers.model.call import Call
from parsers.text import holes
from parsers.text.escapes import decode_escapes

STRING, TEMPLATE, COMMAND, WORDS, WORD, NUMBER, REGEX, MARK = (
    "string template command words word number regex mark".split()
)
Token = tuple[str, str]
Tokens = list[Token]
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
MOST_VALUES = 2000
_BEFORE_VALUE = {"if", "unless", "and", "or", "split", "when"}
_PLAIN = (
    r"(?P<word>(?:\$[$_]?|@)?[A-Za-z_](?:\w|::)*[?!]?(?<![!?](?==))|\$[\d$_&]|\$#?\{\w+\})|(?P<number>\d+)|"
    r"(?P<mark>>>|\|\||&&|[=!]~|=>|[-+.|=!<>]=|\$\W|.)"
)


class Scanner:
    joiner = "."  # the operator that joins strings
    interpolation = ""  # matches what a template expands, with the expression as its only group that takes part
    quoting = ""  # matches the start of a literal whose delimiter comes next
    argument_enders = frozenset({";", "||", "&&", "or", "and", "if", "unless", "for", "foreach", "while", "do", "\n"})

    def __init__(self, call: Call, code: str) -> None:
        self.call = call
        self.files = call.files
        self.tokens = list(self.scan(code))
        self.definitions: dict[str, list[Tokens]] = {}
        self.given: dict[str, list[str]] = {}
        self._resolving: set[str] = set()

    def scan(self, code: str) -> Iterator[Token]:
        position, count, last = 0, 0, (MARK, ";")
        skipped, plain = re.compile(r"(?:[ \t\r]|\\\n|#.*)*"), re.compile(_PLAIN, re.DOTALL)
        quoting = re.compile(self.quoting or "(?!)")
        while (match := skipped.match(code, position)) and (position := match.end()) < len(code):
            character, count = code[position], count + 1
            limits.TOKENS.check(count)
            expects_value = (last[0] == MARK and last[1] not in ")]}") or last[1] in _BEFORE_VALUE
            if character in "'\"`" or (character == "/" and expects_value):
                text, position = _delimited(code, position)
                last = {"'": STRING, '"': TEMPLATE, "`": COMMAND, "/": REGEX}[character], text
            elif (opening := quoting.match(code, position)) and last[1] != ".":
                text, position = _delimited(code, opening.end())
                if opening[0] in ("s", "y", "tr"):
                    text, position = _delimited(code, position - (code[opening.end()] not in CLOSERS))
                last = self.quoted_kind(opening[0]), text
            elif match := plain.match(code, position):
                last, position = (match.lastgroup or MARK, match[0]), match.end()
            yield last

    def quoted_kind(self, opening: str) -> str:
        kinds = {
            "q": STRING,
            "qq": TEMPLATE,
            "Q": TEMPLATE,
            "": TEMPLATE,
            "qw": WORDS,
            "w": WORDS,
            "W": WORDS,
            "qx": COMMAND,
            "x": COMMAND,
        }
        return kinds.get(opening.removeprefix("%"), REGEX)

    def mark(self, index: int) -> str:
        """The operator or word at the index, and never the text of a string."""
        return self.tokens[index][1] if 0 <= index < len(self.tokens) and self.tokens[index][0] in (MARK, WORD) else ""

    def until_end(self, start: int, enders: frozenset[str] | None = None) -> Tokens:
        """From the start up to an ender, or to a bracket that closes what opened earlier."""
        depth = 0
        for index in range(start, len(self.tokens)):
            mark = self.mark(index)
            depth += (mark in ("(", "[", "{")) - (mark in (")", "]", "}"))
            if depth < 0 or (depth == 0 and mark in (self.argument_enders if enders is None else enders)):
                return self.tokens[start:index]
        return self.tokens[start:]

    def arguments(self, index: int) -> list[Tokens]:
        """Of the call whose name is at the index."""
        is_enclosed = self.mark(index + 1) == "("
        return split(self.until_end(index + 2, frozenset()) if is_enclosed else self.until_end(index + 1), ",")

    def note_assignments(self) -> None:
        for index, (kind, name) in enumerate(self.tokens):
            if kind == WORD and self.mark(index + 1) in ("=", ".=", "+=", "=~", "||=", "<<"):
                is_plain = self.mark(index + 1) == "="
                is_only_tested = self.mark(index + 1) == "=~" and self.tokens[index + 2 : index + 3] and name == "$_"
                if not is_only_tested:
                    self.definitions.setdefault(name, []).append(
                        self.until_end(index + 2) if is_plain else [(MARK, name)]
                    )

    def assigned(self, name: str) -> list[Tokens]:
        starts = (i + 2 for i in range(len(self.tokens)) if (self.mark(i), self.mark(i + 1)) == (name, "="))
        return [self.until_end(start) for start in starts]

    def calls_of(self, function: str, keyword: str) -> list[list[Tokens]]:
        """The arguments of each call. The keyword starts its definition."""
        places = (i for i in range(len(self.tokens)) if self.mark(i) == function and self.mark(i - 1) != keyword)
        return [self.arguments(index) for index in places] if function else []

    def note_arguments(self, parameters: list[Tokens], arguments: list[Tokens]) -> None:
        for parameter, argument in zip(parameters, arguments, strict=False):
            self.definitions.setdefault(parameter[0][1], []).append(argument)

    def values(self, tokens: Tokens) -> list[str]:
        """Every string that the expression may give. A list gives all its items."""
        tokens = [token for token in tokens if token not in ((WORD, "my"), (MARK, "\n"))]
        if len(parts := split(tokens, ",")) != 1:
            return [value for part in parts for value in self.values(part)]
        if len(parts := self.joined_parts(tokens)) > 1:
            return self.combined([self.values(part) for part in parts])
        if is_enclosed(tokens):
            return self.values(tokens[1:-1])
        if len(tokens) == 1 and (found := self._single(*tokens[0])) is not None:
            return found
        found = self.computed(tokens)
        return [self.call.world.unknown("".join(text for _, text in tokens))] if found is None else found

    def joined_parts(self, tokens: Tokens) -> list[Tokens]:
        return split(tokens, self.joiner)

    def combined(self, parts: list[list[str]], separator: str = "") -> list[str]:
        combinations = [separator.join(c) for c, _ in zip(product(*parts), range(MOST_VALUES + 1), strict=False)]
        return (
            combinations
            if len(combinations) <= MOST_VALUES
            else [self.call.world.unknown("an expression with too many values")]
        )

    def computed(self, tokens: Tokens) -> list[str] | None:
        """The values of an expression that is particular to the language."""
        return None

    def _single(self, kind: str, text: str) -> list[str] | None:
        if kind in (STRING, NUMBER, WORDS):
            return text.split() if kind == WORDS else [re.sub(r"\\([\\'])", r"\1", text)]
        if kind == TEMPLATE:
            pieces = re.split(self.interpolation, text) if self.interpolation else [text]
            return self.combined(
                [self.values(list(self.scan(p))) if i % 2 else [decode_escapes(p)] for i, p in enumerate(pieces)]
            )
        name = text.replace("{", "").replace("}", "")
        if kind != WORD or name in self._resolving or (name not in self.definitions and name not in self.given):
            return [holes.DIGITS] if name in ("$$", "time", "NR", "FNR") else None
        self._resolving.add(name)
        try:
            return self.given.get(name, []) + [
                v for tokens in self.definitions.get(name, []) for v in self.values(tokens)
            ]
        finally:
            self._resolving.remove(name)

    def globbed(self, patterns: list[str]) -> list[str]:
        from parsers.model import globs

        return [path for pattern in patterns for path in globs.expand(self.files, pattern, ["globstar"])]

    def perform(self, operation: str, arguments: list[Tokens]) -> None:
        """One of the operations that these languages share."""
        files = self.files
        if operation in ("move", "copy", "copy tree", "symlink", "link"):
            for source, destination in product(*(self.values(a) for a in arguments[:2])) if len(arguments) > 1 else ():
                target = transfer.landing(files, source, destination)
                if operation == "symlink":
                    files.make_link(source, target)
                elif operation.startswith("copy"):
                    transfer.copy(files, source, target, operation == "copy tree")
                else:
                    (transfer.move if operation == "move" else transfer.hard_link)(files, source, target)
        elif operation == "run":
            lists = [self.values(argument) for argument in arguments]
            for code in lists[0] if len(lists) == 1 else ():
                self.call.run_shell(code, files.cwd)
            self.call.run([word for words in lists for word in words] if len(lists) > 1 else [], files.cwd)
        else:
            for path in [value for argument in arguments for value in self.values(argument)]:
                self._on_path(operation, path)

    def _on_path(self, operation: str, path: str) -> None:
        files = self.files
        if operation.startswith("remove"):
            files.remove(path, recursive=operation == "remove tree", folders=True)
        elif operation.startswith("metadata"):
            files.change_metadata(path, recursive=operation == "metadata tree")
        elif operation == "enter":
            self.files = files.inside(path)
        elif operation == "folder":
            files.make_folder(path)
        else:
            files.write(path)


def split(tokens: Tokens, separator: str) -> list[Tokens]:
    parts: list[Tokens] = [[]]
    depth = 0
    for token in tokens:
        if token[0] == MARK:
            depth += (token[1] in ("(", "[", "{")) - (token[1] in (")", "]", "}"))
        if depth == 0 and token == (MARK, separator):
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def is_enclosed(tokens: Tokens) -> bool:
    depth = 0
    for index, (kind, text) in enumerate(tokens):
        depth += (text in ("(", "[")) - (text in (")", "]")) if kind == MARK else 0
        if depth == 0:
            return 0 < index == len(tokens) - 1
    return False


def _delimited(code: str, start: int) -> tuple[str, int]:
    opener = code[start : start + 1]
    closer, depth, index = CLOSERS.get(opener, opener), 1, start + 1
    while index < len(code):
        character = code[index]
        depth += (character == opener != closer) - (character == closer)
        if depth == 0:
            break
        index += 2 if character == "\\" else 1
    return code[start + 1 : index], index + 1
