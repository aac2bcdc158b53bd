"""Pinning and guessing a scope."""
