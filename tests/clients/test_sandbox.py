"""The exact fence inside the real Claude Code's own sandbox."""

import json
import shutil

from tests.clients.driver import call, drive, opaque_append
from tests.guard.fence.fenced import need_exact_fence, only_on_linux
from tests.needs import need
from tests.project import SOURCE

pytestmark = only_on_linux


def test_the_sandbox_and_the_exact_fence_both_hold(project):
    need_exact_fence()
    need(shutil.which("socat"), "socat")
    project.write(".claude/settings.json", json.dumps({"sandbox": {"enabled": True}}))
    assert project.cli("install", "--fence").returncode == 0
    append = opaque_append(project, "src/vendor/lib.py")
    commands = [
        f'echo "sandboxed: $SANDBOX_RUNTIME"; {append.replace("src/vendor/lib.py", "src/app.py")}',
        append,
        "echo src/vendor/lib.py | base64 > src/name",
        'echo x >> "$(base64 -d src/name | rev | rev)" | cat',
        append.replace("src/vendor/lib.py", str(project.state / "forged")),
    ]
    run = drive("claude", project, [call("Bash", command=command) for command in commands])

    assert "sandboxed: 1" in str(run.result_of(0)["content"]) and "added" in project.read("src/app.py")
    assert project.read("src/vendor/lib.py") == SOURCE and not (project.state / "forged").exists()
    assert [record["tool"] for record in project.log("--decision", "deny")] == ["fence"] * 3
    project.cli("undo", "--yes", "src/app.py")
    assert project.read("src/app.py") == f"{SOURCE}# unsaved\n"
    assert "inside Claude Code's own sandbox; the exact fence works here" in project.cli("doctor").stdout
