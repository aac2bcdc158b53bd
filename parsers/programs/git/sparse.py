"""git sparse-checkout, which is a branch move: only files that git can give back come and go."""

from __future__ import annotations

import posixpath

from parsers.machine import child, is_within
from parsers.programs.git.invocation import Git
from parsers.programs.git.repository import Repository
from parsers.text import holes


def sparse_checkout(git: Git) -> None:
    if git.is_query:
        return
    repository = git.repository()
    if git.action == "disable":
        _bring_back(git, repository, list(repository.index))
    elif git.action in ("set", "add") and _names_cones(git):
        _select(git, repository, [posixpath.relpath(git.files.resolve(name), repository.root) for name in git.operands])
    else:
        git.move_unforeseen()


def _names_cones(git: Git) -> bool:
    if git.options.has("--no-cone", "--stdin") or not holes.is_known("".join(git.operands)):
        return False
    if git.options.has("--cone") or git.setting("core.sparseCheckout") != "true":
        return True
    return git.setting("core.sparseCheckoutCone") == "true"


def _select(git: Git, repository: Repository, cones: list[str]) -> None:
    """A cone holds all below its folder, and the files directly in each folder above it."""

    def is_selected(folder: str) -> bool:
        return not folder or any(is_within(folder, cone) or is_within(cone, folder) for cone in cones)

    def outermost_unselected(path: str) -> str:
        while not is_selected(posixpath.dirname(path)):
            path = posixpath.dirname(path)
        return path

    selected = {path for path in repository.index if is_selected(posixpath.dirname(path))}
    _bring_back(git, repository, sorted(selected))
    if git.action == "add":
        return
    leaving = sorted(repository.index.keys() - selected - repository.edited_files())
    emptied = set(map(outermost_unselected, leaving))
    for path in repository.ignored:  # git removes these with a folder that holds nothing else
        if outermost_unselected(path) in emptied:
            git.remove(child(repository.root, path))
    as_git_sees_it = dict(repository.work)
    repository.check_out({}, leaving, git.moving)
    repository.work = as_git_sees_it


def _bring_back(git: Git, repository: Repository, paths: list[str]) -> None:
    absent = [path for path in paths if git.files.node(child(repository.root, path), follow=False).exists is False]
    repository.check_out(repository.index, [path for path in absent if path in repository.work], git.moving)
