"""Perl's command line."""

from __future__ import annotations

from parsers.inline.launching import edit_operands, run_source
from parsers.inline.perl.words import may_write
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax

_PERL = Syntax("-e|-E= -i=? -I= -M|-m=? -F=? -x=? -d=? -D=? -C=? -V=? -c -v", stops=True)


def perl(call: Call) -> Status:
    options = _PERL.scan(call.arguments)
    if options.has("-c"):
        return UNDECIDED
    if options.has("-i"):
        edit_operands(call, options)

    def run(code: str, argv: list[str]) -> None:
        if not may_write(code) and not options.has("-M"):
            return  # most one-liners only edit their input, and the grammar is slow to load
        from parsers.inline.perl.language import run_perl

        run_perl(call, code, argv, options)

    return run_source(call, options, options.values("-e"), run)
