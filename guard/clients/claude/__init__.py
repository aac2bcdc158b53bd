"""Claude Code."""

START_MARK = "writeguardConversation"  # a key in the reply to a start, which the client only copies to its transcript
