"""Apply a table row to a call."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from parsers.effects import Formatter
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status, World
from parsers.programs.options import Options
from parsers.programs.tables.row import (
    OPERANDS,
    OperandKind,
    Row,
    built_in_programs,
    built_in_row,
    built_in_rows,
    spellings,
)
from parsers.text import holes

_MOST_WORDS_BEFORE_SUBCOMMAND = 4
_TOOLCHAINS = ("linux", "eabi", "elf", "mingw", "llvm", "avr")


def has_row(world: World, program: str) -> bool:
    is_declared = any(name.partition(" ")[0] == program for name in world.declared_programs)
    return is_declared or program in built_in_programs(world.machine.cache_folder)


def run_row(call: Call) -> Status | None:
    """None if no row covers the call."""
    program = call.name if has_row(call.world, call.name) else _namesake(call)
    if program is None:
        return None
    for name, arguments in _row_names(program, call.arguments):
        if row := _row_named(call.world, name):
            return _apply(call, row, _with_argument_files(call, arguments) if row.argument_files else arguments)
    return None


def _apply(call: Call, row: Row, arguments: list[str]) -> Status:
    if row.name not in call.world.declared_programs:
        return row.syntax.run_each_reading(call, arguments, lambda read: _RowCall(call, row, arguments, read).apply())
    options = row.syntax.scan(arguments)
    options.unknown.clear()  # the policy vouches that the options which its row leaves out do not matter
    return _RowCall(call, row, arguments, options).apply()


def _row_named(world: World, name: str) -> Row | None:
    """The policy's row beats a built-in one."""
    if fields := world.declared_programs.get(name):
        return Row(name, fields)
    cache_folder = world.machine.cache_folder
    return built_in_row(cache_folder, name) if name in built_in_rows(cache_folder) else None


def _row_names(program: str, arguments: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each name that the call's row may have, the longest first, with the arguments that are left."""
    yield " ".join([program, *arguments[:2]]), arguments[2:]
    for at, word in enumerate(arguments[:_MOST_WORDS_BEFORE_SUBCOMMAND]):
        yield f"{program} {word}", arguments[:at] + arguments[at + 1 :]
    yield program, arguments


def _namesake(call: Call) -> str | None:
    """The row for a whole family: `create-*` for `create-astro`, and `objcopy` for `arm-none-eabi-objcopy`."""
    if call.name.startswith("create-"):
        return "create-*"
    prefix, _, name = call.name.rpartition("-")
    row = _row_named(call.world, name) if any(word in prefix for word in _TOOLCHAINS) else None
    return name if row and row.cross_tool else None


def _with_argument_files(call: Call, arguments: list[str]) -> list[str]:
    words = []
    for word in arguments:
        words += call.instructions(word[1:]).splitlines() if word.startswith("@") else [word]
    return words


class _RowCall:
    def __init__(self, call: Call, row: Row, arguments: list[str], options: Options) -> None:
        self.call = call
        self.row = row
        self.arguments = arguments
        self.options = options
        self.files = call.files.named(call.name if "*" in row.name else row.name)
        if row.discards:
            self.files = self.files.discarding()

    def apply(self) -> Status:
        self._write_outputs()
        if self._is_writing():
            self._write_operands()
            self._write_fixed_files()
        return self.call.opaque(self.files.via) if self.row.opaque else UNDECIDED

    def _values(self, options: list[str]) -> list[str]:
        return self.options.values(*spellings(options))

    def _is_given(self, options: list[str]) -> bool:
        """Whether one of the options is on. `--write=false` is off."""
        return any(self.options.has(name) and self.options.value(name) != "false" for name in spellings(options))

    def _write_outputs(self) -> None:
        for path in self._output_files():
            if path != "-":
                self.files.write(path)
        for value in self._values(self.row.keyed_output):
            self.files.write_if_named(value.partition("=")[2])
        for value in self._values(self.row.typed_output):
            _write_typed_output(self.files, value)
        for folder in self._values(self.row.output_folder):
            self.files.fill(folder)

    def _output_files(self) -> list[str]:
        if self._is_given(self.row.output_unless):
            return []
        paths = self._values(self.row.output)
        if not paths and self.row.output_variable and (path := self.call.variable(self.row.output_variable)):
            return [path]
        return paths

    def _is_writing(self) -> bool:
        row = self.row
        if self._is_given(row.unless) or any(map(self._has_value, row.unless_value)):
            return False
        if not row.when:
            return True
        if self._is_given(row.when) and not self._is_turned_off():
            return True
        return self._is_switched_on(row.when_set)

    def _is_switched_on(self, switch: str) -> bool:
        """Whether the tool's configuration turns the switch on."""
        if not switch:
            return False
        from parsers.programs.tables.settings import SWITCHES

        return SWITCHES[switch](self.call, self.options)

    def _is_turned_off(self) -> bool:
        """`--fix --no-fix`"""
        undoing = spellings(self.row.turned_off_by)
        return self.options.last_of(*spellings(self.row.when), *undoing) in undoing

    def _has_value(self, assignment: str) -> bool:
        option, _, value = assignment.partition("=")
        return self.options.value(option) == value

    def _write_fixed_files(self) -> None:
        for path in self.row.files:
            if path.endswith("/"):
                self.files.fill(path)
            else:
                self.files.write(path)

    def _write_operands(self) -> None:
        paths = [self.arguments[at] for at in self._written_positions()] or self._implied_paths()
        paths = [self._final_name(path) for path in paths if not self._is_elsewhere(path)]
        if self.row.operands is not OperandKind.FILE:
            for path in paths:
                _write_operand(self.files, self.row.operands, path)
        elif self.row.kinds:
            self._rewrite(self.files.as_formatter(self._formatter()), paths)
        else:
            self._rewrite(self.files, paths)

    def _written_positions(self) -> list[int]:
        """The positions of the written operands among the arguments."""
        row, positions = self.row, self.options.positions
        if len(positions) == 1 and row.writes == "last":
            return []  # a lone operand is the input
        if len(positions) == 1 and row.writes == "rest" and holes.open_hole(self.options.operands[0]):
            return positions  # one unknown word may stand for several
        chosen = positions[OPERANDS[row.writes]]
        if not (row.kinds or row.default or row.needs_suffix):
            return chosen
        return [at for at in chosen if not self._may_be_other_word(at) or self._may_be_file(self.arguments[at])]

    def _may_be_other_word(self, position: int) -> bool:
        """Whether the operand may be a subcommand, or the value of an option that the row does not list."""
        return position in self.options.doubtful or self.arguments[position] in self.row.subcommands

    def _may_be_file(self, word: str) -> bool:
        if re.search(r"[/*{]|\.[a-zA-Z]\w*$|^-$", word) or not holes.is_known(word):
            return True
        return not self.row.needs_suffix and self.files.node(word).exists is not False

    def _implied_paths(self) -> list[str]:
        first = self.options.operands[:1]
        if self.row.in_place:
            return first
        if self.row.derived:
            return [_with_suffix(path, self.row.derived) for path in first]
        return self.row.default

    def _is_elsewhere(self, path: str) -> bool:
        return path == "-" or (self.row.remote and ":" in path.partition("/")[0])

    def _final_name(self, path: str) -> str:
        for option in spellings(self.row.suffix_from):
            if suffix := self.options.value(option):
                return _with_suffix(path, f".{suffix}")
        return path

    def _formatter(self) -> Formatter:
        """The command without its paths, the same for each reading of its options."""
        plain = self.row.syntax.scan(self.arguments) if self.options.unknown else self.options
        positions = _RowCall(self.call, self.row, self.arguments, plain)._written_positions()
        positions = [at for at in positions if at not in plain.doubtful or self._may_be_formatted(self.arguments[at])]
        subcommand = self.row.name.split()[1:]
        others = [word for at, word in enumerate(self.arguments) if at not in positions or word.startswith("!")]
        return Formatter(self.call.cwd, [self.call.path, *subcommand, *others])

    def _may_be_formatted(self, path: str) -> bool:
        return "*" in self.row.kinds or path.endswith((*self.row.kinds, "...")) or self.files.is_folder(path)

    def _rewrite(self, files: Files, paths: list[str]) -> None:
        if not self.row.kinds and not any(map(files.is_folder, paths)):
            for path in paths:
                files.write(path)
            return
        from parsers.programs.tables.rewriter import Rewriter

        backup = "" if self._is_given(self.row.backup_unless) else self.row.backup
        rewriter = Rewriter(self.call, files, self.row, self.options, backup)
        rewriter.apply(paths, excludes_named=self.row.filters_named or self._is_switched_on(self.row.excludes_named))


def _with_suffix(path: str, suffix: str) -> str:
    return posixpath.splitext(path.rstrip("/"))[0] + suffix


def _write_typed_output(files: Files, value: str) -> None:
    kind, _, path = value.partition(":")
    if not path or kind.startswith("term"):
        return
    if posixpath.splitext(path)[1]:
        files.write(path)
    else:
        files.fill(path)


def _write_operand(files: Files, kind: OperandKind, path: str) -> None:
    if kind is OperandKind.METADATA:
        files.change_metadata(path, recursive=True)
    elif kind is OperandKind.FOLDER or (kind is OperandKind.FILE_OR_FOLDER and files.is_folder(path)):
        files.fill(path)
    elif kind is OperandKind.DESTINATION and files.is_folder(path):
        files.write(posixpath.join(path, holes.NAME))
    elif kind is OperandKind.TYPED_FILE:
        _write_typed_file(files, path)
    elif kind is not OperandKind.EXISTING_FILE or files.node(path).exists is not False:
        files.write(path)


def _write_typed_file(files: Files, operand: str) -> None:
    path = re.sub(r"^\w+:", "", operand)
    if path != "-":
        files.write_if_named(path)
