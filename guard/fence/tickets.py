"""What the hook knows about a shell call, left for the launcher, which is given only the command's text."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence

from guard.state import conversation_file, file_name_for, store

_LONGEST_DIALOG = 600  # seconds


class Ticket:
    """`agent` names the subagent, if one makes the call.

    With `needs_exact`, the hook has left writes for the exact fence to judge, so no weaker one may run the command.
    `approved` are the paths that the user is asked about: a command that starts has had their yes.
    """

    def __init__(
        self,
        command: str = "",
        cwd: str = "",
        call: str = "",
        agent: str = "",
        needs_exact: bool = False,
        approved: Sequence[str] = (),
        launch_folder: str = "",
    ) -> None:
        self.command = command
        self.cwd = cwd
        self.call = call
        self.agent = agent
        self.needs_exact = needs_exact
        self.approved = list(approved)
        self.launch_folder = launch_folder  # where the client was started


def _folder(session: str) -> str:
    return conversation_file(session, "tickets")


def issue(session: str, ticket: Ticket) -> None:
    store.write(f"{_folder(session)}/{file_name_for(ticket.call)}", {"issued": time.time(), "ticket": vars(ticket)})


def withdraw(session: str, call: str) -> None:
    _remove(f"{_folder(session)}/{file_name_for(call)}")


def clear(session: str) -> None:
    """At a prompt, drop the tickets of calls that the user declined, of which no hook hears again.

    A subagent works on across a prompt, so its recent call may be yet to start.
    """
    for path in _paths(session):
        document = store.read_or_forget(path)
        if not (document and document["ticket"]["agent"] and time.time() - document["issued"] < _LONGEST_DIALOG):
            _remove(path)


def take(session: str, command: str, cwd: str) -> Ticket:
    """The ticket of the call that is starting, or a blank one.

    Another hook may have rewritten the command. The ticket most like it, or else the newest, then binds it, and
    opens nothing. The result's `command` is empty unless the ticket is surely this call's.
    """
    waiting = _waiting(session)
    matching = [(path, ticket) for path, ticket in waiting if ticket.command.strip() == command.strip()]
    if matching:
        path, ticket = next(((path, ticket) for path, ticket in matching if ticket.cwd == cwd), matching[0])
        _remove(path)
        return ticket
    if not waiting:
        return Ticket()
    alike = next((ticket for _, ticket in waiting if ticket.command in command or command in ticket.command), None)
    nearest, needs_exact = alike or waiting[0][1], any(ticket.needs_exact for _, ticket in waiting)
    return Ticket(command if alike else "", cwd, nearest.call, nearest.agent, needs_exact, (), nearest.launch_folder)


def _waiting(session: str) -> list[tuple[str, Ticket]]:
    """Each ticket with its file, the newest first."""
    documents = [(path, document) for path in _paths(session) if (document := store.read_or_forget(path))]
    documents.sort(key=lambda entry: entry[1]["issued"], reverse=True)
    return [(path, Ticket(**document["ticket"])) for path, document in documents]


def _paths(session: str) -> list[str]:
    try:
        return [entry.path for entry in os.scandir(_folder(session)) if not entry.name.endswith(".draft")]
    except OSError:
        return []


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass  # taken already, or the state is read-only in a client's sandbox
