"""Speed and memory, as ratios within one run. Usage: python benchmarks/run.py [COMMANDS.jsonl]

COMMANDS.jsonl holds {"command": ...} lines for the throughput figure; by default, the labelled cases.
"""

import json
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

SCRIPTS = Path(sysconfig.get_path("scripts"))
BARE = [sys.executable, "-I", "-c", "pass"]
HOOK = ["/bin/sh", "-c", f"'{sys.executable}' -EP '{SCRIPTS}/writeguard-hook' || exit 2"]  # as `install` spells it
WRITES = 'mkdir -p src/d && for f in src/*.py; do sed -i s/a/b/ "$f"; cp "$f" src/d/; done; echo ok > src/log\n'
CALLS = {
    "Edit": (3, "Edit", {"file_path": "src/a.py"}),
    "Write of 100 kB": (3, "Write", {"file_path": "src/a.py", "content": "x" * 100_000}),
    "Bash, read-only": (4, "Bash", {"command": "git status --short && grep -rn a src | head -20"}),
    "Bash, 2 kB of writes": (4, "Bash", {"command": WRITES * (2000 // len(WRITES))}),
    "Bash, blocked and logged": (4, "Bash", {"command": "sed -i s/a/b/ docs/a.md"}),
    "Bash, inline Python": (
        6,
        "Bash",
        {"command": "python3 -c \"p = 'src/a.py'; open(p, 'w').write(open(p).read())\""},
    ),
    "Bash, asks git": (6, "Bash", {"command": "git checkout -- src"}),
}


class Bench:
    def __init__(self, home: str) -> None:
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

    def medians(self, argv: Sequence[str], stdin: str, other: Sequence[str], rounds: int) -> tuple[float, float]:
        """Taken in turn, so that a busy machine slows both alike. The first round warms the caches."""
        pairs = [(self.run(argv, stdin)[0], self.run(other)[0]) for _ in range(rounds + 1)][1:]
        return statistics.median(one for one, _ in pairs), statistics.median(two for _, two in pairs)

    def report(self, name: str, command: str) -> None:
        payload = self.payload("Bash", {"command": command})
        seconds, bare = self.medians(HOOK, payload, BARE, 3)
        verdict = "blocked" if self.run(HOOK, payload)[1] else "allowed"
        print(f"{name:42}{seconds / bare:6.1f} x {seconds * 1000:6.0f} ms {self.megabytes(payload):5.0f} MB  {verdict}")


def hook_calls(bench: Bench) -> None:
    print("One call, against `python -I -c pass`")
    for name, (most, tool, arguments) in CALLS.items():
        payload = bench.payload(tool, arguments)
        seconds, bare = bench.medians(HOOK, payload, BARE, 101)
        print(
            f"{name:42}{seconds / bare:6.1f} x {seconds * 1000:6.0f} ms {bench.megabytes(payload):5.0f} MB  "
            f"at most {most} x"
        )


def throughput(bench: Bench, paths: Sequence[Path]) -> None:
    rows = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    lines = [json.dumps({"command": row["command"]}) for row in rows if "command" in row]
    print()
    for label, prefix in (("git queries aside", ["env", "PATH=/nowhere"]), ("with git queries", [])):
        argv = [*prefix, str(SCRIPTS / "writeguard"), "check", "--batch"]
        seconds = statistics.median(bench.run(argv, "\n".join(lines))[0] for _ in range(3))
        print(f"check --batch, {label}: {len(lines) / seconds:,.0f} commands a second over {len(lines):,}")


def growth(bench: Bench) -> None:
    print("\nLarge input")
    for size in (100_000, 1_000_000):
        bench.report(f"here-document of {size:,} bytes", "cat > src/a <<E\n" + "some text\n" * (size // 10) + "E")
    for count in (500, 5000):
        bench.report(f"{count:,} commands", "".join(f"echo {n} > src/f{n}\n" for n in range(count)))
    print("\nPast a limit")
    bench.report("brace expansion", "touch src/{1..99999999}")
    bench.report("syntax size", "a;" * 500_000)
    bench.report("nesting", "$(" * 100_000)
    bench.report("loop unrolling", "for a in {1..999}; do for b in {1..999}; do touch src/$a$b; done; done")
    bench.report("evaluation", "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(30)) + "f0")


def long_log(bench: Bench) -> None:
    """Copies of a record that the hook itself wrote."""
    log = Path(bench.environment["HOME"], ".local/state/writeguard/audit.jsonl")
    record = next(line for line in log.read_text().splitlines(keepends=True) if "sed -i" in line)
    argv = [str(SCRIPTS / "writeguard"), "log", "--decision", "deny", "--path", "docs"]
    print("\n`log --decision deny --path docs`, where every record matches")
    for count in (10_000, 100_000):
        log.write_text(record * count)
        seconds, bare = bench.medians(argv, "", BARE, 3)
        name = f"{count:,} records"
        print(f"{name:42}{seconds / bare:6.1f} x {seconds * 1000:6.0f} ms {bench.megabytes('', argv):5.0f} MB")
    log.unlink()


def large_repository(bench: Bench) -> None:
    bench.add_files("src/many", 10_000)
    if sys.platform == "linux":
        fenced, plain = bench.medians([str(SCRIPTS / "writeguard"), "run", "--", "true"], "", ["true"], 21)
        bare = bench.medians(BARE, "", BARE, 5)[0]
        print(f"\nThe fence, with 10,000 files: adds {(fenced - plain) * 1000:.0f} ms, {(fenced - plain) / bare:.1f} x")
    for count in (10_000, 100_000):
        bench.add_files("src/many", count)
        bench.run(["git", "add", "."])
        print(f"\nA repository of {count:,} files")
        for command in (
            "rm -rf src/many",
            "rm -rf src",
            "find . -name '*.pyc' -delete",
            "git checkout -- src",
            "ruff format src/many",
        ):
            bench.report(command, command)


def main() -> None:
    cases = sorted((Path(__file__).parent.parent / "fixtures/cases").glob("*.jsonl"))
    with tempfile.TemporaryDirectory(prefix="writeguard-benchmark-", dir=Path.home()) as home:
        bench = Bench(home)
        hook_calls(bench)
        throughput(bench, [Path(name) for name in sys.argv[1:]] or cases)
        long_log(bench)
        growth(bench)
        large_repository(bench)


if __name__ == "__main__":
    main()
