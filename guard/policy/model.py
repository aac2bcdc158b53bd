"""The policy in force, found and loaded. Every layer gets it from here."""

from __future__ import annotations

import os
import sys
from binascii import crc32
from functools import cache

from guard.common.checkouts import Checkouts, is_there, upward_from
from guard.policy.kept_policy import Keeper
from guard.policy.patterns import Patterns
from guard.policy.problems import POLICY_FILE, NoPolicy, PolicyError
from guard.state import launches
from guard.state.places import cache_folder, file_name_for
from parsers.machine.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The code that decides what a policy compiles to.
_COMPILER_FILES = (
    "guard/policy/schema.py",
    "guard/policy/patterns.py",
    "parsers/programs/tables/row.py",
    "parsers/text/globbing.py",
)


class Scope:
    def __init__(self, name: str, data: dict[str, Any], ignores_case: bool) -> None:
        self.name = name
        self.allow = Patterns(data["allow"], ignores_case)
        self.keywords: list[str] = data["keywords"]
        self.context: list[str] = data["context"]
        self.agents: list[str] = data["agents"]
        self.line: int = data["line"]


class Policy:
    """`is_kept` says that a branch move has replaced or removed the file, and that `source` is what it held."""

    def __init__(self, root: str, source: bytes, ignores_case: bool = False, is_kept: bool = False) -> None:
        self.root = root
        self.path = os.path.join(root, POLICY_FILE)
        self.source = source
        self.ignores_case = ignores_case
        self.is_kept = is_kept
        data = cached(cache_folder(), f"policy-{file_name_for(root)}", compiler_stamp() + source, self._compile)
        self.allow = Patterns(data["allow"], ignores_case)
        self.protect = Patterns(data["protect"], ignores_case)
        self.generated = Patterns(data["generated"], ignores_case)
        self.formatted = Patterns(data["formatted"], ignores_case)
        self.outside = [(str(base), Patterns([rule], ignores_case)) for base, rule in data["outside"]]
        self.scopes = {name: Scope(name, scope, ignores_case) for name, scope in data["scopes"].items()}
        self.mode: str = data["mode"]
        self.unresolved: str = data["unresolved"]
        self.sets_unresolved: bool = data["sets_unresolved"]
        self.unsaved: str = data["unsaved"]
        self.requires_scope: bool = data["require_scope"]
        self.opaque: str = data["opaque"]
        self.allows_branch_moves: bool = data["branch_moves"] == "allow"
        self.has_scratch: bool = data["defaults"]
        self.checks_diff: bool = data["diff"]
        self.logs_allowed: bool = data["log_allowed"]
        self.max_parallel: int | None = data["max_parallel"]
        self.programs: dict[str, dict[str, Any]] = data["programs"]
        self.mcp_tools: dict[str, list[str]] = data["mcp"]
        self.hash: str = data["hash"]

    def _compile(self) -> dict[str, Any]:
        from guard.policy.schema import compile_policy

        return compile_policy(self.source, self.path)


@cache
def compiler_stamp() -> bytes:
    """Changes with the compiler's code and with pathspec's version, so that no upgrade reads an older result."""
    installed_in = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    paths = [f"{installed_in}/{name}" for name in _COMPILER_FILES]
    paths += [f"{folder}/pathspec/_version.py" for folder in sys.path]
    checksum = 0
    for path in filter(os.path.isfile, paths):
        with open(path, "rb") as file:
            checksum = crc32(file.read(), checksum)
    return checksum.to_bytes(4)


def find_root(start: str) -> str:
    """In a linked worktree that has no copy of the policy, the main checkout's rules."""
    launch = launches.current()
    if launch and launch.policy is not None:
        return launch.root
    checkouts = Checkouts(os.path.realpath(start))
    keeper = Keeper(checkouts)
    for folder in [*upward_from(start), *upward_from(checkouts.main)]:
        kept = keeper.kept_in(folder)
        has_policy = kept.source is not None if kept else is_there(os.path.join(folder, POLICY_FILE))
        if has_policy:
            return folder
    raise NoPolicy(start)


def load_policy(root: str) -> Policy:
    launch = launches.current()
    if launch and launch.policy is not None:
        return Policy(launch.root, launch.policy.encode(), ignores_case(launch.root))
    kept = Keeper(Checkouts(root)).kept_in(root)
    if kept and kept.source is not None:
        return Policy(root, kept.source, ignores_case(root), is_kept=True)
    return Policy(root, _read(os.path.join(root, POLICY_FILE)), ignores_case(root))


def _read(path: str) -> bytes:
    if not is_there(path):
        raise PolicyError([f"{path} has disappeared"])
    if not os.path.isfile(path):
        raise PolicyError([f"{path} is not a readable file"])
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise PolicyError([f"{path} cannot be read: {error.strerror}"]) from error


def ignores_case(root: str) -> bool:
    """Whether the disk takes the policy's name, or else that of another entry, in either case."""
    names = [POLICY_FILE] if os.path.exists(os.path.join(root, POLICY_FILE)) else os.listdir(root)
    for name in names:
        path, twin = os.path.join(root, name), os.path.join(root, name.swapcase())
        if twin != path and os.path.exists(path):
            return os.path.exists(twin) and os.path.samefile(path, twin)
    return False
