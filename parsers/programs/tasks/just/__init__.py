"""just."""
