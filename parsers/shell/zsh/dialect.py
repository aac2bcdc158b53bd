"""zsh as a dialect: where it differs from bash."""

from __future__ import annotations

from collections.abc import Iterable

from parsers.model.world import OK, UNDECIDED
from parsers.shell import variables
from parsers.shell.bash import BUILTINS, Bash, builtins_table
from parsers.shell.state import State
from parsers.shell.syntax import tree
from parsers.shell.syntax.zsh.forms import ZSH_LEXICON
from parsers.shell.zsh import options
from parsers.shell.zsh.expansion import ZshExpander
from parsers.shell.zsh.redirects import ZshRedirector, null_command, with_pipes_kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating, Expanding

_OWN_BUILTINS = builtins_table(
    {
        "zsh.builtins": {
            "setopt": "setopt unsetopt",
            "emulate": "emulate",
            "set_": "set",
            "shift": "shift",
            "unset": "unset unfunction",
            "read": "read",
            "cd": "cd chdir pushd popd",
            "leave": "return exit bye",
            "whence": "whence where",
            "file_builtin": "- zf_chgrp zf_chmod zf_chown zf_ln zf_mkdir zf_mv zf_rm zf_rmdir",
            "not_read": "zargs zcp zln zmv",
            "change_nothing": "autoload bindkey compdef functions limit rehash unhash unlimit zle zmodload",
            "set_unknown_variables": "getln strftime sysread vared zformat zparseopts zregexparse zstat zstyle",
            "missing": "mapfile readarray shopt",
        },
        "builtins.history": {"zsh_history": "fc history"},
        "zsh.output": {"echo": "echo", "print_": "print"},
    }
)
_RUN_AT_EXIT = ("zshexit", "TRAP")


class Zsh(Bash):
    lexicon = ZSH_LEXICON
    declaring = (*Bash.declaring, "integer", "float")
    never_forked = (*declaring, *": . [ cd echo eval false print printf pushd read set source test true unset".split())
    short_options = options.SHORT_OPTIONS
    arithmetic_levels = ("||", "&&", "== !=", "< > <= >=", "+ -", "* / %", "**", "|", "^", "&", "<< >>")
    keeps_nul = True
    reads_octal = False
    declares_integers = True
    reads_strings_whole = True
    errors_end_script = True
    _builtins = BUILTINS | _OWN_BUILTINS

    def start(self, state: State, settings: Iterable[str]) -> None:
        state.options = options.DEFAULTS
        for name in settings:
            self.set_option(state, name, True)

    def set_option(self, state: State, name: str, is_on: bool) -> None:
        options.set_option(state, name, is_on)

    def expander(self, evaluator: Evaluating, state: State) -> Expanding:
        return ZshExpander(evaluator, state)

    def assign(self, expander: Expanding, assignment: tree.Assignment) -> bool:
        from parsers.shell.zsh.assignments import perform

        return perform(expander, assignment)

    def declare(self, expander: Expanding, builtin: str, words: list[tree.Word]) -> None:
        from parsers.shell.zsh.assignments import ZshDeclaration

        ZshDeclaration(expander, builtin).run(words)

    def redirect(self, expander: Expanding, redirects: list[tree.Redirect]) -> list[State]:
        return ZshRedirector(expander).apply(redirects)

    def without_command(self, redirects: list[tree.Redirect], state: State) -> list[str]:
        return null_command(redirects, state)

    def pipeline_stages(self, pipeline: tree.Pipeline, state: State) -> list[tree.Command]:
        return with_pipes_kept(pipeline.commands) if "multios" in state.options else pipeline.commands

    def note_match(self, expander: Expanding, groups: list[str] | None) -> None:
        """A failure leaves them as they were."""
        if "bashrematch" in expander.state.options:
            super().note_match(expander, groups)
        elif groups != []:
            whole, *others = groups or [expander.world.unknown("$MATCH"), expander.world.unknown("$match")]
            expander.assign("MATCH", whole)
            expander.assign("match", variables.array_of(others))

    def define_function(self, function: tree.Function, state: State) -> None:
        """zsh calls some by their name alone."""
        super().define_function(function, state)
        if function.name.startswith(_RUN_AT_EXIT):
            state.traps += ((function.name, function.name),)

    def run_function(self, evaluator: Evaluating, name: str, body: tree.Command, state: State) -> list[State]:
        """`$0` is its name, and an EXIT trap that it sets fires when it returns."""
        if "functionargzero" in state.options:
            state.parameters = (name, *state.parameters[1:])
        outer_traps = tuple(trap for trap in state.traps if trap[0] == "EXIT")
        state.traps = tuple(trap for trap in state.traps if trap[0] != "EXIT")
        states = []
        for after in evaluator.run(body, [state]):
            own_traps = [code for signal, code in after.traps if signal == "EXIT"]
            after.traps = tuple(trap for trap in after.traps if trap[0] != "EXIT") + outer_traps
            states += _run_after_return(evaluator, own_traps, after) if own_traps else [after]
        return states


def _run_after_return(evaluator: Evaluating, traps: list[str], state: State) -> list[State]:
    """By then the function's local variables are gone, and what a trap changes stays changed."""
    jump, status, state.jump = state.jump, state.status, None
    variables.leave_function(state)
    states = [state]
    for code in traps:
        states = [after for before in states for after in evaluator.run_code(code, before)]
    for after in states:
        after.hidden = (*after.hidden, {})  # for the caller, who leaves the function too
        after.status = status if after.status == OK and after.jump is None else UNDECIDED
        after.jump = jump
    return states
