"""Working out paths."""

from __future__ import annotations

import posixpath
import re

from parsers.inline.engine.process import Process
from parsers.inline.engine.values import Unknown, Value, is_known_text
from parsers.model.transfer import base_name
from parsers.text import globbing, holes


def normalised(path: str) -> str:
    return holes.open_hole(path) or posixpath.normpath(path)


def absolute(process: Process, path: str) -> str:
    return holes.open_hole(path) or posixpath.normpath(posixpath.join(process.files.cwd, path))


def relative(process: Process, path: str, start: str) -> str:
    path, start = absolute(process, path), absolute(process, start)
    return holes.open_hole(path + start) or posixpath.relpath(path, start)


def expand_user(process: Process, path: str) -> str:
    return re.sub(r"^~(?=/|$)", lambda _: process.text_of(process.variable("HOME", Unknown("~"))), path)


def stem_and_suffix(path: str) -> tuple[str, str]:
    """Split the path's last component."""
    name = base_name(path)
    return posixpath.splitext(name) if holes.is_definite(name) else (holes.NAME, holes.NAME)


def name_matches(name: Value, pattern: Value) -> Value:
    """As `fnmatch` has it."""
    if not (is_known_text(name) and is_known_text(pattern)):
        return Unknown()
    return globbing.matches(re.sub(r"[\\(^]", r"\\\g<0>", pattern), name)
