"""What `undo` and `restore` share: show a plan, ask, carry it out, and say how that went."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import click

from guard.audit.records import record_change
from guard.changes import states
from guard.changes.apply import carry_out
from guard.changes.notices import note_undone
from guard.changes.plan import Agreed, Plan, Step
from guard.changes.refs import HEAD, RefChange
from guard.changes.replaced import Replaced
from guard.changes.scan import Scan
from guard.changes.states import ABSENT
from guard.changes.text_diff import unified_diff
from guard.cli.common import warn_of
from guard.common.text import counted, printable
from parsers.machine import is_within

MakePlan = Callable[[Scan, Agreed | None], Plan | None]


@dataclass(frozen=True)
class Words:
    command: str
    question: str
    done: str
    noun: str


def place_of(root: str, path: str) -> str:
    """From the working folder; or from the root, as a report spells it, if only that names something."""
    here, from_root = os.path.abspath(path), os.path.normpath(os.path.join(root, path))
    place = from_root if os.path.lexists(from_root) and not os.path.lexists(here) else here
    # A link within the project is not followed, since it may be the very change.
    if is_within(place, root):
        return place
    return os.path.join(os.path.realpath(os.path.dirname(place)), os.path.basename(place))


def shown(root: str, place: str) -> str:
    return place.removeprefix(f"{root}/")


def not_found(root: str, places: frozenset[str], plan: Plan | None) -> str:
    """The named paths of which the plan has nothing."""
    listed = plan.listed if plan else []
    found = {
        place for step in listed for place in (*states.database_files(step.place), *states.folders_above(step.place))
    }
    return ", ".join(sorted(shown(root, place) for place in places - found))


def described(root: str, plan: Plan, shows_diff: bool) -> Iterator[str]:
    steps = plan.listed

    for step in steps:
        name = shown(root, step.place)
        yield f"  {name}  {_outcome(root, step)}"
        if shows_diff:
            yield from map(str.expandtabs, unified_diff(root, step, name))
    for ref in plan.refs:
        yield f"  {ref.change.title}  will be put back, at {ref.change.commit[:10]}"
    yield from map(_old_tip, plan.moved)


def _outcome(root: str, step: Step) -> str:
    if step.obstacle:
        return f"left alone: {step.obstacle}"
    if step.origin and step.is_renamed_back:
        return f"will be renamed back to {shown(root, step.origin.place)}"
    if step.renamed_from:
        return f"will come back from {shown(root, step.renamed_from.place)}"
    if step.is_back:
        return "will be unstaged"
    return "will be removed" if step.original.version == ABSENT else "will be put back"


def _old_tip(ref: RefChange) -> str:
    if ref.name == HEAD:
        was = f"on {ref.before.split('/', 2)[-1]}" if ref.before else "on no branch"
        return f"The checkout was {was} before. It stays where it is, and files come back as uncommitted changes."
    return f"{ref.title[0].upper()}{ref.title[1:]} was at {ref.commit} before. It stays where it is."


def take_back(root: str, listed: Plan, make_plan: MakePlan, words: Words, asks: bool) -> None:
    """Plan again under the lock, since the user may take a while to answer. Exits 1 if anything is left."""
    agreed = {step.place: step.current.signature for step in listed.going}
    count = sum(not step.obstacle for step in listed.listed) + len(listed.refs)
    if asks and count:
        click.confirm(f"{words.question} {counted(count, words.noun)}?", abort=True)
    replaced = Replaced(root)
    with Scan(root) as scan:
        scan.catch_up()
        plan = make_plan(scan, agreed) or Plan(listed.selection, {})
        steps = plan.listed
        entry = carry_out(scan, plan, replaced, f"writeguard {words.command}")
    failures = [(shown(root, step.place), step.obstacle) for step in plan.steps.values() if step.place in agreed]
    failures += [(ref.change.title, ref.obstacle) for ref in plan.refs]
    for name, obstacle in failures:
        if obstacle:
            click.echo(printable(f"{name} was not taken back: {obstacle}"), err=True)
    done, refs = [step for step in steps if not step.obstacle], [ref for ref in plan.refs if not ref.obstacle]
    _record(root, plan, done, [ref.change.title for ref in refs], replaced, words)
    left = [step for step in steps if step.obstacle]
    leaving = f", and left {len(left):,}" if left else ""
    click.echo(f"{words.done} {counted(len(done) + len(refs), words.noun)}{leaving}.")
    if replaced.folder:
        click.echo(f"What was replaced is kept in {printable(replaced.folder)}")
    if entry.changes:
        click.echo(f"To take this back: writeguard undo --call {entry.id}")
    if not all(step.is_users_own for step in left) or len(refs) < len(plan.refs):
        sys.exit(1)


def _record(root: str, plan: Plan, done: list[Step], refs: list[str], replaced: Replaced, words: Words) -> None:
    """Write the log, and leave word for each conversation whose work was taken back."""
    if not (done or refs):
        return
    sessions = sorted({entry.call.session for entry in plan.selection.entries} - {""})
    names: dict[str, list[str]] = {session: list(refs) for session in sessions}
    for step in done:
        for session in step.run[-1].sessions:
            names.setdefault(session, []).append(shown(root, step.place))
    for session, undone in names.items():
        note_undone(session, undone)
    reason = f"the replaced files are in {replaced.folder}" if replaced.folder else "no file was replaced"
    reason = "; ".join([reason, *(f"{title} was put back" for title in refs)])
    only = sessions[0] if len(sessions) == 1 else None
    warn_of(record_change(root, words.command, reason, targets=[step.place for step in done], session=only))
