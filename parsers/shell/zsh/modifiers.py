"""The modifiers that follow a parameter or a glob, as in `${file:t:r}`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.model.files import Files
from parsers.model.transfer import base_name
from parsers.shell.zsh.patterns import Unmodelled
from parsers.text import globbing, holes

_MODIFIER = r"(?s):(?:([ht])([0-9]{0,4})|([aAePlqQru])|(g?)s([^\\])((?:\\.|(?!\5).)*)\5((?:\\.|(?!\5).)*)(?:\5|$))"


def modified(files: Files, modifiers: str, text: str) -> str:
    """In `modifiers`, a backslash quotes a character."""
    text, position = holes.assume_present(text), 0
    while position < len(modifiers):
        match = re.compile(_MODIFIER).match(modifiers, position)
        if match is None:
            raise Unmodelled
        end, count, letter, is_global, _, old, new = match.groups()
        if end:
            text = _head(text, int(count or 0)) if end == "h" else _tail(text, int(count or 0))
        elif letter in ("a", "A", "P"):
            text = _absolute(files, text, letter)
        elif letter:
            text = _ON_TEXT[letter](text)
        else:
            text = _substituted(text, old, new, everywhere=bool(is_global))
        position = match.end()
    return text


def _known(text: str) -> str:
    if not holes.is_definite(text):
        raise Unmodelled
    return text


def _head(path: str, count: int) -> str:
    """Without the last name, or only the first `count` of them."""
    if count:
        return "/".join(_known(path).split("/")[:count]) or path[:1]
    folder, slash, name = path.rstrip("/").rpartition("/")
    if not holes.is_name(name):
        raise Unmodelled
    return folder.rstrip("/") or ("/" if slash or path.startswith("/") else ".")


def _tail(path: str, count: int) -> str:
    if count > 1:
        return "/".join(_known(path).rstrip("/").split("/")[-count:])
    return base_name(path.rstrip("/")) if path.strip("/") else ""


def _absolute(files: Files, path: str, letter: str) -> str:
    """`:a` takes `..` as it is spelled, `:A` then follows links, and `:P` follows them as it goes."""
    if not path and letter != "P":
        return ""
    if holes.open_hole(files.cwd + path):
        return posixpath.join(files.cwd, path)
    if letter != "P":
        path = posixpath.normpath(posixpath.join(files.resolve("."), path))
    if letter == "a":
        return path
    return files.resolve(path or ".", follow=files.node(path).exists is not False)  # a broken link is not followed


def _suffix_start(path: str) -> int:
    dot = path.rfind(".")
    return dot if dot > path.rfind("/") else len(path)


def _root(path: str) -> str:
    """Where the dot may lie in an unknown piece, that piece stays and keeps its bounds."""
    start = _suffix_start(path)
    if holes.is_definite(path[start:]):
        return path[:start]
    if not holes.is_name(path[start:]):
        raise Unmodelled
    return path[:start] + holes.NAME


def _extension(path: str) -> str:
    start = _suffix_start(path)
    deciding = path[start:] or path.rpartition("/")[2]
    return path[start + 1 :] if holes.is_definite(deciding) else holes.NAME


def backslashed(text: str) -> str:
    if not holes.is_definite(text) or not text.isprintable():
        raise Unmodelled
    return re.sub(r"""[][ \\'"`$&|;<>(){}*?#^]|^[~=]""", r"\\\g<0>", text) or "''"


def unquoted(text: str) -> str:
    def content(quotation: re.Match[str]) -> str:
        escaped, single, double = quotation.groups()
        return escaped or single or re.sub(r'\\([\\"$`])', r"\1", double or "")

    if "$'" in _known(text):
        raise Unmodelled
    return re.sub(r"""(?s)\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)\"""", content, text)


def _substituted(text: str, old: str, new: str, everywhere: bool) -> str:
    """An `&` in the new text stands for the old."""
    old = globbing.unquote(_known(old))
    if not old:  # the text of an earlier substitution
        raise Unmodelled
    new = re.sub(r"(?s)\\(.)|&", lambda match: match[1] or old, new)
    return _known(text).replace(old, new) if everywhere else _known(text).replace(old, new, 1)


_ON_TEXT: dict[str, Callable[[str], str]] = {
    "r": _root,
    "e": _extension,
    "l": str.lower,
    "u": str.upper,
    "q": backslashed,
    "Q": unquoted,
}
