"""Check a loaded policy against the disk."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from guard.clients import registry
from guard.clients.registry import adapter_named
from guard.common import environment
from guard.common.checkouts import Checkouts
from guard.conversation import router
from guard.conversation.void_pins import voided
from guard.policy.ignored import IgnoredFiles
from guard.policy.model import Policy, Scope
from guard.policy.pattern_syntax import examples_of
from guard.policy.patterns import ANY_NAME, Patterns, Rule, normalised
from parsers.machine import Machine
from parsers.text import holes

ERROR, WARNING = "error", "warning"
MOST_PATHS = 200_000
_NOT_ENTERED = {".git", "node_modules", ".venv", "__pycache__"}
# What release 0.2's `init` wrote whether or not there was such a file yet.
_PRECAUTIONS = {"**", "!/.github/workflows/", "!/.gitlab-ci.yml", "!/.circleci/", "!/.git/"}
_KEPT = (
    "a branch move has changed this file, and the policy from before the move is the one in force and checked here; "
    "`writeguard adopt` puts the file in force"
)


@dataclass(frozen=True)
class Problem:
    level: str
    line: int
    message: str


def validate(policy: Policy) -> list[Problem]:
    paths = list(islice(_paths(policy.root), MOST_PATHS))
    problems = [*_unmatched(policy, policy.allow, paths), *_unmatched(policy, policy.protect, paths)]
    problems += _overridden(policy.allow, paths) + _overridden(policy.protect, paths)
    problems += _unanchored(policy.allow, paths)
    problems += _unmatched(policy, policy.frozen, paths)
    problems += _reopened(policy, paths)
    problems += _never_generated(policy)
    problems += _dropped_from_generated(policy)
    for scope in policy.scopes.values():
        problems += _scope_problems(policy, scope, paths)
    if policy.is_kept:
        problems.append(Problem(WARNING, 1, _KEPT))
    return sorted(problems, key=lambda problem: problem.line)


def _is_precaution(rule: Rule) -> bool:
    """Whether the rule is there for files that may come, so that it is no mistake if none matches."""
    return bool(rule.origin) or rule.text in _PRECAUTIONS or rule.lapses_in_output or rule.text.startswith(".env*")


def _paths(root: str) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        prefix = normalised(f"{folder}/"[len(root) + 1 :])
        yield from (f"{prefix}{normalised(name)}/" for name in folders)
        yield from (prefix + normalised(name) for name in files)
        folders[:] = [name for name in folders if name not in _NOT_ENTERED]


def _scope_problems(policy: Policy, scope: Scope, paths: list[str]) -> list[Problem]:
    problems = [*_missing_folders(policy, scope), *_missing_helpers(policy, scope)]
    if not problems:
        problems += _unmatched(policy, scope.allow, paths)
    problems += _keyword_problems(policy, scope)
    problems += _overridden(scope.allow, paths, outer=policy.allow) + _unanchored(scope.allow, paths)
    if text := voided(policy, scope):
        problems.append(Problem(WARNING, scope.line, text))
    return problems


def _unmatched(policy: Policy, patterns: Patterns, paths: list[str]) -> Iterator[Problem]:
    for rule in patterns.rules:
        if _is_precaution(rule) or any(map(rule.matches, paths)) or _is_ignored(policy, rule):
            continue
        yield Problem(WARNING, rule.line, f"`{rule.text}` matches nothing{_hint(policy, rule)}")


def _overridden(patterns: Patterns, paths: list[str], outer: Patterns | None = None) -> list[Problem]:
    """`outer` is the list whose exclusions these patterns cannot reopen."""
    problems = []
    for index, rule in enumerate(patterns.rules):
        matched = list(filter(rule.matches, paths))
        if not matched or _is_precaution(rule):
            continue
        later = patterns.rules[index + 1 :]
        rivals = [other for other in later if other.includes != rule.includes or other.text == rule.text]
        rivals = [other for other in rivals if not other.is_excepted(matched[0])]
        excluding = outer.deciding(matched[0]) if outer and rule.includes else None
        if excluding and not excluding.includes:
            rivals.append(excluding)
        if matched[0].endswith("/"):
            matched.append(matched[0] + holes.DEEP)
        if winner := next((other for other in rivals if all(map(other.covers, matched))), None):
            message = f"`{rule.text}` is overridden by `{winner.text}` ({winner.place})"
            problems.append(Problem(WARNING, rule.line, message))
    return problems


def _reopened(policy: Policy, paths: list[str]) -> Iterator[Problem]:
    """A pattern that reopens an exclusion without naming it, as `/app/` does after `!.env`."""
    rules = policy.allow.rules
    for index, rule in enumerate(rules):
        if not rule.includes:
            continue
        earlier = [other for other in rules[:index] if not other.includes]
        earlier += [other for other in policy.frozen.rules if rule.text in (e.text for e in other.exceptions)]
        examples = examples_of(rule.text)
        unnamed = [other for other in earlier if not any(map(other.covers, examples))]
        if not unnamed:
            continue
        found = [(other, path) for path in filter(rule.covers, paths) for other in unnamed if other.matches(path)]
        if found:
            other, path = found[0]
            reopened = f"`{other.text}` ({other.place}), and so {path}"
        elif len(unnamed) == len(earlier) and (below := _first_below(rule, examples[0], unnamed)):
            reopened = f"`{below.text}` ({below.place}) below it"
        else:
            continue
        remedy = "name only the files that are wanted, or move it above the exclusions"
        yield Problem(WARNING, rule.line, f"`{rule.text}` reopens {reopened}; {remedy}")


def _first_below(rule: Rule, example: str, exclusions: list[Rule]) -> Rule | None:
    """Return an exclusion that can match something in the folder that the rule opens."""
    is_folder = rule.text.endswith(("/", "/**")) or rule.is_everything
    below = holes.DEEP if rule.is_everything else f"{example.removesuffix(ANY_NAME)}{holes.DEEP}"
    return next((other for other in exclusions if is_folder and other.may_cover(below)), None)


def _dropped_from_generated(policy: Policy) -> Iterator[Problem]:
    for rule in policy.dropped_from_generated.rules:
        name = rule.text.strip("/")
        if os.path.lexists(os.path.join(policy.root, name)) and not policy.generated.includes(_as_found(policy, name)):
            remedy = "remove it, or move it to the end of the list if it is output"
            yield Problem(WARNING, rule.line, f"`{rule.text}` may hold credentials, so it does not count; {remedy}")


def _as_found(policy: Policy, name: str) -> str:
    return f"{name}/" if os.path.isdir(os.path.join(policy.root, name)) else name


def _unanchored(patterns: Patterns, paths: list[str]) -> list[Problem]:
    problems = []
    for rule in patterns.rules:
        if not rule.includes or rule.is_anchored or re.search(r"[*?\[]", rule.text):
            continue
        top = rule.text.rstrip("/") + "/"
        nested = (path for path in paths if "/" in path.rstrip("/") and not path.startswith(top))
        if deeper := next(filter(rule.matches, nested), None):
            remedy = f"write `/{rule.text}` for the top one alone"
            message = f"`{rule.text}` is not anchored, so it also matches {deeper}; {remedy}"
            problems.append(Problem(WARNING, rule.line, message))
    return problems


def _never_generated(policy: Policy) -> Iterator[Problem]:
    """A place that is named, is there, and that git does not ignore."""
    if not Checkouts(policy.root).top:
        return
    ignored = IgnoredFiles(Machine(environment.variables()), policy.ignores_case, [policy.root])
    for rule in policy.generated.rules:
        path = os.path.join(policy.root, rule.literal_prefix)
        if rule.origin or not rule.includes or rule.text.strip("/") != rule.literal_prefix or not os.path.exists(path):
            continue
        if not ignored.is_listed(f"{path}/{ANY_NAME}" if os.path.isdir(path) else path, is_folder=False):
            yield Problem(WARNING, rule.line, f"`{rule.text}` in `generated` opens nothing: git does not ignore it")


def _hint(policy: Policy, rule: Rule) -> str:
    if rule.text.removeprefix("!").startswith(f"{policy.root}/"):
        return "; patterns start at the project's root, not at the disk's"
    if rule.text.endswith("/") and Path(policy.root, rule.literal_prefix).is_file():
        return "; the trailing / asks for a folder"
    return ""


def _is_ignored(policy: Policy, rule: Rule) -> bool:
    """Build folders and secrets come and go."""
    sample = rule.text.removeprefix("!").strip("/").replace("**/", "").replace("*", "x")
    samples = [f"{sample}/", f"{rule.literal_prefix}/"] if rule.literal_prefix else [f"{sample}/"]
    is_telling = rule.literal_prefix or not rule.includes
    return bool(is_telling and Machine(environment.variables()).git(policy.root, "check-ignore", "--", *samples))


def _missing_folders(policy: Policy, scope: Scope) -> Iterator[Problem]:
    for rule in scope.allow.rules:
        folder = rule.literal_prefix
        is_file = not rule.text.endswith("/") and rule.text.endswith(folder) and "." in os.path.basename(folder)
        if is_file:
            folder = os.path.dirname(folder)
        if rule.includes and not Path(policy.root, folder).exists() and not _is_ignored(policy, rule):
            yield Problem(ERROR, rule.line, f"scope {scope.name}: the folder {folder} does not exist")


def _missing_helpers(policy: Policy, scope: Scope) -> Iterator[Problem]:
    for name in scope.context:
        if not Path(policy.root, name.lstrip("/")).exists():
            hint = "; folders are separated by /, not by a backslash" if "\\" in name else ""
            yield Problem(ERROR, scope.line, f"scope {scope.name}: the context file {name} does not exist{hint}")
    adapter = adapter_named(registry.DEFAULT.name)
    for agent in scope.agents:
        is_from_plugin = ":" in agent  # those cannot be seen from here
        if not is_from_plugin and agent not in adapter.subagent_kinds(policy.root):
            message = f"scope {scope.name}: the agent {agent} does not exist in {adapter.SUBAGENT_FOLDER}"
            yield Problem(ERROR, scope.line, message)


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
