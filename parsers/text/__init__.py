"""Text that may be only partly known, and the patterns that match it."""
