"""git stash."""

from __future__ import annotations

import re
from collections.abc import Callable

from parsers.effects import DELETE, Write
from parsers.model.disk import is_within
from parsers.programs.git.invocation import Git, NoRepository
from parsers.programs.git.repository import Repository, Stash, differences, take
from parsers.programs.git.switching import move_to
from parsers.programs.options import Options

_ACTIONS = {"push", "save", "pop", "apply", "branch", "drop", "clear", "list", "show", "create", "store"}


def stash(git: Git) -> None:
    options = git.scan(
        "-m|--message= -u|--include-untracked -a|--all -k|--keep-index -S|--staged -p|--patch --index -q|--quiet"
    )
    has_action = bool(options.operands) and options.operands[0] in _ACTIONS and options.separator != 0
    action, *words = options.operands if has_action else ["push", *options.operands]
    if action in ("push", "save"):
        _push(git, git.repository(), options, words if action == "push" else [])
    elif action in ("pop", "apply", "branch"):
        _apply(git, git.repository(), action, words)
    elif action in ("drop", "clear") and git.state.has_changed:
        repository = git.repository()
        for dropped in repository.stashes[-1:] if action == "drop" else list(repository.stashes):
            repository.stashes.remove(dropped)
            for write in dropped.writes:
                write.is_branch_move = False  # stashed and thrown away is discarded


def _push(git: Git, repository: Repository, options: Options, specs: list[str]) -> None:
    head, index, work = repository.tree(repository.head), repository.index, repository.work
    selects = git.selector(repository, options, specs)
    if options.has("-a"):
        work |= {path: f"100644 edited {path}" for path in repository.ignored_files()}
    changed = set(differences(head, index))
    if not options.has("-S"):
        changed.update(differences(index, work))
    paths = sorted(p for p in changed if selects(p) and (p in head or p in index or options.has("-u", "-a")))
    saved = dict(head)
    take(saved, work, paths)
    kept = dict(index) if options.has("-k") else head
    writes = repository.check_out(kept, paths, git.via, is_branch_move=True)
    take(index, kept, paths)
    if options.has("-u", "-a"):
        _remove_untracked_folders(git, repository, selects)
    if paths:
        repository.stashes.append(Stash(head, saved, writes))


def _remove_untracked_folders(git: Git, repository: Repository, selects: Callable[[str], bool]) -> None:
    for folder in repository.removable(repository.root, "-d"):
        path = folder[len(repository.root) + 1 :]
        if git.files.is_folder(folder) and selects(path) and not any(is_within(p, path) for p in repository.index):
            emptied = Write(folder, DELETE, git.via, is_folder=True)
            emptied.is_branch_move = True
            git.world.write(emptied)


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
    numbered = re.fullmatch(r"(?:stash@\{)?(\d{1,6})\}?", name)
    if numbered and int(numbered[1]) < len(repository.stashes):
        chosen = repository.stashes[::-1][int(numbered[1])]
        if action != "apply":
            repository.stashes.remove(chosen)
    else:
        if numbered:
            name = f"stash@{{{int(numbered[1]) - len(repository.stashes) + repository.popped}}}"
        chosen = _from_disk(git, repository, name, branch)
        if action != "apply":
            repository.popped += 1
    repository.may_have_failed |= bool(repository.edited_files()) or chosen.base != repository.tree(repository.head)
    repository.check_out(chosen.saved, differences(chosen.base, chosen.saved), git.via, is_branch_move=True)
