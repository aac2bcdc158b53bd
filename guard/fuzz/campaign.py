"""Run many examples, count their outcomes, and shrink the first that fails."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator

import hypothesis

from guard.fuzz.constructs import examples as bash_examples
from guard.fuzz.example import Example
from guard.fuzz.oracle import EXACT, MISSED, OVER, UNRESOLVED, Outcome, judge_example
from guard.fuzz.sandbox import Sandbox, can_jail
from guard.fuzz.zsh.commands import examples as zsh_examples
from parsers.shell.shells import BASH, ZSH, Shell

ROUND = 1000  # examples; hypothesis remembers all those of one round
_KINDS = (EXACT, OVER, UNRESOLVED, MISSED)


class _Failed(Exception):
    pass


class Results:
    def __init__(self, is_jailed: bool) -> None:
        self.is_jailed = is_jailed
        self.total = 0
        self.counts: dict[str, Counter[str]] = {}
        self.failure: Outcome | None = None

    def add(self, outcome: Outcome) -> None:
        self.total += 1
        for tag in (*outcome.example.tags, "all"):
            self.counts.setdefault(tag, Counter())[outcome.kind] += 1

    def table(self) -> Iterator[str]:
        yield f"{'construct or program':22}" + "".join(kind.rjust(len(kind) + 3) for kind in _KINDS)
        for tag in sorted(self.counts, key=lambda tag: (tag == "all", tag)):
            yield f"{tag:22}" + "".join(f"{self.counts[tag][kind]:,}".rjust(len(kind) + 3) for kind in _KINDS)


def run_campaign(count: int, seed: int, on_example: Callable[[], None], shell: Shell = BASH) -> Results:
    examples = zsh_examples if shell == ZSH else bash_examples
    results = Results(can_jail())
    with tempfile.TemporaryDirectory(prefix="writeguard-fuzz-") as folder:
        hypothesis.configuration.set_hypothesis_home_dir(f"{folder}/hypothesis")
        sandbox = Sandbox(folder, results.is_jailed, shell)

        def check(example: Example) -> None:
            outcome = judge_example(example, sandbox)
            if results.failure is None:  # after that, it is shrinking
                results.add(outcome)
                on_example()
            if outcome.complaint:
                results.failure = outcome
                raise _Failed

        while results.total < count and results.failure is None:
            settings = hypothesis.settings(
                max_examples=min(ROUND, count - results.total),
                deadline=None,
                database=None,
                derandomize=False,
                suppress_health_check=list(hypothesis.HealthCheck),
                phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
                verbosity=hypothesis.Verbosity.quiet,
            )
            try:
                hypothesis.seed(f"{seed} {results.total}")(
                    settings(hypothesis.given(examples())(lambda example: check(example)))
                )()
            except (_Failed, hypothesis.errors.Flaky):
                break
    return results
