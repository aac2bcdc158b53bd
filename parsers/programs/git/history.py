"""bisect, filter-branch and filter-repo, whose outcome depends on the history and is mostly not foreseen."""

from __future__ import annotations

from parsers.model.world import Status
from parsers.programs.git.invocation import Git
from parsers.programs.git.restore import take_paths
from parsers.text import globbing


def bisect(git: Git) -> None:
    if git.is_query:
        return
    git.move_unforeseen()
    if git.action == "run":
        git.call.run(git.arguments[1:])


def filter_branch(git: Git) -> Status:
    """A filter of messages, authors or tags changes no file."""
    if git.options.unknown:
        git.world.unresolved("the files that the filter changes", git.via)
    return git.opaque()


def filter_repo(git: Git) -> Status | None:
    """The rewrite ends in a hard reset to what is left of the last commit."""
    options = git.options
    if options.has("--analyze"):
        return None
    folders, globs = [f"{path.rstrip('/')}/" for path in options.values("--path")], options.values("--path-glob")
    git.require_known(*folders, *globs)
    repository = git.repository()

    def is_kept(path: str) -> bool:
        if not (folders or globs):
            return True
        is_named = f"{path}/".startswith(tuple(folders))
        is_matched = any(globbing.matches(glob + rest, path) for glob in globs for rest in ("", "/*"))
        return (is_named or is_matched) != options.has("--invert-paths")

    kept = {path: entry for path, entry in repository.tree(repository.head).items() if is_kept(path)}
    take_paths(git, repository, kept)
    return git.opaque()
