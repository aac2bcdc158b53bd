"""The subcommands that write history to files: archive, bundle and format-patch."""

from __future__ import annotations

from parsers.programs.git.invocation import Git
from parsers.programs.git.output import output_of
from parsers.programs.operands import write_outputs
from parsers.text import holes


def archive(git: Git) -> None:
    git.files.write_if_named(git.options.value("-o"))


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
