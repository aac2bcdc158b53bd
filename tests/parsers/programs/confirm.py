"""Install the real programs, run their examples in throw-away folders, and compare the disk.

Usage: python -m tests.parsers.programs.confirm [--tools FOLDER] [--install] [NAME...]

The result goes to fixtures/programs/confirmed.json, and from there to the table in docs/programs.md.
Each example runs under bubblewrap, with no network and with only its own folder writable.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from docs.update_programs import CONFIRMED, PAGE, fingerprint, updated_page
from parsers.programs.tables.row import built_in_rows
from tests.parsers.programs.examples import examples_by_name, package_of

REGISTRIES = ("pypi", "npm", "conda", "debian")
CACHES = {"__pycache__", ".ruff_cache", ".pytest_cache", ".mypy_cache"}
TIMED_OUT = 124  # the status of `timeout`
LONG_AGO = (10**9, 10**9)
MOST_SECONDS = "300"
JAIL = "bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run --die-with-parent".split()
JAIL += ["--unshare-net", "--unshare-pid"]


class Tools:
    """The folder that the programs are installed in. Debian's go to the system."""

    def __init__(self, folder):
        self.folder = folder

    def path_for(self, package):
        folders = [self.folder / "conda" / name / "bin" for name in package.get("conda", "").split()]
        if "pypi" in package:
            folders.append(self.folder / "pypi/bin")
        if "npm" in package:
            folders.append(self.folder / "npm/node_modules/.bin")
        if "bin" in package:
            folders += self.folder.glob(package["bin"])
        return os.pathsep.join([*map(str, folders), os.environ["PATH"]])

    def install(self, packages):
        wanted = {name: sorted({word for p in packages for word in p.get(name, "").split()}) for name in REGISTRIES}
        for command in self._installers(wanted):
            print("$", shlex.join(command), flush=True)
            if not shutil.which(command[0]) or subprocess.run(command).returncode != 0:
                print(f"{command[0]} is missing or failed; its programs stay unconfirmed")

    def _installers(self, wanted):
        folder = self.folder
        if wanted["pypi"]:
            yield [sys.executable, "-m", "venv", f"{folder}/pypi"]
            yield [f"{folder}/pypi/bin/pip", "install", "-q", "--no-compile", *wanted["pypi"]]
        if wanted["npm"]:
            quiet = ["--no-audit", "--no-fund", "--loglevel", "error"]
            yield ["npm", "install", "--prefix", f"{folder}/npm", "--legacy-peer-deps", *quiet, *wanted["npm"]]
        for name in wanted["conda"]:
            if not (folder / "conda" / name / "bin").exists():
                yield ["micromamba", "create", "-q", "-y", "-p", f"{folder}/conda/{name}", "-c", "conda-forge", name]
        if wanted["debian"]:
            sudo = [] if os.geteuid() == 0 else ["sudo"]
            yield [*sudo, "apt-get", "install", "-y", "-qq", "--no-install-recommends", *wanted["debian"]]


class Box:
    """A throw-away repository and home folder."""

    def __init__(self, base, tools, package):
        self.base = base
        self.project = base / "project"
        self.project.mkdir()
        (base / "home").mkdir()
        self.environment = {"PATH": tools.path_for(package), "HOME": str(base / "home"), "LANG": "C.UTF-8"}
        self.environment |= {"TOOLS": str(tools.folder), "CI": "true"}
        if "conda" in package:
            self.environment["CONDA_PREFIX"] = str(tools.folder / "conda" / package["conda"].split()[0])
        self.environment["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))

    def run(self, script):
        jail = [*JAIL, "--bind", str(self.base), str(self.base)]
        return subprocess.run(
            ["timeout", MOST_SECONDS, *jail, "bash", "-c", script],
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def files(self):
        """Of .git, only the hooks count."""
        for folder, folders, names in os.walk(self.project):
            folders[:] = [name for name in folders if name not in CACHES]
            if folder.endswith("/.git"):
                folders[:], names = ["hooks"], []
            yield from (Path(folder, name) for name in names)

    def snapshot(self):
        state = {}
        for path in self.files():
            status = path.lstat()
            attributes = [] if path.is_symlink() else os.listxattr(path)
            details = (status.st_mode, status.st_size, status.st_mtime_ns, status.st_ino, attributes)
            state[str(path.relative_to(self.project))] = details
        return state


def trouble_with(example, tools, package):
    """None if the real program writes just what the example says."""
    with tempfile.TemporaryDirectory(prefix="confirm-", dir=tools.folder) as base:
        box = Box(Path(base), tools, package)
        example.lay_out(box.project)
        prepared = box.run(f"set -e; git init -q --template=\n{package.get('setup', '')}")
        if prepared.returncode != 0:
            return f"its setup failed: {prepared.stdout[-300:]}"
        for path in box.files():
            os.utime(path, LONG_AGO, follow_symlinks=False)
        before = box.snapshot()
        done = box.run(f"{package.get('run_as', '')} {example.command}")
        after = box.snapshot()
    if done.returncode == TIMED_OUT:
        return f"it ran for over {MOST_SECONDS} seconds"
    changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
    unwritten = {path for path in example.writes if not any(_covers(path, real) for real in changed)}
    unforeseen = {real for real in changed if not any(_covers(path, real) for path in example.writes)}
    if not unwritten and (example.is_opaque or not unforeseen):
        return None
    return f"not written: {sorted(unwritten)}; not foreseen: {sorted(unforeseen)}; it said: {done.stdout[-300:]!r}"


def _covers(expected, real):
    return real == expected or (expected.endswith("/") and real.startswith(expected))


def version_of(program, tools, package):
    with tempfile.TemporaryDirectory(prefix="confirm-", dir=tools.folder) as base:
        asking = package.get("version", f"{program} --version")
        found = re.search(r"\d+(?:\.\d+)+", Box(Path(base), tools, package).run(asking).stdout)
    return found[0] if found else ""


def confirm(name, examples, tools, results):
    """Whether nothing was found wrong."""
    package, program = package_of(name), name.split()[0]
    if not shutil.which(package.get("run_as", program).split()[0], path=tools.path_for(package)):
        print(f"missing    {name}")
        return True
    troubles = {example.command: trouble_with(example, tools, package) for example in examples}
    if any(troubles.values()):
        results.pop(name, None)
        print(f"WRONG      {name}", *(f"\n    {command}: {text}" for command, text in troubles.items() if text))
        return False
    version = version_of(program, tools, package)
    if fields := built_in_rows(None).get(name):
        results[name] = {"fingerprint": fingerprint(fields), "version": version}
    print(f"confirmed  {name} {version}", flush=True)
    return True


def save(results):
    lines = [f"{json.dumps(name)}: {json.dumps(results[name])}" for name in sorted(results)]
    CONFIRMED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    PAGE.write_text(updated_page())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a row or a program; all by default")
    parser.add_argument("--tools", type=Path, default=Path.home() / ".cache/writeguard-programs")
    parser.add_argument("--install", action="store_true", help="install them first, Debian's packages system-wide")
    arguments = parser.parse_args()
    if not shutil.which("bwrap"):
        parser.error("bubblewrap is not installed")
    examples = examples_by_name()
    chosen = [name for name in examples if not arguments.names or {name, name.split()[0]} & set(arguments.names)]
    names = [name for name in chosen if package_of(name) is not None]
    if not names:
        parser.error("fixtures/programs/packages.toml names no package for these programs")
    arguments.tools.mkdir(parents=True, exist_ok=True)
    tools = Tools(arguments.tools.resolve())
    if arguments.install:
        tools.install([package_of(name) for name in names])
    results = {
        name: result for name, result in json.loads(CONFIRMED.read_text()).items() if name in built_in_rows(None)
    }
    try:
        wrong = [name for name in names if not confirm(name, examples[name], tools, results)]
    finally:
        save(results)  # a run that is cut short keeps what it has found
    print(f"{len(results)} rows confirmed in all, {len(wrong)} wrong, {len(chosen) - len(names)} without a package")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
