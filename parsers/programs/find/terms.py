"""The parts of a find expression, and how they combine. A test may come out unknown."""

from __future__ import annotations

from collections.abc import Callable

from parsers.model.answers import Answer, both, either, negated
from parsers.programs.find.predicates import Entry, Test

# Regular expressions, one of which a plain file's name must match. None if any name may do.
Names = list[str] | None


class Term:
    """`holds_for` and `acts_on` let a walk pass over most files by their names alone."""

    __slots__ = ("acts_on", "holds_for", "test")

    def __init__(self, test: Test, holds_for: Names, acts_on: Names) -> None:
        self.test = test
        self.holds_for = holds_for
        self.acts_on = acts_on


class Progress:
    """Where the evaluation stands."""

    __slots__ = ("is_done", "is_pruned", "is_sure")

    def __init__(self) -> None:
        self.is_sure = True  # whether all the tests that led to this one were decided
        self.is_pruned = False
        self.is_done = False


def condition(test: Test, holds_for: Names = None) -> Term:
    return Term(test, holds_for, acts_on=[])


def action(test: Test) -> Term:
    return Term(test, holds_for=None, acts_on=None)


def constant(answer: bool) -> Term:
    return condition(lambda entry: answer)


def negation(term: Term) -> Term:
    return Term(lambda entry: negated(term.test(entry)), None, term.acts_on)


def all_of(terms: list[Term], progress: Progress) -> Term:
    needed: Names = None
    acted_on: list[Names] = []
    for term in terms:
        acted_on.append(needed if term.acts_on is None else term.acts_on)
        if needed is None:
            needed = term.holds_for
    return Term(_chain(terms, both, False, progress), needed, _union(acted_on))


def any_of(terms: list[Term], progress: Progress) -> Term:
    holds_for, acts_on = _union([term.holds_for for term in terms]), _union([term.acts_on for term in terms])
    return Term(_chain(terms, either, True, progress), holds_for, acts_on)


def _union(choices: list[Names]) -> Names:
    union: list[str] = []
    for names in choices:
        if names is None:
            return None
        union += names
    return union


def _chain(terms: list[Term], combine: Callable[[Answer, Answer], Answer], final: bool, progress: Progress) -> Test:
    """The tests in turn, until the answer is `final`."""
    tests = [term.test for term in terms]
    if len(tests) == 1:
        return tests[0]

    def evaluate(entry: Entry) -> Answer:
        was_sure = progress.is_sure
        answer: Answer = not final
        for test in tests:
            answer = combine(answer, test(entry))
            if answer is final:
                break
            if answer is None:
                progress.is_sure = False
        progress.is_sure = was_sure
        return answer

    return evaluate
