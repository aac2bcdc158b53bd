"""The subcommands that work on named files: clean, rm, mv, apply, am and merge-file."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from parsers.machine import is_within
from parsers.model import transfer
from parsers.model.files import Files
from parsers.programs.files.patches import apply_pair, diff_files, read_patch
from parsers.programs.git.invocation import Git, UnseenRepository
from parsers.programs.git.merge import resumes
from parsers.programs.git.repository import Repository
from parsers.programs.git.trees import take
from parsers.programs.options import Options
from parsers.text import globbing, holes


def clean(git: Git) -> None:
    options = git.options
    repository = git.repository()
    selects = git.selector(repository, options.operands or ["."])
    for place in repository.removable(git.files.cwd, *_as_clean_arguments(options)):
        git.operation.sparing[place] = _options_to_spare(git, place, repository.root)
        if not git.state.has_changed or posixpath.relpath(place, repository.root) not in repository.index:
            git.remove(place)
    if git.state.has_changed and not options.has("-X"):
        # An earlier step may have left files untracked that git still lists as tracked.
        untracked = repository.work.keys() - repository.index.keys()
        paths = sorted(filter(selects, untracked & repository.index_on_disk.keys()))
        repository.check_out({}, paths, git.writing(discards=True))


def _options_to_spare(git: Git, place: str, root: str) -> list[str]:
    """With `-X`, what is ignored goes, so the place and all in it must stop being ignored."""
    pattern = globbing.quote(place.removeprefix(root))
    if not git.options.has("-X"):
        return ["-e", pattern]
    return ["-e", f"!{pattern}", *(["-e", f"!{pattern}/**"] if git.files.is_folder(place) else [])]


def _as_clean_arguments(options: Options) -> list[str]:
    """For asking git, with a star for each unknown name."""
    flags = [name for name, _ in options.found if name in ("-d", "-x", "-X", "-f")]
    exclusions = [f"--exclude={pattern}" for pattern in options.values("-e") if holes.is_known(pattern)]
    specs = [re.sub(f"[{holes.DEEP}{holes.NAME}{holes.DIGITS}]", "*", spec) for spec in options.operands]
    return [*flags, *exclusions, "--", *specs]


def rm(git: Git) -> None:
    options = git.options
    if not (options.operands or options.has("--pathspec-from-file")):
        return
    if options.has("--cached"):
        git.change_index(options.operands, partial(_remove_tracked, git, options))
    elif _names_paths_in_unseen_repository(git, options):
        for path in options.operands:
            git.world.may_fail(partial(git.files.remove, path, recursive=options.has("-r")))  # untracked ones stay
    else:
        _remove_tracked(git, options, git.repository())


def _names_paths_in_unseen_repository(git: Git, options: Options) -> bool:
    """True if all operands are literal paths in a repository that cannot be queried."""
    if options.has("--pathspec-from-file") or any(re.search(r"^:|[*?\[\\]", spec) for spec in options.operands):
        return False
    found = git.find_repository()
    if not isinstance(found, UnseenRepository):
        return False
    return not any(is_within(found.root, git.files.resolve(path, follow=False)) for path in options.operands)


def _remove_tracked(git: Git, options: Options, repository: Repository) -> None:
    paths = git.tracked_operands(repository)
    repository.may_have_failed |= not options.has("-f") and repository.is_in_the_way(paths)
    if not options.has("--cached"):
        repository.check_out({}, paths, git.writing(discards=git.is_forced))
    take(repository.index, {}, paths)


def mv(git: Git) -> None:
    options = git.options
    if not options.operands:
        return
    sources, target = transfer.sources_and_destination(git.files, options.operands)
    for source in sources:
        destination = transfer.landing(git.files, source, target)
        old, new = (git.files.resolve(path, follow=False) for path in (source, destination))
        transfer.move(git.files, source, destination)
        git.later(partial(_note_move, old, new))


def _note_move(source: str, destination: str, repository: Repository) -> None:
    old, new = (posixpath.relpath(place, repository.root) for place in (source, destination))
    if not any(is_within(path, old) for path in repository.index) or new in repository.work:
        repository.may_have_failed = True
    for tree in (repository.index, repository.work):
        moved = {path: entry for path, entry in tree.items() if is_within(path, old)}
        take(tree, {}, moved)
        tree |= {new + path.removeprefix(old): entry for path, entry in moved.items()}


def _apply_patches(git: Git, options: Options) -> None:
    repository, files = git.seen_repository(), git.files
    if _reverses_edits(git):
        files = files.discarding()
    for source in options.operands or ["-"]:
        if source != "-" and files.node(source).exists is False and not git.world.disk.is_disturbed:
            continue
        text = _exported_patches(git, source) or read_patch(git.call, files, source)
        # The paths of git's own diffs start at the root; those of other diffs, at the working folder.
        _apply_patch(files.inside(repository.root) if repository and "diff --git " in text else files, options, text)
    if repository:
        repository.may_have_failed = True  # the patch's changes are not carried into the trees


def _reverses_edits(git: Git) -> bool:
    """Whether the call ends `git diff | git apply -R`, which leaves the edits nowhere."""
    earlier = [step.subcommand for step in git.world.effects.git[-2:-1]]
    return git.options.has("-R") and git.operands in ([], ["-"]) and earlier == ["diff"]


def _exported_patches(git: Git, source: str) -> str:
    """The names that an earlier `git format-patch` gives are not known, so each stands for all of its patches."""
    place = holes.assume_present(git.files.resolve(source))
    if holes.is_known(place) and git.files.node(place).exists:
        return ""
    texts = [text() for names, text in git.state.patches if place == names or holes.to_pattern(names).fullmatch(place)]
    return "" if None in texts else "".join(filter(None, texts))


def _apply_patch(files: Files, options: Options, text: str) -> None:
    strip = options.number("-p")
    folder = options.value("--directory") or ""
    for pair in diff_files(text, 1 if strip is None else strip):
        old, new = (name and posixpath.join(folder, name) for name in pair)
        if not _is_included(options, new or old or ""):
            continue
        if options.has("-R"):
            old, new = new, old
        apply_pair(files, old, new)


def _is_included(options: Options, path: str) -> bool:
    for name, pattern in options.found:
        if name in ("--include", "--exclude") and pattern and globbing.matches(pattern, path):
            return name == "--include"
    return not options.has("--include")


def apply(git: Git) -> None:
    options = git.options
    only_reports = options.has("--stat", "--numstat", "--summary", "--check") and not options.has("--apply")
    if not only_reports and not options.has("--cached"):
        _apply_patches(git, options)


def am(git: Git) -> None:
    if not resumes(git):
        _apply_patches(git, git.options)


def merge_file(git: Git) -> None:
    options = git.options
    if options.operands and not options.has("-p", "--object-id"):
        git.files.write(options.operands[0])
