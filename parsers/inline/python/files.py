"""Python's functions that write files or start programs."""

from __future__ import annotations

import os
import posixpath
import re

from parsers.inline.engine.values import Partial, PathValue, Reference, Resource, Unknown, is_plain, truth
from parsers.inline.python.data import Arguments
from parsers.model import transfer
from parsers.model.transfer import edit_in_place
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value
    from parsers.inline.python.data import Model

_ARCHIVE_SUFFIXES = {"zip": ".zip", "tar": ".tar", "gztar": ".tar.gz", "bztar": ".tar.bz2", "xztar": ".tar.xz"}


def may_write(code: str) -> bool:
    """A guess from the text alone, for code that does not parse."""
    names = (
        "write_|unlink|remove|rename|rmtree|rmdir|mkdir|makedirs|shutil|subprocess|system|touch|chmod|"
        "symlink|save|to_csv"
    )
    return bool(re.search(rf"""{names}|open\(.*['"][rbt]*[wax+][bt+]*['"]""", code))


def open_file(library: Library, target: Value, mode: str, kind: str = "") -> Value:
    if isinstance(target, Resource | int):
        return target if isinstance(target, Resource) else Resource("memory")
    path = library.text_of(target)
    if holes.is_known(mode) and not set(mode.partition(":")[0].partition("|")[0]) & set("wax+"):
        return Resource(kind or "reader", path)
    if kind or "+" in mode:
        library.files.write(path)
        return Resource(kind or "memory", path)
    return library.open_for_writing(path, appends="a" in mode)


def _open(library: Library, given: Arguments) -> Value:
    kind = "archive" if given.name.startswith(("tarfile", "zipfile")) else "memory"
    kind = "" if given.name in ("open", "io.open") else kind
    target = given.get(0, "file filename name", Resource("memory"))
    return open_file(library, target, given.text(1, "mode", "r"), kind)


def _os_open(library: Library, given: Arguments) -> Value:
    flags = given.get(1, "flags")
    if not isinstance(flags, int) or flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC):
        library.files.write(_path(library, given))
    return Resource("memory", given.text(0, "path"))


def _path(library: Library, given: Arguments, index: int = 0, names: str = "path name src filename") -> str:
    folder = given.get(None, "dir_fd src_dir_fd" if index == 0 else "dir_fd dst_dir_fd")
    base = "" if folder is None else folder.path if isinstance(folder, Resource) else library.text_of(Unknown("dir_fd"))
    value = given.get(index, names)
    return value.path if isinstance(value, Resource) else posixpath.join(base, given.text(index, names))


def _copy(library: Library, given: Arguments) -> Value:
    files, source, destination = library.files, _path(library, given), _path(library, given, 1, "dst")
    if given.name in ("shutil.copy", "shutil.copy2", "shutil.move"):
        destination = transfer.landing(files, source, destination)
    if given.name in ("os.renames", "shutil.copytree"):
        files.make_folder(posixpath.dirname(destination.rstrip("/")))
    if given.name == "os.link":
        transfer.hard_link(files, source, destination)
    elif isinstance(ignored := given.get(None, "ignore"), Resource) and is_plain(ignored.state):
        library.start(["rsync", "-aL", *(f"--exclude={name}" for name in ignored.state), f"{source}/", destination])
    elif given.name.startswith("shutil.copy"):
        transfer.copy(files, source, destination, given.name == "shutil.copytree", not given.get(None, "symlinks"))
    else:
        transfer.move(files, source, destination)
    return destination


def _ignored_names(library: Library, given: Arguments) -> Value:
    names = Resource("memory")
    names.state = given.positional
    return names


def _temporary(library: Library, given: Arguments) -> Value:
    first = 4 if "NamedTemporaryFile" in given.name else 0
    path = library.temporary_name(
        given.get(first + 2, "dir"), given.text(first + 1, "prefix", "tmp"), given.text(first, "suffix")
    )
    if given.name.endswith(("mkdtemp", "Directory")):
        library.files.make_folder(path, parents=False)
        return path if given.name.endswith("mkdtemp") else Resource("temporary folder", path)
    if given.name.endswith("mktemp"):
        return path
    file = library.open_for_writing(path)
    return [file, path] if given.name.endswith("mkstemp") else file


def _fileinput(library: Library, given: Arguments) -> Value:
    chosen = given.get(0, "files") or library.argv[1:]
    if truth(given.get(1, "inplace")) is not False:
        for path in [chosen] if isinstance(chosen, str | PathValue) else library.items_of(chosen):
            edit_in_place(library.files, library.text_of(path), given.text(2, "backup"))
    return Unknown()


def _subprocess(library: Library, given: Arguments) -> Value:
    command = given.get(0, "args cmd command")
    is_shell = given.name.startswith("os.") or given.name.endswith(("getoutput", "getstatusoutput", "_shell"))
    if is_shell or truth(given.get(None, "shell")):
        command = command[0] if isinstance(command, list) and command else command
    elif given.name.endswith("_exec"):
        command = given.positional
    elif isinstance(command, str | PathValue):
        command = [command]
    output = library.start(command, given.get(None, "cwd"), given.get(None, "input"), given.get(None, "env"))
    if isinstance(sink := given.get(None, "stdout"), Resource) and sink.stream:
        sink.stream.write(output, ())
    if given.name.endswith("output"):
        return output
    result = Resource("process")
    result.state.append(output)
    return result


def _exec_program(library: Library, given: Arguments) -> Value:
    words = given.positional["spawn" in given.name and "posix" not in given.name :]
    rest = library.items_of(words[1])[1:] if words[1:] and isinstance(words[1], list) else words[2:]
    library.start([*words[:1], *rest])
    return Unknown()


def _run_code(library: Library, given: Arguments) -> Value:
    from parsers.inline.python.language import Python

    assert isinstance(library, Python)
    code = library.read(given.text(0)) if given.name == "runpy.run_path" else given.text(0)
    if holes.open_hole(code[:1]):
        library.world.opaque(f"python: {given.name}")
        return Unknown()
    return library.world.nested(lambda: library.run(code.strip() if given.name == "eval" else code))


def extract_archive(library: Library, archive: str, folder: str) -> None:
    from parsers.programs.files.archives import extract, members_of

    library.files.make_folder(folder)
    extract(library.files.inside(folder), members_of(library.files, archive))


def _database(library: Library, given: Arguments) -> Value:
    return Resource("database", given.text(0, "database"))


def _key_value_store(library: Library, given: Arguments) -> Value:
    if given.text(1, "flag", "c" if given.name == "shelve.open" else "r") != "r":
        library.files.write(given.text(0, "filename file") + holes.NAME)
    return Unknown()


def _saver(index: int | None, names: str) -> Model:
    def save(library: Library, given: Arguments) -> Value:
        target = given.get(index, names)
        if target is not None and not isinstance(target, Resource | Reference):
            library.files.write(library.text_of(target))
        return Resource("memory")

    return save


_GROUPS: dict[str, Model] = {
    "open io.open io.FileIO codecs.open gzip.open gzip.GzipFile bz2.open bz2.BZ2File lzma.open os.fdopen wave.open "
    "tarfile.open tarfile.TarFile zipfile.ZipFile h5py.File aiofiles.open": _open,
    "os.open": _os_open,
    "os.remove os.unlink": lambda lib, given: lib.files.remove(_path(lib, given)),
    "os.rmdir os.removedirs": lambda lib, given: lib.files.remove(_path(lib, given), folders=True),
    "shutil.rmtree": lambda lib, given: lib.files.remove(_path(lib, given), recursive=True),
    "os.mkdir os.makedirs": lambda lib, given: lib.files.make_folder(_path(lib, given), given.name == "os.makedirs"),
    "os.truncate os.mkfifo os.mknod": lambda lib, given: lib.files.write(_path(lib, given)),
    "os.chmod os.chown os.lchown os.utime os.setxattr os.removexattr os.fchmod shutil.chown": lambda lib, given: (
        lib.files.change_metadata(_path(lib, given))
    ),
    "shutil.copymode shutil.copystat": lambda lib, given: lib.files.change_metadata(_path(lib, given, 1, "dst")),
    "os.symlink": lambda lib, given: lib.files.make_link(given.text(0, "src"), _path(lib, given, 1, "dst")),
    "os.rename os.renames os.replace os.link shutil.move shutil.copy shutil.copy2 shutil.copyfile "
    "shutil.copytree": _copy,
    "shutil.make_archive": lambda lib, given: lib.files.write(
        given.text(0, "base_name") + _ARCHIVE_SUFFIXES.get(given.text(1, "format"), holes.NAME)
    ),
    "shutil.unpack_archive": lambda lib, given: extract_archive(
        lib, given.text(0, "filename"), given.text(1, "extract_dir", ".")
    ),
    "shutil.ignore_patterns": _ignored_names,
    "venv.create": lambda lib, given: lib.files.fill(given.text(0, "env_dir")),
    "os.chdir contextlib.chdir": lambda lib, given: lib.change_folder(_path(lib, given)),
    "tempfile.mkdtemp tempfile.mkstemp tempfile.mktemp tempfile.TemporaryDirectory "
    "tempfile.NamedTemporaryFile": _temporary,
    "fileinput.input fileinput.FileInput": _fileinput,
    "os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen "
    "subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell "
    "asyncio.create_subprocess_exec": _subprocess,
    "os.execv os.execvp os.execve os.execvpe os.execl os.execlp os.spawnv os.spawnvp os.spawnl os.spawnlp "
    "os.posix_spawn os.posix_spawnp": _exec_program,
    "exec eval runpy.run_path": _run_code,
    "argparse.FileType": lambda lib, given: Partial(Reference("open"), [], {"mode": given.get(0, "mode", "r")}),
    "sqlite3.connect": _database,
    "shelve.open dbm.open": _key_value_store,
    "logging.basicConfig": _saver(None, "filename"),
    "logging.FileHandler logging.handlers.RotatingFileHandler logging.handlers.TimedRotatingFileHandler": _saver(
        0, "filename"
    ),
    "numpy.save numpy.savez numpy.savez_compressed numpy.savetxt cv2.imwrite imageio.imwrite matplotlib.pyplot.imsave "
    "pandas.ExcelWriter xlsxwriter.Workbook scipy.io.savemat dotenv.set_key dotenv.unset_key": _saver(
        0, "file fname filename path"
    ),
    "urllib.request.urlretrieve torch.save joblib.dump py_compile.compile pyarrow.parquet.write_table "
    "nbformat.write cProfile.run": _saver(1, "filename f cfile where"),
}
FUNCTIONS = {name: model for names, model in _GROUPS.items() for name in names.split()}
