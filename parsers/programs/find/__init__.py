"""find and its expressions."""
