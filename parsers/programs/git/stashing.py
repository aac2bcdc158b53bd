"""git stash."""

from __future__ import annotations

import re

from parsers.effects import DELETE, Write
from parsers.model.disk import is_within
from parsers.programs.git.invocation import Git, NoRepository
from parsers.programs.git.repository import Repository, Stash, differences, take
from parsers.programs.git.state import GitState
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
    elif action in ("drop", "clear") and git.world.state(GitState).has_changed:
        repository = git.repository()
        for dropped in repository.stashes[-1 if action == "drop" else 0 :]:
            repository.stashes.remove(dropped)
            for write in dropped.writes:
                write.is_branch_move = False  # stashed and thrown away is discarded


def _push(git: Git, repository: Repository, options: Options, specs: list[str]) -> None:
    head, index, work = repository.tree(repository.head), repository.index, repository.work
    selects = git.selector(repository, options, specs)
    if options.has("-a"):
        work |= {path: f"100644 edited {path}" for path in repository.ignored_files()}
    changed = set(differences(head, index)) | set(() if options.has("-S") else differences(index, work))
    paths = sorted(p for p in changed if selects(p) and (p in head or p in index or options.has("-u", "-a")))
    saved = dict(head)
    take(saved, work, paths)
    kept = dict(index) if options.has("-k") else head
    writes = repository.check_out(kept, paths, git.via, is_branch_move=True)
    take(index, kept, paths)
    for folder in repository.removable(repository.root, "-d") if options.has("-u", "-a") else ():
        path = folder[len(repository.root) + 1 :]
        if git.files.is_folder(folder) and selects(path) and not any(is_within(p, path) for p in index):
            git.world.write(emptied := Write(folder, DELETE, git.via, is_folder=True))
            emptied.is_branch_move = True
    if paths:
        repository.stashes.append(Stash(head, saved, writes))


def _apply(git: Git, repository: Repository, action: str, words: list[str]) -> None:
    branch = words.pop(0) if action == "branch" and words else ""
    name = words[0] if words else "0"
    git.require_known(name)
    numbered = re.fullmatch(r"(?:stash@\{)?(\d{1,6})\}?", name)
    number = int(numbered[1]) if numbered else -1
    if 0 <= number < len(repository.stashes):
        chosen = repository.stashes[-1 - number]
        if action != "apply":
            repository.stashes.remove(chosen)
    else:
        commit = git.commit(
            repository, f"stash@{{{number - len(repository.stashes) + repository.popped}}}" if numbered else name
        )
        base = repository.commit_of(f"{commit}^1")
        if base is None:
            raise NoRepository
        untracked = repository.tree(repository.commit_of(f"{commit}^3"))
        chosen = Stash(repository.tree(base), repository.tree(commit) | untracked, [])
        repository.popped += action != "apply"
        if branch:
            move_to(git, repository, base, branch)
    repository.may_have_failed |= bool(repository.edited_files()) or chosen.base != repository.tree(repository.head)
    repository.check_out(chosen.saved, differences(chosen.base, chosen.saved), git.via, is_branch_move=True)
