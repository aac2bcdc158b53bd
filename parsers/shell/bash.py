"""Bash as a dialect. Each other dialect says only where it differs from this one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from parsers.shell import variables
from parsers.shell.expansion import Expander
from parsers.shell.redirects import Redirector
from parsers.shell.state import State
from parsers.shell.syntax import tree
from parsers.shell.syntax.parser import BASH_LEXICON

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Builtin, Evaluating, Expanding

Builtins = dict[str, tuple[str, str]]


def builtins_table(modules: dict[str, dict[str, str]]) -> Builtins:
    """From each module's functions, with the names that they answer to. A module is loaded only when needed."""
    return {
        name: (module, function)
        for module, functions in modules.items()
        for function, names in functions.items()
        for name in names.split()
    }


BUILTINS = builtins_table(
    {
        "builtins.folders": {"cd": "cd", "pushd": "pushd", "popd": "popd", "pwd": "pwd"},
        "builtins.control": {
            "leave_loop": "break continue",
            "leave": "return exit",
            "trap": "trap",
            "evaluate": "eval",
            "source": "source .",
        },
        "builtins.settings": {"set_": "set", "shopt": "shopt", "shift": "shift", "unset": "unset", "let": "let"},
        "aliases": {"alias": "alias", "unalias": "unalias"},
        "builtins.read": {"read": "read", "mapfile": "mapfile readarray", "getopts": "getopts"},
        "builtins.output": {"printf": "printf"},
        "builtins.history": {"history": "history"},
        "builtins.occasional": {"compgen": "compgen", "wait": "wait", "hash_": "hash"},
        "conditions": {"test": "test ["},
    }
)
_ON_BY_DEFAULT = ("braceexpand", "patsub_replacement")


class Bash:
    lexicon = BASH_LEXICON
    declaring: Collection[str] = ("declare", "typeset", "local", "export", "readonly")
    never_forked: Collection[str] = ()  # an error in the pattern or redirect of one of these is the shell's own
    short_options: Mapping[str, str] = {
        "a": "allexport", "B": "braceexpand", "C": "noclobber", "e": "errexit", "f": "noglob", "k": "keyword",
        "P": "physical", "u": "nounset", "x": "xtrace",
    }  # fmt: skip
    # The binary operators, those that bind least first.
    arithmetic_levels: tuple[str, ...] = (
        "||",
        "&&",
        "|",
        "^",
        "&",
        "== !=",
        "< > <= >=",
        "<< >>",
        "+ -",
        "* / %",
        "**",
    )
    keeps_nul = False  # in a value. A program's argument or a file's name still ends at one
    reads_octal = True  # in arithmetic, after a leading zero
    declares_integers = False  # whether a variable that arithmetic creates is an integer from then on
    reads_strings_whole = False  # whether `-c` and `eval` parse all their lines before they run any
    errors_end_script = False  # and not only the line
    _builtins = BUILTINS

    def start(self, state: State, settings: Iterable[str]) -> None:
        """Give a new shell its options and its own variables."""
        for name in settings:
            self.set_option(state, name, True)

    def set_option(self, state: State, name: str, is_on: bool) -> None:
        if name in _ON_BY_DEFAULT:
            name, is_on = f"no{name}", not is_on
        state.switch_option(name, is_on)
        if name == "history" and is_on:
            state.has_history = True

    def expander(self, evaluator: Evaluating, state: State) -> Expanding:
        return Expander(evaluator, state)

    def builtin(self, name: str) -> Builtin | None:
        if name not in self._builtins:
            return None
        module, function = self._builtins[name]
        found: Builtin = getattr(__import__(f"parsers.shell.{module}", fromlist=[function]), function)
        return found

    def assign(self, expander: Expanding, assignment: tree.Assignment) -> bool:
        """Says whether the variable took the value."""
        from parsers.shell.assignments import perform

        return perform(expander, assignment)

    def declare(self, expander: Expanding, builtin: str, words: list[tree.Word]) -> None:
        from parsers.shell.builtins.declarations import Declaration

        Declaration(expander, builtin).run(words)

    def redirect(self, expander: Expanding, redirects: list[tree.Redirect]) -> list[State]:
        return Redirector(expander).apply(redirects)

    def without_command(self, redirects: list[tree.Redirect], state: State) -> list[str]:
        """The program that runs where there are only redirects."""
        return []

    def pipeline_stages(self, pipeline: tree.Pipeline, state: State) -> list[tree.Command]:
        return pipeline.commands

    def note_match(self, expander: Expanding, groups: list[str] | None) -> None:
        """Keep what `=~` matched, and then its groups. There are none after a failure, and None if that is unknown."""
        texts = [expander.world.unknown("$BASH_REMATCH")] if groups is None else groups
        variables.store(expander.world, expander.state, "BASH_REMATCH", variables.array_of(texts))

    def define_function(self, function: tree.Function, state: State) -> None:
        state.functions = state.functions | {function.name: function.body}

    def run_function(self, evaluator: Evaluating, name: str, body: tree.Command, state: State) -> list[State]:
        return evaluator.run(body, [state])


class PosixShell(Bash):
    """sh and ksh. What they accept, they mostly read as bash does."""

    def start(self, state: State, settings: Iterable[str]) -> None:
        super().start(state, ["expand_aliases", *settings])


class Dash(PosixShell):
    """dash, and the sh of a Mac, whose `echo` reads backslash escapes."""

    _builtins = BUILTINS | builtins_table({"builtins.output": {"echo_with_escapes": "echo"}})
