"""yq, which is the name of two programs: one in Go, and a wrapper of jq in Python."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.operands import write_outputs
from parsers.programs.options import Options, Syntax
from parsers.text import holes

_YQ = Syntax(
    "-i|--inplace|--in-place -o|--output-format= -p|--input-format= -I|--indent= -f|--front-matter= --expression= "
    "--from-file= --split-exp= --split-exp-file= --properties-separator= --shell-key-separator= --lua-prefix= "
    "--lua-suffix= --csv-separator= --xml-attribute-prefix= --xml-content-name= --xml-directive-name= "
    "--xml-proc-inst-prefix= -w|--width= --arg== --argjson== --slurpfile== --rawfile== -y|--yaml-output|--yml-output "
    "-Y|--yaml-roundtrip|--yml-roundtrip -t|--toml-output -x|--xml-output"
)
_SPLITTING_YQ = Syntax("-s= -o= -p= -I= -f=")
_SUBCOMMANDS = ("e", "eval", "ea", "eval-all")
# The one in Python edits in place only with one of these, which the other lacks.
_PYTHON_OUTPUTS = ("-y", "-Y", "-t", "-x")


def yq(call: Call) -> Status:
    # The one in Go takes `-i=false`, which is no cluster.
    options = _YQ.scan([re.sub("^-i=", "--inplace=", argument) for argument in call.arguments])
    if options.has("-i") and options.value("-i") != "false":
        write_outputs(call.files, _edited_files(call, options))
    if expression := _split_expression(call, options):
        call.files.write(_split_names(expression))
    return call.opaque() if options.has("-s", "--split-exp", "--split-exp-file") else UNDECIDED


def _split_expression(call: Call, options: Options) -> str | None:
    """It names the files to split into. To the one in Python, which is a script, `-s` is jq's `--slurp`."""
    if not options.has("-s"):
        return options.value("--split-exp")
    from parsers.programs.runners.scripts import is_compiled

    return _SPLITTING_YQ.scan(call.arguments).value("-s") if is_compiled(call) else None


def _split_names(expression: str) -> str:
    """Of a sum such as `"out/" + .name`, the strings are known. A name without a suffix is given one."""
    names = ""
    for term in expression.split("+"):
        string = re.fullmatch(r'\s*"([^"\\]*)"\s*', term)
        names += string[1] if string else holes.NAME
    return names if names.endswith(holes.NAME) or re.search(r"\.[A-Za-z0-9]+$", names) else names + holes.NAME


def _edited_files(call: Call, options: Options) -> list[str]:
    operands = options.operands
    if operands and operands[0] in _SUBCOMMANDS:
        operands = operands[1:]
    if len(operands) < 2:
        return operands
    if options.has(*_PYTHON_OUTPUTS):
        return operands[1:]
    # The one in Go writes all its results to the first file. It takes a first word that names one for no expression.
    first = operands[0]
    is_file = holes.is_known(first) and call.files.node(first).exists and not call.files.is_folder(first)
    return operands[:1] if is_file or options.has("--expression", "--from-file") else operands[1:2]
