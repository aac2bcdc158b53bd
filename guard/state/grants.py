"""The user's narrow, expiring exceptions: for the whole project, or for one conversation."""

from __future__ import annotations

import time

from guard.state import project_file, store

KEPT_AFTER_EXPIRY = 86400  # so that the diff check still knows what was granted during a turn
_FOR_PROJECT = "grants"
_FOR_CONVERSATIONS = "conversation-grants"  # apart, since an older release would open them to all


class Grant:
    """The pattern is anchored at the project's root, or at `/` if it is for a place outside."""

    def __init__(self, pattern: str, is_outside: bool, expires: float, conversation: str = "") -> None:
        self.pattern = pattern
        self.is_outside = is_outside
        self.expires = expires
        self.conversation = conversation

    @property
    def lines(self) -> list[str]:
        """`docs/.` is the folder without its contents."""
        if not self.pattern.endswith("/."):
            return [self.pattern]
        folder = self.pattern.removesuffix(".")
        return [folder, f"!{folder}*"]


def grant_files(root: str) -> list[str]:
    return [project_file(root, _FOR_PROJECT), project_file(root, _FOR_CONVERSATIONS)]


def all_grants(root: str, alive_at: float | None = None) -> list[Grant]:
    moment = time.time() if alive_at is None else alive_at
    return [
        Grant(entry["pattern"], entry["outside"], entry["expires"], entry.get("conversation", ""))
        for path in grant_files(root)
        for entry in store.read_or_forget(path).get("grants", [])
        if entry["expires"] > moment
    ]


def grants_of(root: str, alive_at: float | None = None, conversation: str = "") -> list[Grant]:
    """The project's grants, and this conversation's."""
    return [grant for grant in all_grants(root, alive_at) if grant.conversation in ("", conversation)]


def add_grant(root: str, grant: Grant) -> None:
    new = {"pattern": grant.pattern, "outside": grant.is_outside, "expires": grant.expires}
    if grant.conversation:
        new["conversation"] = grant.conversation
    oldest = time.time() - KEPT_AFTER_EXPIRY
    with store.Changing(project_file(root, _FOR_CONVERSATIONS if grant.conversation else _FOR_PROJECT)) as document:
        kept = []
        for entry in document.get("grants", []):
            is_replaced = entry["pattern"] == grant.pattern and entry.get("conversation", "") == grant.conversation
            if entry["expires"] > oldest and not is_replaced:
                kept.append(entry)
        document["grants"] = [*kept, new]


def revoke_grants(root: str, patterns: list[str]) -> list[Grant]:
    """End the grants of these patterns, or all grants if none is given. Returns the ended grants."""
    now, ended = time.time(), []
    for path in grant_files(root):
        with store.Changing(path) as document:
            for entry in document.get("grants", []):
                if entry["expires"] > now and (not patterns or entry["pattern"] in patterns):
                    entry["expires"] = now
                    ended.append(Grant(entry["pattern"], entry["outside"], now, entry.get("conversation", "")))
    return ended
