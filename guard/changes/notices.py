"""What the user, the model and the log are told of the changes that a look has found."""

from __future__ import annotations

from guard.changes.calls import Conversation
from guard.changes.history import AGENT, IN_DOUBT, NO_CALL, Step, action_of
from guard.changes.looking import Look
from guard.common.text import counted, printable
from guard.conversation.session import Session
from guard.policy.boundary import Boundary

MOST_LISTED = 8
_LEFT_ALONE = "`writeguard restore --yes` leaves these alone; the user can undo one with `writeguard restore PATH`."
# For each kind of hand: how the summary ends, and the advice.
_WORDS = {
    AGENT: (
        " during the agent's call",
        "Nothing was reverted. Do not change these files again; tell the user, who can undo it with: "
        "writeguard restore",
    ),
    IN_DOUBT: (
        ", and cannot be attributed to one call",
        f"Nothing was reverted. Do not change these files. {_LEFT_ALONE}",
    ),
    NO_CALL: (
        " between the agent's calls, and cannot be attributed to it",
        f"If those are the user's own edits, all is well. {_LEFT_ALONE}",
    ),
}


def report(session: Session, conversation: Conversation, look: Look, boundary: Boundary) -> tuple[str, str]:
    """What to tell the user, and what to tell the model."""
    news = look.tell(conversation.session)
    for_user, for_model = [], []
    for hand in _WORDS:
        steps = {place: step for place, step in news if step.by == hand}
        if not steps:
            continue
        text = _section(session, boundary, hand, steps)
        for_user.append(text)
        # Where no call is announced, one may have run unseen.
        if hand != NO_CALL or not conversation.announces_calls:
            for_model.append(text)
    if look.has_lost_track:
        for_user.append("writeguard: the diff check had lost its baseline, and has started again from here.")
    for_user += [printable(problem) for problem in look.blind_spots.values() if problem]
    if look.vault.problem:
        for_user.append(f"writeguard could not copy every uncommitted file for `restore`: {look.vault.problem}.")
    return "\n".join(for_user), "\n".join(for_model)


def _section(session: Session, boundary: Boundary, hand: str, steps: dict[str, Step]) -> str:
    from guard.audit.records import record_found

    ending, advice = _WORDS[hand]
    summary = f"{counted(len(steps), 'file')} outside the scope changed{ending}"
    lines = [f"writeguard: {summary}:"]
    places = sorted(steps)
    for place in places[:MOST_LISTED]:
        lines.append(f"  {printable(boundary.shown(place), 200)}  {action_of(steps[place].before, steps[place].after)}")
    if len(places) > MOST_LISTED:
        lines.append(f"  and {len(places) - MOST_LISTED:,} more")
    problem = record_found(session, boundary, summary, places, is_attributed=hand == AGENT)
    return "\n".join([*lines, advice]) + problem
