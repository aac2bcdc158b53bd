"""Where zsh means something else than bash. Its syntax is in `syntax/zsh`."""
