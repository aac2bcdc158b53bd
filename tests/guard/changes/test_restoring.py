"""What `restore` puts back, and what it refuses to touch."""

import errno
import os

import pytest

from guard.changes import apply, copies, renames
from guard.state import cleanup, store
from tests.guard.changes.talk import Talk, files_in, replaced_contents, restore, user
from tests.project import TEXT

LARGE = 2000


@pytest.fixture
def furnished(project, monkeypatch):
    """With ignored files, files too large to copy, and a nested repository."""
    monkeypatch.setattr(copies, "LARGEST_FILE", LARGE - 1)
    project.write("large.bin", "a" * LARGE)
    project.write("src/large.bin", "b" * (LARGE + 1))
    project.sh(
        """
        printf '.env\\ndata/\\n' > .git/info/exclude; echo KEY=1 > .env; mkdir -p data/deep; echo rows > data/deep/db
        git clone -q ../other ext; echo local >> ext/main.py; chmod 600 config.json; chmod 640 notes.txt
        echo draft > src/draft.py; echo KEY=2 > docs/.env; mkdir docs/empty; sleep 0.02
        """
    )
    return project


def everything(project):
    folders = project.sh("find . -name .git -prune -o -type d -print | sort")
    return files_in(project.root), project.sh("git ls-files -s"), folders


@pytest.mark.parametrize(
    "script",
    [
        "mv .env env.bak",
        "mv .env README.md",
        "cp -p .env env.bak; rm .env",
        "mv .env env.bak; echo NEW=1 > .env",
        "mv .env env.bak; sed -i s/1/22/ env.bak",
        "tar cf backup.tar data; rm -r data",
        "git clone -q ../other fresh; mv .env fresh/",
        "rm -rf ext/.git",
        "rm -rf ext",
        "mv large.bin t; mv src/large.bin large.bin; mv t src/large.bin",
        "mv data/deep/db db",
        "mv data kept",
        "mv docs manual",
        "mv large.bin other.bin",
        "mv large.bin src/moved.bin",
        "mv src/large.bin docs/",
        "mv large.bin other.bin; echo new > large.bin",
        "mv ext ext2",
        "mv src/draft.py docs/",
        "git mv src/util.py docs/",
        "git mv README.md docs/; echo x >> docs/README.md",
        "mv README.md READ.md; echo x >> READ.md",
        "sed -i.bak s/old/new/ README.md notes.txt",
        "mv README.md t; mv notes.txt README.md; mv t notes.txt",
        "mv docs docs.real; ln -s docs.real docs",
        "rm -r archive; ln -s src archive",
        "rm -r src/vendor; ln -s ../archive src/vendor",
        "rm -r archive; echo x > archive",
        "rm README.md; mkdir -p README.md/in; echo x > README.md/in/a",
        "rm README.md; ln -s src/app.py README.md",
        "rm config.json notes.txt",
        "chmod 777 notes.txt README.md",
        "chmod 600 notes.txt",
        "echo x >> README.md; echo x > new; rm config.json; git add README.md new config.json",
        "git rm -q --cached README.md",
        "echo x >> README.md; git add README.md; git show HEAD:README.md > README.md",
        "mkdir -p gen/a/b; echo x > gen/a/b/c; cp -p README.md gen/copy",
        "git clone -q ../other fresh",
        "echo x > README.md; echo y > ext/main.py; echo z > ext/README.md",
        "printf x > $'odd \\n\\xff name'",
    ],
)
def test_all_is_as_it_was(furnished, script):
    before = everything(furnished)
    assert Talk(furnished).run(script).blamed
    damaged = {contents for contents, _ in files_in(furnished.root).values()}
    done = restore(furnished)
    assert (done.status, everything(furnished)) == (0, before), done.text
    assert damaged <= {contents for contents, _ in before[0].values()} | replaced_contents(furnished)
    assert "Nothing" in restore(furnished).text


def test_a_rename_is_undone_as_a_rename_from_either_end_and_across_calls(furnished):
    inodes = {name: (furnished.root / name).stat().st_ino for name in (".env", "notes.txt", "large.bin")}
    talk = Talk(furnished)
    talk.run("mv .env one; mv notes.txt notes.old; mv large.bin large.old")
    talk.run("mv one two")
    assert "two  will be renamed back to .env" in user(furnished, "restore", "--dry-run").text
    assert [restore(furnished, name).status for name in ("two", "notes.txt", "large.old")] == [0, 0, 0]
    assert inodes == {name: (furnished.root / name).stat().st_ino for name in inodes}


@pytest.mark.parametrize("knows_births", [True, False])
@pytest.mark.parametrize(
    ("script", "path"),
    [
        ("mv ../other/main.py found.py", "found.py"),
        ("cp large.bin large.bak; rm large.bin", "large.bak"),
        ("gzip -c large.bin > large.bin.gz; rm large.bin", "large.bin.gz"),
        ("echo x >> large.bin", "large.bin"),
    ],
)
def test_what_may_be_the_only_copy_stays(furnished, monkeypatch, script, path, knows_births):
    if not knows_births:
        monkeypatch.setattr(renames, "birth_of", lambda place: None)
    Talk(furnished).run(script)
    before = files_in(furnished.root)
    for named in ([], [path]):
        done = restore(furnished, *named)
        assert (done.status, files_in(furnished.root)) == (1, before)
        assert f"{path}  left alone" in done.text and "will be" not in done.text


def test_files_of_the_same_name_in_two_checkouts_are_both_kept(project):
    project.sh("git worktree add -q ../tree")
    here, there = Talk(project), Talk(project, "s2", prompt="")
    there.cwd = project.base / "tree"
    there.prompt()
    here.run("echo one > README.md")
    there.run("echo two > README.md")
    assert restore(project).status == 0
    assert (project.read("../tree/README.md"), replaced_contents(project)) == (TEXT, {b"one\n", b"two\n"})


def test_a_damaged_copy_is_not_trusted(project):
    Talk(project).run("echo x > notes.txt; echo x > README.md")
    for copy in project.state.glob("projects/*/copies/*"):
        copy.write_text("rot")
    done = restore(project)
    assert "notes.txt  left alone: no sound copy" in done.text
    assert (done.status, project.read("notes.txt"), project.read("README.md")) == (1, "x\n", TEXT)


def test_a_failure_leaves_the_file_in_place_and_the_entry_open(project, monkeypatch):
    Talk(project).run("echo x > notes.txt")
    move = apply.move

    def fill_up(source, target):
        if ".writeguard-restoring" in source:
            raise OSError(errno.ENOSPC, "No space left on device")
        move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(apply, "move", fill_up)
        done = restore(project)
    assert (done.status, project.read("notes.txt")) == (1, "x\n") and "the disk is full" in done.text
    assert (restore(project).status, project.read("notes.txt")) == (0, "old\n")


def test_what_is_staged_after_the_report_is_unstaged_but_the_users_staging_is_kept(project):
    project.sh("git add docs; echo more >> docs/guide.md")
    before = everything(project)
    Talk(project).run("echo x > docs/guide.md; echo x > new")
    project.sh("git add docs new")
    assert (restore(project).status, everything(project)) == (0, before)


def test_a_file_edited_since_is_restored_only_by_name(project):
    Talk(project).run("echo x >> README.md; echo x > docs/new.md")
    project.sh("echo mine | tee -a README.md docs/new.md")
    assert [restore(project, *paths).status for paths in ([], ["docs"], ["."])] == [1, 1, 1]
    assert project.read("README.md") == TEXT + "x\nmine\n"
    assert user(project, "restore", "-y", "../README.md", cwd="src").status == 0
    assert (project.read("README.md"), project.read("docs/new.md")) == (TEXT, "x\nmine\n")
    assert replaced_contents(project) == {(TEXT + "x\nmine\n").encode()}


def test_paths_sessions_and_dismissal(project):
    Talk(project, "first").run("echo 1 >> README.md; echo 1 > docs/a; echo 1 > docs/b; echo 1 > kept")
    Talk(project, "second").run("echo 2 >> README.md")
    assert (restore(project, "--session", "sec").status, project.read("README.md")) == (0, TEXT + "1\n")
    assert "Dismissed 1 change" in user(project, "restore", "--dismiss", "kept").text
    assert (restore(project, "docs/").status, os.listdir(project.root / "docs")) == (0, ["guide.md"])
    assert restore(project, "kept").status == restore(project, "README.md", "--session", "second").status == 2
    assert (restore(project).status, project.read("README.md"), project.read("kept")) == (0, TEXT, "1\n")


def test_each_change_is_shown_as_text_on_request(project):
    Talk(project).run("printf 'new\\033[2J\\n' >> README.md; rm notes.txt; printf '\\0' > blob")
    done = user(project, "restore", "--diff")
    assert done.status == 0 and not (project.root / "notes.txt").exists()
    assert all(part in done.text for part in ("+new\\x1b[2J\n", "--- a/notes.txt", "-old\n", "binary"))


def test_line_ends_come_back_as_a_checkout_gives_them(project):
    project.sh("git config core.autocrlf true; rm README.md; git checkout -q README.md")
    before = everything(project)
    Talk(project).run("echo x > README.md; git add README.md")
    assert (restore(project).status, everything(project)) == (0, before)


def test_a_huge_file_is_not_read_and_hides_nothing(project):
    assert Talk(project).run("truncate -s 30G huge; echo x >> README.md").blamed == {"huge", "README.md"}
    assert (restore(project).status, project.read("README.md")) == (0, TEXT)


def copies_size(project):
    return sum(copy.stat().st_size for copy in project.state.glob("projects/*/copies/*"))


def test_a_changing_file_costs_one_copy(project):
    talk = Talk(project)
    for number in range(4):
        project.write("dump", str(number) * 100_000)
        talk.prompt()
    assert 100_000 < copies_size(project) < 150_000


def test_the_state_stays_under_its_cap_and_says_so(project, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 500_000)
    for number in range(8):
        project.write(f"dump{number}", str(number) * 100_000)
    assert "cap" in Talk(project, prompt="").prompt().user
    assert 100_000 < copies_size(project) <= 250_000 and cleanup.size_of(str(project.state)) < 550_000


def test_replaced_files_go_by_age_and_earlier_when_room_is_short(project, monkeypatch):
    talk = Talk(project)
    folder = next(project.state.glob("projects/*")) / "replaced"
    for days in (1, 10, 40):
        project.write(folder / str(days) / "file", "x" * 100_000)
        os.utime(folder / str(days), (0, os.path.getmtime(folder) - days * cleanup.DAY))
    talk.prompt()
    assert sorted(os.listdir(folder)) == ["1", "10"]
    monkeypatch.setattr(store, "MOST_BYTES", 1000)
    talk.prompt()
    assert (os.listdir(folder), os.listdir(project.state / "discarded")) == (["1"], [])


def test_a_full_disk_is_named(project, monkeypatch):
    def full(source, target):
        raise OSError(errno.ENOSPC, "No space left on device")

    talk = Talk(project)
    monkeypatch.setattr(os, "replace", full)
    call = talk.begin()
    with pytest.raises(store.DiskFull, match="is full; free some space"):
        talk.end(call)


@pytest.mark.parametrize(
    "making",
    [
        "git init -q",
        "git init -q --object-format=sha256; git add README.md; git commit -qm first",
        "git init -q; git config core.logAllRefUpdates false; git add README.md; git commit -qm first",
    ],
)
def test_a_repository_with_no_commit_another_hash_or_no_reflog(project, making):
    project.sh(f"rm -rf .git; {making}")
    before = everything(project)
    told = Talk(project).run("echo x >> README.md; rm notes.txt; echo x > new; git add README.md new")
    assert told.blamed == {"README.md", "notes.txt", "new"}
    assert (restore(project).status, everything(project)) == (0, before)


def test_a_spare_copy_and_a_file_that_has_nothing_of_a_lost_one_are_removed(furnished):
    Talk(furnished).run("cp .env saved; cp large.bin large.copy; rm -r data; echo stray > docs/stray.md")
    assert restore(furnished).status == 0
    assert not {"saved", "large.copy", "docs/stray.md"} & files_in(furnished.root).keys()


def test_a_submodule_is_renamed_back(project):
    project.sh("git -c protocol.file.allow=always submodule -q add ../other sub; git commit -qm sub")
    project.sh("echo mine >> sub/main.py; sleep 0.02")
    before = everything(project)
    assert Talk(project).run("mv sub moved").blamed
    assert (restore(project).status, everything(project)) == (0, before)


def test_what_is_put_back_belongs_to_the_checkouts_owner(project):
    owner = os.geteuid() or 1234
    project.sh(f"git config --global safe.directory '*'; chown -hR {owner} .")
    Talk(project).run("echo x >> README.md; rm -r archive")
    assert restore(project).status == 0
    paths = ["README.md", "archive", "archive/pentest-2026-03.md"]
    assert {(project.root / path).stat().st_uid for path in paths} == {owner}


def test_a_broken_nested_repository_hides_nothing_around_it(furnished):
    talk = Talk(furnished)
    told = talk.run("echo '[broken' >> ext/.git/config; echo x >> README.md")
    assert told.blamed == {"README.md"} and "cannot look at" in told.user
    assert (restore(furnished).status, furnished.read("README.md")) == (0, TEXT)
    assert "cannot look at" in talk.prompt().user
    assert talk.run("echo x > stray").blamed == {"stray"}


@pytest.mark.parametrize("script", ["rm -r private", "rm -r private; ln -s src private"])
def test_a_folder_comes_back_with_its_permissions(project, script):
    project.sh("mkdir -m 700 private; mkdir -m 750 private/keys; echo k > private/keys/one")
    talk = Talk(project)
    talk.run(script)
    talk.prompt()
    assert restore(project).status == 0
    assert [(project.root / path).stat().st_mode & 0o777 for path in ("private", "private/keys")] == [0o700, 0o750]
