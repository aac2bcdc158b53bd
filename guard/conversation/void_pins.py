"""A named scope adds to the top-level `allow`. Where that already holds the scope, a pin to it is void."""

from __future__ import annotations

from guard.policy.model import Policy, Scope
from guard.policy.summary import sample_of


def voided(policy: Policy, scope: Scope) -> str:
    """What is wrong and how to mend it, or nothing."""
    for own in scope.allow.rules:
        wider = policy.allow.deciding(sample_of(own))
        if own.includes and wider and wider.includes:
            fix = f"Take `{wider.text}` out of `allow`"
            if own.literal_prefix:
                fix += f", or pin the path itself with @scope:./{own.literal_prefix}"
            return (
                f"the top-level `allow` has `{wider.text}` (line {wider.line}), which holds the scope {scope.name} "
                f"and stays writable under a pin to it. {fix}"
            )
    return ""
