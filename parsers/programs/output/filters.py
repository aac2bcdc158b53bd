"""Programs that pass lines on. A line that holds an unknown piece stays unknown."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from parsers.model.call import Call
from parsers.model.streams import Stream, as_optional_lines, lines_of
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs.options import Options, gnu
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_PLAIN = gnu("")
_HEAD = gnu("-n|--lines= -c|--bytes= -q|--quiet")
_CUT = gnu("-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes=")
_SORT = gnu(
    "-o|--output= -k|--key= -t|--field-separator= -S|--buffer-size= -T|--temporary-directory= -u|--unique "
    "-r|--reverse -z|--zero-terminated --parallel= --batch-size= --files0-from= --compress-program= --sort="
)
_UNIQ = gnu("-f|--skip-fields= -s|--skip-chars= -w|--check-chars= -z|--zero-terminated")
_PASTE = gnu("-d|--delimiters= -s|--serial")
_SHUF = gnu("-o|--output= -n|--head-count= -i|--input-range= -e|--echo --random-source=")
_TEE = gnu("-a|--append --output-error=?")


def joined_input(call: Call, paths: Sequence[str]) -> str:
    return "".join(call.input(path) for path in paths or ["-"])


def is_cut_exactly(line: str, delimiter: str) -> bool:
    """Whether no unknown piece of the line can hold the delimiter."""
    return holes.is_definite(line if delimiter in "-.0123456789" else line.replace(holes.DIGITS, ""))


def map_lines(text: str, change: Callable[[str], list[str] | None], delimiter: str | None = None) -> list[str] | None:
    """Apply a change to each line, keeping the mark of those that may be absent.

    A change that only cuts at a `delimiter`, or anywhere if that is "", leaves a partly known name a name.
    """
    results = []
    for line in lines_of(text):
        mark, plain = (holes.MAYBE, line[1:]) if line.startswith(holes.MAYBE) else ("", line)
        if is_cut_exactly(plain, delimiter or ""):
            changed = change(plain)
        else:
            changed = [holes.NAME] if delimiter is not None and holes.is_name(plain) else None
        if changed is None:
            return None
        results += [mark + result for result in changed]
    return results


def _only(options: Options, *names: str) -> bool:
    return all(name in names for name, _ in options.found)


def cat(call: Call) -> Status:
    options = _PLAIN.scan(call.arguments)
    call.print(lambda: joined_input(call, options.operands) if _only(options, "-u") else None)
    return LIKELY if all(path == "-" or call.files.node(path).exists for path in options.operands[:20]) else UNDECIDED


def tac(call: Call) -> None:
    options = _PLAIN.scan(call.arguments)
    call.print_lines(lambda: None if options.found else lines_of(joined_input(call, options.operands))[::-1])


def head_or_tail(call: Call) -> Status:
    def output() -> list[str] | None:
        options = _HEAD.scan(
            [f"-n{a[1:]}" if i == 0 and re.fullmatch(r"-\d+", a) else a for i, a in enumerate(call.arguments)]
        )
        count = re.fullmatch(r"([-+]?)([0-9]{1,9})", options.value("-n") or "10")
        if not count or not _only(options, "-n") or len(options.operands) > 1:
            return None
        lines, number = lines_of(joined_input(call, options.operands)), int(count[2])
        if any(holes.open_hole(line) or holes.DEEP in line for line in lines):
            return [holes.MAYBE + line.removeprefix(holes.MAYBE) for line in lines]
        if call.name == "head":
            return lines[: max(len(lines) - number, 0)] if count[1] == "-" else lines[:number]
        return lines[max(number - 1, 0) :] if count[1] == "+" else lines[max(len(lines) - number, 0) :]

    size = re.fullmatch(r"-c ?([0-9]{1,9})(?: ([^-].*))?", " ".join(call.arguments))
    if size and call.name == "head" and len(call.arguments) < 4:
        call.print(lambda: _first_bytes(call.input(size[2] or "-"), int(size[1])))
    else:
        call.print_lines(output)
    return UNDECIDED if any(not a.startswith("-") and not a.isdigit() for a in call.arguments) else LIKELY


def _first_bytes(text: str, count: int) -> str | None:
    start = text[:count]
    if start.isascii() or (not holes.is_known(start) and all(map(holes.is_fresh, start))):
        return start
    return holes.NAME if holes.is_name(text.rstrip("\n")) else None


def rev(call: Call) -> None:
    call.print_lines(lambda: map_lines(joined_input(call, call.arguments), lambda line: [line[::-1]], ""))


def comm(call: Call) -> None:
    def output() -> list[str] | None:
        options = _PLAIN.scan(call.arguments)
        texts, shown = list(map(call.input, options.operands)), [not options.has(f"-{n}") for n in "123"]
        if len(texts) != 2 or sum(shown) != 1 or len(options.found) != 2:
            return None
        mine, others = map(lines_of, texts[:: -1 if shown[1] else 1])
        if not holes.is_known("".join(texts)):
            return lines_of(as_optional_lines("\n".join(mine)))
        # Of input that is not sorted, it may print any line.
        is_sorted = mine == sorted(mine) and others == sorted(others)
        return [holes.MAYBE * (not is_sorted) + n for n in mine if not is_sorted or (n in set(others)) == shown[2]]

    call.print_lines(output)


def paste(call: Call) -> None:
    def output() -> str | None:
        options = _PASTE.scan(call.arguments)
        delimiter, text = decode_escapes(options.value("-d") or "\t"), joined_input(call, options.operands)
        is_one_line = options.has("-s") and len(delimiter) == 1 and len(options.operands) < 2
        return delimiter.join(lines_of(text)) + "\n" if is_one_line else None

    call.print(output)


def shuf(call: Call) -> None:
    options = _SHUF.scan(call.arguments)

    def output() -> str:
        if options.has("-i"):
            return holes.DIGITS + "\n"
        return as_optional_lines(
            "\n".join([*options.operands, ""]) if options.has("-e") else joined_input(call, options.operands)
        )

    call.files.write_if_named(options.value("-o"))
    call.print(output)


def cut(call: Call) -> None:
    def output() -> list[str] | None:
        options = _CUT.scan(call.arguments)
        ranges = [
            re.fullmatch(r"(\d{0,9})(-?)(\d{0,9})", r) for r in (options.value("-f", "-c", "-b") or "?").split(",")
        ]
        if not all(ranges) or not _only(options, "-d", "-f", "-c", "-b"):
            return None
        spans = [(int(r[1] or 1), int((r[3] or 10**9) if r[2] else r[1] or 0)) for r in ranges if r]
        delimiter = (options.value("-d") or "\t") if options.has("-f") else ""

        def select(line: str) -> list[str]:
            if delimiter not in line:
                return [line]
            items = enumerate(line.split(delimiter) if delimiter else line, start=1)
            return [delimiter.join(item for n, item in items if any(low <= n <= high for low, high in spans))]

        return map_lines(joined_input(call, options.operands), select, delimiter)

    call.print_lines(output)


def tr(call: Call) -> None:
    def characters(text: str) -> str:
        named = (
            decode_escapes(text).replace("[:upper:]", "A-Z").replace("[:lower:]", "a-z").replace("[:space:]", " \t\n\r")
        )
        return re.sub(r"(.)-(.)", lambda m: "".join(map(chr, range(ord(m[1]), min(ord(m[2]), 255) + 1))), named)

    def output() -> str | None:
        options = _PLAIN.scan(call.arguments)
        sets = [characters(operand) for operand in options.operands]
        if not _only(options, "-d") or len(sets) != 2 - options.has("-d") or not all(sets) or "[:" in "".join(sets):
            return None
        if not holes.is_known("".join(sets)) or ("/" in "".join(sets[1:]) and not holes.is_known(call.input())):
            return None
        if options.has("-d"):
            return call.input().translate(dict.fromkeys(map(ord, sets[0])))
        return call.input().translate(str.maketrans(sets[0], sets[1].ljust(len(sets[0]), sets[1][-1])[: len(sets[0])]))

    call.print(output)


def wc(call: Call) -> Status:
    is_one_number = len(call.arguments) == 1 and re.fullmatch("-[lcwm]", call.arguments[0])
    is_one_file = len(call.arguments) == 2 and re.fullmatch("-[lcwm] [^-].*", " ".join(call.arguments))
    call.print(lambda: " ".join([holes.DIGITS, *call.arguments[1:]]) + "\n" if is_one_number or is_one_file else None)
    return LIKELY if is_one_number else UNDECIDED


def sort(call: Call) -> None:
    options = _SORT.scan(call.arguments)
    ending = "\0" if options.has("-z") else "\n"

    def output() -> list[str] | None:
        lines = sorted(lines_of(joined_input(call, options.operands), ending), reverse=options.has("-r"))
        lines = list(dict.fromkeys(lines)) if options.has("-u") else lines
        is_ordered = _only(options, "-u", "-r", "-z") or len(lines) < 2
        return lines if is_ordered else [holes.MAYBE + line.removeprefix(holes.MAYBE) for line in lines]

    for path in options.values("-o"):
        call.files.write(path)
    call.print_lines(lambda: [] if options.has("-o") else output(), ending)


def uniq(call: Call) -> None:
    options = _UNIQ.scan(call.arguments)

    def output() -> list[str] | None:
        lines = lines_of(joined_input(call, options.operands[:1]))
        return None if options.found else [line for i, line in enumerate(lines) if i == 0 or line != lines[i - 1]]

    if options.operands[1:] and options.operands[1] != "-":
        call.files.write(options.operands[1])
    else:
        call.print_lines(output)


def tee(call: Call) -> None:
    options = _TEE.scan(call.arguments)
    for path in options.operands:
        call.files.write(path, appends=options.has("-a"), content=Stream(call.input))
    call.print(call.input if call.name == "tee" or not options.operands else "")
