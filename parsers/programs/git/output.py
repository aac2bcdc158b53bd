"""What git's queries print, for those whose output becomes a path, a revision or a patch."""

from __future__ import annotations

import re

from parsers.machine import GitFailure
from parsers.programs import split_at
from parsers.programs.git.invocation import Git, UnseenRepository
from parsers.programs.git.repository import Repository
from parsers.text import holes

NO_DRIVERS = ["--no-ext-diff", "--no-textconv", "--no-color"]
_PRECAUTIONS = dict.fromkeys(("diff", "diff-tree", "show", "log", "format-patch"), NO_DRIVERS)
_PRECAUTIONS["status"] = ["--ignore-submodules"]
_DIFF = (
    r"--cached|--staged|--name-only|--name-status|--diff-filter=\w+|-z|-R|-p|--binary|--no-renames|--relative|--no-color|"
    r"-U\d+|--merge-base|--numstat"
)
_HISTORY = (
    r"-\d+|-n\d*|--max-count=\d+|--reverse|--first-parent|--no-merges|--all|--(?:format|pretty)=(?:format:)?(?:%[Hh])?"
)
_PLACES = r"--(?:show-toplevel|show-cdup|show-prefix|git-dir|git-common-dir|absolute-git-dir|git-path)"
# A query is passed on to git only with these options, none of which writes or runs anything.
_SAFE_OPTIONS = {
    "rev-parse": _PLACES
    + r"|--(?:abbrev-ref|symbolic-full-name|short(?:=\d+)?|verify|quiet|is-inside-work-tree|path-format=\w+)|-q",
    "ls-files": r"-[zcmodistuvx]+|--(?:stage|cached|modified|others|deleted|ignored|unmerged|exclude-standard|"
    r"full-name|directory|eol|deduplicate|error-unmatch|abbrev(?:=\d+)?|(?:format|exclude)=.*)",
    "ls-tree": r"-[rzdlt]+|--(?:name-only|full-tree|full-name|long|abbrev(?:=\d+)?)",
    "diff": _DIFF,
    "show": _DIFF + "|" + _HISTORY,
    "format-patch": r"--stdout|-\d+",
    "log": _HISTORY + "|--name-only|--name-status|--oneline",
    "diff-tree": r"-[rz]+|--no-commit-id|--name-only|--name-status|--diff-filter=\w+",
    "rev-list": _HISTORY + "|--count",
    "status": r"--porcelain|-s|--short|-z|-u(?:no|all)?",
    "grep": r"-[lLiIwFEPze]+|--files-with-matches|--name-only|--untracked|--cached",
    "cat-file": "-e",
    "merge-base": "--is-ancestor",
    "describe": r"--tags|--always|--exact-match|--abbrev=\d+",
    "check-ignore": "-q|--quiet",
    "for-each-ref": r"--format=%\((?:refname|objectname)(?::short)?\)",
    "branch": "--show-current|--list|-[lar]|--all|--remotes",
    "tag": "--list|-l",
    "show-ref": r"--(?:heads|tags|verify|hash|quiet)|-[sq]",
    "symbolic-ref": "--short|--quiet|-q",
}
_DESCRIBES_WORK_TREE = {"diff", "status", "grep"}
_REF_NAMES = {"--abbrev-ref", "--symbolic-full-name"}
_LISTS_REFS = {"branch", "tag", "show-ref", "for-each-ref"}


def output_of(git: Git, is_stale: bool) -> str | None:
    """`is_stale` says that an earlier step may have changed the answer."""
    if not is_safe_query(git):
        return None
    try:
        repository = git.find_repository()
        if isinstance(repository, UnseenRepository):
            return repository.root + "\n" if git.arguments == ["--show-toplevel"] else None
        if repository is None or not holes.is_known("".join([git.files.cwd, *git.arguments])):
            return None
        if is_stale and not _asks_for_places(git):
            names_commit = git.subcommand == "rev-parse" and _REF_NAMES.isdisjoint(git.arguments)
            return holes.NAME + "\n" if names_commit else None
        return _answer(git, repository)
    except GitFailure:
        return None


def _flags(git: Git) -> list[str]:
    return [argument for argument in git.arguments if argument.startswith("-") and argument != "--"]


def is_safe_query(git: Git) -> bool:
    """Whether git may be run with these very arguments."""
    name, flags = git.subcommand, _flags(git)
    if name not in _SAFE_OPTIONS or not all(re.fullmatch(_SAFE_OPTIONS[name], flag) for flag in flags):
        return False
    operand_count = len(git.arguments) - len(flags)
    if name in ("branch", "tag"):  # otherwise an operand names a ref to make
        before_separator, _ = split_at(git.arguments, "--")
        return operand_count == 0 or "--list" in before_separator or "-l" in before_separator
    return name != "symbolic-ref" or operand_count == 1


def _asks_for_places(git: Git) -> bool:
    flags = _flags(git)
    if git.subcommand != "rev-parse" or not flags:
        return False
    return all(flag.startswith(("--show", "--git", "--abs", "--is", "--path")) for flag in flags)


def _answer(git: Git, repository: Repository) -> str | None:
    name, is_disturbed = git.subcommand, git.world.disk.is_disturbed
    if is_disturbed and name in _DESCRIBES_WORK_TREE:
        return None
    if name == "check-ignore":
        return None  # only its status is asked for, since an earlier step may write the patterns
    if name == "diff" and "--name-only" in git.arguments:
        return _changed_names(git, repository)
    question = [name, *_PRECAUTIONS.get(name, ()), *git.arguments]
    lists_refs = name in _LISTS_REFS and git.arguments != ["--show-current"]
    if lists_refs or (name == "rev-parse" and "--verify" in git.arguments):
        if not is_disturbed and not git.may_have_changed_refs:
            return repository.search(*question, folder=git.files.cwd)
        if lists_refs:
            return None
    return repository.ask(*question, folder=git.files.cwd)


def _changed_names(git: Git, repository: Repository) -> str | None:
    """From --numstat: without refreshing the index, --name-only would list files that were merely touched."""
    arguments = [argument for argument in git.arguments if argument != "--name-only"]
    counts = repository.ask("diff", *NO_DRIVERS, "--numstat", "-z", *arguments, folder=git.files.cwd)
    if counts is None:
        return None
    names = re.findall(r"[-\d]+\t[-\d]+\t(?:\0[^\0]+\0)?([^\0]+)\0", counts)
    return "".join(name + ("\0" if "-z" in arguments else "\n") for name in names)
