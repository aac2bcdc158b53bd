"""The fence: its start-up, a trapped call, and real work against the same work unfenced."""

import json
import shutil
import statistics
import sys
import tarfile
import zipfile
from collections.abc import Sequence

from bench import BARE, SCRIPTS, Bench

RUN = [str(SCRIPTS / "writeguard"), "run", "--"]
PACKAGES, FILES_PER_PACKAGE = 175, 20
C_FILES = 40
CHECKED_OUT_FILES = 5000
CALLS = 20_000
_POLICY = """presets = ["secrets", "ci", "git", "agents", "migrations", "output"]  # as a bare `init` writes
allow = ["/src/", "!/src/vendor/"]
protect = [".env"]
branch_moves = "allow"
"""
_MODULE = "".join(f"def function_{number}(x):\n    return x + {number}\n" for number in range(60))
_C_FILE = '#include <stdio.h>\n#include <stdlib.h>\nint f%d(int x) { return printf("%%d", abs(x)); }\n'
_OPENING = f"""
import os, time
started = time.perf_counter()
for _ in range({CALLS}):
    os.close(os.open("src/a.py", os.O_WRONLY))
open("src/figure", "w").write(str(time.perf_counter() - started))
"""
_UNDER_SIGNALS = f"""
import os, signal
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
failures = 0
for _ in range({CALLS}):
    try:
        os.utime("src/a.py")
    except InterruptedError:
        failures += 1
signal.setitimer(signal.ITIMER_REAL, 0)
open("src/figure", "w").write(str(failures))
"""
_NEW_FILES = f"""
import os
os.mkdir("src/new")
for number in range({CALLS}):
    os.close(os.open(f"src/new/{{number}}", os.O_WRONLY | os.O_CREAT))
peak = open(f"/proc/{{os.getppid()}}/status").read().partition("VmHWM:")[2].split()[0]
open("src/figure", "w").write(peak)
"""


def measure(bench: Bench) -> None:
    if sys.platform != "linux":
        return
    print("\nThe fence")
    (bench.root / ".writeguard.toml").write_text(_POLICY)
    _start_up(bench, "start-up")
    _trapped_call(bench)
    _succeed(bench, [*RUN, sys.executable, "-c", _UNDER_SIGNALS])
    print(f"{'EINTR, at 1,000 signals a second':42}{_figure(bench) / CALLS:6.2%} of trapped calls")
    _checkout(bench)
    _pip_install(bench)
    if shutil.which("npm"):
        _npm_ci(bench)
    if shutil.which("make") and shutil.which("cc"):
        _make(bench)
    bench.add_files("src/many", 20_000)
    _start_up(bench, "start-up, with 20,000 more files")
    _succeed(bench, [*RUN, sys.executable, "-c", _NEW_FILES])
    print(f"{f'supervisor, after {CALLS:,} new files':42}{_figure(bench) / 1024:6.0f} MB")


def _succeed(bench: Bench, argv: Sequence[str]) -> float:
    seconds, status = bench.run(argv)
    if status:
        sys.exit(f"{argv} failed")
    return seconds


def _figure(bench: Bench) -> float:
    return float((bench.root / "src/figure").read_text())


def _start_up(bench: Bench, name: str) -> None:
    fenced, bare = bench.medians([*RUN, "true"], "", BARE, 21)
    print(f"{name:42}{fenced / bare:6.1f} x a Python start, {fenced * 1000:.0f} ms")


def _trapped_call(bench: Bench) -> None:
    seconds = []
    for before in (RUN, []):
        _succeed(bench, [*before, sys.executable, "-c", _OPENING])
        seconds.append(_figure(bench))
    fenced, plain = seconds
    print(f"{'one open for writing, and close':42}{fenced / plain:6.1f} x unfenced, {fenced / CALLS * 1e6:.0f} us")


def _compare(bench: Bench, name: str, script: str, reset: str, rounds: int = 5) -> None:
    """In turn, start-up included. The first round warms the caches."""
    fenced: list[float] = []
    plain: list[float] = []
    for _ in range(rounds + 1):
        for before, times in ((RUN, fenced), ([], plain)):
            _succeed(bench, ["sh", "-c", reset])
            times.append(_succeed(bench, [*before, "sh", "-c", script]))
    slow, fast = statistics.median(fenced[1:]), statistics.median(plain[1:])
    print(f"{name:42}{slow / fast:6.2f} x unfenced, {slow * 1000:.0f} ms")


def _checkout(bench: Bench) -> None:
    commit = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm a"
    _succeed(bench, ["sh", "-c", f"{commit} && git branch few && git switch -qc many"])
    for number in range(CHECKED_OUT_FILES):
        path = bench.root / f"docs/many/{number // 50}/{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {number}\n{_MODULE}")
    _succeed(bench, ["sh", "-c", f"{commit} && git gc -q"])
    _compare(bench, f"checkout of {CHECKED_OUT_FILES:,} files", "git checkout -q many", "git checkout -q few")


def _pip_install(bench: Bench) -> None:
    """A wheel of the size of a usual set of dependencies, made here so that no network is timed."""
    with zipfile.ZipFile(bench.root / "src/sample-1-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for number in range(1000):
            wheel.writestr(f"sample/part{number // 25}/module{number}.py", _MODULE)
        wheel.writestr("sample-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: sample\nVersion: 1\n")
        wheel.writestr("sample-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("sample-1.dist-info/RECORD", "")
    _succeed(bench, [sys.executable, "-m", "venv", "src/venv"])
    script = "src/venv/bin/pip install -q --no-index --disable-pip-version-check src/*.whl"
    _compare(bench, "pip install, 1,000 modules", script, "rm -rf src/venv/lib/*/site-packages/sample*", rounds=3)


def _npm_ci(bench: Bench) -> None:
    folder, sample = bench.root / "src/web", bench.root / "src/package"
    folder.mkdir()
    (sample / "lib").mkdir(parents=True)
    for number in range(FILES_PER_PACKAGE):
        (sample / f"lib/{number}.js").write_text(_MODULE)
    names = [f"package{number}" for number in range(PACKAGES)]
    for name in names:
        (sample / "package.json").write_text(json.dumps({"name": name, "version": "1.0.0"}))
        with tarfile.open(folder / f"{name}.tgz", "w:gz") as archive:
            archive.add(sample, "package")
    (folder / "package.json").write_text(json.dumps({"dependencies": {name: f"file:{name}.tgz" for name in names}}))
    npm = "cd src/web && npm --offline --no-audit --no-fund --no-update-notifier"
    _succeed(bench, ["sh", "-c", f"{npm} install"])
    _compare(bench, f"npm ci, {PACKAGES} packages", f"{npm} ci", "rm -rf src/web/node_modules", rounds=3)


def _make(bench: Bench) -> None:
    folder = bench.root / "src/c"
    folder.mkdir()
    for number in range(C_FILES):
        (folder / f"{number}.c").write_text(_C_FILE % number)
    (folder / "Makefile").write_text("all.a: $(patsubst %.c,%.o,$(wildcard *.c))\n\tar rcs $@ $^\n")
    _compare(bench, f"make, {C_FILES} files", "make -s -C src/c", "rm -f src/c/*.[oa]", rounds=3)
