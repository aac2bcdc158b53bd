"""What one project's policy, its pins and the user's grants say about a path. `Boundary` adds other projects'.

The order is: protection; `allow` and the pins; scratch space and generated output; `frozen`; and last the grants.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from functools import cached_property

from guard.policy import scratch
from guard.policy.model import Policy
from guard.policy.patterns import (
    FORMATTED,
    GENERATED,
    HOOK_MANAGER,
    MODES,
    REQUIRE_SCOPE,
    SCRATCH,
    UNGUARDED,
    Patterns,
    Rule,
    Ruling,
    always_protected,
    normalised,
    refusal_by,
    subject_of,
)
from guard.policy.pin import Pin, Pins
from guard.policy.project import Project
from guard.policy.protected import reason_by_name
from parsers.machine import is_within
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

    from guard.policy.frozen import Frozen
    from guard.policy.outside import Outside

_ON_THE_WAY = "leads to an allowed path"


class ProjectRules(Project):
    """`pinned` names what the innermost pin keeps, or is None. Grants count if they were alive at `granted_since`."""

    def __init__(self, policy: Policy, cwd: str, pins: Pins | None = None, granted_since: float | None = None) -> None:
        self.pins = pins or Pins()
        self._is_paused = self.pins.is_paused and policy.allows_pause
        super().__init__(policy.paused() if self._is_paused else policy, cwd, self.pins.worktree)
        self.pinned = self.pins.labels
        self.scopes = [scope for name, scope in policy.scopes.items() if self.pins.leaves_open(name)]
        self._existed: Callable[[str], bool] | None = None
        self._requires_scope = policy.requires_scope and not self.pins.layers
        self._granted_since = granted_since
        self._grants: list[tuple[bool, Patterns]] | None = None
        self._trusts_unknown_names = False

    # Most calls need neither of these, and each module that is loaded slows the hook.

    @cached_property
    def _frozen(self) -> Frozen:
        from guard.policy.frozen import Frozen

        return Frozen(self.policy, self.pins.conversation, self._output)

    @cached_property
    def _outside(self) -> Outside:
        from guard.policy.outside import Outside

        return Outside(self.policy)

    def _copy(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), _frozen=self._frozen)  # shared, since it may have walked the whole tree
        other._output = self._output
        return other

    def with_roots(self, roots: Collection[str]) -> Self:
        """Return a copy that has these checkouts."""
        other = self._copy()
        other._set_roots(roots)
        return other

    def trusting_unknown_names(self) -> Self:
        """Where the policy allows everything else, an unknown name is not taken for one such as `*.pem`."""
        other = self._copy()
        other._trusts_unknown_names = True
        return other

    def with_existing(self, existed: Callable[[str], bool]) -> Self:
        """For judging changes that have been made. `existed` says whether a file was there before them.

        Outside a conversation nobody can claim a scope, so none is required.
        """
        other = self._copy()
        other._existed = existed
        other._requires_scope = self._requires_scope and bool(self.pins.conversation)
        return other

    def is_protected(self, path: str) -> bool:
        return self._protection(path, self.relative(path), is_folder=False) is not None

    def _own_ruling(
        self, path: str, is_folder: bool = False, is_new: bool = False, programs: Collection[str] = ()
    ) -> Ruling:
        inside = self.relative(path)
        protection = self._protection(path, inside, is_folder)
        ruling = protection or self._permission(path, inside, is_folder, is_new, programs)
        if ruling.is_allowed:
            if path.endswith("/pyvenv.cfg"):
                self._output.expect_environment(os.path.dirname(path))
            return ruling
        if programs and self._is_open_to_manager(path, is_folder, programs):
            return Ruling(True, HOOK_MANAGER)
        if twin := self._linked_output(path):
            return self._own_ruling(twin, is_folder, is_new, programs)
        if inside and self._may_lapse(path, inside, is_folder):
            other = self._copy()
            other.policy = self.policy.inside_tool_output
            protection = other._protection(path, inside, is_folder)
            ruling = protection or other._permission(path, inside, is_folder, is_new, programs)
        if ruling.mode:
            ruling.mode = "" if self._is_paused else max(ruling.mode, self.policy.mode, key=MODES.index)
        return ruling

    def _own_ruling_for_formatter(self, path: str, ruling: Ruling) -> Ruling:
        inside = self.relative(path)
        rule = self.policy.formatted.deciding(inside) if inside and not ruling.is_allowed else None
        if not (inside and rule and rule.includes) or (ruling.mode and not rule.baseline_mode):
            return ruling
        # A change of layout switches nothing off, so of all that is protected the project's settings may be listed.
        is_settings = reason_by_name(inside, is_folder=False) and not self.policy.protect.includes(inside)
        return Ruling(True, FORMATTED) if is_settings or not ruling.is_protected else ruling

    def _may_lapse(self, path: str, inside: str, is_folder: bool) -> bool:
        """Whether a rule that lapses there may match inside tool output, and none matches the folders above that."""
        lists = (self.policy.allow, self.policy.protect, self.policy.generated)
        names = [rule for patterns in lists for rule in patterns.rules if rule.lapses_in_output]
        if holes.is_known(inside) and not any(rule.covers(subject_of(inside, is_folder)) for rule in names):
            return False
        around = self._output.around(path, is_folder) if names else ""
        above = f"{os.path.dirname(self.relative(around) or '')}/"
        return bool(around) and not any(rule.covers(above) for rule in names)

    def _protection(self, path: str, inside: str | None, is_folder: bool) -> Ruling | None:
        if self.policy.is_open and not self.policy.baselines:
            return None
        reason = self.protected.reason_for(path)
        if not reason and inside and (by_name := reason_by_name(inside, is_folder)):
            reason = "" if self._comes_with_package(path, is_folder) else by_name
        if not reason and holes.DEEP in path:
            reason = self.protected.reason_below(path.partition(holes.DEEP)[0].rstrip("/") or "/")
        if reason:
            return always_protected(reason)
        rule = self.policy.protect.deciding(subject_of(inside, is_folder), least=False) if inside else None
        if rule and rule.includes:
            return Ruling(False, rule.text, f"protected by `{rule.text}` ({rule.place})", is_protected=True)
        return None

    def _comes_with_package(self, path: str, is_folder: bool) -> bool:
        """Whether settings lie in a folder within tool output, such as `node_modules/a`, where no client is started."""
        around = self._output.around(path, is_folder)
        return bool(around and reason_by_name(path[len(around) + 1 :].partition("/")[2], is_folder))

    def _permission(
        self, path: str, inside: str | None, is_folder: bool, is_new: bool, programs: Collection[str] = ()
    ) -> Ruling:
        if inside is None:
            ruling = self._outside_ruling(path, is_folder)
        else:
            ruling = self._inside_ruling(inside, is_folder, is_new)
            if ruling.is_allowed and (pin := self._closing_pin(inside, is_folder, is_new, programs)):
                ruling = Ruling(False, None, pin.refusal)
            if ruling.rule == "**" and "/.husky/" in path and self._hooks.is_husky_script(path):
                ruling = Ruling(False, "!.husky/", "git runs it as a hook")  # also in a policy without presets
        if ruling.is_allowed and ruling.rule not in (SCRATCH, UNGUARDED) and self._requires_scope:
            ruling = Ruling(False, REQUIRE_SCOPE, "no scope is pinned or claimed yet, and the policy requires one")
        if inside and not ruling.is_allowed and not ruling.mode:  # a project cannot reopen what a baseline closes
            ruling = self._reopened(path, inside, is_folder, is_new) or ruling
        if inside and not is_folder and (ruling.is_allowed or not ruling.mode) and self._may_be_frozen(inside):
            frozen = self._frozen.rule(self._root_of(path), inside, self._existed)
            if frozen and (ruling.is_allowed or frozen.mode):
                ruling = frozen
        if ruling.is_allowed:
            return ruling
        return self._grant_ruling(path, inside, is_folder, is_new) or ruling

    def _may_be_frozen(self, inside: str) -> bool:
        frozen = self.policy.frozen
        return frozen.includes(inside) if holes.is_known(inside) else bool(frozen.rules)

    def _reopened(self, path: str, inside: str, is_folder: bool, is_new: bool) -> Ruling | None:
        if self.policy.has_scratch and scratch.is_in_project(inside):
            return Ruling(True, SCRATCH)
        if self._requires_scope or self.pins.is_read_only:
            return None
        if self.is_generated(path, is_folder):
            return Ruling(True, GENERATED)
        if is_folder and is_new and self.policy.generated.leads_to(inside):
            return Ruling(True, _ON_THE_WAY)
        return None

    def is_granted(self, path: str, is_folder: bool = False) -> bool:
        """Whether a live grant covers the path, even if the policy allows it anyway."""
        return self._grant_ruling(path, self.relative(path), is_folder, is_new=False) is not None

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

    def _inside_ruling(self, inside: str, is_folder: bool, is_new: bool) -> Ruling:
        if not inside:
            return Ruling(False, None, "it is the project's root")
        subject = subject_of(inside, is_folder)
        if rule := self._deciding_allow(subject):
            if rule.includes:
                return Ruling(True, rule.text)
            later = self.policy.allow.rules[self.policy.allow.rules.index(rule) :]
            if is_folder and is_new and any(other.includes and other.leads_to(subject) for other in later):
                return Ruling(True, _ON_THE_WAY)
            return refusal_by(rule, "excluded")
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

    def _outside_ruling(self, path: str, is_folder: bool) -> Ruling:
        if not self.policy.is_open and any(is_within(path, root) for root in self._own_roots):
            if self.pins.worktree:
                return Ruling(False, None, "it is outside the worktree that this subagent works in")
            return Ruling(False, None, "it is in another checkout than the worktree that the agent works in")
        ruling = self._outside.rule(path, is_folder) if self.policy.outside else None
        if ruling and not ruling.is_allowed:
            return ruling
        if self.policy.is_open:
            return Ruling(True, UNGUARDED)
        if self._is_scratch(path):
            return Ruling(True, SCRATCH)
        if self.pins.by_place and (ruling or self.policy.is_visited):
            return Ruling(False, None, self.pins.by_place[-1].refusal)
        if self.policy.is_visited:
            return Ruling(True, UNGUARDED)
        return ruling or Ruling(False, None, "it is outside the project")

    def note_frozen_files(self) -> None:
        """List the frozen files of the agent's checkout, once in a conversation, before any call can change them."""
        conversation, policy = self.pins.conversation, self.policy
        if not conversation or policy.is_open or not policy.frozen.rules:
            return
        if not os.path.exists(policy.frozen_list_path(conversation, self.home)):
            self._frozen.listing(self.home)

    def frozen_files(self) -> list[str]:
        """Return the absolute paths of the frozen files that no grant opens, for a fence that needs a list."""
        roots = [] if self.policy.is_open else self.roots
        paths = [path for root in roots for path in self._frozen.files_in(root)]
        return [path for path in paths if not self._own_ruling(path).is_allowed]

    def is_generated(self, path: str, is_folder: bool = False) -> bool:
        """Whether the policy calls it output, and git ignores it and tracks nothing of it."""
        inside = self.relative(path)
        if not inside or inside.lower().partition("/")[0] == ".git":
            return False  # git neither tracks nor ignores its own files
        subject = subject_of(inside, is_folder)
        rule = self.policy.generated.deciding(subject)
        if rule and not rule.origin:
            is_listed = rule.includes
        else:
            is_listed = "output" in self.policy.presets and self._is_output_by_preset(path, subject, rule)
        if is_listed and self.policy.presets and not is_folder:
            from guard.policy.secrets import is_secret_file

            is_listed = not is_secret_file(inside) or self.is_tool_output(path)
        return is_listed and self._output.ignored.holds(path, is_folder)

    def _is_output_by_preset(self, path: str, subject: str, rule: Rule | None) -> bool:
        """A preset knows nothing of the project. So it reopens no exclusion, and its names count only in git."""
        excluding = self._deciding_allow(subject)
        if (excluding and not excluding.includes) or (rule and not rule.includes):
            return False
        return bool(rule and self.checkouts.top) or self.is_tool_output(path, subject.endswith("/"))

    def may_point_hooks_at(self, folder: str, programs: Collection[str]) -> bool:
        """Whether one of these programs may set `core.hooksPath` to the folder."""
        return self._is_open_to_manager(folder, True, programs)

    def _is_open_to_manager(self, path: str, is_folder: bool, programs: Collection[str]) -> bool:
        """A hook manager may refresh the shims of a project that uses it. Its first installation needs a grant."""
        managers = self._hooks.managers_of(path, programs)
        if not managers or not any(is_within(path, root) for root in (*self._own_roots, self.checkouts.common_folder)):
            return False
        inside = self.relative(path)
        if inside and (self.policy.protect.includes(subject_of(inside, is_folder)) or reason_by_name(inside, False)):
            return False
        return bool(managers & self._hooks.managers_in_use or self._grant_ruling(path, inside, is_folder, is_new=True))

    def grants(self) -> list[tuple[bool, Patterns]]:
        """Return each live grant's patterns, after whether they name a place outside the project."""
        if self._grants is None:
            from guard.state.grants import grants_of

            grants = grants_of(self.policy.root, self._granted_since, self.pins.conversation)
            self._grants = [(grant.is_outside, self._compiled(grant.lines)) for grant in grants]
        return self._grants

    def _compiled(self, lines: list[str]) -> Patterns:
        from guard.policy.pattern_syntax import compile_rule

        return Patterns(list(map(compile_rule, lines)), self.policy.ignores_case)

    def allow_lists(self) -> list[Patterns]:
        return [self.policy.allow, *(scope.allow for scope in self.scopes)]

    def allow_lists_and_grants(self) -> list[Patterns]:
        return self.allow_lists() + [patterns for is_outside, patterns in self.grants() if not is_outside]

    def outside_places(self) -> list[tuple[str, Patterns]]:
        return self._outside.places

    def writable(self, is_brief: bool = False) -> str:
        """In a few words. The brief form leaves out what the policy closes, and generated output."""
        from guard.policy.summary import writable

        if self.policy.is_open:
            return "all that no repository's own policy closes"
        if self._requires_scope:
            return "nothing until a scope is claimed"
        text = writable(self.policy, self.allow_lists(), self.pins, is_brief)
        if self.pinned is not None and self.policy.generated.rules and not (is_brief or self.pins.is_read_only):
            return f"{text}, and generated output"
        return text
