"""What the policy, the active scopes and the user's grants say about one path."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import partial

from guard.common import environment
from guard.common.checkouts import Checkouts
from guard.policy import scratch
from guard.policy.model import Policy
from guard.policy.patterns import Patterns, Rule, compile_rule, normalised, subject_of
from guard.policy.pin import Pin, Pins
from guard.policy.protected import Protected, reason_by_name
from guard.state.places import cache_folder
from parsers.machine import Machine
from parsers.model.disk import is_within
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.policy.ignored import IgnoredFiles

# The names of built-in rules.
FORMATTED, GENERATED, SCRATCH = "formatted", "generated", "scratch"
ALWAYS_PROTECTED, BRANCH_MOVES = "always protected", "branch_moves"
REQUIRE_SCOPE = "require_scope"
_ON_THE_WAY = "leads to an allowed path"


class Ruling:
    """`rule` is the pattern that decided, or the name of a built-in rule, or None if nothing matched."""

    __slots__ = ("is_allowed", "is_protected", "reason", "rule", "scope")

    def __init__(self, is_allowed: bool, rule: str | None, reason: str = "", is_protected: bool = False) -> None:
        self.is_allowed = is_allowed
        self.rule = rule
        self.reason = reason
        self.is_protected = is_protected
        self.scope = ""  # the scope that admits it, if only a scope does


def always_protected(reason: str) -> Ruling:
    return Ruling(False, ALWAYS_PROTECTED, f"{ALWAYS_PROTECTED}: {reason}", is_protected=True)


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
        around = [root for root in linked if is_within(cwd, root)]
        self.home = max(around, key=len, default=policy.root)  # the agent's checkout
        roots = {self.home, *linked}
        if self.home == checkouts.main:
            roots.add(policy.root)
        self._set_roots(roots)
        self.protected = Protected(checkouts, list({*roots, policy.root, checkouts.main}))
        self._scratch = scratch.Scratch([policy.root, checkouts.main])
        self._granted_since = granted_since
        self._grants: list[tuple[bool, Patterns]] | None = None
        self._outside: list[tuple[str, Patterns]] | None = None
        self._ignored: IgnoredFiles | None = None
        self._tool_output: set[str] = set()
        self._trusts_unknown_names = False

    def _set_roots(self, roots: Collection[str]) -> None:
        self.roots = sorted(roots, key=len, reverse=True)
        self._prefixes = [f"{normalised(holes.literal(root)).rstrip('/')}/" for root in self.roots]

    def _copy(self) -> Boundary:
        other = object.__new__(Boundary)
        vars(other).update(vars(self))
        return other

    def with_roots(self, roots: Collection[str]) -> Boundary:
        """As it would be with these checkouts."""
        other = self._copy()
        other._set_roots(roots)
        return other

    def trusting_unknown_names(self) -> Boundary:
        """Where the policy allows everything else, an unknown name is not taken for one such as `*.pem`."""
        other = self._copy()
        other._trusts_unknown_names = True
        return other

    def relative(self, path: str) -> str | None:
        """From the root of the checkout that holds it, or None if none does."""
        path = normalised(path)
        for prefix in self._prefixes:
            head = f"{path}/"[: len(prefix)]
            if head == prefix or (self.policy.ignores_case and head.lower() == prefix.lower()):
                return path[len(prefix) :]
        return None

    def shown(self, path: str) -> str:
        if is_within(path, self.home):
            path = path[len(self.home) + 1 :] or "."
        return holes.display(path)

    def rule(self, path: str, is_folder: bool = False, is_new: bool = False, programs: Collection[str] = ()) -> Ruling:
        """A partly known path is allowed only if all that it can stand for is. `programs` name what writes it."""
        if scratch.is_device(path):
            return Ruling(True, SCRATCH)
        inside = self.relative(path)
        return self._protection(path, inside, is_folder) or self._permission(path, inside, is_folder, is_new, programs)

    def is_protected(self, path: str) -> bool:
        return self._protection(path, self.relative(path), is_folder=False) is not None

    def rule_for_formatter(self, path: str) -> Ruling:
        """For a file that a formatter meets in a folder, and will most likely leave as it is."""
        ruling, inside = self.rule(path), self.relative(path)
        if ruling.is_allowed or not inside or not self.policy.formatted.includes(inside):
            return ruling
        # A change of layout switches nothing off, so of all that is protected the project's settings may be listed.
        is_settings = reason_by_name(inside, is_folder=False) and not self.policy.protect.includes(inside)
        return Ruling(True, FORMATTED) if is_settings or not ruling.is_protected else ruling

    def rule_for_checkout(self, folder: str) -> Ruling:
        """For a whole clone or worktree, as if it were not yet, or no longer, one of the project's own."""
        others = [root for root in self.roots if root == self.policy.root or not is_within(root, folder)]
        without = self.with_roots(others).trusting_unknown_names()
        if protection := without._protection(folder, without.relative(folder), is_folder=True):
            return protection
        whole = f"{folder}/{holes.DEEP}"
        return without._permission(whole, without.relative(whole), is_folder=False, is_new=True)

    def _protection(self, path: str, inside: str | None, is_folder: bool) -> Ruling | None:
        reason = self.protected.reason_for(path)
        if not reason and inside:
            reason = reason_by_name(inside, is_folder)
        if not reason and holes.DEEP in path:
            reason = self.protected.reason_below(path.partition(holes.DEEP)[0].rstrip("/") or "/")
        if reason:
            return always_protected(reason)
        rule = self.policy.protect.deciding(subject_of(inside, is_folder), least=False) if inside else None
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
        if ruling.is_allowed and ruling.rule != SCRATCH and self.policy.requires_scope and not self.pins.layers:
            ruling = Ruling(False, REQUIRE_SCOPE, "no scope is pinned or claimed yet, and the policy requires one")
        if ruling.is_allowed:
            return ruling
        if inside and self.policy.has_scratch and scratch.is_in_project(inside):
            return Ruling(True, SCRATCH)
        if ruling.rule == REQUIRE_SCOPE:
            return self._grant_ruling(path, inside, is_folder, is_new) or ruling
        if inside and self.is_generated(path, is_folder):
            return Ruling(True, GENERATED)
        if inside and is_folder and is_new and self.policy.generated.leads_to(inside):
            return Ruling(True, _ON_THE_WAY)
        return self._grant_ruling(path, inside, is_folder, is_new) or ruling

    def is_generated(self, path: str, is_folder: bool = False) -> bool:
        """Whether the policy calls it output, and git ignores it and tracks nothing of it."""
        inside = self.relative(path)
        if not inside or not self.policy.generated.includes(subject_of(inside, is_folder)):
            return False
        if inside.lower().partition("/")[0] == ".git":
            return False  # git neither tracks nor ignores its own files
        return self._ignored_files().holds(path, is_folder)

    def _ignored_files(self) -> IgnoredFiles:
        if self._ignored is None:
            from guard.policy.ignored import IgnoredFiles

            self._ignored = IgnoredFiles(self.machine, self.policy.ignores_case, self.roots)
        return self._ignored

    def is_tool_output(self, path: str, is_folder: bool = False) -> bool:
        """Whether a tool makes it again: it is, or lies in, installed packages, a cache or build output."""
        return bool(self.tool_output_around(path, is_folder))

    def tool_output_around(self, path: str, is_folder: bool = False) -> str:
        """The outermost tool output that the path is or lies in, or "" if there is none."""
        from guard.policy.tool_output import is_tool_output

        entry = next((root for root in self.roots if is_within(path, root)), None)
        if entry is None:
            return ""
        ignored = self._ignored_files()
        for name in path[len(entry) :].split("/")[1:]:
            entry = f"{entry}/{name}"
            if entry in self._tool_output:
                return entry
            if not holes.is_known(name) or name == ".git":
                break
            as_folder = is_folder or entry != path
            is_ignored = partial(ignored.is_listed, entry, as_folder)
            if is_tool_output(entry, as_folder, is_ignored) and not _may_be_tracked(ignored, entry):
                self._tool_output.add(entry)  # so that it still counts while it is removed, marker first
                return entry
        return ""

    def _grant_ruling(self, path: str, inside: str | None, is_folder: bool, is_new: bool) -> Ruling | None:
        is_outside = inside is None
        subject = subject_of(normalised(path)[1:] if inside is None else inside, is_folder)
        for is_for_outside, patterns in self.grants():
            if is_for_outside != is_outside:
                continue
            if patterns.includes(subject) or (is_folder and is_new and patterns.leads_to(subject)):
                return Ruling(True, f"grant {patterns.rules[0].text}")
        return None

    def _closing_pin(self, inside: str, is_folder: bool, is_new: bool, programs: Collection[str]) -> Pin | None:
        """The pin that takes away a path which the policy allows."""
        subject = subject_of(inside, is_folder)
        for pin in self.pins.by_place:
            lists = [pin.places]
            if pin.scopes:
                lists += [self.policy.allow, *(self.policy.scopes[name].allow for name in pin.scopes)]
            is_kept = any(patterns.includes(subject) for patterns in lists)
            is_on_the_way = is_folder and is_new and any(patterns.leads_to(subject) for patterns in lists)
            if not (is_kept or is_on_the_way or pin.shares_lock_file(inside, programs)):
                return pin
        return None

    def grants(self) -> list[tuple[bool, Patterns]]:
        """Each with whether it is for a place outside the project."""
        if self._grants is None:
            from guard.state.grants import grants_of

            self._grants = [
                (grant.is_outside, Patterns(list(map(compile_rule, grant.lines)), self.policy.ignores_case))
                for grant in grants_of(self.policy.root, self._granted_since, self.pins.conversation)
            ]
        return self._grants

    def _inside_ruling(self, inside: str, is_folder: bool, is_new: bool) -> Ruling:
        if not inside:
            return Ruling(False, None, "it is the project's root")
        subject = subject_of(inside, is_folder)
        if rule := self._deciding_allow(subject):
            return _ruling_by(rule, rule.text)
        ruling = self._scope_ruling(subject)
        if ruling and ruling.is_allowed:
            return ruling
        if is_folder and is_new and any(patterns.leads_to(subject) for patterns in self.allow_lists()):
            return Ruling(True, _ON_THE_WAY)
        if holes.is_known(inside):
            return ruling or Ruling(False, None, "no allow pattern matches")
        return ruling or Ruling(False, None, "no allow pattern matches all that it may be")

    def _deciding_allow(self, subject: str) -> Rule | None:
        if self._trusts_unknown_names and any(rule.is_everything for rule in self.policy.allow.rules):
            return self.policy.allow.deciding_by_place(subject)
        return self.policy.allow.deciding(subject)

    def _scope_ruling(self, subject: str) -> Ruling | None:
        """None if the path belongs to no scope."""
        ruling = None
        for scope in self.policy.scopes.values():
            rule = scope.allow.deciding(subject)
            if rule is None or not rule.includes:
                continue
            if scope in self.scopes:
                ruling = Ruling(True, rule.text)
                ruling.scope = scope.name
                return ruling
            pinned = ", ".join(self.pinned or ["none"])
            ruling = Ruling(False, None, f"it belongs to the scope {scope.name}, and the pinned scope is {pinned}")
        return ruling

    def allow_lists(self) -> list[Patterns]:
        return [self.policy.allow, *(scope.allow for scope in self.scopes)]

    def allow_lists_and_grants(self) -> list[Patterns]:
        return self.allow_lists() + [patterns for is_outside, patterns in self.grants() if not is_outside]

    def outside_places(self) -> list[tuple[str, Patterns]]:
        if self._outside is None:
            self._outside = [
                (os.path.realpath(os.path.join(self.policy.root, environment.expand_home(base))), patterns)
                for base, patterns in self.policy.outside
            ]
        return self._outside

    def _outside_ruling(self, path: str, is_folder: bool) -> Ruling:
        if is_within(path, self.checkouts.main) or is_within(path, self.policy.root):
            return Ruling(False, None, "it is in another checkout than the worktree that the agent works in")
        spellings = [written for written, _ in self.policy.outside]
        entries = list(zip(spellings, self.outside_places(), strict=True))
        for written, (base, patterns) in reversed(entries):
            if not _is_decided_by_place(path, is_folder, base, patterns):
                continue
            rule = patterns.rules[0]
            if rule.includes and self.pins.by_place and not self._is_scratch(path):
                return _outside_pin(self.pins.by_place[-1])
            return _ruling_by(rule, rule.text.replace("/base", written.rstrip("/"), 1))
        if self._is_scratch(path):
            return Ruling(True, SCRATCH)
        return Ruling(False, None, "it is outside the project")

    def _is_scratch(self, path: str) -> bool:
        return self.policy.has_scratch and self._scratch.holds(path)

    def writable(self) -> str:
        """In a few words, for the agent."""
        from guard.policy.summary import writable

        text = writable(self.policy, self.allow_lists(), self.pins)
        if self.pinned is not None and self.policy.generated.rules:
            return f"{text}, and generated output"
        return text


def _may_be_tracked(ignored: IgnoredFiles, path: str) -> bool:
    repository = ignored._folder(os.path.dirname(path)).repository
    return repository is not None and repository.may_track(path)


def _ruling_by(rule: Rule, text: str) -> Ruling:
    if rule.includes:
        return Ruling(True, text)
    return Ruling(False, text, f"excluded by `{text}` (line {rule.line})")


def _is_decided_by_place(path: str, is_folder: bool, base: str, patterns: Patterns) -> bool:
    """For one entry of `outside`, whose pattern calls its folder `base`."""
    if not patterns.rules[0].includes and holes.DEEP in path and is_within(base, path.partition(f"/{holes.DEEP}")[0]):
        return True  # the excluded folder may be among the contents
    path, base = normalised(path), normalised(base)
    if not is_within(path, base):
        return False
    return patterns.deciding(subject_of(f"base{path[len(base.rstrip('/')) :]}", is_folder)) is not None


def _outside_pin(pin: Pin) -> Ruling:
    return Ruling(False, None, f"it is outside the pinned scope, which is {', '.join(pin.labels)}")
