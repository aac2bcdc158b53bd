"""Paths that come from another program's output, against what the real programs then remove."""

import shutil
import sys

import pytest

from tests.needs import need

PIPELINES = [
    "ls -dp src/* | grep -v '/$' | grep py",
    "git ls-files -s tests docs | cut -f2",
    "git ls-files --stage src/vendor | awk '{print $4}'",
    "git ls-files -s --abbrev --eol tests | awk '{print $NF}'",
    "git ls-tree -r -l HEAD tests | awk '{print $5}'",
    "git diff --numstat -- src | cut -f3",
    "grep --binary -l old README.md",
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


@pytest.mark.parametrize("change", ["touch tests/test_app.py", "echo x >> tests/test_app.py", "./build"])
def test_after_a_change_any_file_may_be_the_newest(shared, change):
    assert shared.written(f"{change}; ls -t docs/* tests/* | head -1 | xargs rm") == {
        "docs/guide.md",
        "tests/test_app.py",
    }


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("touch docs/a; ls -td docs tests | head -1 | xargs -I{} touch {}/b", {"docs/a", "docs/b", "tests/b"}),
    ],
)
def test_what_cannot_be_known_keeps_every_path(shared, command, paths):
    assert shared.written(command) == paths


@pytest.mark.parametrize(
    "report",
    ["du -a docs", "ls -l docs/*", "stat -c %n docs/*", "file docs/*", "ls -Q docs", "jq -r .name config.json"],
)
def test_a_path_from_a_report_is_unresolved(shared, report):
    assert shared.judge(f"{report} | cut -f2 | xargs rm").unresolved


@pytest.mark.parametrize("command", ["rename s/md/txt/ README.md", "parallel mv {1} {2} ::: a ::: b"])
def test_names_that_a_program_works_out_are_unresolved(shared, command):
    assert shared.judge(command).unresolved


def test_parallel_may_run_a_reader(shared):
    assert shared.written("ls docs/* | parallel -j2 wc -l {} '>' src/count") == {"src/count"}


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
