"""What the guard remembers between calls, private to the user."""
