"""Gemini CLI."""

from guard.clients.client import Client

CLIENT = Client(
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
