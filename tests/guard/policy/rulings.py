"""Short ways to ask a boundary about many paths."""

import os

from guard.policy.pin import Pin, Pins, rule_for_path


def ruling_on(boundary, path, **details):
    """A final slash marks a folder."""
    return boundary.rule(os.path.normpath(f"{boundary.home}/{path}"), path.endswith("/"), **details)


def writable(boundary, paths, **details):
    return [path for path in paths.split() if ruling_on(boundary, path, **details).is_allowed]


def assert_rulings(boundary, allowed="", refused="", **details):
    found = writable(boundary, f"{allowed} {refused}", **details)
    assert found == allowed.split(), f"wrongly ruled: {set(found) ^ set(allowed.split())}"


def pinned_to(folder):
    return Pins([Pin([folder], [], [rule_for_path(folder, True)], False)])
