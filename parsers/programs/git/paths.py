"""The subcommands that work on named files: clean, rm, mv, apply, am and merge-file."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from parsers.model import transfer
from parsers.model.disk import is_within
from parsers.programs.files.patches import apply_pair, diff_files, unknown_part
from parsers.programs.git.invocation import Git
from parsers.programs.git.repository import Repository, take
from parsers.programs.git.state import GitState
from parsers.programs.options import Options
from parsers.text import holes

_PATCH_OPTIONS = "-p= -C= --directory= --include= --exclude= --whitespace= -R|--reverse --reject "


def clean(git: Git) -> None:
    options = git.scan("-n|--dry-run -f|--force -d -x -X -e|--exclude= -i|--interactive -q|--quiet")
    if options.has("-n"):
        return
    repository = git.repository()
    selects = git.selector(repository, options, options.operands or ["."])
    flags = [name for name, _ in options.found if name in ("-d", "-x", "-X", "-f")]
    flags += [f"--exclude={pattern}" for pattern in options.values("-e") if holes.is_known(pattern)]
    specs = [re.sub(f"[{holes.DEEP}{holes.NAME}{holes.DIGITS}]", "*", spec) for spec in options.operands]
    for place in repository.removable(git.files.cwd, *flags, "--", *specs):
        if (
            not git.world.state(GitState).has_changed
            or posixpath.relpath(place, repository.root) not in repository.index
        ):
            git.files.remove(place, recursive=True)
    if git.world.state(GitState).has_changed and not options.has("-X"):
        # An earlier step may have left files untracked that git still lists as tracked.
        untracked = [
            path for path in repository.work.keys() - repository.index.keys() if path in repository.index_on_disk
        ]
        repository.check_out({}, sorted(filter(selects, untracked)), git.via)


def rm(git: Git) -> None:
    options = git.scan("--cached -n|--dry-run -r -f|--force -q|--quiet")
    if options.has("-n") or not (options.operands or options.has("--pathspec-from-file")):
        return
    if options.has("--cached") and (
        holes.open_hole("".join(options.operands)) or not isinstance(git.find_repository(), Repository)
    ):
        return
    repository = git.repository()
    paths = list(filter(git.selector(repository, options, options.operands), repository.index))
    repository.may_have_failed |= not options.has("-f") and repository.is_in_the_way(paths)
    if not options.has("--cached"):
        repository.check_out({}, paths, git.via)
    take(repository.index, {}, paths)


def mv(git: Git) -> None:
    options = git.scan("-n|--dry-run -f|--force")
    for source in () if options.has("-n") else options.operands[:-1]:
        destination = transfer.landing(git.files, source, options.operands[-1])
        ends = [git.files.resolve(path, follow=False) for path in (source, destination)]
        transfer.move(git.files, source, destination)
        git.world.state(GitState).bookkeeping.append(partial(_note_move, git, *ends))


def _note_move(git: Git, source: str, destination: str) -> None:
    if isinstance(repository := git.find_repository(), Repository):
        old, new = (posixpath.relpath(place, repository.root) for place in (source, destination))
        repository.may_have_failed |= (
            not any(is_within(path, old) for path in repository.index) or new in repository.work
        )
        for tree in (repository.index, repository.work):
            tree |= {new + path[len(old) :]: tree.pop(path) for path in list(tree) if is_within(path, old)}


def _apply_patches(git: Git, options: Options) -> None:
    from parsers.text import globbing

    repository, files = git.find_repository(), git.files
    for source in options.operands or ["-"]:
        if source != "-" and files.node(source).exists is False and not git.world.disk.is_disturbed:
            continue
        text = git.call.input() if source == "-" else files.contents(source)
        files.locate(unknown_part(text) or "")
        # The paths of git's own diffs start at the root; those of other diffs, at the working folder.
        is_from_root = isinstance(repository, Repository) and "diff --git " in text
        base = files.inside(repository.root) if isinstance(repository, Repository) and is_from_root else files
        strip = options.number("-p")
        for pair in diff_files(text, 1 if strip is None else strip):
            old, new = (name and posixpath.join(options.value("--directory") or "", name) for name in pair)
            filters = [
                (name == "--include", value) for name, value in options.found if name in ("--include", "--exclude")
            ]
            verdicts = (wanted for wanted, pattern in filters if pattern and globbing.matches(pattern, new or old))
            if next(verdicts, not options.has("--include")):
                apply_pair(base, *((new, old) if options.has("-R") else (old, new)))
    if isinstance(repository, Repository):
        repository.may_have_failed = True  # the patch's changes are not carried into the trees


def apply(git: Git) -> None:
    options = git.scan(_PATCH_OPTIONS + "--stat --numstat --summary --check --apply --cached --index")
    only_reports = options.has("--stat", "--numstat", "--summary", "--check") and not options.has("--apply")
    if not only_reports and not options.has("--cached"):
        _apply_patches(git, options)


def am(git: Git) -> None:
    options = git.scan(_PATCH_OPTIONS + "--continue|-r|--resolved --abort --skip --quit --show-current-patch=? -S=?")
    if not options.has("--continue", "--abort", "--skip", "--quit", "--show-current-patch"):
        _apply_patches(git, options)


def merge_file(git: Git) -> None:
    options = git.scan("-p|--stdout -L= --marker-size=")
    for path in () if options.has("-p") else options.operands[:1]:
        git.files.write(path)
