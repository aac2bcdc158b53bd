"""git bisect, which checks out the commits that it wants tested."""

from __future__ import annotations

import re
import shlex

from parsers.model.world import Status
from parsers.programs.git.invocation import Git
from parsers.programs.git.repository import Repository
from parsers.programs.git.switching import move_to
from parsers.programs.git.trees import differences, file_entry
from parsers.programs.options import Options, Syntax

_START = Syntax("--term-new|--term-bad= --term-old|--term-good= --no-checkout --first-parent")


class Bisection:
    """One search. `origin` is the branch or commit that it began at, and empty while none is under way."""

    def __init__(self, origin: str = "") -> None:
        self.origin = origin
        self.bad = ""
        self.good: list[str] = []
        self.bad_term, self.good_term = "bad", "good"
        self.paths: list[str] = []
        self.follows_first_parent = False
        self.checks_out = True
        self.is_predictable = True  # until a commit is skipped, or a test's result is not known

    def span(self, repository: Repository) -> list[str]:
        """As the arguments of `git rev-list`."""
        options = ["--first-parent"] if self.follows_first_parent else []
        return [*options, repository.on_disk(self.bad), *(f"^{repository.on_disk(good)}" for good in self.good)]


class _Bisections:
    def __init__(self) -> None:
        self.by_repository: dict[Repository, Bisection] = {}


def bisect(git: Git) -> Status | None:
    action, *words = git.arguments or ["help"]
    if action in ("help", "log", "terms", "visualize", "view"):
        return None
    repository = git.repository()
    git.require_known(action)
    searches = git.world.state(_Bisections).by_repository
    if repository not in searches:
        searches[repository] = _from_disk(git, repository)
    search = searches[repository]
    if action == "start":
        _go_back(git, repository, search, search.origin)
        searches[repository] = _start(git, repository, words)
    elif action == "reset":
        _go_back(git, repository, search, words[0] if words else search.origin)
        searches[repository] = Bisection()
    elif action == "replay" and words:
        return git.call.run_shell(git.files.contents(words[0]), repository.root)
    elif action == "run" and words:
        _run(git, repository, search, words)
    elif search.origin:
        _mark(git, repository, search, action, words)
    return None


def _from_disk(git: Git, repository: Repository) -> Bisection:
    def read(name: str) -> str | None:
        return git.files.read(f"{repository.own_folder}/BISECT_{name}")

    search = Bisection((read("START") or "").strip())
    if not search.origin:
        return search
    terms = (read("TERMS") or "").split()
    if len(terms) == 2:
        search.bad_term, search.good_term = terms
    search.paths = [path for path in shlex.split(read("NAMES") or "") if path != "--"]
    search.follows_first_parent = read("FIRST_PARENT") is not None
    search.checks_out = read("HEAD") is None
    _read_marks(repository, search)
    return search


def _read_marks(repository: Repository, search: Bisection) -> None:
    marks = repository.require("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/bisect")
    for line in marks.splitlines():
        commit, _, name = line.partition(" ")
        if name == search.bad_term:
            search.bad = commit
        elif name.startswith("skip-"):
            search.is_predictable = False
        else:
            search.good.append(commit)


def _go_back(git: Git, repository: Repository, search: Bisection, revision: str) -> None:
    """`reset COMMIT` checks it out even when no search is under way."""
    if revision and search.checks_out:
        move_to(git, repository, git.commit(repository, revision), revision)


def _start(git: Git, repository: Repository, words: list[str]) -> Bisection:
    git.require_known(*words)
    options = _START.scan(words)
    search = Bisection(repository.position)
    search.bad_term = options.value("--term-new") or "bad"
    search.good_term = options.value("--term-old") or "good"
    search.follows_first_parent = options.has("--first-parent")
    search.checks_out = not options.has("--no-checkout")
    count = _revision_count(git, repository, options)
    search.paths = options.operands[count:]
    if commits := [git.commit(repository, name) for name in options.operands[:count]]:
        search.bad, *search.good = commits
    _go_on(git, repository, search)
    return search


def _revision_count(git: Git, repository: Repository, options: Options) -> int:
    """How many of the operands come before the paths."""
    if options.separator is not None:
        return options.separator
    for count, word in enumerate(options.operands):
        if not repository.commit_of(word):
            if git.may_have_new_refs(repository):
                git.world.opaque(git.via)
            return count
    return len(options.operands)


def _mark(git: Git, repository: Repository, search: Bisection, term: str, revisions: list[str]) -> None:
    if term in (search.bad_term, "new"):
        search.bad = git.commit(repository, revisions[0] if revisions else "HEAD")
    elif term in (search.good_term, "old"):
        search.good += [git.commit(repository, name) for name in revisions or ["HEAD"]]
    elif term == "skip":
        search.is_predictable = False
    elif term != "next":
        return
    _go_on(git, repository, search)


def _run(git: Git, repository: Repository, search: Bisection, command: list[str]) -> None:
    if search.origin:
        git.call.run(command, git.files.cwd)
        search.is_predictable = False
        _go_on(git, repository, search)


def _go_on(git: Git, repository: Repository, search: Bisection) -> None:
    """Check out the next commit to test, once both ends are marked."""
    if not (search.bad and search.good and search.checks_out):
        return
    for good in search.good:
        base = repository.merge_base(search.bad, good)
        if base == repository.on_disk(search.bad):
            return  # git refuses a good commit that comes after the bad one
        if base and base != repository.on_disk(good):
            move_to(git, repository, base, "")  # it must be tested first
            search.is_predictable = False
    if not search.is_predictable or repository.on_disk(search.bad) != search.bad:
        _visit_any(git, repository, search)
        return
    # `--bisect` itself would add the marks that are on the disk.
    variables = repository.ask("rev-list", "--bisect-vars", *search.span(repository), "--", *search.paths) or ""
    middle = re.match(r"bisect_rev='?(\w+)", variables)
    if middle is None:
        _visit_any(git, repository, search)
    elif middle[1] != search.bad:
        move_to(git, repository, middle[1], "")


def _visit_any(git: Git, repository: Repository, search: Bisection) -> None:
    """Every file counts that differs between the commits that are still in question."""
    log = repository.require(
        "log", "-m", "-z", "--no-renames", "--name-only", "--format=%x01%H %P", *search.span(repository), "--"
    )
    entries = [entry.split("\0") for entry in log.split("\x01")[1:]]
    in_question = {heading.split()[0] for heading, *_ in entries}
    bad_tree = repository.tree(search.bad)
    paths = set(differences(repository.tree(repository.head), bad_tree))
    paths.update(differences(repository.tree(repository.on_disk(search.bad)), bad_tree))
    for heading, *names in entries:
        if in_question.intersection(heading.split()[1:]):
            paths.update(name.removeprefix("\n") for name in names if name)
    unseen = dict.fromkeys(paths, file_entry("unseen"))
    repository.check_out(unseen, sorted(paths), git.via, is_branch_move=True)
    repository.may_have_failed = True  # where it ends is not known
