"""Record what a git command does to its repository. Git is not asked, since every `git commit` comes through here."""

from __future__ import annotations

import posixpath
import re

from parsers.effects import INDEX, REFS, UNAVAILABLE, GitOperation, Intake
from parsers.machine import ABSENT, GitFailure, child
from parsers.programs.git.invocation import Git
from parsers.text import holes

_SELECT_ALL = ("-A", "-a", "-i", "--pathspec-from-file", "--pathspec-file-nul")
_SWITCHES_OFF = ("false", "no", "off", "0", "")


def record_operation(git: Git) -> None:
    operation = git.operation
    git.world.effects.git.append(operation)
    operation.moves_branch = git.is_branch_move()
    if change := git.change:
        locate_change(git, change)
        operation.drops, operation.runs_hooks = git.drops, git.runs_hooks
        if git.subcommand in ("add", "commit") or (git.subcommand == "stash" and git.action in ("push", "save")):
            _record_intake(git)
    if operation.runs_hooks:
        _record_hooks(git)
    if change and git.subcommand == "push" and git.operands:
        _record_local_remote(git, git.operands[0].removeprefix("file://"))


def locate_change(git: Git, change: str) -> None:
    git.operation.changes = change
    is_definite = not (git.world.script and git.world.open_conditions)
    if is_definite and not (change == INDEX and git.call.environment.get("GIT_INDEX_FILE")):
        git.operation.repository = _repository_of(git)


def _repository_of(git: Git) -> str:
    """Found as git finds it, but on the simulated disk. Empty if there is none, or if its place is unknown."""
    git_folder = git.global_options.value("--git-dir") or git.call.environment.get("GIT_DIR")
    folder = git.files.resolve(git_folder).removesuffix("/.git") if git_folder else git.files.cwd
    if holes.open_hole(folder):
        git.opaque()
        return ""
    if git_folder or not holes.is_definite(folder):
        return folder
    disk = git.world.disk
    while disk.node(child(folder, ".git")).kind == ABSENT:
        if disk.node(child(folder, "HEAD")).exists and disk.node(child(folder, "objects")).exists:
            return folder.removesuffix("/.git")
        if folder == "/":
            return ""
        folder = posixpath.dirname(folder)
    return folder


def _record_local_remote(git: Git, address: str) -> None:
    """A push to a folder changes the refs of the repository there."""
    if "/" in address and git.operation.repository and git.files.is_folder(address):
        receiving = GitOperation("receive-pack", "", git.via)
        receiving.changes, receiving.repository = REFS, git.files.resolve(address).removesuffix("/.git")
        git.world.effects.git.append(receiving)


def _record_intake(git: Git) -> None:
    def paths() -> list[str]:
        try:
            git.catch_up()
        except GitFailure as failure:
            git.world.unresolved(f"`{git.via}` cannot be judged, because {failure}", git.via, UNAVAILABLE)
        return [child(git.operation.repository, path) for path in git.taken]

    words = ["git", git.subcommand, *(["push"] if git.action else [])]
    for name, value in git.options.found:
        if name not in _SELECT_ALL:
            words += [name] if value is None else [f"{name}={value}"] if name.startswith("--") else [name, value]
    git.operation.intake = Intake(paths, git.files.cwd, words, len(git.world.effects.writes))


def _record_hooks(git: Git) -> None:
    """The command's own settings can switch hooks off, or add some."""
    skips = git.options.has("--no-verify") or _variables_skip_hooks(git)
    try:
        settings = git.given_settings()
    except GitFailure:
        settings = []  # git refuses to run
    for key, value in settings:
        if key == "core.hookspath" or key.startswith("include"):
            skips = True
            if value != "/dev/null":
                git.world.opaque(f"the hooks of {git.via}")
        elif re.fullmatch(r"hook\..+\.command", key):
            skips = True  # the setting replaces the command of a hook of that name
            git.call.run_shell(value, git.operation.repository or None)
        elif key.startswith("hook."):
            skips |= key.endswith((".enabled", ".event")) and value.lower() in _SWITCHES_OFF
    git.operation.skips_hooks = skips and git.subcommand == "commit"


def _variables_skip_hooks(git: Git) -> bool:
    """The switches of pre-commit, husky and lefthook."""
    given = git.call.environment
    skipped = f"{given.get('SKIP')} {given.get('LEFTHOOK_EXCLUDE')}"
    return "writeguard" in skipped or given.get("HUSKY") == "0" or given.get("LEFTHOOK") in ("0", "false")
