"""zsh's text, turned into the tokens of the one grammar."""
