"""Python's command line."""

from __future__ import annotations

from functools import partial

from parsers.effects import PythonStart
from parsers.inline.source import run_source
from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs.options import Options, Syntax

_PYTHON = Syntax(
    "-c= -m= -W= -X= --check-hash-based-pycs= -V|--version -b -B -d -E -i -I -O -P -q -R -s -S -u -v -x", stops=True
)
_MOST_LEADING_OPTIONS = 8


def python(call: Call) -> Status:
    own, rest = _split(call.arguments)
    return _PYTHON.run_each_reading(call, own, partial(_run, call, rest))


def record_start(call: Call) -> None:
    """For a Python that a policy's row or a script on disk stands for."""
    own, rest = _split(call.arguments)
    _record(call, rest, _PYTHON.scan(own))


def _record(call: Call, rest: list[str], options: Options) -> None:
    options.operands += rest
    start = PythonStart(options.value("-m") or "", options.operands, options.has("-I", "-P"))
    call.record.python = call.record.python or start
    if "pip" in (code := options.value("-c") or ""):
        from parsers.programs.packages.installs import record_inline_pip

        record_inline_pip(call, code)


def _run(call: Call, rest: list[str], options: Options) -> Status:
    _record(call, rest, options)
    if module := options.value("-m"):
        from parsers.inline.python.modules import run_module

        call.record.provides = call.record.python_environment
        return run_module(call, module, options.operands)
    if options.operands and not options.has("-c") and "/bin/writeguard" in options.operands[0]:
        return call.run(options.operands)
    from parsers.inline.python.language import run_python

    return run_source(call, options, options.values("-c"), partial(run_python, call))


def _split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The arguments up to the value of -c or -m, and the rest, which belongs to the program."""
    for end in range(1, min(len(arguments), _MOST_LEADING_OPTIONS) + 1):
        options = _PYTHON.scan(arguments[:end])
        if options.values("-c", "-m") and not options.operands:
            return arguments[:end], arguments[end:]
    return arguments, []
