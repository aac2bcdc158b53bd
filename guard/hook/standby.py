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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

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
    own = _note_run(session, rank) if session.event.kind in (START, PROMPT) else _noted_run(session, rank)
    return any(_covers(session, other, _paths_in_use(session, other, own)) for other in _RANKS[: _RANKS.index(rank)])


def _is_installed_here(session: Session) -> bool:
    from guard.clients import entries

    return entries.is_in_repository(session.adapter, session.root)


def _noted_run(session: Session, rank: str) -> Document:
    return store.read_or_forget(session.file(f"entry-{rank}"))


def _note_run(session: Session, rank: str) -> Document:
    """Record which run of the client calls this entry: a conversation can be resumed where other settings load."""
    event = session.event
    started = event.payload.get("timestamp") if event.kind == START else _noted_run(session, rank).get("started")
    run = {
        "process": variable(session.adapter.PROCESS_VARIABLE),
        "folder": event.launch_folder or event.cwd,  # at a start or a prompt, the client is still where it began
        "started": None if rank == STANDBY else started,  # another client's entry gets the time in another format
    }
    if session.root:  # a project without a policy leaves no state
        try:
            store.write(session.file(f"entry-{rank}"), run)
        except OSError:
            pass  # the other entry then answers too
    return run


def _paths_in_use(session: Session, rank: str, own: Document) -> list[str]:
    """The settings files that an entry of this rank can be running from. Empty unless it has been seen to run."""
    # At a start the entries run side by side, so only the settings can tell.
    seen = own if session.event.kind == START else _noted_run(session, rank)
    if seen.get("process") != variable(session.adapter.PROCESS_VARIABLE):
        return []
    if any(seen.get(key) != own[key] for key in ("folder", "started") if own.get(key)):
        return []
    from guard.clients import entries

    adapter = session.adapter
    if rank == USER:
        return [entries.settings_path(adapter, entries.USER, ""), *entries.managed_paths(adapter)]
    if own.get("started") and seen is not own:  # surely this run, which may have loaded them and then changed folder
        return list(entries.repository_paths(adapter, session.root))
    return entries.project_paths(adapter, session.event.launch_folder or seen.get("folder") or session.root)


def _covers(session: Session, rank: str, paths: list[str]) -> bool:
    """Whether one of these files has an entry of this rank for the event."""
    if not paths:
        return False
    from guard.clients import entries

    adapter, event = session.adapter, session.event
    names = [name for name, kind in adapter.EVENTS.items() if kind == event.kind]
    if event.payload.get("hook_event_name") in names:
        names = [event.payload["hook_event_name"]]
    for path in paths:
        settings = entries.settings_at(adapter, path)
        pairs = [pair for name in names for pair in entries.our_entries(settings, name)]
        groups = [group for group, entry in pairs if _is_shared(entry) == (rank == SHARED)]
        if any(not event.tool or entries.matches(group, event.tool) for group in groups):
            return not entries.has_worktree_entry(settings) or _is_installed_here(session)
    return False


def _is_shared(entry: Document) -> bool:
    return "--shared" in f"{entry.get('command')} {entry.get('args')}"
