"""What a program writes, given its arguments."""
