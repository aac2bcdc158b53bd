"""The registry of coding clients.

An entry holds the names and places that count whichever client is calling, so that the hook need load only one
adapter. All else about a client is in that adapter, `guard/agents/NAME.py`.
"""

from __future__ import annotations

import os

from guard.environment import expand_home, variable

# Marks the commands of an agent whose client has no mark of its own for them.
CONVERSATION_VARIABLE = "WRITEGUARD_CONVERSATION"
FENCE_VARIABLE = "WRITEGUARD_FENCE"  # set beside a shell prefix, to say how far that installation reaches
FENCED_VARIABLE = "WRITEGUARD_FENCED"  # set for all that runs inside a fence
LENT_HOME = "tmp/writeguard-launch-"  # inside a client's folder: a stand-in for it, made of links, during one run
_MOVED_BY = {".cache": "XDG_CACHE_HOME", ".local/share": "XDG_DATA_HOME", ".local/state": "XDG_STATE_HOME"}


class Client:
    """Paths are from a project's root (`project_…`), or from the client's own folder in the home (`user_…`)."""

    def __init__(
        self,
        name: str,
        title: str,
        *,
        programs: tuple[str, ...],
        home: str,
        home_variable: str = "",
        home_parent_variable: str = "",
        project_folders: tuple[str, ...] = (),
        project_settings: tuple[str, ...] = (),
        user_settings: tuple[str, ...] = (),
        managed_settings: tuple[str, ...] = (),
        project_notes: tuple[str, ...] = (),
        user_notes: tuple[str, ...] = (),
        project_worktrees: str = "",
        temporary_variable: str = "",
        session_variable: str = "",
        launch_variable: str = "",
        prefix_variable: str = "",
        shell_mark: str = "",
        other_state: tuple[str, ...] = (),
        own_files: tuple[str, ...] = (),
        plugin_variable: str = "",
        rewritten: dict[str, tuple[str, ...]] | None = None,
        unhooking_words: tuple[str, ...] = (),
        unhooking_variables: tuple[str, ...] = (),
        resuming_words: tuple[str, ...] = (),
    ) -> None:
        self.name = name
        self.title = title
        self.programs = programs  # its commands and its packages
        self._home = home
        self.home_variable = home_variable  # names another folder in place of its own
        self.home_parent_variable = home_parent_variable  # names the folder that its own lies in
        self.project_folders = project_folders  # those that hold its settings
        # The files and folders that could switch the hook off.
        self.project_settings = project_settings
        self.user_settings = user_settings
        self.managed_settings = managed_settings
        # Where its agent keeps plans and memory. A `*` stands for one folder.
        self.project_notes = project_notes
        self.user_notes = user_notes
        self.project_worktrees = project_worktrees  # where it makes worktrees of its own
        self.temporary_variable = temporary_variable  # names its folder for temporary files
        self.session_variable = session_variable  # tells a shell command its conversation
        self.launch_variable = launch_variable  # tells a hook the folder that the client was started in
        self.prefix_variable = prefix_variable  # names a program that it runs each shell command through
        self.shell_mark = shell_mark  # a variable that its agent's commands get, and its own hooks do not
        self._other_state = other_state  # the folders besides its own that it writes to, from the home folder
        self._own_files = own_files  # endings of paths that its program must write; `~` is its own folder
        self.plugin_variable = plugin_variable  # tells a hook the folder of the plugin that it came with
        # The project settings that it writes itself, each with the keys there that bear on the guard.
        self.rewritten = rewritten or {}
        # What starts it with the hook off, or leaves it so. Each word of a phrase is a regular expression.
        self.unhooking_words = unhooking_words
        self.unhooking_variables = unhooking_variables
        self.resuming_words = resuming_words  # these send its prompt to a conversation that exists

    def home(self) -> str:
        if moved := variable(self.home_variable):
            return moved
        if parent := variable(self.home_parent_variable):
            home = f"{parent}/{self._home.rpartition('/')[2]}"
            return home.partition(f"/{LENT_HOME}")[0]
        return expand_home(f"~/{self._home}")

    def keeps_file(self, executable: str, path: str) -> bool:
        """Whether this is its own program at one of its own files. What its agent edits there, the hook stops."""
        places = tuple(ending.replace("~", os.path.realpath(self.home())) for ending in self._own_files)
        return executable.removesuffix(".exe") == self.name and path.endswith(places)

    def state_folders(self) -> list[str]:
        """All that the client itself writes to, outside the project."""
        folders = [self.home()]
        for name in self._other_state:
            base, _, last = name.rpartition("/")
            folders.append(f"{variable(_MOVED_BY.get(base, '')) or expand_home(f'~/{base}')}/{last}")
        return folders


CLIENTS = (
    Client(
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
    ),
    Client(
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
    ),
    Client(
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
    ),
    Client(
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
    ),
    Client(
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
    ),
    Client(
        "vscode",
        "VS Code's Copilot agent",
        programs=(),
        home=".copilot",  # it reads the hooks of Copilot CLI and of Claude Code, and has no file of its own for them
    ),
    Client(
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
    ),
    Client(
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
    ),
)
NAMES = tuple(client.name for client in CLIENTS)
DEFAULT = CLIENTS[0]
WORKTREE_FOLDERS = tuple(client.project_worktrees for client in CLIENTS if client.project_worktrees)


def client_named(name: str) -> Client:
    return CLIENTS[NAMES.index(name)]


def guarding_keys(path: str) -> tuple[str, ...] | None:
    """For a settings file that its client writes itself, the keys that must not change. None for any other file."""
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


def has_fence_prefix() -> bool:
    """Whether the client runs each shell command through the fence's launcher."""
    return any(variable(client.prefix_variable).endswith("writeguard-shell") for client in CLIENTS)
