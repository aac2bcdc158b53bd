"""What a makefile defines: its rules and its variables."""

from __future__ import annotations

import re
from collections.abc import Callable

from parsers.model.call import Call
from parsers.programs.tasks.make.expansion import Expander, Variable
from parsers.programs.tasks.make.syntax import Assignment, Origin
from parsers.text import holes

_SUFFIX_RULE = r"(\.(?:c|cc|cpp|s|S|y|l|f|o|sh|tex|in|md|txt))(\.\w+)?"


def names_in(text: str) -> list[str]:
    """The names of targets. Make drops a leading `./`."""
    return [name.removeprefix("./") or name for name in text.split()]


class Rule:
    """The rule of one target or pattern. The targets of one line share their `recipe` list."""

    def __init__(self, target: str, prerequisites: list[str], order_only: list[str], recipe: list[str]) -> None:
        self.target = target
        self.prerequisites = prerequisites
        self.order_only = order_only
        self.recipe = recipe
        self.stem = ""
        self.is_double_colon = False
        self.is_certain = True  # False under a conditional that cannot be decided

    def for_stem(self, target: str, stem: str, folder: str = "") -> Rule:
        def filled(words: list[str]) -> list[str]:
            return [folder + word.replace("%", stem, 1) if "%" in word else word for word in words]

        rule = Rule(target, filled(self.prerequisites), filled(self.order_only), self.recipe)
        rule.stem, rule.is_certain = folder + stem, self.is_certain
        return rule


class Makefile:
    def __init__(self, call: Call, cwd: str, evaluate: Callable[[str], None]) -> None:
        self.expander = Expander(call, cwd, evaluate)
        self.rules: dict[str, list[Rule]] = {}
        self.pattern_rules: list[Rule] = []
        self.target_assignments: list[tuple[str, Assignment]] = []  # each with its target or pattern
        self.exported: set[str] = set()
        self.exports_all = False
        self.parts: list[str] = []  # the files that it was read from, or that it wanted to include
        self.has_unknown_targets = False
        self.has_search_paths = False
        self.prefers_environment = False

    def add_rule(self, rule: Rule) -> None:
        suffixes = re.fullmatch(_SUFFIX_RULE, rule.target)
        if not holes.is_known(rule.target):
            self.has_unknown_targets = True
        elif "%" in rule.target:
            self.pattern_rules.append(rule)
        elif suffixes and not rule.prerequisites:
            self.pattern_rules.append(Rule(f"%{suffixes[2] or ''}", [f"%{suffixes[1]}"], [], rule.recipe))
        else:
            self.rules.setdefault(rule.target, []).append(rule)

    def has_target(self, name: str) -> bool:
        return name in self.rules

    def listed_under(self, special_target: str) -> set[str]:
        return {name for rule in self.rules.get(special_target, ()) for name in rule.prerequisites}

    def assigned(self, assignment: Assignment) -> Variable | None:
        """The variable that results, or None if the assignment has no effect."""
        expander, text, origin = self.expander, assignment.text, assignment.origin
        old = expander.find(assignment.name)
        if old and self._outranks(old.origin, origin):
            return None
        if assignment.operator == "?=":
            return None if old else Variable(text, origin, is_recursive=True)
        if assignment.operator == "+=" and old and old.is_recursive:
            return Variable(f"{old.text} {text}".lstrip(), origin, is_recursive=True)
        if assignment.operator == "+=" and old:
            return self._appended(old, assignment)
        if assignment.operator in ("=", "+="):
            return Variable(text, origin, is_recursive=True)
        if assignment.operator == "!=":
            text = f"$(shell {text})"
        return expander.simple_variable(lambda: expander.expand(text), origin)

    def _appended(self, old: Variable, assignment: Assignment) -> Variable:
        def joined() -> str:
            return f"{self.expander.value_of(old)} {self.expander.expand(assignment.text)}".lstrip()

        return self.expander.simple_variable(joined, assignment.origin)

    def _outranks(self, old: Origin, new: Origin) -> bool:
        if new is not Origin.FILE:
            return False
        return old in (Origin.COMMAND_LINE, Origin.OVERRIDE) or (old is Origin.ENVIRONMENT and self.prefers_environment)
