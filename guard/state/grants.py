"""The user's narrow, expiring exceptions."""

from __future__ import annotations

import time

from guard.state import store
from guard.state.places import project_file

KEPT_AFTER_EXPIRY = 86400  # so that the diff check still knows what was granted during a turn


class Grant:
    """The pattern is anchored at the project's root, or at `/` if it is for a place outside."""

    def __init__(self, pattern: str, is_outside: bool, expires: float) -> None:
        self.pattern = pattern
        self.is_outside = is_outside
        self.expires = expires

    @property
    def lines(self) -> list[str]:
        """`docs/.` is the folder without its contents."""
        folder = self.pattern.removesuffix(".")
        return [folder, f"!{folder}*"] if self.pattern.endswith("/.") else [self.pattern]


def grants_of(root: str, alive_at: float | None = None) -> list[Grant]:
    stored = store.read_or_forget(project_file(root, "grants")).get("grants", [])
    grants = (Grant(entry["pattern"], entry["outside"], entry["expires"]) for entry in stored)
    return [grant for grant in grants if grant.expires > (time.time() if alive_at is None else alive_at)]


def add_grant(root: str, grant: Grant) -> None:
    with store.Changing(project_file(root, "grants")) as document:
        oldest = time.time() - KEPT_AFTER_EXPIRY
        kept = [e for e in document.get("grants", []) if e["pattern"] != grant.pattern and e["expires"] > oldest]
        document["grants"] = [*kept, {"pattern": grant.pattern, "outside": grant.is_outside, "expires": grant.expires}]


def revoke_grants(root: str, patterns: list[str]) -> list[str]:
    """All of them, if no pattern is given. Returns those that were ended."""
    with store.Changing(project_file(root, "grants")) as document:
        now = time.time()
        ended = [
            e for e in document.get("grants", []) if e["expires"] > now and (not patterns or e["pattern"] in patterns)
        ]
        for entry in ended:
            entry["expires"] = now
        return [entry["pattern"] for entry in ended]
