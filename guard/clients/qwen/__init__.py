"""Qwen Code."""

from guard.clients.client import Client

CLIENT = Client(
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
