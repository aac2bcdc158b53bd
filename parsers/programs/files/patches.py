"""Patches: the files that a diff names, and the programs that apply one."""

from __future__ import annotations

import re

from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs import write_outputs
from parsers.programs.options import Options, gnu
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_PATCH = gnu(
    "-p|--strip= -i|--input= -o|--output= -d|--directory= -r|--reject-file= -b|--backup -z|--suffix= -B|--prefix= "
    "-F|--fuzz= -D|--ifdef= -V|--version-control= -g|--get= -C|--check|--dry-run -R|--reverse -l|--ignore-whitespace "
    "-c|--context -n|--normal -u|--unified -N|--forward -E|--remove-empty-files -Z|--set-utc -T|--set-time -t|--batch "
    "-f|--force -s|--silent|--quiet --verbose --merge=? --binary --posix --backup-if-mismatch --no-backup-if-mismatch "
    "--quoting-style= --reject-format= --read-only= -Y|--basename-prefix="
)
_NO_FILE = "/dev/null"
# A file's old and new name, each None where it does not exist.
Pair = tuple[str | None, str | None]


def diff_files(text: str, strip: int | None) -> list[Pair]:
    """Without `strip`, base names."""
    return _DiffReader(text, strip).read()


class _DiffReader:
    def __init__(self, text: str, strip: int | None) -> None:
        self._pending = text.replace("\r\n", "\n").split("\n")[::-1]
        self._strip = strip
        self._pairs: list[Pair] = []
        self._is_in_git_header = False

    def read(self) -> list[Pair]:
        while self._pending:
            line = self._pending.pop()
            following = self._pending[-1] if self._pending else ""
            if line.startswith("diff --git "):
                self._read_git_header(line.removeprefix("diff --git "))
            elif self._is_in_git_header and re.match(r"(?:rename|copy) (?:from|to) |(?:new|deleted) file mode", line):
                self._pairs[-1] = self._amended(self._pairs[-1], line)
            elif _are_name_lines(line, following):
                self._read_names(line[4:], self._pending.pop()[4:])
            elif hunk := re.match(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@", line):
                self._skip_hunk(int(hunk[1] or 1), int(hunk[2] or 1))
        return self._pairs

    def _read_git_header(self, names: str) -> None:
        if apart := re.fullmatch(r'("(?:\\.|[^"])*"|\S+) ("(?:\\.|[^"])*"|\S+)', names):
            old, new = apart.groups()
        else:  # names with blanks in them, which are then alike
            old, new = names[: len(names) // 2], names[len(names) // 2 + 1 :]
        self._pairs.append((_stripped(old, self._strip), _stripped(new, self._strip)))
        self._is_in_git_header = True

    def _amended(self, pair: Pair, line: str) -> Pair:
        old, new = pair
        if line.startswith(("new ", "copy from ")):
            return None, new
        if line.startswith("deleted "):
            return old, None
        _, direction, header = line.split(" ", 2)
        strip = self._strip - 1 if self._strip else self._strip  # these lines lack the `a/` and `b/`
        name = _stripped(header, strip)
        return (name, new) if direction == "from" else (old, name)

    def _read_names(self, old_header: str, new_header: str) -> None:
        old, new = _stripped(old_header, self._strip), _stripped(new_header, self._strip)
        if self._is_in_git_header:
            announced_old, _ = self._pairs.pop()
            if not announced_old:
                old = None  # a copy leaves its source
        self._pairs.append((old, new))
        self._is_in_git_header = False

    def _skip_hunk(self, old_lines: int, new_lines: int) -> None:
        while (old_lines > 0 or new_lines > 0) and self._pending:
            mark = self._pending[-1][:1] or " "
            if mark not in " +-\\":
                return
            if mark in " -":
                old_lines -= 1
            if mark in " +":
                new_lines -= 1
            self._pending.pop()


def _are_name_lines(line: str, following: str) -> bool:
    """Whether the lines name the files of a unified or a context diff. A hunk's range looks much the same."""
    return (line[:4], following[:4]) in (("--- ", "+++ "), ("*** ", "--- ")) and not line.endswith("****")


def _stripped(header: str, strip: int | None) -> str | None:
    quoted = re.match(r'"((?:\\.|[^"])*)"', header)
    name = decode_escapes(quoted[1]) if quoted else re.split(r"\t| +\d{4}-\d\d-\d\d ", header)[0].rstrip()
    if name == _NO_FILE:
        return None
    if strip is None:
        return name.rpartition("/")[2]
    return re.split("/+", name, maxsplit=strip)[-1] if strip else name


def read_patch(call: Call, files: Files, source: str) -> str:
    text = call.instructions(source if source == "-" else files.resolve(source))
    _note_unknown_part(files, text)
    return text


def _note_unknown_part(files: Files, text: str) -> None:
    """A hole that may hide a file's header is unresolved. One within a changed line hides none."""
    for line in text.split("\n"):
        if hole := holes.open_hole(line[:1]):
            files.locate(hole)
            return


def apply_pair(files: Files, old: str | None, new: str | None) -> None:
    """Whether the patch fits is not worked out."""
    files.world.may_fail(lambda: _change_pair(files, old, new))


def _change_pair(files: Files, old: str | None, new: str | None) -> None:
    if new:
        files.make_folder(new.rpartition("/")[0])
        files.replace(new)
    if old and old != new:
        files.remove(old)


def patch(call: Call) -> Status:
    options = _PATCH.scan_strictly(call.files, call.arguments)
    files = call.files.inside(options.value("-d") or ".")
    if options.has("-C"):
        return UNDECIDED
    write_outputs(files, options.values("-o", "-r"))
    if options.has("-o"):
        return UNDECIDED
    for old, new in _patched_files(call, files, options):
        if options.has("-b", "-B", "-Y", "-z"):
            files.write(_backup_name(options, new or old or ""))
        apply_pair(files, old, new)
    return UNDECIDED


def _patched_files(call: Call, files: Files, options: Options) -> list[Pair]:
    if options.operands:
        return [(options.operands[0], options.operands[0])]
    text = read_patch(call, files, options.value("-i") or "-")
    pairs = diff_files(text, options.number("-p"))
    if options.has("-R"):
        pairs = [(new, old) for old, new in pairs]
    if "\nrename from " in text:
        return pairs
    return [chosen for old, new in pairs for chosen in _chosen_files(files, old, new)]


def _chosen_files(files: Files, old: str | None, new: str | None) -> list[Pair]:
    """Of two names, as in `diff a.orig a`, patch takes one that exists."""
    if not (old and new):
        return [(old, new)]
    existing = [name for name in (old, new) if files.node(name).exists]
    return [(name, name) for name in existing or [new]]


def _backup_name(options: Options, path: str) -> str:
    prefix, suffix = options.value("-B") or "", options.value("-z") or ""
    if options.has("-Y"):
        folder, slash, name = path.rpartition("/")
        return f"{prefix}{folder}{slash}{options.value('-Y')}{name}{suffix}"
    return prefix + path + suffix if prefix or suffix else f"{path}.orig"


def apply_agent_patch(files: Files, text: str) -> None:
    """The `*** Begin Patch` format of Codex and Copilot."""
    _note_unknown_part(files, text)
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
    apply_agent_patch(call.files, call.arguments[0] if call.arguments else call.instructions())
    return UNDECIDED
