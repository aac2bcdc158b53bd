"""What the policy, the active scopes and the user's grants say about one path."""

from __future__ import annotations

import os
import re
from collections.abc import Collection

from guard import environment
from guard.policy import scratch
from guard.policy.checkouts import Checkouts
from guard.policy.model import Policy
from guard.policy.patterns import Patterns, Rule, compile_rule, normalised
from guard.policy.pin import Pin, Pins
from guard.policy.protected import Protected, reason_by_name
from guard.state.grants import grants_of
from guard.state.places import cache_folder
from parsers.machine import Machine
from parsers.model.disk import is_within
from parsers.text import holes


class Ruling:
    """`rule` is the pattern that decided, or the name of a built-in rule, or None if nothing matched."""

    __slots__ = ("is_allowed", "is_protected", "reason", "rule", "scope")

    def __init__(self, is_allowed: bool, rule: str | None, reason: str = "", is_protected: bool = False) -> None:
        self.is_allowed = is_allowed
        self.rule = rule
        self.reason = reason
        self.is_protected = is_protected
        self.scope = ""  # the scope that admits it, if only a scope does


def _cited(rule: Rule) -> str:
    return f"`{rule.text}` (line {rule.line})"


class Boundary:
    """`pinned` names what the innermost pin keeps, or is None. Grants count if they were alive at `granted_since`."""

    def __init__(self, policy: Policy, cwd: str, pins: Pins | None = None, granted_since: float | None = None) -> None:
        self.policy = policy
        self.pins = pins or Pins()
        self.pinned = self.pins.labels
        self.machine = Machine(environment.variables(), cache_folder())
        self.scopes = [scope for name, scope in policy.scopes.items() if self.pins.leaves_open(name)]
        self.checkouts = checkouts = Checkouts(policy.root)
        linked = checkouts.linked_roots()
        cwd = os.path.realpath(cwd)
        self.home = max(
            (root for root in linked if is_within(cwd, root)), key=len, default=policy.root
        )  # the agent's checkout
        is_in_main = self.home == checkouts.main
        self.roots = sorted({self.home, *linked, *[policy.root] * is_in_main}, key=len, reverse=True)
        self.protected = Protected(checkouts, list({*self.roots, policy.root, checkouts.main}))
        self._scratch = scratch.Scratch([policy.root, checkouts.main])
        self._granted_since = granted_since
        self._grants: list[tuple[bool, Patterns]] | None = None
        self._outside: list[tuple[str, Patterns]] | None = None

    def relative(self, path: str) -> str | None:
        """From the root of the checkout that holds it, or None if none does."""
        path = normalised(path)
        for root in map(normalised, self.roots):
            head = path[: len(root)]
            if (head == root or (self.policy.ignores_case and head.lower() == root.lower())) and path[len(root) :][
                :1
            ] in ("", "/"):
                return path[len(root) + 1 :]
        return None

    def shown(self, path: str) -> str:
        return holes.display(path[len(self.home) + 1 :] or "." if is_within(path, self.home) else path)

    def rule(self, path: str, is_folder: bool = False, is_new: bool = False, programs: Collection[str] = ()) -> Ruling:
        """A partly known path is allowed only if all that it can stand for is. `programs` name what writes it."""
        if scratch.is_device(path):
            return Ruling(True, "scratch")
        inside = self.relative(path)
        return self._protection(path, inside, is_folder) or self._permission(path, inside, is_folder, is_new, programs)

    def rule_for_checkout(self, folder: str) -> Ruling:
        """For a whole clone or worktree, as if it were not yet, or no longer, one of the project's own."""
        roots, self.roots = (
            self.roots,
            [root for root in self.roots if root == self.policy.root or not is_within(root, folder)],
        )
        try:
            inside = self.relative(folder)
            whole = f"{folder}/{holes.DEEP}"
            return self._protection(folder, inside, True) or self._permission(whole, self.relative(whole), False, True)
        finally:
            self.roots = roots

    def _protection(self, path: str, inside: str | None, is_folder: bool) -> Ruling | None:
        reason = self.protected.reason_for(path) or (reason_by_name(inside, is_folder) if inside else "")
        if not reason and holes.DEEP in path:
            reason = self.protected.reason_below(path.partition(holes.DEEP)[0].rstrip("/") or "/")
        if reason:
            return Ruling(False, "always protected", f"always protected: {reason}", is_protected=True)
        rule = self.policy.protect.deciding(inside + "/" * is_folder, least=False) if inside else None
        if rule and rule.includes:
            return Ruling(False, rule.text, f"protected by {_cited(rule)}", is_protected=True)
        return None

    def _permission(
        self, path: str, inside: str | None, is_folder: bool, is_new: bool, programs: Collection[str] = ()
    ) -> Ruling:
        if inside is None:
            ruling = self._outside_ruling(path, is_folder)
        else:
            ruling = self._inside_ruling(inside, is_folder, is_new)
            if ruling.is_allowed and (pin := self._closing_pin(inside, is_folder, is_new, programs)):
                ruling = _outside_pin(pin)
        if ruling.is_allowed:
            return ruling
        if self.policy.has_scratch and (
            scratch.is_cache(inside or "") or f"{inside}/".startswith(scratch.PROJECT_NOTES)
        ):
            return Ruling(True, "scratch")
        for is_outside, patterns in self.grants():
            subject = (normalised(path)[1:] if is_outside else inside or "") + "/" * is_folder
            if is_outside == (inside is None) and (
                patterns.includes(subject) or (is_folder and is_new and _leads_to(patterns, subject))
            ):
                return Ruling(True, f"grant {patterns.rules[0].text}")
        return ruling

    def _closing_pin(self, inside: str, is_folder: bool, is_new: bool, programs: Collection[str]) -> Pin | None:
        """The pin that takes away a path which the policy allows."""
        subject = f"{inside}/" if is_folder else inside
        for pin in self.pins.by_place:
            lists = [pin.places]
            if pin.scopes:
                lists += [self.policy.allow, *(self.policy.scopes[name].allow for name in pin.scopes)]
            is_kept = any(patterns.includes(subject) for patterns in lists)
            is_on_the_way = is_folder and is_new and any(_leads_to(patterns, subject) for patterns in lists)
            if not (is_kept or is_on_the_way or pin.shares_lock_file(inside, programs)):
                return pin
        return None

    def grants(self) -> list[tuple[bool, Patterns]]:
        if self._grants is None:
            grants = grants_of(self.policy.root, self._granted_since, self.pins.conversation)
            self._grants = [
                (g.is_outside, Patterns(list(map(compile_rule, g.lines)), self.policy.ignores_case)) for g in grants
            ]
        return self._grants

    def _inside_ruling(self, inside: str, is_folder: bool, is_new: bool) -> Ruling:
        if not inside:
            return Ruling(False, None, "it is the project's root")
        subject = inside + "/" * is_folder
        if rule := self.policy.allow.deciding(subject):
            return Ruling(rule.includes, rule.text, "" if rule.includes else f"excluded by {_cited(rule)}")
        reason = "no allow pattern matches" if holes.is_known(inside) else "no allow pattern matches all that it may be"
        for scope in self.policy.scopes.values():
            if (rule := scope.allow.deciding(subject)) and rule.includes:
                if scope in self.scopes:
                    ruling = Ruling(True, rule.text)
                    ruling.scope = scope.name
                    return ruling
                reason = (
                    f"it belongs to the scope {scope.name}, and the pinned scope is "
                    f"{', '.join(self.pinned or ['none'])}"
                )
        if is_folder and is_new and any(_leads_to(patterns, subject) for patterns in self.allow_lists()):
            return Ruling(True, "leads to an allowed path")
        return Ruling(False, None, reason)

    def allow_lists(self) -> list[Patterns]:
        return [self.policy.allow, *(scope.allow for scope in self.scopes)]

    def allow_lists_and_grants(self) -> list[Patterns]:
        return self.allow_lists() + [patterns for is_outside, patterns in self.grants() if not is_outside]

    def outside_places(self) -> list[tuple[str, Patterns]]:
        if self._outside is None:
            root = self.policy.root
            self._outside = [
                (os.path.realpath(os.path.join(root, environment.expand_home(base))), p)
                for base, p in self.policy.outside
            ]
        return self._outside

    def _outside_ruling(self, path: str, is_folder: bool) -> Ruling:
        if is_within(path, self.checkouts.main) or is_within(path, self.policy.root):
            return Ruling(False, None, "it is in another checkout than the worktree that the agent works in")
        for (base, patterns), (written, _) in zip(self.outside_places()[::-1], self.policy.outside[::-1], strict=True):
            rule = patterns.rules[0]
            text = rule.text.replace("/base", written.rstrip("/"), 1)
            rest = "base" + normalised(path)[len(normalised(base).rstrip("/")) :] + "/" * is_folder
            may_hold_it = (
                not rule.includes and holes.DEEP in path and is_within(base, path.partition(f"/{holes.DEEP}")[0])
            )
            if may_hold_it or (is_within(normalised(path), normalised(base)) and patterns.deciding(rest)):
                if rule.includes and self.pins.by_place and not self._is_scratch(path):
                    return _outside_pin(self.pins.by_place[-1])
                return Ruling(rule.includes, text, "" if rule.includes else f"excluded by `{text}` (line {rule.line})")
        if self._is_scratch(path):
            return Ruling(True, "scratch")
        return Ruling(False, None, "it is outside the project")

    def _is_scratch(self, path: str) -> bool:
        return self.policy.has_scratch and self._scratch.holds(path)

    def writable(self) -> str:
        """In a few words, for the agent."""
        from guard.policy.summary import writable

        return writable(self.policy, self.allow_lists(), self.pins)


def _outside_pin(pin: Pin) -> Ruling:
    return Ruling(False, None, f"it is outside the pinned scope, which is {', '.join(pin.labels)}")


def _leads_to(patterns: Patterns, folder: str) -> bool:
    """Whether the folder must be made on the way to something that an anchored pattern allows."""
    depth = folder.count("/")
    for rule in patterns.rules:
        parts = rule.text.strip("/").split("/")
        if rule.includes and rule.is_anchored and (len(parts) > depth or "**" in parts):
            from parsers.text.globbing import matches

            reach = parts[: parts.index("**")] if "**" in parts else parts
            if all(matches(part, name) for part, name in zip(reach, re.findall("[^/]+", folder), strict=False)):
                return True
    return False
