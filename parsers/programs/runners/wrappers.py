"""Programs that run the command in their arguments."""

from __future__ import annotations

import re
from functools import partial

from parsers.model.call import Call
from parsers.model.world import OK, UNDECIDED, Status
from parsers.programs import write_outputs
from parsers.programs.options import DIGIT_OPTIONS, Options, Syntax
from parsers.text import holes


class _Wrapper:
    """A program that runs its operands. `skipped` of them stand before the command, such as a time limit."""

    def __init__(
        self, options: str = "", skipped: int = 0, log_option: str | None = None, clusters: bool = True
    ) -> None:
        self.syntax = Syntax(options, stops=True, clusters=clusters)
        self.skipped = skipped
        self.log_option = log_option


class _SubcommandWrapper(_Wrapper):
    """A program that runs a command only after one of these subcommands."""

    def __init__(self, subcommands: str, options: str = "", skipped: int = 0) -> None:
        super().__init__(options, skipped)
        self.subcommands = subcommands.split()


class _LineRunner:
    """A program that is given lines of shell. The options `with_line` take one, and those `with_file` an output."""

    def __init__(self, options: str, with_line: str = "", with_file: str = "") -> None:
        self.with_line = with_line.split()
        self.with_file = with_file.split()
        self.syntax = Syntax(" ".join([options, *(f"{name}=" for name in self.with_line + self.with_file)]))


_WRAPPERS = {
    "sudo": _Wrapper(
        "-u|--user= -g|--group= -h|--host= -p|--prompt= -C= -D|--chdir= -T= -U= -r= -t= -e|--edit -E "
        "--preserve-env=? -H -n|--non-interactive -S -A -k -v"
    ),
    "doas": _Wrapper("-u= -C= -n"),
    "timeout": _Wrapper("-k|--kill-after= -s|--signal= --foreground --preserve-status -v|--verbose", skipped=1),
    "nice": _Wrapper("-n|--adjustment=" + DIGIT_OPTIONS),
    "stdbuf": _Wrapper("-i|--input= -o|--output= -e|--error="),
    "setsid": _Wrapper("-f|--fork -w|--wait -c|--ctty"),
    "ionice": _Wrapper("-c|--class= -n|--classdata= -t"),
    "chrt": _Wrapper("-b -f -i -o -r", skipped=1),
    "taskset": _Wrapper("-c|--cpu-list -a", skipped=1),
    "caffeinate": _Wrapper("-t= -w= -d -i -m -s -u"),
    "time": _Wrapper("-f|--format= -o|--output= -p -v|--verbose -l -a|--append", log_option="-o"),
    "strace": _Wrapper("-o|--output= -e= -p= -s= -u= -E= -P= -a= -I= -f -c -q -t -T -y", log_option="-o"),
    "arch": _Wrapper("-arch= -arm64 -x86_64", clusters=False),
    "xcrun": _Wrapper("-sdk= -toolchain= -f|-find=", clusters=False),
    "sandbox-exec": _Wrapper("-f= -n= -p= -D="),
    "taskpolicy": _Wrapper("-c= -d= -g= -l= -t= -S= -b"),
    "xvfb-run": _Wrapper("-s|--server-args= -n|--server-num= -f|--auth-file= -e|--error-file= -w= -a", log_option="-e"),
}
_SUBCOMMAND_WRAPPERS = {
    "doppler": _SubcommandWrapper("run", "-p|--project= -c|--config= -t|--token= --command= --scope="),
    "fnm": _SubcommandWrapper("exec", "--using="),
    "direnv": _SubcommandWrapper("exec", skipped=1),
    "asdf": _SubcommandWrapper("exec"),
    "pyenv": _SubcommandWrapper("exec"),
    "rbenv": _SubcommandWrapper("exec"),
    "conda": _SubcommandWrapper("run", "-n|--name= -p|--prefix= --cwd= --no-capture-output"),
    "micromamba": _SubcommandWrapper("run", "-n|--name= -p|--prefix= --cwd= --no-capture-output"),
    "pixi": _SubcommandWrapper("run exec", "-e|--environment= --manifest-path="),
    "pipx": _SubcommandWrapper("run", "--spec= --python="),
    "dotenv": _SubcommandWrapper("run", "-f|--file= -e="),
    "dotenv-cli": _SubcommandWrapper("", "-e= -c= -v="),
    "op": _SubcommandWrapper("run", "--env-file="),
    "volta": _SubcommandWrapper("run", "--node= --npm= --yarn="),
}
_LINE_RUNNERS = {
    "hyperfine": _LineRunner(
        "-w|--warmup= -r|--runs= -m= -M= -n= -S|--shell=",
        with_line="--prepare --setup --cleanup",
        with_file="--export-json --export-csv --export-markdown",
    ),
    "nix-shell": _LineRunner("-I= -A=", with_line="--run --command"),
    "tmux": _LineRunner("-s= -t= -n= -c= -x= -y= -e= -L= -S= -f= -F= -l= -d -p -a -b -h -v"),
}
_TMUX_STARTS = {"new", "new-session", "new-window", "neww", "split-window", "splitw", "run-shell"}
_COVERAGE = Syntax(
    "-o= -d|--directory= --source= --include= --omit= --rcfile= --data-file= --context= -m|--module", stops=True
)
_ENV = Syntax(
    "-u|--unset= -C|--chdir= -S|--split-string= -P= -a|--argv0= -i|--ignore-environment -0|--null -v|--debug "
    "--default-signal=? --ignore-signal=? --block-signal=?",
    abbreviates=True,
    stops=True,
)
_LOCKF = Syntax("-t= -k -n -s", stops=True)
_FLOCK = Syntax(
    "-w|--timeout|--wait= -E|--conflict-exit-code= -c|--command= -s|--shared -x|-e|--exclusive -u -n|--nonblock -o "
    "-F|--no-fork --verbose",
    abbreviates=True,
    stops=True,
)
_WATCH = Syntax("-n|--interval= -x|--exec -d=? -t -c -g -e", stops=True)
_SU = Syntax("-c|--command|--session-command= -s|--shell= -g|--group= -u|--user= -m|-p")
_SCRIPT = Syntax(
    "-c|--command= -O|--log-out= -I|--log-in= -B|--log-io= -T|--log-timing= -E= -m= -q|--quiet -e -f -a "
    "-o|--output-limit= --force",
    abbreviates=True,
    stops=True,
)
_PACKAGE_RUNNER = Syntax(
    "-p|--package= -c|--call= --from= --with= --python= --registry= --cache= -w|--workspace= -y|--yes "
    "--no --no-install --bun -q|--quiet --silent --offline --prefer-offline",
    stops=True,
)
_REPORT = Syntax("-o|--output=")
_RTK_OWN = {"read", "smart", "json", "deps", "gain", "discover", "log", "env"}


def without_separator(words: list[str]) -> list[str]:
    return words[1:] if words[:1] == ["--"] else words


def as_python(options: Options) -> list[str]:
    """The command of a tool that runs a script, or with `-m` a module, as Python does."""
    return ["python", "-m", *options.operands] if options.has("-m", "--module") else ["python", *options.operands]


def _run_with_assignments(call: Call, words: list[str], cwd: str | None, unset: list[str] | None = None) -> Status:
    """The command may follow words such as `NAME=value`."""
    environment: dict[str, str | None] = dict.fromkeys(unset or ())
    for index, word in enumerate(words):
        name, equals, value = word.partition("=")
        if not (name and equals) or "/" in name:
            return call.run(words[index:], cwd, environment)
        environment[name] = value
    return OK


def wrapper(call: Call) -> Status:
    program = _WRAPPERS.get(call.name) or _Wrapper()
    return program.syntax.run_each_reading(call, call.arguments, partial(_run_wrapped, call, program))


def _run_wrapped(call: Call, program: _Wrapper, options: Options) -> Status:
    if program.log_option:
        for log in options.values(program.log_option):
            call.files.write(log)
    if call.name == "sudo" and options.has("-e"):
        for path in options.operands:
            call.files.write(path)
        return UNDECIDED
    command = options.operands[program.skipped :]
    if call.name == "arch" and not command:  # only the Mac's runs a command
        call.print(holes.NAME + "\n")
    if call.name == "corepack" and command:
        command[0] = command[0].partition("@")[0]  # without its version
    status = _run_with_assignments(call, command, options.value("--chdir"))
    return UNDECIDED if call.name in ("timeout", "sudo") else status


def env(call: Call) -> Status:
    arguments = call.arguments
    if arguments[:1] == ["-"]:  # the old spelling
        arguments = ["-i", *arguments[1:]]
    return _ENV.run_each_reading(call, arguments, partial(_run_in_environment, call))


def _run_in_environment(call: Call, options: Options) -> Status:
    if text := options.value("-S"):
        return call.run(["sh", "-c", f'env {text} "$@"', "env", *options.operands], options.value("-C"))
    cleared = [*call.environment, *call.world.environment] if options.has("-i") else []
    return _run_with_assignments(call, options.operands, options.value("-C"), cleared + options.values("-u"))


@_LOCKF.for_each_reading
def lockf(call: Call, options: Options) -> Status:
    lock, *command = options.operands or [""]
    if command:
        call.files.write(lock)
    return call.run(command)


@_FLOCK.for_each_reading
def flock(call: Call, options: Options) -> Status:
    lock, *command = options.operands or [""]
    if command and call.files.node(lock).exists is not True:
        call.files.write(lock)
    if command[:1] in (["-c"], ["--command"]):
        return call.run(["sh", "-c", *command[1:]])
    return call.run(command)


@_WATCH.for_each_reading
def watch(call: Call, options: Options) -> Status:
    return call.run(options.operands) if options.has("-x") else call.run_shell(" ".join(options.operands))


@_SU.for_each_reading
def su(call: Call, options: Options) -> Status:
    if code := options.value("-c"):
        return call.run_shell(code)
    return call.run(options.operands) if options.has("-u") else call.run(["sh"])


@_SCRIPT.for_each_reading
def script(call: Call, options: Options) -> Status:
    logs = options.operands[:1]
    if not logs and not options.has("-O", "-B"):
        logs = ["typescript"]
    later = _SCRIPT.scan(options.operands[1:])
    for path in [*logs, *options.values("-O", "-I", "-B", "-T")]:
        call.files.write(path)
    code = options.value("-c") or later.value("-c")
    return call.run_shell(code) if code else call.run(later.operands or ["sh"])


def package_runner(call: Call) -> Status:
    if call.name == "npx" and _PACKAGE_RUNNER.scan(call.arguments).has("--workspace"):
        return call.run(["npm", "exec", *call.arguments])  # npm finds the workspace's folder
    return run_package(call, call.arguments, ".")


def run_package(call: Call, arguments: list[str], folder: str) -> Status:
    return _PACKAGE_RUNNER.run_each_reading(call, arguments, partial(_run_package, call, folder))


def _run_package(call: Call, folder: str, options: Options) -> Status:
    if code := options.value("-c"):
        return call.run_shell(code, folder)
    package, *rest = options.operands or [""]
    program = re.sub(r"^@[^/]+/|(?<=.)(?:@|==)[^/]*$", "", package)  # without its scope and its version
    if not program:
        return call.opaque()
    if call.name == "npm":
        rest = without_separator(rest)
    return call.run([program, *rest], folder)


def subcommand_wrapper(call: Call) -> Status:
    program = _SUBCOMMAND_WRAPPERS[call.name]
    return program.syntax.run_each_reading(call, call.arguments, partial(_run_subcommand, call, program))


def _run_subcommand(call: Call, program: _SubcommandWrapper, leading: Options) -> Status:
    subcommand, *rest = leading.operands or [""]
    if subcommand not in program.subcommands:
        is_bare_dotenv = call.name.startswith("dotenv") and leading.separator is not None
        return call.run(leading.operands) if is_bare_dotenv else call.opaque(f"{call.name} {subcommand}".strip())
    return program.syntax.run_each_reading(call, rest, partial(_run_after_subcommand, call, program))


def _run_after_subcommand(call: Call, program: _SubcommandWrapper, options: Options) -> Status:
    folder = options.value("--cwd")
    if code := options.value("--command"):
        return call.run_shell(code, folder)
    return call.run(options.operands[program.skipped :], folder)


def line_runner(call: Call) -> Status:
    program = _LINE_RUNNERS[call.name]
    return program.syntax.run_each_reading(call, call.arguments, partial(_run_lines, call, program))


def _run_lines(call: Call, program: _LineRunner, options: Options) -> Status:
    write_outputs(call.files, options.values(*program.with_file))
    folder = options.value("-c") if call.name == "tmux" else None
    for line in _lines_in_operands(call.name, options.operands) + options.values(*program.with_line):
        call.world.effects.runs_in_background |= call.name == "tmux"
        call.run_shell(line, folder)
    return call.opaque()


def _lines_in_operands(name: str, operands: list[str]) -> list[str]:
    if name == "hyperfine":
        return operands
    if name == "tmux" and operands and operands[0] in _TMUX_STARTS:
        return [" ".join(operands[1:])]
    return []


def coverage(call: Call) -> Status:
    command, *rest = call.arguments or [""]
    return _COVERAGE.run_each_reading(call, rest, partial(_run_coverage, call, command))


def _run_coverage(call: Call, command: str, options: Options) -> Status:
    if command == "run":
        return call.run(as_python(options))
    for folder in options.values("-d"):
        call.files.fill(folder)
    write_outputs(call.files, options.values("-o")[-1:])
    return call.opaque()


def rtk(call: Call) -> Status:
    """rtk shortens the output of the command that it runs, so that output is unknown."""
    command = Syntax("", stops=True).scan(call.arguments).operands or [""]
    call.print(lambda: None)
    if command[0] in _RTK_OWN:
        return UNDECIDED
    if command[0] in ("proxy", "err", "test", "summary", "run"):
        return call.run_shell(command[1]) if len(command) == 2 else call.run(command[1:])
    return call.run(["eslint", *command[1:]] if command[0] == "lint" else command)


def writeguard(call: Call) -> Status:
    command, *rest = call.arguments or [""]
    if command == "run":
        return call.run(without_separator(rest))
    if command == "report":
        call.files.write_if_named(_REPORT.scan(rest).value("-o"))
    return UNDECIDED
