"""Generators of inline code, one module for each language."""
