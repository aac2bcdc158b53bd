"""Ruby's file libraries: `File`, `IO`, `Dir`, `FileUtils`, `Tempfile` and `Find`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.inline.common import changes, paths
from parsers.inline.common.walking import PathWalk
from parsers.inline.engine.flow import Jump, JumpKind
from parsers.inline.engine.library import Library, by_name
from parsers.inline.engine.values import (
    Resource,
    Stepwise,
    Unknown,
    Unordered,
    Value,
    Writer,
    concatenated,
)
from parsers.inline.ruby.messages import FunctionModel, Message, paths_in
from parsers.inline.ruby.scalars import lines_in
from parsers.inline.ruby.sequences import each
from parsers.machine import FILE, FOLDER, LINK
from parsers.model import transfer
from parsers.model.transfer import base_name
from parsers.text import holes
from parsers.text.braces import brace_choices

Change = Callable[[Library, str], object]
Transfer = Callable[[Library, str, str], object]

# A call into one of these that is neither modelled nor known only to read is a write to an unknown place.
LIBRARIES = {"File", "IO", "Dir", "FileUtils", "Pathname", "Tempfile", "Find", "Dir::Tmpname"}
READERS = set(
    "size stat lstat mtime atime ctime birthtime ftype readlink umask pipe select for_fd try_convert identical? cmp "
    "compare_file compare_stream commands options options_of collect_method fnmatch name "
    "instance_methods methods".split()
)
DOT_MATCH = 4  # File::FNM_DOTMATCH
_RUNNING_WALK = "<walk>"


class Tempfile(Writer):
    pass


class OpenFolder(Resource):
    pass


def _each_path(change: Change, start: int = 0) -> FunctionModel:
    """All the arguments from the start are paths."""

    def model(library: Library, given: Message) -> Value:
        for path in paths_in(library, given.positional[start:]):
            change(library, path)
        return holes.DIGITS

    return model


def _listed(change: Change, index: int = 0) -> FunctionModel:
    """One argument is a path or a list of them."""

    def model(library: Library, given: Message) -> Value:
        if not library.truth(given.keyword("noop")):
            for path in given.paths(index):
                change(library, path)
        return given.get(index)

    return model


def _exactly(change: Transfer) -> FunctionModel:
    return lambda library, given: change(library, given.text(0), given.text(1))


def _into(change: Transfer) -> FunctionModel:
    """As for `cp`, a destination that is a folder takes each source under its own name."""

    def model(library: Library, given: Message) -> None:
        if not library.truth(given.keyword("noop")):
            for source in given.paths(0):
                change(library, source, transfer.landing(library.files, source, given.text(1)))

    return model


def open_path(library: Library, path: str, mode: Value) -> Resource:
    if isinstance(mode, int):
        return changes.open_with_flags(library, path, mode)
    return changes.open_with_mode(library, path, "r" if mode is None else library.text_of(mode))


def open_file(library: Library, given: Message) -> Value:
    target = given.get(0)
    if isinstance(target, int):
        return given.to_block(Resource())
    if given.keyword("flags") is not None:
        changes.open_with_flags(library, given.text(0), given.keyword("flags"))
    return given.to_block(open_path(library, given.text(0), given.get(1, "mode")))


def _open_encoded(library: Library, given: Message) -> Value:
    """What the code reads or writes is not the file's own text."""
    mode = "w" if given.name.startswith("Zlib") else given.get(1, "mode")
    opened = open_path(library, given.text(0), mode)
    if isinstance(opened, Writer):
        library.write_to(opened, Unknown())
    return given.to_block(Resource(opened.path))


def _log_or_store(library: Library, given: Message) -> Value:
    if not isinstance(given.get(0), Resource) and given.get(0) is not None:
        changes.write(library, given.text(0))
    return Resource()


def _write(library: Library, given: Message) -> Value:
    appends = given.keyword_text("mode").startswith("a")
    changes.write_text(library, given.text(0), given.get(1) if given.get(2) is None else Unknown(), appends)
    return holes.DIGITS


def _copy_stream(library: Library, given: Message) -> Value:
    sink = given.get(1)
    if isinstance(sink, Writer):
        library.write_to(sink, Unknown())
    elif not isinstance(sink, Resource):
        changes.write(library, given.text(1))
    return Unknown()


def _install(library: Library, source: str, destination: str) -> None:
    library.files.make_folder(posixpath.dirname(destination))
    library.may_fail_here()
    library.files.replace(destination)


def _copy_tree(library: Library, source: str, destination: str) -> None:
    """Only a link that is the source itself is followed."""
    is_link = library.exists(source, LINK) is not False
    changes.copy_tree(library, library.files.resolve(source) if is_link else source, destination)


def _remove_trees(library: Library, given: Message) -> Value:
    change = _remove_securely if given.may_be_set("secure") else changes.remove_tree
    return _listed(change)(library, given)


def _remove_securely(library: Library, path: str) -> None:
    """It first looks at the path without its `..` and its final slash, and removes whatever is no folder there."""
    plain = expand_path(library, path)
    if library.files.node(plain, follow=False).kind != FOLDER:
        changes.remove_file(library, plain)
    changes.remove_tree(library, path)


def _linking(link: Transfer) -> FunctionModel:
    def replace(library: Library, source: str, path: str) -> None:
        if library.files.node(path, follow=False).exists is not False:
            changes.remove_file(library, path)
        link(library, source, path)

    def model(library: Library, given: Message) -> Value:
        is_forced = given.name.endswith("ln_sf") or given.may_be_set("force")
        change = replace if is_forced else link
        return _into(change)(library, given)

    return model


def _remove_folders(library: Library, given: Message) -> Value:
    change = changes.remove_folders if given.may_be_set("parents") else changes.remove_folder
    return _listed(change)(library, given)


def _change_folder(library: Library, given: Message) -> Value:
    way_back = library.files.cwd
    library.change_folder(given.text(0, default=paths.expand_user(library, "~")))
    if given.block is None:
        return 0
    return library.then_go_back(way_back, lambda: given.run_block(given.get(0)))


def _temporary_name(library: Library, given: Message) -> str:
    """The first argument is a prefix, or a prefix and a suffix. Ruby drops the slashes in them."""
    prefix, suffix = [*paths_in(library, given.get(0)), "", ""][:2]
    return library.temporary_name(given.get(1), prefix.replace("/", ""), suffix.replace("/", ""))


def _temporary_file(library: Library, given: Message) -> Value:
    writer = library.open_for_writing(_temporary_name(library, given))
    return given.to_block(Tempfile(writer.path, writer.stream))


def _temporary_folder(library: Library, given: Message) -> Value:
    path = _temporary_name(library, given)
    changes.make_folder(library, path)
    return given.to_block(path)


def glob(library: Library, given: Message, folder: str = ".") -> list[Value]:
    flags = given.get(1, "flags", 0)
    options = ["globstar"] if isinstance(flags, int) and not flags & DOT_MATCH else ["globstar", "dotglob"]
    found = []
    for pattern in given.paths(0):
        for choice in brace_choices(pattern):
            shallow = re.sub(r"\*\*$", "*", choice)  # only `**/` descends
            found.append(library.glob(shallow, options, given.keyword_text("base", folder)))
    return concatenated(found)


def _glob_all(library: Library, given: Message) -> Value:
    """`Dir[...]`, whose every argument is a pattern."""
    return glob(library, Message(library, "glob", [given.positional]), given.keyword_text("base", "."))


def _read(library: Library, given: Message) -> Value:
    is_whole = given.get(1) is None
    return library.read(given.text(0)) if is_whole else Unknown()


def _read_lines(library: Library, given: Message) -> Value:
    return lines_in(library, library.read(given.text(0)), given)


def _absolute_path(library: Library, given: Message) -> Value:
    return expand_path(library, given.text(0), given.text(1, default="."))


def _real_path(library: Library, given: Message) -> Value:
    return library.files.resolve(posixpath.join(given.text(1), given.text(0)))


def _entries(library: Library, given: Message) -> Value:
    names = library.names_in(given.text(0))
    return each(library, Unordered([".", "..", *names]), given)


def find(library: Library, tops: list[str], visit: Callable[[Value], object]) -> None:
    walk, state = PathWalk(library, tops), library.interpreter.globals
    outer, state.names[_RUNNING_WALK] = state.names.get(_RUNNING_WALK), walk

    def one_round(path: Value) -> None:
        library.interpreter.catching(JumpKind.LEAVE, lambda: visit(path), _RUNNING_WALK)

    library.interpreter.for_each(Stepwise(walk.paths), one_round)
    state.names[_RUNNING_WALK] = outer


def _find(library: Library, given: Message) -> Value:
    tops = paths_in(library, given.positional)
    if given.block is None:
        return Unordered(PathWalk(library, tops).paths())
    find(library, tops, given.run_block)
    return None


def _prune(library: Library, given: Message) -> Value:
    if isinstance(walk := library.interpreter.globals.names.get(_RUNNING_WALK), PathWalk):
        walk.prune()
    raise Jump(JumpKind.LEAVE, _RUNNING_WALK)


def _join(library: Library, given: Message) -> Value:
    return paths.joined(paths_in(library, given.positional))


def expand_path(library: Library, path: str, folder: str = ".") -> str:
    return paths.absolute(library, posixpath.join(*(paths.expand_user(library, part) for part in (folder, path))))


def base_name_without(path: str, suffix: str) -> str:
    return paths.stem_and_suffix(path)[0] if suffix == ".*" else base_name(path).removesuffix(suffix)


def _dirname(library: Library, given: Message) -> Value:
    return paths.folder_of(given.text(0)) if given.get(1) is None else Unknown()


FUNCTIONS: dict[str, FunctionModel] = by_name(
    {
        "File.open File.new IO.sysopen File.sysopen": open_file,
        "CSV.open Zlib::GzipWriter.open": _open_encoded,
        "Logger.new PStore.new YAML::Store.new": _log_or_store,
        "IO.new IO.open": lambda lib, given: given.to_block(Resource()),
        "File.write File.binwrite IO.write IO.binwrite": _write,
        "File.truncate File.mkfifo": _listed(changes.write),
        "IO.copy_stream File.copy_stream FileUtils.copy_stream": _copy_stream,
        "File.delete File.unlink": _each_path(changes.remove_file),
        "File.chmod": _each_path(changes.change_metadata, start=1),
        "File.chown File.utime": _each_path(changes.change_metadata, start=2),
        "File.lchmod": _each_path(changes.change_link_metadata, start=1),
        "File.lchown File.lutime": _each_path(changes.change_link_metadata, start=2),
        "File.rename": _exactly(changes.rename),
        "File.symlink": _exactly(changes.symlink),
        "File.link FileUtils.link_entry": _exactly(changes.hard_link),
        "Dir.mkdir FileUtils.mkdir": _listed(changes.make_folder),
        "Dir.rmdir Dir.delete Dir.unlink FileUtils.rmdir": _remove_folders,
        "Dir.chdir FileUtils.cd FileUtils.chdir": _change_folder,
        "FileUtils.mkdir_p FileUtils.makedirs FileUtils.mkpath": _listed(changes.ensure_folder),
        "FileUtils.touch": _listed(changes.touch),
        "FileUtils.rm FileUtils.rm_f FileUtils.remove FileUtils.remove_file FileUtils.safe_unlink": _listed(
            changes.remove_file
        ),
        "FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir FileUtils.remove_entry": _remove_trees,
        "FileUtils.remove_entry_secure": _listed(_remove_securely),
        "FileUtils.chmod": _listed(changes.change_metadata, index=1),
        "FileUtils.chown": _listed(changes.change_metadata, index=2),
        "FileUtils.chmod_R": _listed(changes.change_tree_metadata, index=1),
        "FileUtils.chown_R": _listed(changes.change_tree_metadata, index=2),
        "FileUtils.cp FileUtils.copy": _into(changes.copy_file),
        "FileUtils.cp_r": _into(_copy_tree),
        "FileUtils.install": _into(_install),
        "FileUtils.mv FileUtils.move": _into(changes.rename),
        "FileUtils.ln_s FileUtils.ln_sf FileUtils.symlink": _linking(changes.symlink),
        "FileUtils.ln FileUtils.link FileUtils.cp_lr": _linking(changes.hard_link),
        "FileUtils.copy_file": _exactly(changes.copy_file),
        "FileUtils.copy_entry": _exactly(changes.copy_tree),
        "Tempfile.new Tempfile.open Tempfile.create": _temporary_file,
        "Dir.mktmpdir": _temporary_folder,
        "Dir::Tmpname.create": lambda lib, given: given.to_block(_temporary_name(lib, given)),
        "Dir.tmpdir": lambda lib, given: lib.temporary_folder(),
        "Dir.pwd Dir.getwd FileUtils.pwd FileUtils.getwd": lambda lib, given: lib.files.cwd,
        "Dir.home": lambda lib, given: Unknown() if given.positional else paths.expand_user(lib, "~"),
        "Dir.glob": lambda lib, given: each(lib, glob(lib, given), given),
        "Dir.[]": _glob_all,
        "Dir.children Dir.each_child": lambda lib, given: each(lib, lib.names_in(given.text(0)), given),
        "Dir.entries Dir.foreach": _entries,
        "Dir.open Dir.new": lambda lib, given: given.to_block(OpenFolder(given.text(0))),
        "Find.find": _find,
        "Find.prune": _prune,
        "File.read File.binread IO.read IO.binread": _read,
        "File.readlines File.foreach IO.readlines IO.foreach": _read_lines,
        "File.exist? File.exists?": lambda lib, given: lib.exists(given.text(0)),
        "File.file?": lambda lib, given: lib.exists(given.text(0), FILE),
        "File.directory? Dir.exist?": lambda lib, given: lib.exists(given.text(0), FOLDER),
        "File.symlink?": lambda lib, given: lib.exists(given.text(0), LINK),
        "File.join": _join,
        "File.path": lambda lib, given: given.text(0),
        "File.dirname": _dirname,
        "File.basename": lambda lib, given: base_name_without(given.text(0), given.text(1)),
        "File.extname": lambda lib, given: paths.stem_and_suffix(given.text(0))[1],
        "File.split": lambda lib, given: [_dirname(lib, given), base_name(given.text(0))],
        "File.expand_path File.absolute_path": _absolute_path,
        "File.realpath File.realdirpath": _real_path,
    }
)
