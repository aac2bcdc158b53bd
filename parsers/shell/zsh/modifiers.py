"""The modifiers that follow a parameter or a glob, as in `${file:t:r}`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.model.files import Files
from parsers.model.transfer import base_name
from parsers.shell.zsh.patterns import Unmodelled
from parsers.text import globbing, holes

_MODIFIER = r"(?s):(?:([aAehlrtu])|(g?)s([^\\])((?:\\.|(?!\3).)*)\3((?:\\.|(?!\3).)*)(?:\3|$))"


def modified(files: Files, modifiers: str, text: str) -> str:
    """In `modifiers`, a backslash quotes a character."""
    text, position = holes.assume_present(text), 0
    while position < len(modifiers):
        match = re.compile(_MODIFIER).match(modifiers, position)
        if match is None:
            raise Unmodelled
        letter, is_global, _, old, new = match.groups()
        if letter in ("a", "A"):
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


def _head(path: str) -> str:
    folder, slash, name = path.rstrip("/").rpartition("/")
    if not holes.is_name(name):
        raise Unmodelled
    return folder.rstrip("/") or ("/" if slash or path.startswith("/") else ".")


def _tail(path: str) -> str:
    return base_name(path.rstrip("/")) if path.strip("/") else ""


def _absolute(files: Files, path: str, letter: str) -> str:
    """`:a` takes `..` as it is spelled, and `:A` then follows links."""
    if not path:
        return ""
    if holes.open_hole(files.cwd + path):
        return posixpath.join(files.cwd, path)
    path = posixpath.normpath(posixpath.join(files.resolve("."), path))
    if letter == "a":
        return path
    return files.resolve(path, follow=files.node(path).exists is not False)  # a broken link is not followed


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


def _substituted(text: str, old: str, new: str, everywhere: bool) -> str:
    """An `&` in the new text stands for the old."""
    old = globbing.unquote(_known(old))
    if not old:  # the text of an earlier substitution
        raise Unmodelled
    new = re.sub(r"(?s)\\(.)|&", lambda match: match[1] or old, new)
    return _known(text).replace(old, new) if everywhere else _known(text).replace(old, new, 1)


_ON_TEXT: dict[str, Callable[[str], str]] = {
    "h": _head,
    "t": _tail,
    "r": _root,
    "e": _extension,
    "l": str.lower,
    "u": str.upper,
}
