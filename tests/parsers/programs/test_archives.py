"""Renamed and piped archives, against what the real tar extracts, and the files that yq splits into."""

import os
import sys

import pytest

PACK = "tar czf ../p.tgz --transform 's,^,pkg/,S' README.md tests src/docs-link; gzip -dc ../p.tgz > ../p.tar"


@pytest.mark.skipif(sys.platform != "linux", reason="the options are GNU's")
@pytest.mark.parametrize(
    "command",
    [
        "TAR_OPTIONS=--transform=s,^pkg,out, tar xf ../p.tar",
        "tar x --xform s,^pkg,out, < ../p.tar",
        "tar xf ../p.tgz --strip-components 1 -C archive",
    ],
)
def test_the_prediction_is_what_tar_does(project, command):
    project.sh(PACK)
    predicted, before = project.written(command), project.snapshot()
    project.run("bash", "-c", command)
    assert predicted == {path for path, state in project.snapshot().items() if before.get(path) != state}


@pytest.mark.parametrize("edit", ["s,.*,out/\\L&,", "flags=r;s,^,out/,", "s,(p)kg,\\1,x"])
def test_after_a_rare_transformation_any_name_may_be_written(project, edit):
    project.sh(PACK)
    assert project.written(f"tar xf ../p.tar -C src --transform '{edit}'") == {"src/**"}


def test_an_archive_that_is_written_over_itself_is_not_known(shared):
    assert shared.written("cat src/a.tar > src/a.tar; tar xf src/a.tar -C src") == {"src/a.tar", "src/**"}


def test_an_archive_that_shares_its_pipe_is_not_known(project):
    project.sh(PACK)
    assert project.written("{ cat ../p.tar; head -c 9999 other.tar; } | tar xi -C src") == {"src/**"}


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [
        ("-i=false .a=1 config.json", set()),
        ("-y -i --slurpfile old README.md .a=1 config.json", {"config.json"}),
    ],
)
def test_what_yq_writes(project, arguments, paths):
    program = project.write("../bin/yq", bytes(300_000))
    project.environment["PATH"] = f"{program.parent}{os.pathsep}{project.environment['PATH']}"
    assert project.written(f"yq {arguments}") == paths


@pytest.mark.parametrize("arguments", ["--split-exp .name config.json", "-Ns .name config.json"])
def test_the_files_that_yq_splits_into_are_unresolved(project, arguments):
    program = project.write("../bin/yq", bytes(300_000))
    project.environment["PATH"] = f"{program.parent}{os.pathsep}{project.environment['PATH']}"
    os.environ["PATH"] = project.environment["PATH"]  # the fixture puts it back
    assert project.judge(f"yq {arguments}").unresolved


def test_the_yq_in_python_slurps_and_does_not_split(project):
    program = project.write("../bin/yq", "#!/usr/bin/python3\n")
    project.environment["PATH"] = f"{program.parent}{os.pathsep}{project.environment['PATH']}"
    assert project.written("yq -s .[0] config.json") == set()
