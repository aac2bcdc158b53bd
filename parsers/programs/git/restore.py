"""restore, reset, checkout-index and read-tree: files taken from a commit or from the index."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain

from parsers.machine import GitFailure
from parsers.programs.git.invocation import Git, NoRepository
from parsers.programs.git.repository import Repository
from parsers.programs.git.trees import Tree, differences, every_path, file_entry, take
from parsers.programs.options import Options
from parsers.text import holes


def source_tree(git: Git, repository: Repository, revision: str | None, specs: list[str]) -> Tree:
    """The index, without a revision. Of a commit that cannot be seen yet, each named file may differ."""
    if not revision:
        return dict(repository.index)
    is_outdated = revision == "FETCH_HEAD" and repository.has_fetched and revision not in repository.refs
    if holes.is_known(revision) and not is_outdated and repository.commit_of(revision):
        return repository.tree(git.commit(repository, revision))
    if holes.is_known(revision) and not git.may_have_new_refs(repository):
        raise NoRepository
    git.require_known(*specs)
    git.miss_commit()
    paths = list(repository.index)
    for spec in specs:
        if git.files.node(spec).exists is False and "*" not in spec:
            paths.append(git.files.resolve(spec, follow=False)[len(repository.root) + 1 :])
    return dict.fromkeys(paths, file_entry("unseen"))


def take_paths(
    git: Git,
    repository: Repository,
    source: Tree,
    selects: Callable[[str], bool] = every_path,
    *,
    to_index: bool = True,
    to_work: bool = True,
    removes: bool = True,
) -> None:
    """`removes` says whether a tracked file that the source lacks goes away."""

    def is_taken(path: str) -> bool:
        return (path in source or (removes and path in repository.index)) and selects(path)

    if source and not any(map(is_taken, chain(source, repository.index))):
        repository.may_have_failed = True
    stale_in_index = list(filter(is_taken, differences(repository.index, source)))
    if to_work:
        stale_in_work = filter(is_taken, differences(repository.work, source))
        repository.check_out(source, sorted({*stale_in_work, *stale_in_index}), git.writing(discards=True))
    if to_index:
        take(repository.index, source, stale_in_index)


def restore(git: Git) -> None:
    options = git.options
    if not options.operands and not options.has("-p", "--pathspec-from-file"):
        return
    to_index = options.has("-S")
    to_work = options.has("-W") or not to_index

    def restore_paths(repository: Repository) -> None:
        revision = options.value("-s") or ("HEAD" if to_index else None)
        source = source_tree(git, repository, revision, options.operands)
        selects = git.selector(repository, options.operands)
        removes = not options.has("--overlay")
        take_paths(git, repository, source, selects, to_index=to_index, to_work=to_work, removes=removes)

    if to_work:
        restore_paths(git.repository())
    else:
        git.change_index(git.arguments, restore_paths)


def reset(git: Git) -> None:
    options = git.options
    if options.has("--hard", "--merge", "--keep"):
        _reset_work_tree(git, git.repository(), options)
    else:
        git.change_index(git.arguments, lambda repository: _reset_index(git, repository, options))


def _reset_index(git: Git, repository: Repository, options: Options) -> None:
    words, count = options.operands, options.separator
    if count is None:
        count = 1 if words and repository.commit_of(words[0]) else 0
    commit = git.commit(repository, words[0] if count else "HEAD")
    specs = words[count:]
    if not options.has("--soft"):
        take_paths(git, repository, repository.tree(commit), git.selector(repository, specs), to_work=False)
    if not specs:
        repository.move_head(commit)


def discard_edits_if_unforeseen(git: Git, repository: Repository, revision: str) -> None:
    """A forced move loses the edits whatever commit it goes to, even one that cannot be seen yet."""
    if not holes.is_known(revision) or (git.may_have_new_refs(repository) and not repository.commit_of(revision)):
        take_paths(git, repository, repository.tree(repository.head))


def _reset_work_tree(git: Git, repository: Repository, options: Options) -> None:
    revision = options.operands[0] if options.operands else "HEAD"
    if options.has("--hard"):
        discard_edits_if_unforeseen(git, repository, revision)
    commit = git.commit(repository, revision)
    target = repository.tree(commit)
    if options.has("--hard"):
        take_paths(git, repository, target)
    else:
        paths = differences(repository.index if options.has("--merge") else repository.tree(repository.head), target)
        repository.may_have_failed |= repository.is_in_the_way(paths)
        repository.check_out(target, paths, git.writing(discards=options.has("--merge")))
        repository.index = dict(target)
    repository.move_head(commit)


def checkout_index(git: Git) -> None:
    if prefix := git.options.value("--prefix"):
        git.files.inside(git.repository().root).fill(prefix.rpartition("/")[0] or ".")
    else:
        git.world.unresolved("the index; use `git restore`", git.via)


def read_tree(git: Git) -> None:
    git.files.write_if_named(git.options.value("--index-output"))
    if git.options.has("-u"):
        git.world.unresolved("the trees that it merges; use `git restore --source`", git.via)
    elif not git.call.environment.get("GIT_INDEX_FILE"):
        git.state.failure = GitFailure("what `git read-tree` puts in the index is not followed")
