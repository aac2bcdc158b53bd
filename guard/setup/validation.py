"""Check a loaded policy against the disk."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from guard.policy.model import Policy, Scope
from guard.policy.patterns import Patterns, Rule, normalised
from guard.policy.protected import client_home
from guard.scopes import router
from parsers import limits
from parsers.machine import Machine
from parsers.text import holes

ERROR, WARNING = "error", "warning"
_BUILT_IN_AGENTS = {"general-purpose", "Explore", "Plan", "statusline-setup", "claude-code-guide"}
_NOT_ENTERED = {".git", "node_modules", ".venv", "__pycache__"}


@dataclass(frozen=True)
class Problem:
    level: str
    line: int
    message: str


def validate(policy: Policy) -> list[Problem]:
    paths = list(islice(_paths(policy.root), limits.WALK.most))
    problems = [
        *_list_problems(policy, policy.allow, paths),
        *_list_problems(policy, policy.protect, paths, is_protect=True),
    ]
    for scope in policy.scopes.values():
        missing = list(_missing_parts(policy, scope))
        problems += missing + list(_keyword_problems(policy, scope))
        problems += [
            p for p in _list_problems(policy, scope.allow, paths) if not missing or "matches nothing" not in p.message
        ]
    return sorted(problems, key=lambda problem: problem.line)


def _paths(root: str) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        prefix = normalised(folder[len(root) + 1 :]) + "/" * (folder != root)
        yield from (f"{prefix}{normalised(name)}/" for name in folders)
        yield from (prefix + normalised(name) for name in files)
        folders[:] = [name for name in folders if name not in _NOT_ENTERED]


def _list_problems(policy: Policy, patterns: Patterns, paths: list[str], is_protect: bool = False) -> Iterator[Problem]:
    for index, rule in enumerate(patterns.rules):
        matched = [path for path in paths if rule.matches(path)]
        if not matched:
            if not _is_ignored(policy, rule):
                yield Problem(WARNING, rule.line, f"`{rule.text}` matches nothing{_hint(policy, rule)}")
            continue
        later = [
            other for other in patterns.rules[index + 1 :] if other.includes != rule.includes or other.text == rule.text
        ]
        if patterns is not policy.allow and not is_protect and rule.includes:
            later += [
                other
                for other in policy.allow.rules
                if not other.includes and policy.allow.deciding(matched[0]) is other
            ]
        reach = matched + [path + holes.DEEP for path in matched[:1] if path.endswith("/")]
        if winner := next((other for other in later if all(map(other.covers, reach))), None):
            yield Problem(WARNING, rule.line, f"`{rule.text}` is overridden by `{winner.text}` (line {winner.line})")
        name = rule.text.removeprefix("!")
        deeper = next(
            (path for path in matched if not path.startswith(name.rstrip("/") + "/") and "/" in path.rstrip("/")), None
        )
        if deeper and not is_protect and rule.includes and not rule.is_anchored and not re.search(r"[*?\[]", name):
            yield Problem(
                WARNING,
                rule.line,
                f"`{rule.text}` is not anchored, so it also matches {deeper}; write `/{name}` for the top one alone",
            )


def _hint(policy: Policy, rule: Rule) -> str:
    if rule.text.removeprefix("!").startswith(f"{policy.root}/"):
        return "; patterns start at the project's root, not at the disk's"
    return (
        "; the trailing / asks for a folder"
        if rule.text.endswith("/") and Path(policy.root, rule.literal_prefix).is_file()
        else ""
    )


def _is_ignored(policy: Policy, rule: Rule) -> bool:
    """Build folders come and go."""
    return bool(
        rule.literal_prefix and Machine(os.environ).git(policy.root, "check-ignore", "--", f"{rule.literal_prefix}/")
    )


def _missing_parts(policy: Policy, scope: Scope) -> Iterator[Problem]:
    for rule in scope.allow.rules:
        folder = rule.literal_prefix if rule.is_anchored or not re.fullmatch(r"[^*?\[]+/", rule.text) else ""
        is_file = not rule.text.endswith("/") and rule.text.endswith(folder) and "." in os.path.basename(folder)
        folder = os.path.dirname(folder) if is_file else folder
        if rule.includes and not Path(policy.root, folder).exists() and not _is_ignored(policy, rule):
            yield Problem(ERROR, rule.line, f"scope {scope.name}: the folder {folder} does not exist")
    for name in scope.context:
        if not Path(policy.root, name.lstrip("/")).exists():
            hint = "; folders are separated by /, not by a backslash" * ("\\" in name)
            yield Problem(ERROR, scope.line, f"scope {scope.name}: the context file {name} does not exist{hint}")
    for agent in scope.agents:
        if ":" not in agent and agent not in _known_agents(policy.root):  # a plugin's agents cannot be seen from here
            yield Problem(ERROR, scope.line, f"scope {scope.name}: the agent {agent} does not exist in .claude/agents")


def _known_agents(root: str) -> set[str]:
    files = [
        file
        for folder in (Path(root, ".claude"), Path(client_home(".claude")))
        for file in (folder / "agents").rglob("*.md")
    ]
    declared = (re.search(r"""(?m)^name:\s*["']?([^\s"']+)""", file.read_text(errors="replace")) for file in files)
    return _BUILT_IN_AGENTS | {file.stem for file in files} | {match[1] for match in declared if match}


def _keyword_problems(policy: Policy, scope: Scope) -> Iterator[Problem]:
    for keyword in scope.keywords:
        plain = router.words(keyword)
        if len(plain.strip()) < router.SHORT_KEYWORD:
            yield Problem(
                WARNING,
                scope.line,
                f"scope {scope.name}: the keyword {keyword!r} is short, and may be an ordinary word",
            )
        owners = [other.name for other in policy.scopes.values() if plain in map(router.words, other.keywords)]
        if len(owners) > 1 and owners[0] == scope.name:
            yield Problem(
                WARNING,
                scope.line,
                f"the keyword {keyword!r} is shared by {' and '.join(owners)}, so it counts for less",
            )
