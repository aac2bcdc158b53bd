"""The libraries that write files besides `os`: trees, archives, temporary files, databases and savers."""

from __future__ import annotations

import posixpath

from parsers.inline.common import changes
from parsers.inline.engine import children
from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.values import (
    Partial,
    PathValue,
    Reader,
    Reference,
    Resource,
    Unknown,
    Value,
    Writer,
    is_plain,
)
from parsers.inline.python.files import first_path, open_file, second_path
from parsers.inline.python.resources import Archive, Database, FolderChange, IgnoredNames, TemporaryFolder
from parsers.model import transfer
from parsers.text import holes

_ARCHIVE_SUFFIXES = {"zip": ".zip", "tar": ".tar", "gztar": ".tar.gz", "bztar": ".tar.bz2", "xztar": ".tar.xz"}
_NAMED_TEMPORARY_FILE_SUFFIX_AT = 4


def _open_encoded(library: Library, given: Arguments) -> Value:
    """What the code reads or writes is not the file's own text."""
    opened = open_file(library, given)
    library.may_fail_here()
    if isinstance(opened, Writer):
        library.write_to(opened, Unknown(f"what {given.name} writes"))
    if given.name.startswith(("tarfile", "zipfile")):
        return Archive(opened.path)
    return Resource(opened.path) if isinstance(opened, Reader | Writer) else opened


def _copy_tree(library: Library, given: Arguments) -> Value:
    source, destination, ignored = first_path(library, given), second_path(library, given), given.keyword("ignore")
    library.files.make_folder(posixpath.dirname(destination.rstrip("/")))
    if isinstance(ignored, IgnoredNames) and is_plain(ignored.patterns):
        children.start(
            library, ["rsync", "-aL", *(f"--exclude={name}" for name in ignored.patterns), f"{source}/", destination]
        )
    else:
        changes.copy_tree(library, source, destination, follows=not given.keyword("symlinks"))
    return destination


def _temporary_name(library: Library, given: Arguments, suffix_at: int = 0) -> str:
    prefix, suffix = given.text(suffix_at + 1, "prefix", "tmp"), given.text(suffix_at, "suffix")
    folder = given.text(suffix_at + 2, "dir", library.temporary_folder())
    return posixpath.join(folder, prefix + library.world.fresh_name() + suffix)


def _temporary_folder(library: Library, given: Arguments) -> str:
    path = _temporary_name(library, given)
    changes.make_folder(library, path)
    return path


def _temporary_descriptor(library: Library, given: Arguments) -> Value:
    path = _temporary_name(library, given)
    return [library.open_for_writing(path), path]


def _temporary_file(library: Library, given: Arguments) -> Value:
    return library.open_for_writing(_temporary_name(library, given, _NAMED_TEMPORARY_FILE_SUFFIX_AT))


def _fileinput(library: Library, given: Arguments) -> Value:
    chosen = given.get(0, "files") or library.argv[1:]
    if library.truth(given.get(1, "inplace")) is not False:
        listed = [chosen] if isinstance(chosen, str | PathValue) else library.items_of(chosen)
        for path in listed:
            transfer.edit_in_place(library.files, library.text_of(path), given.text(2, "backup"))
    return Unknown()


def extract_archive(library: Library, archive: str, folder: str) -> None:
    from parsers.programs.files.archives import extract, members_of

    library.files.make_folder(folder)
    extract(library.files.inside(folder), members_of(library.files, archive))


def _make_archive(library: Library, given: Arguments) -> Value:
    path = given.text(0, "base_name") + _ARCHIVE_SUFFIXES.get(given.text(1, "format"), holes.NAME)
    changes.write(library, path)
    return path


def _unpack_archive(library: Library, given: Arguments) -> None:
    extract_archive(library, given.text(0, "filename"), given.text(1, "extract_dir", "."))


def _key_value_store(library: Library, given: Arguments) -> Value:
    default_flag = "c" if given.name in ("shelve.open", "dbm.dumb.open") else "r"
    if given.text(1, "flag", default_flag) != "r":
        library.files.write(given.text(0, "filename file") + holes.NAME)
    return Unknown()


def _save(library: Library, target: Value) -> Value:
    if target is not None and not isinstance(target, Resource | Reference):
        changes.write(library, library.text_of(target))
    return Resource()


FUNCTIONS: dict[str, Model] = by_name(
    {
        "io.FileIO codecs.open gzip.open gzip.GzipFile bz2.open bz2.BZ2File lzma.open lzma.LZMAFile "
        "zstd.open zstd.ZstdFile wave.open h5py.File aiofiles.open tarfile.open tarfile.TarFile "
        "tarfile.TarFile.open zipfile.ZipFile zipfile.PyZipFile": _open_encoded,
        "shutil.copytree": _copy_tree,
        "shutil.ignore_patterns": lambda lib, given: IgnoredNames(given.positional),
        "shutil.make_archive": _make_archive,
        "shutil.unpack_archive": _unpack_archive,
        "venv.create": lambda lib, given: lib.files.fill(given.text(0, "env_dir")),
        "contextlib.chdir": lambda lib, given: FolderChange(first_path(lib, given)),
        "tempfile.mktemp": _temporary_name,
        "tempfile.mkdtemp": _temporary_folder,
        "tempfile.TemporaryDirectory": lambda lib, given: TemporaryFolder(_temporary_folder(lib, given)),
        "tempfile.mkstemp": _temporary_descriptor,
        "tempfile.NamedTemporaryFile": _temporary_file,
        "fileinput.input fileinput.FileInput": _fileinput,
        "argparse.FileType": lambda lib, given: Partial(Reference("open"), [], {"mode": given.get(0, "mode", "r")}),
        "sqlite3.connect": lambda lib, given: Database(given.text(0, "database")),
        "shelve.open dbm.open dbm.dumb.open dbm.gnu.open dbm.ndbm.open dbm.sqlite3.open": _key_value_store,
        "logging.basicConfig": lambda lib, given: _save(lib, given.keyword("filename")),
        "logging.FileHandler logging.handlers.RotatingFileHandler logging.handlers.TimedRotatingFileHandler "
        "numpy.save numpy.savez numpy.savez_compressed numpy.savetxt cv2.imwrite imageio.imwrite "
        "matplotlib.pyplot.imsave pandas.ExcelWriter xlsxwriter.Workbook scipy.io.savemat dotenv.set_key "
        "dotenv.unset_key": lambda lib, given: _save(lib, given.get(0, "file fname filename path")),
        "urllib.request.urlretrieve torch.save joblib.dump py_compile.compile pyarrow.parquet.write_table "
        "nbformat.write cProfile.run": lambda lib, given: _save(lib, given.get(1, "filename f cfile where")),
    }
)
