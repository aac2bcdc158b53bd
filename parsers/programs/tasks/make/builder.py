"""Bring targets up to date: which recipes run, and in what order."""

from __future__ import annotations

import math

from parsers.model.answers import Answer, either
from parsers.model.world import Status, is_failure
from parsers.programs.options import Options
from parsers.programs.tasks.make.functions import stem_of
from parsers.programs.tasks.make.makefile import Makefile, Rule, names_in
from parsers.programs.tasks.make.rules import RuleFinder, automatic_variables, expanded_again, prerequisites_of
from parsers.programs.tasks.make.runner import RecipeRunner
from parsers.programs.tasks.make.syntax import Stop
from parsers.programs.tasks.recipes import Unreadable
from parsers.text import holes

_JUST_WRITTEN = math.inf  # as a time of modification


class Builder:
    def __init__(self, makefile: Makefile, options: Options) -> None:
        self.makefile = makefile
        self.expander = makefile.expander
        self.files = makefile.expander.files
        self.world = self.files.world
        self.options = options
        self.failures = 0
        self._finder = RuleFinder(makefile)
        self._runner = RecipeRunner(makefile, options)
        self._taken_as_old = names_in(" ".join(options.values("--old-file")))
        # For each target so far: whether it is newer than all else now.
        self._is_renewed: dict[str, Answer] = dict.fromkeys(self._taken_as_old, False)
        self._is_renewed |= dict.fromkeys(names_in(" ".join(options.values("--new-file"))), True)

    def remake_makefiles(self) -> None:
        """Make first renews the makefiles that have a rule, even in a dry run, and then reads their new text."""
        is_dry_run, self._runner.is_dry_run = self._runner.is_dry_run, False
        for part in self.makefile.parts:
            if any(rule.recipe for rule in self.makefile.rules.get(part, ())) and self.build(part) is not False:
                raise Unreadable
        self._runner.is_dry_run = is_dry_run

    def build(self, target: str) -> Answer:
        """Whether the target is made anew, so that what depends on it is out of date."""
        if target not in self._is_renewed:
            self._is_renewed[target] = False  # make drops a circular dependency
            self.world.step()
            outer = self.expander.local
            try:
                self._set_variables_of(target)
                self._is_renewed[target] = self.world.nested(lambda: self._build(target))
            finally:
                self.expander.local = outer
        return self._is_renewed[target]

    def _set_variables_of(self, target: str) -> None:
        """A target's own variables hold for its prerequisites too."""
        for pattern, assignment in self.makefile.target_assignments:
            if stem_of(pattern, target) is not None and (variable := self.makefile.assigned(assignment)):
                self.expander.local = {**self.expander.local, assignment.name: variable}

    def _build(self, target: str) -> Answer:
        if not holes.is_known(target) or "$" in target:
            return self._cannot_tell(target)
        rules = self._finder.rules_for(target)
        if not rules:
            return self._without_rule(target)
        answer: Answer = False
        for rule in rules:
            answer = either(answer, self._apply(rule))
        return answer

    def _cannot_tell(self, target: str) -> Answer:
        self.world.opaque(f"make {target}")
        return None

    def _without_rule(self, target: str) -> Answer:
        if target in self._finder.phony:
            return True
        exists = self.files.node(target).exists
        if self._finder.has_built_in_rule(target) or (not exists and self._finder.may_find_otherwise()):
            return self._cannot_tell(target)
        if exists is False:
            self._fail()
        return False

    def _fail(self) -> None:
        self.failures += 1
        if not self.options.has("-k"):
            raise Stop

    def _apply(self, rule: Rule) -> Answer:
        prerequisites = prerequisites_of(self.makefile, rule)
        earlier_failures = self.failures
        is_stale = self.world.under_condition(not rule.is_certain, lambda: self._prepare(rule, prerequisites))
        if is_stale is False or self.failures > earlier_failures:
            return False
        was_missing = self._is_missing(rule.target)
        if not rule.recipe:
            if self._finder.has_built_in_rule(rule.target):
                self._cannot_tell(rule.target)
            return was_missing
        if not (is_stale and rule.is_certain):
            return self._cannot_tell(rule.target)
        if is_failure(self.world.reading_recipe(f"make {rule.target}", lambda: self._remake(rule, prerequisites))):
            self._fail()
        if was_missing or self._modified_at(rule.target) == _JUST_WRITTEN:
            return True
        return None  # a part of the recipe that we cannot read may have written it

    def _remake(self, rule: Rule, prerequisites: list[str]) -> Status:
        newer = prerequisites if self._is_missing(rule.target) else [self.world.unknown("$?")]
        status = self._runner.run(rule.recipe, automatic_variables(rule, prerequisites, newer))
        if self.options.has("-t") and not self.options.has("-n") and rule.target not in self._finder.phony:
            self.files.touch(rule.target)
        return status

    def _is_missing(self, target: str) -> bool:
        return target in self._finder.phony or self.files.node(target).exists is False

    def _prepare(self, rule: Rule, prerequisites: list[str]) -> Answer:
        """Build what the target needs, and say whether it is out of date."""
        made_at = None if rule.target in self._finder.phony else self._modified_at(rule.target)
        is_stale: Answer = made_at is None or self.options.has("-B") or (rule.is_double_colon and not prerequisites)
        for name in prerequisites:
            is_stale = either(is_stale, self.build(name))
            if made_at is not None and not is_stale and name not in self._taken_as_old:
                is_stale = either(is_stale, self._is_newer(name, made_at))
        for name in expanded_again(self.makefile, rule, rule.order_only):
            self.build(name)
        return is_stale

    def _is_newer(self, name: str, than: float) -> Answer:
        modified_at = self._modified_at(name)
        if modified_at is None or modified_at == than == _JUST_WRITTEN:
            return None
        return modified_at > than

    def _modified_at(self, name: str) -> float | None:
        """None for a missing file."""
        node = self.files.node(name)
        if node.exists is False:
            return None
        if not node.source or self.files.resolve(name) in self.world.written:
            return _JUST_WRITTEN
        status = self.world.machine.status(node.source)
        return status.st_mtime_ns if status else _JUST_WRITTEN
