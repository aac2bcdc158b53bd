"""Redirects as zsh applies them. With MULTIOS, a descriptor that is redirected twice is joined to both."""

from __future__ import annotations

import re

from parsers.model import Branch, Chunk, Stream
from parsers.shell.redirects import Redirector
from parsers.shell.state import OutsideInput, State
from parsers.shell.syntax import tree
from parsers.shell.syntax.tree import Literal, Redirect, Word
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding


class _Tee(Stream):
    """Passes what is written on to several streams."""

    __slots__ = ("_outputs",)

    def __init__(self, outputs: list[Stream]) -> None:
        super().__init__()
        self._outputs = outputs

    def write(self, chunk: Chunk, branch: Branch) -> None:
        for output in self._outputs:
            output.write(chunk, branch)


class ZshRedirector(Redirector):
    def __init__(self, expander: Expanding) -> None:
        super().__init__(expander)
        self._joined: dict[int, list[Stream]] = {}

    def _targets(self, redirect: Redirect) -> list[str]:
        if "multios" in self.state.options:
            targets = self.expander.fields([redirect.target])
        else:
            targets = [self.expander.text(redirect.target)]
        if self._may_vanish(redirect, targets):  # zsh then opens a garbled spelling of the pattern
            patterns = self.expander.fields([redirect.target], globs=False)
            targets += [re.sub(r"[^/]*[*?\[(<^#][^/]*", holes.NAME, pattern) for pattern in patterns]
        return [target.partition("\0")[0] for target in targets]

    def _may_vanish(self, redirect: Redirect, targets: list[str]) -> bool:
        is_null_glob = "nullglob" in self.state.options or re.search(r"\([^()]*N[^()]*\)$", redirect.target.text)
        return not targets or bool(is_null_glob and all(target.startswith(holes.MAYBE) for target in targets))

    def _can_open(self, targets: list[str]) -> bool:
        return bool(targets) and all(targets)

    def _connect(self, redirect: Redirect, numbers: list[int], streams: list[Stream | None]) -> None:
        if "multios" not in self.state.options or redirect.target.text == "-":
            super()._connect(redirect, numbers, streams)
            return
        for number in numbers:
            joined = self._joined[number] = [*self._joined.get(number, ()), *filter(None, streams)]
            if len(joined) < 2:
                self._set(number, joined[0] if joined else None)
            else:
                self._set(number, _in_turn(joined) if redirect.operator.startswith("<") else _Tee(joined))

    def _is_descriptor(self, target: str) -> bool:
        return target == "p" or super()._is_descriptor(target)  # the coprocess

    def _open_in_place_of_descriptor(self, redirect: Redirect, target: str) -> Stream | None:
        return self._open_to_write(">&", target)


def _in_turn(inputs: list[Stream]) -> Stream:
    return Stream(lambda: "".join(stream.text() for stream in inputs))


def null_command(redirects: list[Redirect], state: State) -> list[str]:
    """Redirects alone run `cat`. From the client's own input, which is empty, that copies nothing."""
    has_input = any(redirect.operator.startswith("<") for redirect in redirects)
    has_piped_input = 0 in state.descriptors and not isinstance(state.descriptors[0], OutsideInput)
    return ["cat"] if has_input or has_piped_input else []


def with_pipes_kept(stages: list[tree.Command]) -> list[tree.Command]:
    """A pipe counts as a redirect, so in `a > file | b` both get the output."""
    kept = []
    for position, stage in enumerate(stages):
        pipes = []
        if position > 0:
            pipes.append(Redirect(None, "<&", Word([Literal("0", False)], "0")))
        if position < len(stages) - 1:
            pipes.append(Redirect(None, ">&", Word([Literal("1", False)], "1")))
        if isinstance(stage, tree.Simple) and stage.redirects:
            stage = tree.Simple(stage.assignments, stage.words, pipes + stage.redirects)
        elif isinstance(stage, tree.Redirected):
            stage = tree.Redirected(stage.body, pipes + stage.redirects)
        kept.append(stage)
    return kept
