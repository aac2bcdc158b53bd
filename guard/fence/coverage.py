"""What the fence can and cannot hold on this machine, for this policy."""

from __future__ import annotations

from guard.errors import GuardError
from guard.fence.launch import mechanisms
from guard.fence.places import shared_places
from guard.fence.plan import Plan
from guard.policy.boundary import Boundary
from parsers.text import holes


def describe_fence(boundary: Boundary) -> tuple[bool, str, list[str]]:
    """Whether it can run here, with what, and each thing that it cannot hold."""
    try:
        has_landlock, has_mounts = mechanisms()
        plan = Plan(boundary, has_landlock, has_mounts).build(shared_places(boundary))
    except GuardError as error:
        return False, str(error), []
    by_rule: dict[str, list[str]] = {}
    for path in dict.fromkeys(plan.exposed):
        ruling = boundary.rule(path, is_folder=True)
        by_rule.setdefault(f"`{ruling.rule}`" if ruling.rule else "links outside the scope", []).append(
            boundary.shown(path)
        )
    gaps = [
        f"{rule}: {', '.join(paths[:5])}{', and more' * (len(paths) > 5)} can be changed"
        for rule, paths in by_rule.items()
    ]
    if plan.open_folders:
        folders = ", ".join(f"{boundary.shown(folder)}/" for folder in plan.open_folders[:5])
        gaps.append(f"{_patterns_for_files(boundary)} exactly: files of any name can be made in {folders}")
    exclusions = [rule for patterns in boundary.allow_lists() for rule in patterns.rules if not rule.includes]
    for rule in exclusions + [rule for rule in boundary.policy.protect.rules if rule.includes]:
        place = f"{boundary.home}/{rule.literal_prefix}"
        is_literal = rule.text.strip("!/") == rule.literal_prefix
        may_be_made = plan.is_open(place) or (
            not is_literal and any(rule.may_cover(f"{boundary.relative(p)}/{holes.DEEP}") for p in plan.grants)
        )
        if may_be_made and f"`{rule.text}`" not in by_rule:
            gaps.append(f"`{rule.text}` for files that do not exist yet")
    if not has_mounts:
        gaps.append("permissions and times: Landlock does not restrict chmod, chown or utime")
    if has_landlock and has_mounts:
        return True, "Landlock and bubblewrap both work here", gaps
    return (
        True,
        "only Landlock works here; bubblewrap needs installing, or user namespaces"
        if has_landlock
        else "only bubblewrap works here",
        gaps,
    )


def _patterns_for_files(boundary: Boundary) -> str:
    rules = [
        rule
        for patterns in boundary.allow_lists()
        for rule in patterns.rules
        if rule.includes and not rule.text.endswith(("/", "**"))
    ]
    return ", ".join(f"`{rule.text}`" for rule in rules) or "grants of single files"
