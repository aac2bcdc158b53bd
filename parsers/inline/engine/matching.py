"""Python's `match` statement."""

from __future__ import annotations

import ast
from functools import partial

from parsers.inline.engine import operators, tree
from parsers.inline.engine.access import Access
from parsers.inline.engine.values import (
    Shuffled,
    Unknown,
    Unordered,
    Value,
    all_hold,
    any_holds,
    as_value,
    either,
    for_each_choice,
    is_known_text,
    is_plain,
)

# In `str(name)` and its like, the inner pattern is matched against the subject itself.
_MATCHED_WHOLE = ("str", "int", "list", "tuple", "dict")


def as_conditions(subject: Value, cases: list[ast.match_case]) -> list[ast.stmt]:
    """The cases of Python's `match`, as a chain of `if` and `else`."""
    chain: list[ast.stmt] = []
    for case in reversed(cases):
        test = _pattern_test(subject, case.pattern, case.guard)
        chain = [ast.If(test, case.body, chain)]
    return chain


def _pattern_test(subject: Value, pattern: ast.pattern, guard: ast.expr | None) -> ast.expr:
    """An expression that tells whether the subject matches, and assigns what the pattern captures."""

    def run(library: Value, value: Value) -> Value:
        matcher = _Matcher(library.interpreter)
        answer = for_each_choice([value], lambda choice: as_value(matcher.try_choice(pattern, choice)))
        is_sure = library.truth(answer) is True
        for name, captured in matcher.captures.items():
            old = None if is_sure else library.interpreter.value_of(name)
            library.interpreter.assign(tree.local(name), either(captured if old is None else [old, *captured]))
        return answer

    test = tree.Apply(run, tree.Known(subject))
    return ast.BoolOp(ast.And(), [test, guard]) if guard else test


class _Matcher:
    """Matches one pattern. Each method gives None where it cannot tell."""

    def __init__(self, interpreter: Access) -> None:
        self._interpreter = interpreter
        self._library = interpreter.library
        self._pending: list[tuple[str, Value]] = []
        self.captures: dict[str, list[Value]] = {}

    def try_choice(self, pattern: ast.pattern, subject: Value) -> bool | None:
        self._pending = []
        answer = self._match(pattern, subject)
        if answer is not False:
            for name, value in self._pending:
                self.captures.setdefault(name, []).append(value)
        return answer

    def _capture(self, name: str | None, value: Value) -> None:
        if name:
            self._pending.append((name, value))

    def _match(self, pattern: ast.pattern, subject: Value) -> bool | None:
        match pattern:
            case ast.MatchValue():
                return self._has_value(self._interpreter.evaluate(pattern.value), subject)
            case ast.MatchSingleton():
                return subject is pattern.value if _is_scalar(subject) else None
            case ast.MatchOr():
                return any_holds(self._match(choice, subject) for choice in pattern.patterns)
            case ast.MatchSequence():
                return self._match_sequence(pattern.patterns, subject)
            case ast.MatchMapping():
                return self._match_mapping(pattern, subject)
            case ast.MatchClass():
                return self._match_class(pattern, subject)
        assert isinstance(pattern, ast.MatchAs | ast.MatchStar)
        self._capture(pattern.name, subject)
        inner = getattr(pattern, "pattern", None)
        return self._match(inner, subject) if inner else True

    def _has_value(self, expected: Value, subject: Value) -> bool | None:
        answer = for_each_choice([subject, expected], partial(operators.compare, self._library, ast.Eq()))
        return self._library.truth(answer)

    def _match_all(self, patterns: list[ast.pattern], subjects: list[Value]) -> bool | None:
        return all_hold(map(self._match, patterns, subjects))

    def _may_match_all(self, patterns: list[ast.pattern], subjects: list[Value]) -> bool | None:
        """For a subject whose own shape is not sure to fit."""
        return False if self._match_all(patterns, subjects) is False else None

    def _match_sequence(self, patterns: list[ast.pattern], subject: Value) -> bool | None:
        if _is_scalar(subject) or isinstance(subject, dict):
            return False
        stars = [index for index, pattern in enumerate(patterns) if isinstance(pattern, ast.MatchStar)]
        if not isinstance(subject, list) or len(stars) > 1:
            return self._may_match_all(patterns, [Unknown() for _ in patterns])
        if isinstance(subject, Shuffled) or id(subject) in self._library.iterators:  # it may be no sequence
            return self._match_loosely(patterns, subject)
        is_sized = self._library.has_sure_size(subject)
        if is_sized and len(subject) < len(patterns) - len(stars):
            return False
        if is_sized and not stars:
            return len(subject) == len(patterns) and self._match_all(patterns, subject)
        if not stars:
            return self._may_match_all(patterns, [either(subject) for _ in patterns])
        parts = self._interpreter.split_around(subject, stars[0], len(patterns))
        return self._match_all(patterns, parts) if is_sized else self._may_match_all(patterns, parts)

    def _match_loosely(self, patterns: list[ast.pattern], items: list[Value]) -> bool | None:
        parts = [Unordered(items) if isinstance(pattern, ast.MatchStar) else either(items) for pattern in patterns]
        return self._may_match_all(patterns, parts)

    def _match_mapping(self, pattern: ast.MatchMapping, subject: Value) -> bool | None:
        if _is_scalar(subject) or isinstance(subject, list):
            return False
        keys = [self._interpreter.evaluate(key) for key in pattern.keys]
        self._capture(pattern.rest, Unknown())
        if not (isinstance(subject, dict) and all(map(is_known_text, [*keys, *subject]))):
            return self._may_match_all(pattern.patterns, [Unknown() for _ in keys])
        if not subject.keys() >= set(keys):
            return False
        values = [subject[key] for key in keys]
        if self._library.has_sure_size(subject):
            return self._match_all(pattern.patterns, values)
        return self._may_match_all(pattern.patterns, values)

    def _match_class(self, pattern: ast.MatchClass, subject: Value) -> bool | None:
        is_whole = isinstance(pattern.cls, ast.Name) and pattern.cls.id in _MATCHED_WHOLE
        parts = [subject if is_whole else Unknown() for _ in pattern.patterns]
        parts += [self._interpreter.attribute(subject, name) for name in pattern.kwd_attrs]
        return self._may_match_all(pattern.patterns + pattern.kwd_patterns, parts)


def _is_scalar(value: Value) -> bool:
    return not isinstance(value, list) and is_plain(value)
