"""One git command line: its global options, and the repository that it works on."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from parsers.effects import MODIFY, UNAVAILABLE
from parsers.machine import FOLDER, GitFailure
from parsers.model.call import Call
from parsers.model.streams import lines_of
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.machine.gitquery import Setting
    from parsers.programs.git.repository import Repository

GLOBAL_OPTIONS = Syntax(
    "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source= --exec-path=?", stops=True
)
_LEAVE_REFS_ALONE = frozenset(
    "rev-parse show-ref cat-file merge-base status log diff show ls-files grep add stage config".split()
)


class NoRepository(Exception):
    """The subcommand has been dealt with as far as it can be without one."""


class UnseenRepository:
    """One that an earlier step made, or whose place is not known. Git cannot be asked about it."""

    def __init__(self, root: str) -> None:
        self.root = root


class GitState:
    """What the git steps of one command share."""

    def __init__(self) -> None:
        self.steps: list[Git] = []  # those so far
        self.bookkeeping: list[Callable[[], None]] = []  # earlier steps, until a later one depends on them
        self.settings: list[Setting] = []  # made by `git config`
        self.has_changed = False  # an earlier step has changed the index or a ref
        self.unknown_stagings = 0  # how many steps have changed the index in a way that is not followed
        self.failure: GitFailure | None = None  # met in the bookkeeping, so that the model is not to be trusted


class Git:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.world = call.world
        self.state = call.world.state(GitState)
        self.branch = call.world.disk.branch
        self._steps_before = len(self.state.steps)
        self.global_options = GLOBAL_OPTIONS.scan(call.arguments)
        self.subcommand, *self.arguments = self.global_options.operands or [""]
        self.via = f"git {self.subcommand}"
        self.files = call.files.named(self.via)
        for folder in self.global_options.values("-C"):
            self.files = self.files.inside(folder or ".")

    def scan(self, specification: str) -> Options:
        syntax = Syntax(f"{specification} --pathspec-from-file= --pathspec-file-nul", abbreviates=True)
        return syntax.scan(self.arguments)

    def earlier_ref_changes(self) -> list[Git]:
        """The steps before this one that may have made, moved or removed a ref."""
        return [step for step in self.state.steps[: self._steps_before] if step.subcommand not in _LEAVE_REFS_ALONE]

    def location(self) -> list[str]:
        """The options that point git away from the working folder."""
        location = []
        for option, variable in (("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")):
            if path := self.global_options.value(option) or self.call.environment.get(variable):
                location.append(f"{option}={self.files.resolve(path)}")
        return location

    def given_settings(self) -> list[Setting]:
        """Those that the command makes, the strongest last."""
        from parsers.programs.git.configuration import settings_of_call

        return [*self.state.settings, *settings_of_call(self.call, self.global_options)]

    def setting(self, key: str) -> str | None:
        from parsers.programs.git.configuration import look_up

        found = self.find_repository()
        return look_up(self.call, self.given_settings(), found.root if found else self.files.cwd, key)

    def find_repository(self) -> Repository | UnseenRepository | None:
        """Raises GitFailure if git cannot say."""
        from parsers.programs.git.configuration import trust_of
        from parsers.programs.git.repository import Repositories

        folder, location = self.files.cwd, self.location()
        if holes.open_hole(folder + "".join(location)):
            return UnseenRepository(folder + "".join(location))
        while folder != "/":
            if not location and self._is_made_by_command(folder):
                return UnseenRepository(folder)
            if self._is_on_machine(folder):
                break
            folder = posixpath.dirname(folder)
        trust = trust_of(self.call, self.given_settings())
        return self.world.state(Repositories).find(self.world, folder, location, trust)

    def _is_on_machine(self, folder: str) -> bool:
        return holes.is_known(folder) and self.world.machine.kind(folder) == FOLDER

    def _is_made_by_command(self, folder: str) -> bool:
        disk = self.world.disk
        marker = disk.node(f"{folder}/.git")
        if marker.kind == FOLDER and marker.source != f"{folder}/.git":
            return True
        return disk.is_disturbed and disk.node(folder).exists is False and not self._is_on_machine(folder)

    def seen_repository(self) -> Repository | None:
        """None unless git can be asked about it."""
        found = self.find_repository()
        return None if isinstance(found, UnseenRepository) else found

    def later(self, keep_books: Callable[[Repository], None]) -> None:
        """Put off a step that changes only refs and the index, so that `git add && git commit` costs no query."""

        def apply() -> None:
            try:
                if repository := self.seen_repository():
                    keep_books(repository)
            except NoRepository:
                pass  # git would refuse the step

        self.state.bookkeeping.append(self.world.as_of_now(apply))

    def change_index(self, words: list[str], change: Callable[[Repository], None]) -> None:
        """Put it off. Unknown words are harmless in a step that writes no file, and then nothing is assumed."""
        if holes.open_hole("".join(words)):
            self.state.unknown_stagings += 1
        else:
            self.later(change)

    def catch_up(self) -> None:
        """Apply the bookkeeping of earlier steps."""
        if self.state.failure:
            raise self.state.failure
        try:
            while self.state.bookkeeping:
                self.state.bookkeeping.pop(0)()
        except GitFailure as failure:
            self.state.failure = failure
            raise

    def repository(self) -> Repository:
        """Up to date with the earlier steps. In one that cannot be seen, any file may change."""
        self.catch_up()
        found = self.find_repository()
        if found is None:
            raise NoRepository
        if isinstance(found, UnseenRepository):
            self.files.fill(found.root, MODIFY)
            raise NoRepository
        if found.may_have_failed:
            self.world.opaque(f"{self.via}, after a step that may fail", disturbs=False)
        return found

    def require_known(self, *words: str) -> None:
        if hole := holes.open_hole("".join(words)):
            self.world.unresolved(hole, self.via)
            raise NoRepository

    def may_have_new_refs(self, repository: Repository) -> bool:
        return repository.has_fetched or self.world.disk.is_disturbed

    def commit(self, repository: Repository, revision: str) -> str:
        """A missing ref writes nothing, unless an earlier step could have made it."""
        self.require_known(revision)
        commit = repository.commit_of(revision) if holes.is_known(revision) else None
        could_be_made = self.may_have_new_refs(repository) or not holes.is_known(revision)
        could_have_moved = repository.has_fetched and not revision.startswith("HEAD")
        if (commit is None and could_be_made) or could_have_moved:
            self.world.opaque(self.via)
        if commit is None:
            raise NoRepository
        return commit

    def selector(self, repository: Repository, options: Options, specs: list[str]) -> Callable[[str], bool]:
        from parsers.programs.git.pathspecs import selector

        if source := options.value("--pathspec-from-file"):
            separator = "\0" if options.has("--pathspec-file-nul") else "\n"
            text = self.call.instructions(source if source == "-" else self.files.resolve(source))
            specs = lines_of(text, separator)
        self.require_known(*specs)
        specs = [self.files.resolve(spec, follow=False) if spec.startswith("/") else spec for spec in specs]
        cwd = self.files.cwd if self.files.cwd.startswith(repository.root) else repository.root
        folds_case = self.global_options.has("--icase-pathspecs") or self.world.machine.folds_case(repository.root)
        return selector(specs, repository.root, cwd, folds_case)

    def tracked_operands(self, repository: Repository, options: Options) -> list[str]:
        """The files of the index that the operands select."""
        return list(filter(self.selector(repository, options, options.operands), repository.index))

    def attempt(self, handler: Callable[[Git], Status | None]) -> Status:
        try:
            status = handler(self)
        except NoRepository:
            return UNDECIDED
        except GitFailure as failure:
            self.world.unresolved(f"`{self.via}` cannot be judged, because {failure}", self.via, UNAVAILABLE)
            return UNDECIDED
        return UNDECIDED if status is None else status
