"""`writeguard restore`."""

import click

from guard.audit.records import record_change
from guard.changes import reports
from guard.changes.plan import Agreed, Plan
from guard.changes.planner import plan_restore
from guard.changes.scan import Scan
from guard.changes.selection import Request
from guard.cli.agents_shell import refuse_in_agents_shell
from guard.cli.common import command, likely_root, show, warn_of
from guard.cli.take_back import Words, described, not_found, place_of, shown, take_back
from guard.common import GuardError
from guard.common.text import counted, printable


@command("writeguard restore --diff\nwriteguard restore --yes\nwriteguard restore docs/guide.md --dismiss")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--session", default="", metavar="ID", help="Only what this conversation changed; its id, or the start.")
@click.option("--dismiss", is_flag=True, help="Accept the changes: leave the files, and forget the reports.")
@click.option("--diff", "shows_diff", is_flag=True, help="Show each change. Restores nothing without --yes.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only list the files.")
def restore(paths: tuple[str, ...], session: str, dismiss: bool, shows_diff: bool, yes: bool, dry_run: bool) -> None:
    """Take back the changes that were reported as out of scope. What that replaces is kept.

    A change that is not attributed to an agent, or was edited since, is restored only if it is named as a PATH.
    Exits 1 if anything is left undone.
    """
    refuse_in_agents_shell()
    root = likely_root()
    request = Request(frozenset(place_of(root, path) for path in paths), session)

    def make_plan(scan: Scan, agreed: Agreed | None) -> Plan:
        return plan_restore(scan, request, agreed)

    with Scan(root) as scan:
        scan.catch_up()
        plan = make_plan(scan, None)
        lines = list(described(root, plan, shows_diff))
    if missing := not_found(root, request.places, plan):
        by = f" by the conversation {session}" if session else ""
        raise GuardError(f"no change{by} is open for {missing}; `writeguard restore --dry-run` lists them")
    if dismiss:
        lines = [f"  {shown(root, place)}  will be kept as it is" for place in plan.selection.chosen]
    show(map(printable, lines))  # outside the lock, since a pager may hold it up
    if not lines:
        click.echo("Nothing to restore.")
    elif dry_run or (shows_diff and not yes):
        return
    elif dismiss:
        _dismiss(root, plan.selection.chosen, session, scan.began)
    else:
        take_back(root, plan, make_plan, Words("restore", "Restore", "Restored", "file"), asks=not yes)


def _dismiss(root: str, places: list[str], session: str, listed_at: int) -> None:
    """A change that has come since the listing stays open."""
    with Scan(root) as scan:
        histories = reports.open_reports(scan.journal, session)
        for change in (change for place in places for change in histories.get(place, [])):
            if change.seen <= listed_at:
                change.close_report()
    warn_of(record_change(root, "restore", "the user dismissed the report", targets=places, dismissed=True))
    click.echo(f"Dismissed {counted(len(places), 'change')}.")
