"""Reading a long log."""

from pathlib import Path

from bench import BARE, HOOK, SCRIPTS, Bench


def measure(bench: Bench) -> None:
    """Copies of a record that the hook itself wrote."""
    bench.run(HOOK, bench.payload("Bash", {"command": "sed -i s/a/b/ docs/a.md"}))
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
