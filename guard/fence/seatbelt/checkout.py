"""What is writable and what is protected in one checkout of the project, as Seatbelt filters."""

from __future__ import annotations

import os

from guard.fence.seatbelt import patterns
from guard.fence.seatbelt.filters import IS_FOLDER, NOTHING, Filter, all_of, any_of, literal, negated, regex, subpath
from guard.fence.seatbelt.patterns import ANY_FOLDERS, ANYTHING_BELOW, quoted
from guard.policy import scratch
from guard.policy.boundary import Boundary
from guard.policy.patterns import Patterns
from guard.policy.pin import LOCK_FILES, Pin
from guard.policy.problems import POLICY_FILE
from guard.policy.protected import PROJECT_SETTINGS, SETTINGS_FOLDERS

# A profile cannot follow a file to its rename. So the drafts of BSD sed, pnpm, uv and npm are known by their names.
DRAFT_NAMES = (".![0-9]*!*", "_tmp_[0-9]*", ".tmp??????", "pnpm-lock.yaml.[0-9]*", "package.json.[0-9]*")
MOST_TRACKED = 500  # files that `generated` matches; past it, the key is left out of the profile


class Checkout:
    def __init__(self, boundary: Boundary, root: str) -> None:
        self._boundary = boundary
        self._policy = boundary.policy
        self._root = root
        self._start = f"^{quoted(root.rstrip('/'))}/"

    def _included(self, listed: Patterns) -> Filter:
        return patterns.included_by(listed, self._root, self._policy.ignores_case)

    def writable(self) -> Filter:
        boundary, policy = self._boundary, self._policy
        excluded = patterns.excluded_by(policy.allow, self._root, policy.ignores_case)
        by_scopes = any_of(self._included(scope.allow) for scope in boundary.scopes)
        drafts = any_of(patterns.covered_by(name, self._root, folds_case=False) for name in DRAFT_NAMES)
        by_policy = any_of([self._included(policy.allow), all_of([negated(excluded), by_scopes])])
        choices = [all_of([by_policy, *map(self._kept_by, boundary.pins.by_place)])]
        choices += [all_of([negated(excluded), drafts]), self._scratch(), self._generated()]
        choices += [self._included(granted) for is_outside, granted in boundary.grants() if not is_outside]
        return any_of(choices)

    def _kept_by(self, pin: Pin) -> Filter:
        """A profile cannot tell a package manager from another program, so any may write the lock file."""
        lists = [pin.places]
        if pin.scopes:
            lists += [self._policy.allow, *(self._policy.scopes[name].allow for name in pin.scopes)]
        folders = {""}
        for rule in pin.places.rules:
            folders.update(folders_above(rule.literal_prefix))
        names = [os.path.join(folder, name) for folder in sorted(folders) for name in LOCK_FILES]
        return any_of([*map(self._included, lists), *(literal(f"{self._root}/{name}") for name in names)])

    def _scratch(self) -> Filter:
        if not self._policy.has_scratch:
            return NOTHING
        start = f"{self._start}{ANY_FOLDERS}"
        names = _either(sorted(scratch.CACHE_FOLDERS))
        coverage = regex(f"{start}{quoted(scratch.COVERAGE_PART)}[^/]*$")
        return any_of(
            [
                regex(f"{start}{names}{ANYTHING_BELOW}$"),
                regex(f"{self._start}.*{_either(scratch.CACHE_ENDINGS)}$"),
                all_of([coverage, negated(regex(f"^.*{_either(scratch.SETTINGS_ENDINGS)}$"))]),
                *(subpath(f"{self._root}/{name}".rstrip("/")) for name in scratch.PROJECT_NOTES),
            ]
        )

    def _generated(self) -> Filter:
        """What `generated` matches and git does not track. A profile cannot tell whether git also ignores it."""
        generated = self._policy.generated
        if not generated.rules or not self._boundary.checkouts.top:
            return self._included(generated)
        listing = self._boundary.machine.git(self._root, "ls-files", "-z")
        tracked = [name for name in (listing or "").split("\0") if name and generated.includes(name)]
        if listing is None or len(tracked) > MOST_TRACKED:
            return NOTHING
        closed = dict.fromkeys(path for name in tracked for path in (name, *folders_above(name)))
        return all_of([self._included(generated), *(negated(literal(f"{self._root}/{name}")) for name in closed)])

    def protected(self) -> Filter:
        """A dependency may ship its authors' settings, which no client reads there."""
        start = f"{self._start}{ANY_FOLDERS}"
        settings = [f"{start}{quoted(name, folds_case=True)}" for name in PROJECT_SETTINGS]
        folders = [f"{start}{quoted(name, folds_case=True)}" for name in SETTINGS_FOLDERS]
        by_name = [
            regex(f"{start}{quoted(POLICY_FILE, folds_case=True)}$"),
            *(regex(f"{name}/") for name in settings),
            all_of([negated(IS_FOLDER), any_of(regex(f"{name}$") for name in settings + folders)]),
        ]
        in_dependency = regex(f"{start}(node_modules|site-packages)/[^/]*/")
        at_root = [f"{self._start}{quoted(name, folds_case=True)}" for name in (POLICY_FILE, *PROJECT_SETTINGS)]
        return any_of(
            [
                *(regex(f"{name}{ANYTHING_BELOW}$") for name in at_root),
                all_of([any_of(by_name), negated(in_dependency)]),
                self._included(self._policy.protect),
            ]
        )


def _either(texts: list[str] | tuple[str, ...]) -> str:
    return f"({'|'.join(map(quoted, texts))})"


def folders_above(path: str) -> list[str]:
    """The folders that hold the path, the nearest first, and without the root."""
    folders = []
    while path := path.rpartition("/")[0]:
        folders.append(path)
    return folders
