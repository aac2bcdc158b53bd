"""BSD's programs on a Mac, and the grep and find that Claude Code brings.

The Mac's results are taken from Apple's sources and manuals. Those of the client's programs were seen in the client.
"""

import pytest

from parsers.analysis import analyse_command
from parsers.machine import Machine
from parsers.text import holes

README = {"README.md"}


def written(project, command, path="/usr/bin:/bin", **machine):
    environment = project.environment | {"PATH": path, "TMPDIR": "/tmp/user/"}
    effects = analyse_command(command, str(project.root), Machine(environment, **machine))
    assert [item.text for item in effects.unresolved] == []
    paths = [path for write in effects.writes for path, _ in (write.members or (lambda w=write: [(w.path, 0)]))()]
    return {holes.display(path).replace(str(project.home), "~").removeprefix(f"{project.root}/") for path in paths}


@pytest.mark.parametrize(
    ("command", "on_macos", "on_linux"),
    [
        ("cp -R docs/ tests", {"tests/guide.md"}, {"tests/docs", "tests/docs/guide.md"}),
        ("cp -a docs/ archive/ tests/", {"tests/guide.md", "tests/pentest-2026-03.md"}, None),
        ("cp -R docs/ new", {"new", "new/guide.md"}, {"new", "new/guide.md"}),
        ("gcp -R docs/ tests", {"tests/docs", "tests/docs/guide.md"}, None),
        ("cp -S config.json README.md", README, set()),
        ("sed -i -e s/a/b/ README.md", {"README.md", "README.md-e"}, README),
        ("sed -i -e s/a/b/ -e s/c/d/ README.md", {"README.md", "README.md-e"}, README),
        ("sed -i -E s/a/b/ README.md", {"README.md", "README.md-E"}, README),
        ("gsed -i -e s/a/b/ README.md", README, README),
        ("sed -e s/a/b/ -i .bak README.md", {"README.md", "README.md.bak"}, {"README.md", ".bak"}),
        ("sed -l -i '' s/a/b/ README.md", README, None),
        ("sed -i s/a/b/ README.md notes.txt", {"README.md", "notes.txt"}, None),
        ("install -S config.json README.md", README, set()),
        ("install -b config.json README.md", {"README.md", "README.md.old"}, {"README.md", "README.md~"}),
        ("install -b -B .was -f uchg -T tag config.json README.md", {"README.md", "README.md.was"}, None),
        ("install -D base -M log -l s config.json docs", {"log", "docs/config.json"}, None),
        ("install -D config.json a/b", {"a", "a/b"}, {"a", "a/b"}),
        ("mv -h notes.txt src/docs-link", {"notes.txt", "src/docs-link"}, None),
        ("chmod -N README.md", README, None),
        ("chmod +a 'staff allow read' README.md; chmod -a# 0 README.md; chmod =a# 0 x README.md", README, None),
        ("find -f docs -name '*.md' -delete", {"docs/guide.md"}, None),
        ("find -dx docs -type f -delete", {"docs/guide.md"}, None),
        ("find src -depth 2 -delete", {"src/vendor/lib.py"}, None),
        ("find docs -regex '.*e+.md' -delete", set(), {"docs/guide.md"}),
        ("ditto docs src", {"src/guide.md"}, None),
        ("ditto README.md new/a.md", {"new", "new/a.md"}, None),
        ("ditto -ck docs /tmp/d.zip; ditto -xk far.zip tests", {"/tmp/d.zip", "tests/**"}, None),
        ("/usr/libexec/PlistBuddy -c 'Print :a' -c 'Set :a 1' a.plist", {"a.plist"}, None),
        ("/usr/libexec/PlistBuddy -c 'Print :a' a.plist", set(), None),
        ("printf 'Delete :a\\nSave\\n' | /usr/libexec/PlistBuddy a.plist", {"a.plist"}, None),
        ('defaults write "$PWD/Info" a 1; defaults read "$PWD/Other"', {"Info.plist"}, None),
        ("defaults delete com.example.app", {"~/Library/Preferences/com.example.app.plist"}, None),
        ("xcrun swift-format -i a.swift", {"a.swift"}, None),
    ],
)
def test_by_platform(shared, command, on_macos, on_linux):
    assert written(shared, command, platform="macos") == on_macos
    if on_linux is not None:
        assert written(shared, command, platform="linux") == on_linux


def test_a_gnu_program_first_on_the_path_is_read_as_gnu(project):
    project.write("../brew/bin/gsed")
    (project.base / "gnubin").mkdir()
    (project.base / "gnubin/sed").symlink_to("../brew/bin/gsed")
    edit, as_bsd = "sed -i -e s/a/b/ README.md", {"README.md", "README.md-e"}
    first, last = f"{project.base}/gnubin:/usr/bin:/bin", f"/usr/bin:/bin:{project.base}/gnubin"
    assert written(project, edit, first, platform="macos") == README
    assert written(project, edit, last, platform="macos") == as_bsd
    assert written(project, f"/usr/bin/{edit}", first, platform="macos") == as_bsd
    assert written(project, "cp -R docs/ tests", first, platform="macos") == {"tests/guide.md"}
    assert written(project, f'PATH="$(brew --prefix gnu-sed)/libexec/gnubin:$PATH" {edit}', platform="macos") == README


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("grep -rl needle . | xargs rm", {"src/a.py", "excluded.txt"}),
        ("grep -rl needle src | xargs rm", {"src/a.py", "src/a.log"}),
        ("grep -rl needle build | xargs rm", {"build/a.py"}),
        ("grep -l needle src/a.log | xargs rm", {"src/a.log"}),
        ("grep -ral needle | xargs rm", {"src/a.py", "excluded.txt", "a.bin"}),
        ("grep -rlZ needle src | xargs -0 rm", {"src/a.py", "src/a.log", "src/own.txt"}),
        ("command grep -rl needle src | xargs rm", {"src/a.py", "src/a.log", "src/own.txt"}),
        ("sh -c 'grep -rl needle src' | xargs rm", {"src/a.py", "src/a.log", "src/own.txt"}),
        ("find . -exclude -name build -name a.py -delete", {"src/a.py"}),
        ("find -name a.py src -delete", {"src/a.py"}),
    ],
)
def test_the_programs_that_the_client_brings(project, command, paths):
    for name in ("src/a.py", "src/a.log", "src/own.txt", "build/a.py", "excluded.txt", ".git/needle"):
        project.write(name, "needle\n")
    project.write("a.bin", "needle\0\n")
    project.write(".gitignore", "build/\n*.log\n")
    project.write("src/.gitignore", "own.txt\n")
    project.write(".git/info/exclude", "excluded.txt\n")
    assert written(project, command, bundled_programs=frozenset({"grep", "find"})) == paths
