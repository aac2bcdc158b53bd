"""A verdict in words, written for the agent to act on."""

from __future__ import annotations

import shlex

from guard.common.text import printable
from guard.judging.suggestions import grant_patterns, prompt_words
from guard.judging.verdict import ASK, DENY, WARN, Finding, Verdict
from guard.policy.boundary import Boundary
from parsers import effects
from parsers.effects import Unresolved

MOST_LINES = 6
MOST_UNRESOLVED = 3
MOST_GRANTS = 12
_HEADLINES = {
    DENY: "writeguard blocked this call; nothing ran.",
    ASK: "writeguard needs the user's approval for this call.",
    WARN: "writeguard warning: this call was let through, but the policy does not allow it.",
}
_DONE = {"create": "created", "modify": "modified", "delete": "deleted", "metadata": "changed in its metadata"}
_REWRITES = {
    effects.DYNAMIC: "Rewrite it so that it can be checked: work the value out in one call, then spell the path "
    "out in the next.",
    effects.SYNTAX: "Correct the syntax, or split the command into simpler ones.",
    effects.UNAVAILABLE: "Tell the user; `writeguard doctor` says what to mend.",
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
    refused = sorted(verdict.refused, key=lambda finding: not finding.ruling.is_protected)
    lines = [_HEADLINES[verdict.decision], *_reasons(boundary, verdict, refused)]
    lines += dict.fromkeys(_REWRITES[item.reason] for item in verdict.unresolved if item.reason in _REWRITES)
    if any(finding.write.formatter for finding in refused):
        from guard.judging.narrower import offers

        lines += offers(boundary, verdict)
    lines += notes or []
    if refused:
        lines.append(_writable(boundary))
    if refused and verdict.decision == DENY:
        lines += advice(boundary, refused)
    return "\n".join(lines)


def _reasons(boundary: Boundary, verdict: Verdict, refused: list[Finding]) -> list[str]:
    paths = list(dict.fromkeys(describe(boundary, finding) for finding in refused))
    lines = paths[:MOST_LINES]
    if len(paths) > MOST_LINES:
        lines.append(f"  and {len(paths) - MOST_LINES} more")
    lines += map(describe_unresolved, verdict.unresolved[:MOST_UNRESOLVED])
    lines += [f"  {printable(objection)}" for objection in dict.fromkeys(verdict.objections)]
    if verdict.opaque and boundary.policy.opaque != "allow":
        names = printable(", ".join(verdict.opaque), 200)
        lines.append(f'  what {names} writes cannot be read, and the policy says opaque = "{boundary.policy.opaque}"')
    return lines


def _writable(boundary: Boundary) -> str:
    line = f"Writable: {printable(boundary.writable())}."
    return f"{line} Throw-away files can go in /tmp." if boundary.policy.has_scratch else line


def advice(boundary: Boundary, refused: list[Finding]) -> list[str]:
    warning = f"Do not reach {'this file' if len(refused) == 1 else 'these files'} another way."
    if refused[0].ruling.is_protected:
        if refused[0].write.is_branch_move:
            return [f"{warning} A branch move that changes what is protected is for the user to make."]
        return [f"{warning} No grant opens what is protected; if it must change, ask the user to change it."]
    if patterns := grant_patterns(boundary, refused)[:MOST_GRANTS]:
        lines = [
            f"{warning} If the task needs it, ask the user to run: writeguard grant {printable(shlex.join(patterns))}",
            f"In this conversation the user can instead reply with: {printable(prompt_words(patterns))}",
        ]
    else:
        lines = [f"{warning} Name the exact file, or ask the user to do it."]
    if any(finding.write.is_branch_move for finding in refused):
        lines.append(_about_branch_moves(boundary))
    return lines


def _about_branch_moves(boundary: Boundary) -> str:
    if boundary.policy.allows_branch_moves:
        return "This is a branch move, which is always checked outside the project."
    return 'This is a branch move. The user can let those pass with branch_moves = "allow" in the policy.'
