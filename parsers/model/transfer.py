"""Copying, moving, hard-linking and editing in place, on top of `Files`."""

from __future__ import annotations

import posixpath

from parsers.effects import CREATE, METADATA, MODIFY
from parsers.machine import ABSENT, FILE, FOLDER, LINK, UNSURE, child, is_within
from parsers.model import Stream
from parsers.model.disk import MOST_LINKS, Node
from parsers.model.files import Files
from parsers.text import holes


def base_name(path: str) -> str:
    """The last component. Whatever unknown text it comes from, it holds no slash."""
    name = holes.assume_present(path).rstrip("/").rpartition("/")[2]
    unbounded = [] if name.isascii() else [index for index, c in enumerate(name) if not holes.is_name(c)]
    return holes.NAME + name[unbounded[-1] + 1 :] if unbounded else name


def sources_and_destination(files: Files, operands: list[str]) -> tuple[list[str], str]:
    """The destination is the last operand, which is unknown if that may be absent and leave two others."""
    if len(operands) > 2 and isinstance(operands[-1], holes.MaybeAbsent):
        return operands, files.world.unknown(f"which of the paths given to `{files.via}` comes last")
    return operands[:-1], operands[-1]


def landing(files: Files, source: str, destination: str, is_folder: bool = False) -> str:
    """A destination that is a folder takes the source under its own name."""
    if is_folder or files.is_folder(destination) or (destination.endswith("/") and not files.is_folder(source)):
        if not is_folder and not files.node(destination).is_certain:
            _allow_for_missing_folder(files, source, destination)
        name = base_name(source)
        return posixpath.join(destination, "." if name == ".." else name)
    for folder in _folders_it_may_be(files, destination):
        _add_possible_entry(files, folder, source)
    return destination


def _allow_for_missing_folder(files: Files, source: str, destination: str) -> None:
    """The source then takes the folder's place, or that of the link which led to it."""
    if files.is_folder(source):
        _add_unknown_tree(files, destination)
    if files.node(destination, follow=False).kind == LINK:
        files.record(files.resolve(destination, follow=False), MODIFY)


def _folders_it_may_be(files: Files, path: str) -> list[str]:
    """After undecided steps, a path may be a file on one branch, and a folder or a link to one on another."""
    folders, pending = [], [path]
    seen: set[str] = set()
    while pending and len(seen) < MOST_LINKS:
        place = files.resolve(pending.pop(), follow=False)
        if place in seen:
            continue
        seen.add(place)
        node = files.node(place, follow=False)
        for possible in node.alternatives or [node]:
            if possible.kind == LINK:
                pending.append(posixpath.join(posixpath.dirname(place), possible.target))
            elif possible.kind == FOLDER or holes.open_hole(place):
                folders.append(place)
    return folders


def _add_possible_entry(files: Files, folder: str, source: str) -> None:
    if holes.open_hole(folder):
        files.world.unresolved(folder, files.via)
        return
    place = child(folder, base_name(source))
    files.record(place, CREATE)
    if files.node(source).kind in (FOLDER, UNSURE):
        files.record_contents(place, CREATE)
    if holes.is_definite(place):
        files.disk.put(place, Node(UNSURE))


def copy(files: Files, source: str, destination: str, recursive: bool = False, follows: bool | None = None) -> None:
    """Copy to exactly that destination. Links are followed unless the copy is recursive."""
    node = files.node(source, follow=not recursive if follows is None else follows)
    is_left_out = node.kind == FOLDER and not recursive
    if node.exists and files.can_hold(source) and not is_left_out and not _lands_in_source(files, source, destination):
        _copy(files, source, node, destination, recursive, follows)
        effects = files.world.effects
        effects.copies.append((files.resolve(source), files.resolve(destination), len(effects.writes)))
    else:
        files.world.likely_to_fail(lambda: _copy(files, source, node, destination, recursive, follows))


def _lands_in_source(files: Files, source: str, destination: str) -> bool:
    """No program moves or copies a thing onto or into itself, though a copy may get some way before it is stopped."""
    if is_within(files.resolve(destination), files.resolve(source)):
        return True
    return is_within(files.resolve(destination, follow=False), files.resolve(source, follow=False))


def may_be_refused(files: Files, source: str, destination: str) -> bool:
    """For the steps that a program takes before the transfer itself, such as a backup."""
    return not files.node(source, follow=False).exists or _lands_in_source(files, source, destination)


def _copy(files: Files, source: str, node: Node, destination: str, recursive: bool, follows: bool | None) -> None:
    if node.kind == LINK:
        files.make_link(node.target, destination)
    elif node.kind == FOLDER:
        if recursive:
            _copy_folder(files, files.resolve(source), destination, follows)
    else:
        content = Stream(files.world.as_of_now(lambda: files.contents(source)))
        _overwriting_with(files, node).write(destination, content=content)
        if recursive and _may_be_folder(files, source, node):
            _add_unknown_tree(files, destination)


def _overwriting_with(files: Files, source: Node) -> Files:
    """A file that was there before the command has unrelated contents. One that it made, as `tmp`, is an edit."""
    return files.discarding() if source.source and source.exists and files.discards is None else files


def _may_be_folder(files: Files, source: str, node: Node) -> bool:
    is_unseen = node.kind == UNSURE or (node.kind == ABSENT and files.disk.is_disturbed)
    return is_unseen and not posixpath.splitext(source)[1]


def _add_unknown_tree(files: Files, destination: str) -> None:
    if place := files.locate(destination):
        files.record_contents(place, CREATE)
        if holes.is_definite(place) and files.disk.node(place).kind != FOLDER:
            files.disk.put(place, Node(UNSURE))


def _copy_folder(files: Files, source: str, destination: str, follows: bool | None) -> None:
    place = files.locate(destination)
    if place is None or place == source:
        return
    _copy_tree(files, source, destination, place, follows)
    if is_within(place, source):  # on BSD it goes on copying the copy for a long way
        files.fill(place)


def _copy_tree(files: Files, source: str, destination: str, place: str, follows: bool | None) -> None:
    disk = files.disk
    if disk.node(place).kind != FOLDER:
        files.record(place, CREATE, is_folder=True)
        files.record_tree(place, CREATE, names_from=source)
        files.settle(destination, place, disk.node(source).copy(), copied_from=source)
    elif disk.node(source).is_unlisted:
        files.fill(place)
    else:
        # The entry that holds the copy comes last, when there is most in it.
        for name in sorted(disk.entries(source), key=lambda name: is_within(place, child(source, name))):
            files.world.step()
            copy(files, child(source, name), child(place, name), True, follows)


def move(files: Files, source: str, destination: str) -> None:
    """Rename to exactly that destination. If that may be refused, the source may also stay."""
    kinds = [files.node(path.rstrip("/") or path, follow=False).kind for path in (source, destination)]
    is_misspelled = kinds[0] != FOLDER and "/" in (source[-1:], destination[-1:])
    is_clash = kinds[1] != ABSENT and FOLDER in kinds
    are_folders_there = files.can_hold(source) and files.can_hold(destination)
    if is_misspelled or is_clash or may_be_refused(files, source, destination) or not are_folders_there:
        files.world.likely_to_fail(lambda: _move(files, source, destination))
    else:
        _move(files, source, destination)


def _move(files: Files, source: str, destination: str) -> None:
    disk = files.disk
    origin = files.locate(source.rstrip("/") or source, follow=False)
    place = files.locate(destination, follow=False)
    if origin is not None and origin == place:
        old_name, new_name = base_name(origin), base_name(destination)
        if old_name != new_name and old_name.casefold() == new_name.casefold():
            files.record(origin, MODIFY, disk.node(origin).kind == FOLDER)  # only the case of its name changes
        return
    node = disk.node(origin) if origin else Node(UNSURE)
    if place:
        action = CREATE if disk.node(place).kind == ABSENT else MODIFY
        _overwriting_with(files, node).record(place, action, node.kind == FOLDER)
        if origin and node.kind == FOLDER:
            files.record_tree(place, CREATE, names_from=origin)
        elif _may_be_folder(files, source, node) and disk.node(place).kind != FILE:
            files.record_contents(place, CREATE)
        if holes.is_definite(place):
            disk.put(place, Node(UNSURE) if node.kind == ABSENT else node.copy(), origin or "")
    if origin and place:
        files.world.effects.moves.append((origin, place, len(files.world.effects.writes)))
    if origin:
        files.discarding(False).remove(origin, recursive=True)


def hard_link(files: Files, source: str, destination: str) -> None:
    """The new name opens the source's own bytes, so making it is a write to the source."""
    node = files.node(source, follow=False)
    if node.kind == LINK:  # systems differ on whether the link or its target gets the new name
        files.change_metadata(source, follow=False)
    if origin := files.locate(source):
        files.record(origin, METADATA, node.kind == FOLDER)
        if node.kind == FOLDER:
            files.record_tree(origin, METADATA)
    if node.kind == FILE and files.node(destination, follow=False).kind == ABSENT:
        files.write(destination, follow=False)
        return
    if not files.is_folder(source):
        files.world.likely_to_fail(lambda: files.write(destination, follow=False))
    if node.kind in (FOLDER, LINK):
        files.world.likely_to_fail(lambda: copy(files, source, destination, recursive=True))


def edit_in_place(files: Files, path: str, backup: str) -> None:
    """A `*` in the backup's suffix stands for the file's name."""
    if files.is_folder(path):
        return
    if files.node(path).exists:
        _edit_in_place(files, path, backup)
    else:
        files.world.likely_to_fail(lambda: _edit_in_place(files, path, backup))


def _edit_in_place(files: Files, path: str, backup: str) -> None:
    if "*" in backup:
        # Programs differ on whether that is the name as given, or the base name within the file's folder.
        folder, name = posixpath.split(path)
        for spelling in {backup.replace("*", path), posixpath.join(folder, backup.replace("*", name))}:
            if files.node(posixpath.dirname(spelling) or ".").exists is not False:
                _rename_to_backup(files, path, spelling)
    elif backup:
        _rename_to_backup(files, path, path + backup)
    files.replace(path)


def _rename_to_backup(files: Files, path: str, backup: str) -> None:
    """The backup of a link is that link."""
    node = files.node(path, follow=False)
    if node.kind == LINK:
        files.world.may_fail(lambda: files.make_link(node.target, backup))
    else:
        files.replace(backup)


def parent_of(path: str) -> str:
    folder, name = posixpath.split(path)
    return holes.open_hole(name) or (path if holes.DEEP in name else folder)
