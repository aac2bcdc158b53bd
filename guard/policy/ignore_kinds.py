"""Sort a project's ignore patterns into output, which `generated` may list, and what a person keeps out of git."""

from __future__ import annotations

import re

from guard.clients.registry import CLIENTS
from guard.policy.secrets import names_a_secret

ARCHIVES = {"archive", "archives", "archived", "_archive", ".archive", "attic"}
_PERSONAL = re.compile(
    r"""(?ix) (^|[/*._-])local([/*._-]|$) | (^|/)\.(idea|vscode|zed|fleet)\b | worktrees
    | (^|[/._-])(notes?|private|personal|drafts?|backups?|uploads)([/*._-]|$)
    """
)
_SAYS_OUTPUT = re.compile(
    r"""(?ix) generated | version | cache | coverage | report | result | manifest | bundle | build | compile | history
    | (^|[*._-])(gen|lock|logs?|stats|dist|out|output|te?mp|min|pb2?|junit|venv|tox|nox|eggs?)([*._-]|$) | \.d\.ts$
    """
)
_SAYS_SETTINGS = re.compile(r"(?i)conf(ig|\b)|settings|^(instance|etc)$|(^|[*._-])env(ironment)?s?([*._-]|$)|rc\*?$")
# Text formats in which people keep settings, and so passwords.
_SETTINGS_ENDING = re.compile(
    r"(?i)\.(json[c5]?|ya?ml|toml|ini|cfg|cnf|xml|properties|plist|txt|php|py|rb|exs|[cm]?[jt]s|sh|edn|hcl|tf|user)\*?$"
)
# A file that is ignored by its own name is as likely a person's as a tool's, unless it has one of these endings.
_OUTPUT_ENDING = re.compile(r"(?i)\.(db|sqlite3?|css|html|pdf|png|svg|ico|wasm|bin|zip|gz|jar|pc|spec|[1-8])\*?$")


def last_name(pattern: str) -> str:
    return re.sub(r"(/\**)+$", "", pattern).rpartition("/")[2]


def may_hold_credentials(pattern: str) -> bool:
    """No list names every such file, so any that looks like settings counts, unless it looks like output."""
    name = last_name(pattern)
    if names_a_secret(pattern):
        return True
    if _SAYS_OUTPUT.search(name) or name.lower() in ("env", "envs"):
        return False
    is_folder = pattern.rstrip("*").endswith("/")
    is_dotfile = name.startswith(".") and not is_folder
    return bool(is_dotfile or _SAYS_SETTINGS.search(name) or _SETTINGS_ENDING.search(name))


def as_folder_if_dotted(pattern: str) -> str:
    """A name such as `.vite` is a tool's if it is a folder, and may hold a password if it is a file."""
    return f"{pattern}/" if re.search(r"(^|/)\.[\w-]+$", pattern) else pattern


def is_output(pattern: str) -> bool:
    if not pattern.strip("*/."):
        return False  # a repository that lists what it tracks
    client_folders = {folder.partition("/")[0] for client in CLIENTS for folder in client.project_folders}
    if not client_folders.isdisjoint(pattern.split("/")) or last_name(pattern).lower() in ARCHIVES:
        return False
    name = last_name(pattern)
    is_named_file = not pattern.rstrip("*").endswith("/") and re.fullmatch(r"[^*]+\.[\w*]+", name)
    if is_named_file and not (_SAYS_OUTPUT.search(name) or _OUTPUT_ENDING.search(name)):
        return False
    return not (may_hold_credentials(pattern) or _PERSONAL.search(pattern))
