"""Compile a boundary to a profile. Its rules go from the weakest to the strongest."""

from __future__ import annotations

import os

from guard.clients.registry import CLIENTS
from guard.fence import toolchains
from guard.fence.job import Origin
from guard.fence.seatbelt import patterns
from guard.fence.seatbelt.checkout import Checkout, folders_above
from guard.fence.seatbelt.filters import (
    EVERYTHING,
    IS_FOLDER,
    NOTHING,
    UNLINK,
    Filter,
    Profile,
    all_of,
    any_of,
    literal,
    negated,
    regex,
    subpath,
)
from guard.fence.seatbelt.patterns import ANYTHING_BELOW, quoted
from guard.policy import scratch
from guard.policy.boundary import Boundary
from guard.policy.patterns import escaped
from guard.policy.protected import STATE

_DEVICES = ("/dev/ptmx", "/dev/dtracehelper", "/dev/autofs_nowait")
_PER_USER_FOLDERS = "/private/var/folders/"  # $TMPDIR lies there, and beside it the caches of the system's own tools


def profile_for(boundary: Boundary, origin: Origin) -> Profile:
    profile = Profile()
    checkouts = [Checkout(boundary, root) for root in reversed(boundary.roots)]
    _add_outside(profile, boundary)
    for root, checkout in zip(reversed(boundary.roots), checkouts, strict=True):
        profile.deny(subpath(root))
        profile.allow(checkout.writable())
    profile.allow(_missing_folders(boundary))
    profile.allow(any_of(map(subpath, filter(None, [boundary.checkouts.common_folder, *origin.places]))))
    if boundary.policy.mode == "warn":
        profile.allow(EVERYTHING)
    _add_protection(profile, boundary, origin, checkouts)
    return profile


def _add_outside(profile: Profile, boundary: Boundary) -> None:
    devices = [*sorted(scratch.DEVICES), *_DEVICES]
    profile.allow(any_of([*map(literal, devices), regex("^/dev/(fd/|pts/|ttys)")]))
    scratch_space = NOTHING
    if boundary.policy.has_scratch:
        scratch_space = _scratch_space(boundary)
        _add_toolchains(profile)
        profile.allow(scratch_space)
    for base, listed in boundary.outside_places():
        rule = listed.rules[0]
        pattern = escaped(base) + rule.text.removeprefix("!").removeprefix("/base")
        covered = patterns.covered_by(pattern, "/", boundary.policy.ignores_case)
        if not rule.includes:
            profile.deny(covered)
        else:
            profile.allow(all_of([covered, scratch_space]) if boundary.pins.by_place else covered)
    profile.deny(any_of(map(subpath, dict.fromkeys([boundary.checkouts.main, boundary.policy.root]))))
    for is_outside, granted in boundary.grants():
        if is_outside:
            profile.allow(patterns.included_by(granted, "/", boundary.policy.ignores_case))


def _add_toolchains(profile: Profile) -> None:
    for place in toolchains.places():
        covered = regex(f"^{quoted(place.path)}") if place.is_prefix else subpath(place.path)
        if place.is_open:
            profile.allow(covered)
        else:
            profile.deny(covered)


def _scratch_space(boundary: Boundary) -> Filter:
    choices = []
    for folder in scratch.temporary_folders():
        if folder.startswith(_PER_USER_FOLDERS) and folder.endswith("/T"):
            choices.append(subpath(f"{os.path.dirname(folder)}/C"))
        branches = (scratch.branch_holding(root, folder) for root in (boundary.policy.root, boundary.checkouts.main))
        closed = [literal(folder), *map(subpath, filter(None, branches))]
        choices.append(all_of([subpath(folder), negated(any_of(closed))]))
    for client in CLIENTS:
        for note in client.user_notes:
            path = "[^/]*".join(map(quoted, f"{os.path.realpath(client.home())}/{note}".split("*")))
            choices.append(regex(f"^{path}{ANYTHING_BELOW}$"))
    return any_of(choices)


def _missing_folders(boundary: Boundary) -> Filter:
    """Those on the way to what is writable. One that exists stays closed, or it could be renamed with all in it."""
    lists = [*boundary.allow_lists_and_grants(), boundary.policy.generated]
    prefixes = [rule.literal_prefix for listed in lists for rule in listed.rules if rule.includes]
    targets = [f"{root}/{prefix}/" for root in boundary.roots for prefix in prefixes if prefix]
    targets += [f"/{granted.rules[0].literal_prefix}" for is_outside, granted in boundary.grants() if is_outside]
    folders = dict.fromkeys(folder for target in targets for folder in folders_above(target))
    allowed = [folder for folder in folders if boundary.rule(folder, is_folder=True, is_new=True).is_allowed]
    if boundary.policy.has_scratch:
        allowed += [folder for place in toolchains.places() if place.is_open for folder in folders_above(place.path)]
    missing = [folder for folder in dict.fromkeys(allowed) if not os.path.lexists(folder)]
    return all_of([IS_FOLDER, any_of(map(literal, missing))])


def _add_protection(profile: Profile, boundary: Boundary, origin: Origin, checkouts: list[Checkout]) -> None:
    """Around a whole client the hook runs inside the fence, and must write the guard's state."""
    places = []
    for place, reason in boundary.protected.places.items():
        if reason == STATE and origin.is_whole_client:
            profile.allow(subpath(place))
        else:
            places.append(place)
    profile.deny(any_of(map(subpath, places)))
    profile.deny(any_of(checkout.protected() for checkout in checkouts))
    if git_folder := boundary.checkouts.common_folder:
        start = f"^{quoted(git_folder)}/"
        hooks, config = quoted("hooks", folds_case=True), quoted("config", folds_case=True)
        profile.deny(regex(f"{start}({hooks}{ANYTHING_BELOW}|{config}|worktrees/[^/]*/{config}\\.worktree)$"))
    profile.deny(any_of(map(literal, _folders_that_hold(boundary, places))), UNLINK)


def _folders_that_hold(boundary: Boundary, protected: list[str]) -> list[str]:
    """Renaming a folder would take along what is closed in it."""
    rules = [rule for listed in boundary.allow_lists() for rule in listed.rules if not rule.includes]
    rules += [rule for rule in boundary.policy.protect.rules if rule.includes]
    closed = [f"{root}/{rule.literal_prefix}" for root in boundary.roots for rule in rules if rule.literal_prefix]
    closed += [*protected, *boundary.roots]
    folders = dict.fromkeys(folder for path in closed if os.path.lexists(path) for folder in folders_above(path))
    return list(folders)
