"""Compile a boundary to a profile. Its rules go from the weakest to the strongest."""

from __future__ import annotations

import os

from guard.changes.states import folders_above
from guard.clients.registry import CLIENTS
from guard.common.environment import expand_home
from guard.fence import toolchains
from guard.fence.job import Origin
from guard.fence.seatbelt import patterns
from guard.fence.seatbelt.checkout import Checkout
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
from guard.fence.seatbelt.in_use import root_holding
from guard.fence.seatbelt.patterns import ANYTHING_BELOW, quoted
from guard.policy import scratch
from guard.policy.boundary import Boundary
from guard.policy.patterns import escaped
from guard.policy.protected import GIT_FILES, STATE

_DEVICES = ("/dev/ptmx", "/dev/dtracehelper", "/dev/autofs_nowait")
_PER_USER_FOLDERS = (65537, 65538)  # confstr's names for DARWIN_USER_TEMP_DIR and DARWIN_USER_CACHE_DIR
_KEYCHAINS = "~/Library/Keychains"  # a tool that rotates a token and cannot store the new one has lost its login


def profile_for(boundary: Boundary, origin: Origin, roots: list[str], others: list[Boundary]) -> Profile:
    """`roots` are those of the checkouts to cover. Each other checkout costs one path.

    `others` are the projects whose own policies hold on top of this one.
    """
    profile = Profile()
    _add_outside(profile, boundary)
    is_warning = boundary.policy.mode == "warn"
    if is_warning:
        profile.allow(EVERYTHING)
    for other in others:
        checkout, folder = Checkout(other, other.home), subpath(other.home)
        profile.deny(all_of([folder, negated(any_of([checkout.writable(), subpath(f"{other.home}/.git")]))]))
        git_files = [place for place, reason in other.protected.places.items() if reason == GIT_FILES]
        profile.deny(any_of([checkout.protected(), *map(subpath, git_files)]))
    for root in sorted([] if boundary.policy.is_open else boundary.roots, key=len):
        profile.deny(subpath(root))
        if root in roots:
            profile.allow(subpath(root) if is_warning else Checkout(boundary, root).writable())
    _add_folders_themselves(profile, boundary, roots)
    profile.allow(_missing_folders(boundary, roots))
    profile.allow(any_of(map(subpath, filter(None, [boundary.checkouts.common_folder, *origin.places]))))
    _add_protection(profile, boundary, origin, roots)
    return profile


def _add_folders_themselves(profile: Profile, boundary: Boundary, roots: list[str]) -> None:
    """Apple's bash tests a folder with access(W_OK) before it puts a here-document there."""
    temporary = _temporary_folders() if boundary.policy.has_scratch else []
    folders = any_of(map(literal, dict.fromkeys([*roots, *temporary])))
    profile.allow(folders)
    profile.deny(folders, UNLINK)


def _temporary_folders() -> list[str]:
    """The system's own tools use the per-user folders below /var/folders, whatever TMPDIR says."""
    try:
        per_user = [os.confstr(name) for name in _PER_USER_FOLDERS]
    except OSError:  # the system has none for this user
        per_user = []
    return list(dict.fromkeys([*scratch.temporary_folders(), *map(os.path.realpath, filter(None, per_user))]))


def _add_outside(profile: Profile, boundary: Boundary) -> None:
    devices = [*sorted(scratch.DEVICES), *_DEVICES]
    profile.allow(any_of([*map(literal, devices), regex("^/dev/(fd/|pts/|ttys)")]))
    if boundary.policy.is_open or (boundary.policy.is_visited and not boundary.pins.by_place):
        profile.allow(EVERYTHING)
    scratch_space = NOTHING
    if boundary.policy.has_scratch:
        scratch_space = _scratch_space(boundary)
        _add_toolchains(profile)
        profile.allow(scratch_space)
    is_narrowed = boundary.pins.by_place or (boundary.policy.requires_scope and not boundary.pins.layers)
    for base, listed in boundary.outside_places():
        rule = listed.rules[0]
        pattern = escaped(base) + rule.text.removeprefix("!").removeprefix("/base")
        covered = patterns.covered_by([pattern], "/", boundary.policy.ignores_case)
        if not rule.includes:
            profile.deny(covered)
        else:
            profile.allow(all_of([covered, scratch_space]) if is_narrowed else covered)
    if not boundary.policy.is_open:
        closed = [boundary.checkouts.main, boundary.policy.root, *boundary.checkouts.linked_roots()]
        profile.deny(any_of(subpath(root) for root in dict.fromkeys(closed) if root not in boundary.roots))
    for is_outside, granted in boundary.grants():
        if is_outside:
            profile.allow(patterns.included_by(granted.rules, "/", boundary.policy.ignores_case))


def _add_toolchains(profile: Profile) -> None:
    profile.allow(regex(f"^{quoted(os.path.realpath(expand_home(_KEYCHAINS)))}/"))
    for place in toolchains.places():
        covered = regex(f"^{quoted(place.path)}") if place.is_prefix else subpath(place.path)
        if place.is_open:
            profile.allow(covered)
        else:
            profile.deny(covered)


def _scratch_space(boundary: Boundary) -> Filter:
    choices = []
    for folder in _temporary_folders():
        branches = (scratch.branch_holding(root, folder) for root in (boundary.policy.root, boundary.checkouts.main))
        closed = map(subpath, filter(None, branches))
        choices.append(all_of([subpath(folder), negated(any_of(closed))]))
    for client in CLIENTS:
        for note in client.user_notes:
            path = "[^/]*".join(map(quoted, f"{os.path.realpath(client.home())}/{note}".split("*")))
            choices.append(regex(f"^{path}{ANYTHING_BELOW}$"))
    return any_of(choices)


def _missing_folders(boundary: Boundary, roots: list[str]) -> Filter:
    """The folders on the way to what is writable. An existing one stays closed, or it could be renamed."""
    lists = [*boundary.allow_lists_and_grants(), boundary.policy.generated]
    prefixes = [rule.literal_prefix for listed in lists for rule in listed.rules if rule.includes]
    targets = [f"{root}/{prefix}/" for root in roots for prefix in prefixes if prefix]
    targets += [f"/{granted.rules[0].literal_prefix}" for is_outside, granted in boundary.grants() if is_outside]
    folders = dict.fromkeys(folder for target in targets for folder in folders_above(target))
    allowed = [folder for folder in folders if boundary.rule(folder, is_folder=True, is_new=True).is_allowed]
    if boundary.policy.has_scratch:
        allowed += [folder for place in toolchains.places() if place.is_open for folder in folders_above(place.path)]
    missing = [folder for folder in dict.fromkeys(allowed) if not os.path.lexists(folder)]
    return all_of([IS_FOLDER, any_of(map(literal, missing))])


def _add_protection(profile: Profile, boundary: Boundary, origin: Origin, roots: list[str]) -> None:
    """Around a whole client the hook runs inside the fence, and must write the guard's state."""
    places = []
    for place, reason in boundary.protected.places.items():
        if reason == STATE and origin.is_whole_client:
            profile.allow(subpath(place))
        elif root_holding(boundary, place) in (None, *roots):
            places.append(place)
    profile.deny(any_of(map(subpath, places)))
    profile.deny(any_of(Checkout(boundary, root).protected() for root in roots))
    if git_folder := boundary.checkouts.common_folder:
        start = f"^{quoted(git_folder)}/"
        hooks, config = quoted("hooks", folds_case=True), quoted("config", folds_case=True)
        profile.deny(regex(f"{start}({hooks}{ANYTHING_BELOW}|{config}|worktrees/[^/]*/{config}\\.worktree)$"))
    profile.deny(any_of(map(literal, _folders_that_hold(boundary, places, roots))), UNLINK)


def _folders_that_hold(boundary: Boundary, protected: list[str], roots: list[str]) -> list[str]:
    """Renaming a folder would take along what is closed in it."""
    rules = [rule for listed in boundary.allow_lists() for rule in listed.rules if not rule.includes]
    rules += [rule for rule in boundary.policy.protect.rules if rule.includes]
    closed = [f"{root}/{rule.literal_prefix}" for root in roots for rule in rules if rule.literal_prefix]
    closed += [*protected, *roots]
    folders = dict.fromkeys(folder for path in closed if os.path.lexists(path) for folder in folders_above(path))
    return list(folders)
