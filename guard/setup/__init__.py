"""Putting the guard in place, and proving that it is there."""
