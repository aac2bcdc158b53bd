"""The subcommands that write history to files: archive, bundle and format-patch."""

from __future__ import annotations

import re

from parsers.machine import GitFailure
from parsers.model.streams import Stream
from parsers.programs.files.archives import Member, note_packing
from parsers.programs.git.invocation import Git
from parsers.programs.git.output import NO_DRIVERS, output_of
from parsers.programs.operands import write_outputs
from parsers.programs.options import Options
from parsers.text import holes

_LONGEST_NAME = 63


def archive(git: Git) -> None:
    options = git.options
    git.files.write_if_named(options.value("-o"))
    stream = git.call.descriptors.get(1)
    if stream is None or not options.operands or options.has("--remote") or not holes.is_known("".join(git.arguments)):
        return

    def members() -> list[Member] | None:
        try:
            paths = _archived_paths(git, options)
        except GitFailure:
            return None
        prefix = options.value("--prefix") or ""
        return None if paths is None else [Member(prefix + path, is_folder=False) for path in paths]

    note_packing(git.files, "-", members)


def _archived_paths(git: Git, options: Options) -> list[str] | None:
    repository = git.seen_repository()
    if repository is None or git.files.cwd != repository.root:
        return None
    commit = repository.commit_of(options.operands[0])
    if commit is None:
        return None
    return list(filter(git.selector(repository, options.operands[1:]), repository.tree(commit)))


def bundle(git: Git) -> None:
    action, *words = git.operands or [""]
    if action == "create":
        write_outputs(git.files, words[:1])


def format_patch(git: Git) -> None:
    options = git.options
    if options.has("--stdout"):
        is_stale = git.state.has_changed
        git.call.print(lambda: output_of(git, is_stale))
    elif options.has("--output"):
        git.files.write_if_named(options.value("--output"))
    else:
        _write_patches(git, options)


def _write_patches(git: Git, options: Options) -> None:
    folder, suffix = options.value("-o") or ".", options.value("--suffix") or ".patch"
    git.files.make_folder(folder)
    patches = _patches(git, options)
    if patches is None:
        git.files.write(f"{folder}/{holes.DIGITS}-{holes.NAME}{suffix}")
        git.world.disk.is_disturbed = True  # or a later step would take them for missing
        return
    for number, (subject, text) in enumerate(patches, start=1):
        name = f"{number:04}-{subject}"[: _LONGEST_NAME - len(suffix)]
        git.files.write(f"{folder}/{name}{suffix}", content=Stream(text))


def _patches(git: Git, options: Options) -> list[tuple[str, str]] | None:
    """Each commit's subject, as it goes into a file's name, and its patch."""
    repository = git.seen_repository()
    counts = [word for word in git.arguments if re.fullmatch(r"-\d+", word)]
    is_plain = all(name in ("-o", "--suffix", "-q") or name[1:].isdigit() for name, _ in options.found)
    is_known = holes.is_known("".join(options.operands)) and not git.state.has_changed
    if not (repository and is_plain and is_known):
        return None
    text = repository.ask("format-patch", "--stdout", *NO_DRIVERS, *counts, "--end-of-options", *options.operands)
    patches = re.split(r"(?m)^(?=From [0-9a-f]{40,64} Mon Sep 17 )", text or "")[1:]
    commits = [patch.split()[1] for patch in patches]
    if not commits:
        return None
    subjects = repository.ask("log", "--no-walk=unsorted", "--format=%f", *commits)
    return list(zip(subjects.splitlines(), patches, strict=False)) if subjects else None
