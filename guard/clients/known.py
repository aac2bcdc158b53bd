"""Each client's names, places and variables. They stand in one module because every call loads them all."""

from guard.clients import Client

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
