"""The user's commands, when they are typed into a client's own shell."""

from guard.clients.client import FENCED_VARIABLE
from guard.common.environment import variable
from guard.common.errors import GuardError


def refuse_inside_fence(prompt_words: str = "") -> None:
    """The fence cannot tell the user's `! command` from an agent's, so it keeps the guard's state closed to both."""
    if variable(FENCED_VARIABLE):
        instead = f", or write {prompt_words} in a prompt" if prompt_words else ""
        raise GuardError(
            "this shell is inside the fence, which cannot tell your commands from the agent's. "
            f"Run this in another terminal{instead}"
        )
