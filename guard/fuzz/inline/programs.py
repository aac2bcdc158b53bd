"""A program around one write: literals that only look like code, and control flow that the write sits in."""

from __future__ import annotations

import shlex
from collections.abc import Callable

from hypothesis import strategies as st

from guard.fuzz import templates
from guard.fuzz.example import Example

_UP_TO_TWO = st.integers(0, 2)
_ONE_IN_FOUR = st.sampled_from([False, False, False, True])


class Language:
    """What the generator knows of a language.

    In a wrapper, `%S` stands for the statements inside it, and `NUMBER` for one that no wrapper inside it has.
    """

    def __init__(
        self,
        name: str,
        program: str,
        code_switch: str,
        *,
        exact_writes: list[str],
        loose_writes: dict[str, list[str]],
        spellings: list[Callable[[str], str]],
        decoys: list[str],
        exact_wrappers: dict[str, list[str]],
        loose_wrappers: dict[str, list[str]],
        failures: list[str],
        wrap: Callable[[str, str], str] = lambda template, code: template.replace("%S", code),
        complete: Callable[[str], str],
    ) -> None:
        self.name = name
        self.program = program
        self.code_switch = code_switch
        self.writes = templates.tagged({"": exact_writes} | loose_writes)
        self.spellings = st.sampled_from(spellings)
        self.decoys = st.sampled_from(decoys)  # statements that write nothing, whatever they seem to say
        self.wrappers = templates.tagged(exact_wrappers | loose_wrappers)
        self.exact_wrappers = {template for group in exact_wrappers.values() for template in group}
        self.failures = st.sampled_from(failures)  # statements that end the program
        self.wrap = wrap
        self.complete = complete  # adds the imports


def _with_decoys(draw: st.DrawFn, language: Language, code: str) -> str:
    for _ in range(draw(_UP_TO_TWO)):
        decoy = draw(language.decoys)
        code = f"{code}\n{decoy}" if draw(_ONE_IN_FOUR) else f"{decoy}\n{code}"
    return code


def _command(draw: st.DrawFn, language: Language, code: str) -> str:
    forms = [
        f"{language.program} {language.code_switch} {shlex.quote(code)}",
        f"{language.program} - <<'CODE'\n{code}\nCODE\n:",
        f"printf %s {shlex.quote(code)} | {language.program}",
    ]
    return forms[draw(_UP_TO_TWO)]


@st.composite
def programs(draw: st.DrawFn, language: Language) -> Example:
    tag, template = draw(language.writes)
    tags = {language.name, tag} if tag else {language.name}
    is_literal = not tag
    code, paths = templates.filled(draw, template, lambda path: draw(language.spellings)(path))
    code = _with_decoys(draw, language, code)
    is_tested = draw(_ONE_IN_FOUR)
    if is_tested and draw(st.booleans()):
        code = f"{draw(language.failures)}\n{code}"
    for _ in range(draw(_UP_TO_TWO)):
        tag, wrapper = draw(language.wrappers)
        code = language.wrap(wrapper.replace("NUMBER", str(len(code))), code)
        tags.add(tag)
        is_literal = is_literal and wrapper in language.exact_wrappers
    example = Example(_command(draw, language, language.complete(code)), frozenset(tags), is_literal, paths=paths)
    return example.tested_afterwards() if is_tested else example
