"""The files that the user's shell runs when it starts. Many tools keep such a script in their cache folder."""

from __future__ import annotations

import glob
import os
import re

from guard.common import environment

_READ_BY_SHELLS = (
    *(f"~/.{name}" for name in ("profile", "bash_profile", "bash_login", "bashrc", "bash_aliases")),
    *(f"${{ZDOTDIR:-~}}/.{name}" for name in ("zshenv", "zprofile", "zshrc", "zlogin")),
    *(f"${{XDG_CONFIG_HOME:-~/.config}}/fish/{name}" for name in ("config.fish", "conf.d/*.fish")),
    "$BASH_ENV",
)
_SOURCED = r"(?m)(?:^|[\s;&|(\\])(?:source|\.)[ \t]+([^\s;&|)\0]+)"
_VARIABLE = r"\$(?:(\w+)|\{(\w+)(?::?[-=]([^{}]*))?\})"
_MOST_FILES = 100


def start_up_files() -> list[str]:
    """The real paths of the shells' own files, and of those that they source by a path that can be read off."""
    found: list[str] = []
    words = list(_READ_BY_SHELLS)
    while words and len(found) < _MOST_FILES:
        pattern = _expanded(words.pop(0))
        if not os.path.isabs(pattern):
            continue
        for path in map(os.path.realpath, glob.glob(pattern) if "*" in pattern else [pattern]):
            if path not in found and not os.path.isdir(path):
                found.append(path)
                words += _sourced_by(path)
    return found


def _sourced_by(path: str) -> list[str]:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return []
    with open(path, "rb") as file:
        return re.findall(_SOURCED, os.fsdecode(file.read()))


def _expanded(word: str) -> str:
    """A variable that is not set stays as it is, so that the path matches nothing."""
    text = re.sub(_VARIABLE, _value_of, re.sub("[\"']", "", word))
    return environment.expand_home(re.sub(_VARIABLE, _value_of, text))  # a default value may hold a variable


def _value_of(match: re.Match[str]) -> str:
    return environment.variable(match[1] or match[2]) or match[3] or match[0]
