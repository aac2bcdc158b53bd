"""The project that a conversation belongs to."""

from __future__ import annotations

import os

from guard.policy import POLICY_FILE, NoPolicy, PolicyError
from guard.policy.model import Policy, current_launch, find_root, load_policy, open_policy
from guard.state import conversation_file, store


def remembered_root(session: str, launch_folder: str | None = None) -> str | None:
    root = _stored_root(session, launch_folder)
    return root if os.path.isdir(root) else None


def _stored_root(session: str, launch_folder: str | None) -> str:
    """A conversation that is resumed from another folder starts afresh."""
    if not session:
        return ""
    # Without the launch folder, a root that is lost would be looked for wherever the agent has gone since.
    read = store.read_or_forget if launch_folder else store.read
    known = read(conversation_file(session, "root"))
    return str(known.get("root", "")) if launch_folder in (None, known.get("launch")) else ""


def root_of_conversation(session: str, launch_folder: str, cwd: str) -> str:
    """Remembered from the first event, so that neither a `cd` nor a deleted policy changes which one rules."""
    stored = _stored_root(session, launch_folder)
    if launch := current_launch():
        root = launch.root
    elif os.path.isdir(stored):
        root = stored
    else:
        root = _found_anew(launch_folder or cwd, stored)
    if session and root != stored:
        try:
            remember_root(session, launch_folder, root)
        except OSError:
            pass  # it is found again next time
    return root


def remember_root(session: str, launch_folder: str, root: str) -> None:
    known = {"root": root, "launch": launch_folder, "has_file": os.path.lexists(f"{root}/{POLICY_FILE}")}
    store.write(conversation_file(session, "root"), known, durable=True)


def forget_root(session: str) -> None:
    try:
        os.unlink(conversation_file(session, "root"))
    except FileNotFoundError:
        pass


def policy_of_conversation(session: str, launch_folder: str, cwd: str) -> Policy:
    """Where the client was started outside any project, the project around `cwd` rules, or else an open policy."""
    try:
        root = root_of_conversation(session, launch_folder, cwd)
    except NoPolicy:
        return policy_of_visit(launch_folder or cwd, cwd)
    policy = load_policy(root)
    if policy.is_implied and session and store.read_or_forget(conversation_file(session, "root")).get("has_file"):
        raise PolicyError([f"{policy.path} has disappeared"])
    return policy


def policy_of_visit(launch_folder: str, cwd: str) -> Policy:
    """For a client that was started where no policy governs. `cwd` may be a folder that is still to be made."""
    while not os.path.isdir(cwd):
        cwd = os.path.dirname(cwd) or "/"
    try:
        policy = load_policy(find_root(cwd))
    except NoPolicy:
        return open_policy(launch_folder)
    policy.is_visited = True
    return policy


def _found_anew(start: str, lost_root: str) -> str:
    try:
        return find_root(start)
    except NoPolicy:
        if lost_root:
            raise PolicyError([f"this conversation's project, {lost_root}, has disappeared"]) from None
        raise
