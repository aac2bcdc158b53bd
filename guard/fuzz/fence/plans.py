"""Turn a campaign against the parsers into one against the fence."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from guard.fence.coverage import check_fence_works
from guard.fuzz.campaign import Plan
from guard.fuzz.fence.oracle import KINDS, judge_in_fence
from guard.fuzz.fence.policies import with_policies


def in_fence(plan: Plan) -> Plan:
    """Raises if no fence works here, since then nothing would run, and so nothing would escape."""
    check_fence_works()
    return replace(plan, examples=partial(with_policies, plan.examples), judge=judge_in_fence, kinds=KINDS)
