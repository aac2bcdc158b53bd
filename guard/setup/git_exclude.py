"""Keep a settings file that names this machine's paths out of commits, through git's personal exclude file."""

import os
from pathlib import Path

from guard.common.checkouts import Checkouts
from guard.policy.patterns import escaped
from parsers.machine import Machine


def _entry(path: Path) -> tuple[Path, bytes] | None:
    checkouts = Checkouts(str(path.parent))
    if not checkouts.top or not path.is_relative_to(checkouts.top):
        return None
    lines = f"\n# writeguard\n/{escaped(str(path.relative_to(checkouts.top)))}\n"
    return Path(checkouts.common_folder, "info/exclude"), os.fsencode(lines)


def _is_listed(path: Path, *options: str) -> bool:
    return bool(Machine(os.environ).git(str(path.parent), "ls-files", *options, "--", path.name))


def is_tracked(path: Path) -> bool:
    return _is_listed(path)


def is_ignored(path: Path) -> bool:
    return _is_listed(path, "-o", "-i", "--exclude-standard")


def exclude(path: Path) -> None:
    if _is_listed(path, "-o", "--exclude-standard") and (entry := _entry(path)):
        file, lines = entry
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as stream:
            stream.write(lines)


def include_again(path: Path) -> None:
    if (entry := _entry(path)) and entry[0].is_file():
        file, lines = entry
        if lines in (text := file.read_bytes()):
            file.write_bytes(text.replace(lines, b""))
