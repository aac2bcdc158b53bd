"""Whether a query that asks after a ref succeeds, as in `git show-ref -q --verify refs/heads/x && ...`."""

from __future__ import annotations

import re
from functools import reduce

from parsers.machine import GitFailure
from parsers.model.answers import Answer, both, either
from parsers.model.streams import leads_to
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.programs.git.invocation import Git
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.programs.git.repository import Repository

_FATAL = 128
_NAME_RULES = ("{}", "refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")
_PLAIN_NAME = r"(?![0-9a-f]{4,}$|.*HEAD|.*stash)[^~^:@]+"
_MEETS_REMOTE = ("fetch", "pull", "push", "remote")
_MAKES_BRANCH = ("checkout", "switch", "worktree", "stash", "symbolic-ref", *_MEETS_REMOTE)


def status_of(git: Git) -> Status:
    try:
        if git.subcommand == "rev-parse" and "--show-toplevel" in git.arguments:
            return OK if git.find_repository() else UNDECIDED
        answer = _answer(git)
    except GitFailure:
        return UNDECIDED
    if answer is None:
        return UNDECIDED
    if answer:
        return OK
    is_quiet = "-q" in git.arguments or "--quiet" in git.arguments
    is_search = git.subcommand == "show-ref" and "--verify" not in git.arguments
    return FAILED if is_quiet or is_search else _FATAL


def _answer(git: Git) -> Answer:
    options = git.scan("-q|--quiet --verify --heads|--branches --tags --short=? -e --end-of-options -s|--hash=?")
    names = options.operands
    is_understood = all(
        name in ("-q", "--verify", "--heads", "--tags", "--short", "-e", "-s") for name, _ in options.found
    )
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
    name = re.sub(r"\^\{(?:commit)?\}$", "", revision)
    if not any(_may_change_refs(step) for step in git.state.steps):
        return repository.commit_of(revision) is not None
    if not re.fullmatch(_PLAIN_NAME, name):
        return None
    candidates = [rule.format(name) for rule in _NAME_RULES]
    if name.startswith("refs/"):
        candidates = [name]
    return reduce(either, (_has_ref(git, repository, ref) for ref in candidates if ref.startswith("refs/")))


def _has_full_name(git: Git, repository: Repository, name: str) -> Answer:
    if name == "HEAD" or name.startswith("refs/"):
        return _has_revision(git, repository, name)
    return False


def _has_ending(git: Git, repository: Repository, name: str, spaces: tuple[str, ...]) -> Answer:
    if not re.fullmatch(_PLAIN_NAME, name):
        return None
    refs = [rule.format(name) for rule in _NAME_RULES]
    refs += [ref for ref in repository.refs_on_disk if ref.endswith(f"/{name}")]
    answer: Answer = False
    for ref in refs:
        if ref.startswith(spaces):
            answer = either(answer, _has_ref(git, repository, ref))
    return answer


def _may_change_refs(step: Git) -> bool:
    reads_only = "rev-parse show-ref cat-file status log diff show ls-files grep add stage config".split()
    return step.subcommand not in reads_only


def _has_ref(git: Git, repository: Repository, ref: str) -> Answer:
    """By the disk, then by each earlier step."""
    exists: Answer = ref in repository.refs_on_disk
    for step in filter(_may_change_refs, git.state.steps):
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
