"""The subcommands that make, move and remove whole checkouts."""

from __future__ import annotations

import posixpath
import re

from parsers.effects import CREATE, MODIFY, Write
from parsers.machine import FOLDER
from parsers.model import transfer
from parsers.model.disk import Disk, Node, child
from parsers.model.world import LIKELY, Status
from parsers.programs.git.invocation import Git
from parsers.programs.git.trees import is_submodule
from parsers.programs.operands import split_at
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
    options = git.scan(
        "-b|--branch= -o|--origin= -u|--upload-pack= -c|--config= -j|--jobs= --depth= --reference= "
        "--template= --filter= "
        "--separate-git-dir= --shallow-since= --shallow-exclude= --revision= --bare|--mirror"
    )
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
    options = git.scan("-b|--initial-branch= --template= --separate-git-dir= --object-format= --bare")
    folder = options.operands[0] if options.operands else "."
    if options.has("--bare"):
        git.files.fill(folder)
    elif not git.files.node(f"{folder}/.git").exists:
        git.files.fill(f"{folder}/.git")
    return LIKELY


def worktree(git: Git) -> Status | None:
    options = git.scan("-b|-B= --reason= -f|--force")
    action, *words = options.operands or [""]
    if action == "add" and words:
        return _new_checkout(git, words[0], is_branch_move=git.files.node(words[0]).exists is not True)
    if action in ("remove", "move") and words:
        _remove_or_move_worktree(git, action, words, is_forced=options.has("-f"))
    return None


def _remove_or_move_worktree(git: Git, action: str, words: list[str], is_forced: bool) -> None:
    git.require_known(*words)
    path = _worktree_path(git, words[0])
    writes_before = len(git.world.effects.writes)
    if action == "remove":
        git.files.remove(path, recursive=True)
    elif len(words) > 1:
        transfer.move(git.files, path, transfer.landing(git.files, path, words[1]))
    for write in git.world.effects.writes[writes_before:]:
        write.is_checkout = True
        write.is_branch_move = not is_forced  # git then removes only a worktree that holds no uncommitted work


def _worktree_path(git: Git, name: str) -> str:
    """A worktree may be named by the end of its path."""
    listing = git.repository().require("worktree", "list", "--porcelain")
    if git.files.is_folder(name):
        return name
    linked = re.findall(r"(?m)^worktree (.*)$", listing)[1:]
    return next((path for path in linked if path.endswith(f"/{name}")), name)


def submodule(git: Git) -> Status | None:
    options = git.scan("-b|--branch= --name= --depth= --reference= -j|--jobs=")
    action, *words = options.operands or ["status"]
    if action in ("status", "summary"):
        return None
    if action in ("add", "set-url", "set-branch") and words:
        git.files.write(f"{git.repository().root}/.gitmodules")
    if action == "add" and words:
        return _new_checkout(git, words[1] if len(words) > 1 else transfer.base_name(words[0]).removesuffix(".git"))
    if action == "foreach":
        _run_in_submodules(git)
    if action == "deinit":
        for path in words:
            git.files.remove(path, recursive=True)
    return git.call.opaque(git.via)


def _run_in_submodules(git: Git) -> None:
    repository = git.repository()
    _, words = split_at(git.arguments, "foreach")
    code = re.sub(r"^(?:--\w+ )+", "", " ".join(words))  # without foreach's own options
    for path in [path for path, entry in repository.index.items() if is_submodule(entry)]:
        git.call.run_shell(code, child(repository.root, path))


def sparse_checkout(git: Git) -> None:
    if git.arguments[:1] not in (["list"], ["check-rules"], []):
        git.files.fill(git.repository().root, MODIFY)
