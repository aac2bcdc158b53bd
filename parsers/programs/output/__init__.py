"""Programs whose output can become a path or a script."""
