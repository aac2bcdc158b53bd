"""checkout and switch."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.git.invocation import Git
from parsers.programs.git.operations import record_operation
from parsers.programs.git.repository import Repository
from parsers.programs.git.restore import discard_edits_if_unforeseen, source_tree, take_paths
from parsers.programs.git.trees import differences
from parsers.programs.options import Options
from parsers.text import holes


def checkout(git: Git) -> None:
    options = git.options
    new_branch = options.value("-b", "-B", "--orphan")
    if new_branch is not None and not options.operands and not git.is_forced:
        _branch_off(git, new_branch)
        return
    repository = git.repository()
    count = _revision_count(git, repository, options)
    revisions, specs = options.operands[:count], options.operands[count:]
    if specs or options.has("--pathspec-from-file", "-p"):
        git.operation.moves_branch = False
        source = source_tree(git, repository, revisions[0] if revisions else None, specs)
        selects = git.selector(repository, specs)
        take_paths(git, repository, source, selects, removes=options.has("--no-overlay"))
    else:
        _switch(git, repository, options, revisions, new_branch)


def _revision_count(git: Git, repository: Repository, options: Options) -> int:
    """How many of the operands come before the paths."""
    if options.separator is not None:
        return options.separator
    if not options.operands:
        return 0
    first = options.operands[0]
    if git.is_forced and not holes.is_known(first):
        return 1
    git.require_known(first)
    if options.has("-b", "-B", "--orphan") or _start_point(repository, first) is not None:
        return 1
    is_path = any(map(git.selector(repository, [first]), repository.index))
    return 0 if is_path else 1


def switch(git: Git) -> None:
    options = git.options
    if options.has("-c", "-C") and not options.operands and not git.is_forced:
        _branch_off(git, options.value("-c", "-C") or "")
    elif options.has("--orphan"):
        move_to(git, git.repository(), "", options.value("--orphan") or "", git.is_forced)
    else:
        _switch(git, git.repository(), options, options.operands, options.value("-c", "-C"))


def _branch_off(git: Git, name: str) -> None:
    """A new branch where HEAD is changes no file, so git is not asked unless a later step needs it."""

    def keep_books(repository: Repository) -> None:
        repository.previous.append(repository.position)
        repository.branch = name
        repository.refs[name] = repository.head

    git.later(keep_books)


def _start_point(repository: Repository, name: str) -> str | None:
    """The name itself, or the remote branch that git would guess from it."""
    if not holes.is_known(name):
        return None
    if repository.commit_of(name):
        return name
    remotes = repository.require("for-each-ref", "--format=%(refname)", f"refs/remotes/*/{name}").split()
    preferred = [remote for remote in remotes if "/origin/" in remote] or remotes
    return preferred[0] if preferred else None


def _switch(git: Git, repository: Repository, options: Options, revisions: list[str], new_branch: str | None) -> None:
    name = revisions[0] if revisions else "HEAD"
    start = _start_point(repository, name) or name
    if git.is_forced:
        discard_edits_if_unforeseen(git, repository, start)
    commit = git.commit(repository, start)
    if name == "-" and repository.previous:
        name = repository.previous[-1]
    if new_branch:
        branch = new_branch
    elif options.has("-d"):
        branch = ""
    else:
        branch = repository.branch_name if name == "HEAD" else name
    move_to(git, repository, commit, branch, git.is_forced)


def move_to(git: Git, repository: Repository, commit: str, branch: str, discards_edits: bool = False) -> None:
    """Without a commit the tree is empty, and without a branch HEAD is detached."""
    current, target = repository.tree(repository.head), repository.tree(commit)
    if discards_edits:
        overwritten = (repository.work.keys() - repository.index.keys()) & target.keys()
        edited = sorted(repository.edited_files() | overwritten)
        repository.check_out_and_stage(target, edited, git.writing(discards=True))
    paths = differences(current, target)
    repository.may_have_failed |= not discards_edits and repository.is_in_the_way(paths)
    repository.check_out_and_stage(target, paths, git.moving)
    repository.previous.append(repository.position)
    repository.branch, repository.moved_head = branch, commit
    if branch:
        repository.refs[branch] = commit


def switch_to_pull_request(call: Call, name: str, is_forced: bool) -> Status:
    """Judged by the last fetched state, if there is one."""
    git = Git(call.child(["git", "switch", *(["--force"] if is_forced else [])]), via="gh pr checkout")
    record_operation(git)

    def move(git: Git) -> None:
        repository = git.repository()
        if start := _start_point(repository, name):
            move_to(git, repository, git.commit(repository, start), name, is_forced)

    git.attempt(move)
    git.state.has_changed = True
    git.miss_commit()
    return UNDECIDED
