"""The policy that `init` writes."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path

from guard.errors import GuardError
from guard.policy.patterns import BadPattern, compile_rule, escaped
from parsers.machine import Machine

_SOURCE_FOLDERS = (
    "src lib app apps packages pkg cmd internal crates components server client test tests spec __tests__ e2e".split()
)
_NOT_SOURCE = {"docs", "doc", "vendor", "third_party", "archive"}
_CODE = tuple(".py .js .jsx .ts .tsx .go .rs .java .kt .rb .c .cc .cpp .cs .php .swift .sh".split())
_BUILD_FOLDERS = (
    "node_modules .venv venv .tox .nox build dist out target bin obj coverage htmlcov .next .nuxt .svelte-kit .turbo "
    ".parcel-cache .cache .gradle _build deps tmp"
).split()
_MANIFESTS = "pyproject.toml requirements.txt package.json Cargo.toml go.mod Gemfile composer.json".split()
_LOCKS = (
    "uv.lock poetry.lock package-lock.json pnpm-lock.yaml yarn.lock bun.lock Cargo.lock go.sum "
    "Gemfile.lock composer.lock"
).split()


def anchored(word: str, root: Path, cwd: Path) -> str:
    """A path or pattern as the user typed it in `cwd`. A bare glob such as `*.md` is meant to match anywhere."""
    sign, text = ("!", word[1:]) if word.startswith("!") else ("", word)
    is_literal = os.path.lexists(cwd / text) or not set(text) & set("*?[\\")
    if text.startswith("/") and not Path(text).is_relative_to(root):
        path = Path(os.path.normpath(root / text[1:]))
    else:
        path = Path(os.path.normpath(cwd / os.path.expanduser(text)))
    if not path.is_relative_to(root):
        raise GuardError(f"{word} is outside the project, {root}; such places go under `outside` in the policy")
    inside = str(path.relative_to(root))
    if inside == ".":
        pattern = "**"
    elif not is_literal:
        pattern = (
            text if "/" not in text.rstrip("/") or text.startswith("**/") else f"/{inside}{'/' * text.endswith('/')}"
        )
    else:
        is_folder = (
            path.is_dir() or text.endswith("/") or not (path.exists() or "." in path.name or path.name.endswith("file"))
        )
        pattern = f"/{escaped(inside)}{'/' * is_folder}"
    try:
        compile_rule(pattern)
    except BadPattern as error:
        raise GuardError(f"bad pattern {word!r}: {error}") from error
    return sign + pattern


def proposed_patterns(root: Path) -> list[str]:
    tracked = (Machine(os.environ).git(str(root), "ls-files", "-z", "-co", "--exclude-standard") or "").split("\0")
    code = [path for path in tracked if path.endswith(_CODE) and not path.startswith(".")]
    folders = {path.partition("/")[0] for path in code if "/" in path} - _NOT_SOURCE
    folders |= {name for name in _SOURCE_FOLDERS if (root / name).is_dir()}
    suffixes = {os.path.splitext(path)[1] for path in code if "/" not in path} if not folders else set()
    patterns = [f"/{escaped(name)}/" for name in sorted(folders)] + [f"/*{suffix}" for suffix in sorted(suffixes)]
    if not patterns:
        raise GuardError(
            "found no source folder to propose; name what the agent may write, as in `writeguard init src tests`"
        )
    return patterns


def ignored_build_folders(root: Path) -> list[str]:
    """Those that exist, at any depth, and those at the root that git would ignore once they are made."""
    git = Machine(os.environ).git
    existing = (git(str(root), "ls-files", "-z", "-oi", "--exclude-standard", "--directory") or "").split("\0")
    found = {
        path
        for path in existing
        if path.endswith("/") and (Path(path).name in _BUILD_FOLDERS or path.endswith(".egg-info/"))
    }
    candidates = [f"{name}/" for name in _BUILD_FOLDERS if not (root / name).exists()]
    found |= set((git(str(root), "check-ignore", "--", *candidates) or "").split())
    return [f"/{escaped(path)}" for path in sorted(found)]


def starter_policy(root: Path, patterns: Sequence[str]) -> str:
    def entries(texts: Sequence[str], prefix: str = "") -> list[str]:
        return [f"    {prefix}{json.dumps(text, ensure_ascii=False)}," for text in texts]

    built = [pattern for pattern in ignored_build_folders(root) if pattern not in patterns]
    manifests = [f"/{name}" for name in _MANIFESTS + _LOCKS if (root / name).exists() and f"/{name}" not in patterns]
    lines = [
        "# Where a coding agent may write. Patterns are as in .gitignore: the last match wins,",
        '# "!" takes a path back out, and whatever is not allowed is denied.',
        "allow = [",
        *entries([pattern for pattern in patterns if not pattern.startswith("!")]),
        *(["    # Build output and dependencies that git ignores", *entries(built)] if built else []),
        *(
            ["    # Manifests and lock files, if the agent may add and remove packages", *entries(manifests, "# ")]
            if manifests
            else []
        ),
        *entries([pattern for pattern in patterns if pattern.startswith("!")]),
        "]",
        "",
        "# Let the agent switch branches, pull, merge, rebase and stash, even where that changes other files.",
        '# branch_moves = "allow"',
        "",
        "# Never writable, whatever else allows it.",
        '# protect = [".env"]',
        "",
        '# "ask" hands the decision to you; "warn" only reports.',
        '# mode = "deny"',
    ]
    return "\n".join(lines) + "\n"
