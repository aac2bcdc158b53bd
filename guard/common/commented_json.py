"""JSON with comments, as some clients allow in their settings: change it with the comments kept."""

from __future__ import annotations

import json
import re

from parsers.text.comments import STRING_OR_COMMENT, without_comments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ARRAY_OF_STRINGS = r'(?m)^(?P<lead>.*)(?P<array>\[(?:\n[ \t]*"(?:[^"\\\n]|\\.)*",?)+\n[ \t]*\])'
_WIDTH = 80


def comments_in(text: str) -> list[str]:
    return [match["comment"] for match in re.finditer(STRING_OR_COMMENT, text) if match["comment"]]


def dumped(value: Any, indent: str, depth: int = 0) -> str:
    """JSON as the usual formatters leave it: a short array of strings stands on one line."""
    text = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + indent * depth)

    def fold(match: re.Match[str]) -> str:
        line = match["lead"] + json.dumps(json.loads(match["array"]), ensure_ascii=False)
        return line if len(line) < _WIDTH else match[0]

    return re.sub(_ARRAY_OF_STRINGS, fold, text)


class _Member:
    """An item of an array, or a key with its value, and where it lies in the text."""

    def __init__(self, start: int, value_start: int, end: int, key: str | None, value: Any) -> None:
        self.start = start
        self.value_start = value_start
        self.end = end
        self.key = key
        self.value = value


class Editor:
    """Rewrites only what differs between a text's value and another."""

    def __init__(self, text: str, indent: str) -> None:
        self._text = text
        self._plain = without_comments(text)
        self._indent = indent
        self._newline = "\r\n" if "\r\n" in text else "\n"

    def changed_to(self, new: Any) -> str:
        document = self._member_at(self._skip_space(0), has_key=False)
        return self._text[: document.start] + self._rewritten(document, new, 0) + self._text[document.end :]

    def _skip_space(self, position: int) -> int:
        return len(self._plain) - len(self._plain[position:].lstrip(" \t\r\n,:"))

    def _member_at(self, start: int, has_key: bool) -> _Member:
        key, value_start = None, start
        if has_key:
            key, after_key = json.JSONDecoder().raw_decode(self._plain, start)
            value_start = self._skip_space(after_key)
        value, end = json.JSONDecoder().raw_decode(self._plain, value_start)
        return _Member(start, value_start, end, key, value)

    def _members_of(self, container: _Member) -> list[_Member]:
        members = []
        position = self._skip_space(container.value_start + 1)
        while position < container.end - 1:
            members.append(self._member_at(position, has_key=isinstance(container.value, dict)))
            position = self._skip_space(members[-1].end)
        return members

    def _line(self, depth: int) -> str:
        return self._newline + self._indent * depth

    def _dumped(self, value: Any, depth: int) -> str:
        return dumped(value, self._indent, depth).replace("\n", self._newline)

    def _gap(self, start: int, end: int) -> str:
        """The space and the comments between two members, without the comma."""
        return "".join(self._text[index] for index in range(start, end) if self._plain[index] != ",")

    def _rewritten(self, old: _Member, new: Any, depth: int) -> str:
        """The text of a member's value."""
        if old.value == new:
            return self._text[old.value_start : old.end]
        if not isinstance(new, dict | list) or type(new) is not type(old.value):
            comments = comments_in(self._text[old.value_start : old.end])
            return "".join(comment + self._line(depth) for comment in comments) + self._dumped(new, depth)
        members = self._members_of(old)
        kept, added = _match_keys(members, new) if isinstance(new, dict) else _match_items(members, new)
        remaining = len(kept) + len(added)
        body, position = "", old.value_start + 1
        for member in members:
            gap = self._gap(position, member.start)
            position = member.end
            if member not in kept:
                body += self._comments_left_by(member, gap, depth + 1)
                continue
            label = self._text[member.start : member.value_start]
            body += gap + label + self._rewritten(member, kept[member], depth + 1)
            remaining -= 1
            if remaining:
                body += ","
        body += self._gap(position, old.end - 1)
        opening, closing = self._text[old.value_start], self._text[old.end - 1]
        is_on_one_line = kept and "\n" not in self._text[old.value_start : old.end]
        if is_on_one_line and all(isinstance(value, str) for _, value in added):
            words = [f" {label}{json.dumps(value, ensure_ascii=False)}" for label, value in added]
            return opening + body.rstrip(" ") + ",".join(words) + body[len(body.rstrip(" ")) :] + closing
        lines = [self._line(depth + 1) + label + self._dumped(value, depth + 1) for label, value in added]
        return opening + body.rstrip() + ",".join(lines) + self._line(depth) + closing

    def _comments_left_by(self, removed: _Member, gap: str, depth: int) -> str:
        """The comments before and in a member. A line break ends them, since the last may run to its line's end."""
        inner = comments_in(self._text[removed.start : removed.end])
        text = gap.rstrip() + "".join(self._line(depth) + comment for comment in inner)
        return text + self._newline if text else ""


def _match_keys(members: list[_Member], new: dict[str, Any]) -> tuple[dict[_Member, Any], list[tuple[str, Any]]]:
    """The new value of each member that stays, and the label and value of each to add."""
    kept = {member: new[member.key] for member in members if member.key is not None and member.key in new}
    present = {member.key for member in members}
    return kept, [(f"{json.dumps(key)}: ", value) for key, value in new.items() if key not in present]


def _match_items(members: list[_Member], new: list[Any]) -> tuple[dict[_Member, Any], list[tuple[str, Any]]]:
    """An item stays if it is the next one wanted, or if that one is a changed form of it."""
    old_values = [member.value for member in members]
    kept, wanted = {}, list(new)
    for member in members:
        if wanted and (wanted[0] == member.value or (wanted[0] not in old_values and member.value not in new)):
            kept[member] = wanted.pop(0)
    return kept, [("", value) for value in wanted]
