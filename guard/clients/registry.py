"""The registry of coding clients.

Each has a record here, which is loaded on every call, since no agent may touch any client's settings. Its
package, `guard/clients/NAME`, holds an `adapter`, loaded when it is the caller, and an `installer`.
"""

from __future__ import annotations

from guard.clients import CONVERSATION_VARIABLE, FENCE_VARIABLE, FENCED_VARIABLE, Client
from guard.common import GuardError
from guard.common.environment import variable
from guard.state import LAUNCH_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.adapter import Adapter
    from guard.clients.event import Payload
    from guard.clients.installer import Installer

CLAUDE = Client(
    "claude",
    "Claude Code",
    programs=("claude", "claude-code", "@anthropic-ai/claude-code"),
    home=".claude",
    home_variable="CLAUDE_CONFIG_DIR",
    project_folders=(".claude",),
    project_settings=(".claude/settings.json", ".claude/settings.local.json", ".claude/scheduled_tasks.json"),
    user_settings=(
        "settings.json",
        "settings.local.json",
        "plugins/installed_plugins.json",
        "plugins/known_marketplaces.json",
        "plugins/cache/writeguard",
        "plugins/marketplaces/writeguard",
    ),
    managed_settings=("/etc/claude-code", "/Library/Application Support/ClaudeCode"),
    project_notes=(".claude/plans/", ".claude/agent-memory/", ".claude/agent-memory-local/"),
    user_notes=("plans", "tasks", "todos", "agent-memory", "projects/*/memory"),
    project_worktrees=".claude/worktrees/",
    temporary_variable="CLAUDE_CODE_TMPDIR",
    session_variable="CLAUDE_CODE_SESSION_ID",
    launch_variable="CLAUDE_PROJECT_DIR",
    prefix_variable="CLAUDE_CODE_SHELL_PREFIX",
    plugin_variable="CLAUDE_PLUGIN_ROOT",
    rewritten={
        ".claude/settings.local.json": ("hooks", "env", "disableAllHooks", "enabledPlugins"),
        ".claude/scheduled_tasks.json": (),
    },
    unhooking_words=(
        "--bare|--safe-mode|--restricted",
        r"--settings [^{].*|.*(hook|env|plugin|\\).*",
        "--setting-sources (?!(?=.*user)(?=.*project)(?=.*local)).*",
        "config set|add|remove|rm .*(hook|env|plugin).*",
        "plugins? disable|uninstall|remove|rm writeguard.*|--all|-a",
    ),
    unhooking_variables=("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"),
    resuming_words=("-c", "--continue", "-r", "--resume", "--session-id"),
)

CODEX = Client(
    "codex",
    "Codex",
    programs=("codex", "@openai/codex"),
    home=".codex",
    home_variable="CODEX_HOME",
    project_folders=(".codex",),
    project_settings=(".codex/hooks.json", ".codex/config.toml"),
    user_settings=("hooks.json", "config.toml"),
    managed_settings=("/etc/codex",),
    session_variable="CODEX_SESSION_ID",
    shell_mark="CODEX_THREAD_ID",
    own_files=("~/config.toml",),
    unhooking_words=(
        "--ignore-user-config",  # which holds the user's approval of the hook
        "--disable (codex_)?hooks",
        "features disable (codex_)?hooks",
        r"-c|--config (hooks|projects|features\.(codex_)?hooks\s*=\W*false|features\s*=.*hooks).*",
    ),
    resuming_words=("resume", "queue", "fork"),
)

GEMINI = Client(
    "gemini",
    "Gemini CLI",
    programs=("gemini", "@google/gemini-cli"),
    home=".gemini",
    home_parent_variable="GEMINI_CLI_HOME",
    project_folders=(".gemini",),
    project_settings=(".gemini/settings.json",),
    user_settings=("settings.json", "trustedFolders.json"),
    managed_settings=("/etc/gemini-cli", "/Library/Application Support/GeminiCli"),
    user_notes=("tmp",),
    launch_variable="GEMINI_PROJECT_DIR",
    shell_mark="GEMINI_CLI",
    rewritten={".gemini/settings.json": ("hooks", "hooksConfig")},
    unhooking_words=("hooks? disable|disable-all",),
    unhooking_variables=(
        "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
        "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
        "GEMINI_CLI_TRUSTED_FOLDERS_PATH",
    ),
    resuming_words=("-r", "--resume", "--session-id", "--session-file"),
)

COPILOT = Client(
    "copilot",
    "Copilot CLI",
    programs=("copilot", "@github/copilot"),
    home=".copilot",
    home_variable="COPILOT_HOME",
    project_folders=(".github/hooks", ".github/copilot"),
    project_settings=(".github/hooks", ".github/copilot/settings.json", ".github/copilot/settings.local.json"),
    user_settings=("config.json", "settings.json", "hooks"),
    user_notes=("session-state",),
    session_variable="COPILOT_AGENT_SESSION_ID",
    launch_variable="CLAUDE_PROJECT_DIR",
    shell_mark="COPILOT_AGENT_SESSION_ID",
    other_state=(".cache/copilot", "Library/Caches/copilot"),
    own_files=("~/config.json", "~/settings.json"),
    unhooking_words=("--config-dir", "config .*(hook|trusted).*", "plugin disable|uninstall writeguard.*"),
    resuming_words=("--continue", "-r", "--resume", "--session-id"),
)

CURSOR = Client(
    "cursor",
    "Cursor",
    programs=("cursor-agent",),
    home=".cursor",
    project_folders=(".cursor",),
    project_settings=(".cursor/hooks.json",),
    user_settings=("hooks.json",),
    managed_settings=("/etc/cursor",),
    user_notes=("plans",),
    unhooking_variables=("CURSOR_CONFIG_DIR",),
    resuming_words=("resume", "--resume", "--continue"),
)

VSCODE = Client(
    "vscode",
    "VS Code's Copilot agent",
    programs=(),
    home=".copilot",  # VS Code has no hook file of its own, and reads those of Copilot CLI and Claude Code
    editor_settings=(".vscode/settings.json",),
)

QWEN = Client(
    "qwen",
    "Qwen Code",
    programs=("qwen", "@qwen-code/qwen-code"),
    home=".qwen",
    home_variable="QWEN_HOME",
    project_folders=(".qwen",),
    project_settings=(".qwen/settings.json",),
    user_settings=("settings.json", "trustedFolders.json"),
    managed_settings=("/etc/qwen-code", "/Library/Application Support/QwenCode"),
    user_notes=("tmp", "plans", "todos", "memories", "projects/*/memory"),
    project_worktrees=".qwen/worktrees/",
    session_variable="QWEN_CODE_SESSION_ID",
    launch_variable="QWEN_PROJECT_DIR",
    shell_mark="QWEN_CODE",
    rewritten={".qwen/settings.json": ("hooks", "env", "disableAllHooks")},
    unhooking_words=("--bare|--safe-mode",),
    unhooking_variables=(
        "QWEN_CODE_SIMPLE",
        "QWEN_CODE_SAFE_MODE",
        "QWEN_CODE_SYSTEM_SETTINGS_PATH",
        "QWEN_CODE_SYSTEM_DEFAULTS_PATH",
        "QWEN_CODE_TRUSTED_FOLDERS_PATH",
    ),
    resuming_words=("-c", "--continue", "-r", "--resume", "--session-id"),
)

OPENCODE = Client(
    "opencode",
    "OpenCode",
    programs=("opencode", "opencode-ai"),
    home=".config/opencode",
    home_parent_variable="XDG_CONFIG_HOME",
    project_folders=(".opencode", ".opencode/plugins"),
    project_settings=(".opencode/plugins/writeguard.js",),
    user_settings=("plugins/writeguard.js",),
    project_notes=(".opencode/plans/",),
    other_state=(".cache/opencode", ".local/share/opencode", ".local/state/opencode"),
    own_files=("/.git/opencode", "/.opencode/.gitignore"),
    unhooking_words=("--pure",),
    unhooking_variables=("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_CONTENT"),
    resuming_words=("-c", "--continue", "-s", "--session"),
)

# The first is the default. A payload of unknown origin is offered to each in this order.
CLIENTS = (CLAUDE, CODEX, GEMINI, COPILOT, CURSOR, VSCODE, QWEN, OPENCODE)
NAMES = tuple(client.name for client in CLIENTS)
DEFAULT = CLIENTS[0]
BY_PROGRAM = {program: client for client in CLIENTS for program in client.programs}
RUNNERS = frozenset("npx pnpx bunx npm pnpm yarn bun node".split())  # which may start a client's package
# Programs that can type into the terminal that the client reads the user's prompts from.
TYPISTS = frozenset("tmux screen zellij wezterm kitty kitten osascript xdotool ydotool wtype".split())


def adapter_named(name: str) -> Adapter:
    if name not in NAMES:
        raise GuardError(f"there is no client named {name!r}, only {', '.join(NAMES)}")
    adapter: Adapter = __import__(f"guard.clients.{name}.adapter", fromlist=["ADAPTER"]).ADAPTER
    return adapter


def installer_of(adapter: Adapter) -> Installer:
    installer: Installer = __import__(f"guard.clients.{adapter.name}.installer", fromlist=["INSTALLER"]).INSTALLER
    return installer


def adapter_for(payload: Payload, named: str = "") -> Adapter:
    """`named` is the client that the entry names. The payload decides where it names none, or others run it too."""
    expected = adapter_named(named or DEFAULT.name)
    if (named and not expected.IS_BORROWED) or expected.recognises(payload):
        return expected
    return next((adapter for adapter in map(adapter_named, NAMES) if adapter.recognises(payload)), expected)


def client_named(name: str) -> Client:
    return CLIENTS[NAMES.index(name)]


def may_reach_client(program: str) -> bool:
    return program in TYPISTS or program in RUNNERS or program.removesuffix(".exe") in BY_PROGRAM


def guarding_keys(path: str) -> tuple[str, ...] | None:
    """The keys that must not change in a settings file that its client writes itself. None for any other file."""
    for client in CLIENTS:
        for name, keys in client.rewritten.items():
            if f"/{path}".endswith(f"/{name}"):
                return keys
    return None


def session_in_environment() -> str:
    """The conversation that a shell command belongs to, where its client says so."""
    return outer_conversation("")


def outer_conversation(own: str) -> str:
    """Another conversation than this one, whose agent has started this process. Empty if there is no sign of one."""
    names = (*(client.session_variable for client in CLIENTS), CONVERSATION_VARIABLE)
    return next((session for session in map(variable, names) if session not in ("", own)), "")


def launch_folder_in_environment() -> str:
    """The folder that a hook's client was started in, where it says so."""
    return next(filter(None, (variable(client.launch_variable) for client in CLIENTS)), "")


def prefixing_client() -> Client | None:
    """The client that runs each of its shell commands through the fence's launcher, by this process's environment."""
    return next((client for client in CLIENTS if variable(client.prefix_variable).endswith("writeguard-shell")), None)


def has_fence_prefix() -> bool:
    return prefixing_client() is not None


def uses_launcher(adapter: Adapter, root: str) -> bool:
    """Whether this client's shell commands are fenced by the launcher."""
    return adapter.CAN_FENCE and has_fence_prefix() and not is_uninstalled(adapter, root)


def is_uninstalled(adapter: Adapter, root: str) -> bool:
    """A running client keeps the variables that its settings gave it, so only the settings show an `uninstall`."""
    if not variable(FENCE_VARIABLE) or variable(LAUNCH_VARIABLE):
        return False
    from guard.clients.entries import fence_launcher

    return not fence_launcher(adapter, root)


def is_fenced(adapter: Adapter, root: str) -> bool:
    """Whether any fence holds this client's shell commands: the launcher's, or one around the whole client."""
    return bool(variable(FENCED_VARIABLE)) or uses_launcher(adapter, root)
