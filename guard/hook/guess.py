"""The router's guess for one conversation, which warns and never blocks."""

from __future__ import annotations

import time

from guard.common.text import printable
from guard.conversation.session import Session
from guard.judging import Verdict
from guard.state import store

UNCONFIRMED_PROMPTS = 2
UNCONFIRMED_SECONDS = 1800


def current_guess(session: Session) -> str | None:
    guess = store.read_or_forget(session.file("guess"))
    age = time.time() - guess.get("confirmed", 0)
    is_fresh = guess.get("misses", 0) <= UNCONFIRMED_PROMPTS and age < UNCONFIRMED_SECONDS
    return guess.get("scope") if is_fresh else None


def update_guess(session: Session, leaders: list[str]) -> None:
    with store.Changing(session.file("guess")) as guess:
        if leaders:
            guess |= {"scope": leaders[0] if len(leaders) == 1 else None, "misses": 0, "confirmed": time.time()}
        else:
            guess["misses"] = guess.get("misses", 0) + 1


def check_against_guess(session: Session, verdict: Verdict) -> str:
    """Return a warning for a write into another scope than the guessed one. A write into that one confirms it.

    A guessed package warns of nothing: its name is often an ordinary word, and nobody declared it a boundary.
    """
    name, boundary = current_guess(session), session.boundary
    if name is None or name not in session.policy.scopes:
        return ""
    for finding in verdict.findings:
        inside = boundary.relative(finding.write.path) or ""
        if finding.write.is_folder:
            inside += "/"
        if finding.ruling.scope and not session.policy.scopes[name].allow.includes(inside):
            return (
                f"{printable(boundary.shown(finding.write.path))} belongs to the scope "
                f"{finding.ruling.scope}, while this "
                f"conversation seems to be about {name}. The write goes ahead; make sure that it is meant."
            )
    try:
        update_guess(session, [name])
    except OSError:
        pass  # the guess then expires a little sooner
    return ""
