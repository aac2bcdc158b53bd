"""Ask git a question in a way that runs nothing of the repository's and changes nothing in it."""

from __future__ import annotations

import os
import re
import select
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from parsers.machine import GitFailure
from parsers.text import holes

Setting = tuple[str, str]

OLDEST_GIT = (2, 31)  # an older one ignores the settings below, and would run the repository's filters
_SAFE_SETTINGS = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("diff.autoRefreshIndex", "false"),
    ("diff.ignoreSubmodules", "dirty"),
    ("log.showSignature", "false"),
    ("protocol.allow", "never"),
]
_SAFE_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "LC_ALL": "C"}
# Queries that compare the work tree with the index, which would run clean filters.
_READS_WORK_TREE = {"status", "diff", "ls-files", "diff-index", "diff-files"}
# With these options alone, `ls-files` opens no file of the work tree.
_NAME_OPTIONS = {"-z", "-s", "-o", "-i", "--others", "--cached", "--ignored", "--exclude-standard", "--directory"}
_KEPT_VARIABLES = {"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"}
_NO_WORK_TREE = ("not a git repository", "must be run in a work tree")
_TRUST_KEYS = ("safe.directory", "safe.barerepository")
_MOST_SETTINGS = 1000


class Reply:
    __slots__ = ("errors", "output", "status")

    def __init__(self, status: int, output: str, errors: str) -> None:
        self.status = status
        self.output = output
        self.errors = errors

    def failure(self) -> GitFailure:
        lines = self.errors.strip().splitlines()
        complaint = next((line for line in lines if line.startswith("fatal: ")), "".join(lines[:1]))
        complaint = complaint.removeprefix("fatal: ")[:300]
        if "dubious ownership" in complaint or "unsafe repository" in complaint:
            return GitFailure(f"git {complaint} (the user can trust it with the setting safe.directory)")
        return GitFailure(f"git failed: {complaint}" if complaint else f"git failed with status {self.status}")

    def required(self) -> str:
        if self.status != 0:
            raise self.failure()
        return self.output

    @property
    def finds_no_work_tree(self) -> bool:
        return self.status != 0 and any(phrase in self.errors for phrase in _NO_WORK_TREE)


def query(
    folder: str, arguments: Sequence[str], environment: Mapping[str, str], index_file: str | None = None
) -> str | None:
    """The output, or None if there is none to be had. `failure_cause` then says whether git itself is at fault."""
    try:
        return ask(folder, arguments, environment, index_file=index_file).required()
    except GitFailure:
        return None


def failure_cause(folder: str, environment: Mapping[str, str]) -> str | None:
    """Why git cannot be asked about the folder. None if it can, or if the folder is simply in no repository."""
    try:
        require_recent_git(environment)
        reply = ask(folder, ["rev-parse", "--show-toplevel"], environment)
        if not reply.finds_no_work_tree:
            reply.required()
            ask(folder, ["ls-files", "--", ".gitignore"], environment).required()  # `ls-files` reads the index
    except GitFailure as failure:
        return str(failure)
    return None


def ask(
    folder: str,
    arguments: Sequence[str],
    environment: Mapping[str, str],
    settings: Sequence[Setting] = (),
    index_file: str | None = None,
) -> Reply:
    """The user's own settings hold, trust among them, but for those that would make git run something."""
    overrides = list(_SAFE_SETTINGS)
    if _READS_WORK_TREE.intersection(arguments):
        require_recent_git(environment)
        if not _reads_only_names(arguments):
            overrides += _without_filters(folder, arguments, environment, settings)
    variables = _variables(environment, [*settings_in(environment), *settings, *overrides])
    if index_file:
        variables["GIT_INDEX_FILE"] = index_file
    return _run([_program(environment), "--no-pager", "-C", folder, *arguments], variables)


def _reads_only_names(arguments: Sequence[str]) -> bool:
    """Such a query runs no filter, so the repository's filters need not be looked up first."""
    words = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if words[0] == "diff-index":
        return list(words[1:2]) == ["--cached"]
    return words[0] == "ls-files" and _NAME_OPTIONS.issuperset(words[1:])


def settings_in(environment: Mapping[str, str]) -> list[Setting]:
    """The settings given by GIT_CONFIG_COUNT, and by an outer `git -c`, in the order that git reads them."""
    settings = []
    count = environment.get("GIT_CONFIG_COUNT", "")
    for number in range(min(int(count), _MOST_SETTINGS) if count and re.fullmatch("[0-9]{1,9}", count) else 0):
        if key := environment.get(f"GIT_CONFIG_KEY_{number}"):
            settings.append((key, environment.get(f"GIT_CONFIG_VALUE_{number}", "")))
    if parameters := environment.get("GIT_CONFIG_PARAMETERS"):
        import shlex

        try:
            settings += map(parse_setting, shlex.split(parameters))
        except ValueError as error:
            raise GitFailure(f"git cannot read GIT_CONFIG_PARAMETERS: {error}") from error
    return settings


def parse_setting(text: str) -> Setting:
    """As `git -c` takes it."""
    key, equals, value = text.partition("=")
    return key, value if equals else "true"


def trust_in(given: list[Setting]) -> list[Setting]:
    """The command's word on whose repositories git may open. Our queries take over no other setting of it."""
    return [(key, value) for key, value in given if key in _TRUST_KEYS and holes.is_known(value)]


def _without_filters(
    folder: str, arguments: Sequence[str], environment: Mapping[str, str], settings: Sequence[Setting]
) -> list[Setting]:
    location = [argument for argument in arguments[:2] if argument.startswith(("--git-dir=", "--work-tree="))]
    reply = ask(folder, [*location, "config", "-z", "--name-only", "--get-regexp", r"^filter\."], environment, settings)
    if reply.status not in (0, 1):
        raise reply.failure()
    overrides = []
    for driver in {key.rpartition(".")[0] for key in reply.output.split("\0") if key}:
        overrides += [(f"{driver}.clean", ""), (f"{driver}.process", ""), (f"{driver}.required", "false")]
    return overrides


def _variables(environment: Mapping[str, str], settings: Sequence[Setting]) -> dict[str, str]:
    variables = {k: v for k, v in environment.items() if not k.startswith("GIT_") or k in _KEPT_VARIABLES}
    variables |= _SAFE_ENVIRONMENT
    variables["GIT_CONFIG_COUNT"] = str(len(settings))
    for number, (key, value) in enumerate(settings):
        variables[f"GIT_CONFIG_KEY_{number}"] = key
        variables[f"GIT_CONFIG_VALUE_{number}"] = value
    return variables


def _program(environment: Mapping[str, str]) -> str:
    """Never from a relative folder of PATH, where the project could supply it."""
    for folder in environment.get("PATH", os.defpath).split(os.pathsep):
        path = f"{folder}/git"
        if folder.startswith("/") and os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    raise GitFailure("git is not on writeguard's PATH")


def require_recent_git(environment: Mapping[str, str]) -> None:
    program = _program(environment)
    version = _version(program, os.stat(program).st_ctime_ns, frozenset(environment.items()))
    if version < OLDEST_GIT:
        found, needed = (".".join(map(str, numbers)) for numbers in (version, OLDEST_GIT))
        raise GitFailure(f"git {found} is too old: writeguard needs {needed} or later")


@lru_cache(8)
def _version(program: str, changed_at: int, environment: frozenset[tuple[str, str]]) -> tuple[int, int]:
    """`changed_at` only keeps the cache from outliving an upgrade."""
    output = _run([program, "--version"], dict(environment)).required()
    numbers = re.search(r"(\d+)\.(\d+)", output)
    if numbers is None:
        raise GitFailure(f"{program} does not tell its version")
    return int(numbers[1]), int(numbers[2])


def _run(command: list[str], environment: Mapping[str, str]) -> Reply:
    """Spawned directly: importing `subprocess` costs more than the query."""
    output, output_end = os.pipe()
    errors, errors_end = os.pipe()
    plumbing = [
        (os.POSIX_SPAWN_DUP2, output_end, 1),
        (os.POSIX_SPAWN_DUP2, errors_end, 2),
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
    ]
    with open(output, "rb"), open(errors, "rb"):
        try:
            process = os.posix_spawn(command[0], command, environment, file_actions=plumbing)
        except (OSError, ValueError) as error:
            raise GitFailure(f"git could not be started: {error}") from error
        finally:
            os.close(output_end)
            os.close(errors_end)
        try:
            texts = _read_all(output, errors)
        except BaseException:
            import signal

            os.kill(process, signal.SIGKILL)
            raise
        finally:
            status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    return Reply(status, *texts)


def _read_all(*pipes: int) -> list[str]:
    """Side by side, since git would wait on whichever is full."""
    received = {pipe: bytearray() for pipe in pipes}
    poller = select.poll()
    for pipe in pipes:
        poller.register(pipe, select.POLLIN)
    still_open = len(pipes)
    while still_open:
        for pipe, _ in poller.poll():
            if data := os.read(pipe, 1 << 16):
                received[pipe] += data
            else:
                poller.unregister(pipe)
                still_open -= 1
    return [os.fsdecode(bytes(data)) for data in received.values()]


def tree_in(listing: Iterable[str]) -> dict[str, str]:
    """Each path that `git ls-tree` lists, with its mode and the name of its contents."""
    entries = (line.partition("\t") for line in listing)
    return {path: head[:7] + head.rpartition(" ")[2] for head, _, path in entries}
