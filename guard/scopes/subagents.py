"""The limit on subagents that run at once.

The client does not say which launch a starting subagent belongs to. So a launch holds a `waiting` slot, and each
start turns the oldest of those into a `running` one.
"""

from __future__ import annotations

import os
import time

from guard.judging.verdict import DECISIONS, DENY, Verdict
from guard.session import Session
from guard.state import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

# Seconds after which a slot is taken to have leaked.
LONGEST_WAIT = 120
LONGEST_RUN = 3600


def _tidy(slots: Document) -> Document:
    now = time.time()
    slots["waiting"] = [slot for slot in slots.get("waiting", []) if now - slot[1] < LONGEST_WAIT]
    slots["running"] = {agent: since for agent, since in slots.get("running", {}).items() if now - since < LONGEST_RUN}
    slots["stopped"] = slots.get("stopped", [])[-100:]
    return slots


def _admitted_kinds(session: Session) -> list[str]:
    """Empty if any kind may be launched."""
    kinds: list[str] = []
    for label in session.boundary.pinned or ():
        scope = session.policy.scopes.get(label)
        if scope is None or not scope.agents:
            return []
        kinds += scope.agents
    return kinds


def admit_launch(session: Session) -> Verdict:
    event, policy, verdict = session.event, session.policy, Verdict()
    mode, most = DECISIONS.index(policy.mode), policy.max_parallel
    kinds = _admitted_kinds(session)
    kind = (event.arguments.get("subagent_type") if isinstance(event.arguments, dict) else None) or "general-purpose"
    if event.tool == "Workflow":
        if most is not None or kinds:
            verdict.add_objection(
                "Workflow starts subagents past the policy's limits on them; launch them with the Agent tool", mode
            )
    elif kinds and kind not in kinds:
        verdict.add_objection(
            f"the pinned scope admits only these subagents: {', '.join(kinds)}; {kind} is not one", mode
        )
    if most is not None and event.tool != "Workflow" and verdict.decision != DENY:
        with store.Changing(session.file("slots")) as slots:
            if len(_tidy(slots)["waiting"]) + len(slots["running"]) >= most:
                verdict.add_objection(
                    f"the policy allows {most} subagent(s) at a time (max_parallel); wait for one to finish", mode
                )
            if verdict.decision != DENY:
                slots["waiting"].append([event.payload.get("tool_use_id"), time.time()])
    return verdict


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


def note_launch_result(session: Session) -> None:
    payload = session.event.payload
    response = payload["tool_response"] if isinstance(payload.get("tool_response"), dict) else {}
    agent = str(response.get("agentId", ""))
    if os.path.exists(session.file("slots")):
        with store.Changing(session.file("slots")) as slots:
            if response.get("status") != "async_launched":
                slots["waiting"] = [slot for slot in _tidy(slots)["waiting"] if slot[0] != payload.get("tool_use_id")]
                slots["running"].pop(agent, None)
            elif agent not in _tidy(slots)["stopped"]:
                _start(slots, agent)


def free_all(session: Session) -> None:
    if os.path.exists(session.file("slots")):
        with store.Changing(session.file("slots")) as slots:
            slots.clear()
