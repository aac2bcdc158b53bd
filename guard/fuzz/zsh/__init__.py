"""Commands in zsh's own language."""
