"""The command line of just."""

from __future__ import annotations

import posixpath

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.configuration import folders_upwards
from parsers.programs.options import Options, Syntax
from parsers.programs.tasks.just.justfile import Justfile, justfile_in
from parsers.programs.tasks.just.runner import Runner
from parsers.programs.tasks.just.values import Values
from parsers.programs.tasks.recipes import Unreadable, follow, split_assignments
from parsers.text import holes

_JUST = Syntax(
    "-f|--justfile= -d|--working-directory= --set== --shell= --shell-arg= --color= --command-color= --chooser= "
    "--dotenv-filename= -E|--dotenv-path= --dump-format= --list-heading= --list-prefix= --tempdir= --timestamp-format= "
    "-n|--dry-run -l|--list -s|--show -h|--help -V|--version -c|--command -e|--edit -g|--global-justfile "
    "--summary --dump --variables --groups --changelog --completions --man --check --evaluate --choose --init --fmt "
    "--unstable --no-deps --no-dotenv --yes -q|--quiet -v|--verbose -u|--unsorted",
    stops=True,
)
_ONLY_SHOWS = "-n -l -s -h -V --summary --dump --variables --groups --changelog --completions --man --check".split()
_NOT_FOLLOWED = "--evaluate --choose -e -g -E --dotenv-filename".split()


@_JUST.for_each_reading
def just(call: Call, options: Options) -> Status:
    if options.has(*_ONLY_SHOWS):
        return UNDECIDED
    first, *_ = options.operands or [""]
    if options.has(*_NOT_FOLLOWED) or not holes.is_known(first.partition("=")[0]):
        return call.opaque()
    if options.has("-c"):
        return call.run(options.operands, _nearest_folder(call))
    if options.has("--init"):
        call.files.write("justfile")
        return UNDECIDED
    return follow(call, "just", lambda: _run(call, options))


def _nearest_folder(call: Call) -> str | None:
    return next((folder for folder in folders_upwards(call.cwd) if justfile_in(call.files, folder)), None)


def _run(call: Call, options: Options) -> Status:
    overrides, words = _overrides_and_recipes(options)
    start = "."
    if words and "/" in words[0]:  # `just folder/recipe`
        start, _, name = words.pop(0).rpartition("/")
        if name:
            words.insert(0, name)
    justfile = _find(call, options, call.files.resolve(start), words)
    if options.has("--fmt"):
        call.files.write(justfile.path)
        return UNDECIDED
    values = Values(call, justfile, call.files.resolve(options.value("-d") or posixpath.dirname(justfile.path)))
    values.override(overrides)
    if options.has("--shell", "--shell-arg"):
        values.shell = [options.value("--shell") or "sh", *(options.values("--shell-arg") or ["-c"])]
    Runner(call, values, options).run(words)
    return UNDECIDED


def _overrides_and_recipes(options: Options) -> tuple[dict[str, str], list[str]]:
    """Variables are given by `--set NAME VALUE`, and by `NAME=VALUE` before the first recipe."""
    pairs = options.values("--set")
    overrides, words = split_assignments(options.operands)
    return dict(zip(pairs[::2], pairs[1::2], strict=False)) | overrides, words


def _find(call: Call, options: Options, start: str, words: list[str]) -> Justfile:
    """The nearest justfile, unless it lacks the recipe and says to look further up."""
    if path := options.value("-f") or call.variable("JUST_JUSTFILE"):
        return Justfile(call.files, call.files.resolve(path))
    for folder in folders_upwards(start):
        if path := justfile_in(call.files, folder):
            justfile = Justfile(call.files, path)
            if not words or justfile.knows(words[0]) or not justfile.is_set("fallback"):
                return justfile
    raise Unreadable
