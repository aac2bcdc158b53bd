"""The limits on subagents: how many run at once, of which kinds, and in which worktree.

The client does not say which launch a starting subagent belongs to. So a launch holds a `waiting` slot, and each
start turns the oldest of those into a `running` one.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from guard.clients.event import AFTER_TOOL, SUBAGENT_START, Launch
from guard.common.checkouts import Checkouts
from guard.conversation.pins import binding_file
from guard.conversation.session import Session
from guard.judging import DECISIONS, DENY, Verdict
from guard.state import store
from parsers.machine import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

# Seconds after which a slot is taken to have leaked.
LONGEST_WAIT = 120
LONGEST_RUN = 3600


def bind_subagent(session: Session) -> None:
    """A subagent that begins in a worktree, or enters one by the client's tool, stays there whatever its `cwd` says.

    One that another subagent launches is also held to that parent's claim, and to its worktree if it has none.
    """
    event = session.event
    path = binding_file(event.session, event.subagent)
    known = store.read_or_forget(path)
    binding = {"root": "", **known}
    has_entered = event.kind == AFTER_TOOL and event.enters_worktree and not event.has_failed
    if not known or has_entered or (event.kind == SUBAGENT_START and not binding["root"]):
        binding["root"] = _worktree_around(session) or binding["root"]
    if "parent" not in known and (parent := session.adapter.parent_of_subagent(event)) is not None:
        binding["parent"] = parent
    if binding == known:
        return
    if any(binding.values()):
        store.write(path, binding, durable=True)
    else:
        with suppress(OSError):  # the subagent is then bound to the first worktree that it is seen in
            store.write(path, binding)


def _worktree_around(session: Session) -> str:
    """The linked worktree that the event comes from, or "" if that is the conversation's own checkout."""
    cwd = os.path.realpath(session.event.cwd)
    around = [root for root in Checkouts(session.root).linked_roots() if is_within(cwd, root)]
    worktree = max(around, key=len, default=session.root)
    return "" if worktree == session.root else worktree


def _tidy(slots: Document) -> Document:
    now = time.time()
    slots["waiting"] = [[call, since] for call, since in slots.get("waiting", []) if now - since < LONGEST_WAIT]
    slots["running"] = {agent: since for agent, since in slots.get("running", {}).items() if now - since < LONGEST_RUN}
    slots["stopped"] = slots.get("stopped", [])[-100:]
    return slots


def _admitted_kinds(session: Session) -> list[str]:
    """The kinds of subagent that the user's pin admits. Empty if any kind may be launched."""
    kinds: list[str] = []
    for label in session.boundary.pins.users_labels:
        if label.startswith("!"):
            continue
        scope = session.policy.scopes.get(label)
        if scope is None or not scope.agents:
            return []
        kinds += scope.agents
    return kinds


def admit_launch(session: Session, launch: Launch, verdict: Verdict) -> None:
    """Add objections to the verdict. Unless it then denies, the launch takes a slot."""
    mode, most = DECISIONS.index(session.policy.mode), session.policy.max_parallel
    kinds = _admitted_kinds(session)
    if not launch.is_counted:
        if most is not None or kinds:
            problem = f"{session.event.tool} starts subagents past the policy's limits on them"
            verdict.add_objection(
                f"{problem}; launch them one by one with the {session.adapter.SUBAGENT_TOOL} tool", mode
            )
        return
    if kinds and launch.subagent_kind not in kinds:
        problem = f"the pinned scope admits only these subagents: {', '.join(kinds)}"
        verdict.add_objection(f"{problem}; {launch.subagent_kind} is not one", mode)
    if most is None or verdict.decision == DENY:
        return
    with store.Changing(session.file("slots")) as slots:
        if len(_tidy(slots)["waiting"]) + len(slots["running"]) >= most:
            problem = f"the policy allows {most} subagent(s) at a time (max_parallel)"
            verdict.add_objection(f"{problem}; wait for one to finish", mode)
        if verdict.decision != DENY:
            slots["waiting"].append([session.event.call_id, time.time()])


def _start(slots: Document, agent: str) -> None:
    if agent not in _tidy(slots)["running"]:
        slots["running"][agent] = time.time()
        del slots["waiting"][:1]


def note_start(session: Session) -> None:
    if os.path.exists(session.file("slots")):
        with store.Changing(session.file("slots")) as slots:
            _start(slots, session.event.subagent)


def note_stop(session: Session) -> None:
    agent = session.event.subagent
    if os.path.exists(session.file("slots")):
        with store.Changing(session.file("slots")) as slots:
            if agent not in _tidy(slots)["stopped"] and not slots["running"]:
                del slots["waiting"][:1]  # its start was never reported
            slots["running"].pop(agent, None)
            slots["stopped"].append(agent)


def note_launch_result(session: Session, launch: Launch) -> None:
    if os.path.exists(session.file("slots")):
        with store.Changing(session.file("slots")) as slots:
            if not launch.is_still_running:
                waiting = _tidy(slots)["waiting"]
                slots["waiting"] = [[call, since] for call, since in waiting if call != session.event.call_id]
                slots["running"].pop(launch.subagent, None)
            elif launch.subagent not in _tidy(slots)["stopped"]:
                _start(slots, launch.subagent)


def free_all(session: Session) -> None:
    if os.path.exists(session.file("slots")):
        with store.Changing(session.file("slots")) as slots:
            slots.clear()
