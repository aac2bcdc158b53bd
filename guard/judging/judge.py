"""Judge a command or an edit."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from guard.judging.verdict import DECISIONS, DENY, Finding, Verdict
from guard.policy.boundary import Boundary, Ruling
from guard.policy.protected import reason_by_name
from parsers import effects, limits
from parsers.analysis import analyse_command, analyse_edit
from parsers.effects import CREATE, Effects, Unresolved, Write
from parsers.model.disk import is_within
from parsers.model.files import Files
from parsers.text import holes

MOST_REFUSALS = 200  # in one folder; more would change neither the verdict nor the advice


def judge_command(boundary: Boundary, command: str, cwd: str) -> Verdict:
    from guard.judging.conduct import check_conduct

    found = analyse_command(command, cwd, boundary.machine, boundary.policy.programs)
    verdict = Verdict()
    verdict.commands = [argv for argv, _ in found.commands]
    is_fenced = check_conduct(boundary, found, verdict)
    return judge_effects(
        boundary, found, verdict, lets_branches_move=boundary.policy.allows_branch_moves and not is_fenced
    )


def judge_edit(boundary: Boundary, edit: Callable[[Files], object], cwd: str, tool: str) -> Verdict:
    return judge_effects(boundary, analyse_edit(edit, cwd, tool, boundary.machine), Verdict())


def judge_effects(boundary: Boundary, found: Effects, verdict: Verdict, lets_branches_move: bool = False) -> Verdict:
    policy = boundary.policy
    mode = DECISIONS.index(policy.mode)
    verdict.unresolved = list(found.unresolved)
    verdict.opaque = [effect.name for effect in found.opaque]
    roots = boundary.roots
    try:
        for write in found.writes:
            verdict.findings += _findings(boundary, write, lets_branches_move)
    except limits.LimitExceeded as error:
        verdict.unresolved.append(Unresolved(effects.LIMIT, f"{boundary.shown(write.path)} is {error}", write.via))
    finally:
        boundary.roots = roots
    for finding in verdict.refused:
        verdict.raise_to(DENY if finding.ruling.is_protected else mode)
    for item in verdict.unresolved:
        verdict.raise_to(DENY if item.reason == effects.LIMIT else min(mode, DECISIONS.index(policy.unresolved)))
    if verdict.opaque:
        verdict.raise_to(min(mode, DECISIONS.index(policy.opaque)))
    return verdict


def _findings(boundary: Boundary, write: Write, lets_branches_move: bool) -> Iterator[Finding]:
    if write.is_checkout:
        yield Finding(write, _checkout_ruling(boundary, write, lets_branches_move))
        return
    ruling = boundary.rule(write.path, write.is_folder, write.action == CREATE)
    if (
        write.is_branch_move
        and lets_branches_move
        and not ruling.is_protected
        and boundary.relative(write.path) is not None
    ):
        ruling = ruling if ruling.is_allowed else Ruling(True, "branch_moves")
    if not (ruling.is_allowed or ruling.is_protected) and _removes_git_lock(boundary, write):
        ruling = Ruling(True, "scratch")
    if write.members is None or (ruling.is_allowed and not _may_bring_settings(boundary, write)):
        yield Finding(write, ruling)
        return
    refusals = 0
    for path, is_folder in write.members():
        member = Finding(
            Write(path, write.action, write.via, is_folder), boundary.rule(path, is_folder, write.action == CREATE)
        )
        yield member
        refusals += not member.ruling.is_allowed
        if refusals >= MOST_REFUSALS:
            return


def _removes_git_lock(boundary: Boundary, write: Write) -> bool:
    """As git itself advises after a crash."""
    folder = boundary.checkouts.common_folder
    is_lock = write.action == effects.DELETE and write.path.endswith(".lock") and not write.is_folder
    return is_lock and bool(folder) and write.path.startswith(f"{folder}/") and boundary.policy.has_scratch


def _may_bring_settings(boundary: Boundary, write: Write) -> bool:
    """Whether a folder that is copied or moved into the project holds a policy or settings of its own."""
    if write.action != CREATE or write.members is None or boundary.relative(write.path) is None:
        return False
    try:
        return any(reason_by_name(boundary.relative(path) or "", is_folder) for path, is_folder in write.members())
    except limits.LimitExceeded:
        return False  # the diff check finds them


def _checkout_ruling(boundary: Boundary, write: Write, lets_branches_move: bool) -> Ruling:
    """A whole clone or worktree is judged by where its folder lies. The policy and settings in it are mere copies."""
    folder = write.path.removesuffix(f"/{holes.DEEP}")
    ruling = boundary.rule_for_checkout(folder)
    if ruling.is_allowed or ruling.is_protected or not (write.is_branch_move and lets_branches_move):
        return ruling
    if write.action == CREATE and write.path != folder:
        boundary.roots = [folder + boundary.policy.root[len(boundary.checkouts.top) :], *boundary.roots]
    is_worktree = write.action == CREATE or any(is_within(root, folder) for root in boundary.roots)
    return Ruling(True, "branch_moves") if is_worktree else ruling
