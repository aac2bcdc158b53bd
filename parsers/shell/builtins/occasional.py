"""The builtins that mostly print or wait, and with some option run code, assign a variable or rename a program."""

from __future__ import annotations

from parsers.programs.options import Syntax
from parsers.shell.state import State
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

_COMPGEN = Syntax("-o= -A= -G= -W= -F= -C= -X= -P= -S= -V=", stops=True)
_WAIT = Syntax("-p=", stops=True)
_HASH = Syntax("-p=", stops=True)


def compgen(evaluator: Evaluating, argv: list[str], state: State) -> None:
    options, expander = _COMPGEN.scan(argv[1:]), evaluator.expander(state)
    for words in options.values("-W"):
        expander.expand_again(words)
    for code in options.values("-C", "-F"):
        run_callback(evaluator, code, state)
    if name := options.value("-V"):
        expander.assign(name, evaluator.world.unknown("the output of `compgen`"))


def run_callback(evaluator: Evaluating, code: str, state: State) -> None:
    """Code that the shell may run with arguments of its own after it."""
    arguments = evaluator.world.unknown(f"the arguments that bash adds to `{code}`")
    evaluator.world.may_be_skipped(lambda: _run_on_this_branch(evaluator, f"{code} {arguments}", state))


def _run_on_this_branch(evaluator: Evaluating, code: str, state: State) -> None:
    inner = state.copy()
    inner.branch = evaluator.world.disk.branch
    evaluator.run_code(code, inner)


def wait(evaluator: Evaluating, argv: list[str], state: State) -> None:
    if name := _WAIT.scan(argv[1:]).value("-p"):
        evaluator.expander(state).assign(name, holes.DIGITS)


def hash_(evaluator: Evaluating, argv: list[str], state: State) -> None:
    """With `-p`, or zsh's `name=path`, a name runs another program from here on."""
    options = _HASH.scan(argv[1:])
    if options.has("-p") or (not options.has("-d") and "=" in "".join(options.operands)):
        evaluator.world.opaque("hash")
