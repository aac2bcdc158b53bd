"""What happens on each event that a client sends."""
