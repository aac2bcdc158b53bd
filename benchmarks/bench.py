"""A throw-away repository, and the timing of programs in it."""

import json
import os
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Sequence
from pathlib import Path

SCRIPTS = Path(sysconfig.get_path("scripts"))
BARE = [sys.executable, "-I", "-c", "pass"]
HOOK = ["/bin/sh", "-c", f"'{sys.executable}' -EP '{SCRIPTS}/writeguard-hook' || exit 2"]  # the unfenced entry
COMMIT = "git add -A && git -c user.name=t -c user.email=t@example.com -c gc.auto=0 commit -qm more"
Call = tuple[str, dict[str, str]]  # a tool and its arguments


class Bench:
    def __init__(self, home: str, command_files: Sequence[Path]) -> None:
        self.command_files = command_files
        self.hook = HOOK
        self.root = Path(home, "repo")
        self.environment = {"PATH": os.environ["PATH"], "HOME": home, "CLAUDE_PROJECT_DIR": str(self.root)}
        self.add_files("docs", 1)
        self.add_files("src/vendor", 1)
        (self.root / "src/a.py").write_text("a\n")
        (self.root / ".writeguard.toml").write_text('allow = ["/src/", "!/src/vendor/"]\n')
        self.run(
            ["sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm a"]
        )

    def add_files(self, folder: str, count: int) -> None:
        for number in range(count):
            path = self.root / folder / str(number // 100) / f"{number}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()

    def run(self, argv: Sequence[str], stdin: str = "") -> tuple[float, int]:
        """Seconds, and the exit status."""
        started = time.perf_counter()
        done = subprocess.run(argv, input=stdin.encode(), cwd=self.root, env=self.environment, capture_output=True)
        if b"could not check" in done.stderr or done.returncode > 2:
            sys.exit(done.stderr.decode())
        return time.perf_counter() - started, done.returncode

    def megabytes(self, stdin: str, command: Sequence[str] = HOOK) -> float:
        """Measured from a small parent, since a child starts with its parent's peak."""
        code = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"
        argv = [sys.executable, "-IS", "-c", code, *command]
        done = subprocess.run(argv, input=stdin.encode(), cwd=self.root, env=self.environment, capture_output=True)
        return int(done.stdout.split()[-1]) / (2**20 if sys.platform == "darwin" else 2**10)

    def payload(self, tool: str, arguments: dict[str, str]) -> str:
        return json.dumps({"session_id": "s", "cwd": str(self.root), "tool_name": tool, "tool_input": arguments})

    def event(self, name: str, call: Call | None = None) -> str:
        fields = {"tool_name": call[0], "tool_input": call[1], "tool_use_id": "call"} if call else {"prompt": "go"}
        return json.dumps({"hook_event_name": name, "session_id": "s", "cwd": str(self.root), **fields})

    def around(self, call: Call, rounds: int) -> tuple[float, float]:
        """The hook before the call and after it, each as its median ratio to the bare start of the same round.

        A shared machine changes its speed from one second to the next. The first round warms the caches, an edit's
        file is written anew in each, and no event follows a call that is blocked.
        """
        ratios = []
        for _ in range(rounds + 1):
            before, status = self.run(self.hook, self.event("PreToolUse", call))
            bare = self.run(BARE)[0]
            if edited := call[1].get("file_path"):
                (self.root / edited).write_bytes((self.root / edited).read_bytes())
            after = 0.0 if status else self.run(self.hook, self.event("PostToolUse", call))[0]
            ratios.append((before / bare, after / bare))
        before, after = map(statistics.median, zip(*ratios[1:], strict=True))
        return before, after

    def show_call(self, name: str, call: Call, rounds: int, note: str = "") -> None:
        before, after = self.around(call, rounds)
        then = f"then {after:4.2f} x" if after else "blocked"
        print(f"{name:42}{before:6.2f} x  {then:12}  {note}".rstrip())

    def medians(self, argv: Sequence[str], stdin: str, other: Sequence[str], rounds: int) -> tuple[float, float]:
        """Taken in turn, so that a busy machine slows both alike. The first round warms the caches."""
        pairs = [(self.run(argv, stdin)[0], self.run(other)[0]) for _ in range(rounds + 1)][1:]
        return statistics.median(one for one, _ in pairs), statistics.median(two for _, two in pairs)

    def report(self, name: str, command: str) -> None:
        payload = self.payload("Bash", {"command": command})
        seconds, bare = self.medians(HOOK, payload, BARE, 3)
        verdict = "blocked" if self.run(HOOK, payload)[1] else "allowed"
        print(f"{name:42}{seconds / bare:6.1f} x {seconds * 1000:6.0f} ms {self.megabytes(payload):5.0f} MB  {verdict}")
