"""One git command line: its global options, and the repository that it works on."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from parsers.effects import DYNAMIC, INDEX, MODIFY, UNAVAILABLE, GitOperation, Unresolved
from parsers.machine import FOLDER, GitFailure
from parsers.model import lines_of
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.git.commandline import CommandLine
from parsers.programs.git.trees import Cause
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.machine.gitquery import Setting
    from parsers.programs.git.repository import Repository


class NoRepository(Exception):
    """The subcommand has been dealt with as far as it can be without one."""


class UnseenRepository:
    """A repository that an earlier step made, or whose place is not known. Git cannot be asked about it."""

    def __init__(self, root: str) -> None:
        self.root = root


class GitState:
    """What the git steps of one command share."""

    def __init__(self) -> None:
        self.bookkeeping: list[Callable[[], None]] = []  # earlier steps, until a later one depends on them
        self.settings: list[Setting] = []  # made by `git config`
        self.patches: list[tuple[str, Callable[[], str | None]]] = []  # the files of `format-patch`, and their text
        self.has_changed = False  # an earlier step has changed the index or a ref
        self.failure: GitFailure | None = None  # met in the bookkeeping, so that the model is not to be trusted


class Git(CommandLine):
    def __init__(self, call: Call, via: str = "") -> None:
        super().__init__(["git", *call.arguments])
        self.call = call
        self.world = call.world
        self.state = call.world.state(GitState)
        self.may_have_changed_refs = any(step.changes not in ("", INDEX) for step in call.world.effects.git)  # by now
        self.via = via or f"git {self.subcommand}"
        self.operation = GitOperation(self.subcommand, self.action, self.via)
        self.taken: list[str] = []  # the uncommitted files that it stages, commits or stashes, from the root
        self.files = call.files.named(self.via)
        for folder in self.global_options.values("-C"):
            self.files = self.files.inside(folder or ".")

    @property
    def moving(self) -> Cause:
        return Cause(self.via, is_branch_move=True)

    def writing(self, discards: bool) -> Cause:
        """The cause of writes that are no branch move. Most subcommands refuse to discard an edit unless forced."""
        named = {self.files.resolve(operand, follow=False) for operand in self.operands}
        return Cause(self.via, discards=discards, named=named)

    def remove(self, place: str, is_checkout: bool = False) -> None:
        """Remove a file or a folder that git has found by itself, unless an operand names it."""
        named = self.writing(discards=True).named
        for write in self.world.private_writes("/", lambda: self.files.remove(place, recursive=True)):
            write.is_bulk, write.is_checkout = write.path not in named, is_checkout
            self.world.write(write)

    def opaque(self) -> Status:
        return self.world.opaque(self.via, cwd=self.files.cwd)

    def miss_commit(self) -> None:
        """Note that the command goes to a commit which cannot be seen yet. The other layers judge its files."""
        self.operation.is_unforeseen = True
        self.opaque()

    def move_unforeseen(self) -> None:
        """Note a branch move that may change any file."""
        self.miss_commit()
        if not self.world.script:
            move = Unresolved(DYNAMIC, "the files that this branch move brings", self.via)
            move.is_branch_move = True
            self.world.effects.add(move)

    def location(self) -> list[str]:
        """The options that point git away from the working folder."""
        location = []
        for option, variable in (("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")):
            if path := self.global_options.value(option) or self.call.environment.get(variable):
                location.append(f"{option}={self.files.resolve(path)}")
        return location

    def given_settings(self) -> list[Setting]:
        """The settings that the command makes, the strongest last."""
        has_variables = any(name.startswith("GIT_CONFIG_") for name in self.call.environment)
        if not (has_variables or self.global_options.has("-c", "--config-env")):
            return list(self.state.settings)
        from parsers.programs.git.configuration import settings_of_call

        return [*self.state.settings, *settings_of_call(self.call, self.global_options)]

    def setting(self, key: str) -> str | None:
        from parsers.programs.git.configuration import look_up

        found = self.find_repository()
        return look_up(self.call, self.given_settings(), found.root if found else self.files.cwd, key)

    def find_repository(self) -> Repository | UnseenRepository | None:
        """Raises GitFailure if git cannot say."""
        from parsers.machine.gitquery import trust_in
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
        trust = trust_in(self.given_settings())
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
        """Put the change off. Unknown words are harmless in a step that writes no file, and nothing is assumed."""
        if not holes.open_hole("".join(words)):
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
            self.miss_commit()
        if commit is None:
            raise NoRepository
        return commit

    def selector(self, repository: Repository, specs: list[str]) -> Callable[[str], bool]:
        from parsers.programs.git.pathspecs import selector

        options = self.options
        if source := options.value("--pathspec-from-file"):
            separator = "\0" if options.has("--pathspec-file-nul") else "\n"
            text = self.call.instructions(source if source == "-" else self.files.resolve(source))
            specs = lines_of(text, separator)
        self.require_known(*specs)
        specs = [self.files.resolve(spec, follow=False) if spec.startswith("/") else spec for spec in specs]
        cwd = self.files.cwd if self.files.cwd.startswith(repository.root) else repository.root
        folds_case = self.global_options.has("--icase-pathspecs") or self.world.machine.folds_case(repository.root)
        return selector(specs, repository.root, cwd, folds_case)

    def tracked_operands(self, repository: Repository) -> list[str]:
        """The files of the index that the operands select."""
        return list(filter(self.selector(repository, self.operands), repository.index))

    def attempt(self, handler: Callable[[Git], Status | None]) -> Status:
        try:
            status = handler(self)
        except NoRepository:
            return UNDECIDED
        except GitFailure as failure:
            self.world.unresolved(f"`{self.via}` cannot be judged, because {failure}", self.via, UNAVAILABLE)
            return UNDECIDED
        return UNDECIDED if status is None else status
