"""`writeguard-shell`, which a client runs each shell command through, with the script as its one argument."""

from __future__ import annotations

import os
import sys

from guard.clients import FENCE_VARIABLE, registry
from guard.clients.adapter import Adapter
from guard.common import GuardError
from guard.fence import processes, tickets
from guard.fence.job import Origin
from guard.fence.launch import give_up, run_fenced
from guard.policy.model import Policy, find_root, load_policy, policy_of_visit, remembered_root


def run_client_command(arguments: list[str]) -> int:
    adapter = registry.adapter_named((registry.prefixing_client() or registry.DEFAULT).name)
    if len(arguments) != 1:
        advice = "to fence a command yourself, use `writeguard run --`"
        print(f"writeguard-shell is started by {adapter.client.title}; {advice}", file=sys.stderr, flush=True)
        return processes.FAILED
    try:
        return _run_script(adapter, arguments[0])
    except (GuardError, OSError) as error:
        return give_up(error)


def _run_script(adapter: Adapter, text: str) -> int:
    script = adapter.read_script(text)
    # Hooks and MCP servers come through here too. Only one that shows both their signs is left unfenced.
    if not script.own_files and registry.launch_folder_in_environment():
        return processes.become(script.argv)
    session, cwd = registry.session_in_environment(), os.getcwd()
    ticket = tickets.take(session, script.command, cwd)
    root = remembered_root(session)
    is_for_user = os.environ.get(FENCE_VARIABLE) == "user"
    # A ticket shows that the hook counts on the fence, whatever a sandbox lets this process see of the settings.
    if not ticket.command and (root or is_for_user) and registry.is_uninstalled(adapter, root or cwd):
        return processes.become(script.argv)
    if root is None and (is_for_user or ticket.launch_folder):
        policy = policy_of_visit(ticket.launch_folder or cwd, cwd)
    else:
        policy = load_policy(root or find_root(cwd))
    if policy.is_open and not (ticket.needs_exact or _has_projects_below(policy)):
        return processes.become(script.argv)
    for path in script.own_files:  # a coarser fence can open only what exists
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600))
    origin = Origin(session, adapter.name, script.own_files, script.command, ticket=ticket)
    return run_fenced(script.argv, origin, policy)


def _has_projects_below(policy: Policy) -> bool:
    """A client that is started far from any policy is not fenced, so that it keeps sudo and containers."""
    from guard.policy.repositories import Repositories

    return bool(Repositories(has_baseline=bool(policy.baselines)).roots_below(policy.root))
