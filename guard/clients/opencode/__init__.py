"""OpenCode."""

from guard.clients.client import Client

CLIENT = Client(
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
