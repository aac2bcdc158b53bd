"""Seatbelt's filters, which say of a path whether a rule applies, and the profile that is made of such rules."""

from __future__ import annotations

from collections.abc import Iterable

ANY_WRITE, UNLINK = "file-write*", "file-write-unlink"  # a rename counts as an unlink of its source
_ALL, _ANY, _NOT = "require-all", "require-any", "require-not"
_PREAMBLE = (
    "(version 1)",
    "(allow default)",
    f"(deny {ANY_WRITE})",
    # F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file through a descriptor that was opened for reading.
    "(deny system-fcntl (fcntl-command 80 110))",
    # No setuid program starts in a sandbox. ps is one, writes nothing, and is run by CMake and many scripts.
    '(allow process-exec (with no-sandbox) (literal "/bin/ps"))',
)


class Filter:
    """Either a test of one value, such as `subpath`, or a combination of other filters."""

    def __init__(self, name: str, value: str = "", parts: Iterable[Filter] = ()) -> None:
        self.name = name
        self.value = value
        self.parts = list(parts)


NOTHING, EVERYTHING = Filter(_ANY), Filter(_ALL)
IS_FOLDER = Filter("vnode-type", "DIRECTORY")


def literal(path: str) -> Filter:
    return Filter("literal", path)


def subpath(path: str) -> Filter:
    return Filter("subpath", path)


def regex(expression: str) -> Filter:
    return Filter("regex", expression)


def any_of(filters: Iterable[Filter]) -> Filter:
    return _combined(_ANY, filters, NOTHING, EVERYTHING)


def all_of(filters: Iterable[Filter]) -> Filter:
    return _combined(_ALL, filters, EVERYTHING, NOTHING)


def _combined(name: str, filters: Iterable[Filter], neutral: Filter, deciding: Filter) -> Filter:
    """Never an empty combination, since what Seatbelt makes of one is not known."""
    parts: list[Filter] = []
    for part in filters:
        if part is deciding:
            return deciding
        parts += part.parts if part.name == name else [part]
    if len(parts) > 1:
        return Filter(name, parts=parts)
    return parts[0] if parts else neutral


def negated(original: Filter) -> Filter:
    """`require-not` is put only around single tests, as in the profiles that are known to work."""
    if original.name == _ALL:
        return any_of(map(negated, original.parts))
    if original.name == _ANY:
        return all_of(map(negated, original.parts))
    return original.parts[0] if original.name == _NOT else Filter(_NOT, parts=[original])


class Profile:
    """Of the rules for one operation, the last that applies decides. Plain paths are passed as parameters."""

    def __init__(self) -> None:
        self._lines = list(_PREAMBLE)
        self._keys: dict[str, str] = {}

    def allow(self, where: Filter) -> None:
        self._add("allow", ANY_WRITE, where)

    def deny(self, where: Filter, operation: str = ANY_WRITE) -> None:
        self._add("deny", operation, where)

    def _add(self, action: str, operation: str, where: Filter) -> None:
        if where is EVERYTHING:
            self._lines.append(f"({action} {operation})")
        elif where is not NOTHING:
            self._lines.append(f"({action} {operation} {self._spelled(where)})")

    def _spelled(self, where: Filter) -> str:
        if where.parts:
            return f"({where.name} {' '.join(map(self._spelled, where.parts))})"
        if where is IS_FOLDER:
            return f"({where.name} {where.value})"
        if where.name == "regex":
            quoted = where.value.replace("\\", "\\\\").replace('"', '\\"')
            return f'(regex "{quoted}")'
        key = self._keys.setdefault(where.value, f"P{len(self._keys)}")
        return f'({where.name} (param "{key}"))'

    def arguments(self) -> list[str]:
        """The options that hand this profile to sandbox-exec."""
        return ["-p", "\n".join(self._lines), *(f"-D{key}={path}" for path, key in self._keys.items())]
