"""Make's command line."""

from __future__ import annotations

import shlex
from functools import partial

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, gnu
from parsers.programs.tasks.make.builder import Builder
from parsers.programs.tasks.make.expansion import Variable
from parsers.programs.tasks.make.reader import Reader
from parsers.programs.tasks.make.syntax import Origin, Stop, parse_assignment
from parsers.programs.tasks.recipes import Unreadable, follow
from parsers.text import holes

_MAKE = gnu(
    "-C|--directory= -f|--file|--makefile= -I|--include-dir= -j|--jobs=? -l|--load-average|--max-load=? "
    "-O|--output-sync=? -o|--old-file|--assume-old= -W|--what-if|--new-file|--assume-new= -E|--eval= "
    "-n|--just-print|--dry-run|--recon -q|--question -t|--touch -B|--always-make -e|--environment-overrides "
    "-k|--keep-going -i|--ignore-errors -s|--silent|--quiet -v|--version -h|--help --no-print-directory "
    "-w|--print-directory -r|--no-builtin-rules -R|--no-builtin-variables -S -d --debug=? --trace "
    "--warn-undefined-variables"
)
_HANDED_DOWN = ("-n", "-q", "-t", "-B", "-e", "-k", "-i")
_DEFAULT_FILES = ("GNUmakefile", "makefile", "Makefile")
_ERROR = 2


def make(call: Call) -> Status:
    arguments = [*_inherited_flags(call), *_without_job_counts(call.arguments)]
    return _MAKE.run_each_reading(call, arguments, partial(_apply, call))


def _apply(call: Call, options: Options) -> Status:
    if options.has("-v", "-h"):
        return UNDECIDED
    if any(holes.open_hole(word.partition("=")[0]) for word in call.arguments):
        return call.opaque()
    return follow(call, "make", lambda: _run(call, options))


def _inherited_flags(call: Call) -> list[str]:
    """The flags of an outer make. The first word may be a cluster of letters without its dash."""
    try:
        words = [word for word in shlex.split(call.variable("MAKEFLAGS") or "") if word != "--"]
    except ValueError:
        return []
    if words and words[0].isalpha():
        words[0] = f"-{words[0]}"
    return [word for word in words if word.startswith("-") or "=" in word]


def _without_job_counts(arguments: list[str]) -> list[str]:
    """`-j` takes the next word only if that is a number."""
    kept: list[str] = []
    for word in arguments:
        is_number = word.isdigit() or word == holes.DIGITS
        if not (is_number and kept and kept[-1].startswith("-") and kept[-1].endswith(("j", "l", "-jobs"))):
            kept.append(word)
    return kept


def _run(call: Call, options: Options) -> Status:
    files = call.files
    for folder in options.values("-C"):
        files = files.inside(folder)
    paths = options.values("-f") or [_default_makefile(files)]
    reader = Reader(call, files.cwd, options.values("-I"))
    builder = Builder(reader.makefile, options)
    try:
        goals = _set_up(reader, options, files.cwd)
        for text in options.values("-E"):
            reader.read_text(text)
        for path in paths:
            reader.read_file(path)
        builder.remake_makefiles()
        for goal in goals or reader.expander.value(".DEFAULT_GOAL").split():
            builder.build(goal.removeprefix("./"))
    except Stop:
        call.opaque()  # in case make gets further than we think
        return UNDECIDED
    return _ERROR if builder.failures else UNDECIDED


def _default_makefile(files: Files) -> str:
    for name in _DEFAULT_FILES:
        if files.node(name).exists is not False:
            return name
    raise Unreadable


def _set_up(reader: Reader, options: Options, cwd: str) -> list[str]:
    """Set the variables that the command line gives, and return its goals."""
    reader.makefile.prefers_environment = options.has("-e")
    goals = []
    handed_down = [flag for flag in _HANDED_DOWN if options.has(flag)]
    for word in options.operands:
        if assignment := parse_assignment(word, Origin.COMMAND_LINE):
            reader.assign(assignment)
            handed_down.append(word)
        else:
            goals.append(word)
    own = {"CURDIR": cwd, "MAKECMDGOALS": " ".join(goals), "MAKEFLAGS": shlex.join(handed_down)}
    own["MAKELEVEL"] = reader.expander.call.variable("MAKELEVEL") or "0"
    reader.expander.variables |= {name: Variable(text, Origin.DEFAULT) for name, text in own.items()}
    return goals
