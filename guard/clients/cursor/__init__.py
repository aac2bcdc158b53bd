"""Cursor."""

from guard.clients.client import Client

CLIENT = Client(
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
