"""What a policy's `outside` says about a path."""

from __future__ import annotations

import os
from functools import cached_property

from guard.common import environment
from guard.policy.model import Policy
from guard.policy.patterns import Patterns, Ruling, normalised, refusal_by, subject_of
from parsers.machine import is_within
from parsers.text import holes


class Outside:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    @cached_property
    def places(self) -> list[tuple[str, Patterns]]:
        """Each entry's real folder, and a pattern that calls that folder `base`."""
        return [
            (os.path.realpath(os.path.join(self._policy.root, environment.expand_home(base))), patterns)
            for base, patterns in self._policy.outside
        ]

    def rule(self, path: str, is_folder: bool) -> Ruling | None:
        """None if no entry matches."""
        spellings = [written for written, _ in self._policy.outside]
        for written, (base, patterns) in reversed(list(zip(spellings, self.places, strict=True))):
            if _is_decided_by(path, is_folder, base, patterns):
                rule = patterns.rules[0]
                text = rule.text.replace("/base", written.rstrip("/"), 1)
                return Ruling(True, text) if rule.includes else refusal_by(rule, "excluded", text)
        return None


def _is_decided_by(path: str, is_folder: bool, base: str, patterns: Patterns) -> bool:
    if not patterns.rules[0].includes and holes.DEEP in path and is_within(base, path.partition(f"/{holes.DEEP}")[0]):
        return True  # the excluded folder may be among the contents
    path, base = normalised(path), normalised(base)
    if not is_within(path, base):
        return False
    return patterns.deciding(subject_of(f"base{path[len(base.rstrip('/')) :]}", is_folder)) is not None
