"""Patches: the files that a diff names, and the programs that apply one."""

from __future__ import annotations

import re

from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import gnu
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_PATCH = gnu(
    "-p|--strip= -i|--input= -o|--output= -d|--directory= -r|--reject-file= -b|--backup -z|--suffix= -B|--prefix= "
    "-Y|--basename-prefix= -F|--fuzz= -D|--ifdef= -V|--version-control= -g|--get= -C|--check|--dry-run -R|--reverse"
)
_NO_FILE = "/dev/null"


def diff_files(text: str, strip: int | None) -> list[tuple[str, str]]:
    """The old and new name of each file; "" where it does not exist. Without `strip`, base names."""
    pairs: list[list[str]] = []
    lines = text.replace("\r\n", "\n").split("\n")
    index, is_git_header = 0, False
    while index < len(lines):
        line, following = lines[index], "".join(lines[index + 1 : index + 2])
        index += 1
        if line.startswith("diff --git "):
            names = re.fullmatch(r'("(?:\\.|[^"])*"|\S+) ("(?:\\.|[^"])*"|\S+)', line[11:])
            half = (len(line) - 11) // 2
            halves = names.groups() if names else (line[11 : 11 + half], line[12 + half :])
            pairs.append([_stripped(name, strip) for name in halves])
            is_git_header = True
        elif is_git_header and (extended := re.match(r"(rename|copy) (from|to) (.*)|(new|deleted) file mode", line)):
            name = _stripped(extended[3], strip and strip - 1) if extended[3] else ""
            is_new_name = extended[2] == "to" or extended[4] == "deleted"
            pairs[-1][is_new_name] = "" if extended[1] == "copy" and not is_new_name else name
        elif (line[:4], following[:4]) in (("--- ", "+++ "), ("*** ", "--- ")) and not line.endswith("****"):
            pair = [_stripped(header[4:], strip) for header in (line, following)]
            if is_git_header:
                pair[0] = pair[0] if pairs.pop()[0] else ""
            pairs.append(pair)
            index, is_git_header = index + 1, False
        elif hunk := re.match(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@", line):
            old, new = int(hunk[1] or 1), int(hunk[2] or 1)
            while (old > 0 or new > 0) and index < len(lines) and lines[index][:1] in " +-\\":
                mark = lines[index][:1] or " "
                old, new, index = old - (mark in " -"), new - (mark in " +"), index + 1
    return [(old, new) for old, new in pairs]


def _stripped(header: str, strip: int | None) -> str:
    quoted = re.match(r'"((?:\\.|[^"])*)"', header)
    name = decode_escapes(quoted[1]) if quoted else re.split(r"\t| +\d{4}-\d\d-\d\d ", header)[0].rstrip()
    if name == _NO_FILE:
        return ""
    return name.rpartition("/")[2] if strip is None else re.split("/+", name, maxsplit=strip)[-1] if strip else name


def unknown_part(text: str) -> str | None:
    """A hole that may hide a file's header. One within a changed line does not."""
    return next((hole for line in text.split("\n") if (hole := holes.open_hole(line[:1]))), None)


def apply_pair(files: Files, old: str, new: str) -> None:
    if new:
        files.make_folder(new.rpartition("/")[0])
        files.replace(new)
    if old and old != new:
        files.remove(old)


def patch(call: Call) -> Status:
    options = _PATCH.scan(call.arguments)
    files = call.files.inside(options.value("-d") or ".")
    if options.has("-C"):
        return UNDECIDED
    for path in options.values("-o", "-r"):
        if path != "-":
            files.write(path)
    if options.has("-o"):
        return UNDECIDED
    pairs = [(path, path) for path in options.operands[:1]]
    if not pairs:
        source = options.value("-i") or "-"
        text = call.input() if source == "-" else files.contents(source)
        files.locate(unknown_part(text) or "")
        pairs = diff_files(text, options.number("-p"))
        pairs = [pair[::-1] for pair in pairs] if options.has("-R") else pairs
        if "\nrename from " not in text:
            # Of two names, as in `diff a.orig a`, patch takes one that exists.
            choices = [[n for n in pair if files.node(n).exists] or pair[1:] if all(pair) else [] for pair in pairs]
            pairs = [p for pair, names in zip(pairs, choices, strict=True) for p in [(n, n) for n in names] or [pair]]
    for old, new in pairs:
        if options.has("-b", "-B", "-z"):
            prefix = options.value("-B") or ""
            files.write(prefix + (new or old) + (options.value("-z") or ("" if prefix else ".orig")))
        apply_pair(files, old, new)
    return UNDECIDED


def apply_agent_patch(files: Files, text: str) -> None:
    """The `*** Begin Patch` format of Codex and Copilot."""
    files.locate(unknown_part(text) or "")
    headers = re.findall(r"(?m)^\s*\*\*\* (Add File|Delete File|Update File|Move to):(.*)$", text)
    previous = ""
    for kind, spelled in headers:
        path = spelled.strip()
        if kind == "Delete File":
            files.remove(path)
        elif kind == "Move to":
            files.write(path)
            transfer.move(files, previous, path)
        else:
            files.write(path)
        previous = path


def apply_patch(call: Call) -> Status:
    apply_agent_patch(call.files, call.arguments[0] if call.arguments else call.input())
    return UNDECIDED
