"""Running commands inside the fence, and seeing what they changed."""

import subprocess
import sys
from functools import cache

import pytest

from tests.needs import need
from tests.project import SCRIPTS

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
RUN = (f"{SCRIPTS}/writeguard", "run", "--")


@cache
def need_exact_fence():
    from guard.fence.exact.probe import obstacle

    need(not obstacle(), "seccomp user notification")


def fenced(project, script, *before, **settings):
    return project.run(*before, *RUN, "bash", "-c", script, **settings)


def outcome(project, script, *before, **settings):
    """The finished process, and the paths that differ afterwards."""
    old = project.snapshot()
    done = fenced(project, script, *before, **settings)
    new = project.snapshot()
    return done, {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}


def changes(project, script, *before, **settings):
    return outcome(project, script, *before, **settings)[1]


def succeeds(project, script, **settings):
    """It ends well, and the fence has nothing to say. Returns its output."""
    done = fenced(project, f"set -e\n{script}", **settings)
    assert done.returncode == 0 and "writeguard" not in done.stderr, done.stdout + done.stderr
    return done.stdout


def start(project, script, **variables):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    argv = [*RUN, "bash", "-c", script]
    return subprocess.Popen(argv, cwd=project.root, env=project.environment | variables, text=True, bufsize=1, **pipes)


def in_python(code):
    return f"{sys.executable} -IS - <<'PYTHON'\n{code}\nPYTHON\n"
