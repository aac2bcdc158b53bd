"""A throw-away repository, with the ways that tests talk to the guard."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from guard.judging import DECISIONS
from guard.judging.judge import judge_command
from guard.policy.boundary import Boundary
from guard.policy.model import load_policy

CHECKOUT = Path(__file__).parent.parent
FIXTURES = CHECKOUT / "fixtures"
SCRIPTS = sysconfig.get_path("scripts")
POLICY = 'allow = ["/src/", "/tests/", "!/src/vendor/"]\n'
SOURCE, TEXT = 'x = "old"\ny = 2\n', "# old\ntext\n"


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


class Project:
    def __init__(self, base):
        self.base = Path(base)
        self.root = self.base / "repo"
        self.home = self.base / "home"
        self.state = self.home / ".local/state/writeguard"
        path = os.pathsep.join([SCRIPTS, os.path.dirname(sys.executable), os.environ["PATH"]])
        self.environment = {"PATH": path, "HOME": str(self.home), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}

    def build(self):
        """The repository that fixtures/cases are labelled against."""
        self.write("../home/.gitconfig", "[user]\nname = t\nemail = t@example.com\n[init]\ndefaultBranch = main\n")
        self.write("../home/.bashrc", "# old\n")
        self.write("../other/main.py", 'x = "old"\n')
        for name in ("src/app.py", "src/util.py", "src/vendor/lib.py"):
            self.write(name, SOURCE)
        for name in ("docs/guide.md", "archive/pentest-2026-03.md", "README.md"):
            self.write(name, TEXT)
        self.write("tests/test_app.py", 'def test_x():\n    assert "old"\n')
        self.write("config.json", '{"name": "old"}\n')
        self.write(".writeguard.toml", POLICY)
        self.sh(
            """
            (cd ../other; git init -q; git add .; git commit -qm first)
            ln -s ../docs src/docs-link; git init -q; git add .; git commit -qm first
            git checkout -qb feature; echo 'z = 3' >> src/util.py; git commit -qam feature
            git checkout -qb legacy main; echo legacy >> README.md; git commit -qam legacy; git checkout -q main
            echo '# unsaved' >> src/app.py; echo unsaved >> docs/guide.md; echo old > notes.txt
            """
        )
        return self

    def write(self, name, content=""):
        path = Path(os.path.normpath(self.root / name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_text()

    def set_policy(self, extra, base=POLICY):
        self.write(".writeguard.toml", base + extra)

    def run(self, *argv, stdin="", cwd=".", **variables):
        return subprocess.run(
            argv,
            input=stdin,
            cwd=self.root / cwd,
            env=self.environment | variables,
            text=True,
            errors="surrogateescape",
            capture_output=True,
            timeout=120,
        )

    def sh(self, script, **settings):
        done = self.run("bash", "-ec", script, **settings)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def cli(self, *arguments, **settings):
        return self.run(f"{SCRIPTS}/writeguard", *arguments, **settings)

    def payload(self, name, session="s1", **fields):
        return {"hook_event_name": name, "session_id": session, "cwd": str(self.root), **fields}

    def send(self, payload, **variables):
        text = payload if isinstance(payload, str) else json.dumps(payload)
        return self.cli("hook", stdin=text, **{"CLAUDE_PROJECT_DIR": str(self.root), **variables})

    def event(self, name, **fields):
        """The reply to an event other than a tool call, which never blocks."""
        done = self.send(self.payload(name, **fields))
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def tool(self, name, arguments, variables=None, **fields):
        return self.send(self.payload("PreToolUse", tool_name=name, tool_input=arguments, **fields), **variables or {})

    def bash(self, command, **fields):
        return self.tool("Bash", {"command": command}, **fields)

    def edit(self, path, **fields):
        return self.tool("Edit", {"file_path": str(self.root / path)}, **fields)

    def log(self, *arguments):
        return [json.loads(line) for line in self.cli("log", "--json", *arguments).stdout.splitlines()]

    def boundary(self, cwd="."):
        return Boundary(load_policy(str(self.root)), str(self.root / cwd))

    def judge(self, command, cwd="."):
        return judge_command(self.boundary(cwd), command, os.path.normpath(self.root / cwd))

    def decision(self, command, cwd="."):
        return DECISIONS[self.judge(command, cwd).decision]

    def refused(self, command):
        """The paths that stop the call, from the root. Nothing else may stop it."""
        from parsers.text import holes

        verdict = self.judge(command)
        assert ([item.text for item in verdict.unresolved], verdict.objections) == ([], [])
        assert (DECISIONS[verdict.decision] == "deny") == bool(verdict.refused)
        return {holes.display(os.path.relpath(finding.write.path, self.root)) for finding in verdict.refused}

    def written(self, command):
        """The predicted paths, from the root, with folders' contents spelled out where they are known."""
        from parsers.analysis import analyse_command
        from parsers.machine import Machine
        from parsers.text import holes

        effects = analyse_command(command, str(self.root), Machine(self.environment))
        assert [item.text for item in effects.unresolved] == []
        paths = [p for w in effects.writes for p in ([m for m, _ in w.members()] if w.members else [w.path])]
        return {holes.display(path).removeprefix(f"{self.root}/") for path in paths}

    def snapshot(self):
        """What a write would alter, for each path. Of .git, only the hooks count."""
        state = {}
        for folder, folders, files in os.walk(self.base):
            folders[:] = [name for name in folders if name not in ("__pycache__", ".pytest_cache", ".local")]
            if folder.endswith("/.git"):
                folders[:], files = [name for name in folders if name == "hooks"], []
            for path in (Path(folder, name) for name in folders + files if os.access(folder, os.X_OK)):
                status = path.lstat()
                details = (
                    ()
                    if path.is_dir() and not path.is_symlink()
                    else (status.st_size, status.st_mtime_ns, status.st_ino)
                )
                state[os.path.relpath(path, self.root)] = (status.st_mode, *details)
        return state
