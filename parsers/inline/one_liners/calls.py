"""The calls of Perl and Ruby that are read, and what each does to files."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from parsers.effects import UNSUPPORTED
from parsers.inline.engine.library import by_name
from parsers.machine import FOLDER, LINK, UNSURE
from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.files import Files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class NotPlain(Exception):
    """The code does something that is not read."""


class Handle:
    def __init__(self, path: str) -> None:
        self.path = path


Value = str | Handle | tuple[Handle, str] | None  # None is a value that is not known, and so can be no path
_KINDS = {str: "s", Handle: "h", type(None): "x", tuple: "!"}


class Library:
    """What is read of one language."""

    # For each call, a regular expression for the `_KINDS` of its arguments, and a function of the plan and of those.
    calls: dict[str, tuple[str, Callable[..., Any]]]
    arrow: str  # before a method
    temporary_variables: tuple[str, ...]
    take_handle_first: tuple[str, ...] = ()  # with no comma after it
    # These are regular expressions.
    loading: str  # a statement that loads a module which `calls` knows
    variable: str
    own_tokens: str
    bare_word = "(?!)"  # a word that stands for itself


class Plan:
    """The changes of one piece of code. None is applied until all of the code has been read."""

    def __init__(self, call: Call, library: Library) -> None:
        self.library = library
        self.changes: list[Callable[[], object]] = []
        self._call = call

    def call(self, name: str, arguments: list[Value]) -> Value:
        kinds, function = self.library.calls.get(name, ("", None))
        if not (function and re.fullmatch(kinds, "".join(_KINDS[type(argument)] for argument in arguments))):
            raise NotPlain
        value: Value = function(self, *arguments)
        return value

    def add(self, change: Callable[..., object], *paths: str) -> None:
        for path in paths:
            if (entry := re.sub(r"(?<=.)(/\.?)+$", "", path)) != path:
                self.changes.append(partial(self._doubt_link, entry))
        self.changes.append(partial(change, self._call.files, *paths))

    def _doubt_link(self, path: str) -> None:
        """Some calls drop a path's final `/` or `/.`, and then do not follow the link that it names."""
        if self._call.files.node(path, follow=False).kind in (LINK, UNSURE):
            self._call.world.unresolved(f"whether the link `{path}` is followed", self._call.name, UNSUPPORTED)

    def temporary_folder(self) -> str:
        folders = filter(None, map(self._call.variable, self.library.temporary_variables))
        return next((folder for folder in folders if self._call.files.node(folder).kind in (FOLDER, UNSURE)), "/tmp")

    def make_temporary(self, change: Callable[..., object], folder: str, prefix: str, suffix: str = "") -> str:
        if not re.fullmatch(r"[\w.-]*", prefix + suffix):
            raise NotPlain
        path = f"{folder}/{prefix}{self._call.world.fresh_name()}{suffix}"
        self.add(change, path)
        return path


def _on_each(change: Callable[[Files, str], object]) -> Callable[..., None]:
    def add_each(plan: Plan, *arguments: Value) -> None:
        for path in arguments:
            plan.add(change, str(path))

    return add_each


def _on_first(change: Callable[[Files, str], object]) -> Callable[..., None]:
    return lambda plan, path, *others: plan.add(change, path)


def _into(change: Callable[[Files, str, str], None]) -> Callable[..., None]:
    """For a copy or a move whose destination may be a folder."""

    def land(files: Files, source: str, destination: str) -> None:
        change(files, source, transfer.landing(files, source, destination))

    return lambda plan, *paths: plan.add(land, *paths)


def _open(plan: Plan, path: str, mode: str = "r") -> Handle:
    if mode not in ("r", "rb", "<", "w", "wb", ">", "a", "ab", ">>"):
        raise NotPlain
    if mode[0] not in "r<":
        plan.add(partial(Files.write, appends=mode[0] == "a" or mode == ">>"), path)
    return Handle(path)


def _ruby_temporary(change: Callable[..., object], plan: Plan, prefix: str = "", folder: str | None = None) -> str:
    return plan.make_temporary(change, plan.temporary_folder() if folder is None else folder, prefix)


def _perl_temporary(change: Callable[..., object], plan: Plan, *arguments: Any) -> str:
    """A template may come before the options. Without `DIR`, it is taken from the working folder."""
    template, *options = arguments if len(arguments) % 2 else ("", *arguments)
    given = dict(zip(options[::2], options[1::2], strict=True))
    folder, suffix = given.pop("DIR", ""), given.pop("SUFFIX", "") if change is Files.write else ""
    if given.keys() - {"UNLINK", "CLEANUP"} or None in (template, folder, suffix) or folder == "0":
        raise NotPlain
    folder = folder or ("." if template else plan.temporary_folder())
    return plan.make_temporary(change, folder, template.rstrip("X"), suffix)


def _perl_tempfile(plan: Plan, *arguments: Value) -> tuple[Handle, str]:
    path = _perl_temporary(Files.write, plan, *arguments)
    return Handle(path), path


_HARMLESS = "[shx]*", lambda plan, *arguments: None
_JOIN = "ss+", lambda plan, *names: "/".join(names)
_PATH = "h", lambda plan, handle: handle.path
_RENAME = "ss", lambda plan, *paths: plan.add(transfer.move, *paths)
_make_one_folder, _remove_tree = partial(Files.make_folder, parents=False), partial(Files.remove, recursive=True)


class Perl(Library):
    calls = by_name(
        {
            "print say die": _HARMLESS,
            "close": ("[shx]", _HARMLESS[1]),
            "open": ("[sx]ss", lambda plan, handle, mode, path: _open(plan, path, mode)),
            "unlink": ("s+", _on_each(Files.remove)),
            "remove_tree": ("s+", _on_each(_remove_tree)),
            "mkdir": ("sx?", _on_first(_make_one_folder)),
            "make_path": ("s+", _on_each(Files.make_folder)),
            "rename": _RENAME,
            "copy": ("ss", _into(transfer.copy)),
            "move": ("ss", _into(transfer.move)),
            "File::Spec->catfile File::Spec->catdir": _JOIN,
            "File::Spec->tmpdir": ("", Plan.temporary_folder),
            "tempfile": ("[sx]*", _perl_tempfile),
            "tempdir": ("[sx]*", partial(_perl_temporary, _make_one_folder)),
            "File::Temp->new": ("[sx]*", lambda *arguments: _perl_tempfile(*arguments)[0]),
            ".filename": _PATH,
        }
    )
    loading = r"use (?:strict|warnings|File::(?:Temp|Spec|Copy|Path))(?:=[\w,]+| qw\([\w ]*\))?(?=;|$)"
    variable = r"\$[a-z]\w*"
    arrow = "->"
    temporary_variables = ("TMPDIR",)
    bare_word = "[A-Z]+"
    own_tokens = "=>"
    take_handle_first = ("print", "say")


class Ruby(Library):
    calls = by_name(
        {
            "puts print p File.read File.size File.exist? .puts .print .write .flush .close": _HARMLESS,
            ".read": ("hx?", _HARMLESS[1]),  # a further argument is a string to overwrite
            "File.write File.binwrite": ("s[sx]", _on_first(Files.write)),
            "File.open": ("ss?", _open),
            "File.delete File.unlink": ("s+", _on_each(Files.remove)),
            "FileUtils.rm FileUtils.rm_f FileUtils.remove FileUtils.safe_unlink": ("s", _on_first(Files.remove)),
            "FileUtils.rm_r FileUtils.rm_rf": ("s", _on_first(_remove_tree)),
            "Dir.mkdir FileUtils.mkdir": ("s", _on_first(_make_one_folder)),
            "FileUtils.mkdir_p": ("s", _on_first(Files.make_folder)),
            "FileUtils.touch": ("s", _on_first(Files.touch)),
            "File.rename": _RENAME,
            "FileUtils.cp": ("ss", _into(transfer.copy)),
            "FileUtils.mv": ("ss", _into(transfer.move)),
            "File.join": _JOIN,
            "Dir.tmpdir": ("", Plan.temporary_folder),
            "Dir.mktmpdir": ("s?s?", partial(_ruby_temporary, _make_one_folder)),
            "Tempfile.new Tempfile.create": ("s?s?", lambda *given: Handle(_ruby_temporary(Files.write, *given))),
            ".path": _PATH,
        }
    )
    loading = r"""require ["'](?:fileutils|tempfile|tmpdir)["']"""
    variable = r"[a-z]\w*"
    arrow = "."
    temporary_variables = ("TMPDIR", "TMP", "TEMP")
    own_tokens = r"\n|[^\S\n]\("  # after a blank, a parenthesis only groups the first argument, and is refused
