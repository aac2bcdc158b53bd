"""What adding, committing, branching and fetching mean for the steps that follow."""

from __future__ import annotations

from collections.abc import Callable

from parsers.programs.git.invocation import Git
from parsers.programs.git.trees import differences, every_path, take
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.programs.git.repository import Repository

_FROM_FILE = "--pathspec-from-file"


def keep_books(git: Git, repository: Repository) -> None:
    name = git.subcommand
    if name in ("add", "update-index"):
        _add(git, repository)
    elif name == "commit":
        _commit(git, repository)
    elif name == "fetch":
        _fetch(git, repository)
    elif name == "remote":
        if "update" in git.arguments or "-f" in git.arguments:
            repository.has_fetched = True
    else:
        _point_ref(git, repository)


def _fetch(git: Git, repository: Repository) -> None:
    """Set the refs that a fetch sets, by the last fetched state."""
    repository.has_fetched = True
    remote, *specs = git.operands or [""]
    if not specs or not holes.is_known(remote + "".join(specs)):
        specs = [""]
    for spec in reversed(specs):
        source, _, destination = spec.removeprefix("+").partition(":")
        if commit := repository.commit_of(_fetched_name(remote, source.removeprefix("refs/heads/"))):
            repository.refs["FETCH_HEAD"] = commit
            if destination:
                repository.refs[destination.removeprefix("refs/heads/")] = commit


def _fetched_name(remote: str, branch: str) -> str:
    if remote == ".":
        return branch
    return f"{remote}/{branch}" if branch else "@{u}"


def _add(git: Git, repository: Repository) -> None:
    options = git.options
    if git.is_query or (git.subcommand == "add" and not git.operands and not options.has("-A", "-u", "-p", _FROM_FILE)):
        return
    if holes.is_known("".join(git.operands)) and options.has("--force-remove") and git.operands:
        take(repository.index, {}, git.tracked_operands(repository))
    else:
        git.taken += _stage(git, repository, adds_new=not options.has("-u"))


def _selector(git: Git, repository: Repository) -> Callable[[str], bool]:
    is_known = not holes.open_hole("".join(git.operands)) and not git.options.has(_FROM_FILE)
    return git.selector(repository, git.operands) if is_known else every_path


def _stage(git: Git, repository: Repository, adds_new: bool) -> list[str]:
    selects = _selector(git, repository)
    if git.is_forced:
        repository.include_ignored(selects)
    paths = list(filter(selects, differences(repository.index, repository.work)))
    if not adds_new:
        paths = [path for path in paths if path in repository.index]
    take(repository.index, repository.work, paths)
    return paths


def _commit(git: Git, repository: Repository) -> None:
    """With paths, and without `--include`, all else that is staged stays behind."""
    options = git.options
    if git.is_query:
        return
    names_paths = bool(git.operands) or options.has(_FROM_FILE)
    if options.has("-a") or names_paths:
        _stage(git, repository, adds_new=False)
    selects = _selector(git, repository) if names_paths and not options.has("-i") else every_path
    tree = dict(repository.tree(repository.head))
    git.taken += filter(selects, differences(tree, repository.index))
    if git.taken or options.has("--amend", "--allow-empty"):
        take(tree, repository.index, git.taken)
        parent = repository.commit_of("HEAD~1") if options.has("--amend") else repository.head
        repository.move_head(repository.new_commit(tree, parent or ""))


def _point_ref(git: Git, repository: Repository) -> None:
    """branch, tag, update-ref and symbolic-ref, which take a name and then where it points."""
    options, names = git.options, git.operands
    if options.has("--move", "--copy"):
        names = names[::-1]
    if not holes.is_known("".join(names)):
        repository.has_fetched = True  # as after a fetch, any ref may be new
        return
    if not names or not git.change or options.has("-d", "--set-upstream-to"):
        return
    name = names[0].removeprefix("refs/heads/")
    start = names[1].removeprefix("refs/heads/") if len(names) > 1 else "HEAD"
    if commit := repository.commit_of(start):
        repository.refs[name] = commit
        if name in ("HEAD", repository.branch_name):
            repository.moved_head = commit
