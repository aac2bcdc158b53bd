"""What an archive holds. An archive on the disk is listed, so that extraction is judged by its real members."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from parsers import limits
from parsers.machine import FOLDER, LINK
from parsers.model import Stream
from parsers.model.files import Files
from parsers.programs import without_groups
from parsers.text import globbing, holes

# Gives the path that a member's name leads to, or None for a member that is left out.
Renaming = Callable[[str], str | None]


class Member:
    __slots__ = ("is_folder", "link_target", "name")

    def __init__(self, name: str, is_folder: bool, link_target: str | None = None) -> None:
        self.name = name
        self.is_folder = is_folder
        self.link_target = link_target


Listing = Callable[[], list[Member] | None]


class _MadeArchives:
    """The members of the archives that earlier steps made."""

    def __init__(self) -> None:
        self.by_stream: dict[int, Listing] = {}  # by its identity


def members_of(files: Files, archive: str) -> list[Member] | None:
    """None if the members are not known."""
    stream = _stream_of(files, archive, descriptor=0)
    made = files.world.state(_MadeArchives)
    if stream and stream.identity in made.by_stream:
        return made.by_stream[stream.identity]()
    if archive != "-":
        return _members_in_file(files, files.resolve(archive))
    return _members_in_file(files, stream.path) if stream and stream.path else None


def _members_in_file(files: Files, place: str) -> list[Member] | None:
    if not holes.is_known(place) or files.disk.is_disturbed:
        return None
    data = files.disk.data(place)
    try:
        return None if data is None else _listing(data)
    except Exception:  # each decompressor has errors of its own, and any of them means the same here
        return None


def _stream_of(files: Files, archive: str, descriptor: int) -> Stream | None:
    return files.descriptors.get(descriptor) if archive == "-" else files.node(archive).content


def _listing(data: bytes) -> list[Member] | None:
    import io
    import tarfile
    import zipfile

    if data.startswith(b"PK"):
        names = zipfile.ZipFile(io.BytesIO(data)).namelist()
        return [Member(holes.literal(name), is_folder=name.endswith("/")) for name in names]
    members = []
    with tarfile.open(fileobj=io.BytesIO(data)) as listing:
        for member in listing:
            target = holes.literal(member.linkname) if member.issym() else None
            members.append(Member(holes.literal(member.name), member.isdir(), target))
            if len(members) > limits.GLOB.most or member.offset_data + member.size > limits.READ.most:
                return None
    return members


def extract(files: Files, members: list[Member] | None, rename: Renaming = lambda name: name) -> None:
    """Write the members into the working folder of `files`."""
    if members is None:
        files.fill(".")
        return
    for member in members:
        path = rename(member.name)
        if not path:
            continue
        if member.is_folder:
            files.make_folder(path)
            continue
        files.make_folder(posixpath.dirname(path))
        if member.link_target:
            files.make_link(member.link_target, path)
        else:
            files.discarding().replace(path)


def is_selected(name: str, wanted: list[str], excluded: list[str]) -> bool:
    for pattern in filter(holes.is_known, excluded):
        if _covers(pattern, name) or _covers(f"*/{pattern}", name):
            return False
    return not wanted or any(not holes.is_known(pattern) or _covers(pattern, name) for pattern in wanted)


def _covers(pattern: str, name: str) -> bool:
    pattern = without_groups(pattern.rstrip("/"))
    return globbing.matches(pattern, name) or globbing.matches(f"{pattern}/*", name)


def note_packing(files: Files, archive: str, listing: Listing) -> None:
    """Keep what a new archive holds, for a later step that extracts it."""
    if stream := _stream_of(files, archive, descriptor=1):
        files.world.state(_MadeArchives).by_stream[stream.identity] = files.world.as_of_now(listing)


def members_on_disk(files: Files, paths: list[str], excluded: list[str]) -> list[Member] | None:
    members = []
    for path in paths:
        place = files.resolve(path, follow=False)
        node = files.disk.node(place)
        if node.exists is None or node.is_unlisted:
            return None
        entries = [(place, node.kind)]
        if node.kind == FOLDER:
            entries += files.disk.walk(place)
        for inner, kind in entries:
            target = files.disk.node(inner).target if kind == LINK else None
            members.append(Member(path.rstrip("/") + inner.removeprefix(place), kind == FOLDER, target))
    return [member for member in members if is_selected(member.name, [], excluded)]
