"""Python's functions that run other programs or more code."""

from __future__ import annotations

from parsers.inline.engine import children
from parsers.inline.engine.flow import Jump, JumpKind
from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.values import PathValue, TextReader, Unknown, Value, Writer


def _start(library: Library, given: Arguments, command: Value) -> Value:
    library.world.effects.runs_in_background |= given.name.endswith("Popen")
    output = children.start(library, command, given.keyword("cwd"), given.keyword("input"), given.keyword("env"))
    if isinstance(sink := given.keyword("stdout"), Writer):
        sink.stream.write(output, ())
    return output if given.name.endswith("output") else TextReader(output)


def _run_line(library: Library, given: Arguments) -> Value:
    line = given.get(0, "args cmd command")
    return _start(library, given, line[0] if isinstance(line, list) and line else line)


def _run_words(library: Library, given: Arguments) -> Value:
    if library.truth(given.keyword("shell")):
        return _run_line(library, given)
    command = given.get(0, "args")
    return _start(library, given, [command] if isinstance(command, str | PathValue) else command)


def _replace_process(library: Library, words: list[Value]) -> Value:
    """The program is followed by its arguments, or by a list of them. The first is only its name."""
    is_listed = len(words) > 1 and isinstance(words[1], list)
    arguments = library.items_of(words[1]) if is_listed else words[1:]
    children.start(library, [*words[:1], *arguments[1:]])
    return Unknown()


def _run_code(library: Library, given: Arguments) -> Value:
    code = library.read(given.text(0)) if given.name == "runpy.run_path" else given.text(0)
    return library.evaluate_text(code.strip() if given.name == "eval" else code, via=given.name)


def _exit(library: Library, given: Arguments) -> Value:
    raise Jump(JumpKind.EXIT if given.name == "os._exit" else JumpKind.RAISE)


FUNCTIONS: dict[str, Model] = by_name(
    {
        "os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell": _run_line,
        "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen": _run_words,
        "asyncio.create_subprocess_exec": lambda lib, given: _start(lib, given, given.positional),
        "os.execv os.execvp os.execve os.execvpe os.execl os.execlp os.posix_spawn os.posix_spawnp": (
            lambda lib, given: _replace_process(lib, given.positional)
        ),
        "os.spawnv os.spawnvp os.spawnl os.spawnlp": lambda lib, given: _replace_process(lib, given.positional[1:]),
        "exec eval runpy.run_path": _run_code,
    }
)
EXITS: dict[str, Model] = by_name({"exit quit sys.exit os._exit": _exit})
