"""Whether a query succeeds that serves as a test, as in `git show-ref -q --verify refs/heads/x && ...`."""

from __future__ import annotations

from parsers.machine import FOLDER, GitFailure
from parsers.model.world import OK, UNDECIDED, Status
from parsers.programs.git.invocation import Git
from parsers.text import holes

# With one of these options a query is run for its status, which is worth asking git.
_TESTS = {"--verify", "--is-ancestor", "--error-unmatch", "--exact-match", "-q", "--quiet", "-e"}
_LOOKS_AT_FILES = ("rev-parse", "ls-files", "check-ignore")  # the first accepts the name of any file


def status_of(git: Git) -> Status:
    """Git itself answers, unless an earlier step may have changed the answer."""
    if not (git.files.is_folder(".") and holes.is_known("".join([git.files.cwd, *git.location(), *git.arguments]))):
        return UNDECIDED
    stream = git.call.descriptors.get(1)
    is_test = not _TESTS.isdisjoint(git.arguments) or (stream is not None and stream.path == "/dev/null")
    try:
        if git.arguments == ["--show-toplevel"]:
            return OK if git.find_repository() else UNDECIDED
        return _status_on_disk(git) if is_test or "@{u" in "".join(git.arguments) else UNDECIDED
    except GitFailure:
        return UNDECIDED


def _status_on_disk(git: Git) -> Status:
    from parsers.programs.git.output import is_safe_query

    if git.state.has_changed or git.may_have_changed_refs or git.world.disk.is_disturbed or not is_safe_query(git):
        return UNDECIDED
    sees_other_files = git.world.written - {"/dev/null"} or git.given_settings() or git.call.variable("GIT_INDEX_FILE")
    if git.subcommand in _LOOKS_AT_FILES and sees_other_files:
        return UNDECIDED
    repository = git.seen_repository()
    if repository is None or git.world.machine.kind(git.files.cwd) != FOLDER:
        return UNDECIDED
    return repository.status_of(git.subcommand, *git.arguments, folder=git.files.cwd)
