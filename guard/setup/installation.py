"""Install and remove the hook."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.entries import LOCAL, MANAGED, SHARED, USER, launcher_in, settings_path
from guard.clients.registry import DEFAULT, installer_of
from guard.common import GuardError
from guard.common.checkouts import Checkouts, nearest_holding
from guard.policy import POLICY_FILE, NoPolicy
from guard.policy.model import find_root
from guard.setup import fence_choice, git_exclude, source, worktrees
from guard.setup.programs import hook_command, status_command
from guard.setup.settings import SettingsFile


@dataclass
class Installed:
    path: Path
    has_fence: bool = False
    is_teams: bool = False  # the file holds the team's entry, and was left as it is
    is_tracked: bool = False  # git tracks the file, which now names this machine's paths
    source: str = ""  # where a team's settings tell a colleague to get the program
    worktree_path: Path | None = None  # the user's settings, if they hold the entry for this project's worktrees
    worktree_obstacle: str = ""  # why that entry could not be written


def command_for(verb: str, adapter: Adapter, reach: str) -> str:
    """The `install` or `uninstall` command for this client and place."""
    agent = "" if adapter.name == DEFAULT.name else f" --agent {adapter.name}"
    return f"writeguard {verb}{agent}" + ("" if reach == LOCAL else f" --{reach}")


def project_at(folder: str) -> str:
    """The project's root, also where the policy is gone or the state is damaged."""
    try:
        return find_root(folder)
    except Exception:
        return nearest_holding(folder, POLICY_FILE) or nearest_holding(folder, ".git") or folder


def remedy_for_gaps(adapter: Adapter, root: str) -> str:
    """The command that guards every worktree and subfolder."""
    can_be_local = installer_of(adapter).TAKES_WORKTREE_ENTRY and Checkouts(root).top
    return command_for("install", adapter, LOCAL if can_be_local else USER)


def settings_file(adapter: Adapter, reach: str, root: str) -> SettingsFile:
    """A personal entry belongs in the main checkout, which outlives its worktrees."""
    if reach == MANAGED and not adapter.HAS_MANAGED_HOOKS:
        raise GuardError(f"--managed is not supported for {adapter.client.title}")
    folder = _main_if_guarded(root) if reach == LOCAL else root
    return SettingsFile(adapter, Path(settings_path(adapter, reach, folder)))


def _main_if_guarded(root: str) -> str:
    """Without a policy there, an entry in the main checkout would block every call."""
    checkouts = Checkouts(root)
    if checkouts.main == root or not worktrees.has_main_checkout(checkouts):
        return root
    try:
        return checkouts.main if find_root(checkouts.main) == checkouts.main else root
    except NoPolicy:
        return root


def install(
    adapter: Adapter,
    reach: str,
    root: str,
    with_fence: bool | None = None,
    *,
    with_status_line: bool = False,
    given_source: str = "",
) -> Installed:
    """Where `with_fence` is None, the fence stays as it is."""
    file = settings_file(adapter, reach, root)
    has_fence = bool(launcher_in(adapter, file.settings)) if with_fence is None else with_fence
    if has_fence:
        fence_choice.check_installable(adapter, root or os.getcwd())
    if with_status_line and not installer_of(adapter).HAS_STATUS_LINE:
        raise GuardError(f"--status-line is not supported for {adapter.client.title}")
    done = Installed(file.path, has_fence)
    if reach == MANAGED:
        _make_folder_for_all_users(file.path.parent)
    if reach == LOCAL and _belongs_to_team(adapter, file):
        done.is_teams = True
    else:
        hook = hook_command(adapter, reach, has_fence)
        if reach == SHARED:
            hook.source = done.source = given_source or source.source_in(file.text or "") or source.own_source()
        if with_status_line or installer_of(adapter).has_our_status_line(file.settings):
            hook.status_line = status_command(reach)
        file.put_ours(hook)
    if reach == LOCAL:
        if not done.is_teams:
            git_exclude.exclude(file.path)
            done.is_tracked = git_exclude.is_tracked(file.path)
        _reach_worktrees(adapter, root, done)
    elif reach == SHARED:
        git_exclude.include_again(file.path)
    return done


def _make_folder_for_all_users(folder: Path) -> None:
    """Under a strict umask, no other user's client could load the hook."""
    for missing in [each for each in (folder.parent, folder) if not each.exists()]:
        missing.mkdir()
        missing.chmod(0o755)


def _belongs_to_team(adapter: Adapter, file: SettingsFile) -> bool:
    """Most clients have one file for both. Only `--shared` changes the team's entry, committed yet or not."""
    return not adapter.SHARED_FILE and file.is_teams and not git_exclude.is_ignored(file.path)


def _reach_worktrees(adapter: Adapter, root: str, done: Installed) -> None:
    for other in _personal_files(adapter, root):
        if other.path != done.path and _is_superseded(adapter, other.path, done.path):
            other.remove_ours()
    try:
        done.worktree_path = worktrees.add_entry(adapter, root)
    except (GuardError, OSError) as error:
        done.worktree_obstacle = str(error)


def _personal_files(adapter: Adapter, root: str) -> list[SettingsFile]:
    """The project's files, in any checkout, whose entries name this machine's paths."""
    paths = dict.fromkeys(
        path for path in entries.repository_paths(adapter, root) if path.endswith(adapter.PROJECT_FILE)
    )
    files = (SettingsFile(adapter, Path(path)) for path in paths if entries.settings_at(adapter, path))
    return [file for file in files if file.has_ours and not file.is_teams]


def _is_superseded(adapter: Adapter, other: Path, new: Path) -> bool:
    """Whether a client that loads the other file loads the new one too, and so would judge each call twice."""
    folder = str(other).removesuffix(f"/{adapter.PROJECT_FILE}")
    return str(new) in entries.project_paths(adapter, folder) and other.resolve() != new.resolve()


def uninstall(adapter: Adapter, reach: str, root: str, only_fence: bool) -> list[Path]:
    """Return the files that were changed."""
    if reach == LOCAL:
        own = SettingsFile(adapter, Path(settings_path(adapter, reach, root)))
        files = [own, *(file for file in _personal_files(adapter, root) if file.path.resolve() != own.path.resolve())]
        files = [file for file in files if not _belongs_to_team(adapter, file)]
    else:
        files = [settings_file(adapter, reach, root)]
    if only_fence:
        return [file.path for file in files if _remove_fence(adapter, reach, file)]
    files = [file for file in files if file.has_ours]
    was_for_all_projects = reach == USER and files and not entries.has_worktree_entry(files[0].settings)
    for file in files:
        file.remove_ours()
        git_exclude.include_again(file.path)
    changed = [file.path for file in files]
    if was_for_all_projects:
        worktrees.restore_entry(adapter)
    elif reach == LOCAL or (reach == SHARED and not entries.is_in_repository(adapter, root)):
        changed += filter(None, [worktrees.remove_entry(adapter, root)])
    return changed


def _remove_fence(adapter: Adapter, reach: str, file: SettingsFile) -> bool:
    if not launcher_in(adapter, file.settings):
        return False
    hook = hook_command(adapter, reach, with_fence=False)
    hook.source = source.source_in(file.text or "")
    if installer_of(adapter).has_our_status_line(file.settings):
        hook.status_line = status_command(reach)
    file.put_ours(hook)
    return True
