"""VS Code's Copilot agent."""

from guard.clients.client import Client

CLIENT = Client(
    "vscode",
    "VS Code's Copilot agent",
    programs=(),
    home=".copilot",  # it reads the hooks of Copilot CLI and of Claude Code, and has no file of its own for them
    editor_settings=(".vscode/settings.json",),
)
