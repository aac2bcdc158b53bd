"""The policy of a repository that has none, where a baseline exists: what a bare `init` would write."""

from __future__ import annotations

import os
import time

from guard.policy import IMPLIED_HEADING
from guard.state import project_file, store

_KEPT_FOR = 24 * 3600  # seconds, since proposing a policy reads the repository's history


def implied_source(root: str) -> bytes:
    path = project_file(root, "implied-policy")
    stored = store.read_or_forget(path)
    if not stored or not 0 <= time.time() - stored["time"] < _KEPT_FOR:
        from pathlib import Path

        from guard.policy.proposal import proposed_policy

        stored = {"time": time.time(), "source": proposed_policy(Path(root))}
        try:
            store.write(path, stored)
        except OSError:
            pass  # the next call proposes it again
    return IMPLIED_HEADING + os.fsencode(stored["source"])
