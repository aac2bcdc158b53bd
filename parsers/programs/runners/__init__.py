"""Programs that run other commands."""
