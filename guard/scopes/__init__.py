"""Pinning and guessing a scope, and limiting subagents."""
