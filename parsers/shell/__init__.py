"""Bash: text to syntax tree, then expansion and evaluation."""
