"""Judge writes to a client's settings by what they would do to the guard."""

from __future__ import annotations

from guard.clients import Client
from guard.judging import Finding
from guard.policy.boundary import Boundary
from guard.policy.patterns import ALWAYS_PROTECTED, ANY_NAME, BRANCH_MOVES, Ruling, always_protected
from guard.policy.protected import PROJECT_SETTINGS
from parsers.effects import Write
from parsers.text import holes


def close_editor_settings(findings: list[Finding], client: Client) -> None:
    """An editor's own settings can switch its agent's hooks off. Under any other client they are ordinary files."""
    files = tuple(f"/{name}" for name in client.editor_settings)
    folders = tuple(name.rpartition("/")[0] for name in files)
    for finding in findings:
        write, path = finding.write, finding.write.path.lower()
        brings_them = path.removesuffix(f"/{holes.DEEP}").endswith(folders) and not write.is_folder
        if brings_them or path.endswith((*files, ".code-workspace")):
            finding.ruling = always_protected("an agent's settings can switch the guard off")


def admit_moved_settings(boundary: Boundary, findings: list[Finding], client: Client | None) -> None:
    """Let a branch move change the project's settings files, unless that would switch the hook or the fence off."""
    moved = [finding for finding in findings if _is_moved_settings(boundary, finding, client)]
    if not moved:
        return
    cause = _cause(boundary, [finding.write for finding in moved], client.name if client else "")
    for finding in moved:
        finding.ruling = always_protected(cause) if cause else Ruling(True, BRANCH_MOVES)


def _is_moved_settings(boundary: Boundary, finding: Finding, client: Client | None) -> bool:
    write, inside = finding.write, boundary.relative(finding.write.path)
    if not (write.is_branch_move and write.versions and inside) or finding.ruling.rule != ALWAYS_PROTECTED:
        return False
    names = (*PROJECT_SETTINGS, *(client.editor_settings if client else ()))
    if not any(f"/{name}/" in f"/{inside}/" for name in names) or boundary.policy.protect.includes(inside):
        return False
    neighbour = f"{write.path.rpartition('/')[0]}/{ANY_NAME}"
    return boundary.policy.allows_branch_moves or boundary.rule(neighbour).is_allowed


def _cause(boundary: Boundary, writes: list[Write], client: str) -> str:
    """A command may move more than once, and may stop at any step. So each version that a file gets must do."""
    from guard.clients.switches import switched_off_by

    versions: dict[str, list[bytes | None]] = {}
    for write in writes:
        for version in write.versions:
            text = version()
            if text is not None and not holes.is_known(text):
                return "what the move makes of these settings cannot be foreseen, and they can switch the guard off"
            versions.setdefault(write.path, []).append(None if text is None else text.encode(errors="surrogateescape"))
    for step in range(max(map(len, versions.values()))):
        contents = {path: each[min(step, len(each) - 1)] for path, each in versions.items()}
        if cause := switched_off_by(contents, boundary.home, client):
            return cause
    return ""
