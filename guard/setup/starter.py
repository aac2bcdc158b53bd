"""The policy that `init` writes for the patterns that it is given, and the schema that it can put beside one."""

from __future__ import annotations

import codecs
import json
import os
from collections.abc import Sequence
from pathlib import Path

from guard.common import GuardError, environment
from guard.policy import presets
from guard.policy.inventory import Inventory
from guard.policy.json_schema import json_schema
from guard.policy.pattern_syntax import BadPattern, compile_rule, examples_of
from guard.policy.patterns import Patterns, Rule, escaped
from guard.policy.proposal import (
    ABOUT_BRANCH_MOVES,
    HEADING,
    OTHER_KEYS,
    Group,
    array,
    closed_secrets,
    frozen_groups,
    generated_array,
)
from parsers.text import holes

_BUILD_FOLDERS = (
    "node_modules .venv venv .tox .nox build dist out target bin obj coverage htmlcov .next .nuxt .svelte-kit .turbo "
    ".parcel-cache .cache .gradle _build deps tmp"
).split()
_MANIFESTS = "pyproject.toml requirements.txt package.json Cargo.toml go.mod Gemfile composer.json".split()
_LOCKS = (
    "uv.lock poetry.lock package-lock.json pnpm-lock.yaml yarn.lock bun.lock Cargo.lock go.sum "
    "Gemfile.lock composer.lock"
).split()
# `output` is left out, since it would open ignored files beyond the given patterns.
_PRESETS = [name for name in presets.NAMES if name != "output"]
SCHEMA_FILE = ".writeguard.schema.json"
NARROWING = "To hold a task to a folder or package, pin it: @scope:PATH in its prompt, or `writeguard scope use PATH`."


def anchored(word: str, root: Path, cwd: Path) -> str:
    """A path or pattern as the user typed it in `cwd`. A bare glob such as `*.md` is meant to match anywhere."""
    text = word.removeprefix("!")
    if text.startswith("/") and not Path(text).is_relative_to(root):
        path = Path(os.path.normpath(root / text[1:]))
    else:
        path = Path(os.path.normpath(cwd / environment.expand_home(text)))
    if not path.is_relative_to(root):
        raise GuardError(f"{word} is outside the project, {root}; such places go under `outside` in the policy")
    is_literal = os.path.lexists(cwd / text) or set(text).isdisjoint("*?[\\")
    pattern = _pattern_for(text, path, str(path.relative_to(root)), is_literal)
    try:
        compile_rule(pattern)
    except BadPattern as error:
        raise GuardError(f"bad pattern {word!r}: {error}") from error
    return pattern if text == word else f"!{pattern}"


def _pattern_for(text: str, path: Path, inside: str, is_literal: bool) -> str:
    if inside == ".":
        return "**"
    if is_literal:
        is_named_like_a_file = "." in path.name or path.name.endswith("file")
        is_folder = path.is_dir() or text.endswith("/") or not (path.exists() or is_named_like_a_file)
        return f"/{escaped(inside)}/" if is_folder else f"/{escaped(inside)}"
    if "/" not in text.rstrip("/") or text.startswith("**/"):
        return text
    return f"/{inside}/" if text.endswith("/") else f"/{inside}"


def starter_policy(root: Path, patterns: Sequence[str]) -> str:
    """Only the given patterns, and the usual build folders where git ignores them. Secrets stay closed in both."""
    inventory = Inventory(root)
    exclusions = [pattern for pattern in patterns if pattern.startswith("!")]
    work = [pattern for pattern in patterns if pattern not in exclusions]
    build_folders = _ignored_build_folders(inventory)
    manifests = [f"/{name}" for name in _MANIFESTS + _LOCKS if (root / name).exists() and f"/{name}" not in patterns]
    groups = [
        Group("The agent's work", work),
        Group("Build output and dependencies that git ignores", [f for f in build_folders if f not in patterns]),
        Group("Manifests and lock files, if the agent may add and remove packages", manifests, is_suggestion=True),
        _within(closed_secrets(inventory), work),
        Group("Taken back out", exclusions),
    ]
    excluded = Patterns([compile_rule(pattern[1:]) for pattern in exclusions])
    output = [folder for folder in build_folders if not excluded.includes(f"{folder[1:]}{holes.DEEP}", least=False)]
    paragraphs = [
        f"{HEADING}presets = {json.dumps(_PRESETS)}\n",
        array("allow", groups),
        array("frozen", [_within(group, work) for group in frozen_groups(inventory)]),
        generated_array(output),
        f'{ABOUT_BRANCH_MOVES}# branch_moves = "allow"\n{OTHER_KEYS}',
    ]
    return "\n".join(filter(None, paragraphs))


def _within(group: Group, work: list[str]) -> Group:
    """Keep the patterns that may match part of the work. One that covers a given pattern would overrule the user."""
    opened = Patterns(list(map(compile_rule, work)))

    def is_kept(pattern: str) -> bool:
        rule = Rule(compile_rule(pattern), False)
        is_reached = not rule.is_anchored or opened.includes(examples_of(pattern)[0])
        return is_reached and not any(rule.covers(examples_of(given)[0]) for given in work)

    return Group(group.comment, list(filter(is_kept, group.patterns)))


def _ignored_build_folders(inventory: Inventory) -> list[str]:
    """The build folders that exist, at any depth, and those at the root that git would ignore once they are made."""
    folders = [path for path in inventory.ignored_entries if path.endswith("/")]
    found = {path for path in folders if Path(path).name in _BUILD_FOLDERS or path.endswith(".egg-info/")}
    candidates = [f"{name}/" for name in _BUILD_FOLDERS if not (inventory.root / name).exists()]
    found.update(inventory.git("check-ignore", "--", *candidates).split())
    return [f"/{escaped(path)}" for path in sorted(found)]


def point_editors_to_schema(policy: Path) -> Path:
    """Write the schema beside the policy, and name it in the policy's first line. Returns the schema's path.

    Only on request: where the policy is committed without the schema, `taplo lint` fails for every colleague.
    """
    schema, source = policy.with_name(SCHEMA_FILE), policy.read_bytes()
    schema.write_text(f"{json.dumps(json_schema(), indent=2)}\n")
    text = source.removeprefix(codecs.BOM_UTF8)
    if not any(line.startswith(b"#:schema") for line in text.splitlines()):
        line_end = b"\r\n" if b"\r\n" in text else b"\n"
        policy.write_bytes(source.removesuffix(text) + f"#:schema ./{SCHEMA_FILE}".encode() + 2 * line_end + text)
    return schema
