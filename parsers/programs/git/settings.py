"""git config, and the settings of git lfs."""

from __future__ import annotations

import re

from parsers.model.world import Status
from parsers.programs.git.invocation import Git
from parsers.programs.git.repository import Repository
from parsers.programs.git.state import GitState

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
    git.world.state(GitState).settings[key] = "".join(words[1:2])
    if path := options.value("-f"):
        git.files.write(path)
    elif options.has("--global", "--system"):
        personal = git.call.variable("GIT_CONFIG_GLOBAL") or f"{git.call.variable('HOME')}/.gitconfig"
        git.files.write(personal if options.has("--global") else "/etc/gitconfig")
    elif not re.fullmatch(
        _INERT_KEYS, key + "." * ("section" in action or options.has("--remove-section"))
    ) or options.has("--rename-section"):
        found = git.find_repository()
        if found:
            folder = found.common_folder if isinstance(found, Repository) else f"{found}/.git"
            git.files.write(f"{folder}/config")


def lfs(git: Git) -> Status:
    options = git.scan("--local --skip-repo")
    action, *patterns = options.operands or [""]
    if action in ("track", "untrack") and patterns:
        git.files.write(".gitattributes")
    elif action in ("install", "uninstall"):
        git.call.run(["git", "config", "--local" if options.has("--local") else "--global", "filter.lfs.clean", ""])
    return git.call.opaque(git.via)
