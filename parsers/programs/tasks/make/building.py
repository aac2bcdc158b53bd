"""Bring targets up to date: which recipes run, and in what order."""

from __future__ import annotations

import math
import posixpath
import re
from functools import cached_property

from parsers.model import globs
from parsers.model.answers import Answer, either
from parsers.model.call import Call
from parsers.model.world import OK, Status, is_failure
from parsers.programs.options import Options
from parsers.programs.tasks.make.expansion import Origin, Stop, Variable
from parsers.programs.tasks.make.functions import stem_of
from parsers.programs.tasks.make.makefile import Makefile, Rule
from parsers.programs.tasks.make.reading import logical_lines
from parsers.text import globbing, holes

_MOST_CHAINED = 3  # pattern rules, one making the other's prerequisite
_COMPILED_FROM = (".c", ".cc", ".cpp", ".s", ".S", ".y", ".l", ".f", ".sh")


class Builder:
    def __init__(self, call: Call, makefile: Makefile, options: Options) -> None:
        self.call = call
        self.world = call.world
        self.makefile = makefile
        self.expander = makefile.expander
        self.files = makefile.expander.files
        self.options = options
        self.is_dry_run = options.has("-n", "-q")
        self.has_failed = False
        self._is_renewed: dict[str, Answer] = {}  # for each target so far: whether it is newer than all else now

    @cached_property
    def _phony(self) -> set[str]:
        return self.makefile.listed_under(".PHONY")

    def build(self, target: str) -> Answer:
        """Whether it is made anew, so that what depends on it is out of date."""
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
        """They hold for its prerequisites too."""
        for pattern, assignment in self.makefile.target_assignments:
            if stem_of(pattern, target) is not None and (variable := self.makefile.assigned(assignment)):
                self.expander.local = {**self.expander.local, assignment.name: variable}

    def _build(self, target: str) -> Answer:
        if not holes.is_known(target) or "$" in target:
            self.world.opaque(f"make {target}")
            return None
        rules = self._rules_for(target)
        if not rules:
            return self._without_rule(target)
        answer: Answer = False
        for rule in rules:
            answer = either(answer, self._apply(rule))
        return answer

    def _rules_for(self, target: str) -> list[Rule]:
        """Each `::` rule stands alone. The others are united, and a pattern rule lends them its recipe."""
        rules = self.makefile.rules.get(target, [])
        if rules and rules[0].is_double_colon:
            return rules
        main = next((rule for rule in reversed(rules) if rule.recipe), None)
        if main is None and target not in self._phony:
            main = self._implicit_rule(target, _MOST_CHAINED)
        if main is None and not rules:
            return []
        united = Rule(target, [], [], main.recipe if main else [])
        for rule in dict.fromkeys([main, *rules] if main else rules):
            if rule.is_certain or rule is main:
                united.prerequisites += rule.prerequisites
                united.order_only += rule.order_only
            else:
                self.world.opaque(f"make {target}")
        if main:
            united.stem, united.is_certain = main.stem, main.is_certain
        return [united]

    def _implicit_rule(self, target: str, depth: int) -> Rule | None:
        candidates = []
        for rule in self.makefile.pattern_rules:
            folder, name = "", target
            if "/" not in rule.target and "/" in target:
                folder, name = target[: target.rfind("/") + 1], posixpath.basename(target)
            stem = stem_of(rule.target, name)
            if stem and rule.recipe and (rule.target != "%" or depth == _MOST_CHAINED):
                candidates.append(rule.for_stem(target, stem, folder))
        for rule in sorted(candidates, key=lambda rule: len(rule.stem)):
            if all(self._can_be_had(name, depth) for name in rule.prerequisites):
                return rule
        return None

    def _can_be_had(self, name: str, depth: int) -> bool:
        self.world.step()
        if name in self.makefile.rules or name in self._phony or self.files.node(name).exists is not False:
            return True
        return depth > 1 and self._implicit_rule(name, depth - 1) is not None

    def _without_rule(self, target: str) -> Answer:
        if target in self._phony:
            return True
        exists = self.files.node(target).exists
        has_other_ways = self.makefile.has_unknown_targets or self.makefile.has_search_paths
        has_other_ways |= ".DEFAULT" in self.makefile.rules or self.expander.find("VPATH") is not None
        if self._has_built_in_rule(target) or (not exists and (has_other_ways or self.world.disk.is_disturbed)):
            self.world.opaque(f"make {target}")
            return None
        if exists is False:
            self._fail()
        return False

    def _has_built_in_rule(self, target: str) -> bool:
        stem, suffix = posixpath.splitext(target)
        return suffix in ("", ".o") and any(self.files.node(stem + ending).exists for ending in _COMPILED_FROM)

    def _fail(self) -> None:
        self.has_failed = True
        if not self.options.has("-k"):
            raise Stop

    def _apply(self, rule: Rule) -> Answer:
        prerequisites = self._with_wildcards(rule.prerequisites)
        has_failed, self.has_failed = self.has_failed, False
        is_stale = self.world.under_condition(not rule.is_certain, lambda: self._prepare(rule, prerequisites))
        lacks_prerequisite = self.has_failed
        self.has_failed |= has_failed
        if is_stale is False or lacks_prerequisite:
            return False
        is_missing = rule.target in self._phony or self.files.node(rule.target).exists is False
        if not rule.recipe:
            if rule.target not in self._phony and self._has_built_in_rule(rule.target):
                self.world.opaque(f"make {rule.target}")
            return is_missing
        if is_stale and rule.is_certain:
            self.world.reading_recipe(f"make {rule.target}", lambda: self._run_recipe(rule, prerequisites))
        else:
            self.world.opaque(f"make {rule.target}")
            return None
        return True if is_missing or self._modified_at(rule.target) == math.inf else None

    def _with_wildcards(self, names: list[str]) -> list[str]:
        found = []
        for name in names:
            found += (globs.expand(self.files, name) or [name]) if globbing.has_wildcards(name) else [name]
        return list(dict.fromkeys(found))

    def _prepare(self, rule: Rule, prerequisites: list[str]) -> Answer:
        """Build what the target needs, and say whether it is out of date."""
        made_at = None if rule.target in self._phony else self._modified_at(rule.target)
        is_stale: Answer = made_at is None or self.options.has("-B") or (rule.is_double_colon and not prerequisites)
        for name in prerequisites:
            is_stale = either(is_stale, self.build(name))
            if made_at is not None and not is_stale:
                is_stale = either(is_stale, self._is_newer(name, made_at))
        for name in rule.order_only:
            self.build(name)
        return is_stale

    def _is_newer(self, name: str, than: float) -> Answer:
        modified_at = self._modified_at(name)
        if modified_at is None or modified_at == than == math.inf:
            return None
        return modified_at > than

    def _modified_at(self, name: str) -> float | None:
        """None for a missing file, and infinity for one that this command writes."""
        node = self.files.node(name)
        if node.exists is False:
            return None
        if not node.source or self.files.resolve(name) in self.world.written:
            return math.inf
        status = self.world.machine.status(node.source)
        return status.st_mtime_ns if status else math.inf

    def _run_recipe(self, rule: Rule, prerequisites: list[str]) -> Status:
        automatic = self._automatic_variables(rule, prerequisites)
        expanded = [(line, self.expander.expand_with(automatic, line)) for line in rule.recipe]
        if ".ONESHELL" in self.makefile.rules:
            whole = "\n".join(re.sub(r"(?m)^[ \t@+-]+(?<![ \t]-)", "", text) for _, text in expanded)
            return self._run_line("\n".join(rule.recipe), whole)
        for written, text in expanded:
            flags = re.match(r"[ \t@+-]*", text)
            for line in logical_lines(text):
                self._run_line(written, f"{flags[0] if flags else ''}{line}")
        return OK

    def _run_line(self, written: str, line: str) -> Status:
        code = line.lstrip(" \t@+-")
        flags = line[: len(line) - len(code)]
        is_recursive = "+" in flags or "$(MAKE)" in written or "${MAKE}" in written
        if not code or (self.is_dry_run and not is_recursive):
            return OK
        status = self.call.run([*self.expander.shell(), code], self.files.cwd, self._environment(code))
        if (
            is_failure(status)
            and "-" not in flags
            and not self.options.has("-i")
            and ".IGNORE" not in self.makefile.rules
        ):
            self._fail()
        return status

    def _environment(self, code: str) -> dict[str, str]:
        """Only the variables that the line mentions are worked out, unless it starts a make or a script of its own."""
        expander, makefile = self.expander, self.makefile
        exports_all = makefile.exports_all or ".EXPORT_ALL_VARIABLES" in makefile.rules
        may_use_any = re.search(r"\bmake\b|\.(?:sh|py|js)\b|\./", code)
        environment = {}
        for name, variable in {**expander.variables, **expander.local}.items():
            is_exported = exports_all or name in makefile.exported or variable.origin is Origin.COMMAND_LINE
            if name.isidentifier() and name != "SHELL" and (is_exported or self.call.variable(name) is not None):
                is_cheap = variable.exact is None and "$(shell" not in variable.text
                if name in code or (may_use_any and is_cheap):
                    environment[name] = expander.value_of(variable)
                elif name != "PATH":
                    environment[name] = self.world.unknown(f"$({name})")
        level = self.call.variable("MAKELEVEL") or ""
        environment["MAKELEVEL"] = str(int(level) + 1) if re.fullmatch("[0-9]{1,9}", level) else "1"
        environment["MAKEFLAGS"] = expander.value("MAKEFLAGS")
        return environment

    def _automatic_variables(self, rule: Rule, prerequisites: list[str]) -> dict[str, Variable]:
        is_new = rule.target in self._phony or self.files.node(rule.target).exists is False
        values = {
            "@": [rule.target],
            "<": prerequisites[:1],
            "^": prerequisites,
            "+": prerequisites,
            "|": rule.order_only,
            "?": prerequisites if is_new else [self.world.unknown("$?")],
            "*": [rule.stem or posixpath.splitext(rule.target)[0]],
        }
        variables = {}
        for name, words in values.items():
            variables[name] = Variable(" ".join(words))
            variables[f"{name}D"] = Variable(" ".join(posixpath.dirname(word) or "." for word in words))
            variables[f"{name}F"] = Variable(" ".join(map(posixpath.basename, words)))
        return variables
