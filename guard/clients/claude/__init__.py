"""Claude Code."""

from guard.clients.client import Client

CLIENT = Client(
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
