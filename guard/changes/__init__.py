"""The third layer: what really changed in the work tree."""
