"""Paths that come from another program's output, against what the real programs then remove."""

import os
import shutil
import sys
import time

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


@pytest.mark.skipif(sys.platform != "linux", reason="the options are GNU's")
def test_a_choice_by_status_is_that_of_the_real_programs(project):
    for name, size, days, mode in [("a", 0, 30, 0o644), ("b", 5000, 3.5, 0o755), ("c", 9, 0.1, 0o600)]:
        path = project.write(f"logs/{name}", "x" * size)
        path.chmod(mode)
        os.utime(path, (time.time() - days * 86400,) * 2)
    tests = "-mtime +7|-mtime -2|! -mmin -600|-size +4k|-size 0|-newer logs/b|-perm 600|-perm -u+x|! -executable"
    pipelines = [f"find logs -type f {test}" for test in tests.split("|")]
    pipelines += ["ls -t logs/* | head -1", "ls -tr logs/* | head -1", "ls -S logs | sed -n 's,^,logs/,p' | head -1"]
    for pipeline in pipelines:
        real = set(project.sh(pipeline).split())
        assert real and project.written(f"rm $({pipeline})") == real, pipeline


@pytest.mark.parametrize(
    "change", ["touch -d 2001-01-01 docs/guide.md", "chmod -R a+x docs", "truncate -s 1G docs/*", "./build"]
)
def test_after_a_change_a_file_may_have_any_status(shared, change):
    for test in ("-mtime +9999", "-perm -111", "-size +1M"):
        command = f"find docs -type f {test} -delete"
        assert shared.written(command) == set()
        writes = shared.judge(f"{change}; {command}").effects.writes
        assert str(shared.root / "docs/guide.md") in [write.path for write in writes if write.action == "delete"]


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
    ["du -a docs", "ls -l docs/*", "stat -c %n docs/*", "file docs/*", "ls -Q docs", "jq -r 'keys[]' config.json"],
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
