"""The subcommands that make, move and remove whole checkouts."""

from __future__ import annotations

import posixpath
import re

from parsers.effects import CREATE, Write
from parsers.machine import FILE, FOLDER, child
from parsers.model import transfer
from parsers.model.disk import Disk, Node
from parsers.model.world import LIKELY, Status
from parsers.programs import split_at
from parsers.programs.git.invocation import Git
from parsers.programs.git.trees import differences, is_submodule
from parsers.text import holes


def _new_checkout(git: Git, path: str, is_branch_move: bool = False) -> Status | None:
    files, disk = git.files, git.world.disk
    place = files.locate(path)
    if place is None or (disk.node(place).exists and disk.entries(place) and not disk.is_disturbed):
        return None  # git refuses a folder that is not empty
    for write in (Write(place, CREATE, git.via, is_folder=True), Write(child(place, holes.DEEP), CREATE, git.via)):
        write.is_checkout, write.is_branch_move = True, is_branch_move
        git.world.write(write)
    _simulate_checkout(disk, place)
    return LIKELY


def _simulate_checkout(disk: Disk, place: str) -> None:
    missing = [place]
    while disk.node(posixpath.dirname(missing[-1])).exists is False:
        missing.append(posixpath.dirname(missing[-1]))
    for folder in (*reversed(missing), f"{place}/.git"):
        disk.put(folder, Node(FOLDER))
    disk.add_unknown_names(place)


def clone(git: Git) -> Status | None:
    options = git.options
    if not options.operands:
        return None
    for folder in options.values("--separate-git-dir"):
        git.files.fill(folder)
    if len(options.operands) > 1:
        return _new_checkout(git, options.operands[1])
    address = options.operands[0].rstrip("/").removesuffix("/.git")
    name = transfer.base_name(address).rpartition(":")[2].removesuffix(".git")
    return _new_checkout(git, f"{name}.git" if options.has("--bare") else name)


def init(git: Git) -> Status:
    options = git.options
    folder = options.operands[0] if options.operands else "."
    if options.has("--bare"):
        git.files.fill(folder)
    elif not git.files.node(f"{folder}/.git").exists:
        git.files.fill(f"{folder}/.git")
    return LIKELY


def worktree(git: Git) -> Status | None:
    words = git.operands
    if git.action == "add" and words:
        git.operation.moves_branch = True
        return _new_checkout(git, words[0], is_branch_move=git.files.node(words[0]).exists is not True)
    if git.action in ("remove", "move") and words:
        git.require_known(*words)
        _remove_or_move_worktree(git, _worktree_path(git, words[0]))
    return None


def _remove_or_move_worktree(git: Git, path: str) -> None:
    files = git.files
    if git.action == "remove":
        _discard_what_is_only_there(git, path)
        writes = git.world.private_writes("/", lambda: files.remove(path, recursive=True))
    else:
        destination = transfer.landing(files, path, git.operands[-1])
        writes = git.world.private_writes("/", lambda: transfer.move(files, path, destination))
    for write in writes:
        write.is_checkout, write.discards = True, False
        write.is_branch_move = not git.is_forced  # git then removes only a worktree that holds no uncommitted work
        git.world.write(write)


def _discard_what_is_only_there(git: Git, path: str) -> None:
    """A worktree's ignored files go with it in any case, and its uncommitted work goes by force."""
    place = git.files.resolve(path)
    if git.world.machine.kind(f"{place}/.git") != FILE:
        return
    git.catch_up()
    worktree = Git(git.call.child(["git"], cwd=place)).seen_repository()
    if worktree is None:
        return
    lost = set(worktree.ignored)
    if git.is_forced:
        lost.update(differences(worktree.tree(worktree.head), worktree.work))
    for name in sorted(lost):
        git.remove(child(place, name), is_checkout=True)


def _worktree_path(git: Git, name: str) -> str:
    """A worktree may be named by the end of its path."""
    listing = git.repository().require("worktree", "list", "--porcelain")
    if git.files.is_folder(name):
        return name
    linked = re.findall(r"(?m)^worktree (.*)$", listing)[1:]
    return next((path for path in linked if path.endswith(f"/{name}")), name)


def submodule(git: Git) -> Status | None:
    action, words = git.action, git.operands
    if action in ("", "status", "summary"):
        return None
    if action in ("add", "set-url", "set-branch") and words:
        git.files.write(f"{git.repository().root}/.gitmodules")
    if action == "add" and words:
        return _new_checkout(git, words[1] if len(words) > 1 else transfer.base_name(words[0]).removesuffix(".git"))
    if action == "foreach":
        _run_in_submodules(git)
    if action == "deinit":
        _empty_submodules(git)
    return git.opaque()


def _empty_submodules(git: Git) -> None:
    repository = git.repository()
    for path in git.tracked_operands(repository):
        if is_submodule(repository.index[path]):
            git.files.discarding(git.is_forced).remove(child(repository.root, path), recursive=True)


def _run_in_submodules(git: Git) -> None:
    repository = git.repository()
    _, words = split_at(git.arguments, "foreach")
    code = re.sub(r"^(?:--\w+ )+", "", " ".join(words))  # without foreach's own options
    for path in [path for path, entry in repository.index.items() if is_submodule(entry)]:
        git.call.run_shell(code, child(repository.root, path))
