"""The repository around a project, and its linked worktrees. Read from git's files, since a query would cost more."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from guard.common import GuardError, environment
from parsers import machine


def nearest_holding(start: str, name: str) -> str | None:
    """The folder, from `start` upward, that has an entry of this name."""
    folder = os.path.realpath(start)
    while not is_there(machine.child(folder, name)):
        if folder == "/":
            return None
        folder = os.path.dirname(folder)
    return folder


def upward_from(start: str) -> list[str]:
    folders = [os.path.realpath(start)]
    while folders[-1] != "/":
        folders.append(os.path.dirname(folders[-1]))
    return folders


def is_there(path: str) -> bool:
    """A disk that fails to answer is an error: a policy that cannot be seen must not count as none."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise GuardError(f"cannot look for {path}: {error.strerror}") from error
    return True


def text_of(path: str) -> str:
    """Return the file's text, or "" if there is no such file."""
    try:
        return machine.text_of(path)
    except OSError as error:
        raise GuardError(f"{path} cannot be read: {error.strerror}") from error


def git_folder_of(top: str) -> str:
    """Return the real path of a checkout's git folder. `top` is a real path."""
    path = machine.child(top, ".git")
    if not os.path.isdir(path):
        return os.path.realpath(os.path.join(top, text_of(path).strip().removeprefix("gitdir: ")))
    return os.path.realpath(path) if os.path.islink(path) else path


class Checkouts:
    """Outside git, `top`, `git_folder` and `common_folder` are empty."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.top = nearest_holding(root, ".git") or ""  # of the checkout that holds the root
        self.git_folder = ""
        self.common_folder = ""
        self.main = root  # the root's place in the main checkout
        self.main_top = self.top
        if not self.top:
            return
        self.git_folder = self.common_folder = git_folder_of(self.top)
        if common := text_of(f"{self.git_folder}/commondir").strip():
            self.common_folder = os.path.realpath(os.path.join(self.git_folder, common))
        if self.common_folder != self.git_folder:
            # A bare repository has no main checkout, and stands for it itself.
            self.main_top = os.path.realpath(self.common_folder.removesuffix("/.git"))
            self.main = self._counterpart(self.main_top)

    def _counterpart(self, top: str) -> str:
        return os.path.realpath(top) + self.root[len(self.top) :]

    def linked_roots(self) -> list[str]:
        """Where the project's root is in each linked worktree."""
        folder = f"{self.common_folder}/worktrees"
        if not self.top or not os.path.isdir(folder):
            return []
        markers = [
            os.path.join(folder, name, text_of(f"{folder}/{name}/gitdir").strip()) for name in os.listdir(folder)
        ]
        return [self._counterpart(os.path.dirname(marker)) for marker in markers if os.path.isfile(marker)]

    def top_of(self, root: str) -> str:
        """The top of the checkout in which the project's root is this one."""
        return root.removesuffix(self.root[len(self.top) :])

    def hook_folders(self, tops: Sequence[str] = ()) -> list[str]:
        """A relative `core.hooksPath` is taken from each of `tops`, or from this checkout's."""
        if not self.top:
            return []
        folders = [f"{self.common_folder}/hooks"]
        config = text_of(f"{self.common_folder}/config")
        if "hookspath" in config.lower():
            for quoted, bare in re.findall(r'(?im)^\s*hookspath\s*=[ \t]*(?:"([^"\n]+)|([^\n#;]+))', config):
                chosen = quoted or bare.strip()
                if chosen not in ("", "/dev/null"):
                    path = environment.expand_home(chosen)
                    folders += [os.path.normpath(os.path.join(top, path)) for top in tops or [self.top]]
        return folders

    def has_commit_check(self) -> bool:
        """Whether `writeguard diff` runs before each commit."""
        hooks = "".join(text_of(f"{folder}/pre-commit") for folder in self.hook_folders())
        sections = re.findall(r"(?ims)^\s*\[hook\b.*?(?=^\s*\[|\Z)", text_of(f"{self.common_folder}/config"))
        hooks += "".join(section for section in sections if "pre-commit" in section)
        if "writeguard" in hooks:
            return True
        return "pre_commit" in hooks and "writeguard" in text_of(f"{self.top}/.pre-commit-config.yaml")


def project_of(root: str) -> str:
    """What a project's state and log records are filed under, in whichever of its worktrees the root lies."""
    return Checkouts(root).main
