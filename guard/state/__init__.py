"""What the guard remembers between calls, private to the user. Here stands where each thing is kept."""

import os
from binascii import crc32
from functools import lru_cache

from guard.common import environment
from guard.common.checkouts import project_of
from parsers.machine import child

# In a project's folder:
COPIES, REPLACED, SNAPSHOTS, CONVERSATIONS = "copies", "replaced", "snapshots", "conversations"
PIN, PAUSES = "pin", "pauses"
JOURNAL = "journal"
ENTRIES, JOURNAL_COPIES, RECORDINGS = "journal/entries", "journal/copies", "journal/recordings"
PRUNED_OBJECTS, MIRRORS = "journal/git/pruned", "journal/git/mirrors"
CUT_SHORT = "journal/cut-short"  # a document that says when the newest entry that the cap dropped early was made
# In a conversation's folder:
BEGAN, PENDING_REQUESTS = "began", "requests"
LAUNCH_VARIABLE = "WRITEGUARD_LAUNCH"  # names the folder of the run of `writeguard launch` that a process is under


def state_folder() -> str:
    base = environment.variable("XDG_STATE_HOME")
    return child(base.rstrip("/") if base.startswith("/") else environment.expand_home("~/.local/state"), "writeguard")


def cache_folder() -> str:
    return f"{state_folder()}/cache"


@lru_cache(64)
def file_name_for(key: str) -> str:
    """A file name with a readable start, and a checksum that tells similar keys apart."""
    data = key.encode(errors="backslashreplace")
    readable = "".join(c for c in os.path.basename(key)[:40] if c.isascii() and (c.isalnum() or c in "-_"))
    return f"{readable}-{crc32(data):08x}{crc32(data[::-1]):08x}"


def project_file(root: str, name: str) -> str:
    return f"{project_folder(project_of(root))}/{name}"


def project_folder(main_root: str) -> str:
    """For a caller that knows where the root is in the main checkout already."""
    return f"{state_folder()}/projects/{file_name_for(main_root)}"


def conversation_file(session: str, name: str) -> str:
    return f"{state_folder()}/conversations/{file_name_for(session)}/{name}"


def entries_in(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def conversation_folders() -> list[str]:
    return [entry.path for entry in entries_in(f"{state_folder()}/conversations")]


def make_private_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        if folder != state_folder():
            make_private_folder(os.path.dirname(folder))
        os.makedirs(folder, 0o700, exist_ok=True)
