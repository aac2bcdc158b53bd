"""mise."""
