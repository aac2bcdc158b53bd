"""Start and end a pause, for the project or for one conversation, and log it."""

from __future__ import annotations

import time

from guard.audit.logfile import timestamp
from guard.audit.records import record_change
from guard.common import GuardError
from guard.common.durations import seconds_in
from guard.policy.model import Policy
from guard.state import pauses

DEFAULT_DURATION = "10m"
LONGEST_SECONDS = 86400


def pause_for(policy: Policy, duration: str, conversation: str = pauses.WHOLE_PROJECT) -> str:
    """Returns what to tell the user."""
    if not policy.allows_pause:
        raise GuardError("the policy or a baseline forbids it, with `pause = false`")
    seconds = seconds_in(duration)
    if not seconds:
        raise GuardError(f"{duration!r} is not a duration such as {DEFAULT_DURATION}")
    if seconds > LONGEST_SECONDS:
        raise GuardError('a pause lasts a day at most; for longer, set mode = "warn" in the policy')
    end = time.time() + seconds
    pauses.start_pause(policy.root, conversation, end)
    change = f"paused for {duration} in {'this conversation' if conversation else 'the whole project'}"
    log_problem = record_change(policy, "pause", change, session=conversation or None, expires=timestamp(end))
    return (
        f"writeguard is {change}, until {pauses.clock_time(end)}. Commands run unfenced and only warn. "
        f"What is protected stays blocked, and `writeguard undo` still works.{log_problem}"
    )


def end_pause(policy: Policy, conversation: str = pauses.WHOLE_PROJECT) -> str:
    """Returns what to tell the user."""
    was_paused = pauses.end_pauses(policy.root, conversation)
    log_problem = (
        record_change(policy, "resume", "the pause was ended", session=conversation or None) if was_paused else ""
    )
    if pauses.paused_until(policy.root):
        return f"writeguard is still paused for the whole project; `writeguard pause --end` ends that.{log_problem}"
    return f"writeguard is on again.{log_problem}" if was_paused else "writeguard is not paused."
