"""Models that several languages build their libraries from."""
