"""What git's queries print, for those whose output becomes a path, a revision or a patch."""

from __future__ import annotations

import re

from parsers.machine import GitFailure
from parsers.programs.git.invocation import Git, UnseenRepository
from parsers.programs.git.repository import Repository
from parsers.text import holes

NO_DRIVERS = ["--no-ext-diff", "--no-textconv", "--no-color"]
_PRECAUTIONS = dict.fromkeys(("diff", "diff-tree", "show", "log", "format-patch"), NO_DRIVERS) | {
    "status": ["--ignore-submodules"]
}
_DIFF = (
    r"--cached|--staged|--name-only|--name-status|--diff-filter=\w+|-z|-R|-p|--binary|--no-renames|--relative|--no-color|"
    r"-U\d+|--merge-base"
)
_HISTORY = (
    r"-\d+|-n\d*|--max-count=\d+|--reverse|--first-parent|--no-merges|--all|--(?:format|pretty)=(?:format:)?(?:%[Hh])?"
)
# A query is passed on to git only with these options, none of which writes or runs anything.
_SAFE_OPTIONS = {
    "rev-parse": r"--(?:show-toplevel|show-cdup|show-prefix|git-dir|git-common-dir|absolute-git-dir|"
    r"git-path|abbrev-ref|"
    r"short(?:=\d+)?|verify|quiet|is-inside-work-tree|path-format=\w+)|-q",
    "ls-files": r"-[zcmodistv]+|--(?:stage|cached|modified|others|"
    r"deleted|ignored|exclude-standard|full-name|directory)",
    "ls-tree": r"-[rzd]+|--name-only|--full-tree",
    "diff": _DIFF,
    "show": _DIFF + "|" + _HISTORY,
    "format-patch": r"--stdout|-\d+",
    "log": _HISTORY + "|--name-only|--name-status|--oneline",
    "diff-tree": r"-[rz]+|--no-commit-id|--name-only|--name-status|--diff-filter=\w+",
    "rev-list": _HISTORY + "|--count",
    "status": r"--porcelain|-s|--short|-z|-u(?:no|all)?",
    "grep": r"-[lLiIwFEPze]+|--files-with-matches|--name-only|--untracked|--cached",
    "merge-base": "",
    "describe": r"--tags|--always|--abbrev=\d+",
    "branch": "--show-current",
    "symbolic-ref": "--short|-q",
}
_DESCRIBES_WORK_TREE = {"diff", "status", "grep"}


def output_of(git: Git, is_stale: bool) -> str | None:
    """`is_stale` says that an earlier step may have changed the answer."""
    flags = [argument for argument in git.arguments if argument.startswith("-") and argument != "--"]
    if not _is_safe(git, flags):
        return None
    try:
        repository = git.find_repository()
        if isinstance(repository, UnseenRepository):
            return repository.root + "\n" if git.arguments == ["--show-toplevel"] else None
        if repository is None or not holes.is_known("".join([git.files.cwd, *git.arguments])):
            return None
        return _answer(git, repository, flags, is_stale)
    except GitFailure:
        return None


def _is_safe(git: Git, flags: list[str]) -> bool:
    name = git.subcommand
    if name not in _SAFE_OPTIONS or not all(re.fullmatch(_SAFE_OPTIONS[name], flag) for flag in flags):
        return False
    operands = len(git.arguments) - len(flags)
    if name == "branch":
        return bool(flags) and operands == 0
    return name != "symbolic-ref" or operands == 1


def _answer(git: Git, repository: Repository, flags: list[str], is_stale: bool) -> str | None:
    name = git.subcommand
    is_about_places = name == "rev-parse" and flags and all(re.match("--(?:show|git|abs|is|path)", f) for f in flags)
    if is_stale and name == "ls-files" and not set(flags) - {"-z"} and git.files.cwd == repository.root:
        return _tracked_by_now(git, repository)
    if is_stale and not is_about_places and not _is_between_fixed_commits(git, repository):
        return holes.NAME + "\n" if name == "rev-parse" and "--abbrev-ref" not in flags else None
    if git.world.disk.is_disturbed and name in _DESCRIBES_WORK_TREE and not _is_between_fixed_commits(git, repository):
        return None
    if name == "diff" and "--name-only" in flags:
        return _changed_names(git, repository)
    return repository.ask(name, *_PRECAUTIONS.get(name, ()), *git.arguments, folder=git.files.cwd)


def _tracked_by_now(git: Git, repository: Repository) -> str:
    """Later steps may have been applied too, so every name that was ever tracked may be there."""
    git.catch_up()
    options = git.scan("-z")
    selects = git.selector(repository, options, options.operands)
    paths = sorted(filter(selects, {*repository.index, *repository.index_on_disk}))
    return "".join(holes.MAYBE + path + ("\0" if options.has("-z") else "\n") for path in paths)


def _is_between_fixed_commits(git: Git, repository: Repository) -> bool:
    git.catch_up()
    words = git.arguments[: git.arguments.index("--")] if "--" in git.arguments else git.arguments
    revisions = [r for word in words if not word.startswith("-") for r in re.split(r"\.{2,3}", word)]
    fewest = {"diff": 2, "show": 1, "merge-base": 1}.get(git.subcommand)
    if fewest is None or len(revisions) < fewest:
        return False
    return all(r and "HEAD" not in r and r not in repository.refs and repository.commit_of(r) for r in revisions)


def _changed_names(git: Git, repository: Repository) -> str | None:
    """From --numstat: without refreshing the index, --name-only would list files that were merely touched."""
    arguments = [argument for argument in git.arguments if argument != "--name-only"]
    counts = repository.ask("diff", *NO_DRIVERS, "--numstat", "-z", *arguments, folder=git.files.cwd)
    if counts is None:
        return None
    names = re.findall(r"[-\d]+\t[-\d]+\t(?:\0[^\0]+\0)?([^\0]+)\0", counts)
    return "".join(name + ("\0" if "-z" in arguments else "\n") for name in names)
