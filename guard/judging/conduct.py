"""Commands that write nothing out of scope, and yet would weaken the guard."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from guard.judging.verdict import DENY, Verdict
from guard.policy.boundary import Boundary
from parsers.effects import Effects
from parsers.text import holes

HARMLESS_COMMANDS = {
    "check",
    "validate",
    "doctor",
    "log",
    "report",
    "replay",
    "diff",
    "fuzz",
    "run",
    "scope list",
    "scope route",
}
_INSTALLERS = {"pip", "pip3", "pipx", "uv"}
# With the fence on, these would stop halfway at a read-only file and still exit 0.
_UNFORESEEN_MOVES = {"git pull", "git merge", "git rebase", "git checkout", "git switch", "gh pr checkout"}


def is_fence_on() -> bool:
    return (
        os.environ.get("CLAUDE_CODE_SHELL_PREFIX", "").endswith("writeguard-shell") or "WRITEGUARD_FENCED" in os.environ
    )


def check_conduct(boundary: Boundary, found: Effects, verdict: Verdict) -> bool:
    """Add objections to the verdict. Returns whether the command runs inside the fence."""
    is_fenced = is_fence_on()
    for (name, *arguments), environment in found.commands:
        if name.startswith("writeguard"):
            is_fenced |= arguments[:1] == ["run"]
            if not _is_harmless(name, arguments):
                verdict.add_objection(
                    f"`{holes.display(' '.join([name, *arguments[:2]]))}` changes the guard, and is for "
                    "the user to run",
                    DENY,
                )
        elif name in _INSTALLERS and _reinstalls_guard(arguments):
            verdict.add_objection("installing or removing writeguard is for the user to do", DENY)
        elif (
            name in ("git", "pre-commit")
            and _skips_commit_check(name, arguments, environment)
            and boundary.checkouts.has_commit_check()
        ):
            verdict.add_objection(
                "this would skip writeguard's check of the commit; commit without skipping the hooks", DENY
            )
    imported = {module.partition(".")[0] for module in found.imports}
    if "writeguard_launcher" in imported or ("guard" in imported and not _has_own_guard_package(boundary)):
        verdict.add_objection("calling writeguard's own code is for the user to do", DENY)
    for effect in found.opaque if is_fenced else ():
        if effect.name in _UNFORESEEN_MOVES:
            advice = "run `git fetch` in one call, and then `git merge`, `git rebase` or `git switch` in the next"
            verdict.add_objection(
                f"with the fence on, `{effect.name}` could stop halfway at a file that it may not write: {advice}", DENY
            )
    return is_fenced


def _is_harmless(name: str, arguments: list[str]) -> bool:
    if name != "writeguard":
        return name not in ("writeguard-hook", "writeguard-shell")
    words = [word for word in arguments if not word.startswith("-")]
    only_helps = arguments[-1:] == ["--help"] and len(words) == len(arguments) - 1 and words[:1] != ["hook"]
    return (
        not words
        or only_helps
        or words == ["scope"]
        or words[0] in HARMLESS_COMMANDS
        or " ".join(words[:2]) in HARMLESS_COMMANDS
    )


def _reinstalls_guard(arguments: list[str]) -> bool:
    verbs = {"install", "uninstall", "remove", "upgrade", "reinstall", "inject"}
    return not verbs.isdisjoint(arguments[:3]) and any(re.match(r"(?i)writeguard(?![\w-])", word) for word in arguments)


def _skips_commit_check(name: str, arguments: list[str], environment: Mapping[str, str | None]) -> bool:
    if name == "pre-commit":
        return arguments[:1] == ["uninstall"]
    if "commit" not in arguments:
        return False
    from parsers.programs.git.bookkeeping import COMMIT_OPTIONS
    from parsers.programs.git.invocation import GLOBAL_OPTIONS
    from parsers.programs.options import gnu

    operands = GLOBAL_OPTIONS.scan(arguments).operands
    if operands[:1] != ["commit"]:
        return False
    at = len(arguments) - len(operands)
    settings = " ".join(
        [*arguments[:at], *(value or "" for key, value in environment.items() if key.startswith("GIT_CONFIG"))]
    )
    skips_by_name = "writeguard" in (environment.get("SKIP") or "") or environment.get("HUSKY") == "0"
    return (
        skips_by_name or "core.hookspath" in settings.lower() or gnu(COMMIT_OPTIONS).scan(arguments[at + 1 :]).has("-n")
    )


def _has_own_guard_package(boundary: Boundary) -> bool:
    return any(os.path.exists(f"{boundary.home}/{name}") for name in ("guard", "guard.py", "src/guard", "src/guard.py"))
