"""`writeguard doctor`: prove that the guard is on."""
