"""What is writable and what is protected in one checkout of the project, as Seatbelt filters."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable

from guard.changes.states import folders_above
from guard.fence.seatbelt import patterns
from guard.fence.seatbelt.filters import IS_FOLDER, NOTHING, Filter, all_of, any_of, literal, negated, regex, subpath
from guard.fence.seatbelt.patterns import ANY_FOLDERS, ANYTHING_BELOW, quoted
from guard.policy import POLICY_FILE, scratch
from guard.policy.boundary import Boundary
from guard.policy.patterns import Patterns, Rule, escaped
from guard.policy.pin import LOCK_FILES, Pin
from guard.policy.protected import PROJECT_SETTINGS, SETTINGS_FOLDERS

# A profile cannot follow a file to its rename. So the drafts of BSD sed, pnpm, uv and npm are known by their names.
DRAFT_NAMES = (".![0-9]*!*", "_tmp_[0-9]*", ".tmp??????", "pnpm-lock.yaml.[0-9]*", "package.json.[0-9]*")
MOST_FROZEN = 200  # files; the hook and the diff check hold the rest
MOST_TRACKED = 500  # files that `generated` matches; past it, the key is left out of the profile


class Checkout:
    def __init__(self, boundary: Boundary, root: str) -> None:
        self._boundary = boundary
        self._policy = boundary.policy
        self._root = root
        self._start = f"^{quoted(root.rstrip('/'))}/"

    def _included(self, listed: Patterns) -> Filter:
        return patterns.included_by(listed.rules, self._root, self._policy.ignores_case)

    def _held(self, rules: Iterable[Rule]) -> Filter:
        return patterns.held_by(rules, self._root, self._policy.ignores_case)

    def writable(self) -> Filter:
        boundary, policy = self._boundary, self._policy
        choices = [self._scratch()]
        if boundary.pins.layers or not policy.requires_scope:
            choices += [self._allowed(), NOTHING if boundary.pins.is_read_only else self._generated()]
        by_baseline = self._held(rule for rule in policy.allow.rules if rule.baseline_mode and not rule.includes)
        granted = [self._included(listed) for is_outside, listed in boundary.grants() if not is_outside]
        return any_of([all_of([any_of(choices), negated(by_baseline), negated(self._frozen())]), *granted])

    def _allowed(self) -> Filter:
        """What `allow` and the scopes admit within the pins, and the drafts and tools' output that no rule excludes."""
        boundary, policy = self._boundary, self._policy
        by_pins = all_of(map(self._kept_by, boundary.pins.by_place))
        if not boundary.pins.by_place and any(rule.is_everything for rule in policy.allow.rules):
            return self._included(policy.allow)
        unless_excluded = [
            all_of([any_of(self._included(scope.allow) for scope in boundary.scopes), by_pins]),
            patterns.covered_by(DRAFT_NAMES, self._root, folds_case=False),
        ]
        if not boundary.pins.is_read_only:
            unless_excluded.append(self._untracked([rule for rule in policy.generated.rules if rule.origin], False))
        excluded = self._held(rule for rule in policy.allow.rules if not rule.includes)
        by_policy = all_of([self._included(policy.allow), by_pins])
        return any_of([by_policy, all_of([negated(excluded), any_of(unless_excluded)])])

    def _frozen(self) -> Filter:
        """Each file is named, so only so many fit. Lone files such as `.env` come before those of large folders."""
        start = f"{self._root}/"
        names = [path.removeprefix(start) for path in self._boundary.frozen_files() if path.startswith(start)]
        crowds = Counter(map(os.path.dirname, names))
        names.sort(key=lambda name: crowds[os.path.dirname(name)])
        return patterns.covered_by((f"/{escaped(name)}" for name in names[:MOST_FROZEN]), self._root, folds_case=False)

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
        """The project's own `generated` reopens an exclusion, which that of a preset does not."""
        own = [rule for rule in self._policy.generated.rules if not rule.origin]
        return self._untracked(own, self._policy.ignores_case)

    def _untracked(self, rules: list[Rule], folds_case: bool) -> Filter:
        """What the rules include and git does not track. A profile cannot tell whether git also ignores it."""
        included = patterns.included_by(rules, self._root, folds_case)
        if not rules or not self._boundary.checkouts.top:
            return included
        listing = self._boundary.machine.git(self._root, "ls-files", "-z")
        tracked = [name for name in (listing or "").split("\0") if name and self._policy.generated.includes(name)]
        if listing is None or len(tracked) > MOST_TRACKED:
            return NOTHING
        closed = dict.fromkeys(path for name in tracked for path in (name, *folders_above(name)))
        return all_of([included, *(negated(literal(f"{self._root}/{name}")) for name in closed)])

    def protected(self) -> Filter:
        """A dependency may ship its authors' settings, which no client reads there."""
        start = f"{self._start}{ANY_FOLDERS}"
        settings = list(patterns.joined(start, [quoted(name, folds_case=True) for name in PROJECT_SETTINGS]))
        folders = list(patterns.joined(start, [quoted(name, folds_case=True) for name in SETTINGS_FOLDERS]))
        by_name = [
            regex(f"{start}{quoted(POLICY_FILE, folds_case=True)}$"),
            *(regex(f"{name}/") for name in settings),
            all_of([negated(IS_FOLDER), any_of(regex(f"{name}$") for name in settings + folders)]),
        ]
        in_dependency = regex(f"{start}(node_modules|site-packages)/[^/]*/")
        at_root = [f"/{name}" for name in (POLICY_FILE, *PROJECT_SETTINGS)]
        return any_of(
            [
                patterns.covered_by(at_root, self._root, folds_case=True),
                all_of([any_of(by_name), negated(in_dependency)]),
                self._included(self._policy.protect),
            ]
        )


def _either(texts: list[str] | tuple[str, ...]) -> str:
    return f"({'|'.join(map(quoted, texts))})"
