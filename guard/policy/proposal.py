"""The policy that a bare `init` writes: the presets, and what is particular to the repository."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from guard.clients.registry import CLIENTS
from guard.common import GuardError, environment
from guard.policy import presets
from guard.policy.ignore_kinds import ARCHIVES, as_folder_if_dotted, is_output, last_name, may_hold_credentials
from guard.policy.inventory import Inventory
from guard.policy.pattern_syntax import compile_rule, examples_of
from guard.policy.patterns import Patterns, escaped
from guard.policy.scratch import is_cache
from guard.policy.secrets import is_template, names_a_secret

MOST_LINES = 35  # unless the repository has more to close, or more output that is already there
HEADING = """\
# Where a coding agent may write. Patterns are as in .gitignore, and the last match wins.
# `writeguard validate --full` prints every rule. `writeguard init --schema` lets your editor check this file.
"""
OTHER_KEYS = """\
# protect = [".env"] # never writable, whatever else allows it
# subagents.max_parallel = 2 # how many subagents may run at once
"""
ABOUT_BRANCH_MOVES = "# Switching branches, pull, merge, rebase and stash may change any file.\n"
_MADE_DURING_SETUP = re.compile(r"(?i)(^|[/*.])env|dev\.vars|certs?\b|\.(pem|key|crt|cer|p8|p12|pfx|jks|keystore)\*?$")
_LOGINS_OF_TESTS = ".auth/"  # Playwright writes them anew in each run
_VENDORED = set("vendor vendored _vendor _vendored third_party third-party thirdparty 3rdparty node_modules".split())
_MAY_BE_VENDORED = {"extern", "external", "externals", "deps"}  # if there is another's licence in it
_ARCHIVE_FILES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst", ".7z", ".rar")
_MOST_ARCHIVE_FILES = 10
_CODE = tuple(".py .js .jsx .ts .tsx .vue .go .rs .java .kt .rb .c .cc .cpp .cs .php .swift".split())


@dataclass
class Group:
    """Patterns under one comment."""

    comment: str
    patterns: list[str]
    is_suggestion: bool = False  # written as comments


def proposed_policy(root: Path) -> str:
    """The whole project, without what an agent should not touch unasked."""
    if str(root) in ("/", os.path.realpath(environment.expand_home("~"))):
        raise GuardError(f"{root} is no project; go to one, or name what may be written: `writeguard init src`")
    inventory = Inventory(root)
    start = [
        f"{HEADING}presets = {json.dumps(presets.NAMES)}\n",
        array("allow", _allow_groups(inventory)),
        array("frozen", frozen_groups(inventory)),
    ]
    end = f'{ABOUT_BRANCH_MOVES}branch_moves = "allow"\n{OTHER_KEYS}'
    room = MOST_LINES - "\n".join(filter(None, [*start, generated_array(["one"]), end])).count("\n") + 1
    return "\n".join(filter(None, [*start, generated_array(_output(inventory, room)), end]))


def generated_array(patterns: list[str]) -> str:
    return array("generated", [Group("Git-ignored output, which stays writable under every pin", patterns)])


def array(key: str, groups: list[Group]) -> str:
    """Lay out an array as TOML formatters do, or return "". The comments keep them from joining its lines."""
    lines = []
    for group in groups:
        if group.patterns:
            lines.append(f"  # {group.comment}")
        indent = "  # " if group.is_suggestion else "  "
        lines += [f"{indent}{json.dumps(pattern, ensure_ascii=False)}," for pattern in group.patterns]
    return "\n".join([f"{key} = [", *lines, "]\n"]) if lines else ""


def _allow_groups(inventory: Inventory) -> list[Group]:
    return [
        Group("The whole project. `@scope:PATH` in a prompt holds a task to one part of it.", ["**"]),
        closed_secrets(inventory),
        _excluded("Scripts that the agents' own hooks run", _hook_scripts(inventory)),
        _excluded("Vendored and third-party code", _vendored(inventory)),
        _excluded("Archives", _archives(inventory)),
        _excluded("Submodules, which are other repositories", list(map(_folder_pattern, inventory.submodules()))),
    ]


def frozen_groups(inventory: Inventory) -> list[Group]:
    secrets = list(filter(_MADE_DURING_SETUP.search, _ignored_secrets(inventory)))
    secrets += _not_in_presets(_linked_secrets(inventory), "closed", "frozen")
    return [
        Group("New ones may be made, and those that are there stay as they are", secrets),
        Group("Code that is worked on, whatever its folder is called", _not_migrations(inventory)),
    ]


def _excluded(comment: str, patterns: list[str]) -> Group:
    return Group(comment, [f"!{pattern}" for pattern in dict.fromkeys(patterns)])


def _folder_pattern(folder: str) -> str:
    return f"/{escaped(folder)}/"


def _not_in_presets(patterns: list[str], *keys: str) -> list[str]:
    """Leave out the patterns that the presets cover."""
    listed = [pattern for name in presets.NAMES for key in keys for pattern in presets.patterns(name, key)]
    known = Patterns([compile_rule(pattern) for pattern in listed])

    def is_known(pattern: str) -> bool:
        return any(known.includes(example + end) for example in examples_of(pattern) for end in ("", "/"))

    return [pattern for pattern in patterns if not is_known(pattern)]


def _output(inventory: Inventory, room: int) -> list[str]:
    """All that is there already, and then the likeliest for as long as there is room."""
    patterns = list(filter(is_output, dict.fromkeys(map(as_folder_if_dotted, inventory.ignore_patterns))))
    patterns = [pattern for pattern in _not_in_presets(patterns, "generated") if not is_cache(pattern.strip("/*"))]
    patterns = [pattern for pattern in patterns if not _is_a_persons(inventory.root / pattern.strip("/*"))]
    present = [pattern for pattern in patterns if inventory.has_ignored(pattern)]
    # A place in one of the project's folders was written for it, while a bare name most often came with a template.
    folders = {"", *inventory.folders}
    places = [pattern for pattern in patterns if _folder_above(pattern) in folders]
    names = [pattern for pattern in patterns if _folder_above(pattern) is None]
    chosen = list(dict.fromkeys([*present, *places, *names, *patterns]))[: max(room, len(present))]
    return [pattern for pattern in patterns if pattern in chosen]


def _folder_above(pattern: str) -> str | None:
    """The folder that an anchored pattern names an entry of, or None if it matches at any depth."""
    body = re.sub(r"(/\**)+$", "", pattern)
    return None if "/" not in body or "**" in body else os.path.dirname(body.lstrip("/"))


def _is_a_persons(path: Path) -> bool:
    """Passwords may lie in a hidden folder of settings, in `env`, and in a plain file that has no ending."""
    if path.is_dir() and path.name.startswith("."):
        return any(entry.is_file() and may_hold_credentials(entry.name) for entry in path.iterdir())
    if path.is_dir():
        return path.name.lower() in ("env", "envs") and not (path / "pyvenv.cfg").exists()
    return path.is_file() and not path.suffix and not os.access(path, os.X_OK)


def _ignored_secrets(inventory: Inventory) -> list[str]:
    ignored = _not_in_presets(list(filter(names_a_secret, inventory.ignore_patterns)), "closed", "frozen")
    return [pattern for pattern in ignored if not (inventory.matches_code(pattern) or _LOGINS_OF_TESTS in pattern)]


def closed_secrets(inventory: Inventory) -> Group:
    ignored = [pattern for pattern in _ignored_secrets(inventory) if not _MADE_DURING_SETUP.search(pattern)]
    encrypted = inventory.patterns_with(r"filter=(?:git-crypt.*|crypt|sops)|diff=(?:sops.*|ansible-vault)")
    top_folders = [_folder_pattern(name) for name in ("secrets", ".secrets") if _holds_no_code(inventory, name)]
    return _excluded("Secrets", [*ignored, *encrypted, *top_folders])


def _linked_secrets(inventory: Inventory) -> list[str]:
    """The files that links such as `.env` lead to, since a write is judged where it lands."""
    named = Patterns([compile_rule(pattern) for pattern in presets.patterns("secrets", "frozen")]).includes
    paths = [inventory.root / path for path in (*inventory.files, *inventory.ignored_entries) if named(path)]
    targets = {Path(os.path.realpath(path)) for path in paths if path.is_symlink() and path.is_file()}
    inside = [str(target.relative_to(inventory.root)) for target in targets if target.is_relative_to(inventory.root)]
    return [f"/{escaped(path)}" for path in sorted(inside) if not is_template(path)]


def _hook_scripts(inventory: Inventory) -> list[str]:
    settings = "".join(inventory.text(name) for client in CLIENTS for name in client.project_settings)
    commands = re.findall(r'"(?:command|bash)"\s*:\s*"((?:\\.|[^"\\])*)"', settings)
    words = {re.sub(r"^(\$\{?\w+\}?|\.)?/", "", word) for word in re.sub(r"""\\"|'""", "", " ".join(commands)).split()}
    scripts = [path for path in inventory.files if path in words and path.endswith((".sh", ".mjs", ".cjs", *_CODE))]
    return _not_in_presets([f"/{escaped(path)}" for path in scripts], "closed")


def _not_migrations(inventory: Inventory) -> list[str]:
    """Migrations are added and then left alone, so a folder whose files keep changing holds something else."""
    named = [folder for folder in inventory.folders if os.path.basename(folder).lower() == "migrations"]
    plain = [folder for folder in _topmost(named) if not _holds_numbered_files(inventory, folder)]
    return [f"!{pattern}" for pattern in map(_folder_pattern, plain) if inventory.is_busy(pattern, only_edits=True)]


def _holds_numbered_files(inventory: Inventory, folder: str) -> bool:
    paths = inventory.files_in(folder)
    return 2 * sum(bool(re.search(r"\d\d|V\d+_|/versions/", path[len(folder) :])) for path in paths) > len(paths)


def _holds_no_code(inventory: Inventory, folder: str) -> bool:
    return folder in inventory.folders and not any(path.endswith(_CODE) for path in inventory.files_in(folder))


def _vendored(inventory: Inventory) -> list[str]:
    folders = [folder for folder in inventory.folders if _looks_vendored(inventory, folder)]
    # The attribute also serves to keep a project's own files out of its language statistics.
    marked = [pattern for pattern in inventory.patterns_with("linguist-vendored(?:=true)?") if pattern.strip("*/")]
    patterns = [_folder_pattern(folder) for folder in _topmost([*folders, *inventory.subtrees()])]
    at_top = [_folder_pattern(folder) for folder in folders if "/" not in folder]
    return [pattern for pattern in patterns + marked if pattern in at_top or not inventory.is_busy(pattern)]


def _looks_vendored(inventory: Inventory, folder: str) -> bool:
    name = os.path.basename(folder).lower()
    if name in _MAY_BE_VENDORED:
        return any(re.search(r"(?i)/(?:licen[cs]e|copying)[^/]*$", path) for path in inventory.files_in(folder))
    return name in _VENDORED


def _archives(inventory: Inventory) -> list[str]:
    named = [folder for folder in inventory.folders if os.path.basename(folder).lower() in ARCHIVES]
    folders = _topmost([folder for folder in named if "/" not in folder or _holds_no_code(inventory, folder)])
    patterns = list(map(_folder_pattern, folders))
    files = [path for path in inventory.files if path.endswith(_ARCHIVE_FILES)]
    if len(files) <= _MOST_ARCHIVE_FILES:  # more are a test suite's data
        patterns += [f"/{escaped(path)}" for path in files if not f"/{path}".startswith(tuple(patterns))]
    ignored = [pattern for pattern in inventory.ignore_patterns if last_name(pattern).lower() in ARCHIVES]
    return [pattern for pattern in patterns if not inventory.is_busy(pattern)] + ignored


def _topmost(folders: list[str]) -> list[str]:
    return [folder for folder in sorted(folders) if not any(folder.startswith(f"{other}/") for other in folders)]
