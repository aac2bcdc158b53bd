"""Paths that come from another program's output, against what the real programs then remove."""

import os
import shutil
import sys

import pytest

from tests.needs import need

PIPELINES = [
    "du -a src | cut -f2 | grep util",
    "du -ah tests docs | awk '{print $2}' | grep '\\.md$'",
    "du -ab src | sed 's/^[0-9]*\\t//' | grep -v app | grep py",
    "du -s src/*.py | while read -r size path; do echo $path; done",
    "du -a src | grep 'lib.py$' | cut -f 2-",
    "ls -l src/*.py | awk '{print $9}'",
    "ls -la tests | grep '^-' | awk '{print \"tests/\" $NF}'",
    "ls -lh docs/* README.md | tr -s ' ' | cut -d' ' -f9",
    "ls -ln src/*.py | awk '$5 > 20 {print $NF}'",
    "ls -l src/util.py | rev | cut -d' ' -f1 | rev",
    "ls -l src/util.py | sed 's/.* //'",
    "ls -l tests | tail -n +2 | while read a b c d e f g h name; do echo tests/$name; done",
    "ls -dp src/* | grep -v '/$' | grep py",
    "ls -gos src/util.py | awk '{print $8}'",
    "ls -l --time-style=long-iso src/*.py | cut -c1-200 | awk '{print $8}'",
    "ls --full-time README.md | cut -d' ' -f9",
    "du -0a tests | cut -zf2 | tr '\\0' '\\n' | grep py",
    "stat -t README.md | cut -d' ' -f1",
    "stat README.md | sed -n 's/^ *File: //p'",
    "ls -i src/app.py | cut -d' ' -f2",
    "stat -c '%s %n' src/*.py | awk '$1 < 20 {print $2}'",
    "stat --format='%y|%U|%n' README.md | cut -d'|' -f3",
    "stat --printf '%n\\n' docs/*",
    "stat -c %N src/app.py | tr -d \\'",
    "stat README.md | head -1 | awk '{print $2}'",
    "file src/*.py | cut -d: -f1",
    "file --mime-type docs/* README.md | awk -F: '{print $1}'",
    "file -N tests/* | sed 's/:.*//'",
    "git ls-files -s tests docs | cut -f2",
    "git ls-files --stage src/vendor | awk '{print $4}'",
    "du -ah src tests | grep -v src | grep py | cut -f2",
    "du -ah tests | sed -n 's/^[^[:space:]]*[[:space:]]//; /py/p'",
    "du -a --time tests | cut -f3 | grep py$",
    "du --inodes -aL src | grep md$ | cut -f2 | sed s,src/docs-link,docs,",
    "find tests -type f -print0 | du --files0-from=- | cut -f2",
    "du -a tests | grep -oP '\\t\\K.*\\.py'",
    "du -a tests | grep -o 'tests/.*'",
    "ls -lG tests/* | awk '{print $8}'",
    "ls -lLu --group-directories-first --sort=size tests/* docs/* | grep -oE '[^ ]+$'",
    "stat -c '%.9Y %n' tests/* | cut -d' ' -f2",
    "git ls-files tests | file -k -f - | cut -d: -f1",
    "git ls-files -s --abbrev --eol tests | awk '{print $NF}'",
    "git ls-tree -r -l HEAD tests | awk '{print $5}'",
    "git diff --numstat -- src | cut -f3",
    "stat -c '%i %n' src/*.py | uniq -w99 | cut -d' ' -f2",
    "stat -c %N src/docs-link | cut -d\\' -f2",
    "file src/* | grep -v -e directory -e link | cut -d: -f1",
    "grep --binary -l old README.md",
    "echo readme.md | sed -E 's/(.*)(\\.md)/\\U\\1\\E\\2/'",
    "find . -name .git -prune -o -type f \\( -name '*.md' -o -iname 'APP.*' \\) -print",
    "find src -type d -o ! -name 'a*' -type f -print",
    "find . -path '*/vendor/*.py' -o -path './docs/guide.md'",
    "find src docs -name '*.md' -print , -name 'u*' -print",
]


@pytest.mark.skipif(sys.platform != "linux", reason="the options are GNU's")
@pytest.mark.parametrize("pipeline", PIPELINES)
def test_the_paths_are_those_that_the_real_programs_print(shared, pipeline):
    need(shutil.which(pipeline.split()[0]), pipeline.split()[0])
    real = {line.removeprefix("./") for line in shared.sh(pipeline).splitlines()}
    assert real and shared.written(f"{pipeline} | xargs rm") == real


@pytest.mark.skipif(sys.platform != "linux", reason="the options are GNU's")
@pytest.mark.parametrize(
    "pipeline",
    [
        "ls -t logs/* | head -1",
        "ls -tr logs/* | head -1",
        "ls -t logs | tail -1 | sed s,^,logs/,",
        "ls -lS logs/* | head -1 | awk '{print $NF}'",
        "ls -Sr logs/* | sed -n 2p",
        "stat -c '%Y %n' logs/* | sort -n | head -1 | cut -d' ' -f2",
        "stat -c '%n:%s' logs/* | sort -t: -k2,2nr | head -1 | cut -d: -f1",
        "stat -c '%n %s' logs/* | sort -rn -k2 | tail -1 | cut -d' ' -f1",
        "ls -lh logs/* | sort -k5 -h | tail -1 | awk '{print $NF}'",
        "find logs -type f -printf '%T@ %p\\n' | sort -n | tail -1 | cut -d' ' -f2-",
        "find logs -type f -printf '%s %p\\n' | sort -rn | head -1 | cut -d' ' -f2-",
        "wc -l logs/* | sort -n | head -1 | awk '{print $2}'",
        "wc -c logs/* | awk '$1 == 900 {print $2}'",
    ],
)
def test_the_newest_or_largest_file_is_the_one_that_the_real_programs_pick(project, pipeline):
    for name, lines, seconds in [("a", 9, 1000.5), ("b", 450, 999), ("c", 9, 3000), ("d", 1100, 1000.25)]:
        os.utime(project.write(f"logs/{name}", "x\n" * lines), (seconds, seconds))
    assert project.written(f'f=$({pipeline}); rm "$f"') == {project.sh(pipeline).strip()}


@pytest.mark.parametrize("change", ["touch tests/test_app.py", "echo x >> tests/test_app.py", "./build"])
@pytest.mark.parametrize(
    "listing", ["ls -t docs/* tests/*", "stat -c '%Y %n' docs/* tests/* | sort -n | cut -d' ' -f2"]
)
def test_after_a_change_any_file_may_be_the_newest(shared, change, listing):
    assert shared.written(f"{change}; {listing} | head -1 | xargs rm") == {"docs/guide.md", "tests/test_app.py"}


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("echo x > src/new; ls -l src/new | awk '{print $9}' | xargs rm", {"src/new"}),
        ("chmod +x docs/*; ls -l docs/* | grep rwx | awk '{print $NF}' | xargs rm", {"docs/guide.md"}),
        ("file README.md tests/* | grep Python | cut -d: -f1 | xargs rm", {"README.md", "tests/test_app.py"}),
        ("git add -A; git ls-files -s tests | cut -f2 | xargs rm", {"tests/test_app.py"}),
        ("du -sh docs | grep -E '[.].M' | cut -f2 | xargs -I{} rm {}/guide.md", {"docs/guide.md"}),
        ("touch docs/a; ls -td docs tests | head -1 | xargs -I{} touch {}/b", {"docs/a", "docs/b", "tests/b"}),
        ("touch docs/a; ls -l | grep tests | awk '{print $NF}' | xargs -I{} touch {}/b", {"docs/a", "tests/b"}),
        ("du -s docs tests | sort -n | head -1 | cut -f2 | xargs rmdir", set()),
        ("ls -lu docs/* tests/* | head -1 | awk '{print $NF}' | xargs rm", {"docs/guide.md", "tests/test_app.py"}),
    ],
)
def test_what_cannot_be_known_keeps_every_path(shared, command, paths):
    assert shared.written(command) == paths


@pytest.mark.parametrize(
    "command",
    [
        "file docs/* | sed -n 's/: .*text.*//p' | xargs rm",
        "ls -l --time-style=+%s docs/* | awk '{print $8}' | xargs rm",
        "du -s docs | sed 's/^8\\t//' | xargs rm -r",
    ],
)
def test_a_path_that_depends_on_unknown_text_is_unresolved(shared, command):
    assert shared.judge(command).unresolved


@pytest.mark.parametrize("report", ["ls -RL tests | grep : | tr -d :", "du -L tests | cut -f2"])
def test_a_link_back_up_the_tree_is_not_entered(project, report):
    project.sh("mkdir tests/a; ln -s . tests/self; ln -s .. tests/a/up")
    assert project.written(f"for folder in $({report}); do touch src/${{folder//\\//-}}; done") == {
        "src/tests",
        "src/tests-a",
    }


def test_rimraf_expands_its_own_globs(shared):
    assert shared.written("rimraf --glob '{docs,archive}/**/*.md'") == {"docs/guide.md", "archive/pentest-2026-03.md"}
    assert shared.written("del-cli '*/*.md' '!docs/guide.md'") == {"archive/pentest-2026-03.md"}


def test_the_system_that_uname_names_is_known(shared):
    system = shared.sh("uname").strip()
    assert shared.written(f"[ $(uname -s) = {system} ] && rm README.md") == {"README.md"}
    assert shared.written(f"[ $(uname) != {system} ] && rm README.md") == set()


def test_npx_runs_in_the_workspace_that_it_is_given(project):
    project.write("package.json", '{"workspaces": ["src"]}')
    project.write("src/package.json", '{"name": "web"}')
    assert project.written("npx -w web rimraf util.py") == {"src/util.py"}
