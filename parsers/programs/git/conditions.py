"""Whether a query succeeds that serves as a test, as in `git show-ref -q --verify refs/heads/x && ...`."""

from __future__ import annotations

import re
from functools import reduce

from parsers.machine import FOLDER, GitFailure
from parsers.model.answers import Answer, both, either
from parsers.model.streams import leads_to
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.programs.git.invocation import Git
from parsers.programs.options import Options, gnu
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.programs.git.repository import Repository

_FATAL = 128
_REF_TEST = gnu("-q|--quiet --verify --head --heads|--branches --tags --short=? -e --end-of-options -s|--hash=?")
_NAME_RULES = ("{}", "refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")
_PLAIN_NAME = r"(?![0-9a-f]{4,}$|.*HEAD|.*stash)[^~^:@]+"
_LOOKS_AT_FILES = ("rev-parse", "ls-files", "check-ignore")  # the first accepts the name of any file
_MEETS_REMOTE = ("fetch", "pull", "push", "remote")
_MAKES_BRANCH = ("checkout", "switch", "worktree", "stash", "symbolic-ref", *_MEETS_REMOTE)


def status_of(git: Git) -> Status:
    if not _has_sure_place(git):
        return UNDECIDED
    try:
        if git.subcommand == "rev-parse" and _asks_for_repository(git):
            return OK if git.find_repository() else UNDECIDED
        if _is_left_to_git(git):
            return _status_on_disk(git)
        return _status_of_ref_test(git)
    except GitFailure:
        return UNDECIDED


def _has_sure_place(git: Git) -> bool:
    """With `-C` and a folder that is missing, git fails, whichever repository lies above."""
    return git.files.is_folder(".") and holes.is_known("".join(git.location()))


def _asks_for_repository(git: Git) -> bool:
    if "--show-toplevel" in git.arguments:
        return True
    return git.arguments in (["--git-dir"], ["--is-inside-work-tree"]) and _discards_output(git)


def _discards_output(git: Git) -> bool:
    """Then it runs for its status alone, which is worth a query."""
    stream = git.call.descriptors.get(1)
    return stream is not None and stream.path == "/dev/null"


def _is_left_to_git(git: Git) -> bool:
    """Whether it is a test that is not followed through earlier steps."""
    if git.subcommand != "rev-parse":
        return git.subcommand not in ("show-ref", "cat-file")
    if "--verify" in git.arguments:
        return False
    return _discards_output(git) or any("@{u" in word for word in git.arguments)


def _status_on_disk(git: Git) -> Status:
    from parsers.programs.git.output import is_safe_query

    is_stale = git.state.has_changed or git.world.disk.is_disturbed or git.earlier_ref_changes()
    if is_stale or not is_safe_query(git) or not holes.is_known("".join([git.files.cwd, *git.arguments])):
        return UNDECIDED
    if git.subcommand in _LOOKS_AT_FILES and _may_see_other_files(git):
        return UNDECIDED
    repository = git.seen_repository()
    if repository is None or git.world.machine.kind(git.files.cwd) != FOLDER:
        return UNDECIDED
    return repository.status_of(git.subcommand, *git.arguments, folder=git.files.cwd)


def _may_see_other_files(git: Git) -> bool:
    """Than our own query would, which has the machine's disk, settings and index."""
    return bool(git.world.written - {"/dev/null"} or git.given_settings() or git.call.variable("GIT_INDEX_FILE"))


def _status_of_ref_test(git: Git) -> Status:
    options = _REF_TEST.scan(git.arguments)
    answer = _finds_refs(git, options)
    if answer is None:
        return UNDECIDED
    if answer:
        return OK
    is_search = git.subcommand == "show-ref" and not options.has("--verify")
    return FAILED if options.has("-q") or is_search else _FATAL


def _finds_refs(git: Git, options: Options) -> Answer:
    names = options.operands
    is_understood = options.has_only("-q", "--verify", "--heads", "--tags", "--short", "-e", "-s")
    is_test = git.subcommand == "show-ref" or (options.has("--verify", "-e") and len(names) == 1)
    if not (names and is_understood and is_test and holes.is_known("".join(names))) or git.world.disk.is_disturbed:
        return None
    repository = git.seen_repository()
    if repository is None:
        return None
    if git.subcommand != "show-ref":
        return _has_revision(git, repository, names[0])
    if options.has("--verify"):
        return reduce(both, (_has_full_name(git, repository, name) for name in names))
    spaces = tuple(f"refs/{kind}/" for kind in ("heads", "tags") if options.has(f"--{kind}")) or ("refs/",)
    return reduce(either, (_has_ending(git, repository, name, spaces) for name in names))


def _has_revision(git: Git, repository: Repository, revision: str) -> Answer:
    if not git.earlier_ref_changes():
        return repository.commit_of(revision) is not None
    name = re.sub(r"\^\{(?:commit)?\}$", "", revision)
    if not re.fullmatch(_PLAIN_NAME, name):
        return None
    candidates = [name] if name.startswith("refs/") else [rule.format(name) for rule in _NAME_RULES]
    return _has_any(git, repository, candidates, ("refs/",))


def _has_full_name(git: Git, repository: Repository, name: str) -> Answer:
    if name == "HEAD" or name.startswith("refs/"):
        return _has_revision(git, repository, name)
    return False


def _has_ending(git: Git, repository: Repository, name: str, spaces: tuple[str, ...]) -> Answer:
    if not re.fullmatch(_PLAIN_NAME, name):
        return None
    refs = [rule.format(name) for rule in _NAME_RULES]
    refs += [ref for ref in repository.refs_on_disk if ref.endswith(f"/{name}")]
    return _has_any(git, repository, refs, spaces)


def _has_any(git: Git, repository: Repository, refs: list[str], spaces: tuple[str, ...]) -> Answer:
    """Of those refs that lie in one of the spaces, such as `refs/tags/`."""
    answer: Answer = False
    for ref in refs:
        if ref.startswith(spaces):
            answer = either(answer, _has_ref(git, repository, ref))
    return answer


def _has_ref(git: Git, repository: Repository, ref: str) -> Answer:
    """By the disk, then by each earlier step."""
    exists: Answer = ref in repository.refs_on_disk
    for step in git.earlier_ref_changes():
        after = _after_step(step, ref, exists)
        if after != exists:
            has_surely_run = leads_to(step.branch, git.branch) and step.find_repository() is repository
            exists = after if has_surely_run else None
    return exists


def _after_step(step: Git, ref: str, exists: Answer) -> Answer:
    if step.subcommand in _MEETS_REMOTE and not ref.startswith("refs/heads/"):
        return None
    if step.subcommand not in ("branch", "tag", "update-ref", *_MAKES_BRANCH):
        return exists
    if not holes.is_known("".join(step.arguments)) or "--stdin" in step.arguments:
        return None
    name = ref.split("/", 2)[-1]
    if not any(word.endswith(name) for word in step.arguments):
        return exists
    if ref in _surely_made(step):
        return True
    if step.subcommand in _MAKES_BRANCH:
        return exists if exists or not ref.startswith("refs/heads/") else None
    return exists if _is_about_other_kind(step, ref) else None


def _surely_made(step: Git) -> list[str]:
    """A name for the current commit. Most other changes to refs may be refused."""
    words = [word for word in step.arguments if word not in ("-q", "-f")]
    if step.subcommand in ("checkout", "switch") and len(words) == 2 and words[0] in ("-b", "-B", "-c", "-C"):
        return [f"refs/heads/{words[1]}"]
    if step.subcommand in ("branch", "tag") and len(words) == 1:
        return [f"refs/heads/{words[0]}" if step.subcommand == "branch" else f"refs/tags/{words[0]}"]
    return []


def _is_about_other_kind(step: Git, ref: str) -> bool:
    if step.subcommand == "tag":
        return not ref.startswith("refs/tags/")
    return step.subcommand == "branch" and ref.startswith("refs/tags/")
