"""An edit under a pin, and `status` as a client's status line."""

import json

from bench import BARE, HOOK, SCRIPTS, Bench


def measure(bench: Bench) -> None:
    program = str(SCRIPTS / "writeguard")
    bench.run([program, "install"])
    bench.run([program, "scope", "use", "src"])
    runs = {
        "Edit under a pin by path": (HOOK, bench.payload("Edit", {"file_path": "src/a.py"})),
        "status": ([program, "status"], json.dumps({"session_id": "s", "cwd": str(bench.root)})),
    }
    print("\nScopes")
    for name, (argv, stdin) in runs.items():
        seconds, bare = bench.medians(argv, stdin, BARE, 51)
        print(f"{name:42}{seconds / bare:6.1f} x {seconds * 1000:6.0f} ms  at most 3 x")
