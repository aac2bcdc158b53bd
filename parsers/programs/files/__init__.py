"""Programs that make, copy, edit and remove files."""
