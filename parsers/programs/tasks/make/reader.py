"""Read a makefile line by line, as make does."""

from __future__ import annotations

import re
from collections.abc import Iterator

from parsers.model import globs
from parsers.model.call import Call
from parsers.programs.tasks.make.conditionals import Conditionals
from parsers.programs.tasks.make.expansion import Variable
from parsers.programs.tasks.make.functions import stem_of
from parsers.programs.tasks.make.makefile import Makefile, Rule, names_in
from parsers.programs.tasks.make.syntax import (
    Assignment,
    Origin,
    find_outside_references,
    logical_lines,
    parse_assignment,
    parse_definition,
    split_modifiers,
    statement_in,
)
from parsers.programs.tasks.recipes import Unreadable, read_recipes
from parsers.text import globbing, holes


class Reader:
    def __init__(self, call: Call, cwd: str, include_folders: list[str]) -> None:
        self.world = call.world
        self.makefile = Makefile(call, cwd, self.read_text)
        self.expander = self.makefile.expander
        self._include_folders = include_folders
        self._conditionals = Conditionals(self.expander)
        self._recipe: list[str] | None = None  # of the rule that is being read

    def read_file(self, path: str) -> None:
        self.makefile.parts.append(path)
        earlier = self.expander.variables.get("MAKEFILE_LIST")
        self.expander.variables["MAKEFILE_LIST"] = Variable(f"{earlier.text} {path}" if earlier else path, Origin.FILE)
        text = read_recipes(self.expander.files, "/dev/stdin" if path == "-" else path)
        self.world.nested(lambda: self.read_text(text))

    def read_text(self, text: str) -> None:
        lines = logical_lines(text)
        self._recipe = None
        for line in lines:
            if self._recipe is not None and line.startswith(self._recipe_prefix()):
                self._add_to_recipe(self._recipe, line[1:].replace("\n\t", "\n"))
            elif statement := statement_in(line):
                self._statement(statement, lines)
        self._recipe = None

    def _recipe_prefix(self) -> str:
        variable = self.expander.variables.get(".RECIPEPREFIX")
        return variable.text[0] if variable and variable.text else "\t"

    def _add_to_recipe(self, recipe: list[str], line: str) -> None:
        if self._conditionals.is_active:
            recipe.append(line)
        elif self._conditionals.is_active is None:
            recipe.append(self.world.unknown("a line of a recipe, under a condition"))

    def _statement(self, line: str, lines: Iterator[str]) -> None:
        if self._conditionals.read(line.rstrip()):
            return
        modifiers, rest = split_modifiers(line)
        is_active = self._conditionals.is_active
        if re.match(r"define\s", rest):
            assignment = parse_definition(rest, lines)  # a definition uses up its lines even where they do not count
            if is_active is not False:
                self._assign_with(modifiers, assignment)
        elif is_active is not False:
            self._recipe = None
            self.world.under_condition(is_active is None, lambda: self._active_statement(modifiers, rest))

    def _active_statement(self, modifiers: list[str], line: str) -> None:
        word, _, rest = line.replace("\t", " ").partition(" ")
        if assignment := parse_assignment(line):
            self._assign_with(modifiers, assignment)
        elif "export" in modifiers and line:
            self.makefile.exported.update(self.expander.expand(line).split())
        elif word == "export" or "export" in modifiers:
            self.makefile.exports_all = True
        elif word in ("include", "-include", "sinclude"):
            self._include(self.expander.expand(rest).split())
        elif word == "undefine":
            self.expander.variables.pop(self.expander.expand(rest).strip(), None)
        elif word == "unexport":
            self.makefile.exported.difference_update(self.expander.expand(rest).split())
        elif word == "vpath":
            self.makefile.has_search_paths = True
        else:
            self._rule(line)

    def _assign_with(self, modifiers: list[str], assignment: Assignment) -> None:
        assignment.name = self.expander.expand(assignment.name).strip()
        if "override" in modifiers:
            assignment.origin = Origin.OVERRIDE
        if "export" in modifiers:
            self.makefile.exported.add(assignment.name)
        self.assign(assignment)

    def assign(self, assignment: Assignment) -> None:
        variable = self.makefile.assigned(assignment)
        if variable is None:
            return
        if self._conditionals.is_active is None:
            variable = Variable(self.world.unknown(f"$({assignment.name})"), assignment.origin)
        self.expander.variables[assignment.name] = variable

    def _include(self, patterns: list[str]) -> None:
        files = self.expander.files
        for pattern in patterns:
            names = globs.expand(files, pattern) if globbing.has_wildcards(pattern) else [pattern]
            for name in names:
                places = [name, *(f"{folder}/{name}" for folder in self._include_folders)]
                path = next((place for place in places if files.node(place).exists is not False), None)
                if path is None:
                    self.makefile.parts.append(name)
                else:
                    self._include_file(path)

    def _include_file(self, path: str) -> None:
        try:
            self.read_file(path)
        except Unreadable:
            self._lose_track(path)

    def _lose_track(self, what: str) -> None:
        """The unread part may set any variable, and hold any rule."""
        self.world.opaque(what, disturbs=False)
        self.makefile.has_unknown_targets = True
        self.expander.may_lack_variables = True

    def _rule(self, line: str) -> None:
        colon = find_outside_references(line, ":")
        if colon is None:
            self._line_of_references(line)
            return
        targets = names_in(self.expander.expand(line[:colon].rstrip("& ")))
        rest = line[colon + 1 :]
        modifiers, body = split_modifiers(rest.strip())
        assignment = parse_assignment(body)
        if assignment and ";" not in assignment.name:
            self._assign_for(targets, modifiers, assignment)
        else:
            self._add_rules(targets, rest.removeprefix(":"), is_double_colon=rest.startswith(":"))

    def _line_of_references(self, line: str) -> None:
        """Such as `$(eval ...)`, which gives nothing, or a variable that holds a rule."""
        expanded = self.expander.expand(line).strip()
        if ":" in expanded:
            self._rule(expanded.replace("$", "$$"))
        elif not holes.is_known(expanded):
            self._lose_track("a line of the makefile")
        elif expanded:
            raise Unreadable  # make itself would stop, unless we misread the line

    def _assign_for(self, targets: list[str], modifiers: list[str], assignment: Assignment) -> None:
        if "export" in modifiers:
            self.makefile.exported.add(assignment.name)
        if self._conditionals.is_active is None:
            assignment = Assignment(assignment.name, "=", self.world.unknown(f"$({assignment.name})"))
        self.makefile.target_assignments += [(target, assignment) for target in targets]

    def _add_rules(self, targets: list[str], text: str, is_double_colon: bool) -> None:
        recipe = []
        if (semicolon := find_outside_references(text, ";")) is not None:
            text, recipe = text[:semicolon], [text[semicolon + 1 :]]
        pattern, text = _split_static_pattern(self.expander.expand(text))
        normal, _, order_only = text.partition("|")
        for target in targets:
            rule = Rule(target, names_in(normal), names_in(order_only), recipe)
            rule.is_certain = bool(self._conditionals.is_active)
            if pattern:
                rule = rule.for_stem(target, stem_of(pattern.strip(), target) or "")
            rule.is_double_colon = is_double_colon
            self.makefile.add_rule(rule)
            self._offer_as_default(target)
        self._recipe = recipe

    def _offer_as_default(self, target: str) -> None:
        default = self.expander.variables.get(".DEFAULT_GOAL")
        is_special = "%" in target or (target.startswith(".") and "/" not in target)
        if not is_special and not (default and default.text):
            self.assign(Assignment(".DEFAULT_GOAL", "=", target))


def _split_static_pattern(text: str) -> tuple[str, str]:
    """The pattern of `targets: pattern: prerequisites`, empty in other rules, and the prerequisites."""
    pattern, colon, prerequisites = text.partition(":")
    return (pattern, prerequisites) if colon and "$" not in pattern else ("", text)
