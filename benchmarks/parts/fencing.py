"""The fence."""

import sys

from bench import BARE, SCRIPTS, Bench


def measure(bench: Bench) -> None:
    bench.add_files("src/many", 10_000)
    if sys.platform == "linux":
        fenced, plain = bench.medians([str(SCRIPTS / "writeguard"), "run", "--", "true"], "", ["true"], 21)
        bare = bench.medians(BARE, "", BARE, 5)[0]
        print(f"\nThe fence, with 10,000 files: adds {(fenced - plain) * 1000:.0f} ms, {(fenced - plain) / bare:.1f} x")
