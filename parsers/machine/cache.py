"""Results that are slow to build, kept on disk under their own input."""

from __future__ import annotations

import marshal
import os
import sys
from _thread import get_ident
from binascii import crc32
from collections.abc import Callable, Iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Value = TypeVar("Value")


def cached(folder: str | None, name: str, key: bytes, build: Callable[[], Value]) -> Value:
    """Return `build()`, from the folder if it holds an intact result for exactly this key."""
    if folder is None:
        return build()
    path = f"{folder}/{name}.{sys.implementation.cache_tag}"
    try:
        with open(path, "rb") as file:
            checksum, body = file.read(4), file.read()
        if checksum == crc32(body).to_bytes(4):
            stored: tuple[bytes, Value] = marshal.loads(body)
            if stored[0] == key:
                return stored[1]
    except (OSError, EOFError, ValueError):
        pass
    value = build()
    _store(path, marshal.dumps((key, value)))  # type: ignore[arg-type]
    return value


def stamp_of(paths: Iterable[str]) -> bytes:
    """For a key that must change with these files. An installer may set a file's date, but not its change time."""
    statuses = map(os.stat, filter(os.path.exists, paths))
    return repr([(status.st_size, status.st_ctime_ns) for status in statuses]).encode()


def _store(path: str, body: bytes) -> None:
    draft = f"{path}.{os.getpid()}.{get_ident()}"
    try:
        folder = os.path.dirname(path)
        for private in (os.path.dirname(folder), folder):
            os.makedirs(private, 0o700, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(crc32(body).to_bytes(4) + body)
        os.replace(draft, path)
    except OSError:
        pass  # the cache only saves time
