"""What every layer needs: errors, the environment, checkouts, and text that is safe to show."""
