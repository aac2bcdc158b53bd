"""Where a client runs several of our entries, only one answers.

The project's personal entry ranks first, then the team's, then the user's or the organisation's, and a standby (the
plugin's, a launch's, or another client's) last. An entry yields only to one that is still in the settings and has been
seen to run in this conversation, since a client may skip a settings file without a word.
"""

from __future__ import annotations

from guard.clients.event import PROMPT, START
from guard.common.environment import variable
from guard.conversation.session import Session
from guard.state import store

PROJECT, SHARED, USER, STANDBY = "project", "shared", "user", "standby"
WORKTREES = "worktrees"  # ranks as the user's, but answers only in a repository that has the hook installed
_RANKS = (PROJECT, SHARED, USER, STANDBY)


def rank_of(arguments: list[str]) -> str:
    """The rank of an entry that is no standby."""
    if "--if-installed" in arguments:
        return WORKTREES
    if "--shared" in arguments:
        return SHARED
    return USER if "--user" in arguments else PROJECT


def is_answered_by_another(session: Session, rank: str) -> bool:
    if rank == WORKTREES:
        return not _is_installed_here(session) or is_answered_by_another(session, USER)
    if not session.event.session:
        return False
    if session.event.kind in (START, PROMPT):
        _note_running(session, rank)
    better = _RANKS[: _RANKS.index(rank)]
    return any(_has_run(session, other, rank) and _covers(session, other) for other in better)


def _is_installed_here(session: Session) -> bool:
    from guard.clients import entries

    return entries.is_in_repository(session.adapter, session.root)


def _note_running(session: Session, rank: str) -> None:
    if session.root:  # a project without a policy leaves no state
        run = {"process": variable(session.adapter.PROCESS_VARIABLE), "folder": _start_folder(session)}
        try:
            store.write(session.file(f"entry-{rank}"), run)
        except OSError:
            pass  # the other entry then answers too


def _start_folder(session: Session) -> str:
    """At a start or a prompt, a client that does not name its launch folder is still in it."""
    return session.event.launch_folder or session.event.cwd


def _has_run(session: Session, rank: str, own_rank: str) -> bool:
    """A conversation can be resumed in another folder, where the client loads other settings."""
    if session.event.kind == START:
        return True  # the entries run side by side, so only the settings can tell
    seen = store.read_or_forget(session.file(f"entry-{rank}"))
    if seen.get("process") != variable(session.adapter.PROCESS_VARIABLE):
        return False
    own = store.read_or_forget(session.file(f"entry-{own_rank}"))
    return rank == USER or own.get("folder", seen.get("folder")) == seen.get("folder")


def _is_shared(entry: dict[str, object]) -> bool:
    return "--shared" in f"{entry.get('command')} {entry.get('args')}"


def _covers(session: Session, rank: str) -> bool:
    from guard.clients import entries

    adapter, event = session.adapter, session.event
    if rank == USER:
        paths = [entries.settings_path(adapter, entries.USER, ""), *entries.managed_paths(adapter)]
    elif event.kind == START or event.launch_folder:
        paths = entries.project_paths(adapter, _start_folder(session))
    else:
        seen = store.read_or_forget(session.file(f"entry-{rank}"))
        paths = entries.project_paths(adapter, str(seen.get("folder", session.root)))
    names = [name for name, kind in adapter.EVENTS.items() if kind == event.kind]
    if event.payload.get("hook_event_name") in names:
        names = [event.payload["hook_event_name"]]
    for path in paths:
        settings = entries.settings_at(adapter, path)
        pairs = [pair for name in names for pair in entries.our_entries(settings, name)]
        groups = [group for group, entry in pairs if _is_shared(entry) == (rank == SHARED)]
        if any(not event.tool or entries.matches(group, event.tool) for group in groups):
            return not entries.has_worktree_entry(settings) or entries.is_in_repository(adapter, session.root)
    return False
