"""Command text in, effects out. Nothing here knows a policy, and nothing of the command is run."""
