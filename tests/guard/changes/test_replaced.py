import errno
import os
from pathlib import Path

import pytest

from guard.changes import replaced
from guard.changes.replaced import Replaced


def on_another_disk(monkeypatch):
    def refuse(source, target):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(os, "rename", refuse)


@pytest.mark.parametrize("is_far", [False, True])
def test_nothing_that_is_taken_overwrites_or_follows_what_was_taken_before(project, monkeypatch, is_far):
    if is_far:
        on_another_disk(monkeypatch)
    store = Replaced(str(project.root))
    kept = [store.take(str(project.write("a", text))) for text in ("one", "two")]
    kept.append(store.take(str(project.write("a/b", "three"))))
    (project.root / "link").symlink_to(project.root / "docs")
    store.take(f"{project.root}/link")
    kept.append(store.take(str(project.write("link/c", "four"))))
    assert [Path(path).read_text() for path in kept] == ["one", "two", "three", "four"]
    assert os.listdir(project.root / "docs") == ["guide.md"]
    assert os.listdir(store.take(f"{project.root}/docs")) == ["guide.md"]


def test_a_bad_copy_leaves_the_file_in_its_place(project, monkeypatch):
    on_another_disk(monkeypatch)
    monkeypatch.setattr(replaced.shutil, "copy2", lambda source, target: Path(target).write_text("ol"))
    with pytest.raises(OSError, match="changed while"):
        Replaced(str(project.root)).take(f"{project.root}/notes.txt")
    assert project.read("notes.txt") == "old\n"
