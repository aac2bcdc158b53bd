"""The answer to a tool call that is about to run."""

from __future__ import annotations

from guard.clients import FENCED_VARIABLE, registry
from guard.clients.event import Reply
from guard.common import GuardError
from guard.common.environment import variable
from guard.conversation.session import Session
from guard.judging import ALLOW, ASK, DENY, WARN, Verdict
from guard.judging.judge import judge_command, judge_edit, judge_effects
from guard.policy.boundary import Boundary
from parsers.effects import Effects, Unresolved
from parsers.text import holes

UNREAD_LANGUAGE = "language"  # a reason for which a call is unresolved


def judge_call(session: Session) -> Verdict | None:
    """Return the verdict, or None for a tool that writes no file."""
    event = session.event
    if event.mcp_tool:
        from guard.clients.mcp import read_mcp_call

        read_mcp_call(event, session.policy.mcp_tools)
    if event.command is not None:
        return _judge_shell_call(session, event.command)
    if event.edit:
        return judge_edit(session.boundary, event.edit, event.cwd, event.tool, session.adapter.client)
    if event.unread_language:
        found = Effects()
        problem = f"writeguard does not read {event.unread_language}; use the {session.adapter.SHELL_TOOL} tool"
        found.add(Unresolved(UNREAD_LANGUAGE, problem, event.tool))
        return judge_effects(session.boundary, found, Verdict())
    return None


def _judge_shell_call(session: Session, command: str) -> Verdict:
    event, adapter = session.event, session.adapter
    shells, programs = adapter.shells(event), adapter.BUNDLED_PROGRAMS
    verdict = judge_command(session.boundary, command, event.cwd, shells, programs, client=adapter.client)
    has_prefix = registry.uses_launcher(adapter, session.root)
    if not (has_prefix or variable(FENCED_VARIABLE) or verdict.guard_calls or verdict.opaque):
        return verdict  # no fence is at hand, and none is missed
    from guard.fence.verdict import given_the_fence

    return given_the_fence(session.boundary, command, verdict, has_prefix)


def _issue_ticket(session: Session, command: str, verdict: Verdict) -> None:
    """Tell the fence's launcher, which is given only the command's text, what the hook knows."""
    from guard.fence import presence, tickets

    event, approved = session.event, []
    if verdict.decision == ASK:
        writes = [finding.write for finding in verdict.refused]
        folders = [f"{write.path}/{holes.DEEP}" for write in writes if write.is_folder and write.program == "git"]
        approved = [*(write.path for write in writes), *folders, *verdict.unsaved]
    ticket = tickets.Ticket(
        command,
        event.cwd,
        event.call_id,
        event.subagent,
        verdict.needs_exact_fence,
        approved,
        launch_folder=event.launch_folder,
    )
    verdict.is_in_exact_fence = verdict.is_in_exact_fence and presence.can_record(session.adapter, session.root)
    try:
        tickets.issue(event.session, ticket)
    except OSError as error:
        verdict.is_in_exact_fence = False
        if verdict.needs_exact_fence:
            verdict.add_objection(f"it needs the exact fence, which cannot be told so: {error.strerror}", DENY)


def _judge_prompting(session: Session) -> Verdict:
    """For a call that starts an agent, or sends one a message."""
    from guard.clients import client_commands
    from guard.hook.subagents import admit_launch

    event, verdict = session.event, Verdict()
    if any(map(client_commands.has_directive, event.passed_on)):
        verdict.add_objection(client_commands.NOT_THE_AGENTS_WORDS, DENY)
    if event.launch:
        admit_launch(session, event.launch, verdict)
    return verdict


def before_tool(session: Session) -> Reply:
    event = session.event
    verdict = _verdict_on(session)
    session.boundary.note_frozen_files()
    if verdict and verdict.may_take_work:
        from guard.changes.losses import judge_losses

        judge_losses(session.boundary, verdict, event.cwd, event.session)
    if verdict and event.command is not None and verdict.decision != DENY:
        watch_moves(session.boundary, verdict, event.session)
        if verdict.uses_launcher:
            _issue_ticket(session, event.command, verdict)
    _tell_journal(session, verdict)
    if verdict is None:
        return _reply(session, ALLOW, "")
    decision, message = _outcome(session, verdict)
    if notice := session.kept_policy_notice():
        session.notices.append(notice)
    return _reply(session, decision, message)


def _verdict_on(session: Session) -> Verdict | None:
    event = session.event
    if event.launch or event.passed_on:
        return None if session.policy.is_open else _judge_prompting(session)
    verdict = judge_call(session)
    if verdict and session.policy.is_open:
        from guard.hook.visits import visit_for_call

        if visit_for_call(session, verdict):
            verdict = judge_call(session)
        elif not (verdict.refused or verdict.objections):
            verdict.decision, verdict.notices = ALLOW, []  # no policy governs what the call does
    if verdict and verdict.guard_calls and (command := event.command) is not None:
        from guard.hook.own_commands import take_own_commands

        verdict = take_own_commands(session, verdict, lambda: _judge_shell_call(session, command))
    return verdict


def _reply(session: Session, decision: int, message: str) -> Reply:
    adapter, event = session.adapter, session.event
    if session.notices:
        decision, message = max(decision, WARN), "\n".join([message, *session.notices]).strip()
    if decision == ALLOW:
        return adapter.let_pass(event)
    if decision == WARN:
        return adapter.warn(event, message)
    if decision == ASK and adapter.CAN_ASK:
        return adapter.ask(event, message)
    if event.command is not None and event.session:
        from guard.state.tally import note_shell_block

        event.follows_block = note_shell_block(event.session)
    return adapter.block(event, message)


def watch_moves(boundary: Boundary, verdict: Verdict, conversation: str) -> None:
    """Keep the policy in force, should the call move a branch. Where branches may move, an opaque program may too."""
    policy = boundary.policy
    if not (verdict.moves_branch or (verdict.opaque and policy.allows_branch_moves)):
        return
    from guard.policy.kept_policy import Keeper

    verbs = {verb for operation in verdict.effects.git for verb in (operation.subcommand, operation.action) if verb}
    try:
        Keeper(boundary.checkouts).watch(policy.root, policy.source, conversation, verbs)
    except OSError:
        if verdict.moves_branch:  # state that cannot be written must not stop every other program
            raise


def _tell_journal(session: Session, verdict: Verdict | None) -> None:
    """The journal is loaded only for a call that may change files. Its failure stops no call."""
    event = session.event
    may_change = verdict.decision != DENY and verdict.may_change_files if verdict else bool(event.mcp_tool)
    if not may_change or not event.session:
        return
    from guard.changes import tracker

    try:
        tracker.before_call(session, verdict)
    except (GuardError, OSError):
        pass  # the scan after the call meets the same fault, and names it


def _outcome(session: Session, verdict: Verdict) -> tuple[int, str]:
    """The decision and its message, once the call is logged."""
    if verdict.decision == ALLOW:
        return _outcome_of_pass(session, verdict)
    from guard.hook.provenance import obstacle_to_asking
    from guard.judging.message import explain

    notes, log_problem = _record(session, verdict)
    if session.question and verdict.decision == ASK:
        return ASK, session.question + log_problem
    obstacle_to_asking(session)  # notes the answer, which the advice goes by
    return verdict.decision, explain(session.boundary, verdict, notes) + log_problem


def _outcome_of_pass(session: Session, verdict: Verdict) -> tuple[int, str]:
    if notice := " ".join(verdict.notices) or _stray_from_guess(session, verdict):
        verdict.add_objection(notice, WARN)
        _, log_problem = _record(session, verdict)
        return WARN, f"writeguard: {notice}{log_problem}"
    if session.policy.logs_allowed:
        _, log_problem = _record(session, verdict)
        if log_problem:
            return WARN, log_problem.strip()
    return ALLOW, ""


def _stray_from_guess(session: Session, verdict: Verdict) -> str:
    if session.boundary.pinned is not None or not any(finding.ruling.scope for finding in verdict.findings):
        return ""
    from guard.hook.guess import check_against_guess

    return check_against_guess(session, verdict)


def _record(session: Session, verdict: Verdict) -> tuple[list[str], str]:
    from guard.audit.records import record_call

    return record_call(session, verdict)
