"""awk's command line."""

from __future__ import annotations

from parsers.inline.awk.language import run_awk
from parsers.model.call import Call
from parsers.model.transfer import edit_in_place
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.programs.runners.scripts import read_script
from parsers.text.escapes import decode_escapes

_AWK = Syntax(
    "-F|--field-separator= -v|--assign= -f|--file= -e|--source= -i|--include= -l|--load= -E|--exec= -W= "
    "-b|--characters-as-bytes -c|--traditional -M|--bignum -n|--non-decimal-data -P|--posix -r|--re-interval -k|--csv",
    stops=True,
)
_SEPARATORS = {"FS", "OFS", "RS", "ORS"}


def _is_setting(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


@_AWK.for_each_reading
def awk(call: Call, options: Options) -> Status:
    operands, sources, separator = options.operands, options.values("-e"), options.value("-F")
    if separator:
        separator = decode_escapes(separator)
    if not options.has("-f", "-e", "-E"):
        sources, operands = operands[:1], operands[1:]
    settings = dict(word.split("=", 1) for word in options.values("-v") + operands if "=" in word)
    paths = [word for word in operands if not _is_setting(word)]
    if any(library.startswith("inplace") for library in options.values("-i")):
        _edit_in_place(call, paths, settings)
    for code in sources:
        run_awk(call, code, settings, paths, separator)
    for script in options.values("-f", "-E"):
        read_script(call.files, script, lambda code: run_awk(call, code, settings, paths, separator), None)
    if sources and _SEPARATORS.isdisjoint(settings):
        call.print(lambda: _output(call, "".join(sources), separator, paths))
    else:
        call.print(lambda: None)
    return UNDECIDED


def _edit_in_place(call: Call, paths: list[str], settings: dict[str, str]) -> None:
    backup = settings.get("inplace::suffix") or settings.get("INPLACE_SUFFIX", "")
    for path in paths:
        edit_in_place(call.files.named("awk -i inplace"), path, backup)


def _output(call: Call, code: str, separator: str | None, paths: list[str]) -> str | None:
    from parsers.inline.awk.output import awk_output
    from parsers.programs.output.filters import joined_input

    return awk_output(code, separator, joined_input(call, paths))
