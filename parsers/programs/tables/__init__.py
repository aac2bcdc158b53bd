"""Programs that are declared as data."""
