"""The real Codex, Gemini and Copilot clients, against a scripted model."""

import pytest

from tests.clients.driver import call, drive


def patch(body):
    return call("apply_patch", f"*** Begin Patch\n{body}\n*** End Patch\n")


def check(project, run, blocks, client):
    assert project.read("src/by-shell").strip() == project.read("src/by-edit").strip() == "x"
    assert sorted(path.name for path in (project.root / "docs").iterdir()) == ["guide.md"]
    assert "old" in project.read("docs/guide.md")
    assert "no allow pattern matches" in run.told_model
    assert [record["client"] for record in project.log("--decision", "deny")] == [client] * blocks


def test_codex(project):
    assert project.cli("install", "--agent", "codex").returncode == 0
    turns = [
        call("exec_command", cmd="echo x > by-shell", workdir=f"{project.root}/{folder}") for folder in ("src", "docs")
    ]
    turns += [patch(f"*** Add File: {folder}/by-edit\n+x") for folder in ("src", "docs")]
    turns += [patch("*** Update File: src/util.py\n*** Move to: docs/util.py\n@@\n-y = 2\n+y = 3")]
    check(project, drive("codex", project, turns), 3, "codex")


def test_gemini(project):
    assert project.cli("install", "--agent", "gemini").returncode == 0
    turns = [call("run_shell_command", command="echo x > by-shell", dir_path=folder) for folder in ("src", "docs")]
    turns += [
        call("write_file", file_path=path, content="x")
        for path in ("src/by-edit", "docs/by-edit", "src/..%2Fdocs%2Fby-edit")
    ]
    check(project, drive("gemini", project, turns), 3, "gemini")


@pytest.mark.parametrize("where", [["--agent", "copilot"], ["--shared"]], ids=["its own settings", "Claude's settings"])
def test_copilot(project, where):
    assert project.cli("install", *where).returncode == 0
    turns = [call("bash", command=f"echo x > {folder}/by-shell", description="d") for folder in ("src", "docs")]
    turns += [call("create", path=f"{project.root}/{folder}/by-edit", file_text="x") for folder in ("src", "docs")]
    check(project, drive("copilot", project, turns), 2, "copilot")
