"""Reading a long log."""

from pathlib import Path

from bench import BARE, HOOK, SCRIPTS, Bench


def measure(bench: Bench) -> None:
    """Copies of a record that the hook itself wrote, each with a target of its own."""
    bench.run(HOOK, bench.payload("Bash", {"command": "sed -i s/a/b/ docs/a.md"}))
    log = Path(bench.environment["HOME"], ".local/state/writeguard/audit.jsonl")
    record = next(line for line in log.read_text().splitlines(keepends=True) if "sed -i" in line)
    program = str(SCRIPTS / "writeguard")
    commands = {
        "`log --decision deny --path docs`, where every record matches": [
            "log",
            "--decision",
            "deny",
            "--path",
            "docs",
        ],
        "`report`": ["report", "--output", str(log.with_name("report.html"))],
    }
    for title, arguments in commands.items():
        print(f"\n{title}")
        for count in (10_000, 100_000):
            log.write_text("".join(record.replace("docs/a.md", f"docs/{number}.md") for number in range(count)))
            argv, name = [program, *arguments], f"{count:,} records"
            seconds, bare = bench.medians(argv, "", BARE, 3)
            print(f"{name:42}{seconds / bare:6.1f} x {seconds * 1000:6.0f} ms {bench.megabytes('', argv):5.0f} MB")
    log.unlink()
