"""`writeguard uninstall`."""

import click

from guard.cli.common import command, likely_root
from guard.cli.install import chosen_reach, where_options
from guard.clients import entries
from guard.clients.registry import adapter_named
from guard.common.text import printable
from guard.setup import hook_entries


@command("writeguard uninstall --user")
@where_options
def uninstall(agent: str, shared: bool, user: bool, fence: bool) -> None:
    """Undo `install`. With --fence, take away only the fence. The policy and the log stay."""
    adapter, reach, root = adapter_named(agent), chosen_reach(shared, user), likely_root()
    if path := hook_entries.uninstall(adapter, reach, root, fence):
        click.echo(f"Removed the {'fence' if fence else 'hook'} from {printable(str(path))}.")
    else:
        click.echo(f"The hook is not in {printable(entries.settings_path(adapter, reach, root))}.")
