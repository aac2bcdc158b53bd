"""The simulated disk, and what a program or a language uses to change it."""
