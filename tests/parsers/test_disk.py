"""The simulated disk on file systems and names that are out of the ordinary."""

import errno
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from parsers.analysis import analyse_command, analyse_edit
from parsers.machine import Machine
from parsers.text import holes

PRIVATE = "\U0010fff1\U0010e000"  # real characters of the range that holes are made of


def paths(project, effects):
    assert effects.unresolved == []
    found = [path for w in effects.writes for path in ([p for p, _ in w.members()] if w.members else [w.path])]
    return {holes.display(path).removeprefix(f"{project.root}/") for path in found}


@pytest.mark.parametrize(
    ("command", "on_macos", "on_linux"),
    [
        ("rm readme.MD", {"README.md"}, set()),
        ("cd DOCS && rm *.md", {"docs/guide.md"}, set()),
        ("touch src/DOCS-LINK/x", {"docs/x"}, {"src/DOCS-LINK/x"}),
        ("test -e src/New; touch src/NEW; test -f src/new && touch docs/x", {"src/NEW", "docs/x"}, {"src/NEW"}),
        ("cp -R src/vendor /tmp/v; test -f /tmp/v/LIB.py || touch docs/x", set(), {"docs/x"}),
        ("mv README.md readme.md", {"README.md"}, {"README.md", "readme.md"}),
        ("git checkout -- Docs", {"docs/guide.md"}, set()),
    ],
)
def test_names_fold_where_the_file_system_does(shared, monkeypatch, command, on_macos, on_linux):
    for folds, expected in ((True, on_macos), (False, on_linux)):
        monkeypatch.setattr(Machine, "folds_case", lambda self, path, folds=folds: folds)
        found = paths(shared, analyse_command(command, str(shared.root), Machine(shared.environment)))
        assert {path for path in found if not path.startswith("/")} == expected


def test_the_file_system_itself_says_whether_it_folds(shared):
    assert Machine({}).folds_case(str(shared.root / "docs/new")) == (shared.root / "DOCS").exists()
    other = "linux" if sys.platform == "darwin" else "macos"
    assert Machine({}, platform=other).folds_case(str(shared.root)) == (other == "macos")


def test_what_cannot_be_read_is_not_taken_for_missing(project, monkeypatch):
    def refusing(function):
        def refuse(path):
            if "/archive/" in path or (function is scandir and path.endswith("/archive")):
                raise PermissionError(errno.EACCES, "Permission denied")
            return function(path)

        return refuse

    scandir = os.scandir
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing(scandir))
        patch.setattr(os, "lstat", refusing(os.lstat))
        assert project.written("sudo rm archive/secret") == {"archive/secret"}
        assert project.written("sudo sh -c 'rm archive/*'") == {"archive/*"}
        assert "archive/*" in project.written("sudo find . -name '*.bak' -delete")


@pytest.mark.parametrize(
    "command",
    [
        f"rm src/{PRIVATE}",
        r"rm src/$'\U0010fff1\xf4\x8e\x80\x80'",
        "rm src/[!a-z]*",
        'rm "$(cat src/list)"',
        "git clean -fq 'src/[!a-z]*'",
    ],
)
def test_a_private_use_character_in_a_real_name_is_no_hole(project, command):
    project.write(f"src/{PRIVATE}")
    project.write("src/list", f"src/{PRIVATE}\n")
    assert project.written(command) == {f"src/{PRIVATE}"}
    assert project.decision(command) == "allow"


def test_nor_is_it_in_the_path_of_an_edit(shared):
    effects = analyse_edit(lambda files: files.record_edit(f"src/{PRIVATE}"), str(shared.root), "Write", Machine({}))
    assert paths(shared, effects) == {f"src/{PRIVATE}"}


def test_a_sieve_is_asked_before_a_folder_is_listed(shared, monkeypatch):
    contents, _ = analyse_command("rm -r src", str(shared.root), Machine(shared.environment)).writes
    listed, entries = [], Machine.entries
    monkeypatch.setattr(Machine, "entries", lambda self, folder: listed.append(folder) or entries(self, folder))
    members = contents.sifted(lambda folder: None if folder.endswith("/vendor") else lambda name: name == "app.py")
    assert listed == []
    assert (list(members), listed) == ([(f"{shared.root}/src/app.py", False)], [f"{shared.root}/src"])


def test_deep_nesting_needs_no_change_to_the_recursion_limit(shared, monkeypatch):
    monkeypatch.delattr(sys, "setrecursionlimit")
    commands = [
        "echo " + '"$(echo ' * 60 + "$(touch docs/x)" + ')"' * 60,
        "".join(f"f{n}() {{ if true; then f{n + 1}; fi; }}; " for n in range(60)) + "f60() { touch docs/x; }; f0",
        "echo docs/x" + " | cat" * 300 + " | xargs touch",
    ]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(shared.written, commands)) == [{"docs/x"}] * 3
