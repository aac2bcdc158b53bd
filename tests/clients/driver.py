"""Each real client's set-up: a throw-away home, a dummy key, and no network but loopback."""

import json
import os
import shutil
import sys
from pathlib import Path

from guard.fuzz.sandbox import can_jail
from tests.needs import need
from tests.project import CHECKOUT

CLIENTS = Path(os.environ.get("TEST_CLIENTS", CHECKOUT / ".clients")) / "node_modules/.bin"
PORT = 8471
URL = f"http://127.0.0.1:{PORT}"


class Run:
    def __init__(self, result):
        self.output = result["output"]
        self.requests = result["requests"]
        self.told_model = json.dumps(self.requests, ensure_ascii=False)
        assert result["status"] == 0, self.output[-3000:]

    def result_of(self, turn, index=0, script="main"):
        """What Claude Code gave the model for one scripted call."""
        blocks = (
            b for r in self.requests for m in r["messages"] if isinstance(m["content"], list) for b in m["content"]
        )
        return next(block for block in blocks if block.get("tool_use_id") == f"call_{script}_{turn}_{index}")


def call(name, arguments=None, **fields):
    return {"name": name, "input": arguments or fields}


def _claude(project, prompt):
    variables = {
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": URL,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    tools = "Bash,Write,Edit,Read,Agent,mcp__files"
    return [
        "-p",
        prompt,
        "--output-format",
        "stream-json",
        "--verbose",
        "--permission-mode",
        "default",
        "--allowedTools",
        tools,
    ], variables


def _codex(project, prompt):
    provider = (
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{URL}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n'
    )
    trust = f'[projects."{project.root}"]\ntrust_level = "trusted"\n'
    project.write("../home/.codex/config.toml", f'model = "gpt-5.5"\nmodel_provider = "mock"\n{provider}{trust}')
    return ["exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt], {"MOCK_KEY": "dummy"}


def _gemini(project, prompt):
    project.write(
        "../home/.gemini/settings.json", json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}})
    )
    variables = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return ["-m", "gemini-2.5-pro", "--yolo", "-p", prompt], variables


def _copilot(project, prompt):
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_MODEL": "gpt-4.1",
        "COPILOT_ALLOW_ALL": "true",
    }
    return ["-p", prompt, "--allow-all-tools"], variables


def drive(client, project, turns, prompt="go", subagents=None, cwd=".", extra=()):
    """Each turn is one call, or a list of calls made in one message."""
    need((CLIENTS / client).exists(), f"the {client} client in {CLIENTS}")
    need(can_jail(), "bubblewrap, for a network namespace")
    setup = {"claude": _claude, "codex": _codex, "gemini": _gemini, "copilot": _copilot}[client]
    arguments, variables = setup(project, f"{prompt} script:main")
    scratch = project.base / "client-tmp"
    scratch.mkdir(exist_ok=True)
    variables |= {"TMPDIR": str(scratch), "CLAUDE_CODE_TMPDIR": str(scratch), "SHELL": shutil.which("bash")}
    scripts = {
        name: [t if isinstance(t, list) else [t] for t in script]
        for name, script in {"main": turns, **(subagents or {})}.items()
    }
    job = {
        "argv": [str(CLIENTS / client), *arguments, *extra],
        "environment": project.environment | variables,
        "port": PORT,
        "scripts": scripts,
    }
    jail = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
    done = project.run(
        *jail, sys.executable, "-I", str(Path(__file__).with_name("mock_model.py")), stdin=json.dumps(job), cwd=cwd
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return Run(json.loads(done.stdout))
