"""Run many examples and count their outcomes.

A run is cut into rounds with a seed each, so that its examples are the same however many processes share it.
"""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import hypothesis
from hypothesis import strategies as st

from guard.fuzz.example import Example
from guard.fuzz.oracle import EXACT, MISSED, OVER, UNRESOLVED, Outcome, judge_example
from guard.fuzz.sandbox import Sandbox
from parsers.shell import Shell

ROUND = 1000  # examples; hypothesis remembers all those of one round
_KINDS = (EXACT, OVER, UNRESOLVED, MISSED)
Families = list[tuple[int, st.SearchStrategy[Example]]]  # each with its share of a round


@dataclass(frozen=True)
class Plan:
    count: int
    seed: int
    shell: Shell
    is_jailed: bool
    examples: Callable[[], st.SearchStrategy[Example] | Families]
    judge: Callable[[Example, Sandbox], Outcome] = judge_example
    kinds: Sequence[str] = _KINDS  # of the judge's outcomes, the worst last

    def rounds(self) -> range:
        """The number of each round's first example."""
        return range(0, self.count, ROUND)


@dataclass
class Results:
    counts: dict[str, Counter[str]] = field(default_factory=dict)
    failures: list[Outcome] = field(default_factory=list)

    @property
    def total(self) -> int:
        return self.counts.get("all", Counter()).total()

    def count(self, outcome: Outcome) -> None:
        for tag in (*outcome.example.tags, "all"):
            self.counts.setdefault(tag, Counter())[outcome.kind] += 1

    def add(self, other: Results) -> None:
        for tag, counts in other.counts.items():
            self.counts.setdefault(tag, Counter()).update(counts)
        self.failures += other.failures

    def table(self, kinds: Sequence[str]) -> Iterator[str]:
        yield f"{'construct or program':22}" + "".join(kind.rjust(len(kind) + 3) for kind in kinds)
        for tag in sorted(self.counts, key=lambda tag: (tag == "all", tag)):
            yield f"{tag:22}" + "".join(f"{self.counts[tag][kind]:,}".rjust(len(kind) + 3) for kind in kinds)


class _Failed(Exception):
    pass


def run_until_failure(plan: Plan, on_progress: Callable[[int], None]) -> Results:
    """Stop at the first example that fails, and shrink it."""
    results = Results()
    for start in plan.rounds():
        results.add(_run_round(plan, start, shrinks=True, on_progress=on_progress))
        if results.failures:
            break
    return results


def run_to_end(plan: Plan, jobs: int, on_progress: Callable[[int], None]) -> Results:
    """Keep every example that fails, as it is."""
    results = Results()
    with ProcessPoolExecutor(min(jobs, len(plan.rounds()))) as pool:
        for part in pool.map(partial(_run_round, plan), plan.rounds()):
            results.add(part)
            on_progress(part.total)
    return results


def _run_round(
    plan: Plan, start: int, shrinks: bool = False, on_progress: Callable[[int], None] = lambda count: None
) -> Results:
    with tempfile.TemporaryDirectory(prefix="writeguard-fuzz-") as folder:
        hypothesis.configuration.set_hypothesis_home_dir(f"{folder}/hypothesis")
        sandbox = Sandbox(folder, plan.is_jailed, plan.shell)
        this_round = _Round(plan, sandbox, shrinks, on_progress)
        with suppress(_Failed, hypothesis.errors.Flaky):
            for index, (count, family) in enumerate(_divided(plan, min(ROUND, plan.count - start))):
                this_round.run_family(family, count, f"{plan.seed} {start} {index}")
        sandbox.close()
    return this_round.results


class _Round:
    def __init__(self, plan: Plan, sandbox: Sandbox, shrinks: bool, on_progress: Callable[[int], None]) -> None:
        self.results = Results()
        self._plan = plan
        self._sandbox = sandbox
        self._shrinks = shrinks
        self._on_progress = on_progress
        self._seen: set[Example] = set()
        self._goal = 0

    def run_family(self, family: st.SearchStrategy[Example], count: int, seed: str) -> None:
        """Hypothesis gives up early after many repeats, and is then started again for the rest."""
        self._goal += count
        while self.results.total < self._goal:
            test = hypothesis.given(family)(lambda example: self._check(example))
            hypothesis.seed(seed)(_settings(self._goal - self.results.total)(test))()
            seed += "+"

    def _check(self, example: Example) -> None:
        results = self.results
        is_shrinking = self._shrinks and bool(results.failures)
        if results.total == self._goal and not is_shrinking:
            return  # hypothesis may offer one too many
        hypothesis.assume(is_shrinking or example not in self._seen)  # different choices often spell the same command
        self._seen.add(example)
        try:
            outcome = self._plan.judge(example, self._sandbox)
        except Exception as error:  # hypothesis would take it for a flaky example, and end the round
            outcome = Outcome(example, self._plan.kinds[-1], [], f"It could not be judged: {error!r}")
        if not is_shrinking:
            results.count(outcome)
            self._on_progress(1)
        if outcome.complaint and self._shrinks:
            results.failures = [outcome]
            raise _Failed
        if outcome.complaint:
            results.failures.append(outcome)


def _divided(plan: Plan, count: int) -> Families:
    """How many examples each family gets. Hypothesis would not keep to the shares if it chose among them itself."""
    families = plan.examples()
    if not isinstance(families, list):
        return [(count, families)]
    divided = []
    shares_left = sum(share for share, _ in families)
    for share, family in families:
        portion = count * share // shares_left
        count, shares_left = count - portion, shares_left - share
        if portion:
            divided.append((portion, family))
    return divided


def _settings(count: int) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=count,
        deadline=None,
        database=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        verbosity=hypothesis.Verbosity.quiet,
    )
