"""One git command line: its global options, and the repository that it works on."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from parsers.machine import FOLDER
from parsers.model.call import Call
from parsers.model.streams import lines_of
from parsers.model.world import UNDECIDED, Status
from parsers.programs.git.state import GitState
from parsers.programs.options import Options, Syntax
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.programs.git.repository import Repository

GLOBAL_OPTIONS = Syntax(
    "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source= --exec-path=?", stops=True
)


class NoRepository(Exception):
    """The subcommand has been dealt with as far as it can be without one."""


class _Repositories:
    def __init__(self) -> None:
        self.found: dict[tuple[str, ...], Repository | None] = {}


class Git:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.world = call.world
        self.global_options = GLOBAL_OPTIONS.scan(call.arguments)
        self.subcommand, *self.arguments = self.global_options.operands or [""]
        self.via = f"git {self.subcommand}"
        self.files = call.files.named(self.via)
        for folder in self.global_options.values("-C"):
            self.files = self.files.inside(folder or ".")

    def scan(self, specification: str) -> Options:
        return Syntax(specification + " --pathspec-from-file= --pathspec-file-nul", abbreviates=True).scan(
            self.arguments
        )

    def location(self) -> list[str]:
        """The options that point git away from the working folder."""
        chosen = {"--git-dir": "GIT_DIR", "--work-tree": "GIT_WORK_TREE"}
        paths = {
            option: self.global_options.value(option) or self.call.environment.get(name)
            for option, name in chosen.items()
        }
        return [f"{option}={self.files.resolve(path)}" for option, path in paths.items() if path]

    def find_repository(self) -> Repository | str | None:
        """Or the folder of one that an earlier step made, and whose contents are unknown."""
        from parsers.programs.git.repository import Repository

        world, folder, location = self.world, self.files.cwd, self.location()
        if holes.open_hole(folder + "".join(location)):
            return folder + "".join(location)
        while folder != "/":
            marker = world.disk.node(f"{folder}/.git")
            if marker.kind == FOLDER and marker.source != f"{folder}/.git" and not location:
                return folder
            if holes.is_known(folder) and world.machine.kind(folder) == FOLDER:
                break
            if world.disk.node(folder).exists is False and world.disk.is_disturbed and not location:
                return folder
            folder = posixpath.dirname(folder)
        key = (folder, *location)
        if key not in world.state(_Repositories).found:
            answer = world.machine.git(
                folder, *location, "rev-parse", "--show-toplevel", "--git-common-dir", "--absolute-git-dir"
            )
            world.state(_Repositories).found[key] = None
            if answer and answer.count("\n") == 3:
                root, common, own = answer.splitlines()
                pinned = [f"--git-dir={own}", f"--work-tree={root}"] if location else []
                repository = Repository(world, root, posixpath.normpath(posixpath.join(folder, common)), pinned)
                world.state(_Repositories).found[key] = world.state(_Repositories).found.setdefault(
                    (root, "in", own), repository
                )
        return world.state(_Repositories).found[key]

    def catch_up(self) -> None:
        """Apply the bookkeeping of earlier steps."""
        while self.world.state(GitState).bookkeeping:
            self.world.state(GitState).bookkeeping.pop(0)()

    def repository(self) -> Repository:
        self.catch_up()
        found = self.find_repository()
        if isinstance(found, str):
            self.files.fill(found, "modify")
        if found is None or isinstance(found, str):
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
        if (commit is None and could_be_made) or (repository.has_fetched and not revision.startswith("HEAD")):
            self.world.opaque(self.via)
        if commit is None:
            raise NoRepository
        return commit

    def selector(self, repository: Repository, options: Options, specs: list[str]) -> Callable[[str], bool]:
        from parsers.programs.git.pathspecs import selector

        if source := options.value("--pathspec-from-file"):
            text = self.call.input() if source == "-" else self.files.contents(source)
            specs = [
                holes.assume_present(s) for s in lines_of(text, "\0" if options.has("--pathspec-file-nul") else "\n")
            ]
        self.require_known(*specs)
        cwd = self.files.cwd if self.files.cwd.startswith(repository.root) else repository.root
        return selector([self.files.resolve(s, False) if s.startswith("/") else s for s in specs], repository.root, cwd)

    def attempt(self, handler: Callable[[Git], Status | None]) -> Status:
        try:
            status = handler(self)
        except NoRepository:
            return UNDECIDED
        return UNDECIDED if status is None else status
