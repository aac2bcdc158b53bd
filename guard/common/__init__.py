"""What every layer needs: its error, the environment, checkouts, and text that is safe to show."""


class GuardError(Exception):
    """Something that the user can put right. The message names the cause."""
