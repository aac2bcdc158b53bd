"""yq, which is the name of two programs: one in Go, and a wrapper of jq in Python."""

from __future__ import annotations

import re
from functools import partial

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs import write_outputs
from parsers.programs.options import Options, Syntax
from parsers.programs.runners.scripts import is_compiled
from parsers.text import holes

_YQ = Syntax(
    "-i|--inplace|--in-place -o|--output-format= -p|--input-format= -I|--indent= -f|--front-matter= --expression= "
    "--from-file= --split-exp= --split-exp-file= --properties-separator= --shell-key-separator= --lua-prefix= "
    "--lua-suffix= --csv-separator= --xml-attribute-prefix= --xml-content-name= --xml-directive-name= "
    "--xml-proc-inst-prefix= -w|--width= --arg== --argjson== --slurpfile== --rawfile== -y|--yaml-output|--yml-output "
    "-Y|--yaml-roundtrip|--yml-roundtrip -t|--toml-output -x|--xml-output -s -r -e -n -c -P -M -N -C"
)
_SUBCOMMANDS = ("e", "eval", "ea", "eval-all")
# The yq in Python edits in place only with one of these, which the other lacks.
_PYTHON_OUTPUTS = ("-y", "-Y", "-t", "-x")


def yq(call: Call) -> Status:
    arguments = [re.sub("^-i=", "--inplace=", argument) for argument in call.arguments]  # `-i=false` is no cluster
    return _YQ.run_each_reading(call, arguments, partial(_apply, call))


def _apply(call: Call, options: Options) -> Status:
    if options.has("-i") and options.value("-i") != "false":
        write_outputs(call.files, _edited_files(call, options))
    # To the yq in Python, which is a script, `-s` is jq's `--slurp`.
    if options.has("--split-exp", "--split-exp-file") or (options.has("-s") and is_compiled(call)):
        call.files.locate(call.world.unknown("the names of the files that yq splits its output into"))
    return call.opaque() if options.has("-s") else UNDECIDED


def _edited_files(call: Call, options: Options) -> list[str]:
    operands = options.operands
    if operands and operands[0] in _SUBCOMMANDS:
        operands = operands[1:]
    if len(operands) < 2:
        return operands
    if options.has(*_PYTHON_OUTPUTS):
        return operands[1:]
    # The yq in Go writes all its results to the first file. It takes a first word that names one for no expression.
    first = operands[0]
    is_file = holes.is_known(first) and call.files.node(first).exists and not call.files.is_folder(first)
    return operands[:1] if is_file or options.has("--expression", "--from-file") else operands[1:2]
