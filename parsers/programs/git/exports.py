"""The subcommands that write history to files: archive, bundle and format-patch."""

from __future__ import annotations

from parsers.programs import write_outputs
from parsers.programs.git.invocation import Git
from parsers.programs.git.output import output_of
from parsers.text import holes


def archive(git: Git) -> None:
    git.files.write_if_named(git.options.value("-o"))


def bundle(git: Git) -> None:
    action, *words = git.operands or [""]
    if action == "create":
        write_outputs(git.files, words[:1])


def format_patch(git: Git) -> None:
    options, is_stale = git.options, git.state.has_changed
    if options.has("--stdout"):
        git.call.print(lambda: output_of(git, is_stale))
    elif options.has("--output"):
        git.files.write_if_named(options.value("--output"))
    else:
        folder, suffix = options.value("-o") or ".", options.value("--suffix") or ".patch"
        git.files.make_folder(folder)
        names = f"{folder}/{holes.DIGITS}-{holes.NAME}{suffix}"
        git.files.write(names)
        git.world.disk.is_disturbed = True  # or a later step would take the patches for missing
        counts = [word for word in git.arguments if word[:1] == "-" and word[1:].isdigit()]
        revisions = [word for word in options.operands if word not in counts]
        printing = Git(git.call.child(["git", "format-patch", "--stdout", *counts, *revisions], cwd=git.files.cwd))
        git.state.patches.append((git.files.resolve(names), lambda: output_of(printing, is_stale)))
