"""Judge a command or an edit."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from guard.clients import Client
from guard.clients.event import NamedFiles
from guard.judging import DECISIONS, DENY, Finding, Verdict
from guard.policy import POLICY_FILE
from guard.policy.boundary import Boundary
from guard.policy.patterns import BRANCH_MOVES, FORMATTED, SCRATCH, Ruling
from parsers import effects, limits
from parsers.effects import CREATE, DELETE, MODIFY, Effects, Unresolved, Write
from parsers.machine import ABSENT, FOLDER, Machine, is_within
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.model.files import Files
    from parsers.shell import Shell


def judge_command(
    boundary: Boundary,
    command: str,
    cwd: str,
    shells: Sequence[Shell] = (),
    bundled_programs: frozenset[str] = frozenset(),
    platform: str | None = None,
    client: Client | None = None,
) -> Verdict:
    """Without `shells`, the command is read as bash reads it."""
    from guard.judging.conduct import judge_conduct
    from parsers.analysis import analyse_command
    from parsers.shell import BASH

    machine = boundary.machine.running(platform, bundled_programs)
    found = analyse_command(command, cwd, machine, boundary.policy.programs, shells or [BASH])
    verdict = Verdict()
    judge_conduct(boundary, command, found, verdict)
    return judge_effects(boundary, found, verdict, boundary.policy.allows_branch_moves, client)


def judge_edit(
    boundary: Boundary, edit: Callable[[Files], object], cwd: str, tool: str, client: Client | None = None
) -> Verdict:
    return judge_effects(boundary, _effects_of_edit(edit, cwd, tool, boundary.machine), Verdict(), client=client)


def _effects_of_edit(edit: Callable[[Files], object], cwd: str, tool: str, machine: Machine) -> Effects:
    """Most edits name a file by its real path, and so need not wait for the simulated disk to load."""
    paths = [os.path.join(cwd, path) for path in edit.paths] if isinstance(edit, NamedFiles) else []
    are_real = (path[:1] == "/" and holes.is_known(path) and machine.leads_to_itself(path) for path in paths)
    if not (paths and all(are_real)):
        from parsers.analysis import analyse_edit

        return analyse_edit(edit, cwd, tool, machine)
    found = Effects()
    for path in paths:
        kind = machine.kind(path)
        found.add(Write(path, CREATE if kind == ABSENT else MODIFY, tool, is_folder=kind == FOLDER))
    return found


def judge_effects(
    boundary: Boundary, found: Effects, verdict: Verdict, lets_branches_move: bool = False, client: Client | None = None
) -> Verdict:
    """`client` is the one that makes the call. Without it, the settings of every client count."""
    verdict.effects = found
    verdict.unresolved = [item for item in found.unresolved if not (item.is_branch_move and lets_branches_move)]
    verdict.opaque = [effect.name for effect in found.opaque]
    judge = _WriteJudge(boundary, lets_branches_move)
    for write in found.writes:
        try:
            for finding in judge.findings(write):
                if finding.ruling.rule == FORMATTED:
                    verdict.add_opaque([write.via])
                else:
                    verdict.findings.append(finding)
        except limits.LimitExceeded as error:
            if write.script:
                verdict.add_opaque([write.script])
                continue
            verdict.unresolved.append(Unresolved(effects.LIMIT, f"{boundary.shown(write.path)} is {error}", write.via))
            break
    verdict.findings += _repository_findings(boundary, found)
    _judge_client_settings(boundary, verdict, client)
    decide(boundary, verdict)
    return verdict


def _repository_findings(boundary: Boundary, found: Effects) -> Iterator[Finding]:
    """Git's changes to the index, refs or remotes of a repository that is closed to this project."""
    for repository, via in {step.repository: step.via for step in found.git if step.repository}.items():
        if not (ruling := boundary.rule_for_repository(repository)).is_allowed:
            yield Finding(Write(repository, MODIFY, via, is_folder=True), ruling)


def _judge_client_settings(boundary: Boundary, verdict: Verdict, client: Client | None) -> None:
    if client and client.editor_settings:
        from guard.judging.client_settings import close_editor_settings

        close_editor_settings(verdict.findings, client)
    if any(finding.write.is_branch_move and finding.ruling.is_protected for finding in verdict.findings):
        from guard.judging.client_settings import admit_moved_settings

        admit_moved_settings(boundary, verdict.findings, client)


def decide(boundary: Boundary, verdict: Verdict) -> None:
    policy = boundary.policy
    mode = DECISIONS.index(policy.mode)
    for finding in verdict.refused:
        ruling = finding.ruling
        verdict.raise_to(DENY if ruling.is_protected else DECISIONS.index(ruling.mode or policy.mode))
    for item in verdict.unresolved:
        verdict.raise_to(DENY if item.reason == effects.LIMIT else min(mode, DECISIONS.index(policy.unresolved)))
    if verdict.opaque:
        verdict.raise_to(min(mode, DECISIONS.index(policy.opaque)))


class _WriteJudge:
    """For the writes of one call, in their order: a worktree that it adds counts for the later ones."""

    def __init__(self, boundary: Boundary, lets_branches_move: bool) -> None:
        self._boundary = boundary
        self._lets_branches_move = lets_branches_move

    def findings(self, write: Write) -> Iterator[Finding]:
        if not write.is_checkout:
            yield from self._path_findings(write)
        elif not write.discards:
            yield Finding(write, self._checkout_ruling(write))
        else:
            from guard.judging.worktrees import with_its_worktree

            yield from (with_its_worktree(self._boundary, finding) for finding in self._path_findings(write))

    def _path_findings(self, write: Write) -> Iterator[Finding]:
        ruling = self._ruling(write)
        if write.members is not None:
            yield from self._folder_findings(write, ruling)
        elif ruling.is_allowed or ruling.is_protected or holes.is_known(write.path):
            yield Finding(write, ruling)
        else:
            from guard.judging.members import finding_for_unknown_names

            yield finding_for_unknown_names(self._boundary, write, ruling)

    def _ruling(self, write: Write) -> Ruling:
        ruling = self._boundary.rule(write.path, write.is_folder, write.action == CREATE, [write.program])
        if ruling.is_allowed:
            return ruling
        if self._passes_as_branch_move(write, ruling):
            return Ruling(True, BRANCH_MOVES)
        if ruling.is_protected or not self._boundary.policy.has_scratch:
            return ruling
        return self._ruling_in_git_folder(write) or ruling

    def _passes_as_branch_move(self, write: Write, ruling: Ruling) -> bool:
        if write.is_branch_move and ruling.root and (other := self._boundary.governor(write.path)):
            return other.policy.allows_branch_moves and not ruling.is_protected
        if not (write.is_branch_move and self._lets_branches_move) or self._boundary.relative(write.path) is None:
            return False
        if not ruling.is_protected:
            return True
        return os.path.basename(write.path) == POLICY_FILE  # the policy in force is kept across the move

    def _ruling_in_git_folder(self, write: Write) -> Ruling | None:
        """For the few direct writes there that git itself advises."""
        folder = self._boundary.checkouts.common_folder
        if not folder or not write.path.startswith(f"{folder}/"):
            return None
        name = write.path[len(folder) + 1 :]
        removes_lock = write.action == DELETE and name.endswith(".lock") and not write.is_folder
        prepares_excludes = name == "info" and write.action == CREATE and write.is_folder
        if removes_lock or prepares_excludes or (name == "info/exclude" and write.program == "touch"):
            return Ruling(True, SCRATCH)
        if name == "info/exclude" and write.additions is not None:
            return self._ruling_on_excludes("".join(text() for text in write.additions))
        return None

    def _ruling_on_excludes(self, lines: str) -> Ruling | None:
        from guard.judging.excludes import covered_by

        top = self._boundary.checkouts.top
        covered = covered_by(self._boundary.machine, top, lines)
        if covered is None:
            return None
        for path in covered:
            if not self._boundary.rule(f"{top}/{path}").is_allowed:
                return Ruling(False, None, f"it would hide {holes.display(path)} from the diff check")
        return Ruling(True, SCRATCH)

    def _folder_findings(self, write: Write, ruling: Ruling) -> Iterator[Finding]:
        """A folder that is copied or moved into the project may bring a policy or settings of its own."""
        may_bring_settings = write.action == CREATE and self._boundary.relative(write.path) is not None
        if ruling.is_allowed:
            yield Finding(write, ruling)
        if not ruling.is_allowed or may_bring_settings:
            from guard.judging.members import member_findings

            yield from member_findings(self._boundary, write, is_known_allowed=ruling.is_allowed)

    def _checkout_ruling(self, write: Write) -> Ruling:
        """A whole clone or worktree is judged by where its folder lies. The policy and settings in it are copies."""
        boundary = self._boundary
        folder = write.path.removesuffix(f"/{holes.DEEP}")
        ruling = boundary.rule_for_checkout(folder)
        if ruling.is_allowed or ruling.is_protected or not (write.is_branch_move and self._lets_branches_move):
            return ruling
        if write.action == CREATE and write.path != folder:
            new_root = folder + boundary.policy.root[len(boundary.checkouts.top) :]
            self._boundary = boundary.with_roots([new_root, *boundary.roots])
        is_worktree = write.action == CREATE or any(is_within(root, folder) for root in boundary.roots)
        return Ruling(True, BRANCH_MOVES) if is_worktree else ruling
