"""What new lines in `.git/info/exclude` would keep `git status` from showing."""

from __future__ import annotations

from parsers.machine import Machine
from parsers.text import holes


def covered_by(machine: Machine, root: str, lines: str) -> list[str] | None:
    """The files that git shows now and that the lines match, from the root. None if that cannot be told.

    Tracked files count too: a line that matches one would also hide a new file of its kind beside it.
    """
    if not holes.is_known(lines):
        return None
    patterns = [f"--exclude={line.rstrip()}" for line in lines.splitlines() if line.strip() and line[0] not in "#!"]
    if not patterns:
        return []
    untracked = machine.git(root, "ls-files", "-z", "--others", "--exclude-standard")
    still_shown = machine.git(root, "ls-files", "-z", "--others", "--exclude-standard", *patterns)
    tracked = machine.git(root, "ls-files", "-z", "--cached", "--ignored", *patterns)
    if untracked is None or still_shown is None or tracked is None:
        return None
    hidden = set(untracked.split("\0")) - set(still_shown.split("\0"))
    return sorted(holes.literal(path) for path in hidden.union(tracked.split("\0")) if path)
