"""checkout, switch, restore and reset."""

from __future__ import annotations

from collections.abc import Callable

from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs.git.invocation import Git, NoRepository
from parsers.programs.git.repository import Repository, Tree, differences, take
from parsers.programs.git.state import GitState
from parsers.programs.options import Options
from parsers.text import holes

_SWITCHING = (
    "-f|--force|--discard-changes -m|--merge --orphan= -d|--detach -t|--track=? --conflict= -p|--patch -q|--quiet "
)


def checkout(git: Git) -> None:
    options = git.scan(_SWITCHING + "-b|-B= --no-overlay --ours --theirs")
    words = options.operands
    if options.has("-b", "--orphan") and not words and not options.has("-f"):
        return _branch_off(git, options.value("-b", "--orphan") or "")
    repository = git.repository()
    count = options.separator
    if count is None:
        git.require_known(*words[:1])
        is_revision = words and (options.has("-b", "--orphan") or _start_point(repository, words[0]) is not None)
        is_path = words and any(
            map(git.selector(repository, options, words[:1]), repository.index if not is_revision else ())
        )
        count = int(bool(words) and not is_path)
    revisions, specs = words[:count], words[count:]
    if specs or options.has("--pathspec-from-file", "-p"):
        source = _source(git, repository, revisions[0] if revisions else "", specs)
        return _take_paths(
            git, repository, source, git.selector(repository, options, specs), True, True, options.has("--no-overlay")
        )
    return _switch(git, repository, options, revisions, options.value("-b", "--orphan"))


def switch(git: Git) -> None:
    options = git.scan(_SWITCHING + "-c|-C|--create|--force-create=")
    if options.has("-c") and not options.operands and not options.has("-f"):
        return _branch_off(git, options.value("-c") or "")
    repository = git.repository()
    if options.has("--orphan"):
        return move_to(git, repository, "", options.value("--orphan") or "", options.has("-f"))
    return _switch(git, repository, options, options.operands, options.value("-c"))


def _branch_off(git: Git, name: str) -> None:
    """A new branch where HEAD is changes no file, so git is not asked unless a later step needs it."""

    def keep_books() -> None:
        if isinstance(repository := git.find_repository(), Repository):
            repository.previous.append(repository.branch_name or repository.head)
            repository.branch, repository.refs[name] = name, repository.head

    git.world.state(GitState).bookkeeping.append(keep_books)


def _start_point(repository: Repository, name: str) -> str | None:
    """The name itself, or the remote branch that git would guess from it."""
    if not holes.is_known(name):
        return None
    if repository.commit_of(name):
        return name
    remotes = (repository.ask("for-each-ref", "--format=%(refname)", f"refs/remotes/*/{name}") or "").split()
    return next((remote for remote in remotes if "/origin/" in remote), remotes[0] if remotes else None)


def _switch(git: Git, repository: Repository, options: Options, revisions: list[str], new_branch: str | None) -> None:
    name = revisions[0] if revisions else "HEAD"
    commit = git.commit(repository, _start_point(repository, name) or name)
    if name == "-" and repository.previous:
        name = repository.previous[-1]
    branch = new_branch or ("" if options.has("-d") else repository.branch_name if name == "HEAD" else name)
    move_to(git, repository, commit, branch, options.has("-f"))


def move_to(git: Git, repository: Repository, commit: str, branch: str, discards_edits: bool = False) -> None:
    current, target = repository.tree(repository.head), repository.tree(commit)
    if discards_edits:
        overwritten = (repository.work.keys() - repository.index.keys()) & target.keys()
        edited = sorted(repository.edited_files() | overwritten)
        repository.check_out(target, edited, git.via)
        take(repository.index, target, edited)
    paths = differences(current, target)
    repository.may_have_failed |= not discards_edits and repository.is_in_the_way(paths)
    repository.check_out(target, paths, git.via, is_branch_move=True)
    take(repository.index, target, paths)
    repository.previous.append(repository.branch_name or repository.head)
    repository.branch, repository.moved_head = branch, commit
    repository.refs |= {branch: commit} if branch else {}


def switch_to_pull_request(call: Call, name: str) -> Status:
    """Judged by the last fetched state, if there is one."""
    git = Git(call.child(["git", "switch"]))
    git.via = "gh pr checkout"

    def move(git: Git) -> None:
        repository = git.repository()
        candidates = (_start_point(repository, ref) for ref in (name, f"pr/{name}", f"pull/{name}/head") if name)
        if start := next(filter(None, candidates), None):
            move_to(git, repository, git.commit(repository, start), name)

    git.attempt(move)
    call.world.state(GitState).has_changed = True
    return call.opaque(git.via)


def _source(git: Git, repository: Repository, revision: str, specs: list[str]) -> Tree:
    """The tree that paths are taken from. Of one that cannot be seen yet, each named file may differ."""
    if not revision:
        return dict(repository.index)
    is_outdated = revision == "FETCH_HEAD" and repository.has_fetched and revision not in repository.refs
    if holes.is_known(revision) and not is_outdated and repository.commit_of(revision):
        return repository.tree(git.commit(repository, revision))
    if holes.is_known(revision) and not git.may_have_new_refs(repository):
        raise NoRepository
    git.require_known(*specs)
    git.world.opaque(git.via)
    new = [git.files.resolve(spec, False) for spec in specs if git.files.node(spec).exists is False and "*" not in spec]
    return dict.fromkeys([*repository.index, *(path[len(repository.root) + 1 :] for path in new)], "100644 unseen")


def _take_paths(
    git: Git,
    repository: Repository,
    source: Tree,
    selects: Callable[[str], bool],
    to_index: bool,
    to_work: bool,
    removes: bool,
) -> None:
    def is_taken(path: str) -> bool:
        return (path in source or (removes and path in repository.index)) and selects(path)

    repository.may_have_failed |= bool(source) and not any(map(is_taken, {*source, *repository.index}))
    if to_work:
        stale = {*differences(repository.work, source), *differences(repository.index, source)}
        repository.check_out(source, sorted(filter(is_taken, stale)), git.via)
    if to_index:
        take(repository.index, source, list(filter(is_taken, differences(repository.index, source))))


def _index_only(git: Git, action: Callable[[Repository], None]) -> None:
    """Put off like other bookkeeping. Unknown paths are harmless here, and then nothing is assumed."""

    def keep_books() -> None:
        if not holes.open_hole("".join(git.arguments)) and isinstance(repository := git.find_repository(), Repository):
            git.attempt(lambda _: action(repository))

    git.world.state(GitState).bookkeeping.append(keep_books)


def restore(git: Git) -> None:
    options = git.scan("-s|--source= -S|--staged -W|--worktree -p|--patch --overlay --conflict=")
    to_index, to_work = options.has("-S"), options.has("-W") or not options.has("-S")

    def take_paths(repository: Repository) -> None:
        revision = options.value("-s") or ("HEAD" if to_index else "")
        source = _source(git, repository, revision, options.operands)
        selects = git.selector(repository, options, options.operands)
        _take_paths(git, repository, source, selects, to_index, to_work, not options.has("--overlay"))

    if options.operands or options.has("-p", "--pathspec-from-file"):
        if to_work:
            take_paths(git.repository())
        else:
            _index_only(git, take_paths)


def reset(git: Git) -> None:
    options = git.scan("--hard --soft --mixed --merge --keep -p|--patch -q|--quiet")
    words = options.operands

    def reset_index(repository: Repository) -> None:
        count = int(bool(words and repository.commit_of(words[0]))) if options.separator is None else options.separator
        commit = git.commit(repository, words[0] if count else "HEAD")
        if not options.has("--soft"):
            _take_paths(
                git,
                repository,
                repository.tree(commit),
                git.selector(repository, options, words[count:]),
                True,
                False,
                True,
            )
        if not words[count:]:
            repository.move_head(commit)

    if not options.has("--hard", "--merge", "--keep"):
        return _index_only(git, reset_index)
    repository = git.repository()
    if options.has("--hard") and words and git.may_have_new_refs(repository) and not repository.commit_of(words[0]):
        _take_paths(git, repository, repository.tree(repository.head), lambda path: True, True, True, True)
    commit = git.commit(repository, words[0] if words else "HEAD")
    target = repository.tree(commit)
    if options.has("--hard"):
        _take_paths(git, repository, target, lambda path: True, True, True, True)
    else:
        paths = differences(repository.index if options.has("--merge") else repository.tree(repository.head), target)
        repository.may_have_failed |= repository.is_in_the_way(paths)
        repository.check_out(target, paths, git.via)
        repository.index = dict(target)
    return repository.move_head(commit)


def checkout_index(git: Git) -> None:
    options, repository = git.scan("--prefix= -f|--force -a|--all --stdin"), git.repository()
    selects = git.selector(repository, options, options.operands)
    if prefix := options.value("--prefix"):
        for path in filter(selects, repository.index):
            git.files.inside(repository.root).write(prefix + path)
    else:
        overwrites = options.has("-f")
        _take_paths(
            git,
            repository,
            dict(repository.index),
            lambda p: selects(p) and (overwrites or p not in repository.work),
            False,
            True,
            False,
        )


def read_tree(git: Git) -> None:
    options, repository = git.scan("--prefix= -u --index-output="), git.repository()
    source = repository.tree(git.commit(repository, options.operands[-1])) if options.operands else {}
    if prefix := options.value("--prefix"):
        source = {f"{prefix.rstrip('/')}/{path}": entry for path, entry in source.items()}
    _take_paths(git, repository, source, lambda path: True, True, options.has("-u"), not prefix)
