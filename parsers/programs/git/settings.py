"""git config, and the settings of git lfs."""

from __future__ import annotations

import re

from parsers.effects import SETTINGS
from parsers.model.world import Status
from parsers.programs.git.invocation import Git, UnseenRepository
from parsers.programs.git.operations import locate_change
from parsers.programs.options import Options

# Settings that can make git neither run a program nor look elsewhere for its files.
_INERT_KEYS = (
    r"(?:branch|user|author|committer|pull|push|fetch|color|advice|status|log|rerere|rebase|column|i18n|"
    r"init(?=\.defaultbranch))\..*"
    r"|remote\.(?:.*\.(?:url|pushurl|fetch|push|prune|tagopt|gh-resolved)|pushdefault)"
    r"|core\.(?:autocrlf|eol|safecrlf|filemode|ignorecase|quotepath|longpaths|whitespace|abbrev|commentchar)"
    r"|(?:commit|tag)\.(?:gpgsign|verbose|sort)|merge\.(?:ff|conflictstyle|log)|diff\.(?:renames|algorithm|colormoved)"
    r"|gc\.(?!recentobjectshook).*|(?:index|pack|feature|checkout|stash|grep|blame|worktree)\..*"
    r"|submodule\.(?:.*\.(?:url|active|branch|shallow|ignore)|active|recurse)"
    r"|remote\..*\.(?:promisor|partialclonefilter|mirror|prunetags)"
    r"|core\.(?:sparsecheckout\w*|symlinks|precomposeunicode|logallrefupdates|untrackedcache|preloadindex|compression)"
    r"|gpg\.format|http\.postbuffer|lfs\.(?:repositoryformatversion|.*\.(?:access|locksverify))"
    r"|diff\.(?:context|mnemonicprefix|noprefix|submodule|indentheuristic)"
    r"|merge\.(?:autostash|renames|renamelimit|stat)"
)
_WRITING_OPTIONS = "--unset --unset-all --add --replace-all --rename-section --remove-section".split()
_READING_OPTIONS = "--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool".split()
_ACTIONS = ("get", "list", "set", "unset", "edit", "rename-section", "remove-section")


def config(git: Git) -> None:
    options = git.options
    action, words = None, options.operands
    if words and words[0] in _ACTIONS:
        action, *words = words
    if action in ("get", "list") or options.has("--list", *_READING_OPTIONS):
        return
    if not (action or options.has("--edit", *_WRITING_OPTIONS) or len(words) > 1):
        return
    key = words[0].lower() if words else ""
    value = words[1] if len(words) > 1 else ""
    is_refresh = key == "core.hookspath" and not options.found and len(words) == 2 and _hooks_path(git) == value
    git.state.settings.append((key, value))
    if path := _named_file(git, options):
        git.files.write(path)
        return
    locate_change(git, SETTINGS)
    if not (is_refresh or _is_inert(key, action, options)) and (found := git.find_repository()):
        folder = f"{found.root}/.git" if isinstance(found, UnseenRepository) else found.common_folder
        git.files.write(f"{folder}/config")


def _hooks_path(git: Git) -> str | None:
    """A project's install script sets it each time, and changes nothing by that."""
    repository = git.seen_repository()
    line = repository.ask("config", "--local", "core.hooksPath") if repository else None
    return line and line.removesuffix("\n")


def _named_file(git: Git, options: Options) -> str | None:
    """None for the repository's own."""
    if path := options.value("-f"):
        return path
    if options.has("--global"):
        return git.call.variable("GIT_CONFIG_GLOBAL") or f"{git.call.variable('HOME')}/.gitconfig"
    if options.has("--system"):
        return git.call.variable("GIT_CONFIG_SYSTEM") or "/etc/gitconfig"
    return None


def _is_inert(key: str, action: str | None, options: Options) -> bool:
    if action == "rename-section" or options.has("--rename-section"):
        return False
    if action == "remove-section" or options.has("--remove-section"):
        key += "."
    return is_inert_key(key)


def is_inert_key(key: str) -> bool:
    """The key is in lower case."""
    return re.fullmatch(_INERT_KEYS, key) is not None


def lfs(git: Git) -> Status:
    options = git.options
    action, *patterns = options.operands or [""]
    if action in ("track", "untrack") and patterns:
        git.files.write(".gitattributes")
    elif action in ("install", "uninstall"):
        git.call.run(["git", "config", "--local" if options.has("--local") else "--global", "filter.lfs.clean", ""])
    return git.opaque()
