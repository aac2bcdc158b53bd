"""Which refusals are attempts at a file, so that another way to the same file is a workaround."""

from __future__ import annotations

from guard.judging import Finding, Verdict


def routes_of(verdict: Verdict) -> list[tuple[str, str]]:
    """Each refused path that the call was aimed at, with the way that it took."""
    return [
        (finding.write.path, finding.write.via.replace(">>", ">"))
        for finding in verdict.refused
        if not _is_in_passing(finding)
    ]


def _is_in_passing(finding: Finding) -> bool:
    """A formatter that goes through a folder, or a branch move, is aimed at no one file."""
    return finding.write.is_branch_move or (finding.is_member and finding.write.formatter is not None)
