"""The hook on single calls, on a batch, and on large input."""

import json
import statistics

from bench import BARE, HOOK, SCRIPTS, Bench

WRITES = 'mkdir -p src/d && for f in src/*.py; do sed -i s/a/b/ "$f"; cp "$f" src/d/; done; echo ok > src/log\n'
CALLS = {
    "Edit": (3, "Edit", {"file_path": "src/a.py"}),
    "Write of 100 kB": (3, "Write", {"file_path": "src/a.py", "content": "x" * 100_000}),
    "Bash, read-only": (4.5, "Bash", {"command": "git status --short && grep -rn a src | head -20"}),
    "Bash, 2 kB of writes": (4.5, "Bash", {"command": WRITES * (2000 // len(WRITES))}),
    "Bash, blocked and logged": (4.5, "Bash", {"command": "sed -i s/a/b/ docs/a.md"}),
    "Bash, inline Python": (
        6,
        "Bash",
        {"command": "python3 -c \"p = 'src/a.py'; open(p, 'w').write(open(p).read())\""},
    ),
    "Bash, asks git": (6, "Bash", {"command": "git checkout -- src"}),
}


def hook_calls(bench: Bench) -> None:
    print("One call, against `python -I -c pass`")
    for name, (most, tool, arguments) in CALLS.items():
        payload = bench.payload(tool, arguments)
        seconds, bare = bench.medians(HOOK, payload, BARE, 101)
        print(
            f"{name:42}{seconds / bare:6.1f} x {seconds * 1000:6.0f} ms {bench.megabytes(payload):5.0f} MB  "
            f"at most {most} x"
        )


def under_zsh(bench: Bench) -> None:
    payload = bench.payload("Bash", {"command": WRITES * (2000 // len(WRITES))})
    seconds, bare = bench.medians(["env", "SHELL=/bin/zsh", *HOOK], payload, BARE, 101)
    print(f"{'Bash tool under zsh, 2 kB of writes':42}{seconds / bare:6.1f} x {seconds * 1000:6.0f} ms")


def throughput(bench: Bench) -> None:
    rows = [json.loads(line) for path in bench.command_files for line in path.read_text().splitlines()]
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


def measure(bench: Bench) -> None:
    hook_calls(bench)
    under_zsh(bench)
    throughput(bench)
    growth(bench)
