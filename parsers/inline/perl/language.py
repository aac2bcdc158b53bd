"""Perl code: its entry point, its switches and its special variables."""

from __future__ import annotations

import ast
import posixpath
import re

from parsers.inline.common.grammars import Names
from parsers.inline.common.regexes import Regex
from parsers.inline.engine import tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.process import STANDARD_INPUT
from parsers.inline.engine.values import Reader, Reference, Resource, Unknown, Value
from parsers.inline.launching import INLINE_SCRIPT
from parsers.inline.perl import handles, patterns
from parsers.inline.perl.data import ENVIRONMENT, TOPIC, Several, as_scalar
from parsers.inline.perl.syntax import translate
from parsers.inline.perl.words import may_write
from parsers.model.call import Call
from parsers.programs.options import Options
from parsers.text import holes

_EMPTY: dict[str, type] = {"@": list, "%": dict, "$": type(None)}
_SCRIPT_FOLDER = ("$FindBin::Bin", "$FindBin::RealBin", "$Bin", "$RealBin")


def run_perl(call: Call, code: str, argv: list[str], options: Options) -> None:
    imports = "".join(map(_use_statement, options.values("-M")))
    perl = Perl(call, imports + _within_loop(code, options), argv)
    perl.take_switches(options)
    perl.interpreter.run_program(perl.parse(perl.code, {}))


def _use_statement(switch: str) -> str:
    module, has_names, names = switch.partition("=")
    if module.startswith("-"):
        return ""
    return f"use {module} qw({names.replace(',', ' ')});" if has_names else f"use {module};"


def _within_loop(code: str, options: Options) -> str:
    """Perl too pastes the code into the loop as text, which `}{` relies on."""
    if not options.has("-n", "-p", "-a", "-F"):
        return code
    start = "LINE: while (<>) {"
    if options.has("-l"):
        start += "chomp;"
    if options.has("-a") and not options.has("-F"):
        start += "our @F = split ' ';"
    return f"{start}{code}\n;}}"


class Perl(Library):
    environment_name = ENVIRONMENT
    temporary_folder_variables = ("TMPDIR",)

    def __init__(self, call: Call, code: str, argv: list[str]) -> None:
        super().__init__(call, tree.disguise_holes(code), argv, "perl")
        self.code = code
        self.interpreter.globals.names |= {
            TOPIC: None,
            "@ARGV": list(argv[1:]),
            "@INC": [],
            ENVIRONMENT: Reference(ENVIRONMENT),
            "$0": "-e" if argv[0] == INLINE_SCRIPT else argv[0],
            "$$": holes.DIGITS,
            "$.": holes.DIGITS,
            "$^T": holes.DIGITS,
            "$^X": "perl",
            "$/": "\n",
            "$\\": None,
            "$^I": None,
            handles.EDITED: [],
            "*STDIN": Reader(STANDARD_INPUT),
            "*STDOUT": Resource(),
            "*STDERR": Resource(),
        }

    def take_switches(self, options: Options) -> None:
        names = self.interpreter.globals.names
        names["@INC"] = [*options.values("-I"), *filter(None, (self.process.variable("PERL5LIB") or "").split(":"))]
        if options.has("-i"):
            names |= {"$^I": options.value("-i") or "", handles.EDITED: self.argv[1:]}
        if options.has("-l"):
            names["$\\"] = "\n"
        if options.has("-0", "-g"):
            names["$/"] = Unknown()

    def parse(self, code: str, visible: dict[str, str]) -> ast.expr:
        translated = translate(tree.disguise_holes(code).removeprefix("\ufeff"), Names(self.world.serial, visible))
        if translated is None:
            self.note_unparsed("Perl", may_write(code))
            return tree.unknown()
        program, own_globals = translated
        for name in own_globals:
            self.interpreter.globals.names.setdefault(name, _EMPTY[name[0]]())
        return program

    def global_name(self, name: str) -> Value:
        if name in self.interpreter.globals.names:
            return self.interpreter.globals.names[name]
        if re.fullmatch(r"\$(?:[1-9]|&)", name):
            return patterns.group(self, 0 if name == "$&" else int(name[1]))
        if name in _SCRIPT_FOLDER:
            return posixpath.dirname(self.script) if self.script else self.files.cwd
        return Unknown()

    def truth_of_known(self, value: Value) -> bool | None:
        if isinstance(value, Several):
            return self.truth(as_scalar(self, value))
        if isinstance(value, str) and not holes.is_known(value):
            has_telling_character = any(not holes.is_hole(c) and c != "0" for c in value)
            return True if has_telling_character else None
        return value not in (None, "", "0", 0)

    def text_of(self, value: Value) -> str:
        if value is None or value is False:
            return ""
        if value is True:
            return "1"
        if isinstance(value, Resource) and value.path and not isinstance(value, Regex):
            return value.path
        return super().text_of(value)
