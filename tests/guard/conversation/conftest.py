from tests.guard.conversation.talk import talk  # noqa: F401
