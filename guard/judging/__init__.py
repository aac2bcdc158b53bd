"""Effects and a policy give a verdict."""
