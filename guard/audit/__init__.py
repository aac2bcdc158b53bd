"""The log, and the ways to read it."""
