"""The hook on single calls, on a batch, and on large input."""

import json
import random
import statistics

from bench import COMMIT, HOOK, SCRIPTS, Bench

WRITES = 'mkdir -p src/d && for f in src/*.py; do sed -i s/a/b/ "$f"; cp "$f" src/d/; done; echo ok > src/log\n'
CALLS = {
    "Edit": (3, "Edit", {"file_path": "src/a.py"}),
    "Write of 100 kB": (3, "Write", {"file_path": "src/a.py", "content": "x" * 100_000}),
    "Bash, read-only": (4.5, "Bash", {"command": "git status --short && grep -rn a src | head -20"}),
    "Bash, 2 kB of writes": (4.5, "Bash", {"command": WRITES * (2000 // len(WRITES))}),
    "Bash, blocked and logged": (4.5, "Bash", {"command": "sed -i s/a/b/ src/vendor/0/0.py"}),
    "Bash, inline Python": (
        6,
        "Bash",
        {"command": "python3 -c \"p = 'src/a.py'; open(p, 'w').write(open(p).read())\""},
    ),
    "Bash, asks git": (6, "Bash", {"command": "git checkout -- src"}),
}


def hook_calls(bench: Bench) -> None:
    for name, (most, tool, arguments) in CALLS.items():
        bench.around((tool, arguments), 1)  # so that the caches are warm
        megabytes = bench.megabytes(bench.event("PreToolUse", (tool, arguments)), bench.hook)
        bench.show_call(name, (tool, arguments), 101, f"{megabytes:.0f} MB  at most {most} x")


def under_zsh(bench: Bench) -> None:
    bench.environment["SHELL"] = "/bin/zsh"
    bench.show_call("Bash tool under zsh, 2 kB of writes", CALLS["Bash, 2 kB of writes"][1:], 101)
    del bench.environment["SHELL"]


def given_commands(bench: Bench) -> list[str]:
    rows = [json.loads(line) for path in bench.command_files for line in path.read_text().splitlines()]
    return [row["command"] for row in rows if "command" in row]


def after_bare_init(bench: Bench) -> None:
    """With the presets and the fence, by the entry that `init` installs, within a turn."""
    bench.run(["sh", "-c", f"rm .writeguard.toml; {COMMIT}"])
    bench.run([str(SCRIPTS / "writeguard"), "init"])
    settings = json.loads((bench.root / ".claude/settings.local.json").read_text())
    entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]
    bench.hook = [entry["command"], *entry["args"]] if "args" in entry else HOOK
    bench.environment |= settings.get("env", {})
    bench.run(bench.hook, bench.event("UserPromptSubmit"))
    print("\nThe same after a bare init")
    hook_calls(bench)
    commands = given_commands(bench)
    sample = random.Random(0).sample(commands, min(200, len(commands)))
    tenths = statistics.quantiles([bench.around(("Bash", {"command": command}), 3)[0] for command in sample], n=10)
    print(f"{len(sample)} of the commands: median {tenths[4]:.2f} x, nine in ten within {tenths[8]:.2f} x")


def throughput(bench: Bench) -> None:
    lines = [json.dumps({"command": command}) for command in given_commands(bench)]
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
    print("One call, before and after it, against `python -I -c pass`")
    hook_calls(bench)
    under_zsh(bench)
    throughput(bench)
    growth(bench)
    after_bare_init(bench)
