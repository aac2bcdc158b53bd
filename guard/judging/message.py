"""A verdict in words. The first line is for the user, whose client may show no more; the rest is for the agent."""

from __future__ import annotations

import os
import shlex

from guard.common.environment import expand_home
from guard.common.program import own_command
from guard.common.text import printable
from guard.judging import ASK, DENY, WARN, Finding, Verdict
from guard.judging.suggestions import grant_patterns, prompt_words
from guard.policy.boundary import Boundary
from guard.policy.git_hooks import MANAGERS
from guard.policy.patterns import REQUIRE_SCOPE
from guard.state.dialogs import has_dialog
from parsers import effects
from parsers.effects import Unresolved
from parsers.text import holes

MOST_LINES = 6
MOST_UNRESOLVED = 3
MOST_GRANTS = 12
_HEADLINES = {
    DENY: "writeguard blocked {subject}: {cause}; nothing ran.",
    ASK: "writeguard needs the user's approval for {subject}: {cause}.",
    WARN: "writeguard warning: {subject} was let through, though {cause}.",
}
_PAUSED_HEADLINE = "writeguard warning: {subject} was let through during the pause, though {cause}."
_DONE = {"create": "created", "modify": "modified", "delete": "deleted", "metadata": "changed in its metadata"}
_REWRITES = {
    effects.DYNAMIC: "Rewrite it so that it can be checked: work the value out in one call, then spell the path "
    "out in the next.",
    effects.SYNTAX: "Correct the syntax, or split the command into simpler ones.",
    effects.UNAVAILABLE: "Tell the user; `writeguard doctor` says what to mend.",
    effects.UNSUPPORTED: "Make the change with the edit tool, with shell commands, or in Python 3.11 or JavaScript.",
    effects.LIMIT: "Split the work into smaller commands, or name narrower paths.",
}


def describe(boundary: Boundary, finding: Finding) -> str:
    write, ruling = finding.write, finding.ruling
    path, via = printable(boundary.shown(write.path), 200), printable(write.via, 120)
    reason = ruling.reason or f"allowed by {ruling.rule}"
    return f"  {path}  {_DONE[write.action]} by `{via}`: {printable(reason)}"


def describe_unresolved(item: Unresolved) -> str:
    text = printable(item.text, 200)
    if item.reason == effects.DYNAMIC:
        via = printable(item.via, 120)
        return f"  `{via}` writes to a place that cannot be known before it runs: it depends on {text}"
    if item.reason == effects.SYNTAX:
        return f"  the command cannot be read: {text}"
    return f"  {text}"


def explain(boundary: Boundary, verdict: Verdict, notes: list[str] | None = None) -> str:
    refused = _by_importance(verdict.refused)
    others = _other_reasons(boundary, verdict)
    lines = [_headline(boundary, verdict.decision, refused, others), *_path_lines(boundary, refused)]
    lines += others if refused else others[1:]
    lines += _rewrites(verdict)
    if refused:
        from guard.judging.narrower import offers

        lines += offers(boundary, verdict)
    lines += notes or []
    lines += where_to_write(boundary, refused)
    if refused and verdict.decision == DENY:
        lines += advice(boundary, refused)
    return "\n".join(lines)


def _rewrites(verdict: Verdict) -> list[str]:
    """How to put the call so that it can be checked."""
    rewrites = {item.reason: _REWRITES[item.reason] for item in verdict.unresolved if item.reason in _REWRITES}
    if options := verdict.effects.unknown_options:
        rewrites[effects.DYNAMIC] = (
            f"writeguard does not know the option in `{printable(options[0], 120)}`, so any file may be meant. "
            "Drop that option, or spell the paths out in a command without it."
        )
    return list(rewrites.values())


def _by_importance(refused: list[Finding]) -> list[Finding]:
    """What the call names comes before what was found inside it, and within each, what no grant can open."""
    return sorted(refused, key=lambda finding: (_is_inside(finding), not finding.ruling.is_protected))


def _is_inside(finding: Finding) -> bool:
    return finding.is_member or finding.write.path.endswith(holes.DEEP)


def _headline(boundary: Boundary, decision: int, refused: list[Finding], others: list[str]) -> str:
    template = _PAUSED_HEADLINE if decision == WARN and boundary.pins.is_paused else _HEADLINES[decision]
    if not refused:
        cause = others[0].strip() if others else "the policy does not allow it"
        if not cause.endswith(" ."):  # which is a path
            cause = cause.removesuffix(".")
        return template.format(subject="this call", cause=cause)
    first = refused[0]
    verb = "removing" if first.write.action == effects.DELETE else "a write to"
    subject = f"{verb} {printable(_short_path(boundary, first.write.path), 120)}"
    paths = {finding.write.path for finding in refused}
    if more := sum(not _lies_in(path, paths) for path in paths - {first.write.path}):
        subject += f" (and {more} more)"
    return template.format(subject=subject, cause=printable(first.ruling.reason, 200))


def _lies_in(path: str, folders: set[str]) -> bool:
    while path := path.rpartition("/")[0]:
        if path in folders:
            return True
    return False


def _short_path(boundary: Boundary, path: str) -> str:
    shown, home = boundary.shown(path), expand_home("~")
    if shown == home:
        return "your home folder"
    if shown == ".":
        return f"the project's folder, {os.path.basename(boundary.home)}"
    if boundary.policy.is_visited and not shown.startswith("/"):  # the client was started above several projects
        return f"{os.path.basename(boundary.home)}/{shown}"
    return f"~{shown[len(home) :]}" if shown.startswith(f"{home}/") else shown


def _path_lines(boundary: Boundary, refused: list[Finding]) -> list[str]:
    """A protected folder stands for its contents, which would crowd out the user's own files."""
    protected = {finding.write.path for finding in refused if finding.ruling.is_protected}
    listed = [finding for finding in refused if not (_is_inside(finding) and _lies_in(finding.write.path, protected))]
    lines = list(dict.fromkeys(describe(boundary, finding) for finding in listed))
    if len(lines) > MOST_LINES:
        return [*lines[:MOST_LINES], f"  and {len(lines) - MOST_LINES} more"]
    return lines


def _other_reasons(boundary: Boundary, verdict: Verdict) -> list[str]:
    """The lines for all that is no refused path. An objection's first line must stand by itself."""
    lines = [f"  {printable(line)}" for text in dict.fromkeys(verdict.objections) for line in text.split("\n")]
    lines += map(describe_unresolved, verdict.unresolved[:MOST_UNRESOLVED])
    if verdict.opaque and boundary.policy.opaque != "allow":
        names = printable(", ".join(verdict.opaque), 200)
        lines.append(f'  what {names} writes cannot be read, and the policy says opaque = "{boundary.policy.opaque}"')
    return lines


def where_to_write(boundary: Boundary, refused: list[Finding]) -> list[str]:
    """A line on what is writable, for a path that no rule names. Where one does, the list would explain nothing."""
    unnamed = [finding for finding in refused if finding.ruling.rule is None and not finding.ruling.root]
    if not unnamed or boundary.pins.is_paused or any(finding.ruling.is_protected for finding in refused):
        return []
    line = f"Writable: {printable(boundary.writable(is_brief=True))}."
    return [f"{line} Throw-away files can go in /tmp." if boundary.policy.has_scratch else line]


def advice(boundary: Boundary, refused: list[Finding]) -> list[str]:
    warning = f"Do not reach {'this file' if len(refused) == 1 else 'these files'} another way."
    if protected := [finding for finding in refused if finding.ruling.is_protected]:
        if folders := _hook_folders_to_grant(boundary, protected):
            return _ways_to_a_grant(boundary, folders, "A hook manager's first installation needs a grant.")
        if protected[0].write.is_branch_move:
            return [f"{warning} A branch move that changes what is protected is for the user to make."]
        return [f"{warning} No grant opens what is protected; if it must change, ask the user to change it."]
    if any(finding.ruling.rule == REQUIRE_SCOPE for finding in refused):
        return [f"First claim all the files or folders that the task needs: {own_command()} scope claim PATTERN..."]
    if patterns := grant_patterns(boundary, refused)[:MOST_GRANTS]:
        lines = _ways_to_a_grant(boundary, patterns, warning)
    else:
        lines = [f"{warning} Name the exact file, or ask the user to do it."]
    if any(finding.write.is_branch_move for finding in refused):
        lines.append(_about_branch_moves(boundary))
    return lines


def _hook_folders_to_grant(boundary: Boundary, protected: list[Finding]) -> list[str]:
    """Empty unless a hook manager's shims are all that is refused."""
    writes = [finding.write for finding in protected]
    if not all(write.program in MANAGERS and boundary.is_among_hooks(write.path) for write in writes):
        return []
    folders = (write.path if write.is_folder else os.path.dirname(write.path) for write in writes)
    return [f"{boundary.shown(folder)}/" for folder in dict.fromkeys(folders)]


def _ways_to_a_grant(boundary: Boundary, patterns: list[str], warning: str) -> list[str]:
    words, reply = printable(shlex.join(patterns)), printable(prompt_words(patterns))
    by_prompt = f"In this conversation the user can instead reply with: {reply}"
    if not has_dialog(boundary.pins.conversation):
        by_terminal = f"If the task needs it, ask the user to run, in another terminal: writeguard grant {words}"
        return [f"{warning} {by_terminal}", by_prompt]
    return [
        f"{warning} If the task needs it, ask with: {own_command()} request {words} --why 'REASON'",
        by_prompt,
        f"For every conversation, from another terminal: writeguard grant {words}",
    ]


def _about_branch_moves(boundary: Boundary) -> str:
    if boundary.policy.allows_branch_moves:
        return "This is a branch move, which is always checked outside the project."
    return 'This is a branch move. The user can let those pass with branch_moves = "allow" in the policy.'
