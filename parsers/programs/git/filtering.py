"""git filter-branch. It ends by checking out the rewritten commit, so the filters' work on that commit counts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from parsers.effects import DELETE, Write
from parsers.machine import ABSENT, FOLDER
from parsers.model.disk import Node, child
from parsers.model.streams import Stream
from parsers.programs.git.invocation import Git
from parsers.programs.git.repository import Repository
from parsers.programs.git.trees import Tree, differences, file_entry
from parsers.programs.options import Options, Syntax
from parsers.text import holes

_TEXT_FILTERS = "--setup --env-filter --parent-filter --msg-filter --commit-filter --tag-name-filter".split()
_EVERY_BRANCH = ("--all", "--branches")
_FILTER_BRANCH = Syntax(
    " ".join(f"{name}=" for name in _TEXT_FILTERS)
    + " --tree-filter= --index-filter= --subdirectory-filter= --original= --state-branch= -d=",
    stops=True,
)


def filter_branch(git: Git) -> None:
    options = _FILTER_BRANCH.scan(git.arguments)
    repository = git.repository()
    git.require_known(*options.values("-d", "--subdirectory-filter"))
    workshop = git.files.resolve(options.value("-d") or f"{repository.root}/.git-rewrite")
    before = repository.tree(repository.head)
    after = _filtered(git, repository, options, workshop)
    if _rewrites_head(repository, options):
        repository.check_out_and_stage(after, differences(before, after), git.via)
        repository.move_head(repository.new_commit(after, repository.head))


def _filtered(git: Git, repository: Repository, options: Options, workshop: str) -> Tree:
    """The current commit's tree after all the filters. `workshop` is git's own folder for the job."""
    tree = dict(repository.tree(repository.head))
    if folder := options.value("--subdirectory-filter"):
        prefix = folder.strip("/") + "/"
        tree = {path.removeprefix(prefix): entry for path, entry in tree.items() if path.startswith(prefix)}
    for code in options.values(*_TEXT_FILTERS):
        _run_filter(git, workshop, Node(FOLDER), code)
    if tree_filter := options.value("--tree-filter"):
        _filter_tree(git, repository, workshop, tree_filter, tree)
    if index_filter := options.value("--index-filter"):
        tree = _filter_index(git, repository, workshop, index_filter, tree)
    return tree


def _rewrites_head(repository: Repository, options: Options) -> bool:
    words = options.operands
    revisions = words[: words.index("--")] if "--" in words[1:] else words
    if options.has(*_EVERY_BRANCH) or any(word.startswith(_EVERY_BRANCH) for word in revisions):
        return True
    if not holes.is_known("".join(revisions)):
        return True
    tips = [re.split(r"\.{2,3}", word)[-1] for word in revisions if not word.startswith(("^", "-"))]
    own_names = {"", "HEAD", "@", repository.branch_name, f"refs/heads/{repository.branch_name}"}
    return not tips or not own_names.isdisjoint(tips)


def _run_filter(git: Git, workshop: str, tree: Node, code: str, cwd: str = "") -> list[Write]:
    """Returns its writes within the workshop, which is removed afterwards."""
    world, disk = git.world, git.world.disk
    disk.put(workshop, Node(FOLDER))
    disk.put(f"{workshop}/t", tree, copied_from=tree.source)
    variables = {"GIT_INDEX_FILE": f"{workshop}/index", "GIT_COMMIT": holes.NAME}
    stdin = Stream(lambda: world.unknown("a commit's text"))
    return world.private_writes(
        f"{workshop}/", lambda: git.call.run(["sh", "-c", code], cwd or f"{workshop}/t", variables, stdin)
    )


def _filter_tree(git: Git, repository: Repository, workshop: str, code: str, tree: Tree) -> None:
    """The work tree stands for the commit's files, since git goes on only if it has no edits."""
    copy = f"{workshop}/t/"
    writes = _run_filter(git, workshop, Node(FOLDER, source=repository.root), code)
    for place, write in _each_file(writes):
        path = place.removeprefix(copy)
        if not place.startswith(copy) or path.startswith((".git/", ".git-rewrite/")):
            continue
        if not holes.is_definite(path):
            git.world.write(Write(child(repository.root, path), write.action, git.via))
        elif git.world.disk.node(place).kind == ABSENT:
            tree.pop(path, None)
        elif path in tree or (write.action != DELETE and not _is_untracked(git, repository, path)):
            tree[path] = file_entry(f"filtered {git.world.serial()}")
    git.world.disk.put(workshop, Node(ABSENT))


def _is_untracked(git: Git, repository: Repository, path: str) -> bool:
    return bool(git.files.node(child(repository.root, path), follow=False).exists)


def _each_file(writes: list[Write]) -> Iterator[tuple[str, Write]]:
    for write in writes:
        members = write.members() if write.members else [(write.path, write.is_folder)]
        yield from ((path, write) for path, is_folder in members if not is_folder)


def _filter_index(git: Git, repository: Repository, workshop: str, code: str, tree: Tree) -> Tree:
    """Its git commands work on an index of their own."""
    real_index, unknown_stagings = repository.index, git.state.unknown_stagings
    repository.index = dict(tree)
    try:
        _run_filter(git, workshop, Node(FOLDER), code, cwd=repository.root)
        git.catch_up()
        filtered = repository.index
    finally:
        repository.index = real_index
    if git.state.unknown_stagings > unknown_stagings:
        git.world.unresolved("the files that the index filter changes", git.via)
    return filtered
