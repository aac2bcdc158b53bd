"""Read a makefile line by line, as make does."""

from __future__ import annotations

import re
from collections.abc import Iterator

from parsers.model import globs
from parsers.model.answers import Answer, both, either, negated
from parsers.model.call import Call
from parsers.programs.tasks.make.expansion import Origin, Stop, Variable, find_outside_references, split_arguments
from parsers.programs.tasks.make.functions import stem_of
from parsers.programs.tasks.make.makefile import Assignment, Makefile, Rule
from parsers.programs.tasks.recipes import Unreadable, read_recipes
from parsers.text import globbing, holes

_CONDITIONAL = r"(else\s+)?(ifn?eq|ifn?def)(?=[\s(])\s*(.*)"
_MODIFIERS = r"((?:(?:export|override|private)\s+(?![:+?!]*=))*)(.*)"
_OPERATOR = r":{1,3}=|[+?!]?="


class _Conditional:
    def __init__(self, is_taken: Answer) -> None:
        self.is_taken = is_taken  # the present branch
        self.was_taken = is_taken  # this one or an earlier one


def logical_lines(text: str) -> Iterator[str]:
    """A line that ends in a backslash keeps it, and goes on."""
    pending = ""
    for line in text.split("\n"):
        if (len(line) - len(line.rstrip("\\"))) % 2:
            pending += line + "\n"
        else:
            yield pending + line
            pending = ""
    if pending:
        yield pending


def parse_assignment(line: str, origin: Origin = Origin.FILE) -> Assignment | None:
    at = find_outside_references(line, ":=")
    if at is None:
        return None
    if line[at] == "=" and line[at - 1 : at] in ("+", "?", "!"):
        at -= 1
    operator = re.compile(_OPERATOR).match(line, at)
    if operator is None:
        return None
    return Assignment(line[:at].strip(), operator[0], line[operator.end() :].lstrip(), origin)


def _joined(line: str) -> str:
    return re.sub(r"\s*\\\n\s*", " ", line)


def _without_comment(line: str) -> str:
    if "#" not in line:
        return line
    line = line.replace("\\#", "\0")
    # Within `$(...)` it starts no comment, but a comment may hold half a reference.
    first = line.find("#")
    end = find_outside_references(line, "#") if "$" in line[: max(first, 0)] else first
    return (line if end is None or end < 0 else line[:end]).replace("\0", "#")


class Reader:
    def __init__(self, call: Call, cwd: str, include_folders: list[str]) -> None:
        self.world = call.world
        self.makefile = Makefile(call, cwd, self.read_text)
        self.expander = self.makefile.expander
        self._include_folders = include_folders
        self._conditionals: list[_Conditional] = []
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
            prefix = self.expander.variables.get(".RECIPEPREFIX")
            if self._recipe is not None and line.startswith(prefix.text[:1] if prefix and prefix.text else "\t"):
                self._add_to_recipe(self._recipe, line[1:].replace("\n\t", "\n"))
            elif statement := _without_comment(_joined(line)).lstrip():
                self._statement(statement, lines)
        self._recipe = None

    @property
    def _is_active(self) -> Answer:
        answer: Answer = True
        for conditional in self._conditionals:
            answer = both(answer, conditional.is_taken)
        return answer

    def _add_to_recipe(self, recipe: list[str], line: str) -> None:
        if self._is_active:
            recipe.append(line)
        elif self._is_active is None:
            recipe.append(self.world.unknown("a line of a recipe, under a condition"))

    def _statement(self, line: str, lines: Iterator[str]) -> None:
        if self._conditional(line.rstrip()):
            return
        modifiers, rest = _split_modifiers(line)
        if re.match(r"define\s", rest):
            assignment = _definition(rest, lines)
            if self._is_active is not False:
                self._assign_with(modifiers, assignment)
        elif self._is_active is not False:
            self._recipe = None
            self.world.under_condition(self._is_active is None, lambda: self._active_statement(modifiers, rest))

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

    def _conditional(self, line: str) -> bool:
        """Whether the line is one of a conditional's."""
        test = re.fullmatch(_CONDITIONAL, line)
        if test and not test[1]:
            is_taken = self._is_active is not False and self._test(test[2], test[3])
            self._conditionals.append(_Conditional(is_taken))
            return True
        if not test and line not in ("else", "endif"):
            return False
        if not self._conditionals:
            raise Stop
        conditional = self._conditionals.pop()
        if line != "endif":
            conditional.is_taken = negated(conditional.was_taken)
            if test and conditional.is_taken is not False and self._is_active is not False:
                conditional.is_taken = both(conditional.is_taken, self._test(test[2], test[3]))
            conditional.was_taken = either(conditional.was_taken, conditional.is_taken)
            self._conditionals.append(conditional)
        return True

    def _test(self, keyword: str, text: str) -> Answer:
        answer = self._is_defined(text) if keyword.endswith("def") else self._are_equal(text)
        return negated(answer) if keyword.startswith("ifn") else answer

    def _is_defined(self, text: str) -> Answer:
        variable = self.expander.find(self.expander.expand(text).strip())
        if variable is None:
            return False
        value = variable.text if variable.is_recursive else self.expander.value_of(variable)
        return bool(value) if holes.is_known(value) else None

    def _are_equal(self, text: str) -> Answer:
        if quoted := re.fullmatch(r"""(["'])(.*?)\1\s+(["'])(.*)\3""", text):
            sides = [quoted[2], quoted[4]]
        else:
            sides = split_arguments(text[1:-1], 2)
            if len(sides) < 2:
                raise Stop
            sides = [sides[0].rstrip(), sides[1].lstrip()]
        left, right = map(self.expander.expand, sides)
        return left == right if holes.is_known(left + right) else None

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
        if self._is_active is None:
            variable = Variable(self.world.unknown(f"$({assignment.name})"), assignment.origin)
        self.expander.variables[assignment.name] = variable

    def _include(self, patterns: list[str]) -> None:
        files = self.expander.files
        for pattern in patterns:
            for name in globs.expand(files, pattern) if globbing.has_wildcards(pattern) else [pattern]:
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
            expanded = self.expander.expand(line).strip()
            if ":" in expanded:
                self._rule(expanded.replace("$", "$$"))
            elif not holes.is_known(expanded):
                self._lose_track("a line of the makefile")
            elif expanded:
                raise Unreadable  # make itself would stop, unless we misread the line
            return
        targets = _names(self.expander.expand(line[:colon].rstrip("& ")))
        rest = line[colon + 1 :]
        modifiers, body = _split_modifiers(rest.strip())
        assignment = parse_assignment(body)
        if assignment and ";" not in assignment.name:
            self._assign_for(targets, modifiers, assignment)
        else:
            self._add_rules(targets, rest.removeprefix(":"), is_double_colon=rest.startswith(":"))

    def _assign_for(self, targets: list[str], modifiers: list[str], assignment: Assignment) -> None:
        if "export" in modifiers:
            self.makefile.exported.add(assignment.name)
        if self._is_active is None:
            assignment = Assignment(assignment.name, "=", self.world.unknown(f"$({assignment.name})"))
        self.makefile.target_assignments += [(target, assignment) for target in targets]

    def _add_rules(self, targets: list[str], text: str, is_double_colon: bool) -> None:
        recipe = []
        if (semicolon := find_outside_references(text, ";")) is not None:
            text, recipe = text[:semicolon], [text[semicolon + 1 :]]
        pattern, _, text = self.expander.expand(text).rpartition(":")
        normal, _, order_only = text.partition("|")
        for target in targets:
            rule = Rule(target, _names(normal), _names(order_only), recipe)
            rule.is_certain = bool(self._is_active)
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


def _names(text: str) -> list[str]:
    return [name.removeprefix("./") or name for name in text.split()]


def _split_modifiers(line: str) -> tuple[list[str], str]:
    parts = re.fullmatch(_MODIFIERS, line, re.DOTALL)
    return (parts[1].split(), parts[2]) if parts else ([], line)


def _definition(heading: str, lines: Iterator[str]) -> Assignment:
    """From `define NAME` to its `endef`."""
    name = heading.removeprefix("define").strip()
    assignment = parse_assignment(name) or Assignment(name, "=", "")
    body, depth = [], 1
    for line in lines:
        if re.match(r" *define\s", line):
            depth += 1
        elif re.match(r" *endef\b", line):
            depth -= 1
        if depth == 0:
            break
        body.append(_joined(line))
    assignment.text = "\n".join(body)
    return assignment
