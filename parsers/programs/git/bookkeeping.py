"""What adding, committing, branching and fetching mean for the steps that follow."""

from __future__ import annotations

from parsers.programs.git.invocation import Git
from parsers.programs.git.repository import Repository
from parsers.programs.git.trees import differences, every_path, take
from parsers.programs.options import Options
from parsers.text import holes

COMMIT_OPTIONS = (
    "-m|--message= -F|--file= -C|--reuse-message= -c|--reedit-message= -t|--template= --author= --date= --fixup= "
    "--squash= --trailer= --cleanup= -S|--gpg-sign=? -u|--untracked-files=? -a|--all --amend -n|--no-verify --dry-run "
    "--no-verbose --no-edit"
)
_RENAMES_OR_COPIES = frozenset("-m -M -c -C --move --copy".split())


def keep_books(git: Git, repository: Repository) -> None:
    name = git.subcommand
    if name in ("add", "stage", "update-index"):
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
    """The refs that it sets, by the last fetched state."""
    repository.has_fetched = True
    remote, *specs = git.scan("--depth= --deepen= -j|--jobs= --filter=").operands or [""]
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
    options = git.scan("-u|--update -n|--dry-run -f|--force --chmod= --force-remove --index-info --cacheinfo --stdin")
    if options.has("-n"):
        return
    is_followed = holes.is_known("".join(options.operands))
    if not is_followed or options.has("--index-info", "--cacheinfo", "--stdin", "--chmod"):
        git.state.unknown_stagings += 1
    if is_followed and options.has("--force-remove") and options.operands:
        take(repository.index, {}, git.tracked_operands(repository, options))
    else:
        _stage(git, repository, options, adds_new=not options.has("-u"))


def _stage(git: Git, repository: Repository, options: Options, adds_new: bool) -> None:
    is_known = not holes.open_hole("".join(options.operands)) and not options.has("--pathspec-from-file")
    selects = git.selector(repository, options, options.operands) if is_known else every_path
    if options.has("-f"):
        repository.include_ignored(selects)
    paths = list(filter(selects, differences(repository.index, repository.work)))
    if not adds_new:
        paths = [path for path in paths if path in repository.index]
    take(repository.index, repository.work, paths)


def _commit(git: Git, repository: Repository) -> None:
    options = git.scan(COMMIT_OPTIONS)
    if options.has("--dry-run"):
        return
    if options.has("-a") or options.operands:
        _stage(git, repository, options, adds_new=False)
    if repository.index == repository.tree(repository.head) and not options.has("--amend", "--allow-empty"):
        return
    parent = repository.commit_of("HEAD~1") if options.has("--amend") else repository.head
    repository.move_head(repository.new_commit(repository.index, parent or ""))


def _point_ref(git: Git, repository: Repository) -> None:
    """branch, tag, update-ref and symbolic-ref, which take a name and then where it points."""
    options = git.scan(
        "-m|--message= -F= -u|--set-upstream-to= -d|-D|--delete -l|--list --contains= --merged=? --sort="
    )
    names = options.operands
    if git.subcommand == "branch" and _RENAMES_OR_COPIES.intersection(git.arguments):
        *old, new = [word for word in git.arguments if not word.startswith("-")] or [""]
        names = [new, *old]
    if not holes.is_known("".join(names)):
        repository.has_fetched = True  # as after a fetch, any ref may be new
        return
    if not names or options.has("-d", "-l", "-u"):
        return
    name = names[0].removeprefix("refs/heads/")
    start = names[1].removeprefix("refs/heads/") if len(names) > 1 else "HEAD"
    if commit := repository.commit_of(start):
        repository.refs[name] = commit
        if name in ("HEAD", repository.branch_name):
            repository.moved_head = commit
