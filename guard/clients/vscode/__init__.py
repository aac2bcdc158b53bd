"""VS Code's Copilot agent."""
