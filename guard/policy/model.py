"""The policy in force, found from a folder or a conversation, and loaded. Every layer gets it from here."""

from __future__ import annotations

import os
import sys
import time
from functools import cache, cached_property

from guard.common import environment
from guard.common.checkouts import Checkouts, is_there, text_of, upward_from
from guard.policy import (
    IMPLIED_HEADING,
    KEPT_POLICIES,
    POLICY_FILE,
    NoPolicy,
    PolicyError,
    read_baselines,
    read_policy_file,
)
from guard.policy.patterns import Patterns
from guard.state import LAUNCH_VARIABLE, cache_folder, conversation_file, file_name_for, project_folder, store
from parsers.machine.cache import cached, stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from guard.policy.kept_policy import Keeper
    from guard.state.launches import Launch

# The code that decides what a policy compiles to.
_COMPILER_FILES = (
    *(f"guard/policy/{name}.py" for name in ("schema", "compiler", "presets", "secrets", "ignore_kinds")),
    "guard/policy/presets.toml",
    "guard/policy/patterns.py",
    "guard/policy/pattern_syntax.py",
    "parsers/programs/tables/row.py",
    "parsers/text/globbing.py",
)
_OPEN = b'# No policy governs this folder.\nallow = []\nbranch_moves = "allow"\n'


class Scope:
    def __init__(self, name: str, data: dict[str, Any], ignores_case: bool) -> None:
        self.name = name
        self.allow = Patterns.from_merged(data["allow"], ignores_case)
        self.keywords: list[str] = data["keywords"]
        self.context: list[str] = data["context"]
        self.agents: list[str] = data["agents"]
        self.line: int = data["line"]


class Policy:
    """A project's policy, with its presets and the baselines merged in.

    `is_kept`: a branch move has replaced or removed the file, and `source` is what it held.
    `is_implied`: the repository has no file, and a baseline has it guarded as after a bare `init`.
    `is_open`: no policy governs the root, so only baselines and other repositories' policies refuse anything.
    `is_visited`: the client was started where no policy governs, so what lies outside this project stays open.
    """

    def __init__(self, root: str, source: bytes, ignores_case: bool = False, is_kept: bool = False) -> None:
        self.root = root
        self.path = os.path.join(root, POLICY_FILE)
        self.source = source
        self.ignores_case = ignores_case
        self.is_kept = is_kept
        self.is_implied = source.startswith(IMPLIED_HEADING)
        self.is_open = source == _OPEN
        self.is_visited = False
        self.loaded_at = time.time()
        self.baselines = read_baselines()
        key = b"\0".join([compiler_stamp(), source, *(os.fsencode(b.path) + b.source for b in self.baselines)])
        name = "policy-open" if self.is_open else f"policy-{file_name_for(root)}"
        self._data = data = cached(cache_folder(), name, key, self._compile)
        self.presets: list[str] = [name for name, _ in data["presets"]]
        self.outside = [(str(base), Patterns.from_merged([rule], ignores_case)) for base, rule in data["outside"]]
        self.scopes = {name: Scope(name, scope, ignores_case) for name, scope in data["scopes"].items()}
        self.mode: str = data["mode"]
        self.unresolved: str = data["unresolved"]
        self.sets_unresolved: bool = "unresolved" in data["given"]
        self.unsaved: str = data["unsaved"]
        self.opaque: str = data["opaque"]
        self.requires_scope: bool = data["require_scope"]
        self.allows_pause: bool = data["pause"]
        self.allows_branch_moves: bool = data["branch_moves"] == "allow"
        self.has_scratch: bool = data["defaults"]
        self.checks_diff: bool = data["diff"]
        self.logs_allowed: bool = data["log_allowed"]
        self.max_parallel: int | None = data["max_parallel"]
        self.programs: dict[str, dict[str, Any]] = data["programs"]
        self.mcp_tools: dict[str, list[str]] = data["mcp"]
        self.hash: str = data["hash"]
        if self.is_open:
            self.unresolved = self.unsaved = self.opaque = "allow"
            self.requires_scope = self.checks_diff = self.logs_allowed = False
            self.max_parallel = None

    def _compile(self) -> dict[str, Any]:
        from guard.policy.compiler import compile_policy

        return compile_policy(self.source, self.path, self.baselines)

    @cached_property
    def allow(self) -> Patterns:
        return Patterns.from_merged(self._data["allow"], self.ignores_case)

    @cached_property
    def protect(self) -> Patterns:
        return Patterns.from_merged(self._data["protect"], self.ignores_case)

    @cached_property
    def frozen(self) -> Patterns:
        return Patterns.from_merged(self._data["frozen"], self.ignores_case)

    @cached_property
    def generated(self) -> Patterns:
        return Patterns.from_merged(self._data["generated"], self.ignores_case)

    @cached_property
    def formatted(self) -> Patterns:
        return Patterns.from_merged(self._data["formatted"], self.ignores_case)

    @property
    def dropped_from_generated(self) -> Patterns:
        """What release 0.2's `init` listed there, although it may hold credentials."""
        return Patterns(self._data["dropped"])

    def frozen_list_path(self, conversation: str, root: str) -> str:
        """Where a conversation keeps its list of a checkout's frozen files. Other patterns get another list."""
        key = "\0".join([*(rule.text for rule in self.frozen.rules), root])
        return conversation_file(conversation, f"frozen-{file_name_for(key)}")

    def setting(self, key: str) -> object:
        """The value in force of a key such as `mode`."""
        return self._data[key]

    def source_of(self, key: str) -> str:
        """Where a key such as `mode` got its value."""
        return str(self._data["given"].get(key, "default"))

    def _copy(self) -> Policy:
        other = object.__new__(Policy)
        vars(other).update(vars(self))
        return other

    def paused(self) -> Policy:
        other = self._copy()
        other.mode = other.unsaved = "warn"
        return other

    @cached_property
    def inside_tool_output(self) -> Policy:
        """The policy without the rules that lapse there."""
        other = self._copy()
        for key, closes in (("allow", False), ("generated", False), ("protect", True)):
            setattr(other, key, getattr(self, key).without_lapsing(closes))
        return other


@cache
def compiler_stamp() -> bytes:
    """Changes with the compiler's code and with pathspec's version, so that no upgrade reads an older result."""
    installed_in = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    paths = [f"{installed_in}/{name}" for name in _COMPILER_FILES]
    return stamp_of([*paths, *(f"{folder}/pathspec/_version.py" for folder in sys.path)])


def current_launch() -> Launch | None:
    """The run of `writeguard launch` that this process is under. Most are under none, and need not load its module."""
    if not environment.variable(LAUNCH_VARIABLE):
        return None
    from guard.state import launches

    return launches.current()


def find_root(start: str) -> str:
    launch = current_launch()
    if launch and launch.policy is not None:
        return launch.root
    root = governing_root(start, has_baseline=None)
    if root is None:
        raise NoPolicy(start)
    return root


def governing_root(start: str, has_baseline: bool | None) -> str | None:
    """Return the nearest folder with a policy. A linked worktree that has no copy follows the main checkout's.

    Under a baseline, a repository without a policy is governed too. None has this function look for a baseline.
    """
    checkouts = Checkouts(os.path.realpath(start))
    keeper = _keeper_of(checkouts)
    for folder in [*upward_from(start), *upward_from(checkouts.main)]:
        kept = keeper and keeper.kept_in(folder)
        has_policy = kept.source is not None if kept else is_there(os.path.join(folder, POLICY_FILE))
        if has_policy:
            return folder
    if _may_imply_policy(checkouts) and (bool(read_baselines()) if has_baseline is None else has_baseline):
        return checkouts.top
    return None


def _keeper_of(checkouts: Checkouts) -> Keeper | None:
    """None where no branch move has ever been watched, which spares loading the module."""
    if not checkouts.top or not is_there(f"{project_folder(checkouts.main_top)}/{KEPT_POLICIES}"):
        return None
    from guard.policy.kept_policy import Keeper

    return Keeper(checkouts)


def _may_imply_policy(checkouts: Checkouts) -> bool:
    """Dotfiles in the home folder are no project, and neither is a clone that git is still making."""
    if checkouts.top in ("", "/", os.path.realpath(environment.expand_home("~"))):
        return False
    is_being_cloned = "[remote " in text_of(f"{checkouts.common_folder}/config")
    return is_there(f"{checkouts.git_folder}/index") or not is_being_cloned


def load_policy(root: str) -> Policy:
    launch = current_launch()
    if launch and launch.policy is not None:
        return Policy(launch.root, launch.policy.encode(), ignores_case(launch.root))
    return policy_at(root)


def policy_at(root: str) -> Policy:
    """The project's own policy, whatever `launch` has put in its place."""
    checkouts, path = Checkouts(root), os.path.join(root, POLICY_FILE)
    keeper = _keeper_of(checkouts)
    kept = keeper and keeper.kept_in(root)
    if kept and kept.source is not None:
        return Policy(root, kept.source, ignores_case(root), is_kept=True)
    if (kept or not is_there(path)) and checkouts.top == root and read_baselines():
        from guard.policy.implied import implied_source

        return Policy(root, implied_source(root), ignores_case(root))
    return Policy(root, read_policy_file(path), ignores_case(root))


def open_policy(folder: str) -> Policy:
    return Policy(os.path.realpath(folder), _OPEN)


def ignores_case(root: str) -> bool:
    """Whether the disk takes the policy's name, or else that of another entry, in either case."""
    names = [POLICY_FILE] if os.path.exists(os.path.join(root, POLICY_FILE)) else os.listdir(root)
    for name in names:
        path, twin = os.path.join(root, name), os.path.join(root, name.swapcase())
        if twin != path and os.path.exists(path):
            return os.path.exists(twin) and os.path.samefile(path, twin)
    return False


def remembered_root(session: str, launch_folder: str | None = None) -> str | None:
    root = _stored_root(session, launch_folder)
    return root if os.path.isdir(root) else None


def _stored_root(session: str, launch_folder: str | None) -> str:
    """A conversation that is resumed from another folder starts afresh."""
    if not session:
        return ""
    # Without the launch folder, a root that is lost would be looked for wherever the agent has gone since.
    read = store.read_or_forget if launch_folder else store.read
    known = read(conversation_file(session, "root"))
    return str(known.get("root", "")) if launch_folder in (None, known.get("launch")) else ""


def root_of_conversation(session: str, launch_folder: str, cwd: str) -> str:
    """Remembered from the first event, so that neither a `cd` nor a deleted policy changes which one rules."""
    stored = _stored_root(session, launch_folder)
    if launch := current_launch():
        root = launch.root
    elif os.path.isdir(stored):
        root = stored
    else:
        root = _found_anew(launch_folder or cwd, stored)
    if session and root != stored:
        try:
            remember_root(session, launch_folder, root)
        except OSError:
            pass  # it is found again next time
    return root


def remember_root(session: str, launch_folder: str, root: str) -> None:
    known = {"root": root, "launch": launch_folder, "has_file": os.path.lexists(f"{root}/{POLICY_FILE}")}
    store.write(conversation_file(session, "root"), known, durable=True)


def forget_root(session: str) -> None:
    try:
        os.unlink(conversation_file(session, "root"))
    except FileNotFoundError:
        pass


def policy_of_conversation(session: str, launch_folder: str, cwd: str) -> Policy:
    """Where the client was started outside any project, the project around `cwd` rules, or else an open policy."""
    try:
        root = root_of_conversation(session, launch_folder, cwd)
    except NoPolicy:
        return policy_of_visit(launch_folder or cwd, cwd)
    return policy_of_root(session, root)


def policy_of_root(session: str, root: str) -> Policy:
    """The policy at a conversation's root. No baseline may stand in for a file that was there when it began."""
    policy = load_policy(root)
    if policy.is_implied and session and store.read_or_forget(conversation_file(session, "root")).get("has_file"):
        raise PolicyError([f"{policy.path} has disappeared"])
    return policy


def policy_of_visit(launch_folder: str, cwd: str) -> Policy:
    """For a client that was started where no policy governs. `cwd` may be a folder that is still to be made."""
    while not os.path.isdir(cwd):
        cwd = os.path.dirname(cwd) or "/"
    try:
        policy = load_policy(find_root(cwd))
    except NoPolicy:
        return open_policy(launch_folder)
    policy.is_visited = True
    return policy


def _found_anew(start: str, lost_root: str) -> str:
    try:
        return find_root(start)
    except NoPolicy:
        if lost_root:
            raise PolicyError([f"this conversation's project, {lost_root}, has disappeared"]) from None
        raise
