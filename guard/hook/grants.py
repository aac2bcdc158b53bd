"""From the words that a user gives for a grant, a pattern or a log record's ID, to the grant."""

from __future__ import annotations

import os
import re

from guard.audit.logfile import Reader, grant_of, timestamp
from guard.audit.query import find_record
from guard.audit.records import record_change
from guard.common import GuardError, environment
from guard.policy.boundary import Boundary
from guard.policy.pattern_syntax import BadPattern, compile_rule
from guard.policy.patterns import Patterns, escaped
from guard.state.grants import Grant, add_grant
from parsers.machine import is_within

CONVERSATION_SECONDS = 30 * 86400  # how long a grant lasts in a conversation that is resumed again and again


def grants_named(boundary: Boundary, cwd: str, word: str, expires: float, conversation: str = "") -> list[Grant]:
    grants = []
    for text in _patterns_of(boundary, cwd, word):
        pattern, is_outside = _pattern_for(boundary, cwd, text)
        grants.append(Grant(pattern, is_outside, expires, conversation))
    return grants


def give(boundary: Boundary, grants: list[Grant], reason: str) -> str:
    """Store and log the grants. Returns a line for the user if the log failed."""
    policy = boundary.policy
    for grant in grants:
        add_grant(policy.root, grant)
    return record_change(
        policy,
        "grant",
        reason,
        targets=targets_of(policy.root, grants),
        expires=timestamp(grants[0].expires),
        session=grants[0].conversation or None,
    )


def caveat(boundary: Boundary, grants: list[Grant]) -> str:
    """What to add to the confirmation of grants that open less than they name."""
    paths = [target.rstrip("/") for target in targets_of(boundary.home, grants)]
    if any(boundary.is_protected(path) and boundary.is_among_hooks(path) for path in paths):
        return " Git's hooks are open only to a hook manager, such as husky, lefthook or pre-commit."
    return ""


def targets_of(root: str, grants: list[Grant]) -> list[str]:
    return [grant.pattern if grant.is_outside else root + grant.pattern for grant in grants]


def _patterns_of(boundary: Boundary, cwd: str, word: str) -> list[str]:
    if not re.fullmatch(r"[0-9a-f]{10}", word) or os.path.lexists(f"{cwd}/{word}"):
        return [word]
    record = find_record(Reader(), word)
    if record["project"] != boundary.checkouts.main:
        raise GuardError(f"record {word} belongs to the project {record['project']}; grant it from there")
    patterns = grant_of(record)
    if not patterns:
        raise GuardError(f"record {word} names no path that can be granted")
    return [os.path.join(boundary.home, pattern) for pattern in patterns]


def _pattern_for(boundary: Boundary, cwd: str, word: str) -> tuple[str, bool]:
    """The anchored pattern, and whether it is for a place outside the project."""
    if not word.strip():
        raise GuardError("an empty pattern cannot be granted; `.` at the root is the whole project")
    if word.startswith("!"):
        raise GuardError(f"{word} cannot be granted: a grant only adds")
    text = _absolute(word, boundary.home, cwd)
    is_literal = os.path.lexists(text)
    path = os.path.realpath(text) if is_literal else os.path.normpath(text)
    inside = boundary.relative(path)
    if inside == "":
        return "/**", False
    is_folder = word.endswith("/") or os.path.isdir(path)
    pattern = path if inside is None else f"/{inside}"
    if is_literal:
        pattern = escaped(pattern)
    else:
        path = re.sub(r"\\(.)", r"\1", path)
    if is_folder:
        pattern += "/"
    _check(boundary, word, pattern, path, is_folder)
    if is_folder and word.endswith("/."):
        pattern += "."
    return pattern, inside is None


def _absolute(word: str, home: str, cwd: str) -> str:
    """A relative pattern starts at the root, as in the block's message, unless it exists only from here."""
    text = environment.expand_home(word)
    if not text.startswith("/"):
        here, at_root = f"{cwd}/{text}", f"{home}/{text}"
        leads_in = not is_within(cwd, home) and is_within(here, home)  # from a folder above the project
        is_only_here = (leads_in or os.path.lexists(here)) and not os.path.lexists(at_root)
        return here if is_only_here or text.startswith(("./", "../")) else at_root
    top = "/".join(text.split("/")[:2])
    is_anchored_pattern = not os.path.exists(top) or (os.path.exists(home + top) and not text.startswith(home))
    return home + text if is_anchored_pattern else text


def _check(boundary: Boundary, word: str, pattern: str, path: str, is_folder: bool) -> None:
    try:
        Patterns([compile_rule(pattern)])
    except BadPattern as error:
        raise GuardError(f"bad pattern {word!r}: {error}") from error
    ruling = boundary.rule(path, is_folder)
    if ruling.is_protected and not boundary.is_among_hooks(path):
        raise GuardError(f"{word} cannot be granted: {ruling.reason}")
