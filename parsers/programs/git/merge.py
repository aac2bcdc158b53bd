"""merge, rebase, pull, cherry-pick and revert. Merges are predicted from the trees, so no merge driver runs."""

from __future__ import annotations

import re

from parsers.programs.git.invocation import Git
from parsers.programs.git.repository import Repository
from parsers.programs.git.switch import move_to
from parsers.programs.git.trees import Tree, differences, file_entry, take
from parsers.programs.options import Options


def resumes(git: Git) -> bool:
    """Whether the call resumes or gives up what an earlier command began. Which files that writes is not foreseen."""
    if git.options.has("--continue", "--abort", "--skip", "--resolved", "--retry"):
        git.opaque()
        return True
    return git.options.has("--quit", "--edit-todo", "--show-current-patch")


def _combine(git: Git, repository: Repository, base: Tree, theirs: Tree, is_branch_move: bool) -> None:
    """Bring in what changed from the base to theirs."""
    ours = repository.tree(repository.head) if is_branch_move else repository.index
    merged = dict(repository.index)
    paths = [path for path in differences(base, theirs) if ours.get(path) != theirs.get(path)]
    take(merged, theirs, paths)
    repository.may_have_failed |= bool(repository.edited_files()) or not paths or repository.is_in_the_way(paths)
    for path in list(paths):
        if ours.get(path) != base.get(path):
            repository.may_have_failed = True
            merged[path] = file_entry(f"merged {git.world.serial()}")
        if path in base and path not in ours:
            renamed = _new_names(path, base, ours)  # on which the change then lands
            paths += renamed
            merged |= dict.fromkeys(renamed, merged[path])
    repository.check_out_and_stage(merged, paths, git.moving if is_branch_move else git.writing(discards=False))


def _new_names(path: str, base: Tree, ours: Tree) -> list[str]:
    """What ours may have renamed a file to. Short of one with the same contents, git takes any that is alike."""
    new = sorted(ours.keys() - base.keys())
    return [other for other in new if ours[other] == base[path]] or new


def _put_edits_away_and_back(git: Git, repository: Repository) -> None:
    repository.check_out(dict(repository.work), sorted(repository.edited_files()), git.moving)


def _merge(git: Git, repository: Repository, options: Options, commit: str) -> None:
    head = repository.head
    base = repository.merge_base(head, commit)
    is_ahead = base == head
    if base == commit or (options.has("--ff-only") and not is_ahead):
        return
    # A merge that is refused for uncommitted work has stashed and restored all edits by then.
    is_staged = repository.index != repository.tree(head)
    is_refused = is_staged or repository.is_in_the_way(differences(repository.tree(base), repository.tree(commit)))
    if options.has("--autostash") or (is_refused and (not is_ahead or options.has("--no-ff"))):
        _put_edits_away_and_back(git, repository)
    if options.value("-s") != "ours":
        _combine(git, repository, repository.tree(base), repository.tree(commit), is_branch_move=True)
    if not options.has("--squash", "--no-commit"):
        is_fast_forward = is_ahead and not options.has("--no-ff")
        repository.move_head(commit if is_fast_forward else repository.new_commit(repository.index, head))


def merge(git: Git) -> None:
    options = git.options
    if not resumes(git):
        repository = git.repository()
        for revision in options.operands or ["@{u}"]:
            _merge(git, repository, options, git.commit(repository, revision))


def _rebase(git: Git, repository: Repository, options: Options, upstream: str, onto: str) -> None:
    head = repository.head
    base = repository.merge_base(head, upstream)
    if base == onto and not options.has("-i", "-f", "--root"):
        return
    if options.has("--autostash"):
        _put_edits_away_and_back(git, repository)
    ours, new_base = repository.tree(head), repository.tree(onto)
    result, own = dict(new_base), differences(repository.tree(base), ours)
    take(result, ours, own)
    has_conflict = not set(own).isdisjoint(differences(repository.tree(base), new_base))
    repository.may_have_failed |= has_conflict or bool(repository.edited_files())
    # A rebase first checks out the new base, so the branch's own files are rewritten as well.
    paths = sorted({*differences(ours, new_base), *own})
    repository.check_out(new_base, paths, git.moving)
    repository.check_out_and_stage(result, paths, git.moving)
    repository.move_head(onto if base == head else repository.new_commit(result, onto))


def rebase(git: Git) -> None:
    options = git.options
    if resumes(git):
        return
    repository, words = git.repository(), options.operands
    upstream = ""  # no commit, so that all the history is replayed
    if not options.has("--root"):
        upstream = git.commit(repository, words.pop(0) if words else "@{u}")
    onto = upstream
    if options.has("--onto"):
        onto = git.commit(repository, options.value("--onto") or "")
    if words:
        move_to(git, repository, git.commit(repository, words[0]), words[0])
    _rebase(git, repository, options, upstream, onto)
    for code in options.values("-x"):
        git.call.run_shell(code, repository.root)


def pull(git: Git) -> None:
    options = git.options
    repository = git.repository()
    repository.has_fetched = True
    git.miss_commit()
    for revision in _pulled_revisions(options.operands):
        commit = repository.commit_of(revision) if revision.isascii() else None
        if commit is None:
            continue
        if options.has("-r") and options.value("-r") != "false":
            _rebase(git, repository, options, commit, commit)
        else:
            _merge(git, repository, options, commit)


def _pulled_revisions(operands: list[str]) -> list[str]:
    if len(operands) < 2:
        return ["@{u}"]
    remote, *specs = operands
    branches = [spec.partition(":")[0] for spec in specs]
    return branches if remote == "." else [f"{remote}/{branch}" for branch in branches]


def cherry_pick(git: Git) -> None:
    options = git.options
    if resumes(git):
        return
    repository = git.repository()
    for revision in options.operands:
        for commit in _commits(git, repository, revision):
            parent = repository.commit_of(f"{commit}^{options.number('-m') or 1}")
            before, after = repository.tree(parent), repository.tree(commit)
            base, theirs = (after, before) if git.subcommand == "revert" else (before, after)
            _combine(git, repository, base, theirs, is_branch_move=False)
            if not options.has("-n"):
                repository.move_head(repository.new_commit(repository.index, repository.head))


revert = cherry_pick


def _commits(git: Git, repository: Repository, revision: str) -> list[str]:
    """Of one commit or of a range, in the order in which they are applied."""
    if not (span := re.fullmatch(r"(.*?)(\.{2,3})(.*)", revision)):
        return [git.commit(repository, revision.removeprefix("^"))]
    start, end = (repository.on_disk(git.commit(repository, name or "HEAD")) for name in (span[1], span[3]))
    order = [] if git.subcommand == "revert" else ["--reverse"]
    return repository.require("rev-list", *order, f"{start}{span[2]}{end}").split()
