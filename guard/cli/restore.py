"""`writeguard restore`."""

import os
import sys
from collections.abc import Iterator

import click

from guard.audit.records import record_change
from guard.changes import planning
from guard.changes.comparing import unified_diff
from guard.changes.looking import Look
from guard.changes.planning import Choice, Plan, Undo
from guard.changes.replaced import Replaced
from guard.changes.restoring import carry_out
from guard.cli.common import command, likely_root, show, warn_of
from guard.common.errors import GuardError
from guard.common.text import counted, printable
from parsers.model.disk import is_within


@command("writeguard restore --diff\nwriteguard restore --yes\nwriteguard restore docs/guide.md --dismiss")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--session", default="", metavar="ID", help="Only what this conversation changed; its id, or the start.")
@click.option("--dismiss", is_flag=True, help="Accept the changes: leave the files, and forget the reports.")
@click.option("--diff", "shows_diff", is_flag=True, help="Show each change. Restores nothing without --yes.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only list the files.")
def restore(paths: tuple[str, ...], session: str, dismiss: bool, shows_diff: bool, yes: bool, dry_run: bool) -> None:
    """Put the files that the diff check reported back as they were. What that replaces is kept.

    A change that is not attributed to an agent, or was edited since, is restored only if it is named as a PATH.
    Exits 1 if anything is left undone.
    """
    root = likely_root()
    choice = Choice(frozenset(_place(root, path) for path in paths), session)
    with Look(root) as look:
        listed = _chosen(planning.make_plans(look, choice))
        lines = [line for undo in listed for line in _described(look, undo, dismiss, shows_diff)]
    _check_all_found(root, choice, listed)
    show(map(printable, lines))  # outside the lock, since a pager may hold it up
    if not listed:
        click.echo("Nothing to restore.")
    elif dry_run or (shows_diff and not yes):
        return
    elif dismiss:
        _dismiss(root, choice, listed, look.began)
    else:
        _restore(root, choice, listed, asks=not yes)


def _described(look: Look, undo: Undo, dismiss: bool, shows_diff: bool) -> Iterator[str]:
    name = _shown(look.root, undo.entry.place)
    yield f"  {name}  {'will be kept as it is' if dismiss else undo.outcome()}"
    if shows_diff:
        yield from map(str.expandtabs, unified_diff(undo, look.surveys[undo.entry.top], name))


def _place(root: str, path: str) -> str:
    """From the working folder; or from the root, as a report spells it, if only that names something."""
    here, from_root = os.path.abspath(path), os.path.normpath(os.path.join(root, path))
    place = from_root if os.path.lexists(from_root) and not os.path.lexists(here) else here
    # A link within the project is not followed, since it may be the very change.
    if is_within(place, root):
        return place
    return os.path.join(os.path.realpath(os.path.dirname(place)), os.path.basename(place))


def _shown(root: str, place: str) -> str:
    return place.removeprefix(f"{root}/")


def _chosen(plans: list[Plan]) -> list[Undo]:
    return [undo for plan in plans for undo in plan.chosen]


def _check_all_found(root: str, choice: Choice, listed: list[Undo]) -> None:
    found = {place for undo in listed for place in planning.place_and_folders(undo.entry.place)}
    if missing := sorted(_shown(root, place) for place in choice.places - found):
        by = f" by the conversation {choice.session}" if choice.session else ""
        raise GuardError(f"no change{by} is open for {', '.join(missing)}; `writeguard restore --dry-run` lists them")


def _dismiss(root: str, choice: Choice, listed: list[Undo], listed_at: int) -> None:
    with Look(root) as look:
        for undo in listed:
            look.history.dismiss(undo.entry.top, undo.entry.path, choice.session, listed_at)
    places = [undo.entry.place for undo in listed]
    warn_of(record_change(root, "restore", "the user dismissed the report", targets=places, dismissed=True))
    click.echo(f"Dismissed {counted(len(listed), 'change')}.")


def _restore(root: str, choice: Choice, listed: list[Undo], asks: bool) -> None:
    agreed = {undo.entry.place: undo.current.signature for undo in listed if not undo.obstacle}
    if asks and agreed:
        click.confirm(f"Restore {counted(len(agreed), 'file')}?", abort=True)
    replaced = Replaced(root)
    with Look(root) as look:
        plans = planning.make_plans(look, choice, agreed)
        carry_out(look, plans, replaced)
    undos = _chosen(plans)
    restored = [undo.entry.place for undo in undos if not undo.obstacle]
    for undo in undos:
        if undo.obstacle and undo.entry.place in agreed:
            click.echo(printable(f"{_shown(root, undo.entry.place)} was not restored: {undo.obstacle}"), err=True)
    kept = f" What was replaced is kept in {printable(replaced.folder)}" if replaced.folder else ""
    if restored:
        reason = f"the replaced files are in {replaced.folder}" if replaced.folder else "no file was replaced"
        warn_of(record_change(root, "restore", reason, targets=restored))
    left = [undo for undo in undos if undo.obstacle]
    leaving = f", and left {len(left):,}" if left else ""
    click.echo(f"Restored {counted(len(restored), 'file')}{leaving}.{kept}")
    if not all(undo.is_users_own for undo in left):
        sys.exit(1)
