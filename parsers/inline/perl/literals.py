"""Perl's strings, numbers and patterns, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Callable

from tree_sitter import Node

from parsers.inline.common import strings
from parsers.inline.common.grammars import (
    Names,
    here_documents,
    integer_in,
    string_constant,
    text_between,
    text_of,
)
from parsers.inline.engine import tree
from parsers.inline.engine.values import Unknown
from parsers.inline.perl import patterns
from parsers.text.escapes import decode_escapes

_ESCAPE = r"(?s)\\(?:x\{([0-9a-fA-F]+)\}|(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|c.|[abefnrt])|(.))"
_CHANGES_CASE = "ULQFulN"
_NOT_INTERPOLATED = ("escape_sequence", "escaped_delimiter", "heredoc_end")
_INTERPOLATED_LISTS = ("array", "array_deref_expression", "slice_expression")
_HERE_DOCUMENT_OPENINGS = ("heredoc_token", "command_heredoc_token")


class Unsure(Exception):
    """The code holds something whose effects we cannot follow."""


def _decoded(text: str) -> ast.expr:
    def decode(escape: re.Match[str]) -> str:
        code, known, other = escape.groups()
        if code:
            return decode_escapes(rf"\U{code}")
        return decode_escapes(escape[0]) if known else other

    if any(other and other in _CHANGES_CASE for _, _, other in re.findall(_ESCAPE, text)):
        return tree.unknown()
    return string_constant(re.sub(_ESCAPE, decode, text))


def _is_single_quoted(node: Node) -> bool:
    return bool(re.match(r"(?:qx|qr|m|s|<<~?)\s*'|<<~?\\", text_of(node)))


class Quoted:
    """What stands between two delimiters. The grammar's own node for it lacks the blanks at its start."""

    def __init__(self, node: Node, start: int, end: int) -> None:
        self.node = node
        self.start = start
        self.end = end

    def text(self, start: int | None = None, end: int | None = None) -> str:
        return text_between(self.node, start or self.start, end or self.end)

    def variables(self) -> list[Node]:
        is_body = self.node.type == "heredoc_content"
        holders = [self.node] if is_body else self.node.named_children
        parts = [part for holder in holders for part in holder.named_children if part.type not in _NOT_INTERPOLATED]
        return [part for part in parts if self.start <= part.start_byte < self.end]


def quoted(node: Node, is_replacement: bool = False) -> Quoted:
    delimiters = [child for child in node.children if child.type in ("'", "<", ">")]
    if len(delimiters) < 2 and text_of(node).startswith("//"):  # the empty pattern is one token
        return Quoted(node, node.start_byte + 1, node.start_byte + 1)
    if len(delimiters) < 2:
        raise Unsure
    opening, closing = delimiters[-2:] if is_replacement else delimiters[:2]
    return Quoted(node, opening.end_byte, closing.start_byte)


def modifiers_of(node: Node) -> str:
    return text_of(node.child_by_field_name("modifiers"))


class LiteralTranslator:
    """A method `_one_X` translates the grammar's node `X` in scalar context, and `_many_X` in list context."""

    def __init__(self, root: Node, names: Names) -> None:
        self.names = names
        self._bodies = here_documents(root, _HERE_DOCUMENT_OPENINGS, "heredoc_content")

    def one(self, node: Node | None) -> ast.expr:
        raise NotImplementedError

    def many(self, node: Node | None) -> ast.expr:
        raise NotImplementedError

    def interpolated(self, content: Quoted, read: Callable[[str], ast.expr] = _decoded) -> ast.expr:
        """`read` makes the text between the variables a value."""
        pieces, position = [], content.start
        for part in content.variables():
            pieces.append(read(content.text(position, part.start_byte)))
            if part.type in _INTERPOLATED_LISTS:
                pieces.append(tree.Apply(strings.joined, ast.Constant(" "), self.many(part)))
            else:
                pieces.append(self.one(part))
            position = part.start_byte + len((part.text or b"").rstrip())  # the grammar gives `$$` the blank after it
        return ast.JoinedStr([*pieces, read(content.text(position))])

    def _one_interpolated_string_literal(self, node: Node) -> ast.expr:
        return self.interpolated(quoted(node))

    def _one_string_literal(self, node: Node) -> ast.expr:
        opening = text_of(node).removeprefix("q").lstrip()[0]
        escapable = re.escape(opening + text_of(node)[-1])
        return ast.Constant(re.sub(rf"\\([\\{escapable}])", r"\1", quoted(node).text()))

    def _many_quoted_word_list(self, node: Node) -> ast.expr:
        return tree.list_of([ast.Constant(word) for word in quoted(node).text().split()])

    def _one_autoquoted_bareword(self, node: Node) -> ast.expr:
        return ast.Constant(text_of(node))

    def _one_heredoc_token(self, node: Node) -> ast.expr:
        body = self._bodies.get(node.start_byte)
        if body is None:
            raise Unsure
        lines = Quoted(body, body.start_byte, body.children[-1].start_byte)
        text = self.interpolated(lines, ast.Constant if _is_single_quoted(node) else _decoded)
        if text_of(node).startswith("<<~"):
            return tree.ApplyToEach(lambda library, lines: textwrap.dedent(library.text_of(lines)), text)
        return text

    def command_text(self, node: Node) -> ast.expr:
        if node.type == "command_heredoc_token":
            return self._one_heredoc_token(node)
        content = quoted(node)
        return ast.Constant(content.text()) if _is_single_quoted(node) else self.interpolated(content)

    def _one_number(self, node: Node) -> ast.expr:
        text = text_of(node)
        if (number := integer_in(text)) is not None:
            return ast.Constant(number)
        is_as_printed = re.fullmatch(r"[1-9]\d*\.\d*[1-9]", text)
        return ast.Constant(text) if is_as_printed else tree.Known(Unknown(text))

    def _one_quoted_regexp(self, node: Node) -> ast.expr:
        content = quoted(node)
        if re.search(r"\([?*]\??\{", content.text()):
            raise Unsure  # code within the pattern
        pattern = self.interpolated(content, ast.Constant)
        return tree.ApplyToEach(patterns.compile_regex, pattern, ast.Constant(modifiers_of(node)))

    def replacement(self, node: Node) -> ast.expr:
        """Of a substitution, as a function."""
        content = quoted(node, is_replacement=True)
        value: ast.expr
        if "e" in modifiers_of(node):
            delimiter = text_of(node).removesuffix(modifiers_of(node))[-1]
            value = ast.Constant(content.text().replace(f"\\{delimiter}", delimiter))
            for _ in range(modifiers_of(node).count("e")):
                value = tree.evaluating(value, self.names.visible())
        elif _is_single_quoted(node):
            value = ast.Constant(content.text())
        elif re.search(r"(?<!\\)\\[1-9]", content.text()):
            value = tree.unknown(self.interpolated(content))
        else:
            value = self.interpolated(content)
        return tree.function_of([], [ast.Return(value)])
