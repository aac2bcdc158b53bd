"""What a command can be found to do: three kinds of effect, and the facts about it that the guard needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

CREATE, MODIFY, DELETE, METADATA = "create", "modify", "delete", "metadata"
SYNTAX, DYNAMIC, LIMIT, INTERNAL = "syntax", "dynamic", "limit", "internal"
UNAVAILABLE = "unavailable"  # a program that we must ask, such as git, does not answer
UNSUPPORTED = "unsupported"  # code that may write, in a language or a version of one that is not read
INDEX, REFS, OBJECTS, SETTINGS, REMOTE = "index", "refs", "objects", "settings", "remote"  # what git can change
FOLDER, PROGRAM, CONDA, TOOL, BASE, SYSTEM = "folder", "program", "conda", "tool", "base", "system"

Members = Callable[[], Iterable[tuple[str, bool]]]
# Given a folder: None if nothing at any depth below it matters, else a test for the names directly in it that do.
Sieve = Callable[[str], Callable[[str], object] | None]
Sifted = Callable[[Sieve], Iterator[tuple[str, bool]]]


class Formatter:
    """One run of a tool that rewrites only those of its files that need it."""

    __slots__ = ("_words", "cwd")

    def __init__(self, cwd: str, words: list[str] | None) -> None:
        """`words` is its command line without the paths, or None if it cannot be given any."""
        self.cwd = cwd
        self._words = words

    def command_for(self, paths: list[str]) -> list[str] | None:
        """The same run on other paths, which are spelled from `cwd`."""
        if self._words is None:
            return None
        return [*self._words, *(f"./{path}" if path.startswith("-") else path for path in paths)]


class Write:
    """A change to an absolute path whose links are resolved. The path may hold bounded holes.

    A path that ends in `holes.DEEP` stands for a folder's contents. `members` then lists them, as pairs of path and
    is-a-folder, for a caller that cannot judge the folder as a whole. It is None when the names are not known.
    `sifted`, where it is set, lists only those that a sieve wants, and only as far as it is read.

    `via` is for display, and may name the recipes that led to the write. `program` is the writer's bare name.
    """

    __slots__ = (
        "action",
        "additions",
        "discards",
        "formatter",
        "is_branch_move",
        "is_bulk",
        "is_checkout",
        "is_folder",
        "members",
        "path",
        "program",
        "script",
        "sifted",
        "versions",
        "via",
    )

    def __init__(
        self, path: str, action: str, via: str, is_folder: bool = False, members: Members | None = None
    ) -> None:
        self.path = path
        self.action = action
        self.via = via
        self.program = via.partition(" ")[0]
        self.is_folder = is_folder
        self.members = members
        self.script = ""  # the script on disk that makes it, unless the command itself does too
        self.additions: list[Callable[[], str]] | None = None  # the texts, if the file is only appended to
        # For a file that git checks out: each text that it gets, in order. None stands for its removal.
        self.versions: list[Callable[[], str | None]] = []
        self.sifted: Sifted | None = None
        # What the file held is gone afterwards. A move, an append, an edit in place and a stash keep it.
        self.discards = action == DELETE
        # The command does not name this file by itself, but reaches it by a glob, a recursion or a listing.
        self.is_bulk = members is not None
        self.is_branch_move = False  # git replaces the file as it goes to another commit, or to or from a stash
        # Part of a clone or worktree that comes or goes whole. With `discards`, a file in it that git cannot give back.
        self.is_checkout = False
        self.formatter: Formatter | None = None  # if set, the file may well be left as it is

    def member(self, path: str, is_folder: bool) -> Write:
        """The part of this write that falls on one of the paths which it stands for."""
        write = Write(path, self.action, self.via, is_folder)
        write.program, write.formatter, write.discards, write.is_bulk = (
            self.program,
            self.formatter,
            self.discards,
            True,
        )
        return write


class Unresolved:
    """Something is written, but where is not known."""

    __slots__ = ("is_branch_move", "reason", "text", "via")

    def __init__(self, reason: str, text: str, via: str = "") -> None:
        self.reason = reason
        self.text = text
        self.via = via
        self.is_branch_move = False


class Opaque:
    """A program runs whose insides cannot be read."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class PythonEnvironment:
    """A Python environment, as a command names it.

    `name` is a FOLDER; a PROGRAM in it, or its folder; its name for CONDA; or the TOOL that pipx or uv keeps it for,
    and empty for every tool. BASE is the Python outside any virtual environment, and SYSTEM the distribution's.
    """

    __slots__ = ("kind", "name")

    def __init__(self, kind: str, name: str = "") -> None:
        self.kind = kind
        self.name = name


class PackageChange:
    """An installer removes or installs packages. Each requirement is as it was spelled, and may be a path or a URL."""

    __slots__ = ("environment", "keeps_satisfied", "removes", "requirements", "spared", "takes_all")

    def __init__(
        self, environment: PythonEnvironment, requirements: list[str], removes: bool = False, takes_all: bool = False
    ) -> None:
        self.environment = environment
        self.requirements = requirements
        self.removes = removes
        self.takes_all = takes_all  # any other package may change too
        self.spared: list[str] = []  # the words that may name an exception to that
        self.keeps_satisfied = False  # an installed version stays if it meets its requirement


class PythonStart:
    """What a Python is told to run. `module` is empty unless `-m` names one, which then gets the `arguments`."""

    __slots__ = ("arguments", "is_isolated", "module")

    def __init__(self, module: str, arguments: list[str], is_isolated: bool) -> None:
        self.module = module
        self.arguments = arguments
        self.is_isolated = is_isolated  # the working folder is not searched for modules


class Run:
    """One program that is started, with its path as it was spelled."""

    __slots__ = ("arguments", "cwd", "environment", "name", "package_changes", "parent", "path", "provides", "python")

    def __init__(self, path: str, arguments: list[str], cwd: str, environment: Mapping[str, str | None]) -> None:
        self.path = path
        self.name = path.rpartition("/")[2]
        self.arguments = arguments
        self.cwd = cwd
        self.environment = environment  # what the command sets or unsets for it
        self.parent: Run | None = None  # the wrapper that starts it, such as `uv run`; None for a shell's commands
        self.python: PythonStart | None = None
        self.provides: PythonEnvironment | None = None  # where it finds the programs that it starts by name
        self.package_changes: list[PackageChange] = []

    @property
    def bare_name(self) -> str:
        """The name without a version or `.exe`."""
        name = self.name.removesuffix(".exe")
        return (name.removesuffix("t") if name[-2:-1].isdigit() else name).rstrip("0123456789.-")

    @property
    def python_environment(self) -> PythonEnvironment:
        provided = self.parent.provides if self.parent and "/" not in self.path else None
        return provided or PythonEnvironment(PROGRAM, self.path)


class Intake:
    """The uncommitted files that go into one `git add`, `git commit` or `git stash`."""

    __slots__ = ("cwd", "paths", "words", "writes_before")

    def __init__(self, paths: Callable[[], list[str]], cwd: str, words: list[str], writes_before: int) -> None:
        self.paths = paths  # lists them as absolute paths, for which git is asked
        self.cwd = cwd
        self.words = words  # the same command, ready to be given other paths
        self.writes_before = writes_before  # how many of the command's writes come before it


class GitOperation:
    """One git command, with what it does besides writing files of the work tree."""

    __slots__ = (
        "action",
        "changes",
        "drops",
        "intake",
        "is_unforeseen",
        "moves_branch",
        "repository",
        "runs_hooks",
        "skips_hooks",
        "sparing",
        "subcommand",
        "via",
    )

    def __init__(self, subcommand: str, action: str, via: str) -> None:
        self.subcommand = subcommand
        self.action = action  # a subcommand's own verb, such as the `pop` of `git stash pop`
        self.via = via
        self.changes = ""  # INDEX, REFS, OBJECTS, SETTINGS or REMOTE; empty if it changes none of these
        # Where it surely makes that change: the top of a work tree, or a git folder. Otherwise empty.
        self.repository = ""
        self.moves_branch = False  # the work tree may go to another commit, or to or from a stash
        self.is_unforeseen = False  # the target commit cannot be seen yet, so some writes are not listed
        self.drops = False  # a branch, a tag or a stash may be deleted, or a branch moved off its commits
        self.runs_hooks = False
        self.skips_hooks = False  # a commit, with the hooks that check it switched off
        self.intake: Intake | None = None
        self.sparing: dict[str, list[str]] = {}  # each place that `git clean` removes, and the options that spare it


class Effects:
    """All that one command does, each effect once, in the order found."""

    __slots__ = (
        "_seen",
        "_writes",
        "copies",
        "git",
        "imports",
        "moves",
        "opaque",
        "opaque_folders",
        "runs",
        "runs_in_background",
        "unknown_options",
        "unresolved",
        "writes",
    )

    def __init__(self) -> None:
        self.writes: list[Write] = []
        self.unresolved: list[Unresolved] = []
        self.opaque: list[Opaque] = []
        self.runs: list[Run] = []  # after wrappers and expansion
        self.imports: list[str] = []  # the Python modules from outside the standard library that it loads
        self.git: list[GitOperation] = []
        self.moves: list[tuple[str, str, int]] = []  # each one's source and target, and how many writes come before
        self.copies: list[tuple[str, str, int]] = []  # in the same form
        self.opaque_folders: set[str] = set()  # the working folders of the opaque programs; they may hold holes
        self.runs_in_background = False  # something may go on after the command has ended
        self.unknown_options: list[str] = []  # options that widened the answer, with their program: `rg --null-data`
        self._writes: dict[object, Write] = {}
        self._seen: set[object] = set()

    @property
    def commands(self) -> list[tuple[list[str], Mapping[str, str | None]]]:
        """Each run's name and arguments, with the variables that the command sets for it."""
        return [([run.name, *run.arguments], run.environment) for run in self.runs]

    def add(self, effect: Write | Unresolved | Opaque) -> None:
        if isinstance(effect, Write):
            key = (
                effect.path,
                effect.action,
                effect.is_folder,
                effect.is_branch_move,
                effect.discards,
                effect.members,
                effect.formatter,
            )
            first = self._writes.setdefault(key, effect)
            first.is_bulk &= effect.is_bulk
            first.script = effect.script and first.script
            if first is effect:
                self.writes.append(effect)
                return
            first.versions += effect.versions
            if first.additions is not None and effect.additions is not None:
                first.additions += effect.additions
            else:
                first.additions = None
        elif isinstance(effect, Unresolved):
            if self._is_new((effect.reason, effect.text)):
                self.unresolved.append(effect)
        elif self._is_new(effect.name):
            self.opaque.append(effect)

    def merge(self, other: Effects) -> None:
        """Add another shell's reading of the same command."""
        each: list[Write | Unresolved | Opaque] = [*other.writes, *other.unresolved, *other.opaque]
        for effect in each:
            self.add(effect)
        self.runs += other.runs
        self.imports += [module for module in other.imports if module not in self.imports]
        self.git += other.git
        self.unknown_options += [option for option in other.unknown_options if option not in self.unknown_options]
        self.opaque_folders |= other.opaque_folders
        self.runs_in_background |= other.runs_in_background

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new
