"""GitHub's command line."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.text import holes

_GH = Syntax(
    "-R|--repo= -D|--dir= -O|--output= -p|--pattern= -n|--name= -A|--archive= -b|--branch= -u|--upstream-remote-name= "
    "-d|--delete-branch -c|--clone|--checkout"
)
_WRITE_NO_FILE = "api auth browse cache gist issue label pr release repo run search status workflow".split()


def gh(call: Call) -> Status:
    at = call.arguments.index("--") if "--" in call.arguments else len(call.arguments)
    options, files = _GH.scan(call.arguments[:at]), call.files
    command, operands = " ".join(options.operands[:2]), options.operands[2:]
    if command == "pr checkout" or options.operands[:1] == ["co"] or (command == "issue develop" and options.has("-c")):
        from parsers.programs.git.switching import switch_to_pull_request

        return switch_to_pull_request(call, "".join(options.operands[-1:]))
    if command in ("repo clone", "gist clone") or (command in ("repo fork", "repo create") and options.has("-c")):
        return call.run(
            ["git", "clone", "--", *(f"https://github.com/{name}" for name in operands[:1]), *operands[1:2]]
        )
    if command in ("release download", "run download"):
        _download(files, command, options)
        return UNDECIDED
    is_plain = command.partition(" ")[0] in _WRITE_NO_FILE
    moves_branch = command == "repo sync" or (command in ("pr merge", "pr close") and options.has("-d"))
    return UNDECIDED if is_plain and not moves_branch else call.opaque()


def _download(files: Files, command: str, options: Options) -> None:
    folder, names = options.value("-D") or ".", options.values("-p")
    if output := options.value("-O"):
        if output != "-":
            files.write(output)
    elif names and command == "release download":
        files.make_folder(folder)
        for name in names:
            files.write(f"{folder}/{re.sub(r'[*?]', holes.NAME, name)}")
    else:
        files.fill(folder)
