"""Guard a project's worktrees and subfolders, where a client does not load the project's own settings file.

That file is not in git, so a new worktree lacks it. One entry in the user's settings stands in for it: the worktree
entry, which answers only in a repository that has the hook installed.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.entries import IF_INSTALLED, USER
from guard.clients.registry import installer_of
from guard.common.checkouts import Checkouts
from guard.setup import git_exclude
from guard.setup.programs import hook_command
from guard.setup.settings import SettingsFile
from guard.state import file_name_for, state_folder, store

MOST_NAMED = 3
_ANY_SUBFOLDER = "any-subfolder"  # stands for a folder that has no settings of its own


@dataclass(frozen=True)
class Gaps:
    """Where a client would run with no hook, although the project has it installed."""

    checkouts: list[str]
    in_new_worktrees: bool
    in_subfolders: bool

    def described(self, title: str) -> str:
        """A sentence without its full stop, or "" if nothing is open."""
        places = self.checkouts[:MOST_NAMED]
        if len(self.checkouts) > MOST_NAMED:
            places.append(f"{len(self.checkouts) - MOST_NAMED} more worktrees")
        if self.in_subfolders:
            places.append("a subfolder")
        if self.in_new_worktrees:
            places.append("a new worktree")
        return f"{title} runs unguarded when it is started in {', or in '.join(places)}" if places else ""


def has_main_checkout(checkouts: Checkouts) -> bool:
    return checkouts.common_folder == f"{checkouts.main_top}/.git"


def gaps_of(adapter: Adapter, root: str) -> Gaps:
    checkouts = Checkouts(root)
    roots = [root, *([checkouts.main] if has_main_checkout(checkouts) else []), *checkouts.linked_roots()]
    open_roots = [
        folder
        for folder in dict.fromkeys(roots)
        if os.path.isdir(folder) and not entries.is_installed(adapter, root, folder)
    ]
    guarded = next((folder for folder in roots if folder not in open_roots), root)
    in_subfolders = not entries.is_installed(adapter, root, f"{guarded}/{_ANY_SUBFOLDER}")
    return Gaps(open_roots, bool(checkouts.top) and not _reaches_new_worktrees(adapter, checkouts), in_subfolders)


def _reaches_new_worktrees(adapter: Adapter, checkouts: Checkouts) -> bool:
    """A team's file counts, since it is there once it has been committed."""
    everywhere = [entries.settings_path(adapter, USER, ""), *entries.managed_paths(adapter)]
    if _loads_main_checkout(adapter, checkouts):
        everywhere.append(f"{checkouts.main}/{adapter.PROJECT_FILE}")
    files = [entries.settings_at(adapter, path) for path in everywhere]
    if entries.enables_plugin(adapter, files) or any(map(entries.all_our_entries, files)):
        return True
    shared = entries.settings_path(adapter, entries.SHARED, checkouts.root)
    has_entry = bool(entries.all_our_entries(entries.settings_at(adapter, shared)))
    return has_entry and not git_exclude.is_ignored(Path(shared))


def _loads_main_checkout(adapter: Adapter, checkouts: Checkouts) -> bool:
    """Whether the client finds the project's file by itself from every worktree and subfolder."""
    is_at_top = checkouts.root == checkouts.top
    return installer_of(adapter).FINDS_MAIN_CHECKOUT and is_at_top and has_main_checkout(checkouts)


def add_entry(adapter: Adapter, root: str) -> Path | None:
    """Return the file that holds the worktree entry, or None if this project has no use for one."""
    checkouts = Checkouts(root)
    is_served = _loads_main_checkout(adapter, checkouts) and _has_entry(adapter, checkouts.main)
    if is_served or not checkouts.top or not installer_of(adapter).TAKES_WORKTREE_ENTRY:
        return None
    file = _user_file(adapter)
    with store.Changing(_projects_file(str(file.path)), durable=True) as document:
        document["projects"] = sorted({*_listed(document), checkouts.main})
    if file.has_ours and not entries.has_worktree_entry(file.settings):
        return None  # the user's entry for all projects does the same
    _put_entry(adapter, file)
    return file.path


def remove_entry(adapter: Adapter, root: str) -> Path | None:
    """Take the worktree entry out once no project needs it, and return its file."""
    path, project = entries.settings_path(adapter, USER, ""), Checkouts(root).main
    listed = _listed(store.read_or_forget(_projects_file(path)))
    if project not in listed:
        return None  # with the list lost, other projects may rely on the entry
    with store.Changing(_projects_file(path), durable=True) as document:
        document["projects"] = others = [other for other in _listed(document) if other != project]
    has_moved = not all(map(os.path.isdir, others))  # or is on a disk that is not mounted now
    if (
        has_moved
        or _any_installed(adapter, others)
        or not entries.has_worktree_entry(entries.settings_at(adapter, path))
    ):
        return None
    _user_file(adapter).remove_ours()
    return Path(path)


def restore_entry(adapter: Adapter) -> None:
    """Bring the worktree entry back in place of the user's entry for all projects, if some project needs it."""
    file = _user_file(adapter)
    if _any_installed(adapter, _listed(store.read_or_forget(_projects_file(str(file.path))))):
        _put_entry(adapter, file)


def _has_entry(adapter: Adapter, folder: str) -> bool:
    return bool(entries.all_our_entries(entries.settings_at(adapter, f"{folder}/{adapter.PROJECT_FILE}")))


def _any_installed(adapter: Adapter, projects: list[str]) -> bool:
    """A bare repository stands for its main checkout, and its worktrees are found through git's own list."""
    for project in projects:
        markers = Path(project).glob("worktrees/*/gitdir")
        roots = [project, *(os.path.dirname(marker.read_text().strip()) for marker in markers)]
        if any(entries.is_in_repository(adapter, root) for root in roots):
            return True
    return False


def _put_entry(adapter: Adapter, file: SettingsFile) -> None:
    hook = hook_command(adapter, USER, with_fence=False)
    hook.arguments.append(IF_INSTALLED)
    hook.is_for_worktrees = True
    file.put_ours(hook)


def _user_file(adapter: Adapter) -> SettingsFile:
    return SettingsFile(adapter, Path(entries.settings_path(adapter, USER, "")))


def _projects_file(settings_path: str) -> str:
    return f"{state_folder()}/installs/{file_name_for(f'{settings_path}/projects')}"


def _listed(document: store.Document) -> list[str]:
    projects = document.get("projects")
    return list(map(str, projects)) if isinstance(projects, list) else []
