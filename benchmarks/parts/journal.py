"""The journal within a turn, and `undo`."""

import json
import os
import sys
from pathlib import Path

from bench import BARE, COMMIT, HOOK, SCRIPTS, Bench

WRITEGUARD = str(SCRIPTS / "writeguard")
MAKE = "Bash", {"command": "make"}


def show(name: str, seconds: float, bare: float, note: str = "") -> None:
    print(f"{name:42}{seconds / bare:6.1f} x {seconds * 1000:6.0f} ms  {note}".rstrip())


def a_turn(bench: Bench, count: int) -> None:
    bench.add_files("src/many", count)
    bench.run(["sh", "-c", f"sleep 1; {COMMIT}"])  # git reads again each file that is as new as its index
    print(f"\nWithin a turn, with a scope defined, among {count:,} files")
    show("a prompt", *bench.medians(HOOK, bench.event("UserPromptSubmit"), BARE, 3))
    bench.show_call("an Edit", ("Edit", {"file_path": str(bench.root / "blog/post.md")}), 21)
    bench.show_call("a command that is read", ("Bash", {"command": "grep -c a src/a.py > src/count"}), 21)
    bench.show_call("an opaque command", MAKE, 11)
    fenced(bench)
    after_damage(bench, "touch stray")
    bench.run([WRITEGUARD, "undo", "--yes"])
    bench.run(HOOK, bench.event("Stop"))
    print(f"state after the turn: {state_size(bench)}")
    if (bench.root / "stray").exists():
        sys.exit("A stray write was not undone, so these times are not those of a working journal.")


def fenced(bench: Bench) -> None:
    """The fence's supervisor records a command, so the hook takes no scan around it."""
    unfenced = dict(bench.environment)
    bench.run([WRITEGUARD, "install", "--fence"])
    settings = json.loads((bench.root / ".claude/settings.local.json").read_text())
    bench.environment |= settings.get("env", {})
    bench.run(HOOK, bench.event("UserPromptSubmit"))
    bench.show_call("an opaque command, fenced", MAKE, 11)
    bench.run([WRITEGUARD, "uninstall"])
    bench.environment = unfenced


def after_damage(bench: Bench, script: str) -> float:
    bench.run(HOOK, bench.event("UserPromptSubmit"))
    bench.run(HOOK, bench.event("PreToolUse", MAKE))
    bench.run(["sh", "-c", script])
    return bench.run(HOOK, bench.event("PostToolUse", MAKE))[0]


def undoing(bench: Bench, bare: float) -> None:
    print("\nDamage, and undoing it")
    for count in (1000, 10_000):
        for number in range(count):
            (bench.root / f"docs/{number}.md").write_text(f"page {number}\n")
        bench.run(["sh", "-c", COMMIT])
        show(f"report {count:,} emptied files", after_damage(bench, "truncate -s 1 docs/*.md"), bare)
        seconds, status = bench.run([WRITEGUARD, "undo", "--yes"])
        is_clean = status == bench.run(["git", "diff", "--quiet"])[1] == 0
        show(f"undo {count:,} files", seconds, bare, "all are back" if is_clean else "NOT ALL ARE BACK")


def large_files(bench: Bench, bare: float) -> None:
    print("\nLarge files")
    show("report a new sparse file of 30 GB", after_damage(bench, "truncate -s 30G huge"), bare)
    (bench.root / "huge").unlink()
    for _ in range(10):
        (bench.root / "dump").write_bytes(os.urandom(15_000_000))
        bench.run(HOOK, bench.event("UserPromptSubmit"))
    (bench.root / "dump").unlink()
    print(f"state after 10 prompts with a changing file of 15 MB: {state_size(bench)}")


def state_size(bench: Bench) -> str:
    state = Path(bench.environment["HOME"], ".local/state/writeguard")
    files = {path.stat().st_ino: path.stat().st_size for path in state.rglob("*") if path.is_file()}
    return f"{sum(files.values()) / 10**6:.0f} MB in {len(files):,} files"


def measure(bench: Bench) -> None:
    with (bench.root / ".writeguard.toml").open("a") as policy:
        policy.write('[scopes.blog]\nallow = ["/blog/"]\n')
    (bench.root / "blog").mkdir()
    (bench.root / "blog/post.md").write_text("a post\n")
    a_turn(bench, 100)
    bare = bench.medians(BARE, "", BARE, 11)[0]
    large_files(bench, bare)
    undoing(bench, bare)
    bench.run(["sh", "-c", "rm docs/*.md"])
    a_turn(bench, 100_000)
