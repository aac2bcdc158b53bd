"""Command and process substitutions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from parsers.limits import LimitExceeded
from parsers.model import Chunk, ForkingStream, Stream
from parsers.shell import variables
from parsers.shell.state import State
from parsers.shell.syntax import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

FIRST_PROCESS_DESCRIPTOR = 63
MOST_CHOICES = 6
Reader = tuple[tree.Command, State, Stream]  # a `>(...)`, which waits until its input is written


class Substitutions:
    """Runs the command and process substitutions of one shell."""

    def __init__(self, evaluator: Evaluating, readers: list[Reader]) -> None:
        self.evaluator = evaluator
        self.world = evaluator.world
        self._readers = readers
        self._chosen: dict[tree.Substitution, Chunk] = {}  # worked out ahead

    def expand(self, substitution: tree.Substitution, state: State) -> str:
        stream = Stream("", state.branch)
        if substitution in self._chosen:
            stream.write(self._chosen.pop(substitution), state.branch)
        elif isinstance(substitution, tree.OutputSubstitution):
            self._readers.append((substitution.body, state.copy(), stream))
        else:
            self._capture(substitution, state, stream)
        if type(substitution) is tree.Substitution:
            return self._output(substitution, stream)
        number = max([FIRST_PROCESS_DESCRIPTOR - 1, *state.descriptors]) + 1
        state.descriptors = state.descriptors | {number: stream}
        return f"/dev/fd/{number}"

    def _capture(self, substitution: tree.Substitution, state: State, stream: Stream) -> None:
        inner = state.copy()
        inner.options -= {"errexit"}
        state.status = self.evaluator.run_apart(_reading_shortcut(substitution.body), inner, {1: stream})

    def _output(self, substitution: tree.Substitution, stream: Stream) -> str:
        text = self.world.bounded(stream.text, substitution.text).rstrip("\n")
        if not self.evaluator.dialect.keeps_nul:
            text = text.replace("\0", "")
        if variables.is_wholly_unknown(text) and not self.world.is_past_limit(text):
            return self.world.unknown(substitution.text)
        return text

    def with_each_output(
        self, substitution: tree.Substitution, state: State, run: Callable[[State], list[State]]
    ) -> list[State]:
        """`$(a || b)` gives one text or the other, so the command that holds it is run once with each."""
        self.world.disk.branch = state.branch
        stream = ForkingStream(state.branch)
        self._capture(substitution, state, stream)
        choices = _choices(stream)
        is_undecided = len(choices) > 1
        states = []
        for choice in choices:
            side = state.copy()
            if is_undecided:
                side.branch = (*side.branch, self.world.serial())
            self._chosen[substitution] = choice
            states += self.world.under_condition(is_undecided, partial(run, side))
            self._chosen.pop(substitution, None)
        return states


def _choices(stream: ForkingStream) -> list[Chunk]:
    try:
        texts: list[Chunk] = list(dict.fromkeys(stream.texts()))
    except LimitExceeded:
        return [stream.text]
    return texts if 0 < len(texts) <= MOST_CHOICES else [stream.text]


def _reading_shortcut(body: tree.Command) -> tree.Command:
    """`$(< file)` is `$(cat < file)`."""
    if isinstance(body, tree.Simple) and not body.words and [r.operator for r in body.redirects] == ["<"]:
        return tree.Simple(body.assignments, [tree.Word([tree.Literal("cat", True)], "cat")], body.redirects)
    return body
