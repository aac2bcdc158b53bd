"""yq, which is the name of two programs: one in Go, and a wrapper of jq in Python."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.text import holes

_YQ = Syntax(
    "-i|--inplace|--in-place -o|--output-format= -p|--input-format= -I|--indent= -f|--front-matter= --expression= "
    "--from-file= --split-exp= --split-exp-file= --properties-separator= --shell-key-separator= --lua-prefix= "
    "--lua-suffix= --csv-separator= --xml-attribute-prefix= --xml-content-name= --xml-directive-name= "
    "--xml-proc-inst-prefix= -w|--width= --arg== --argjson== -y|--yaml-output|--yml-output "
    "-Y|--yaml-roundtrip|--yml-roundtrip -t|--toml-output -x|--xml-output"
)
_SUBCOMMANDS = ("e", "eval", "ea", "eval-all")
# The one in Python edits in place only with one of these, which the other lacks.
_PYTHON_OUTPUTS = ("-y", "-Y", "-t", "-x")


def yq(call: Call) -> Status:
    options = _YQ.scan(call.arguments)
    if options.has("-i") and options.value("-i") != "false":
        for path in _edited_files(call, options):
            call.files.write(path)
    # The expression after `-s` names the files to split into. To the one in Python, it is jq's `--slurp`.
    return call.opaque() if options.has("-s", "--split-exp", "--split-exp-file") else UNDECIDED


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
