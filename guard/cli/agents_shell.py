"""The user's commands, when they are run in a client's own shell."""

from guard.clients import FENCED_VARIABLE
from guard.clients.registry import session_in_environment
from guard.common import GuardError
from guard.common.environment import variable
from guard.state.beginnings import began_at


def refuse_in_agents_shell(prompt_words: str = "", only_narrows: bool = False) -> None:
    """The user's `! command` cannot be told from one that an agent runs through a program which the hook cannot read.

    Inside the fence the guard's state is closed, so there even a command that only narrows would fail.
    """
    if variable(FENCED_VARIABLE) or (not only_narrows and began_at(session_in_environment())):
        instead = f", or write {prompt_words} in a prompt" if prompt_words else ""
        raise GuardError(
            "this shell is an agent's, where the user's commands cannot be told from the agent's. "
            f"Run this in another terminal{instead}"
        )
