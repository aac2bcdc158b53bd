"""The subcommands that write history to files: archive, bundle and format-patch."""

from __future__ import annotations

from parsers import holes
from parsers.programs.git.invocation import Git
from parsers.programs.git.repository import Repository


def archive(git: Git) -> None:
    options = git.scan("-o|--output= --format= --prefix= --remote= --add-file=")
    git.files.write(options.value("-o") or "")
    stream = git.call.descriptors.get(1)
    if stream is None or not options.operands or options.has("--remote") or not holes.is_known("".join(git.arguments)):
        return

    def members() -> list[tuple[str, bool, str]] | None:
        repository = git.find_repository()
        commit = repository.commit_of(options.operands[0]) if isinstance(repository, Repository) else None
        if not isinstance(repository, Repository) or commit is None or git.files.cwd != repository.root:
            return None
        selects = git.selector(repository, options, options.operands[1:])
        return [
            ((options.value("--prefix") or "") + path, False, "") for path in repository.tree(commit) if selects(path)
        ]

    git.world.archives[stream.identity] = members


def bundle(git: Git) -> None:
    words = [word for word in git.arguments if not word.startswith("--")]
    if words[:1] == ["create"] and words[1:2] != ["-"]:
        git.files.write("".join(words[1:2]))


def format_patch(git: Git) -> None:
    options = git.scan("-o|--output-directory= --output= --stdout --suffix= -v|--reroll-count= --subject-prefix=")
    if options.has("--stdout"):
        from parsers.programs.git.output import output_of

        is_stale = git.world.has_git_changed
        git.call.print(lambda: output_of(git, is_stale))
    elif options.has("--output"):
        git.files.write(options.value("--output") or "")
    else:
        git.files.make_folder(folder := options.value("-o") or ".")
        git.files.write(f"{folder}/{holes.DIGITS}-{holes.NAME}{options.value('--suffix') or '.patch'}")
