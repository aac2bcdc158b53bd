"""Send each git subcommand to the code that reads it."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.git.invocation import Git
from parsers.programs.git.operations import record_operation
from parsers.programs.git.syntax import COMPLETE
from parsers.programs.options import gnu

# Subcommands that change no file of the work tree, unless told to write their output to one.
PASSING = frozenset(
    """
    annotate blame cat-file check-attr check-ignore check-ref-format cherry commit-tree count-objects describe diff
    diff-files diff-index diff-tree for-each-ref fsck gc grep hash-object help interpret-trailers log ls-files
    ls-remote ls-tree merge-base merge-tree mktree name-rev notes pack-refs patch-id prune push range-diff
    reflog repack replace request-pull rerere rev-list rev-parse shortlog show show-branch show-ref status stripspace
    var verify-commit verify-pack verify-tag version whatchanged write-tree
    """.split()
)
# Subcommands that change only refs and the index, which matters to the steps after them.
BOOKKEEPING = frozenset("add commit branch tag fetch remote update-ref symbolic-ref update-index".split())
HANDLERS = {
    "switch": "checkout switch",
    "restore": "restore reset checkout-index read-tree",
    "merge": "merge rebase pull cherry-pick revert",
    "stash": "stash",
    "history": "bisect filter-branch filter-repo",
    "sparse": "sparse-checkout",
    "paths": "clean rm mv apply am merge-file",
    "checkouts": "clone init worktree submodule",
    "settings": "config lfs",
    "exports": "archive bundle format-patch",
}
_MODULES = {name: module for module, names in HANDLERS.items() for name in names.split()}
_CONDITIONS = frozenset("rev-parse show-ref cat-file merge-base symbolic-ref ls-files describe check-ignore".split())
_OUTPUT = gnu("--output= --output-indicator-new= --output-indicator-old= --oneline")
_CONNECTING = frozenset("archive clone fetch pull push ls-remote".split())
_EDITING = frozenset("commit tag merge pull revert cherry-pick rebase am config notes branch add replace".split())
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
    if name in _EDITING:
        from parsers.programs.git.editors import run_editors

        invocation.attempt(run_editors)
    if name in _CONNECTING:
        for code in invocation.options.values("--upload-pack", "--receive-pack"):  # run here for a local remote
            call.run_shell(code, invocation.files.cwd)
    if name in PASSING or name in BOOKKEEPING:
        return _leave_work_tree_alone(invocation)
    if name not in _MODULES:
        return invocation.attempt(_run_alias)
    if invocation.options.has("--dry-run", "--help"):
        return UNDECIDED
    module = __import__(f"parsers.programs.git.{_MODULES[name]}", fromlist=["_"])
    status = invocation.attempt(getattr(module, name.replace("-", "_")))
    invocation.state.has_changed = True
    return status


def _leave_work_tree_alone(invocation: Git) -> Status:
    name, state = invocation.subcommand, invocation.state
    for path in _OUTPUT.scan(invocation.arguments).values("--output") if name in PASSING else ():
        invocation.files.write(path)
    if name in ("show", "cat-file"):  # a stored version that is sent into a file takes the place of its edits
        for write, stream in invocation.world.truncations:
            write.discards |= stream is invocation.call.descriptors.get(1)
    is_stale = state.has_changed
    invocation.call.print(lambda: _output(invocation, is_stale))
    if name in BOOKKEEPING:
        from parsers.programs.git.refs_and_index import keep_books

        invocation.later(lambda repository: keep_books(invocation, repository))
    if name in _STAGING:
        state.has_changed = True
    if name in _CONDITIONS:
        from parsers.programs.git.conditions import status_of

        return status_of(invocation)
    return UNDECIDED


def _output(invocation: Git, is_stale: bool) -> str | None:
    from parsers.programs.git.output import output_of

    return output_of(invocation, is_stale)


def _run_alias(invocation: Git) -> Status:
    import shlex

    call, arguments = invocation.call, invocation.arguments
    alias = (invocation.setting(f"alias.{invocation.subcommand}") or "").strip()
    if not alias:
        return invocation.opaque()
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
