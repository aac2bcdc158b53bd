"""Programs that run the command in their arguments."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.world import OK, UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.text import holes

# The options that take a value, how many operands come before the command, and the options that name a log file.
_WRAPPERS = {
    "sudo": ("-u|--user= -g|--group= -h|--host= -p|--prompt= -C= -D|--chdir= -R= -T= -U= -r= -t= -e|--edit", 0, ""),
    "doas": ("-u= -C=", 0, ""),
    "timeout": ("-k|--kill-after= -s|--signal=", 1, ""),
    "nice": ("-n|--adjustment=", 0, ""),
    "stdbuf": ("-i|--input= -o|--output= -e|--error=", 0, ""),
    "ionice": ("-c|--class= -n|--classdata=", 0, ""),
    "chrt": ("", 1, ""),
    "taskset": ("", 1, ""),
    "caffeinate": ("-t= -w=", 0, ""),
    "time": ("-f|--format= -o|--output=", 0, "-o"),
    "strace": ("-o|--output= -e= -p= -s= -u= -E= -P= -a= -I=", 0, "-o"),
    "sandbox-exec": ("-f= -n= -p= -D=", 0, ""),
    "taskpolicy": ("-c= -d= -g= -l= -t= -S=", 0, ""),
    "xvfb-run": ("-s|--server-args= -n|--server-num= -f|--auth-file= -e|--error-file= -w=", 0, "-e"),
}
# The words that make each of these run a command, its options that take a value, and the operands before the command.
_SUBCOMMANDS = {
    "mise": ("exec x", "-C|--cd= -c|--command= -j|--jobs= -E|--env=", 0),
    "doppler": ("run", "-p|--project= -c|--config= -t|--token= --command= --scope=", 0),
    "fnm": ("exec", "--using=", 0),
    "direnv": ("exec", "", 1),
    "asdf": ("exec", "", 0),
    "pyenv": ("exec", "", 0),
    "rbenv": ("exec", "", 0),
    "conda": ("run", "-n|--name= -p|--prefix= --cwd=", 0),
    "micromamba": ("run", "-n|--name= -p|--prefix= --cwd=", 0),
    "pixi": ("run exec", "-e|--environment= --manifest-path=", 0),
    "pipx": ("run", "--spec= --python=", 0),
    "dotenv": ("run", "-f|--file= -e=", 0),
    "dotenv-cli": ("", "-e= -c= -v=", 0),
    "op": ("run", "--env-file=", 0),
    "volta": ("run", "--node= --npm= --yarn=", 0),
}
# Each is given lines of shell: its options that take a value, those whose value is a line, and those that name a file.
_LINE_RUNNERS = {
    "concurrently": ("-n|--names= -c|--prefix-colors= -p|--prefix= -s|--success= -m|--max-processes=", "", ""),
    "hyperfine": (
        "-w|--warmup= -r|--runs= -m= -M= -n= -S|--shell=",
        "--prepare --setup --cleanup",
        "--export-json --export-csv --export-markdown",
    ),
    "nix-shell": ("-I= -A=", "--run --command", ""),
    "tmux": ("-s= -t= -n= -c= -x= -y= -e= -L= -S= -f= -F= -l=", "", ""),
}
_TMUX_STARTS = {"new", "new-session", "new-window", "neww", "split-window", "splitw", "run-shell"}
_COVERAGE = Syntax("-o= -d|--directory= --source= --include= --omit= --rcfile= --data-file= --context=", stops=True)
_ENV = Syntax(
    "-u|--unset= -C|--chdir= -S|--split-string= -P= -a|--argv0= -i|--ignore-environment", abbreviates=True, stops=True
)
_ARCH = Syntax("-arch= -d= -e=", stops=True, clusters=False)
_XCRUN = Syntax("-sdk= -toolchain= -f|-find", stops=True, clusters=False)
_LOCKF = Syntax("-t=", stops=True)
_FLOCK = Syntax("-w|--timeout|--wait= -E|--conflict-exit-code= -c|--command=", stops=True)
_WATCH = Syntax("-n|--interval= -x|--exec", stops=True)
_SU = Syntax("-c|--command= -s|--shell= -g|--group= -u|--user=")
_SCRIPT = Syntax("-c|--command= -O|--log-out= -I|--log-in= -B|--log-io= -T|--log-timing= -E= -m=", stops=True)
_PACKAGE_RUNNER = Syntax(
    "-p|--package= -c|--call= --from= --with= --python= --registry= --cache= -w|--workspace=", stops=True
)
_REPORT = Syntax("-o|--output=")
_RTK_OWN = {"read", "smart", "json", "deps", "gain", "discover", "log", "env"}


def without_separator(words: list[str]) -> list[str]:
    return words[1:] if words[:1] == ["--"] else words


def as_python(options: Options) -> list[str]:
    """The command of a tool that runs a script, or with `-m` a module, as Python does."""
    return ["python", "-m", *options.operands] if options.has("-m", "--module") else ["python", *options.operands]


def _run_with_assignments(call: Call, words: list[str], cwd: str | None, unset: list[str] | None = None) -> Status:
    count = next((index for index, word in enumerate(words) if not re.match(r"[^=/]+=", word)), len(words))
    environment: dict[str, str | None] = dict.fromkeys(unset or ())
    environment |= dict(word.partition("=")[::2] for word in words[:count])
    return call.run(words[count:], cwd, environment) if words[count:] else OK


def wrapper(call: Call) -> Status:
    specification, skipped, log_option = _WRAPPERS.get(call.name, ("", 0, ""))
    options = Syntax(specification, stops=True).scan(call.arguments)
    for log in options.values(log_option):
        call.files.write(log)
    if call.name == "sudo" and options.has("-e"):
        for path in options.operands:
            call.files.write(path)
        return UNDECIDED
    command = options.operands[skipped:]
    if call.name == "corepack":
        command[:1] = [program.partition("@")[0] for program in command[:1]]
    status = _run_with_assignments(call, command, options.value("--chdir"))
    return UNDECIDED if call.name in ("timeout", "sudo") else status


def env(call: Call) -> Status:
    options = _ENV.scan(["-i" if index == 0 and word == "-" else word for index, word in enumerate(call.arguments)])
    if text := options.value("-S"):
        return call.run(["sh", "-c", f'env {text} "$@"', "env", *options.operands], options.value("-C"))
    cleared = [*call.environment, *call.world.environment] if options.has("-i") else []
    return _run_with_assignments(call, options.operands, options.value("-C"), cleared + options.values("-u"))


def arch(call: Call) -> Status:
    """On macOS it runs a command as another architecture. Without one it prints the machine's."""
    options = _ARCH.scan(call.arguments)
    if not options.operands:
        call.print(holes.NAME + "\n")
        return OK
    unset = options.values("-d")
    if options.has("-c"):
        unset += [*call.environment, *call.world.environment]
    return _run_with_assignments(call, [*options.values("-e"), *options.operands], None, unset)


def xcrun(call: Call) -> Status:
    options = _XCRUN.scan(call.arguments)
    return UNDECIDED if options.has("-f") or not options.operands else call.run(options.operands)


def lockf(call: Call) -> Status:
    lock, *command = _LOCKF.scan(call.arguments).operands or [""]
    if command:
        call.files.write(lock)
    return call.run(command)


def flock(call: Call) -> Status:
    lock, *command = _FLOCK.scan(call.arguments).operands or [""]
    if command and call.files.node(lock).exists is not True:
        call.files.write(lock)
    return call.run(["sh", "-c", *command[1:]] if command[:1] in (["-c"], ["--command"]) else command)


def watch(call: Call) -> Status:
    options = _WATCH.scan(call.arguments)
    return call.run(options.operands) if options.has("-x") else call.run_shell(" ".join(options.operands))


def su(call: Call) -> Status:
    options = _SU.scan(call.arguments)
    if code := options.value("-c"):
        return call.run_shell(code)
    return call.run(options.operands) if options.has("-u") else call.run(["sh"])


def script(call: Call) -> Status:
    options = _SCRIPT.scan(call.arguments)
    logs = options.operands[:1]
    if not logs and not options.has("-O", "-B"):
        logs = ["typescript"]
    later = _SCRIPT.scan(options.operands[1:])
    for path in [*logs, *options.values("-O", "-I", "-B", "-T")]:
        call.files.write(path)
    code = options.value("-c") or later.value("-c")
    return call.run_shell(code) if code else call.run(later.operands or ["sh"])


def package_runner(call: Call) -> Status:
    return run_package(call, call.arguments, ".")


def run_package(call: Call, arguments: list[str], folder: str) -> Status:
    options = _PACKAGE_RUNNER.scan(arguments)
    if code := options.value("-c"):
        return call.run_shell(code, folder)
    package, *rest = options.operands or [""]
    program = re.sub(r"^@[^/]+/|(?<=.)(?:@|==)[^/]*$", "", package)
    if not program:
        return call.opaque()
    return call.run([program, *(without_separator(rest) if call.name == "npm" else rest)], folder)


def subcommand_wrapper(call: Call) -> Status:
    words, specification, skipped = _SUBCOMMANDS[call.name]
    syntax = Syntax(specification, stops=True)
    leading = syntax.scan(call.arguments)
    subcommand, *rest = leading.operands or [""]
    if subcommand not in words.split():
        is_bare_dotenv = call.name.startswith("dotenv") and leading.separator is not None
        return call.run(leading.operands) if is_bare_dotenv else call.opaque(f"{call.name} {subcommand}".strip())
    options = syntax.scan(rest)
    command = options.operands[skipped:]
    if call.name == "mise" and options.separator is None:
        # Tool versions come first, and the command after `--`.
        at = command.index("--") if "--" in command else len(command)
        options.found += Syntax(specification).scan(command[:at]).found
        command = command[at + 1 :]
    folder = options.value("--cd", "--cwd") or leading.value("--cd")
    code = options.value("--command")
    return call.run_shell(code, folder) if code else call.run(command, folder)


def line_runner(call: Call) -> Status:
    valued, with_line, with_file = _LINE_RUNNERS[call.name]
    options = Syntax(" ".join([valued, *(f"{o}=" for o in f"{with_line} {with_file}".split())])).scan(call.arguments)
    lines = [] if call.name == "nix-shell" else options.operands
    if call.name == "tmux":
        lines = [" ".join(lines[1:])] if _TMUX_STARTS.intersection(lines[:1]) else []
    for path in options.values(*with_file.split()):
        if path != "-":
            call.files.write(path)
    for line in lines + options.values(*with_line.split()):
        call.run_shell(line, options.value("-c") if call.name == "tmux" else None)
    return call.opaque()


def coverage(call: Call) -> Status:
    command, *rest = call.arguments or [""]
    options = _COVERAGE.scan(rest)
    if command == "run":
        return call.run(as_python(options))
    for folder in options.values("-d"):
        call.files.fill(folder)
    if options.value("-o") != "-":
        call.files.write_if_named(options.value("-o"))
    return call.opaque()


def rtk(call: Call) -> Status:
    """It shortens the output of the command that it runs, so that output is unknown."""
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
