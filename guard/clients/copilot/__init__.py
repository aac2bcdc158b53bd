"""Copilot CLI."""

from guard.clients.client import Client

CLIENT = Client(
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
