"""GitHub's command line."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs import split_at, write_outputs
from parsers.programs.git.invocation import Git
from parsers.programs.git.operations import record_operation
from parsers.programs.options import Options, Syntax
from parsers.text import holes

_GH = Syntax(
    "-R|--repo= -D|--dir= -O|--output= -p|--pattern= -n|--name= -A|--archive= -b|--branch= -u|--upstream-remote-name= "
    "-d|--delete-branch -c|--clone|--checkout -f|--force"
)
_WRITE_NO_FILE = "api auth browse cache gist issue label pr release repo run search status workflow".split()


def gh(call: Call) -> Status:
    own_arguments, _ = split_at(call.arguments, "--")
    options = _GH.scan(own_arguments)
    command, operands = " ".join(options.operands[:2]), options.operands[2:]
    if _checks_out(command, options):
        from parsers.programs.git.switch import switch_to_pull_request

        return switch_to_pull_request(call, options.operands[-1], options.has("--force"))
    if _clones(command, options):
        addresses = [f"https://github.com/{name}" for name in operands[:1]]
        return call.run(["git", "clone", "--", *addresses, *operands[1:2]])
    if command in ("release download", "run download"):
        _download(call.files, command, options)
        return UNDECIDED
    moves_branch = command == "repo sync" or (command in ("pr merge", "pr close") and options.has("-d"))
    if moves_branch or (command in ("pr create", "pr merge") and not options.has("-R")):
        git = Git(call.child(["git", "pull" if moves_branch else "push"]), via=f"gh {command}")
        record_operation(git)
    return UNDECIDED if command.partition(" ")[0] in _WRITE_NO_FILE and not moves_branch else call.opaque()


def _checks_out(command: str, options: Options) -> bool:
    if command == "issue develop":
        return options.has("--checkout")
    return command == "pr checkout" or options.operands[:1] == ["co"]


def _clones(command: str, options: Options) -> bool:
    if command in ("repo fork", "repo create"):
        return options.has("--clone")
    return command in ("repo clone", "gist clone")


def _download(files: Files, command: str, options: Options) -> None:
    folder, names = options.value("-D") or ".", options.values("-p")
    if output := options.value("-O"):
        write_outputs(files, [output])
    elif names and command == "release download":
        files.make_folder(folder)
        for name in names:
            files.write(f"{folder}/{re.sub(r'[*?]', holes.NAME, name)}")
    else:
        files.fill(folder)
