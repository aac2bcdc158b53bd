"""The command line of just."""

from __future__ import annotations

import posixpath
import re

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.programs.tasks.just.justfile import Justfile, justfile_in
from parsers.programs.tasks.just.running import Runner
from parsers.programs.tasks.recipes import Unreadable, folders_upwards, follow
from parsers.text import holes

_JUST = Syntax(
    "-f|--justfile= -d|--working-directory= --set== --shell= --shell-arg= --color= --command-color= --chooser= "
    "--dotenv-filename= -E|--dotenv-path= --dump-format= --list-heading= --list-prefix= --tempdir= --timestamp-format= "
    "-n|--dry-run -l|--list -s|--show -h|--help -V|--version -c|--command -e|--edit -g|--global-justfile",
    stops=True,
)
_ONLY_SHOWS = "-n -l -s -h -V --summary --dump --variables --groups --changelog --completions --man --check".split()
_NOT_FOLLOWED = "--evaluate --choose -c -e -g --shell --shell-arg -E --dotenv-filename".split()


def just(call: Call) -> Status:
    options = _JUST.scan(call.arguments)
    if options.has(*_ONLY_SHOWS):
        return UNDECIDED
    if options.has(*_NOT_FOLLOWED) or not holes.is_known("".join(options.operands[:1]).partition("=")[0]):
        return call.opaque()
    if options.has("--init"):
        call.files.write("justfile")
        return UNDECIDED
    return follow(call, "just", lambda: _run(call, options))


def _run(call: Call, options: Options) -> Status:
    settings = options.values("--set")
    overrides = dict(zip(settings[::2], settings[1::2], strict=False))
    words = list(options.operands)
    while words and (override := re.fullmatch(r"(?s)([A-Za-z_][\w-]*)=(.*)", words[0])):
        overrides[override[1]] = override[2]
        words.pop(0)
    start = "."
    if words and "/" in words[0]:  # `just folder/recipe`
        start, _, name = words[0].rpartition("/")
        words[:1] = [name] if name else []
    justfile = _find(call, options, call.files.resolve(start), words)
    if options.has("--fmt"):
        call.files.write(justfile.path)
        return UNDECIDED
    folder = call.files.resolve(options.value("-d") or posixpath.dirname(justfile.path))
    runner = Runner(call, justfile, folder, overrides)
    runner.runs_dependencies = not options.has("--no-deps")
    runner.is_confirmed = options.has("--yes")
    runner.run(words)
    return UNDECIDED


def _find(call: Call, options: Options, start: str, words: list[str]) -> Justfile:
    """The nearest one, unless it lacks the recipe and says to look further up."""
    if path := options.value("-f") or call.variable("JUST_JUSTFILE"):
        return Justfile(call.files, call.files.resolve(path))
    for folder in folders_upwards(start):
        if path := justfile_in(call.files, folder):
            justfile = Justfile(call.files, path)
            names = {*justfile.recipes, *justfile.aliases, *justfile.modules}
            if not (justfile.is_set("fallback") and words and words[0].partition("::")[0] not in names):
                return justfile
    raise Unreadable
