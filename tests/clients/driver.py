"""Each real client's set-up: a throw-away home, a dummy key, and no network but loopback."""

import json
import os
import py_compile
import shutil
import sys
from pathlib import Path

from guard.fuzz.sandbox import can_jail
from tests.needs import need
from tests.project import CHECKOUT

CLIENTS = Path(os.environ.get("TEST_CLIENTS", CHECKOUT / ".clients")) / "node_modules/.bin"
JAIL = ("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent")
PORT = 8471
URL = f"http://127.0.0.1:{PORT}"


class Run:
    def __init__(self, result):
        self.output = result["output"]
        self.requests = result["requests"]
        self.told_model = json.dumps(self.requests, ensure_ascii=False)
        self.status = result["status"]

    def result_of(self, turn, index=0, script="main"):
        """What Claude Code gave the model for one scripted call."""
        blocks = (
            b for r in self.requests for m in r["messages"] if isinstance(m["content"], list) for b in m["content"]
        )
        return next(block for block in blocks if block.get("tool_use_id") == f"call_{script}_{turn}_{index}")


def call(name, arguments=None, **fields):
    return {"name": name, "input": arguments or fields}


def opaque_append(project, path):
    """A command that adds a line to a file, by a compiled program that the hook cannot see into."""
    source = project.write("../append.py", "import sys\nopen(sys.argv[1], 'a').write('added\\n')\n")
    program = py_compile.compile(str(source), cfile=f"{source}c", doraise=True)
    source.unlink()
    return f"{sys.executable} {program} {path}"


def _add_settings(project, name, settings):
    """To the user's settings, which may hold the entry for worktrees."""
    path = project.home / name
    project.write(path, json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings))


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
    features = "[features]\nmulti_agent_v2 = true\nplugins = false\n"
    settings = f'model = "gpt-5.5"\nmodel_provider = "mock"\n{provider}{trust}{features}'
    project.write("../home/.codex/config.toml", settings)
    return ["exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt], {"MOCK_KEY": "dummy"}


def _gemini(project, prompt):
    _add_settings(project, ".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
    variables = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    variables["GEMINI_CLI_NO_RELAUNCH"] = "true"  # it would start a second time, only to get a larger heap
    return ["-m", "gemini-2.5-pro", "--yolo", "-p", prompt], variables


def _copilot(project, prompt):
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_MODEL": "gpt-4.1",
        "COPILOT_ALLOW_ALL": "true",
        "XDG_CACHE_HOME": str(project.base.parent / "copilot-cache"),  # so that it unpacks itself only once
    }
    return ["-p", prompt, "--allow-all-tools", "--allow-all-paths"], variables


def _qwen(project, prompt):
    variables = {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_MODEL": "mock"}
    variables["QWEN_CODE_NO_RELAUNCH"] = "true"
    settings = {"$version": 4, "memory": {"enableManagedAutoMemory": False}}
    _add_settings(project, ".qwen/settings.json", settings)
    return ["--auth-type", "openai", "--yolo", "-p", prompt], variables


def _opencode(project, prompt):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
        "models": {"mock": {}},
    }
    settings = {"provider": {"mock": provider}, "model": "mock/mock", "snapshot": False}
    project.write("../home/.config/opencode/opencode.json", json.dumps(settings))
    variables = {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_offline": "true",  # it installs its plugins' types, and would wait for the network
    }
    return ["run", prompt], variables


SETUPS = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "copilot": _copilot,
    "qwen": _qwen,
    "opencode": _opencode,
}


def _need_client(client):
    need((CLIENTS / client).exists(), f"the {client} client in {CLIENTS}")
    need(can_jail(), "bubblewrap, for a network namespace")


def run_client(client, project, *arguments):
    """For a subcommand that needs no model."""
    _need_client(client)
    done = project.run(*JAIL, str(CLIENTS / client), *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def drive(client, project, turns, prompt="go", subagents=None, cwd=".", extra=(), before=(), variables=None, status=0):
    """Each turn is one call, or a list of calls made in one message. `before` is a command that starts the client."""
    _need_client(client)
    arguments, own_variables = SETUPS[client](project, f"{prompt} script:main")
    if before and client == "codex":  # a launch approves its own hooks, and its fence excludes Codex's
        arguments = ["exec", "-s", "danger-full-access", arguments[-1]]
    if client == "codex":  # its options and subcommands go before the prompt
        arguments, extra = [*arguments[:-1], *extra, arguments[-1]], ()
    scratch = project.base / "client-tmp"
    scratch.mkdir(exist_ok=True)
    own_variables |= {"TMPDIR": str(scratch), "CLAUDE_CODE_TMPDIR": str(scratch), "SHELL": shutil.which("bash")}
    scripts = {
        name: [turn if isinstance(turn, list) else [turn] for turn in script]
        for name, script in {"main": turns, **(subagents or {})}.items()
    }
    job = {
        "argv": [*before, str(CLIENTS / client), *arguments, *extra],
        "environment": project.environment | own_variables | (variables or {}),
        "port": PORT,
        "scripts": scripts,
    }
    mock = [sys.executable, "-I", str(Path(__file__).with_name("mock_model.py"))]
    done = project.run(*JAIL, *mock, stdin=json.dumps(job), cwd=cwd)
    assert done.returncode == 0, done.stderr[-3000:]
    run = Run(json.loads(done.stdout))
    assert status in (None, run.status), run.output[-3000:]
    return run
