"""A short cut for imports, on which a hook call spends most of its time.

It goes straight to Python's own compiled file, and takes it on Python's own terms: the file must record its source's
present time and size. Anything missing, outdated or unusual is left to the ordinary import, which renews the file.
"""

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # `importlib` offers the same, but is slow to load
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, ModuleType

_OWN_PACKAGES = {"guard", "parsers"}
_STANDARD_MODULES = set(
    "__future__ ast collections contextlib contextvars copyreg enum functools json keyword operator re reprlib shlex "
    "types".split()
)
_STANDARD_FOLDER = os.path.dirname(os.__file__)
_CHECKED_BY_TIME = MAGIC_NUMBER + bytes(4)  # how such a compiled file starts; its time and size follow (PEP 552)


def take_short_cut() -> None:
    """For the guard's own programs. It would be out of place in a process that uses the guard as a library."""
    has_other_files = sys.flags.optimize or sys.pycache_prefix
    if not has_other_files and _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


class _Finder:
    def find_spec(self, name: str, folders: "Sequence[str] | None", target: object = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if name in _STANDARD_MODULES:
            return _spec_in(_STANDARD_FOLDER, name)
        if folders and (package in _OWN_PACKAGES or package in _STANDARD_MODULES):
            return _spec_in(folders[0], name)
        return None


_FINDER = _Finder()


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, code: "CodeType") -> None:
        self.name, self.path, self._code = name, path, code

    def exec_module(self, module: "ModuleType") -> None:
        module.__file__ = self.path
        exec(self._code, vars(module))


def _spec_in(folder: str, name: str) -> ModuleSpec | None:
    stem = name.rpartition(".")[2]
    is_package = os.access(f"{folder}/{stem}/__init__.py", os.F_OK)
    if is_package:
        folder, stem = f"{folder}/{stem}", "__init__"
    path = f"{folder}/{stem}.py"
    code = _current_code(path, f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc")
    if code is None:
        return None
    spec = ModuleSpec(name, _Loader(name, path, code), origin=path)
    if is_package:
        spec.submodule_search_locations = [folder]
    return spec


def _contents(path: str) -> bytes:
    """In half the system calls that a file object makes."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.pread(descriptor, os.lseek(descriptor, 0, os.SEEK_END), 0)
    finally:
        os.close(descriptor)


def _current_code(source: str, compiled: str) -> "CodeType | None":
    try:
        status = os.stat(source)
        data = _contents(compiled)
    except OSError:
        return None
    seconds = int(status.st_mtime) % 2**32
    header = _CHECKED_BY_TIME + seconds.to_bytes(4, "little") + status.st_size.to_bytes(4, "little")
    if not data.startswith(header):
        return None
    code: CodeType = marshal.loads(data[len(header) :])
    return code
