"""The programs that a package's script starts others with: npm-run-all, concurrently and cross-env-shell."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.programs.tasks.recipes import SH, Unreadable, quoted, split_assignments, split_words, with_arguments
from parsers.programs.tasks.workspaces import nearest_package
from parsers.text import holes
from parsers.text.braces import brace_choices

_RUN_ALL = Syntax(
    "--max-parallel= --npm-path= -s|--serial|--sequential -p|--parallel -c|--continue-on-error "
    "-l|--print-label -n|--print-name -r|--race --silent --aggregate-output"
)
_CONCURRENTLY = Syntax(
    "-n|--names= -c|--prefix-colors= -p|--prefix= -s|--success= -m|--max-processes= -l|--prefix-length= --hide= "
    "-t|--timestamp-format= --name-separator= --restart-tries= --restart-after= --kill-signal= --kill-timeout= "
    "--default-input-target= --teardown= -P|--passthrough-arguments -k|--kill-others --kill-others-on-fail "
    "-r|--raw -g|--group"
)
_PLACEHOLDER = r"\{(?P<which>[@*]|[1-9][0-9]?)(?::[-=](?P<default>[^}]*))?\}"
_SHORTHAND = r"(?s)(?P<manager>npm|pnpm|yarn|bun|node):(?P<script>\S+)(?P<rest>.*)"
_WILDCARD = r"(?P<before>[^*]*)\*(?P<after>.*?)(?:\(!(?P<omitted>[^)]*)\))?"


@_RUN_ALL.for_each_reading
def run_all(call: Call, options: Options) -> Status:
    """npm-run-all, run-s and run-p. Nothing runs unless each task names a script."""
    tasks, arguments = _tasks_and_arguments(options)
    try:
        scripts = list(nearest_package(call.files).scripts)
        commands = [words for task in tasks for words in _commands_for(_filled(task, arguments), scripts)]
    except Unreadable:
        return call.opaque()
    for words in commands:
        call.run(["npm", "run", *words])
    return UNDECIDED


def _tasks_and_arguments(options: Options) -> tuple[list[str], list[str]]:
    tasks = options.operands[: options.separator]
    return tasks, options.operands[len(tasks) :]


def _filled(task: str, arguments: list[str]) -> str:
    """`{1}` stands for an argument, `{@}` for all, and `{*}` for all as one word."""

    def text_for(placeholder: re.Match[str]) -> str:
        which = placeholder["which"]
        words = arguments
        if which == "*":
            words = [" ".join(arguments)]
        elif which != "@":
            words = arguments[int(which) - 1 : int(which)]
        return quoted(words) or placeholder["default"] or ""

    return re.sub(_PLACEHOLDER, text_for, task)


def _commands_for(task: str, scripts: list[str]) -> list[list[str]]:
    """Each script that the task matches, with its arguments. In a pattern, `:` parts a name as `/` parts a path."""
    pattern, *arguments = split_words(task) or [""]
    choices = [re.escape(choice).replace(r"\*\*", ".+").replace(r"\*", "[^:]*") for choice in brace_choices(pattern)]
    names = [name for name in scripts if re.fullmatch("|".join(choices), name)]
    if not names and ("*" not in pattern or not holes.is_known(pattern)):
        raise Unreadable
    return [[name, *arguments] for name in names]


@_CONCURRENTLY.for_each_reading
def concurrently(call: Call, options: Options) -> Status:
    tasks = options.operands
    if options.has("-P"):
        tasks, arguments = _tasks_and_arguments(options)
        tasks = [_filled(task, arguments) for task in tasks]
    for task in tasks + options.values("--teardown"):
        for line in _lines_for(call, task):
            call.run_shell(line)
    return call.opaque()


def _lines_for(call: Call, task: str) -> list[str]:
    """`npm:build` is short for `npm run build`."""
    parts = re.fullmatch(_SHORTHAND, task)
    if parts is None:
        return [task]
    start = "node --run" if parts["manager"] == "node" else f"{parts['manager']} run"
    return [with_arguments(start, [name]) + parts["rest"] for name in _scripts_matching(call, parts["script"])]


def _scripts_matching(call: Call, pattern: str) -> list[str]:
    """`lint:*(!fix)` leaves out those in which the star stands for text with `fix` in it."""
    parts = re.fullmatch(_WILDCARD, pattern)
    if parts is None:
        return [pattern]
    try:
        scripts = nearest_package(call.files).scripts
    except Unreadable:
        return []
    wanted = re.compile(f"{re.escape(parts['before'])}(.*){re.escape(parts['after'])}")
    omitted = parts["omitted"].split("|") if parts["omitted"] else []
    matches = filter(None, map(wanted.fullmatch, scripts))
    return [match[0] for match in matches if not any(text in match[1] for text in omitted)]


def cross_env_shell(call: Call) -> Status:
    variables, words = split_assignments(call.arguments)
    return call.run([*SH, " ".join(words)], environment=variables)
