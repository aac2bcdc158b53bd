"""Codex."""

from guard.clients.client import Client

CLIENT = Client(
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
