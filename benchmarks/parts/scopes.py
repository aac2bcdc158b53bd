"""An edit under a pin, and `status` as a client's status line."""

import json

from bench import BARE, SCRIPTS, Bench


def measure(bench: Bench) -> None:
    program = str(SCRIPTS / "writeguard")
    bench.run([program, "install"])
    bench.run([program, "scope", "use", "src"])
    print("\nScopes")
    bench.show_call("Edit under a pin by path", ("Edit", {"file_path": "src/a.py"}), 51, "at most 3 x")
    seconds, bare = bench.medians(
        [program, "status"], json.dumps({"session_id": "s", "cwd": str(bench.root)}), BARE, 51
    )
    print(f"{'status':42}{seconds / bare:6.2f} x {seconds * 1000:5.0f} ms  at most 3 x")
