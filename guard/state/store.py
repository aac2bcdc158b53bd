"""Small JSON documents, written atomically and changed under a lock.

A document whose loss would widen the scope, or lose a user's work, is written with `durable` and read with `read`.
Any other is read with `read_or_forget`, since a power cut can leave it empty.
"""

from __future__ import annotations

import errno
import json
import os
import time

from guard.common import GuardError
from guard.state import make_private_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Document = dict[str, Any]

VERSION = 1
MOST_BYTES = 500_000_000  # that all the state may take
_BLOCK = 4096


class DamagedState(GuardError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path} is damaged ({cause}); the user can run `writeguard doctor`, which names the fix")
        self.path = path
        self.cause = cause


class DiskFull(GuardError, OSError):
    """Also an OSError, for the callers that can do without what they meant to store."""

    def __init__(self, path: str) -> None:
        self.errno = errno.ENOSPC
        self.strerror = f"the disk that holds {os.path.dirname(path)} is full; free some space on it"

    def __str__(self) -> str:
        return str(self.strerror)


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def on_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


def read(path: str) -> Document:
    """Return the document, or an empty one if there is no such file."""
    try:
        with open(path, "rb") as file:
            data = file.read()
        document = json.loads(data)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise DamagedState(path, f"it cannot be read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise DamagedState(path, "it is not JSON" if data else "it is empty") from error
    if not isinstance(document, dict) or document.pop("version", None) != VERSION:
        raise DamagedState(path, "its form is unknown, perhaps that of a newer writeguard")
    return document


def read_or_forget(path: str) -> Document:
    """For state whose loss can only narrow what is allowed."""
    try:
        return read(path)
    except DamagedState:
        return {}


def replace_file(path: str, data: bytes, mode: int = 0o600, *, durable: bool = False) -> None:
    """With `durable`, the new contents are on the disk before this returns, which takes some milliseconds."""
    draft = f"{path}.{os.getpid()}.draft"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(data)
            os.fchmod(file.fileno(), mode)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
        if durable:
            _sync_folder(os.path.dirname(path))
    except OSError as error:
        if is_disk_full(error):
            raise DiskFull(path) from error
        raise
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


def _sync_folder(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # some network file systems cannot sync a folder
            raise
    finally:
        os.close(descriptor)


def write(path: str, document: Document, *, durable: bool = False) -> None:
    make_private_folder(os.path.dirname(path))
    replace_file(path, json.dumps({"version": VERSION, **document}).encode(), durable=durable)


class Lock:
    """Exclusive among processes, and released by the kernel if its holder dies.

    With `patience`, entering gives up after that many seconds.
    """

    def __init__(self, path: str, patience: float | None = None) -> None:
        self._path = f"{path}.lock"
        self._patience = patience

    def __enter__(self) -> None:
        import fcntl

        try:
            make_private_folder(os.path.dirname(self._path))
            self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            if is_disk_full(error):
                raise DiskFull(self._path) from error
            raise
        if self._patience is None:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        else:
            self._wait(time.monotonic() + self._patience)

    def _wait(self, deadline: float) -> None:
        import fcntl

        while True:
            try:
                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            except BlockingIOError:
                if time.monotonic() > deadline:
                    os.close(self._descriptor)
                    raise
                time.sleep(0.005)

    def __exit__(self, *exception: object) -> None:
        os.close(self._descriptor)


class Changing:
    """`with Changing(path) as document:` reads it under the lock, and writes it back unless an error is raised."""

    def __init__(self, path: str, *, durable: bool = False) -> None:
        self._path = path
        self._durable = durable
        self._lock = Lock(path)

    def __enter__(self) -> Document:
        self._lock.__enter__()
        self._document = read_or_forget(self._path)
        return self._document

    def __exit__(self, kind: object, *details: object) -> None:
        try:
            if kind is None:
                write(self._path, self._document, durable=self._durable)
        finally:
            self._lock.__exit__()
