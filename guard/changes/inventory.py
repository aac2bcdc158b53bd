"""The signatures of unchanged tracked files, taken at each prompt.

Git knows neither their permissions nor their inodes, nor whether it converted their line ends as it checked them out.
"""

from __future__ import annotations

import stat

from guard.changes import states
from guard.changes.checkout_diff import CheckoutDiff
from guard.changes.snapshot import snapshot_file
from guard.changes.states import MODE, REPOSITORY
from guard.state import store

MOST_TRACKED = 20_000


def take_inventory(root: str, diff: CheckoutDiff) -> None:
    tracked = diff.worktree.listing("ls-files", "-z")[:MOST_TRACKED] if diff.is_in_git else []
    signatures = {path: states.signature_of(f"{diff.top}/{path}") for path in tracked}
    store.write(f"{snapshot_file(root, diff.top)}.inventory", {"tracked": signatures})
    diff.note_folders(tracked)


def fill_in_signatures(root: str, diff: CheckoutDiff) -> None:
    """Give each changed file that was as committed the signature that it had."""
    lacking = [found for found in diff.differences.values() if found.before.version and not found.before.signature]
    tracked = store.read_or_forget(f"{snapshot_file(root, diff.top)}.inventory").get("tracked", {}) if lacking else {}
    for difference in lacking:
        before, signature = difference.before, tracked.get(difference.path)
        if not signature:
            continue
        is_program = bool(signature[MODE] & stat.S_IXUSR)
        is_file = before.version.startswith(states.PROGRAM_MODE if is_program else states.FILE_MODE)
        # `git mv` also rewrites a submodule's links to its git folder, which renaming it back would not mend.
        if is_file or (before.version == REPOSITORY and difference.after.staged == REPOSITORY):
            before.signature = signature
