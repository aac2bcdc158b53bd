"""Write out the originals that a plan needs, so that each is whole before the present file moves."""

from __future__ import annotations

import os
import shutil

from guard.changes import plumbing, states
from guard.changes.copies import copy_file
from guard.changes.plan import Step
from guard.changes.states import LINK_MODE, PROGRAM_MODE
from guard.common import GuardError


def draft_from_git(top: str, steps: list[Step], folder: str, alternates: list[str]) -> dict[Step, str]:
    """Returns each step's draft, which is missing if git could not give it."""
    paths = {step: step.place[len(top) + 1 :] for step in steps}
    plumbing.write_out(top, {paths[step]: step.original.version for step in steps}, folder, alternates)
    drafts = {step: f"{folder}/{path}" for step, path in paths.items()}
    # A checkout converts line ends, but git also takes a file for unchanged that it has never converted.
    converted = [step for step in steps if _has_other_size(drafts[step], step.original.size)]
    names = [states.name_in(step.original.version) for step in converted]
    stored = plumbing.blobs(top, names, alternates) if names else {}
    for step, name in zip(converted, names, strict=True):
        plain = stored.get(name, b"")
        for contents in (plain, plain.replace(b"\n", b"\r\n")):
            if len(contents) == step.original.size:
                with open(drafts[step], "wb") as file:
                    file.write(contents)
    return drafts


def _has_other_size(draft: str, size: int | None) -> bool:
    return size is not None and os.path.isfile(draft) and not os.path.islink(draft) and os.path.getsize(draft) != size


def draft_from_copy(step: Step, draft: str) -> None:
    original = step.original
    if os.path.isdir(step.source) and not os.path.islink(step.source):
        shutil.copytree(step.source, draft, symlinks=True)
    elif step.source == original.kept_at:
        shutil.copy2(step.source, draft, follow_symlinks=False)
        if states.name_in(original.version):  # the version of a file that is too large to read includes its time
            os.utime(draft, follow_symlinks=False)  # so that build tools notice it
    elif original.version.startswith(LINK_MODE):
        os.symlink(states.contents_of(step.source), draft)
    else:
        copy_file(step.source, draft)
        if original.permissions is None:
            os.chmod(draft, 0o755 if original.version.startswith(PROGRAM_MODE) else 0o644)


def finish_draft(step: Step, draft: str) -> None:
    if not os.path.lexists(draft):
        raise GuardError("its copy is damaged")
    keep_owner(draft, step.place)
    if step.original.permissions is not None and not os.path.islink(draft):
        os.chmod(draft, step.original.permissions)


def keep_owner(made: str, place: str) -> None:
    """Root, as in a container, gives what it makes to the owner of the place, or of the nearest folder above it."""
    if os.geteuid() != 0:
        return
    status = os.lstat(next(filter(os.path.lexists, [place, *states.folders_above(place), "/"])))
    walk = [] if os.path.islink(made) else os.walk(made)
    try:
        for path in [made, *(f"{folder}/{name}" for folder, folders, names in walk for name in folders + names)]:
            os.lchown(path, status.st_uid, status.st_gid)
    except OSError:
        pass  # some mounts have no owners to set
