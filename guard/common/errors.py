class GuardError(Exception):
    """Something that the user can put right. The message names the cause."""
