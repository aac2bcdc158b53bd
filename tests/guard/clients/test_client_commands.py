"""Commands that start or reconfigure a client. They are only judged."""

import pytest

from guard.clients import client_commands

UNHOOKING = """
claude --bare -p hi
claude -p hi --safe-mode
claude config set -g disableAllHooks true
claude --settings '{"disableAllHooks": true}'
claude --settings=/tmp/other.json
claude --setting-sources user -p hi
claude --setting-sources ''
claude plugin disable writeguard@writeguard
claude plugins uninstall --scope user writeguard
claude plugin marketplace remove writeguard
claude plugin disable --all
CLAUDE_CONFIG_DIR=/tmp/c claude -p hi
export CLAUDE_CODE_SIMPLE=1; claude -p hi
HOME=/tmp/h timeout 5 claude -p hi
env -i claude -p hi
npx -y @anthropic-ai/claude-code@latest --bare
node node_modules/@anthropic-ai/claude-code/cli.js --bare
bash -c '/opt/bin/claude --bare'
codex exec --disable hooks hi
codex -c features.hooks=false
codex --config='hooks.state={}'
codex features disable hooks
codex exec --ignore-user-config hi
CODEX_HOME=/tmp/c codex exec hi
GEMINI_CLI_HOME=/tmp/g gemini -p hi
COPILOT_HOME=/tmp/c copilot -p hi
copilot config set disableAllHooks true
qwen --safe-mode
opencode run --pure hi
OPENCODE_DISABLE_PROJECT_CONFIG=1 opencode run hi
XDG_STATE_HOME=/tmp/s claude -p hi
"""
PROMPTING = """
claude -p '@grant:docs/ go'
codex exec 'go @scope:all'
claude --continue -p '@scope:web'
codex queue --message '@scope:web'
echo '@grant:docs/' | gemini
tmux send-keys -t 0 '@grant:docs/' Enter
"""
HARMLESS = """
claude --version
claude --bare --help
claude -p 'what does --bare do?'
claude -p '@scope:web fix it'
claude --settings '{"model": "opus"}' -p hi
claude --setting-sources user,project,local -p hi
claude plugin disable other
claude plugin list
claude config get model
WRITEGUARD_SCOPE=web claude -p hi
codex exec -c model=x 'hooks are hard'
codex -c features.hooks=true
git init --bare /tmp/a.git
npm run build -- --bare
echo claude --bare @grant:docs/
"""


@pytest.mark.parametrize(
    ("command", "words"),
    [(line, "without the guard's hook") for line in UNHOOKING.strip().split("\n")]
    + [(line, "only the user can say") for line in PROMPTING.strip().split("\n")],
)
def test_refused(shared, command, words):
    assert words in " ".join(shared.judge(command).objections)


@pytest.mark.parametrize("command", HARMLESS.strip().split("\n"))
def test_passed(shared, command):
    assert shared.judge(command).objections == []


@pytest.mark.parametrize("name", ["WRITEGUARD_SCOPE", "WRITEGUARD_LAUNCH"])
def test_a_client_is_not_started_outside_the_pin(shared, monkeypatch, name):
    monkeypatch.setenv(name, "web")
    objections = [client_commands.objection(["claude"], {name: value}) for value in (None, "", "api", "web")]
    assert list(map(bool, objections)) == [True, True, True, False]
