"""Which rules make a target: its own, or a pattern's."""

from __future__ import annotations

import posixpath
from functools import cached_property

from parsers.model import globs
from parsers.programs.tasks.make.expansion import Variable
from parsers.programs.tasks.make.functions import stem_of
from parsers.programs.tasks.make.makefile import Makefile, Rule, names_in
from parsers.text import globbing

_MOST_CHAINED = 3  # pattern rules, one making the other's prerequisite
_COMPILED_FROM = (".c", ".cc", ".cpp", ".s", ".S", ".y", ".l", ".f", ".sh")


class RuleFinder:
    def __init__(self, makefile: Makefile) -> None:
        self.makefile = makefile
        self.files = makefile.expander.files
        self.world = self.files.world

    @cached_property
    def phony(self) -> set[str]:
        return self.makefile.listed_under(".PHONY")

    def rules_for(self, target: str) -> list[Rule]:
        """Each `::` rule stands alone. The others are united, and a pattern rule lends them its recipe."""
        rules = self.makefile.rules.get(target, [])
        if rules and rules[0].is_double_colon:
            return rules
        main = next((rule for rule in reversed(rules) if rule.recipe), None)
        if main is None and target not in self.phony:
            main = self._implicit_rule(target, _MOST_CHAINED)
        if main is None and not rules:
            return []
        return [self._united(target, main or Rule(target, [], [], []), rules)]

    def has_built_in_rule(self, target: str) -> bool:
        stem, suffix = posixpath.splitext(target)
        if target in self.phony or suffix not in ("", ".o"):
            return False
        return any(self.files.node(stem + ending).exists for ending in _COMPILED_FROM)

    def may_find_otherwise(self) -> bool:
        """Whether make may come by a missing file for which we see no rule."""
        makefile = self.makefile
        has_search_paths = makefile.has_search_paths or makefile.expander.find("VPATH") is not None
        has_other_rules = makefile.has_unknown_targets or makefile.has_target(".DEFAULT")
        return has_search_paths or has_other_rules or self.world.disk.is_disturbed

    def _united(self, target: str, main: Rule, rules: list[Rule]) -> Rule:
        """The prerequisites of the rule with the recipe come first."""
        united = Rule(target, list(main.prerequisites), list(main.order_only), main.recipe)
        united.stem, united.is_certain = main.stem, main.is_certain
        for rule in rules:
            if rule is main:
                continue
            if rule.is_certain:
                united.prerequisites += rule.prerequisites
                united.order_only += rule.order_only
            else:
                self.world.opaque(f"make {target}")
        return united

    def _implicit_rule(self, target: str, depth: int) -> Rule | None:
        """The one with the shortest stem, of those whose prerequisites can be had."""
        candidates = []
        for rule in self.makefile.pattern_rules:
            name = target if "/" in rule.target else posixpath.basename(target)
            stem = stem_of(rule.target, name)
            if stem and rule.recipe and (rule.target != "%" or depth == _MOST_CHAINED):
                candidates.append(rule.for_stem(target, stem, folder=target.removesuffix(name)))
        for rule in sorted(candidates, key=lambda rule: len(rule.stem)):
            if all(self._can_be_had(name, depth) for name in prerequisites_of(self.makefile, rule)):
                return rule
        return None

    def _can_be_had(self, name: str, depth: int) -> bool:
        self.world.step()
        if self.makefile.has_target(name) or name in self.phony or self.files.node(name).exists is not False:
            return True
        return depth > 1 and self._implicit_rule(name, depth - 1) is not None


def prerequisites_of(makefile: Makefile, rule: Rule) -> list[str]:
    found = []
    for name in expanded_again(makefile, rule, rule.prerequisites):
        matches = globs.expand(makefile.expander.files, name) if globbing.has_wildcards(name) else []
        found += matches or [name]
    return list(dict.fromkeys(found))


def expanded_again(makefile: Makefile, rule: Rule, names: list[str]) -> list[str]:
    """With `.SECONDEXPANSION`, prerequisites may use the target's name."""
    if not makefile.has_target(".SECONDEXPANSION"):
        return names
    return names_in(makefile.expander.expand_with(automatic_variables(rule, [], []), " ".join(names)))


def automatic_variables(rule: Rule, prerequisites: list[str], newer: list[str]) -> dict[str, Variable]:
    values = {
        "@": [rule.target],
        "<": prerequisites[:1],
        "^": prerequisites,
        "+": prerequisites,
        "|": rule.order_only,
        "?": newer,
        "*": [rule.stem or posixpath.splitext(rule.target)[0]],
    }
    variables = {}
    for name, words in values.items():
        variables[name] = Variable(" ".join(words))
        variables[f"{name}D"] = Variable(" ".join(posixpath.dirname(word) or "." for word in words))
        variables[f"{name}F"] = Variable(" ".join(map(posixpath.basename, words)))
    return variables
