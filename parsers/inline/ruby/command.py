"""Ruby's command line."""

from __future__ import annotations

from parsers.inline.launching import edit_operands, run_source
from parsers.inline.ruby.words import may_write
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax

_RUBY = Syntax("-e= -i=? -I= -r= -C|-X= -E|--encoding= -F=? -x=? -W=? -K=? -c -v|--version", stops=True)


def ruby(call: Call) -> Status:
    options = _RUBY.scan(call.arguments)
    if options.has("-c"):
        return UNDECIDED
    for folder in options.values("-C"):
        call = call.child([call.path], folder)
    if options.has("-i"):
        edit_operands(call, options)

    def run(code: str, argv: list[str]) -> None:
        if not may_write(code) and not options.has("-r"):
            return  # most one-liners only edit their input, and the grammar is slow to load
        from parsers.inline.ruby.language import run_ruby

        run_ruby(call, code, argv, options)

    return run_source(call, options, options.values("-e"), run)
