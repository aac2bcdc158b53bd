"""Line editors, driven by commands on standard input or in their arguments."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax
from parsers.text import holes

_ED = Syntax("-p|--prompt=")
_VIM = Syntax("-c= --cmd= -S= -u= -U= -i= -T= -w= -W= -t= --startuptime=")
_ADDRESS = r"(?>(?:[\s\d$.,;%+:-]|/(?:\\.|[^/\\])*/|\?[^?]*\?|'[a-z<>])*)"
_GLOBAL = r"[gvGV](\W)(?:\\.|(?!\1).)*\1"


def ed(call: Call) -> Status:
    files = _ED.scan(call.arguments).operands
    _run_commands(call, call.input().split("\n"), [file for file in files if file != "-"][:1])
    return UNDECIDED


def vim(call: Call) -> Status:
    options = _VIM.scan(call.arguments)
    commands = options.values("-c", "--cmd") + [word[1:] for word in options.operands if word.startswith("+")]
    commands += [line for script in options.values("-S") for line in call.input(script).split("\n")]
    commands = [part for command in commands for part in (command, *command.split("|")[1:])]
    if not any(re.fullmatch(r":?(?:w?qa?|xa?)!?", command.strip()) for command in commands):
        commands += call.input().split("\n")
    for log in options.values("-w", "-W", "--startuptime"):
        call.files.write(log)
    _run_commands(call, commands, [word for word in options.operands if not word.startswith("+") and word != "-"])
    return UNDECIDED


def _run_commands(call: Call, lines: list[str], open_files: list[str]) -> None:
    is_text = False
    for line in lines:
        if is_text:
            is_text = line != "."
            continue
        command = re.sub(rf"^{_ADDRESS}(?:{_GLOBAL}{_ADDRESS})?(?:(?:silent!?|argdo|bufdo)\s+)*", "", line).strip()
        saving = re.fullmatch(
            r"(?:w|W|wq|wa|wqa|wall|write|x|xa|xit|up|update|sav|saveas)!?(?:\s*>>)?(?:\s+(.*))?",
            command.partition("|")[0].strip(),
        )
        target = (saving[1] or "") if saving else ""
        if shell := re.match(r"(?:[rewW]\s+)?!(.+)", command):
            call.run_shell(shell[1])
        elif saving or holes.open_hole(command[:1]):
            for path in [target] if target else open_files:
                call.files.write(path)
            open_files = open_files or [target]
        elif opened := re.fullmatch(r"(?:e|E|f|edit|file)!?\s+(.+)", command):
            open_files = [opened[1]]
        is_text = command in ("a", "i", "c", "append", "insert", "change")
