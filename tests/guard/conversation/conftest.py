from tests.guard.conversation.talk import in_process, talk  # noqa: F401
