"""What the user and the model are told about the scope: at a start, and with each prompt."""

from __future__ import annotations

import os

from guard.changes import tracker
from guard.common.checkouts import Checkouts, text_of
from guard.common.program import own_command
from guard.conversation import router
from guard.conversation.lineage import awaits_parent
from guard.conversation.session import Session
from guard.conversation.workspaces import packages_to_guess_from
from guard.hook.guess import current_guess, update_guess
from guard.policy.boundary import Boundary
from guard.policy.model import Scope
from guard.policy.pin import CLAIMED
from guard.state.pauses import clock_time, paused_until

_INHERITED = "This fork keeps the scope of the conversation that it comes from."


def greeting(session: Session, is_fenced: bool) -> list[str]:
    """For the user, at a start."""
    boundary = session.boundary
    states = {"hook": True, "fence": is_fenced, "diff check": tracker.is_on(session)}
    layers = ", ".join(name for name, is_on in states.items() if is_on)
    scope = _INHERITED if awaits_parent(session) else f"Writable: {boundary.writable(is_brief=True)}"
    lines = [f"writeguard is on in {_place(boundary)} ({session.policy.mode} mode; {layers}). {scope}"]
    if session.policy.is_kept:
        lines.append("This is the policy from before a branch move; `writeguard adopt` takes this branch's.")
    return lines + _pause_lines(session)


def _place(boundary: Boundary) -> str:
    """The repository and its branch."""
    checkouts = Checkouts(boundary.home)
    if not checkouts.top:
        return os.path.basename(boundary.home)
    place = os.path.basename(checkouts.main_top) + boundary.home[len(checkouts.top) :]
    if checkouts.top != checkouts.main_top:
        place += f", worktree {os.path.basename(checkouts.top)}"
    head = text_of(f"{checkouts.git_folder}/HEAD").strip()
    if head.endswith("/.invalid"):  # the refs are in a reftable
        head = "ref: " + (boundary.machine.git(checkouts.top, "branch", "--show-current") or "").strip()
    branch = head.removeprefix("ref: ").removeprefix("refs/heads/") if head.startswith("ref: ") else ""
    return f"{place}, branch {branch}" if branch else f"{place}, detached HEAD"


def _pause_lines(session: Session) -> list[str]:
    if not session.boundary.pins.is_paused:
        return []
    return [f"writeguard is paused until {clock_time(paused_until(session.root, session.event.session))}."]


def opening(session: Session) -> list[str]:
    """For the model, at a start. No prompt follows when a plan is approved with the context cleared."""
    if awaits_parent(session):
        return [f"writeguard: {_INHERITED}"]
    boundary = session.boundary
    scope = _narrowed(boundary) or [f"writeguard limits where you may write. Writable: {boundary.writable()}."]
    return scope + _how_to_claim(session)


def for_subagent(session: Session) -> list[str]:
    """A subagent is given neither the start's context nor a prompt's."""
    boundary = session.boundary
    lines = _narrowed(boundary)
    if boundary.pins.worktree:
        lines.append(f"writeguard: you can write only in your own worktree, {boundary.pins.worktree}.")
    command = f"`{own_command()} scope claim PATTERN...`"
    return [*lines, f"writeguard: if your task names the files that are yours, first run {command} with them."]


def briefing(session: Session, prompt: str) -> list[str]:
    """For the model, with a prompt."""
    if awaits_parent(session):
        return []
    return (_narrowed(session.boundary) or _guessed(session, prompt)) + _how_to_claim(session)


def _how_to_claim(session: Session) -> list[str]:
    pins = session.boundary.pins
    command = f"`{own_command()} scope claim PATTERN...`"
    if session.is_visiting or not session.event.session:
        return []
    if any(pin.is_read_only and pin.kind != CLAIMED for pin in pins.layers):
        return []
    if any(pin.kind == CLAIMED for pin in pins.layers):
        return [f"If the user's task has moved on, you may replace that claim once with {command}."]
    if session.policy.requires_scope and not pins.layers:
        return [f"writeguard: before your first write, run {command} with the files or folders that the task needs."]
    return [
        "writeguard: when the user names limits or approves a plan, and before a sweeping change, first run "
        f"{command} with all the files or folders that you mean to write. You are then held to them."
    ]


def _narrowed(boundary: Boundary) -> list[str]:
    if boundary.pinned is None:
        return []
    kind = boundary.pins.layers[-1].kind.capitalize()
    labels = ", ".join(boundary.pinned) or "none, since the pins share no scope"
    scopes = boundary.policy.scopes
    names = dict.fromkeys([*boundary.pins.users_labels, *boundary.pinned])
    notes = [line for name in names if name in scopes for line in _notes(scopes[name])]
    return [f"writeguard: {kind} scope: {labels}. Writable: {boundary.writable()}.", *granted(boundary), *notes]


def granted(boundary: Boundary) -> list[str]:
    """A line on the grants in force, which no pin or claim closes."""
    patterns = [patterns.rules[0].text for _, patterns in boundary.grants()]
    return [f"Also granted: {' '.join(dict.fromkeys(patterns))}"] if patterns else []


def _guessed(session: Session, prompt: str) -> list[str]:
    boundary, scopes = session.boundary, session.policy.scopes
    packages = packages_to_guess_from(boundary.home)
    if not (scopes or packages):
        return []
    writable = f"Writable: {boundary.writable()}."
    update_guess(session, router.leaders(router.score(boundary, packages, prompt)))
    guess = current_guess(session)
    likely = f"writeguard: Likely scope: {guess} (a guess from the prompt). {writable}"
    if guess in scopes:
        covers = " ".join(rule.text for rule in scopes[guess].allow.rules)
        return [likely, f"{guess} covers {covers}.", *_notes(scopes[guess])]
    if folders := [package.folder for package in packages if package.name == guess]:
        return [likely, f"{guess} is the package in {folders[0]}."]
    return [f"writeguard: No scope is pinned or guessed. {writable}"] if scopes else []


def _notes(scope: Scope) -> list[str]:
    lines = []
    if scope.context:
        lines.append(f"Read first, for {scope.name}: {', '.join(scope.context)}.")
    if scope.agents:
        lines.append(f"Subagents for {scope.name}: {', '.join(scope.agents)}.")
    return lines
