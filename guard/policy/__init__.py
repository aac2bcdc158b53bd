"""The policy file: reading it, and what it says about a path."""
