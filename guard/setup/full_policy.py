"""The policy in force, written out in full with the source of each rule."""

from __future__ import annotations

import json
from collections.abc import Iterator

from guard.policy.model import Policy
from guard.policy.patterns import Rule
from guard.policy.schema import DEFAULTS

_SOURCE_COLUMN = 44


def full_policy(policy: Policy) -> Iterator[str]:
    yield f"# {policy.path}" + (", which does not exist: a baseline implies this policy" if policy.is_implied else "")
    yield from (f"# {baseline.path}, {baseline.owner} baseline" for baseline in policy.baselines)
    for key in DEFAULTS:
        yield _with_source(f"{key} = {json.dumps(policy.setting(key))}", policy.source_of(key))
    if policy.max_parallel is not None:
        yield _with_source(f"subagents.max_parallel = {policy.max_parallel}", policy.source_of("max_parallel"))
    for key in ("allow", "protect", "frozen", "generated", "formatted"):
        yield from _array(key, [(rule.text, rule) for rule in getattr(policy, key).rules])
    rules = [(base, patterns.rules[0]) for base, patterns in policy.outside]
    yield from _array("outside", [(rule.text.replace("/base", base.rstrip("/"), 1), rule) for base, rule in rules])
    for name, scope in policy.scopes.items():
        yield from _array(f"scopes.{json.dumps(name)}.allow", [(rule.text, rule) for rule in scope.allow.rules])


def _array(key: str, rules: list[tuple[str, Rule]]) -> Iterator[str]:
    if not rules:
        return
    yield f"{key} = ["
    for text, rule in rules:
        exceptions = " ".join(exception.text.removeprefix("!") for exception in rule.exceptions)
        source = f"{rule.place}; not {exceptions}" if exceptions else rule.place
        yield _with_source(f"  {json.dumps(text, ensure_ascii=False)},", source)
    yield "]"


def _with_source(text: str, source: str) -> str:
    return f"{text.ljust(_SOURCE_COLUMN)} # {source}"
