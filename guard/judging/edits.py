"""The verdict on an edit that no client sent: for `check --path` and the Python interface."""

from __future__ import annotations

from collections.abc import Sequence

from guard.clients.event import BEFORE_TOOL, Event
from guard.judging import Verdict
from guard.judging.judge import judge_edit
from guard.policy.boundary import Boundary


def judge_paths(boundary: Boundary, paths: Sequence[str], cwd: str) -> Verdict:
    event = Event(BEFORE_TOOL, {}, "", cwd)
    event.tool = "Edit"
    event.writes(*paths)
    assert event.edit is not None
    return judge_edit(boundary, event.edit, cwd, event.tool)
