"""The policy and the pins of one launch."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from guard.common import GuardError
from guard.common.checkouts import nearest_holding
from guard.conversation.pins import as_document
from guard.conversation.scope_names import pin_named, split_names
from guard.policy import NoPolicy
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, find_root, ignores_case, load_policy
from guard.policy.pattern_syntax import compile_rule
from guard.policy.pin import Pin
from guard.policy.proposal import proposed_policy
from guard.setup import starter
from guard.state import launches
from guard.state.launches import Launch


def launch_for(cwd: str, allowed: Sequence[str], scopes: Sequence[str]) -> Launch:
    """Where there is a policy, or an outer launch, `allowed` and `scopes` only narrow it."""
    if not all(map(str.strip, allowed)):  # as from an unset variable; it would name the whole working folder
        raise GuardError("--allow takes a pattern, and this one is empty; `.` is the whole folder")
    outer = launches.current()
    stand_in = outer.policy if outer else None
    pins = []
    try:
        policy = load_policy(find_root(cwd))
    except NoPolicy:
        root = nearest_holding(cwd, ".git") or cwd
        stand_in = _policy_text(Path(root), cwd, allowed)
        policy = Policy(root, stand_in.encode(), ignores_case(root))
    else:
        if allowed:
            patterns = _anchored(allowed, Path(Boundary(policy, cwd).home), cwd)
            pins.append(Pin(patterns, [], list(map(compile_rule, patterns)), policy.ignores_case))
    if scopes:
        pins.append(pin_named(policy, cwd, split_names(scopes), "--scope"))
    inherited = outer.pins if outer else []
    return Launch(os.urandom(8).hex(), policy.root, stand_in, [*inherited, *map(as_document, pins)])


def _policy_text(root: Path, cwd: str, allowed: Sequence[str]) -> str:
    if not allowed:
        return proposed_policy(root)
    return starter.starter_policy(root, _anchored(allowed, root, cwd))


def _anchored(words: Sequence[str], root: Path, cwd: str) -> list[str]:
    return [starter.anchored(word, root, Path(cwd)) for word in words]
