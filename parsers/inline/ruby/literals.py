"""Ruby's strings, symbols, numbers and regular expressions, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import re
import textwrap

from tree_sitter import Node

from parsers.inline.common import regexes
from parsers.inline.common.grammars import here_documents, integer_in, parts_of, string_constant, text_of
from parsers.inline.engine import children, tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Unknown, Value
from parsers.text.escapes import decode_escapes

_REGEX_FLAGS = {"i": re.IGNORECASE, "m": re.DOTALL, "x": re.VERBOSE}


def _decode(escape: str) -> str:
    if escape.startswith("\\u{"):
        return "".join(decode_escapes(rf"\U{code}") for code in escape[3:-1].split())
    if escape[1] in "abefnrtvxu01234567":
        return decode_escapes(escape)
    return {"s": " ", "\n": ""}.get(escape[1:], escape[1:])


def _regex(library: Library, pattern: Value, letters: str) -> Value:
    flags = re.MULTILINE | regexes.flags_from(letters, _REGEX_FLAGS)
    return regexes.in_perl_dialect(library.text_of(pattern), flags)


def _here_document(library: Library, text: str, is_indented: bool) -> str:
    """The grammar's body starts at the end of the line before it, and takes in the indent of the closing line."""
    lines = text.partition("\n")[2].rstrip(" \t")
    return textwrap.dedent(lines) if is_indented else lines


def _output_of(library: Library, command: Value) -> Value:
    return children.start(library, command)


class LiteralTranslator:
    """A method `_translate_X` translates the grammar's node `X`."""

    def __init__(self, root: Node) -> None:
        self._bodies = here_documents(root, ("heredoc_beginning",), "heredoc_body")

    def series(self, nodes: list[Node]) -> ast.expr:
        raise NotImplementedError

    def _text(self, node: Node) -> ast.expr:
        pieces: list[ast.expr] = []
        plain = ""
        for part in node.named_children:
            if part.type == "interpolation":
                pieces += [string_constant(plain), self.series(parts_of(part))]
                plain = ""
            elif part.type == "escape_sequence" and node.type != "regex":
                plain += _decode(text_of(part))
            elif part.type != "heredoc_end":
                plain += text_of(part)
        return ast.JoinedStr([*pieces, string_constant(plain)])

    def _translate_string(self, node: Node) -> ast.expr:
        opening, closing = text_of(node.children[0]), text_of(node.children[-1])
        if not opening.startswith(("'", ":'", "%q", "%s")):
            return self._text(node)
        escapable = re.escape(opening[-1] + closing)
        return ast.Constant(re.sub(rf"\\([\\{escapable}])", r"\1", "".join(map(text_of, node.named_children))))

    _translate_delimited_symbol = _translate_string

    def _translate_bare_string(self, node: Node) -> ast.expr:
        if node.parent and text_of(node.parent).startswith(("%w", "%i")):
            return ast.Constant(re.sub(r"\\([\\\s\])}>])", r"\1", text_of(node)))
        return self._text(node)

    _translate_bare_symbol = _translate_bare_string

    def _translate_chained_string(self, node: Node) -> ast.expr:
        return ast.JoinedStr([self._translate_string(part) for part in parts_of(node)])

    def _translate_character(self, node: Node) -> ast.expr:
        character = text_of(node)[1:]
        return ast.Constant(_decode(character) if character.startswith("\\") else character)

    def _translate_simple_symbol(self, node: Node) -> ast.expr:
        return ast.Constant(text_of(node).removeprefix(":"))

    _translate_hash_key_symbol = _translate_simple_symbol

    def _translate_subshell(self, node: Node) -> ast.expr:
        return tree.ApplyToEach(_output_of, self._text(node))

    def _translate_regex(self, node: Node) -> ast.expr:
        return tree.ApplyToEach(_regex, self._text(node), ast.Constant(text_of(node.children[-1])))

    def _translate_heredoc_beginning(self, node: Node) -> ast.expr:
        opening, body = text_of(node), self._bodies.get(node.start_byte)
        if body is None:
            return tree.unknown()
        text = tree.ApplyToEach(_here_document, self._text(body), ast.Constant(opening.startswith("<<~")))
        return tree.ApplyToEach(_output_of, text) if opening.endswith("`") else text

    def _translate_integer(self, node: Node) -> ast.expr:
        number = integer_in(text_of(node))
        return tree.Known(Unknown(text_of(node))) if number is None else ast.Constant(number)

    def _translate_float(self, node: Node) -> ast.expr:
        return ast.Constant(text_of(node))

    def _translate_nil(self, node: Node) -> ast.expr:
        return tree.nothing()

    def _translate_true(self, node: Node) -> ast.expr:
        return ast.Constant(node.type == "true")

    _translate_false = _translate_true
