"""The subcommands that write history to files: archive, bundle and format-patch."""

from __future__ import annotations

from parsers.machine import GitFailure
from parsers.programs.files.archives import Member, note_packing
from parsers.programs.git.invocation import Git
from parsers.programs.git.output import output_of
from parsers.programs.operands import write_outputs
from parsers.programs.options import Options
from parsers.text import holes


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
        folder, suffix = options.value("-o") or ".", options.value("--suffix") or ".patch"
        git.files.make_folder(folder)
        git.files.write(f"{folder}/{holes.DIGITS}-{holes.NAME}{suffix}")
        git.world.disk.is_disturbed = True  # or a later step would take the patches for missing
