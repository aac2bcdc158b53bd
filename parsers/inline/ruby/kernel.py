"""Ruby's functions that start programs, load code, steer the process or only compute."""

from __future__ import annotations

import posixpath
import re
import shlex

from parsers.inline.common import changes, modules, regexes, strings
from parsers.inline.engine import children
from parsers.inline.engine.flow import ANY_ERROR, Jump, JumpKind
from parsers.inline.engine.library import Library, by_name
from parsers.inline.engine.process import STANDARD_INPUT
from parsers.inline.engine.values import Instance, Moment, Resource, Unknown, Unordered, Value, either, is_known_text
from parsers.inline.ruby import files, objects
from parsers.inline.ruby.messages import SELF, FunctionModel, Message
from parsers.inline.ruby.scalars import lines_in
from parsers.model.transfer import edit_in_place
from parsers.text import holes

# What these libraries write is modelled, or they write nothing.
_STANDARD_LIBRARIES = set(
    "English base64 benchmark bigdecimal cgi csv date digest erb etc fileutils find io json logger open3 optparse "
    "ostruct pathname pp pstore psych rbconfig securerandom set shellwords stringio strscan tempfile time timeout "
    "tmpdir uri yaml zlib".split()
)
_LOADED_ON_REQUEST = _STANDARD_LIBRARIES - {"io", "time"}
_REQUIRED = "<required {}>"
_REDIRECTIONS = ("out", "err", 1, 2)


def _start(library: Library, given: Message) -> str:
    """`[environment,] command..., options`."""
    words, environment = list(given.positional), None
    if given.name == "IO.popen":
        words = list(words[0]) if words and isinstance(words[0], list) else words[:1]
    if words and isinstance(words[0], dict):
        environment = words.pop(0)
    for key, target in given.keywords.items():
        if key in _REDIRECTIONS or not (isinstance(key, str) and holes.is_known(key)):
            _redirect(library, target)
    if words and isinstance(words[0], list):  # the program, and the name to give it
        command: Value = [*words[0][:1], *words[1:]]
    else:
        command = words[0] if len(words) == 1 else words
    return children.start(library, command, given.keyword("chdir"), given.keyword("stdin_data"), environment)


def _redirect(library: Library, target: Value) -> None:
    path = target[0] if isinstance(target, list) and target else target
    if not isinstance(path, Resource | int) and path not in ("out", "err", "close", "child"):
        changes.write(library, library.text_of(path))


def _run(library: Library, given: Message) -> Value:
    _start(library, given)
    return library.interpreter.escape([given.block])


def _capture(library: Library, given: Message) -> Value:
    return [_start(library, given), Unknown(), Unknown()]


def _pipeline(library: Library, given: Message) -> Value:
    for command in given.positional:
        children.start(library, command)
    return library.interpreter.escape([given.block])


def _open(library: Library, given: Message) -> Value:
    if not given.text(0).startswith("|"):
        return files.open_file(library, given)
    children.start(library, given.text(0)[1:])
    return given.escape()


def require(library: Library, given: Message) -> Value:
    name = given.text(0)
    library.interpreter.globals.names[_REQUIRED.format(name)] = True
    is_relative = given.name == "Kernel.require_relative"
    if not is_relative and name.partition("/")[0] in _STANDARD_LIBRARIES:
        return True
    library.world.opaque(f"ruby: require {name}", disturbs=False)
    library.may_fail_here()
    if is_relative or given.name == "Kernel.load" or name.startswith(("/", "./", "../")):
        stem = posixpath.join(library.text_of(_script_folder(library, given)) if is_relative else "", name)
        modules.load(library, [f"{stem}.rb", stem], {SELF: library.global_name(SELF)})
    return Unknown()


def may_be_unloaded(library: Library, module: str) -> bool:
    """Whether it comes from a library that the code has not required."""
    name = module.lower()
    return name in _LOADED_ON_REQUEST and _REQUIRED.format(name) not in library.interpreter.globals.names


def _script_folder(library: Library, given: Message) -> Value:
    script = library.interpreter.scope.module or library.script
    return posixpath.dirname(script) if script else "."


def _raise(library: Library, given: Message) -> Value:
    if given.name.endswith("!"):
        raise Jump(JumpKind.EXIT)
    first = given.get(0)
    is_own_error = isinstance(first, Instance) and not first.is_class
    raise Jump(JumpKind.RAISE, error=first if is_own_error else ANY_ERROR)


def _loop(library: Library, given: Message) -> Value:
    """`StopIteration` ends it."""

    def rounds() -> None:
        given.run_block()
        library.interpreter.repeat(given.run_block)

    library.interpreter.outliving_jumps(rounds, only=JumpKind.RAISE)
    return Unknown()


class _Thrown:
    """`throw` is taken for an error that holds its value."""

    def __init__(self, tag: Value, value: Value) -> None:
        self._tag = tag
        self.value = value

    def may_have_tag(self, tag: Value) -> bool:
        return not (is_known_text(tag) and is_known_text(self._tag)) or tag == self._tag


def _catch(library: Library, given: Message) -> Value:
    interpreter, results = library.interpreter, list[Value]()

    def keep_thrown() -> None:
        for error in interpreter.handled_errors:
            if isinstance(error, _Thrown) and error.may_have_tag(given.get(0)):
                results.append(error.value)

    interpreter.attempt(lambda: results.append(given.run_block(Unknown())), [keep_thrown])
    return either(results)


def _throw(library: Library, given: Message) -> Value:
    raise Jump(JumpKind.RAISE, error=_Thrown(given.get(0), given.get(1)))


def _in_parallel(library: Library, given: Message) -> Value:
    library.interpreter.call_later(given.block, [given.positional])
    return Unknown()


def _fork(library: Library, given: Message) -> Value:
    """The child has a working folder of its own."""
    files_before = library.files
    _in_parallel(library, given)
    library.files = files_before
    return Unknown()


def _arguments(library: Library) -> list[str]:
    return [library.text_of(path) for path in library.items_of(library.global_name("ARGV"))]


def all_input(library: Library) -> str:
    """`ARGF`: the files that the arguments name, or else standard input."""
    return "".join(map(library.read, _arguments(library) or [STANDARD_INPUT]))


def _edit_in_place(library: Library, given: Message) -> None:
    if given.get(0) is not None:
        for path in _arguments(library):
            edit_in_place(library.files, path, given.text(0))


def _set_variable(library: Library, given: Message) -> Value:
    library.set_variable(given.get(0), given.get(1))
    return given.get(1)


def _delete_variable(library: Library, given: Message) -> Value:
    value = library.variable(given.get(0), given.escape() if given.block else None)
    library.set_variable(given.get(0), None)
    return value


def _as_array(library: Library, given: Message) -> Value:
    return [] if given.get(0) is None else objects.as_list(library, given.get(0))


def _parse_options(library: Library, given: Message) -> Value:
    """It takes the options out of `ARGV`, and may call each of its blocks."""
    library.forget_size(library.global_name("ARGV"))
    return given.to_block(Unknown())


FUNCTIONS: dict[str, FunctionModel] = by_name(
    {
        "Kernel.system Kernel.exec Kernel.spawn Kernel.sh Process.spawn Process.exec IO.popen PTY.spawn Open3.popen2 "
        "Open3.popen2e Open3.popen3": _run,
        "Open3.capture2 Open3.capture2e Open3.capture3": _capture,
        "Open3.pipeline Open3.pipeline_r Open3.pipeline_w Open3.pipeline_rw Open3.pipeline_start": _pipeline,
        "Kernel.open": _open,
        "Kernel.require Kernel.require_relative Kernel.load": require,
        "Kernel.raise Kernel.fail Kernel.exit Kernel.exit! Kernel.abort Process.exit": _raise,
        "Kernel.at_exit": lambda lib, given: lib.interpreter.call_at_exit(given.block, [[]]),
        "Kernel.loop": _loop,
        "Kernel.catch": _catch,
        "Kernel.throw": _throw,
        "Kernel.lambda Kernel.proc Proc.new": lambda lib, given: given.block,
        "Thread.new Thread.start": _in_parallel,
        "Kernel.fork Process.fork": _fork,
        "Timeout.timeout Benchmark.realtime Benchmark.measure": lambda lib, given: given.run_block(),
        "Kernel.puts Kernel.print Kernel.printf Kernel.warn Kernel.sleep Kernel.private": lambda lib, given: None,
        "Kernel.p Kernel.pp Kernel.String": lambda lib, given: given.get(0),
        "Kernel.format Kernel.sprintf": lambda lib, given: strings.interpolated(
            lib, given.text(0), given.positional[1:]
        ),
        "Kernel.Array": _as_array,
        "Kernel.__dir__": _script_folder,
        "Kernel.__FILE__": lambda lib, given: lib.interpreter.scope.module or lib.global_name("$0"),
        "Kernel.gets ARGF.gets": lambda lib, given: either(lib.lines(all_input(lib), keeps_ends=True)),
        "Kernel.readlines ARGF.readlines ARGF.each_line ARGF.each": lambda lib, given: lines_in(
            lib, all_input(lib), given
        ),
        "ARGF.read": lambda lib, given: all_input(lib),
        "ARGF.filename ARGF.path": lambda lib, given: either(_arguments(lib)),
        "ARGF.inplace_mode=": _edit_in_place,
        "ENV.[] ENV.fetch": lambda lib, given: lib.variable(
            given.get(0), given.escape() if given.block else given.get(1)
        ),
        "ENV.[]= ENV.store": _set_variable,
        "ENV.delete": _delete_variable,
        "ENV.update ENV.merge! ENV.replace": lambda lib, given: lib.set_variables(given.keywords),
        "Struct.new Data.define": objects.make_struct,
        "OpenStruct.new": objects.make_open_struct,
        "OptionParser.new": _parse_options,
        "Kernel.rand Process.pid Random.rand": lambda lib, given: holes.DIGITS,
        "SecureRandom.hex SecureRandom.uuid SecureRandom.alphanumeric": lambda lib, given: lib.world.fresh_name(),
        "Time.now Time.new Date.today DateTime.now": lambda lib, given: Moment(),
        "JSON.parse": lambda lib, given: strings.from_json(given.text(0)),
        "Regexp.new": lambda lib, given: regexes.in_perl_dialect(given.text(0), re.MULTILINE),
        "Regexp.escape": lambda lib, given: re.escape(given.text(0)),
        "Shellwords.escape": lambda lib, given: shlex.quote(given.text(0)),
        "StringIO.new": lambda lib, given: Resource(),
        "Set.new": lambda lib, given: Unordered(lib.items_of(given.get(0, default=[]))),
    }
)
