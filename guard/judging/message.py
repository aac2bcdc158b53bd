"""A verdict in words, written for the agent to act on."""

from __future__ import annotations

import shlex

from guard.judging.suggestions import grant_patterns
from guard.judging.verdict import ASK, DENY, WARN, Finding, Verdict
from guard.policy.boundary import Boundary
from guard.text import printable
from parsers import effects
from parsers.effects import Unresolved

MOST_LINES = 6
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
    effects.LIMIT: "Split the work into smaller commands, or name narrower paths.",
}


def describe(boundary: Boundary, finding: Finding) -> str:
    write, ruling = finding.write, finding.ruling
    reason = ruling.reason or f"allowed by {ruling.rule}"
    return (
        f"  {printable(boundary.shown(write.path), 200)}  {_DONE[write.action]} by `{printable(write.via, 40)}`: "
        f"{printable(reason)}"
    )


def describe_unresolved(item: Unresolved) -> str:
    text = printable(item.text, 200)
    if item.reason == effects.DYNAMIC:
        return (
            f"  `{printable(item.via, 40)}` writes to a place that depends on {text}, which cannot be "
            "known before it runs"
        )
    return f"  the command cannot be read: {text}" if item.reason == effects.SYNTAX else f"  {text}"


def explain(boundary: Boundary, verdict: Verdict, notes: list[str] | None = None) -> str:
    refused = sorted(verdict.refused, key=lambda finding: not finding.ruling.is_protected)
    reasons = list(dict.fromkeys(describe(boundary, finding) for finding in refused))
    lines = [_HEADLINES[verdict.decision], *reasons[:MOST_LINES]]
    lines += [f"  and {len(reasons) - MOST_LINES} more"] * (len(reasons) > MOST_LINES)
    lines += map(describe_unresolved, verdict.unresolved[:3])
    lines += [f"  {printable(objection)}" for objection in dict.fromkeys(verdict.objections)]
    if verdict.opaque and boundary.policy.opaque != "allow":
        names = printable(", ".join(verdict.opaque), 200)
        lines.append(f'  what {names} writes cannot be read, and the policy says opaque = "{boundary.policy.opaque}"')
    lines += dict.fromkeys(_REWRITES[item.reason] for item in verdict.unresolved if item.reason in _REWRITES)
    lines += notes or []
    if refused:
        scratch = " Throw-away files can go in /tmp." * boundary.policy.has_scratch
        lines.append(f"Writable: {printable(boundary.writable())}.{scratch}")
        lines += _advice(boundary, refused) if verdict.decision == DENY else []
    return "\n".join(lines)


def _advice(boundary: Boundary, refused: list[Finding]) -> list[str]:
    warning = f"Do not reach {'this file' if len(refused) == 1 else 'these files'} another way."
    if refused[0].ruling.is_protected:
        return [f"{warning} No grant opens what is protected; if it must change, ask the user to change it."]
    if patterns := grant_patterns(boundary, refused):
        grant = f"writeguard grant {printable(shlex.join(patterns[:MOST_GRANTS]))}"
        advice = [f"{warning} If the task needs it, ask the user to run: {grant}"]
    else:
        advice = [f"{warning} Name the exact file, or ask the user to do it."]
    if any(finding.write.is_branch_move for finding in refused):
        is_fenced = boundary.policy.allows_branch_moves
        advice.append(
            "This is a branch move, which is always checked outside the project, and inside the fence."
            if is_fenced
            else 'This is a branch move. The user can let those pass with branch_moves = "allow" in the policy.'
        )
    return advice
