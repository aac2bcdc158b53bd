"""`writeguard undo`."""

import time
from collections.abc import Iterator
from dataclasses import replace

import click

from guard.audit.masking import loggable
from guard.changes.intake import close_interrupted_calls
from guard.changes.journal import AGENT, IN_DOUBT, NO_CALL, PENDING, UNDO, Change, Entry, Journal, action_of
from guard.changes.notices import cut_short_text
from guard.changes.plan import Agreed, Plan
from guard.changes.planner import plan_undo
from guard.changes.refs import HEAD
from guard.changes.scan import Scan
from guard.changes.selection import Request, call_named, turns_in
from guard.changes.states import folders_above
from guard.cli.agents_shell import refuse_in_agents_shell
from guard.cli.common import command, likely_root, show
from guard.cli.take_back import Words, described, not_found, place_of, shown, take_back
from guard.common import GuardError
from guard.common.text import printable

MOST_TURNS = 10
MOST_FILES = 12  # of one call, unless that call is asked for


@command("writeguard undo\nwriteguard undo --list\nwriteguard undo .env --diff\nwriteguard undo --call 3fa9c2d1")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--call", default="", metavar="ID", help="Only this call, or this undo; --list shows the ids.")
@click.option("--session", default="", metavar="ID", help="Only this conversation's work; its id, or the start.")
@click.option("--list", "lists", is_flag=True, help="Show the recent turns, each call and its files.")
@click.option("--diff", "shows_diff", is_flag=True, help="Show each change. Undoes nothing without --yes.")
@click.option("--dry-run", is_flag=True, help="Only list the files.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def undo(
    paths: tuple[str, ...], call: str, session: str, lists: bool, shows_diff: bool, dry_run: bool, yes: bool
) -> None:
    """Take back the agent's latest turn, or the latest change of each PATH. What that replaces is kept.

    Run it again to go further back. A file that was edited since is taken back only if it is named as a PATH.
    Exits 1 if anything is left undone.
    """
    refuse_in_agents_shell()
    root = likely_root()
    request = Request(frozenset(place_of(root, path) for path in paths), session, call)
    close_interrupted_calls(root)
    if lists:
        _show_journal(root, request)
        return
    request = replace(request, until=time.time_ns())  # even if the agent begins another turn meanwhile
    only_shows = dry_run or (shows_diff and not yes)
    plan = _show_plan(root, request, shows_diff)
    for entry in _unsure_calls(plan) if plan else []:
        if yes or only_shows:
            click.echo(f"If `{_label(entry)}` did that, take it back with: writeguard undo --call {entry.id}")
        elif click.confirm(f"Did `{_label(entry)}` make the changes that cannot be attributed?"):
            _attribute(root, entry)
            plan = _show_plan(root, request, shows_diff)
    if plan is None or only_shows:
        return

    def make_plan(scan: Scan, agreed: Agreed | None) -> Plan | None:
        return plan_undo(scan, request, agreed)

    take_back(root, plan, make_plan, Words("undo", "Undo", "Undid", "change"), asks=not yes)


def _show_plan(root: str, request: Request, shows_diff: bool) -> Plan | None:
    with Scan(root) as scan:
        scan.catch_up()
        plan = plan_undo(scan, request)
        lines = [_heading(plan.selection.entries), *described(root, plan, shows_diff)] if plan else ["Nothing to undo."]
        lines += _damage(scan.journal)
    if missing := not_found(root, request.places, plan):
        raise GuardError(f"the journal has no change to take back for {missing}; `writeguard undo --list` shows it")
    show(map(printable, lines))
    if plan is None:
        _note_cap(root)
    return plan


def _show_journal(root: str, request: Request) -> None:
    with Scan(root) as scan:
        scan.catch_up()
        lines = list(_listing(root, scan.journal, request)) or ["The journal is empty."]
        lines += _damage(scan.journal)
    show(map(printable, lines))
    _note_cap(root)


def _damage(journal: Journal) -> list[str]:
    return [f"Note: {path} is damaged, so that call cannot be undone." for path in journal.damaged_entries()]


def _note_cap(root: str) -> None:
    if note := cut_short_text(root):
        click.echo(f"Note: {note}")


def _unsure_calls(plan: Plan) -> list[Entry]:
    """Outside the fence, a call that was interrupted or ran beside another leaves its changes in doubt."""
    unsure = {step.run[-1] for step in plan.listed if step.obstacle and step.run[-1].author in (IN_DOUBT, PENDING)}
    return [entry for entry in plan.selection.entries if not unsure.isdisjoint(entry.changes)]


def _attribute(root: str, listed: Entry) -> None:
    """The user says that the call made the changes which were listed."""
    seen = {(change.place, change.seen) for change in listed.changes}
    with Scan(root) as scan:
        for change in scan.journal.entry_for(listed.call).changes:
            if change.author in (IN_DOUBT, PENDING) and (change.place, change.seen) in seen:
                change.author = AGENT


def _label(entry: Entry) -> str:
    return printable(" ".join(loggable(entry.call.label)[0].split()), 100)


def _heading(entries: list[Entry]) -> str:
    call = entries[-1].call
    moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(call.turn / 10**9))
    if entries[-1].is_undo:
        return f"{moment}  by you"
    return f"{moment}  conversation {call.session[:8]}" if call.session else f"{moment}  outside a conversation"


def _listing(root: str, journal: Journal, request: Request) -> Iterator[str]:
    entries = [entry for entry in journal.entries() if entry.call.session.startswith(request.session)]
    entries = [call_named(entries, request.call)] if request.call else entries
    lines = {entry: list(_lines_of(root, entry, request)) for entry in entries}
    for turn in sorted(turns_in(filter(lines.get, entries)), key=lambda turn: -turn[-1].call.started)[:MOST_TURNS]:
        yield _heading(turn)
        for entry in turn:
            yield f"  {entry.id}  {_label(entry)}"
            most = len(lines[entry]) if request.call or request.places else MOST_FILES
            yield from (f"      {line}" for line in lines[entry][:most])
            if len(lines[entry]) > most:
                yield f"      and {len(lines[entry]) - most:,} more"


def _lines_of(root: str, entry: Entry, request: Request) -> Iterator[str]:
    changes = [change for change in entry.changes if change.author != NO_CALL and not change.is_in_stash]
    above = {folder for change in changes for folder in folders_above(change.place)}
    for change in sorted(changes, key=lambda change: change.place):
        is_hidden = change.is_of_folder and change.place in above
        is_unchanged = change.before.stored() == change.after.stored()
        if request.includes(change.place) and not (is_hidden or is_unchanged):
            yield f"{shown(root, change.place)}  {_action(root, change)}"
    for ref in [] if request.places else entry.refs:
        if ref.name != HEAD and ref.before is not None:
            action = ("deleted (undone)" if ref.undone_by else "deleted") if ref.is_deletion else "moved"
            yield f"{ref.title}  {action}; it was at {ref.commit[:10]}"


def _action(root: str, change: Change) -> str:
    is_moved = change.moved_from.startswith("/")
    action = f"moved from {shown(root, change.moved_from)}" if is_moved else action_of(change.before, change.after)
    if change.undone_by:
        return f"{action} (undone)"
    return action if change.author in (AGENT, UNDO) else f"{action} (perhaps not by this call)"
