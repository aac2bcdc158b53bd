"""A policy, found and loaded."""

from __future__ import annotations

import os

from guard import __version__
from guard.errors import GuardError
from guard.policy.patterns import Patterns
from guard.state.places import cache_folder, file_name_for
from parsers.machine.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

POLICY_FILE = ".writeguard.toml"


class PolicyError(GuardError):
    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class NoPolicy(GuardError):
    def __init__(self, start: str) -> None:
        super().__init__(f"no {POLICY_FILE} in {start} or above it; `writeguard init` makes one")


class Scope:
    def __init__(self, name: str, data: dict[str, Any], ignores_case: bool) -> None:
        self.name = name
        self.allow = Patterns(data["allow"], ignores_case)
        self.keywords: list[str] = data["keywords"]
        self.context: list[str] = data["context"]
        self.agents: list[str] = data["agents"]
        self.line: int = data["line"]


class Policy:
    def __init__(self, root: str, source: bytes, ignores_case: bool = False) -> None:
        self.root = root
        self.path = os.path.join(root, POLICY_FILE)
        self.source = source
        self.ignores_case = ignores_case
        data = cached(cache_folder(), f"policy-{file_name_for(root)}", __version__.encode() + source, self._compile)
        self.allow = Patterns(data["allow"], ignores_case)
        self.protect = Patterns(data["protect"], ignores_case)
        self.outside = [(str(base), Patterns([rule], ignores_case)) for base, rule in data["outside"]]
        self.scopes = {name: Scope(name, scope, ignores_case) for name, scope in data["scopes"].items()}
        self.mode: str = data["mode"]
        self.unresolved: str = data["unresolved"]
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


def nearest_holding(start: str, name: str) -> str | None:
    folder = os.path.realpath(start)
    while not os.path.lexists(os.path.join(folder, name)):
        if folder == "/":
            return None
        folder = os.path.dirname(folder)
    return folder


def find_root(start: str) -> str:
    """In a linked worktree that has no copy of the policy, the main checkout's rules."""
    from guard.policy.checkouts import Checkouts

    root = nearest_holding(start, POLICY_FILE) or nearest_holding(Checkouts(os.path.realpath(start)).main, POLICY_FILE)
    if root is None:
        raise NoPolicy(start)
    return root


def load_policy(root: str) -> Policy:
    path = os.path.join(root, POLICY_FILE)
    if not os.path.isfile(path):
        raise PolicyError([f"{path} {'is not a readable file' if os.path.lexists(path) else 'has disappeared'}"])
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError as error:
        raise PolicyError([f"{path} cannot be read: {error.strerror}"]) from error
    twin = os.path.join(root, POLICY_FILE.upper())
    return Policy(root, source, ignores_case=os.path.exists(twin) and os.path.samefile(path, twin))
