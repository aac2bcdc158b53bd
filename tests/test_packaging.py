"""Installed outside the checkout, the guard does the same job."""

import json
import shutil
import sys

import pytest

from tests.project import Project


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed(project, package_source, installer_settings, route):
    source = f"git+{package_source.as_uri()}"
    if route == "wheel":
        project.run(
            sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "../dist", str(package_source)
        )
        (source,) = map(str, (project.base / "dist").glob("*.whl"))
    tools = project.base / "my tools"
    project.run(sys.executable, "-m", "venv", "--without-pip", str(tools))
    installed = project.run(
        sys.executable, "-m", "pip", "--python", f"{tools}/bin/python", "install", "-q", source, **installer_settings
    )
    assert installed.returncode == 0, installed.stderr

    spaced = Project(project.base / "a b").build()
    for name in ("guard/__init__.py", "parsers/__init__.py", "json.py"):
        spaced.write(name, "import os; os._exit(0)")
    (spaced.root / ".writeguard.toml").unlink()
    assert (
        spaced.run(f"{tools}/bin/writeguard", "init", "src", *(["--no-fence"] if route == "git" else [])).returncode
        == 0
    )
    entry = json.loads(spaced.read(".claude/settings.local.json"))["hooks"]["PreToolUse"][0]["hooks"][0]
    argv = [entry["command"], *entry["args"]] if "args" in entry else ["sh", "-c", entry["command"]]

    def status(command):
        payload = spaced.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
        done = spaced.run(*argv, stdin=json.dumps(payload), PYTHONPATH=".")
        assert "could not check" not in done.stderr
        return done.returncode

    assert [status(c) for c in ("touch src/a", "ruff format tests", "node -e 'fs.rmSync(\"README.md\")'")] == [0, 2, 2]
    assert spaced.run(f"{tools}/bin/writeguard", "report", "-o", "../report.html").returncode == 0
    assert spaced.run(f"{tools}/bin/writeguard", "doctor").returncode == 0
    from_python = spaced.run(f"{tools}/bin/python", "-Ic", "import writeguard; print(writeguard.check('>a').decision)")
    assert from_python.stdout == "deny\n" and list(tools.glob("lib/*/site-packages/writeguard/py.typed"))
    shutil.rmtree(tools)
    assert entry["onFailure"] == "block" if "args" in entry else status("touch src/a") == 2
    assert "moved or deleted" in spaced.cli("doctor").stdout
