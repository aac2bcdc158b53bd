"""Send each git subcommand to the code that reads it."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.git.invocation import Git
from parsers.programs.git.operations import record_operation
from parsers.programs.git.syntax import COMPLETE
from parsers.programs.options import gnu

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.programs.git.repository import Repository

# These change no file of the work tree, unless told to write their output to one.
PASSING = frozenset(
    """
    annotate blame cat-file check-attr check-ignore check-ref-format cherry commit-tree count-objects describe diff
    diff-files diff-index diff-tree for-each-ref fsck gc grep hash-object help interpret-trailers log ls-files
    ls-remote ls-tree merge-base merge-tree mktree name-rev notes pack-refs patch-id prune push range-diff
    reflog repack replace request-pull rerere rev-list rev-parse shortlog show show-branch show-ref status stripspace
    var verify-commit verify-pack verify-tag version whatchanged write-tree
    """.split()
)
# These change only refs and the index, which matters to the steps after them.
BOOKKEEPING = frozenset("add commit branch tag fetch remote update-ref symbolic-ref update-index".split())
HANDLERS = {
    "switching": "checkout switch",
    "restoring": "restore reset checkout-index read-tree",
    "merging": "merge rebase pull cherry-pick revert",
    "stashing": "stash",
    "history": "bisect filter-branch filter-repo",
    "sparse": "sparse-checkout",
    "paths": "clean rm mv apply am merge-file",
    "checkouts": "clone init worktree submodule",
    "settings": "config lfs",
    "exporting": "archive bundle format-patch",
}
_MODULES = {name: module for module, names in HANDLERS.items() for name in names.split()}
_MAY_EDIT = frozenset("commit tag merge pull revert cherry-pick rebase config notes branch add replace".split())
_CONDITIONS = frozenset("rev-parse show-ref cat-file merge-base symbolic-ref ls-files describe check-ignore".split())
_OUTPUT = gnu("--output= --output-indicator-new= --output-indicator-old= --oneline")
_STAGING = frozenset("add commit update-index".split())


def git(call: Call) -> Status:
    invocation = Git(call)
    name = invocation.subcommand
    if not name or invocation.arguments[:1] in (["--help"], ["-h"]):
        return UNDECIDED
    record_operation(invocation)
    if name not in PASSING:
        invocation.global_options.refuse_unknown(invocation.files)
    if name in COMPLETE and not invocation.is_query:
        invocation.options.refuse_unknown(invocation.files)
    if name in _MAY_EDIT and not _has_its_message(invocation):
        from parsers.programs.git.editing import run_editors

        run_editors(invocation)
    if name in _MODULES and invocation.options.has("--dry-run", "--help"):
        return UNDECIDED
    if name in _MODULES:
        module = __import__(f"parsers.programs.git.{_MODULES[name]}", fromlist=["_"])
        status = invocation.attempt(getattr(module, name.replace("-", "_")))
        invocation.state.has_changed = True
    elif name in PASSING or name in BOOKKEEPING:
        status = _leave_work_tree_alone(invocation)
    else:
        return invocation.attempt(_run_alias)
    return status


def _has_its_message(invocation: Git) -> bool:
    """A quick test that spares the everyday `git add` and `git commit -m` a closer look."""
    flags = [argument for argument in invocation.arguments if argument.startswith("-")]
    if invocation.subcommand == "add":
        return set(flags) <= {"-A", "-u", "-f", "--all", "--"}
    return invocation.subcommand == "commit" and flags in (["-m"], ["-am"], ["-qm"], ["-q", "-m"], ["-a", "-m"])


def _leave_work_tree_alone(invocation: Git) -> Status:
    name, state = invocation.subcommand, invocation.state
    if name in PASSING and any(argument.startswith("--o") for argument in invocation.arguments):
        _write_output_files(invocation)
    is_stale = state.has_changed
    invocation.call.print(lambda: _output(invocation, is_stale))
    if name in BOOKKEEPING:
        invocation.later(lambda repository: _keep_books(invocation, repository))
    if name in _STAGING:
        state.has_changed = True
    if name in _CONDITIONS:
        from parsers.programs.git.conditions import status_of

        return status_of(invocation)
    return UNDECIDED


def _write_output_files(invocation: Git) -> None:
    for path in _OUTPUT.scan(invocation.arguments).values("--output"):
        invocation.files.write(path)


def _output(invocation: Git, is_stale: bool) -> str | None:
    from parsers.programs.git.output import output_of

    return output_of(invocation, is_stale)


def _keep_books(invocation: Git, repository: Repository) -> None:
    from parsers.programs.git.bookkeeping import keep_books

    keep_books(invocation, repository)


def _run_alias(invocation: Git) -> Status:
    import shlex

    call, arguments = invocation.call, invocation.arguments
    alias = (invocation.setting(f"alias.{invocation.subcommand}") or "").strip()
    if not alias:
        return call.opaque(invocation.via)
    if alias.startswith("!"):
        code = f'{alias[1:]} "$@"' if arguments else alias[1:]
        repository = invocation.find_repository()
        return call.run(["sh", "-c", code, "git", *arguments], repository.root if repository else invocation.files.cwd)
    try:
        words = shlex.split(alias)
    except ValueError:
        return UNDECIDED  # git rejects an alias with an open quote too
    global_options = call.arguments[: len(call.arguments) - len(arguments) - 1]
    return call.run(["git", *global_options, *words, *arguments])
