"""Whether git or the user wrote a policy file. When git cannot say, it was git, and the earlier policy is kept."""

from __future__ import annotations

import os

from guard.common import environment
from guard.common.checkouts import Checkouts, is_there, text_of
from guard.policy import POLICY_FILE
from parsers.machine import Machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document


def _git(folder: str, *arguments: str) -> str | None:
    return Machine(environment.variables()).git(folder, *arguments)


def is_work_of_a_move(folder: str, watched_root: str, watch: Document) -> bool:
    if "jj" in watch["verbs"]:
        return True  # the fence saw jj write the file, and jj leaves no reflog to go by
    checkouts, path = Checkouts(folder), os.path.join(folder, POLICY_FILE)
    if not checkouts.top or not os.path.isdir(folder):
        return False
    listing = _git(folder, "ls-files", "--", POLICY_FILE)
    if listing is None or is_there(f"{checkouts.git_folder}/index.lock"):
        return True
    is_tracked = bool(listing)
    if not os.path.exists(path):
        return is_there(path) or (not is_tracked and _has_moved(checkouts, watch))
    if "commit" not in watch["verbs"] and _was_committed_here(checkouts, watched_root, watch):
        return False
    is_unchanged = is_tracked and not _git(folder, "diff", "--name-only", "--", POLICY_FILE)
    if is_unchanged and _has_moved(checkouts, watch):
        return True
    # Git writes the index after the files, except for the untracked files of a stash.
    may_be_unstashed = not is_tracked and not {"pop", "apply"}.isdisjoint(watch["verbs"])
    if _is_newer(path, f"{checkouts.git_folder}/index") and not may_be_unstashed:
        return False
    return is_unchanged or _is_known_to_git(folder, path)


def _has_moved(checkouts: Checkouts, watch: Document) -> bool:
    has_reflog = is_there(f"{checkouts.git_folder}/logs/HEAD")
    return not has_reflog or bool(_new_log_entries(checkouts, watch))


def _new_log_entries(checkouts: Checkouts, watch: Document) -> list[tuple[str, str, str]]:
    """Old commit, new commit and reason of each change of HEAD since the last call that was watched."""
    log = os.fsencode(text_of(f"{checkouts.git_folder}/logs/HEAD"))
    entries = []
    for line in os.fsdecode(log[watch["log_size"] :]).splitlines():
        head, _, reason = line.partition("\t")
        old, _, rest = head.partition(" ")
        entries.append((old, rest.partition(" ")[0], reason))
    return entries


def _is_newer(path: str, other: str) -> bool:
    return not is_there(other) or os.stat(path).st_mtime_ns > os.stat(other).st_mtime_ns


def _was_committed_here(checkouts: Checkouts, watched_root: str, watch: Document) -> bool:
    """Whether the file is as a plain commit left it, which the agent's call did not make."""
    folder = checkouts.root
    if Checkouts(watched_root).top != checkouts.top:
        return False
    last_change = (_git(folder, "log", "-1", "--format=%H", "--", POLICY_FILE) or "").strip()
    commits = [new for _, new, reason in _new_log_entries(checkouts, watch) if reason.startswith("commit")]
    return last_change in commits and _git(folder, "diff", "--name-only", "HEAD", "--", POLICY_FILE) == ""


def _is_known_to_git(folder: str, path: str) -> bool:
    """The text of a commit, a stash or a merge is an object, and that of a fresh edit is not."""
    import hashlib

    data = os.fsencode(text_of(path))
    algorithm = "sha256" if _git(folder, "rev-parse", "--show-object-format") == "sha256\n" else "sha1"
    for content in {data, data.replace(b"\r\n", b"\n")}:
        name = hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()
        if _git(folder, "cat-file", "-e", name) is not None:
            return True
    return False


def source_before(folder: str, watched_root: str, watch: Document) -> str | None:
    """The policy that ruled a folder other than the watched root, before the move."""
    checkouts, watched = Checkouts(folder), Checkouts(watched_root)
    if checkouts.main == watched.main:
        source: str | None = watch["source"]
        return source
    entries = _new_log_entries(watched, watch)
    commit = entries[0][0] if entries else "HEAD"
    return _git(
        watched.top, "cat-file", "blob", f"{commit}:{os.path.relpath(f'{folder}/{POLICY_FILE}', checkouts.top)}"
    )


def policy_folders(checkouts: Checkouts) -> list[str]:
    """The root, its place in each worktree, and the folders of this checkout that have a tracked policy."""
    tracked = _git(checkouts.top, "ls-files", "-z", "--", f":(glob)**/{POLICY_FILE}") or ""
    nested = [os.path.dirname(f"{checkouts.top}/{path}") for path in tracked.split("\0") if path]
    return list(dict.fromkeys([checkouts.root, checkouts.main, *checkouts.linked_roots(), *nested]))
