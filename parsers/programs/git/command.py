"""Send each git subcommand to the code that reads it."""

from __future__ import annotations

from collections.abc import Callable

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.git.invocation import Git
from parsers.programs.git.state import GitState
from parsers.text import holes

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
BOOKKEEPING = frozenset("add stage commit branch tag fetch remote update-ref symbolic-ref update-index".split())
HANDLERS = {
    "switching": "checkout switch restore reset checkout-index read-tree",
    "merging": "merge rebase pull cherry-pick revert",
    "stashing": "stash",
    "paths": "clean rm mv apply am merge-file",
    "checkouts": "clone init worktree submodule sparse-checkout",
    "settings": "config lfs",
    "exporting": "archive bundle format-patch",
}
_MODULES = {name: module for module, names in HANDLERS.items() for name in names.split()}


def git(call: Call) -> Status:
    invocation = Git(call)
    name, world = invocation.subcommand, call.world
    if not name or invocation.arguments[:1] in (["--help"], ["-h"]):
        return UNDECIDED
    if name in _MODULES:
        module = __import__(f"parsers.programs.git.{_MODULES[name]}", fromlist=["_"])
        handler: Callable[[Git], Status | None] = getattr(module, name.replace("-", "_"))
        status = invocation.attempt(handler)
        world.state(GitState).has_changed = True
        return status
    if name not in PASSING and name not in BOOKKEEPING:
        return _run_alias(invocation)
    if any(argument.startswith("--o") for argument in invocation.arguments) and name in PASSING:
        for path in invocation.scan("--output= --output-indicator-new= --output-indicator-old= --oneline").values(
            "--output"
        ):
            invocation.files.write(path)
    has_git_changed = world.state(GitState).has_changed
    call.print(lambda: _output(invocation, has_git_changed))
    if name in BOOKKEEPING:
        # Put off, so that `git add && git commit` costs no query.
        world.state(GitState).bookkeeping.append(world.as_of_now(lambda: _keep_books(invocation)))
        world.state(GitState).has_changed |= name in ("add", "stage", "commit", "update-index")
    if name == "rev-parse" and "--show-toplevel" in invocation.arguments and invocation.find_repository():
        return 0
    return UNDECIDED


def _output(invocation: Git, is_stale: bool) -> str | None:
    from parsers.programs.git.output import output_of

    return output_of(invocation, is_stale)


def _keep_books(invocation: Git) -> None:
    from parsers.programs.git.bookkeeping import keep_books

    keep_books(invocation)


def _run_alias(invocation: Git) -> Status:
    call, key = invocation.call, f"alias.{invocation.subcommand}".lower()
    settings = dict(setting.partition("=")[::2] for setting in invocation.global_options.values("-c"))
    for number in range(8):
        settings.setdefault(
            call.variable(f"GIT_CONFIG_KEY_{number}") or "", call.variable(f"GIT_CONFIG_VALUE_{number}") or ""
        )
    alias = {name.lower(): value for name, value in (call.world.state(GitState).settings | settings).items()}.get(key)
    repository = invocation.find_repository()
    root = repository if isinstance(repository, str) else repository.root if repository else invocation.files.cwd
    if alias is None and holes.is_known(key + root):
        alias = (call.world.machine.git(root, "config", "--get", key) or "").strip()
    if not alias:
        return call.opaque(invocation.via)
    if alias.startswith("!"):
        return call.run(
            ["sh", "-c", alias[1:] + ' "$@"' * bool(invocation.arguments), "git", *invocation.arguments], root
        )
    import shlex

    leading = call.arguments[: len(call.arguments) - len(invocation.arguments) - 1]
    try:
        return call.run(["git", *leading, *shlex.split(alias), *invocation.arguments])
    except ValueError:
        return UNDECIDED  # git rejects an alias with an open quote too
