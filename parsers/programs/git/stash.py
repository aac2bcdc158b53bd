"""git stash."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from parsers.effects import DELETE, MODIFY
from parsers.machine import ABSENT, child, is_within
from parsers.model.disk import Node
from parsers.programs.git.invocation import Git, NoRepository
from parsers.programs.git.repository import Repository, Stash
from parsers.programs.git.switch import move_to
from parsers.programs.git.trees import differences, take


def stash(git: Git) -> None:
    action = git.action
    if action in ("push", "save"):
        _push(git, git.repository(), git.operands if action == "push" else [])
    elif action in ("pop", "apply", "branch"):
        _apply(git, git.repository(), action, list(git.operands))
    elif action in ("drop", "clear") and git.state.has_changed:
        _drop(git, git.repository(), drops_all=action == "clear")


def _drop(git: Git, repository: Repository, drops_all: bool) -> None:
    """What an earlier step stashed, and this one throws away, is discarded."""
    while repository.stashes:
        taken, cause = repository.stashes.pop().taken, git.writing(discards=True)
        while taken:
            path = taken.pop()
            git.world.write(cause.write(child(repository.root, path), MODIFY if path in repository.work else DELETE))
        if not drops_all:
            return


def _push(git: Git, repository: Repository, specs: list[str]) -> None:
    options = git.options
    head, index, work = repository.tree(repository.head), repository.index, repository.work
    selects = git.selector(repository, specs)
    if options.has("-a"):
        repository.include_ignored()
    changed = set(differences(head, index))
    if not options.has("-S"):
        changed.update(differences(index, work))
    takes_untracked = options.has("-u", "-a")
    paths = sorted(path for path in filter(selects, changed) if takes_untracked or path in head or path in index)
    saved = dict(head)
    take(saved, work, paths)
    kept = dict(index) if options.has("-k") else head
    repository.check_out_and_stage(kept, paths, git.moving)
    if takes_untracked:
        _remove_untracked_folders(git, repository, selects)
    if paths:
        git.taken += paths
        repository.stashes.append(Stash(head, saved, git.taken))


def _remove_untracked_folders(git: Git, repository: Repository, selects: Callable[[str], bool]) -> None:
    for folder in repository.removable(repository.root, "-d"):
        path = folder[len(repository.root) + 1 :]
        if not git.files.is_folder(folder) or not selects(path):
            continue
        if not any(is_within(tracked, path) for tracked in repository.index):
            git.world.write(git.moving.write(folder, DELETE, is_folder=True))
            git.world.may_fail(partial(git.world.disk.put, folder, Node(ABSENT)))  # ignored files keep it


def _from_disk(git: Git, repository: Repository, revision: str, new_branch: str) -> Stash:
    commit = git.commit(repository, revision)
    base = repository.commit_of(f"{commit}^1")
    if base is None:
        raise NoRepository
    untracked = repository.tree(repository.commit_of(f"{commit}^3"))
    if new_branch:
        move_to(git, repository, base, new_branch)
    return Stash(repository.tree(base), repository.tree(commit) | untracked, [])


def _apply(git: Git, repository: Repository, action: str, words: list[str]) -> None:
    branch = words.pop(0) if action == "branch" and words else ""
    name = words[0] if words else "0"
    git.require_known(name)
    chosen = _chosen(git, repository, name, branch, is_popped=action != "apply")
    chosen.taken.clear()
    repository.may_have_failed |= bool(repository.edited_files()) or chosen.base != repository.tree(repository.head)
    repository.check_out(chosen.saved, differences(chosen.base, chosen.saved), git.moving)


def _chosen(git: Git, repository: Repository, name: str, new_branch: str, is_popped: bool) -> Stash:
    """Stashes that earlier steps made come first, and push back the numbers of those on the disk."""
    if numbered := re.fullmatch(r"(?:stash@\{)?(\d{1,6})\}?", name):
        number, made = int(numbered[1]), repository.stashes
        if number < len(made):
            return made.pop(-1 - number) if is_popped else made[-1 - number]
        name = f"stash@{{{number - len(made) + repository.popped}}}"
    chosen = _from_disk(git, repository, name, new_branch)
    if is_popped:
        repository.popped += 1
    return chosen
