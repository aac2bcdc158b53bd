"""The subcommands that make checkouts, change settings or export history."""

from __future__ import annotations

import posixpath
import re

from parsers import holes, transfer
from parsers.disk import Node, child
from parsers.effects import CREATE, Write
from parsers.machine import FOLDER
from parsers.programs.git.invocation import Git
from parsers.programs.git.repository import Repository
from parsers.world import LIKELY

# Settings that can make git neither run a program nor look elsewhere for its files.
_INERT_KEYS = (
    r"(?:branch|user|author|committer|pull|push|fetch|color|advice|status|log|gc|rerere|rebase|column|i18n|"
    r"init(?=\.defaultbranch))\..*"
    r"|remote\.(?:.*\.(?:url|pushurl|fetch|push|prune|tagopt|gh-resolved)|pushdefault)"
    r"|core\.(?:autocrlf|eol|safecrlf|filemode|ignorecase|quotepath|longpaths|whitespace|abbrev|commentchar)"
    r"|(?:commit|tag)\.(?:gpgsign|verbose|sort)|merge\.(?:ff|conflictstyle|log)|diff\.(?:renames|algorithm|colormoved)"
)
_CONFIG_WRITES = ("--unset", "--unset-all", "--add", "--replace-all", "--rename-section", "--remove-section", "-e")
_CONFIG_READS = ("--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color", "--get-colorbool", "-l")


def _new_checkout(git: Git, path: str, is_branch_move: bool = False) -> int | None:
    files, disk = git.files, git.world.disk
    place = files.locate(path)
    if place is None or (disk.node(place).exists and disk.entries(place) and not disk.is_disturbed):
        return None  # git refuses a folder that is not empty
    for write in (Write(place, CREATE, git.via, is_folder=True), Write(child(place, holes.DEEP), CREATE, git.via)):
        write.is_checkout, write.is_branch_move = True, is_branch_move
        git.world.write(write)
    missing = [place]
    while disk.node(posixpath.dirname(missing[-1])).exists is False:
        missing.append(posixpath.dirname(missing[-1]))
    for folder in (*reversed(missing), f"{place}/.git"):
        disk.put(folder, Node(FOLDER))
    disk.add_unknown_names(place)
    return LIKELY


def clone(git: Git) -> int | None:
    options = git.scan(
        "-b|--branch= -o|--origin= -u|--upload-pack= -c|--config= -j|--jobs= --depth= --reference= "
        "--template= --filter= "
        "--separate-git-dir= --shallow-since= --shallow-exclude= --revision= --bare|--mirror"
    )
    if not options.operands:
        return None
    for folder in options.values("--separate-git-dir"):
        git.files.fill(folder)
    name = (
        transfer.base_name(options.operands[0].rstrip("/").removesuffix("/.git"))
        .rpartition(":")[2]
        .removesuffix(".git")
    )
    return _new_checkout(git, options.operands[1] if options.operands[1:] else name + ".git" * options.has("--bare"))


def init(git: Git) -> int:
    options = git.scan("-b|--initial-branch= --template= --separate-git-dir= --object-format= --bare")
    folder = options.operands[0] if options.operands else "."
    if options.has("--bare"):
        git.files.fill(folder)
    elif not git.files.node(f"{folder}/.git").exists:
        git.files.fill(f"{folder}/.git")
    return LIKELY


def worktree(git: Git) -> int | None:
    options = git.scan("-b|-B= --reason= -f|--force")
    action, *words = options.operands or [""]
    if action == "add" and words:
        return _new_checkout(git, words[0], is_branch_move=git.files.node(words[0]).exists is not True)
    if action not in ("remove", "move") or not words:
        return None
    git.require_known(*words)
    listing = git.repository().ask("worktree", "list", "--porcelain") or ""
    by_name = [path for path in re.findall(r"(?m)^worktree (.*)$", listing)[1:] if path.endswith(f"/{words[0]}")]
    path = by_name[0] if by_name and not git.files.is_folder(words[0]) else words[0]
    already = len(git.world.effects.writes)
    if action == "remove":
        git.files.remove(path, recursive=True)
    elif words[1:]:
        transfer.move(git.files, path, transfer.landing(git.files, path, words[1]))
    for write in git.world.effects.writes[already:]:
        # Unforced, git removes only a worktree that holds no uncommitted work.
        write.is_checkout, write.is_branch_move = True, not options.has("-f")
    return None


def config(git: Git) -> None:
    options = git.scan(
        "-f|--file= --blob= -t|--type= --default= --comment= --value= --global --system --local --worktree "
        "-e|--edit -l|--list " + " ".join(_CONFIG_WRITES[:-1] + _CONFIG_READS[:-1])
    )
    action, words = "", options.operands
    if words and words[0] in ("get", "list", "set", "unset", "edit", "rename-section", "remove-section"):
        action, words = words[0], words[1:]
    if (
        action in ("get", "list")
        or options.has(*_CONFIG_READS)
        or not (action or options.has(*_CONFIG_WRITES) or words[1:])
    ):
        return
    key = words[0].lower() if words else ""
    git.world.git_settings[key] = "".join(words[1:2])
    if path := options.value("-f"):
        git.files.write(path)
    elif options.has("--global", "--system"):
        personal = git.call.variable("GIT_CONFIG_GLOBAL") or f"{git.call.variable('HOME')}/.gitconfig"
        git.files.write(personal if options.has("--global") else "/etc/gitconfig")
    elif not re.fullmatch(
        _INERT_KEYS, key + "." * ("section" in action or options.has("--remove-section"))
    ) or options.has("--rename-section"):
        found = git.find_repository()
        git.files.write(
            f"{found.common_folder}/config"
            if isinstance(found, Repository)
            else f"{found}/.git/config"
            if found
            else ""
        )


def submodule(git: Git) -> int | None:
    options = git.scan("-b|--branch= --name= --depth= --reference= -j|--jobs=")
    action, *words = options.operands or ["status"]
    if action in ("status", "summary"):
        return None
    if action in ("add", "set-url", "set-branch") and words:
        git.files.write(f"{git.repository().root}/.gitmodules")
    if action == "add" and words:
        return _new_checkout(git, words[1] if words[1:] else transfer.base_name(words[0]).removesuffix(".git"))
    for path in words if action == "deinit" else ():
        git.files.remove(path, recursive=True)
    return git.call.opaque(git.via)


def sparse_checkout(git: Git) -> None:
    if git.arguments[:1] not in (["list"], ["check-rules"], []):
        git.files.fill(git.repository().root, "modify")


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
