"""The answer about one path."""

from __future__ import annotations

from guard.policy.patterns import Rule

# The names of built-in rules.
FORMATTED, GENERATED, SCRATCH = "formatted", "generated", "scratch"
ALWAYS_PROTECTED, BRANCH_MOVES, REQUIRE_SCOPE = "always protected", "branch_moves", "require_scope"
HOOK_MANAGER, UNGUARDED, OWN_CLONE = "hook manager", "no policy", "own clone"
MODES = ("warn", "ask", "deny")  # from the softest


class Ruling:
    """`rule` is the pattern that decided, or the name of a built-in rule, or None if nothing matched."""

    __slots__ = ("is_allowed", "is_frozen", "is_protected", "mode", "reason", "root", "rule", "scope")

    def __init__(self, is_allowed: bool, rule: str | None, reason: str = "", is_protected: bool = False) -> None:
        self.is_allowed = is_allowed
        self.rule = rule
        self.reason = reason
        self.is_protected = is_protected
        self.is_frozen = False
        self.scope = ""  # the scope that admits the path, if only a scope does
        self.root = ""  # the other repository whose policy refuses the path
        self.mode = ""  # replaces the policy's mode, for a refusal by a baseline or another repository


def always_protected(reason: str) -> Ruling:
    return Ruling(False, ALWAYS_PROTECTED, f"{ALWAYS_PROTECTED}: {reason}", is_protected=True)


def refusal_by(rule: Rule, verb: str, text: str = "") -> Ruling:
    """`text` spells the pattern as its author wrote it, where the rule's own text differs."""
    ruling = Ruling(False, text or rule.text, f"{verb} by `{text or rule.text}` ({rule.place})")
    ruling.mode = rule.baseline_mode
    return ruling
