"""A throw-away folder in which a real shell runs a command, and the disk before and after."""

from __future__ import annotations

import os
import stat
import subprocess
import sys
import weakref
from collections.abc import Iterable
from pathlib import Path

from guard.fuzz.example import History
from guard.fuzz.launcher import Launcher
from parsers.shell import BASH, Shell

FILES = ("a.txt", "b c.txt", "é.txt", "-n", "line\nbreak", "it's", "d/e.txt", "d/f/g.py", "s p/h.txt")
FOLDERS = ("d", "d/f", "s p", "empty")
LINKS = {"to-file": "d/e.txt", "to-folder": "d/f", "dangling": "d/none"}
TRACKED = ("a.txt", "b c.txt", "é.txt", "d/e.txt", "d/f/g.py")
# No generated command climbs more than a few folders, so from this deep it cannot leave the sandbox.
_DEPTH = "1/2/3/4/5/6/7/8/project"
_ZSH_FILES = "zsh-own-"  # zsh's temporary files, as for `=(...)`, which it leaves behind after an error
_LONGEST_WATCHED = 200  # characters of a path in the project. Anything deeper lies in a new folder, which is seen
_LONG_AGO = (10**9, 10**9)
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_WITHOUT_STARTUP_FILES = {"bash": "--norc", "zsh": "-f"}
Snapshot = dict[str, tuple[int, ...]]


def can_jail() -> bool:
    if sys.platform != "linux":
        return False
    from guard.fence import bubblewrap

    return bubblewrap.is_available()


class Sandbox:
    def __init__(self, folder: str, is_jailed: bool, shell: Shell = BASH) -> None:
        self.shell = shell
        self.top = Path(os.path.realpath(folder), "box")
        self.project = self.top / _DEPTH
        self.is_jailed = is_jailed
        self._launcher: Launcher | None = None
        self.top.mkdir(exist_ok=True)
        self._folder_mode = stat.S_IMODE(self.top.stat().st_mode)
        path = f"{os.path.dirname(sys.executable)}:{os.environ.get('PATH', os.defpath)}"
        self.environment = {"PATH": path, "HOME": str(self.top), "TMPDIR": str(self.top), "LC_ALL": _LOCALE}
        self.environment["TMPPREFIX"] = f"{self.top}/{_ZSH_FILES}"
        self.environment |= {
            f"GIT_{who}_{what}": "t@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
        }
        self.environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": str(self.top), "GIT_EDITOR": "true"}

    def reset(self, history: History | None, files: Iterable[tuple[str, str]] = ()) -> None:
        self._clear()
        for folder in FOLDERS:
            os.mkdir(f"{self.project}/{folder}")
        for name, target in LINKS.items():
            os.symlink(target, f"{self.project}/{name}")
        for name in FILES:
            self._write(name, "old\ntext\n")
        for name, text in files:
            self._write(name, text)
        if history:
            self._commit(history)

    def _clear(self) -> None:
        """Empty the sandbox, but keep its deep chain of folders, which is slow to make."""
        folder = str(self.top)
        for step in (*_DEPTH.split("/"), None):
            if not os.path.lexists(folder):
                os.makedirs(folder)
            if strays := [entry.path for entry in os.scandir(folder) if not self._is_intact_step(entry, step)]:
                _remove(strays)
            folder = f"{folder}/{step}"

    def _is_intact_step(self, entry: os.DirEntry[str], step: str | None) -> bool:
        return entry.name == step and entry.stat(follow_symlinks=False).st_mode == stat.S_IFDIR | self._folder_mode

    def _write(self, name: str, text: str) -> None:
        path = f"{self.project}/{name}"
        if not os.path.isdir(os.path.dirname(path)):
            os.mkdir(os.path.dirname(path))
        with open(path, "wb", buffering=0) as file:
            file.write(text.encode())
        os.utime(path, _LONG_AGO)

    def _git(self, *arguments: str, stdin: str = "") -> None:
        subprocess.run(
            ["git", *arguments],
            cwd=self.project,
            env=self.environment,
            input=stdin.encode(),
            check=True,
            capture_output=True,
        )

    def _commit(self, history: History) -> None:
        script = _commit_script("base", TRACKED, "old\ntext\n")
        script += _commit_script("main", history.main, "main\ntext\n", parent="base")
        script += _commit_script("side", history.side, "side\ntext\n", parent="base")
        self._git("init", "-q", "--template=", "-b", "main")
        self._git("fast-import", "--quiet", stdin=script)
        self._git("reset", "-q", "--hard")
        for name in history.main:
            if name[0] == "-":
                (self.project / name[1:]).unlink(missing_ok=True)
        for name in history.edited + history.staged:
            self._write(name, "edited\ntext\n")
        # Git rewrites a file whose time is too close to the index's own, even if it is unchanged.
        for name in {*TRACKED, *history.main}:
            if (self.project / name).is_file():
                os.utime(self.project / name, _LONG_AGO)
        self._git("update-index", "-q", "--add", "--refresh", "--", *history.staged)

    def snapshot(self) -> Snapshot:
        state: Snapshot = {}
        pending = [str(self.top)]
        while pending:
            for entry in list(os.scandir(pending.pop())):
                if entry.name.startswith(_ZSH_FILES):
                    continue
                status = entry.stat(follow_symlinks=False)
                if not stat.S_ISDIR(status.st_mode):
                    details = (status.st_size, status.st_mtime_ns, status.st_ino, status.st_nlink)
                    state[entry.path] = (status.st_mode, *details)
                elif entry.name != ".git":
                    state[entry.path] = (status.st_mode,)
                    if len(entry.path) < len(str(self.project)) + _LONGEST_WATCHED:
                        pending.append(entry.path)
        return state

    def close(self) -> None:
        if self._launcher:
            self._launcher.close()
        self._clear()

    def shell_command(self, command: str) -> list[str]:
        return [self.shell.name, _WITHOUT_STARTUP_FILES[self.shell.name], "-c", command]

    def run(self, command: str) -> bool:
        """Run the command, and say whether it succeeded with nothing on standard error."""
        if self._launcher is None or not self._launcher.is_running or self._launcher.environment != self.environment:
            top = str(self.top)
            jail = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", top, top, "--die-with-parent"]
            self._launcher = Launcher(jail if self.is_jailed else [], self.environment)
            weakref.finalize(self, self._launcher.close)
        return self._launcher.run(self.shell_command(command), str(self.project))


def _remove(paths: list[str]) -> None:
    """A folder that is copied into itself can get too deep for `shutil.rmtree`."""
    subprocess.run(["rm", "-rf", "--", *paths], check=True)


def _commit_script(branch: str, changes: tuple[str, ...], text: str, parent: str | None = None) -> str:
    """For `git fast-import`."""
    lines = [f"commit refs/heads/{branch}", "committer t <t@example.com> 1 +0000", "data 0"]
    if parent:
        lines.append(f"from refs/heads/{parent}")
    for name in changes:
        if name.startswith("-"):
            lines.append(f"D {name[1:]}")
        else:
            lines += [f"M 644 inline {name}", f"data {len(text)}", text]
    return "\n".join(lines) + "\n\n"
